/*
 * layout.c
 *		Works out from a file's head where its data starts, and how wide its records are.
 *
 * The outcome depends on the file and the table alone, never on the query, so that every plan and
 * every worker reads the same records.
 */
#include "postgres.h"

#include "layout/conventions.h"
#include "layout/layout.h"
#include "layout/names.h"
#include "layout/preamble.h"
#include "layout/separator.h"
#include "layout/table_start.h"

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

/* Have all the head's records this many fields, but for those too short to be rows? */
static bool
all_have_width(const CsvBlock *block, int width, int min_width)
{
	if (block->odd_count < block->record_count)
		return false;
	for (int i = 0; i < block->odd_count; i++)
	{
		if (block->odd[i].oddity == CSV_OTHER_WIDTH && block->odd[i].field_count != width &&
			block->odd[i].field_count >= min_width)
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

/* R leaves the first column, which names the rows, out of the header. */
static bool
has_row_names(Head *head, const ExpectedColumns *expected, const HeadRecord *header)
{
	const Excerpt *excerpt = excerpt_read(head, header->sep, FEW_LINES);
	int at = excerpt_find(excerpt, header);

	if (at < 0 || !table_has_row_names(excerpt, at))
		return false;
	if (expected == NULL || expected->has_positions || header->text.text[0] == '"')
		return true;

	/* A table that could take the row names under the first name may well mean to. */
	return expected_columns_likeness(expected, NULL, excerpt->lines[at + 1].record->fields, 1) ==
		   LIKE_WORDS;
}

static void
add_unnamed_field(Layout *layout)
{
	char **names = palloc((layout->max_fields + 2) * sizeof(char *));

	names[0] = "";
	memcpy(names + 1, layout->names, (layout->max_fields + 1) * sizeof(char *));
	layout->names = names;
	layout->field_count = layout->min_fields = ++layout->max_fields;
	layout->shape.width = layout->shape.min_width = layout->shape.max_width = layout->max_fields;
}

/* Trailing separators: the header may have more of them than the records, or fewer. */
static void
settle_width(Head *head, const ExpectedColumns *expected, Layout *layout, size_t data_start)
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
	else if (first_width > layout->max_fields &&
			 all_have_width(block, first_width, layout->min_fields) &&
			 filled_width(head->splitter, block, layout->max_fields, first_width) ==
				 layout->max_fields)
		layout->shape.width = layout->shape.max_width = first_width;
	else if (layout->has_header && first_width == layout->choice.record->count + 1 &&
			 first_width == layout->max_fields + 1 &&
			 has_row_names(head, expected, layout->choice.record))
		add_unnamed_field(layout);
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

	layout->title_lines = layout->data_line = head->remarks.lines_through;
	layout->data_offset = (int64) head->remarks.end;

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

/* As units do, has it only words, and each above a value?  This spares most files an excerpt. */
static bool
stands_above_values(Head *head, const HeadRecord *record)
{
	const ValueSettings *values = &head_settings(head)->values;
	const HeadRecord *below = record;

	for (int i = 0;
		 i < MAX_LABEL_LINES && (below = head_next_record(head, record->sep, below)) != NULL; i++)
	{
		int words = 0;

		for (int field = 0; field < Min(record->count, below->count); field++)
			words += cell_describe(record->fields[field], values).kind == CELL_WORDS &&
					 cell_describe(below->fields[field], values).kind >= CELL_NUMBER;
		if (words == record->filled)
			return true;
	}
	return false;
}

static bool
holds_labels(Head *head, const HeadRecord *record, bool follows_labels)
{
	const Excerpt *excerpt;
	int at;

	if (head_is_underline(record) || stands_above_values(head, record))
		return true;
	if (looks_like_value(record->fields[0]))
		return false;
	excerpt = excerpt_read(
		head, record->sep,
		(int) Min(record->lines_through + MAX_LABEL_LINES + FEW_LINES, EXCERPT_MAX_LINES));
	at = excerpt_find(excerpt, record);
	return at >= 0 && table_role_under_header(excerpt, at, follows_labels) == ROLE_NAMES;
}

/* The lines of skipRowsAfterHeader that skipOnlyLabels lets go. */
static int64
count_label_lines(Head *head, const HeadRecord *header)
{
	const HeadRecord *record = header;
	int64 lines = 0;

	while ((record = head_next_record(head, header->sep, record)) != NULL &&
		   record->lines_through - header->lines_through <=
			   head_settings(head)->skip_after_header &&
		   holds_labels(head, record, lines > 0))
		lines = record->lines_through - header->lines_through;
	return lines;
}

/* Moves the window from the head's start to the data, where a new head starts. */
static void
pass_to_data(Head *head, Layout *layout)
{
	const Settings *settings = head_settings(head);
	Window *window = head->window;
	const HeadRecord *header = layout->has_header ? layout->choice.record : NULL;
	int64 label_lines = header != NULL ? settings->skip_after_header : 0;
	const HeadRecord *next;

	if (label_lines > 0 && settings->skip_only_labels)
		label_lines = count_label_lines(head, header);
	layout->title_lines += window->line - 1;
	window_advance(window, layout->data_offset, layout->data_line);
	window_skip_lines(window, label_lines);
	head->remarks = head->before_last_remarks = (HeadRecord){0};

	if (header != NULL && settings->recognize_layout &&
		strchr("-=_*+|\" ", window_view(window, 1).text[0]) &&
		(next = head_next_record(head, header->sep, NULL)) != NULL && head_is_underline(next))
		window_advance(window, next->end, next->lines_through);
}

static void
settle_conventions(Head *head, Layout *layout)
{
	const HeadRecord *record = layout->choice.record;
	CsvShape *shape = &layout->shape;

	convention_settle_padding(head, record, &shape->dialect);
	if (layout->has_header)
		separator_check_spaced_quotes(head, record, &shape->dialect);
	shape->quotes_fields = shape->dialect.stray_quotes == STRAY_IS_MALFORMED &&
						   convention_quotes_fields(head, record->start, &shape->dialect);
}

/* Until the last step, the layout's offset and lines count from the head's start. */
Layout *
layout_recognize(Window *window, CsvSplitter *splitter, const ExpectedColumns *expected,
				 const Layout *known)
{
	const Settings *settings = window->source->settings;
	Layout *layout = palloc0(sizeof(Layout));
	Head head;

	layout->shape = preamble_pass(&head, window, splitter, expected);
	layout->repeats_known = known != NULL && known->choice.is_certain && !head.has_sep_line &&
							starts_as_known(&head, known);
	layout->choice = layout->repeats_known ? known->choice : header_find(&head, expected);
	layout->choice.is_certain &= !head.has_sep_line;
	layout->is_empty = layout->choice.record == NULL;
	if (!layout->is_empty)
		apply_choice(&head, expected, &layout->choice, layout);
	if (!layout->is_empty && settings->recognize_layout)
	{
		settle_conventions(&head, layout);
		settle_width(&head, expected, layout, layout->data_offset);
	}

	layout->fewest_fields = layout->min_fields;
	if (settings->min_fields > 0 && settings->min_fields < layout->min_fields)
		layout->shape.min_width = layout->fewest_fields = settings->min_fields;

	pass_to_data(&head, layout);
	window_seek_footer(window);
	layout->data_offset = window->offset;
	layout->data_line = window->line;
	return layout;
}

bool
layout_allows(const Layout *layout, const CsvOddRecord *odd)
{
	return odd->oddity == CSV_OTHER_WIDTH && odd->field_count >= layout->fewest_fields &&
		   odd->field_count <= layout->max_fields;
}
