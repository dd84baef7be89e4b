/*
 * spaces.c
 *		Spaces as the separator, which takes more evidence than any other, since text has them too.
 */
#include "postgres.h"

#include "layout/line_fit.h"
#include "layout/messages.h"
#include "layout/spaces.h"

/* How the head looks when runs of spaces cut it. */
typedef struct Spacing
{
	const Excerpt *excerpt;
	const Body *body;
	double share;    /* of the lines that have the body's width */
	bool is_aligned; /* most rows have several spaces between two fields */
	int number_columns;
} Spacing;

bool
expected_width_allowed(const ExpectedColumns *expected, int width)
{
	if (expected == NULL || expected->width == 0)
		return width > 1;
	if (expected->has_positions)
		return width >= Max(expected->min_width, 2);
	return (width >= expected->min_width && width <= expected->width) || width == expected->count;
}

static bool
has_inner_run(Mark text)
{
	const char *line = pnstrdup(text.text, text.len);
	const char *run = strstr(line + strspn(line, " "), "  ");

	return run != NULL && run[strspn(run, " ")] != '\0';
}

static Spacing
measure(Head *head, Mark sep)
{
	const Excerpt *excerpt = excerpt_read(head, sep, FEW_LINES);
	Spacing spacing = {excerpt, excerpt_body(excerpt, 0, excerpt->count)};
	int lines = excerpt->count - excerpt->remarks;
	int fitting = spacing.body->count;
	int aligned = 0;

	if (excerpt->width < 2)
		return spacing;

	/* R's header is one field short. */
	fitting += excerpt->lines[excerpt->remarks].record->count + 1 == excerpt->width;
	spacing.share = (double) fitting / lines;
	for (int i = excerpt->remarks; i < excerpt->count; i++)
		aligned += has_inner_run(excerpt->lines[i].record->text);
	spacing.is_aligned = aligned * 2 > lines;
	for (int field = 0; field < excerpt->width; field++)
		spacing.number_columns +=
			spacing.body->columns[field].numbers * 2 >= Max(spacing.body->count, 1);
	return spacing;
}

/* A date, a telephone number or a sentence under a name of one word is one column. */
static bool
is_one_column(const Head *head, const Spacing *spacing)
{
	const HeadRecord *first = spacing->excerpt->lines[spacing->excerpt->remarks].record;
	const ExcerptLine *last = spacing->body->rows[spacing->body->count - 1];
	Cell whole = cell_describe(pnstrdup(last->record->text.text, last->record->text.len),
							   &head_settings(head)->values);

	if (first->count == 1 && first->text.text[0] != '"' && !spacing->is_aligned)
		return true;
	return whole.kind == CELL_STAMP && !spacing->is_aligned &&
		   (last->words > 0 || spacing->number_columns == 0);
}

static bool
shows_columns(const Spacing *spacing)
{
	const HeadRecord *first = spacing->excerpt->lines[spacing->excerpt->remarks].record;
	int values = body_value_columns(spacing->body);

	if (spacing->number_columns > 0 && values > 1 && values * 2 >= spacing->body->width)
		return spacing->share >= 0.5;
	return spacing->share >= 0.9 &&
		   (spacing->is_aligned || (first->text.text[0] == '"' && first->count > 1));
}

Mark
spaces_recognize(Head *head, const ExpectedColumns *expected, bool is_last_resort)
{
	Mark one = {" ", 1};
	Mark two = {"  ", 2};
	Spacing spacing;

	if (!head_contains(head, one) ||
		(expected != NULL && expected->count < 2 && head_settings(head)->header != CHOICE_TRUE))
		return (Mark){0};
	spacing = measure(head, one);
	if (spacing.share == 0)
		return (Mark){0};

	/* Aligned columns may have single spaces within their values. */
	if (spacing.is_aligned && spacing.share < 1)
	{
		Spacing wider = measure(head, two);

		if (wider.share > spacing.share && shows_columns(&wider))
			return two;
	}
	if (expected != NULL && expected->min_width > 1 && is_last_resort && spacing.share > 0.5 &&
		expected_width_allowed(expected, spacing.body->width))
		return one;
	if (is_one_column(head, &spacing))
		return (Mark){0};
	if (shows_columns(&spacing))
		return one;

	if (is_last_resort && expected == NULL && spacing.body->count > 1 &&
		(spacing.is_aligned ||
		 (spacing.number_columns > 1 && spacing.number_columns * 2 > spacing.body->width) ||
		 (spacing.share == 1 &&
		  (spacing.number_columns > 0 || (spacing.body->width > 2 && spacing.body->count > 2)))))
		raise_file_fault(head->window->file, 0, ERRCODE_BAD_COPY_FILE_FORMAT, "ambiguous separator",
						 "Spaces may separate the fields, or each line may be one value.",
						 option_hint(head_settings(head), "sep", " ",
									 "if they do, or sep ',' if the file has one column"));
	return (Mark){0};
}

void
spaces_settle_runs(Head *head, const ExpectedColumns *expected)
{
	const Settings *settings = head_settings(head);
	Mark sep = settings->dialect.sep;
	Spacing single;
	Spacing merged;

	if (sep.len != 1 || sep.text[0] != ' ' ||
		(settings_has_option(settings, "ignoreLeadingWhiteSpace") &&
		 !settings->dialect.trim_leading))
		return;
	single = measure(head, sep);
	head->merges_spaces = true;
	merged = measure(head, sep);

	/* Otherwise two spaces have an empty field between them. */
	head->merges_spaces =
		merged.share > single.share ||
		(merged.share == single.share && merged.share > 0 &&
		 (merged.body->width == single.body->width
			  ? settings->dialect.trim_leading
			  : expected == NULL || !expected_width_allowed(expected, single.body->width)));
}
