/*
 * excerpt.c
 *		The lines of a file's head or tail, and the columns that the body of its table has.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/bitmapset.h"

#include "layout/excerpt.h"

/* Where records are long, the head grows up to this size to hold a few. */
#define MIN_LINES 3
#define MAX_HEAD_SIZE ((size_t) 1024 * 1024)

const Cell *
line_cell(const ExcerptLine *line, int field)
{
	static const Cell empty = {""};

	return field < line->record->count ? &line->cells[field] : &empty;
}

char
line_remark_mark(const ExcerptLine *line)
{
	const char *text = line_cell(line, 0)->text;

	return text[0] != '\0' && strchr("/*%;!", text[0]) && (text[1] == ' ' || text[1] == text[0])
			   ? text[0]
			   : '\0';
}

/* Dashes under only some columns, as above their sums.  A few are a NULL, and so no words. */
static bool
is_partial_rule(Mark text)
{
	return (memmem(text.text, text.len, "---", 3) || memmem(text.text, text.len, "===", 3)) &&
		   strspn(pnstrdup(text.text, text.len), "-=,;\t|\" ") == text.len;
}

static ExcerptLine
describe_line(const HeadRecord *record, const ValueSettings *values)
{
	ExcerptLine line = {record, palloc((record->count + 1) * sizeof(Cell))};

	line.cells[record->count] = *line_cell(&line, record->count);
	for (int i = 0; i < record->count; i++)
	{
		line.cells[i] = cell_describe(record->fields[i], values);
		line.values += cell_is_value(&line.cells[i]);
		line.words += line.cells[i].kind == CELL_WORDS;
	}
	line.is_rule = head_is_underline(record) || (line.words > 0 && is_partial_rule(record->text));
	return line;
}

static bool
is_sound(const ExcerptLine *line)
{
	return line->record->oddity == CSV_OTHER_WIDTH;
}

/* A few full rows outweigh many lines of label and value, and those any number of phrases. */
static double
weight_of_width(const Excerpt *excerpt, int width)
{
	double weight = 0;
	double heaviest = 0;

	for (int i = excerpt->remarks; i < excerpt->count; i++)
	{
		const ExcerptLine *line = &excerpt->lines[i];
		int links = Max(line->record->filled - 1, 0);
		double own = links * Min(links, 4) + 0.1;

		if (line->record->count != width || !is_sound(line))
			continue;
		weight += own;
		heaviest = Max(heaviest, own);
	}

	/* One line alone is hardly a table, however wide. */
	return weight - heaviest + Min(heaviest, 1.0) / 2;
}

static void
measure_body(Excerpt *excerpt)
{
	Bitmapset *tried = NULL;
	double best = 0;
	int filled = 0;
	int rows = 0;
	int gaps = 0;

	/* On a tie the lower line wins, since titles stand above. */
	for (int i = excerpt->count - 1; i >= excerpt->remarks; i--)
	{
		int width = excerpt->lines[i].record->count;
		double weight = bms_is_member(width, tried) ? 0 : weight_of_width(excerpt, width);

		tried = bms_add_member(tried, width);
		gaps += excerpt->lines[i].record->follows_gap;
		if (weight > best)
		{
			best = weight;
			excerpt->width = width;
		}
	}
	excerpt->gaps_matter = gaps < Max(excerpt->count - excerpt->remarks - 1, 2);

	for (int i = excerpt->remarks; i < excerpt->count; i++)
	{
		const HeadRecord *record = excerpt->lines[i].record;

		if (record->count != excerpt->width)
			continue;
		excerpt->filled_width = Max(excerpt->filled_width, record->filled_width);
		filled += record->filled > 1 ? record->filled : 0;
		rows += record->filled > 1;
	}
	excerpt->usual_filled = rows > 0 ? (filled + rows - 1) / rows : 1;
}

Excerpt *
excerpt_read(Head *head, Mark sep, int max_lines)
{
	return excerpt_read_after(head, sep, &head->before_last_remarks, max_lines);
}

