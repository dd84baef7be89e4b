/*
 * table_rows.c
 *		The lines between a table's start and its end: which are worth a look, and which are short.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "layout/table_rows.h"
#include "values/convert.h"
#include "values/text.h"

/* Fewer short rows are more likely damage than a writer's habit. */
#define MIN_SHORT_ROWS 3

/* What stands above an odd line shows whether it heads a table. */
#define LINES_ABOVE 2

/* A row that lacks a field in the middle has its values under the wrong names. */
static bool
is_in_place(const ExcerptLine *line, const Body *body, LineFit fit)
{
	int codes = 0; /* in columns that have both codes and numbers */

	for (int field = 0; field < body->width; field++)
	{
		const BodyColumn *column = &body->columns[field];
		CellKind kind = line_cell(line, field)->kind;

		if (kind >= CELL_NUMBER && column->words + column->numbers + column->stamps > 0 &&
			(kind == CELL_NUMBER ? column->numbers : column->stamps) == 0)
			return false;
		codes += kind == CELL_WORDS && column_holds_values(column) &&
				 cell_has_trait(line_cell(line, field), TRAIT_DIGIT) &&
				 column->traits[TRAIT_DIGIT] > 1;
	}
	return fit.misfits <= codes && !cell_is_label(line->cells) &&
		   cell_share(line->cells, WORDS_OF_TOTALS) == SHARE_NONE;
}

void
row_widths_add(RowWidths *widths, FirstRows rows, const Excerpt *excerpt, int from, int to)
{
	const Body *body = NULL;
	int pending = 0; /* separators in the short lines since the last whole row */

	/* Between spaces, a field may be missing anywhere. */
	if (rows.header == NULL || rows.header->sep.text[0] == ' ')
		return;
	for (const ExcerptLine *line = &excerpt->lines[from]; line < &excerpt->lines[to]; line++)
	{
		int count = line->record->count;
		LineFit fit;

		if (line->record->oddity != CSV_OTHER_WIDTH || count < 2 ||
			head_is_copy(rows.header, line->record))
			continue;
		if (count >= rows.header->filled_width)
		{
			widths->are_whole |= pending > 0;
			pending = 0;
			widths->full += line->record->filled_width <= rows.header->count;
			continue;
		}
		if (body == NULL)
			body = excerpt_body(rows.excerpt, rows.from, rows.excerpt->count);
		fit = line_fit(line, body);
		widths->has_stray_line |= !is_in_place(line, body, fit);

		/* The parts of a row that line breaks have split add up to just its separators. */
		pending += count - 1;
		widths->are_whole |= pending >= rows.header->filled_width;
		if (pending >= rows.header->filled_width - 1)
			pending = 0;
		widths->are_whole |= cell_is_value(line->cells) && body->columns[0].words == 0;
		widths->surely_rows += fit.role == ROLE_ROW;
		if (widths->short_rows++ == 0 || count < widths->fewest_fields)
			widths->fewest_fields = count;
	}
	widths->are_whole |= pending > 0 && excerpt->ends_file;
}

int
row_widths_minimum(RowWidths widths)
{
	return widths.full > 0 && widths.are_whole && !widths.has_stray_line &&
				   widths.surely_rows >= MIN_SHORT_ROWS &&
				   widths.surely_rows * 4 >= widths.short_rows * 3
			   ? widths.fewest_fields
			   : 0;
}

/* The first column that has a value in each of the first rows; else -1. */
static int
column_of_values(FirstRows rows)
{
	const Body *body = excerpt_body(rows.excerpt, rows.from, rows.excerpt->count);

	for (int field = 0; field < body->width; field++)
	{
		const BodyColumn *column = &body->columns[field];

		if (column->numbers + column->stamps == body->count && body->count > 0 &&
			!is_word_byte(line_cell(body->rows[0], field)->text[0]))
			return field;
	}
	return -1;
}

/* For a record of the body's width. */
static bool
starts_oddly(CsvSplitter *splitter, int record, int value_field)
{
	CsvField value;

	/* Among many songs or products, some name starts with #. */
	if (value_field == 0 && csv_record_text(splitter, record).text[0] == '#')
		return true;
	if (value_field < 0)
		return false;
	value = csv_fetch_field(splitter, value_field, record);
	return value.len > 0 && isalpha((unsigned char) value.text[0]) &&
		   !looks_like_missing_value(value);
}

static bool
fills_any_field(CsvSplitter *splitter, int record, int from, int to)
{
	while (from < to && csv_fetch_field(splitter, from, record).len == 0)
		from++;
	return from < to;
}

Excerpt *
table_seek_odd_lines(Head *head, FirstRows rows, const HeadRecord *after, int filled_width)
{
	int value_field = column_of_values(rows);
	HeadRecord place = *after;

	for (;;)
	{
		const CsvBlock *block;
		CsvEscape evidence;
		int ordinary;
		int record = 0;

		CHECK_FOR_INTERRUPTS();
		head->shape.width = rows.excerpt->width;
		block = head_split(head, place.end, 0, &evidence);
		if (block->record_count == 0)
			return NULL;
		ordinary = block->odd_count > 0 ? block->odd[0].record : block->record_count;
		while (record < ordinary && !starts_oddly(head->splitter, record, value_field) &&
			   !fills_any_field(head->splitter, record, filled_width, rows.excerpt->width))
			record++;
		if (record < block->record_count)
		{
			record = Max(record - LINES_ABOVE, 0);
			place.end = csv_record_text(head->splitter, record).text - head_view(head).text;
			place.lines_through += csv_record_line(head->splitter, record);
			return excerpt_read_after(head, after->sep, &place, FEW_LINES);
		}
		place.end += block->consumed;
		place.lines_through += block->lines;
	}
}
