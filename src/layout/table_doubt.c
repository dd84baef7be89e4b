/*
 * table_doubt.c
 *		The errors and hints for a file in which it is unclear where the table is.
 */
#include "postgres.h"

#include "layout/messages.h"
#include "layout/table_doubt.h"

char *
short_rows_hint(const Settings *settings, int fields, const char *other_way)
{
	return option_hint(settings, "minFields", psprintf("%d", fields),
					   psprintf("if rows leave out their last fields%s", other_way));
}

static char *
skip_hint(const Head *head, int64 lines, const char *purpose)
{
	return option_hint(head_settings(head), "skipRows", psprintf(INT64_FORMAT, lines), purpose);
}

void
raise_unclear_titles(const Head *head, const HeadRecord *header, const char *detail,
					 const char *other_way)
{
	int64 line = head_line_of(head, header);
	char *hint =
		skip_hint(head, line - 1, psprintf("if the lines above this one are titles%s", other_way));

	raise_file_fault(head->window->file, line, ERRCODE_BAD_COPY_FILE_FORMAT,
					 "unclear start of the table", detail,
					 with_spark_advice(head_settings(head), hint));
}

void
raise_several_tables(const Head *head, int64 line, int64 other_line, const char *hint)
{
	raise_file_fault(head->window->file, 0, ERRCODE_BAD_COPY_FILE_FORMAT, "several tables",
					 psprintf("One starts at line %lld, and another at line %lld.",
							  (long long) line, (long long) other_line),
					 psprintf("%s To read the file as it is, declare the columns.", hint));
}

/* Under one name, 1,5 and "Berg, Ada" are more likely one value each than two under a title. */
static void
refuse_split_values(const Head *head, const Excerpt *excerpt, int at)
{
	const ExcerptLine *line = &excerpt->lines[at];
	const HeadRecord *above = excerpt->lines[at - 1].record;

	if (at != 1 || above->count != 1 || excerpt->width != 2 || line->record->follows_gap ||
		line->record->sep.text[0] != ',' ||
		!(line->values == 2 ||
		  strstr(pnstrdup(line->record->text.text, line->record->text.len), ", ")))
		return;
	raise_file_fault(
		head->window->file, head_line_of(head, line->record), ERRCODE_BAD_COPY_FILE_FORMAT,
		"unclear start of the table", "The first line has one field, while this one has two.",
		option_hint(head_settings(head), "sep", ";",
					"if the file has one column, or set skipRows if the first line is a title"));
}

void
table_start_check(const Head *head, const Excerpt *excerpt, TableStart start)
{
	const Settings *settings = head_settings(head);
	const HeadRecord *first = excerpt->lines[start.first].record;
	int64 line = head_line_of(head, first);

	if (start.doubt == DOUBT_TITLES)
	{
		refuse_split_values(head, excerpt, start.first);
		raise_unclear_titles(head, first,
							 "The lines above this one are unlike those below, but may be rows.",
							 ", or declare the columns");
	}
	if (start.doubt == DOUBT_TABLE_ABOVE)
		raise_several_tables(
			head, head_line_of(head, excerpt->lines[start.other].record), line,
			skip_hint(head, line - 1, "to read the second, or set footer to end the first"));

	/* PERMISSIVE is how to ask for such rows, cut or filled to the header's width. */
	if (start.doubt != DOUBT_HEADER_WIDTH || settings->mode == MODE_PERMISSIVE ||
		(settings->min_fields > 0 && first->count > excerpt->width))
		return;
	raise_file_fault(
		head->window->file, line, ERRCODE_BAD_COPY_FILE_FORMAT, "header does not fit the rows",
		psprintf("The header has %d fields, while the rows have %d.", first->count, excerpt->width),
		first->filled == first->filled_width &&
				excerpt_fits(excerpt, &excerpt->lines[start.first + 1]) &&
				first->count > excerpt->width && first->sep.text[0] != ' '
			? short_rows_hint(settings, excerpt->width,
							  ", or set skipRows to read them without names")
			: skip_hint(head, line - 1 + first->lines_through - first->lines_before,
						settings->header == CHOICE_TRUE
							? "together with header 'false' to read the rows without names"
							: "to read the rows without names"));
}
