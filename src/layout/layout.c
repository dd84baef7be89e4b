/*
 * layout.c
 *		Works out from a file's head where its data starts, and how wide its records are.
 *
 * The outcome depends on the file and the table alone, never on the query, so that every plan and
 * every worker reads the same records.
 */
#include "postgres.h"

#include "csv/recognize.h"
#include "layout/other_formats.h"
#include "layout/header.h"
#include "layout/layout.h"
#include "layout/messages.h"

static void
skip_lines(Window *window, int64 count)
{
	const Dialect *dialect = &window->source->settings->dialect;
	size_t size = HEAD_SIZE;

	while (count > 0)
	{
		CsvInput view = window_view(window, size);
		size_t skipped = 0;
		int64 lines = 0;
		size_t len;

		while (lines < count && (len = csv_next_line(dialect, view.text + skipped,
													 view.len - skipped, view.ends_file)) > 0)
		{
			skipped += len;
			lines++;
		}
		if (lines == 0 && !window_widen(window, &size))
		{
			window_advance(window, view.len, 0);
			return;
		}
		window_advance(window, skipped, lines);
		count -= lines;
	}
}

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
	skip_lines(head->window, 1);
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

static bool
starts_as_known(const Head *head, const Layout *known)
{
	CsvInput view = head_view(head);
	Mark lead_in = known->lead_in;

	if (view.len <= lead_in.len || memcmp(view.text, lead_in.text, lead_in.len) != 0)
		return false;

	/* The known header may have ended at a CR that is half of a CRLF here, or at the file's end. */
	return lead_in.text[lead_in.len - 1] == '\n';
}

/* The records of the head that are meant as data, by whether they have this many fields. */
static bool
all_have_width(const CsvBlock *block, int width)
{
	if (block->odd_count < block->record_count)
		return false;
	for (int i = 0; i < block->odd_count; i++)
	{
		if (block->odd[i].oddity == CSV_OTHER_WIDTH && block->odd[i].field_count != width)
			return false;
	}
	return true;
}

/* The number of fields up to the last that is not empty in some record of the block. */
static int
filled_width(CsvSplitter *splitter, const CsvBlock *block, int from, int to)
{
	const CsvOddRecord *odd = block->odd;

	for (int record = 0; record < block->record_count; record++)
	{
		bool is_odd = odd < block->odd + block->odd_count && odd->record == record;

		if (is_odd && (odd++)->oddity != CSV_OTHER_WIDTH)
			continue;
		for (int field = to - 1; field >= from; field--)
		{
			if (csv_fetch_field(splitter, field, record).len > 0)
				from = field + 1;
		}
	}
	return from;
}

/* Trailing separators: the header may have more of them than the records, or fewer. */
static void
settle_width(Head *head, Layout *layout, size_t data_start)
{
	const CsvBlock *block;
	CsvEscape evidence;
	int first_width = 0;

	head->shape = layout->shape;
	block = head_split(head, data_start, 1, &evidence);
	if (block->odd_count == 0 && layout->min_fields == layout->max_fields)
		return;

	block = head_split(head, data_start, 0, &evidence);
	for (int i = 0; first_width == 0 && i < block->odd_count && block->odd[i].record == i; i++)
	{
		if (block->odd[i].oddity == CSV_OTHER_WIDTH)
			first_width = block->odd[i].field_count;
	}

	layout->field_count =
		filled_width(head->splitter, block, layout->min_fields, layout->max_fields);
	if (first_width >= layout->min_fields && first_width <= layout->max_fields)
		layout->shape.width = first_width;
	else if (first_width > layout->max_fields && all_have_width(block, first_width) &&
			 filled_width(head->splitter, block, layout->max_fields, first_width) ==
				 layout->max_fields)
		layout->shape.width = layout->shape.max_width = first_width;
}

/* Without a header to say so: the table's width, unless the table allows for the first record's. */
static int
expected_width(const Settings *settings, const ExpectedColumns *expected, const HeadRecord *first)
{
	if (expected == NULL || expected->has_positions ||
		(expected->width == 0 && settings->recognize_layout))
		return first->count;
	if (first->count >= expected->min_width && first->count < expected->width)
		return first->count;
	if (first->count == expected->count && settings->recognize_layout)
		return first->count;
	return expected->width;
}

static void
apply_choice(Head *head, const ExpectedColumns *expected, const HeaderChoice *choice,
			 Layout *layout)
{
	const Settings *settings = head->window->source->settings;
	const HeadRecord *record = choice->record;
	int width = expected_width(settings, expected, record);

	layout->shape.dialect.sep = record->sep;
	layout->has_header = choice->is_header;
	layout->min_fields = layout->max_fields = layout->field_count = width;

	if (choice->is_header)
	{
		layout->names = record->fields;
		layout->field_count = record->count;
		layout->shape.header_line = record->text;
		layout->shape.escape = record->escape;
		layout->title_lines = record->lines_before;
		layout->data_offset = (int64) record->end;
		layout->data_line = record->lines_through;
		if (choice->is_certain)
			layout->lead_in = (Mark){pnstrdup(head_view(head).text, record->end), record->end};
		if (settings->recognize_layout &&
			(settings->match_by_name || record->count == width || record->filled_width == width))
		{
			layout->max_fields = record->count;
			layout->min_fields = layout->field_count = Max(record->filled_width, 1);
		}
	}
	layout->shape.width = layout->max_fields;
	layout->shape.min_width = layout->min_fields;
	layout->shape.max_width = settings->recognize_layout ? layout->max_fields : 0;
}

/* Until the last step, the layout's offset and lines count from the head's start. */
Layout *
layout_recognize(Window *window, CsvSplitter *splitter, const ExpectedColumns *expected,
				 const Layout *known)
{
	const Settings *settings = window->source->settings;
	Layout *layout = palloc0(sizeof(Layout));
	Head head = {.window = window, .splitter = splitter, .size = HEAD_SIZE};
	HeaderChoice choice;
	bool has_sep_line = false;

	head.shape.dialect = settings->dialect;
	head.shape.mark_fillers = settings->recognize_layout;

	if (settings->recognize_layout)
		refuse_other_formats(settings, window->file, head_view(&head));
	if (settings->recognize_layout && settings->skip_rows == 0)
		has_sep_line = take_sep_line(&head);
	if (settings->dialect.lines == LINES_FIRST_ENDING && settings->dialect.line_sep.len == 0)
		settle_first_ending(&head);
	skip_lines(window, settings->skip_rows);
	layout->shape = head.shape;
	skip_leading_blanks(&head);

	if (known != NULL && known->choice.is_certain && !has_sep_line && starts_as_known(&head, known))
	{
		choice = known->choice;
		layout->repeats_known = true;
	}
	else
		choice = header_find(&head, expected);

	choice.is_certain &= !has_sep_line;
	layout->choice = choice;
	layout->is_empty = choice.record == NULL;
	if (!layout->is_empty)
	{
		apply_choice(&head, expected, &choice, layout);
		if (settings->recognize_layout)
			settle_width(&head, layout, layout->data_offset);
	}

	layout->title_lines += window->line - 1;
	window_advance(window, layout->data_offset, layout->data_line);
	if (layout->has_header)
		skip_lines(window, settings->skip_after_header);
	window_seek_footer(window);
	layout->data_offset = window->offset;
	layout->data_line = window->line;
	return layout;
}

bool
layout_allows(const Layout *layout, const CsvOddRecord *odd)
{
	return odd->oddity == CSV_OTHER_WIDTH && odd->field_count >= layout->min_fields &&
		   odd->field_count <= layout->max_fields;
}