Excerpt *
excerpt_read_after(Head *head, Mark sep, const HeadRecord *last, int max_lines)
{
	Excerpt *excerpt = palloc0(sizeof(Excerpt));

	excerpt->lines = palloc(max_lines * sizeof(ExcerptLine));
	while (excerpt->count < max_lines)
	{
		const HeadRecord *record = head_next_record(head, sep, last);

		if (record != NULL)
		{
			excerpt->lines[excerpt->count++] = describe_line(record, &head_settings(head)->values);
			excerpt->remarks += head_is_remark(head, record);
			last = record;
		}
		else if (excerpt->count - excerpt->remarks >= MIN_LINES || head->size >= MAX_HEAD_SIZE ||
				 !window_widen(head->window, &head->size))
			break;
	}
	excerpt->ends_file = excerpt->count < max_lines && head_view(head).ends_file;
	measure_body(excerpt);
	return excerpt;
}

int
excerpt_find(const Excerpt *excerpt, const HeadRecord *record)
{
	for (int at = 0; at < excerpt->count; at++)
	{
		if (excerpt->lines[at].record->end == record->end)
			return at;
	}
	return -1;
}

bool
excerpt_fits(const Excerpt *excerpt, const ExcerptLine *line)
{
	return is_sound(line) && line->record->count >= excerpt->filled_width &&
		   line->record->filled_width <= excerpt->width;
}

bool
excerpt_has_gap(const Excerpt *excerpt, int at)
{
	return excerpt->gaps_matter && excerpt->lines[at].record->follows_gap;
}

static void
add_words(const Body *body, int row, int field)
{
	const Cell *cell = line_cell(body->rows[row], field);
	BodyColumn *column = &body->columns[field];
	int earlier = 0;

	while (earlier < row && !cells_equal(line_cell(body->rows[earlier], field), cell))
		earlier++;
	column->distinct += earlier == row;
	column->min_len = column->words > 0 ? Min(column->min_len, cell->len) : cell->len;
	column->max_len = Max(column->max_len, cell->len);
	column->words++;
	for (int trait = 0; trait < TRAIT_COUNT; trait++)
		column->traits[trait] += (int) (cell->traits >> trait & 1);
}

static void
add_cell(const Body *body, int row, int field)
{
	const Cell *cell = line_cell(body->rows[row], field);
	BodyColumn *column = &body->columns[field];

	column->filled += cell->kind != CELL_EMPTY;
	column->stamps += cell->kind == CELL_STAMP;
	if (cell->kind == CELL_WORDS)
		add_words(body, row, field);
	if (cell->kind != CELL_NUMBER)
		return;
	column->min = column->numbers > 0 ? Min(column->min, cell->number) : cell->number;
	column->max = column->numbers > 0 ? Max(column->max, cell->number) : cell->number;
	column->numbers++;
	column->fractions += cell->has_fraction_mark;
}

/* The copy of a header may be quoted in another way. */
static bool
repeats_names(const ExcerptLine *names, const ExcerptLine *line)
{
	int field = 0;

	if (line->values > 0 || line->record->count != names->record->count)
		return false;
	while (field < line->record->count && cells_equal(&names->cells[field], &line->cells[field]))
		field++;
	return field == line->record->count || head_is_copy(names->record, line->record);
}

Body *
excerpt_body(const Excerpt *excerpt, int from, int to)
{
	Body *body = palloc0(sizeof(Body));

	CHECK_FOR_INTERRUPTS();
	body->width = excerpt->width;
	body->rows = palloc(FEW_LINES * sizeof(ExcerptLine *));
	body->columns = palloc0(Max(body->width, 1) * sizeof(BodyColumn));
	for (int i = Max(from, excerpt->remarks); i < to && body->count < FEW_LINES; i++)
	{
		const ExcerptLine *line = &excerpt->lines[i];

		if (!excerpt_fits(excerpt, line) || line->is_rule ||
			(from > 0 && repeats_names(&excerpt->lines[from - 1], line)))
			continue;
		body->rows[body->count] = line;
		for (int field = 0; field < body->width; field++)
			add_cell(body, body->count, field);
		body->count++;
	}
	return body;
}

int
body_value_columns(const Body *body)
{
	int count = 0;

	for (int field = 0; field < body->width; field++)
		count += column_holds_values(&body->columns[field]);
	return count;
}
