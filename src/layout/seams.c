/*
 * seams.c
 *		Lines that head a table of their own, in a file that has another.
 *
 * The body's columns say nothing of another table's, or are a mix of both.  So a line is compared
 * only with the few that stand right beside it.
 */
#include "postgres.h"

#include <math.h>

#include "layout/seams.h"

#define MAX_NEIGHBOURS 12

/* Fewer lines of two columns are more often labels and values, or totals. */
#define MIN_NARROW_ROWS 3

/* Lines of one width, with no blank line or lone phrase among them. */
typedef struct Neighbours
{
	const ExcerptLine *first;
	int count;
} Neighbours;

/* Going up or down from a line, and stopping before the limit. */
static Neighbours
neighbours_of(const Excerpt *excerpt, int at, int step, int limit)
{
	int count = 0;

	for (int i = at + step; (limit - i) * step > 0 && count < MAX_NEIGHBOURS; i += step)
	{
		const HeadRecord *record = excerpt->lines[i].record;

		if (excerpt_has_gap(excerpt, Max(i, i - step)) || record->filled < 2 ||
			record->count != excerpt->lines[at + step].record->count)
			break;
		count++;
	}
	return (Neighbours){&excerpt->lines[step > 0 ? at + 1 : at - count], count};
}

static int
count_kind(Neighbours rows, int field, CellKind kind)
{
	int count = 0;

	for (int row = 0; row < rows.count; row++)
		count += line_cell(&rows.first[row], field)->kind == kind;
	return count;
}

/* CELL_MISSING if they are of several kinds. */
static CellKind
shared_kind(Neighbours rows, int field)
{
	CellKind shared = CELL_MISSING;

	for (int row = 0; row < rows.count; row++)
	{
		CellKind kind = line_cell(&rows.first[row], field)->kind;

		if (kind != CELL_MISSING && shared != CELL_MISSING && kind != shared)
			return CELL_MISSING;
		if (kind != CELL_MISSING)
			shared = kind;
	}
	return shared;
}

/* A figure may look like a year now and then. */
static bool
has_periods(Neighbours rows, int field)
{
	int years = 0;

	for (int row = 0; row < rows.count; row++)
		years += cell_is_year(line_cell(&rows.first[row], field));
	return years * 4 > rows.count || count_kind(rows, field, CELL_STAMP) > 0;
}

/* 0 for one period, 1 for several, 2 for a regular series; -1 if its values are anything else. */
static int
weigh_periods(const ExcerptLine *line)
{
	const Cell *last = NULL;
	double step = 0;
	bool is_regular = line->values > 2;

	for (const Cell *cell = line->cells; cell < &line->cells[line->record->count]; cell++)
	{
		if (!cell_is_value(cell))
			continue;
		if (!cell_is_year(cell) && (cell->kind != CELL_STAMP || line->values == 1))
			return -1;
		if (last != NULL && (cell->kind != last->kind || cells_equal(cell, last)))
			return -1;
		if (last != NULL && cell->kind == CELL_NUMBER)
		{
			double distance = cell->number - last->number;

			if (fabs(distance) > MAX_YEAR_STEP || distance * step < 0)
				return -1;
			is_regular &= step == 0 || distance == step;
			step = distance;
		}
		last = cell;
	}
	return last == NULL ? -1 : (line->values > 1) + is_regular;
}

/* A row's figures can be such periods by chance, so it takes two signs. */
bool
heads_by_periods(const Excerpt *excerpt, int at, int end)
{
	const ExcerptLine *line = &excerpt->lines[at];
	int signs = weigh_periods(line);
	int figures = 0;
	Neighbours above;
	Neighbours below;

	if (signs < 0 || cell_is_value(line->cells) || cell_is_label(line->cells) ||
		line_remark_mark(line))
		return false;
	above = neighbours_of(excerpt, at, -1, excerpt->remarks - 1);
	below = neighbours_of(excerpt, at, 1, end);
	if (below.count < (line->values > 1 ? 2 : MIN_NARROW_ROWS) ||
		below.first->record->count != line->record->count)
		return false;
	for (int field = 0; field < line->record->count; field++)
	{
		if (!cell_is_value(&line->cells[field]))
			continue;
		if (has_periods(below, field) || has_periods(above, field) ||
			(line->values == 1 && shared_kind(below, field) != CELL_NUMBER))
			return false;
		figures += count_kind(below, field, CELL_NUMBER);
	}
	signs += above.count == 0;
	signs += line->cells[0].kind == CELL_EMPTY ? count_kind(below, 0, CELL_EMPTY) == 0
											   : cell_is_name(line->cells);
	return signs > 1 && figures * 2 > line->values * below.count;
}

