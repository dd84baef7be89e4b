/*
 * preamble.c
 *		Passes what precedes a file's first record, whatever its separator.
 */
#include "postgres.h"

#include "csv/recognize.h"
#include "layout/cell.h"
#include "layout/conventions.h"
#include "layout/other_formats.h"
#include "layout/preamble.h"

/* Excel's first line: sep=; alone, in quotes, or padded with the separator. */
static bool
take_sep_line(Head *head)
{
	static const char prefix[] = "sep=";
	CsvInput view = head_view(head);
	Dialect *dialect = &head->shape.dialect;
	size_t mark = (view.text[0] == '"') + strlen(prefix);
	size_t end = mark + 1 + (view.text[0] == '"');

	if (view.len < end || pg_strncasecmp(view.text + mark - strlen(prefix), prefix, strlen(prefix)))
		return false;
	if (IS_HIGHBIT_SET(view.text[mark]) || isalnum((unsigned char) view.text[mark]) ||
		strchr("\r\n\"", view.text[mark]))
		return false;
	while (end < view.len && view.text[end] == view.text[mark])
		end++;
	if (end < view.len && view.text[end] != '\r' && view.text[end] != '\n')
		return false;

	if (dialect->sep.len == 0)
		dialect->sep = (Mark){pnstrdup(view.text + mark, 1), 1};
	window_skip_lines(head->window, 1);
	return true;
}

/* Blank and comment lines at the very start, however many, take up none of the head. */
static void
skip_leading_blanks(Head *head)
{
	Head any_sep = *head;
	Mark comment = head->shape.dialect.comment;

	if (any_sep.shape.dialect.sep.len == 0)
		any_sep.shape.dialect.sep = csv_separators[0];
	any_sep.shape.drops_repeats = true;

	for (;;)
	{
		CsvInput view = head_view(head);
		const CsvBlock *block;
		CsvEscape evidence;
		int blanks = 0;

		if (view.len == 0 || ((unsigned char) view.text[0] > ' ' &&
							  (comment.len == 0 || view.text[0] != comment.text[0])))
			return;

		block = head_split(&any_sep, 0, 0, &evidence);
		while (blanks < block->record_count && block->odd[blanks].oddity == CSV_BLANK)
			blanks++;
		if (blanks < block->record_count)
		{
			window_advance(head->window, csv_record_text(head->splitter, blanks).text - view.text,
						   csv_record_line(head->splitter, blanks));
			return;
		}
		window_advance(head->window, block->consumed, block->lines);
		if (block->consumed == 0)
			return;
	}
}

bool
preamble_may_be_row(Mark line, const ValueSettings *values)
{
	char *text = pnstrdup(line.text, line.len);
	char *first = text + strspn(text, " \"");

	if (strpbrk(text, "0123456789") == NULL)
		return false;
	first[strcspn(first, ",;\t|\x01\"")] = '\0';
	return isdigit((unsigned char) first[strspn(first, "+-.")]) ||
		   cell_describe(first, values).kind != CELL_WORDS;
}

/* With no header to find, skipOnlyLabels goes by how each line starts. */
static void
skip_titles(Head *head, int64 limit)
{
	for (; limit > 0; limit--)
	{
		CsvInput view = head_view(head);
		Mark line = {view.text,
					 csv_next_line(&head->shape.dialect, view.text, view.len, view.ends_file)};

		if (line.len == 0 || preamble_may_be_row(line, &head_settings(head)->values))
			return;
		window_advance(head->window, line.len, 1);
	}
}

static void
settle_first_ending(Head *head)
{
	Mark ending;

	do
	{
		CsvInput view = head_view(head);

		ending = csv_first_ending(view.text, view.len, view.ends_file);
	} while (ending.len == 0 && window_widen(head->window, &head->size));

	head->shape.first_ending =
		(Mark){pnstrdup(ending.text ? ending.text : "", ending.len), ending.len};
}

CsvShape
preamble_pass(Head *head, Window *window, CsvSplitter *splitter, const ExpectedColumns *expected)
{
	const Settings *settings = window->source->settings;
	Dialect *dialect = &head->shape.dialect;
	bool only_labels = settings->skip_only_labels && settings->recognize_layout;
	int64 skipped;
	CsvShape shape;

	*head = (Head){.window = window, .splitter = splitter, .size = HEAD_SIZE};
	*dialect = settings->dialect;
	head->shape.mark_fillers = settings->recognize_layout;

	if (settings->recognize_layout)
		refuse_other_formats(settings, window->file, head_view(head));
	if (settings->recognize_layout && (settings->skip_rows == 0 || settings->skip_only_labels))
		head->has_sep_line = take_sep_line(head);
	if (dialect->lines == LINES_FIRST_ENDING && dialect->line_sep.len == 0)
		settle_first_ending(head);

	/* With names to look for, the search for the header takes skipRows as its limit. */
	skipped = settings->skip_rows - (head->has_sep_line && settings->skip_rows > 0);
	if (only_labels && settings->header == CHOICE_FALSE)
		skip_titles(head, skipped);
	else if (!only_labels || expected == NULL || expected->named_count == 0)
		window_skip_lines(window, skipped);
	skip_leading_blanks(head);
	convention_settle_backslashes(head, expected);
	shape = head->shape;

	/* Padding is settled once the header is known, and until then must not hide a quote. */
	if (settings->recognize_layout && !settings_has_option(settings, "ignoreLeadingWhiteSpace"))
		dialect->trim_leading = true;
	head->merges_spaces = settings->recognize_layout && dialect->sep.len == 0;
	return shape;
}