bool
line_is_of_names(const ExcerptLine *line)
{
	int names = 0;

	for (int field = 0; field < line->record->count; field++)
		names += cell_is_name(&line->cells[field]);
	return names > 1 && names * 2 > line->record->filled;
}

/* Is it a row neither of the lines above nor of those below, whose columns hold other things? */
static bool
divides_rows(const Excerpt *excerpt, int from, int at)
{
	const ExcerptLine *line = &excerpt->lines[at];
	Neighbours above;
	Neighbours below;
	bool kinds_change = false;
	bool misfits_above = false;
	bool misfits_below = false;
	bool is_wider = false;

	if (at < from + 2 || at + MIN_NARROW_ROWS >= excerpt->count ||
		line->words < line->record->filled || line[-1].values + line[1].values == 0)
		return false;
	above = neighbours_of(excerpt, at, -1, from - 1);
	below = neighbours_of(excerpt, at, 1, excerpt->count);
	if (above.count < 2 || below.count < MIN_NARROW_ROWS ||
		below.first->record->count != line->record->count ||
		below.first->record->filled_width != line->record->filled_width)
		return false;
	for (int field = 0; field < Max(line->record->count, above.first->record->count); field++)
	{
		CellKind before = shared_kind(above, field);
		CellKind after = shared_kind(below, field);

		kinds_change |= before != after && before != CELL_MISSING && after != CELL_MISSING;
		if (line_cell(line, field)->kind != CELL_WORDS)
			continue;
		misfits_above |= before >= CELL_NUMBER;
		misfits_below |= after >= CELL_NUMBER;
		is_wider |= before == CELL_EMPTY;
	}

	/* Words where one side has values may be the first or last row of a sorted column. */
	return kinds_change && ((misfits_below && (misfits_above || is_wider)) ||
							((misfits_above || misfits_below) && line_is_of_names(line)));
}

bool
is_seam(const Excerpt *excerpt, int from, int at)
{
	return heads_by_periods(excerpt, at, excerpt->count) || divides_rows(excerpt, from, at);
}

bool
starts_other_table(const Excerpt *excerpt, int at, int end)
{
	const ExcerptLine *names = &excerpt->lines[at];
	int width = names->record->filled_width;
	int rows = 0;
	int rows_with_values = 0;

	if (heads_by_periods(excerpt, at, end))
		return true;
	if (names->record->filled < 2 || names->values * 2 > names->record->filled ||
		(names->record->filled == 2 && width > 2 && names->cells[0].kind == CELL_WORDS) ||
		cell_is_label(line_cell(names, 0)) || line_remark_mark(names))
		return false;
	for (int i = at + 1; i < end && (!excerpt_has_gap(excerpt, i) ||
									 (i == at + 1 && width > 2 && excerpt->lines[i].values > 1));
		 i++)
	{
		const ExcerptLine *line = &excerpt->lines[i];

		if (line->record->count != names->record->count || line->record->filled_width > width ||
			line->record->filled * 2 <= names->record->filled || cell_is_label(line_cell(line, 0)))
			break;
		rows++;
		rows_with_values += line->values > names->values;
	}

	/* Labels have values of all kinds. */
	if (width == 2)
		return names->values == 0 && rows >= (excerpt->width == 2 ? 2 : MIN_NARROW_ROWS) &&
			   rows_with_values == rows;
	return rows >= 2;
}
