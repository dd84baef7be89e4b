/*
 * line_fit.c
 *		How one line fits the columns of a body: as a row, as their names, or as their units.
 *
 * Types decide where they can.  Text decides by shape, length and repetition.  Either answer needs
 * evidence, and evidence both ways is no answer.
 */
#include "postgres.h"

#include <math.h>

#include "layout/line_fit.h"

/* Longer text is prose, not a name. */
#define MAX_NAME_LEN 100

/* So many different words in a file's only line are taken for names. */
#define MIN_LONE_NAMES 4

/* Evidence is counted in points.  It takes one sign, or a few hints, to decide. */
#define HINT 1
#define SIGN 3

/* So many rows show that a column is sorted, or that its codes have one length. */
#define MIN_ROWS_FOR_ORDER 5

/* Values that have so many first bytes in common are of one kind. */
#define SHARED_START 5

static bool
repeats_below(const Cell *cell, const Body *body, int field)
{
	for (int row = 0; row < body->count; row++)
	{
		if (cells_equal(line_cell(body->rows[row], field), cell))
			return true;
	}
	return false;
}

static bool
is_usual(const BodyColumn *column, CellTrait trait)
{
	return column->words > 0 && column->traits[trait] * 10 >= column->words * 9;
}

/* How much the cell is made of these words, in a column whose values are not. */
static WordShare
own_share(const Cell *cell, const Body *body, int field, Vocabulary vocabulary)
{
	WordShare share = cell->len <= MAX_NAME_LEN / 3 ? cell_share(cell, vocabulary) : SHARE_NONE;
	int alike = 0;

	for (int row = 0; share != SHARE_NONE && row < body->count; row++)
		alike += cell_share(line_cell(body->rows[row], field), vocabulary) >= share;
	return alike * 3 <= body->count ? share : SHARE_NONE;
}

static bool
is_sorted(const Body *body, int field)
{
	for (int row = 1; row < body->count; row++)
	{
		if (pg_strcasecmp(line_cell(body->rows[row - 1], field)->text,
						  line_cell(body->rows[row], field)->text) > 0)
			return false;
	}
	return body->columns[field].distinct >= MIN_ROWS_FOR_ORDER;
}

/* In a sorted column: 1 if this cell would stand right above the first, -1 if below it; else 0. */
static int
place_in_order(const Cell *cell, const Body *body, int field)
{
	const Cell *first;

	if (!is_sorted(body, field))
		return 0;
	first = line_cell(body->rows[0], field);
	if (pg_strcasecmp(cell->text, first->text) > 0)
		return -1;
	return (unsigned char) first->text[0] - (unsigned char) cell->text[0] <= 1;
}

/* The points for what the column's words have in common, and this cell lacks. */
static int
weigh_lacks(const Cell *cell, const BodyColumn *column)
{
	int lacks = 0;

	for (int trait = 0; trait < TRAIT_COUNT; trait++)
	{
		bool is_telling = (trait == TRAIT_DIGIT || trait == TRAIT_ADDRESS) && column->words > 1;

		if (is_usual(column, trait) && !cell_has_trait(cell, trait))
			lacks = Max(lacks, is_telling ? SIGN : HINT);
	}

	/* People and places have capitals, and programmers' names have none. */
	if (column->words > 1 && column->traits[TRAIT_CAPITAL] == column->words &&
		cell->traits == 1 << TRAIT_SMALL_START)
		lacks = Max(lacks, 2 * HINT);

	/* NC-SEN is a code like OH-23. */
	if (is_usual(column, TRAIT_ALL_CAPITALS) && cell_has_trait(cell, TRAIT_ALL_CAPITALS))
		lacks = Min(lacks, HINT);
	if (column->words > 1 && column->min_len == column->max_len && cell->len * 3 < column->min_len)
		return SIGN;
	if (column->words >= 3 && column->min_len == column->max_len && cell->len != column->min_len)
		lacks += HINT;
	if (column->words >= 2 * MIN_ROWS_FOR_ORDER && cell->len > 2 * column->max_len)
		lacks += HINT;
	if (column->words >= 4 && column->distinct * 2 <= column->words)
		lacks += column->distinct * 10 <= column->words ? SIGN : HINT;
	return Min(lacks, SIGN);
}

/* Do most of the column's words start with the same few bytes as this cell? */
static bool
shares_start(const Cell *cell, const Body *body, int field)
{
	int alike = 0;

	for (int row = 0; row < body->count && cell->len > SHARED_START; row++)
		alike += strncmp(line_cell(body->rows[row], field)->text, cell->text, SHARED_START) == 0;
	return alike > 1 && alike * 2 > body->count &&
		   (cell_has_trait(cell, TRAIT_DIGIT) ||
			body->columns[field].traits[TRAIT_DIGIT] < body->count) &&
		   cell->len >= body->columns[field].min_len;
}

/* Names have spaces and capitals too, so sharing those shows nothing. */
static int
weigh_shares(const Cell *cell, const Body *body, int field)
{
	const BodyColumn *column = &body->columns[field];
	int shares = 0;

	if (cell->len * 3 < column->min_len ||
		(column->words >= 2 * MIN_ROWS_FOR_ORDER && column->min_len == column->max_len &&
		 cell->len != column->min_len))
		return 0;
	if ((is_usual(column, TRAIT_DIGIT) && cell_has_trait(cell, TRAIT_DIGIT)) ||
		(is_usual(column, TRAIT_ADDRESS) && cell_has_trait(cell, TRAIT_ADDRESS)) ||
		shares_start(cell, body, field))
		return SIGN;
	if (column->words >= MIN_ROWS_FOR_ORDER && is_usual(column, TRAIT_ALL_CAPITALS) &&
		cell_has_trait(cell, TRAIT_ALL_CAPITALS) && column->min_len == cell->len &&
		column->max_len == cell->len)
		shares += HINT;
	return shares + (place_in_order(cell, body, field) > 0 ? 2 * HINT : 0);
}

static bool
has_alone(const Cell *cell, const BodyColumn *column, CellTrait trait)
{
	return cell_has_trait(cell, trait) && column->traits[trait] == 0;
}

static void
weigh_text(const Cell *cell, const Body *body, int field, LineFit *fit)
{
	const BodyColumn *column = &body->columns[field];
	WordShare share = own_share(cell, body, field, WORDS_OF_NAMES);
	WordShare thing = own_share(cell, body, field, WORDS_OF_THINGS);
	int for_names = thing == SHARE_ALL ? 2 * HINT : Max(share, thing) == SHARE_SOME ? HINT : 0;
	int for_row = weigh_shares(cell, body, field);

	if (repeats_below(cell, body, field))
		fit->for_row += SIGN;
	else if (share == SHARE_ALL || (thing == SHARE_ALL && body->width == 1))
	{
		fit->for_names += SIGN;
		fit->named++;
	}
	else if (for_row >= SIGN)
		fit->for_row += SIGN;
	else if (has_alone(cell, column, TRAIT_QUESTION))
		fit->for_names += 2 * HINT;
	else if (cell->len > MAX_NAME_LEN && cell_has_trait(cell, TRAIT_SPACE))
		fit->for_row += SIGN;
	else
	{
		/* McKay is a person, and macKay is not. */
		if (has_alone(cell, column, TRAIT_JOINED) && !cell_has_trait(cell, TRAIT_SPACE))
			for_names += cell_has_trait(cell, TRAIT_SMALL_START) ? 2 * HINT : HINT;
		for_names += weigh_lacks(cell, column);
		if (column->distinct >= 2 * MIN_ROWS_FOR_ORDER && place_in_order(cell, body, field) < 0)
			for_names += 2 * HINT;
		fit->for_names += Min(for_names, SIGN + (share == SHARE_SOME ? HINT : 0));
		fit->alike += for_names == 0 && column->words > 0;
		fit->for_row += for_row;
	}
}

static bool
is_bracketed(const Cell *cell)
{
	return cell->len > 1 && strchr("[(", cell->text[0]) && strchr("])", cell->text[cell->len - 1]);
}

/* "m/s", "Deg C" and "degrees_north" are units, while "Speed (m/s)" and "AirT" are names. */
static bool
is_unit(const Cell *cell)
{
	int start = (int) strcspn(cell->text, "_/");

	if (is_bracketed(cell) || cell_share(cell, WORDS_OF_UNITS) == SHARE_ALL)
		return true;
	return !cell_has_trait(cell, TRAIT_SPACE) &&
		   (vocabulary_share(WORDS_OF_UNITS, cell->text, Min(start, cell->len)) == SHARE_ALL ||
			memchr(cell->text, '%', cell->len) || memchr(cell->text, '\xB0', cell->len));
}

static void
weigh_cell(const Cell *cell, const Body *body, int field, LineFit *fit)
{
	const BodyColumn *column = &body->columns[field];
	int values = column->numbers + column->stamps;

	if (cell->kind == CELL_EMPTY)
		fit->for_names += field == 0 && body->count > 2 && column->filled == body->count;
	else if (cell->kind == CELL_MISSING)
		fit->for_row += SIGN;
	else if (cell->kind == CELL_STAMP && column->stamps == 0 && column_holds_values(column))
		fit->misfits++;
	else if (cell_is_value(cell))
	{
		fit->in_place += values > 0 || column->words == 0;
		fit->stamps += cell->kind == CELL_STAMP && column->stamps > 0;
	}
	else if (column_holds_values(column) && !repeats_below(cell, body, field))
	{
		fit->misfits++;
		fit->units += is_unit(cell);
	}
	else
		weigh_text(cell, body, field, fit);
}

/* How the numbers of a line run, from left to right. */
typedef struct Run
{
	int count;
	int years;       /* whole numbers that could be years */
	int outliers;    /* unlike all the numbers of their columns */
	int above_words; /* in columns that have nothing else */
	bool is_monotonic;
	bool is_even; /* in equal steps */
	double step;  /* the first */
} Run;

static Run
run_of(const ExcerptLine *line, const Body *body)
{
	Run run = {.is_monotonic = true, .is_even = true};
	double last = 0;

	for (int field = 0; field < body->width; field++)
	{
		const Cell *cell = line_cell(line, field);
		const BodyColumn *column = &body->columns[field];
		double number = cell->number;

		if (cell->kind != CELL_NUMBER)
			continue;
		if (run.count == 1)
			run.step = number - last;
		if (run.count++ > 0)
		{
			run.is_monotonic &= (number - last) * run.step > 0;
			run.is_even &= number - last == run.step && run.step != 0;
		}
		last = number;
		run.above_words += column->words > 0 && column->numbers == 0;
		run.years += cell_is_year(cell);
		if (cell_is_year(cell))
			run.outliers += column->numbers == 0 || column->fractions > 0 ||
							column->min < FIRST_YEAR - 200 || column->max > LAST_YEAR + 100;
		else
			run.outliers += column->numbers > 0 &&
							((!cell->has_fraction_mark && column->fractions == column->numbers) ||
							 number < column->min - (column->max - column->min) ||
							 number > column->max + (column->max - column->min));
	}
	return run;
}

/* pandas numbers unnamed columns from 0, beside an index of dates or one that is numbered too. */
static bool
is_unnamed_frame(const ExcerptLine *line, const Body *body, Run run)
{
	const Cell *corner = line_cell(line, 0);

	if (body->count == 0 || run.count != body->width - 1 ||
		strcmp(line_cell(line, 1)->text, "0") != 0 ||
		(run.count > 1 && !(run.is_even && run.step == 1)))
		return false;
	return body->columns[0].stamps == body->count ||
		   (corner->kind == CELL_EMPTY && strcmp(line_cell(body->rows[0], 0)->text, "0") == 0);
}

/* Are the line's values names, as years and column numbers are?  ROLE_UNCLEAR if they may be. */
static LineRole
role_of_numbers(const ExcerptLine *line, const Body *body)
{
	Run run = run_of(line, body);
	int even_rows = 0;
	int monotonic_rows = 0;

	if (run.count == 0 || run.count < line->values)
		return ROLE_ROW;
	if (is_unnamed_frame(line, body, run))
		return ROLE_NAMES;
	if (run.years == run.count && run.outliers == run.count)
		return run.count > 1 && run.is_monotonic && fabs(run.step) <= MAX_YEAR_STEP ? ROLE_NAMES
																					: ROLE_UNCLEAR;
	if (run.count == 1 || !run.is_monotonic)
		return ROLE_ROW;

	for (int row = 0; row < body->count; row++)
	{
		Run below = run_of(body->rows[row], body);

		even_rows += below.is_even && below.count > 1 && below.step == run.step;
		monotonic_rows += below.is_monotonic && below.count > 2;
	}
	if (body->count == 0 || even_rows * 2 > body->count)
		return ROLE_ROW;
	if (run.is_even && fabs(run.step) == 1 &&
		((run.count > 4 && (run.count < body->width || line->cells[0].number == 0)) ||
		 run.count > 9 || run.above_words > 2 ||
		 (run.count > 2 && run.outliers == run.count && body->count > 2)))
		return ROLE_NAMES;
	if (run.count > 9 && monotonic_rows * 2 < body->count &&
		(run.years * 2 > run.count ||
		 (line->cells[0].kind == CELL_EMPTY && body->columns[0].filled == body->count)))
		return ROLE_NAMES;
	if (run.count == 2)
		return run.step == 1 && (run.years == 2 || (run.outliers == 2 && body->count > 2))
				   ? ROLE_UNCLEAR
				   : ROLE_ROW;
	if ((run.is_even && body->count > 1) || (run.outliers == run.count && body->count > 2) ||
		(run.count > 4 && monotonic_rows * 2 < body->count))
		return ROLE_UNCLEAR;
	return ROLE_ROW;
}

static int
count_distinct_words(const ExcerptLine *line, const Body *body, bool above_values)
{
	int distinct = 0;

	for (int field = 0; field < body->width && distinct < MIN_LONE_NAMES; field++)
	{
		const Cell *cell = line_cell(line, field);
		int earlier = 0;

		if (cell->kind != CELL_WORDS ||
			(above_values && !column_holds_values(&body->columns[field])))
			continue;
		while (earlier < field && !cells_equal(line_cell(line, earlier), cell))
			earlier++;
		distinct += earlier == field;
	}
	return distinct;
}

static LineRole
role_with_values(const ExcerptLine *line, const Body *body, LineFit *fit)
{
	LineRole numbers = role_of_numbers(line, body);
	bool has_names = fit->misfits > 0 || (fit->for_names >= 2 * HINT && fit->for_row < SIGN);

	if (numbers == ROLE_NAMES || (numbers == ROLE_UNCLEAR && has_names) ||
		fit->misfits > 2 * fit->in_place)
	{
		fit->has_numbers_as_names = numbers != ROLE_ROW;
		fit->misfits += fit->in_place;
		fit->in_place = 0;
		return fit->for_row > SIGN * fit->misfits ? ROLE_UNCLEAR : ROLE_NAMES;
	}
	if (fit->misfits > 0)
		return fit->stamps > fit->misfits ? ROLE_ROW : ROLE_UNCLEAR;

	/* As in "gene,7,3", where only the first column's name tells. */
	if (run_of(line, body).count == line->values && body->count > 1 && line->words == 1 &&
		line_cell(line, 0)->kind == CELL_WORDS && fit->named == 1)
		return ROLE_UNCLEAR;
	return numbers;
}

/* Names differ from each other. */
static bool
repeats_across(const ExcerptLine *line)
{
	return line->words > 1 && line->cells[0].kind == CELL_WORDS &&
		   cells_equal(&line->cells[0], &line->cells[1]);
}

LineFit
line_fit(const ExcerptLine *line, const Body *body)
{
	LineFit fit = {ROLE_UNCLEAR};

	for (int field = 0; field < Min(body->width, line->record->count); field++)
		weigh_cell(line_cell(line, field), body, field, &fit);
	if (repeats_across(line) && body->count > 0 && repeats_across(body->rows[0]))
		fit.for_row += SIGN;
	if (body->count == 0 && count_distinct_words(line, body, false) >= MIN_LONE_NAMES)
		fit.for_names += SIGN;

	if (fit.in_place > 0 || (line->values > 0 && role_of_numbers(line, body) == ROLE_NAMES))
		fit.role = role_with_values(line, body, &fit);
	else if (fit.misfits > 0)
		fit.role = (SIGN + 2 * HINT) * fit.misfits + fit.for_names > 2 * fit.for_row ? ROLE_NAMES
																					 : ROLE_UNCLEAR;
	else if (fit.for_names - (fit.named > 0 ? 0 : Min(fit.alike, HINT)) >= SIGN &&
			 fit.for_names > 2 * fit.for_row)
		fit.role = ROLE_NAMES;
	else if (fit.for_row >= SIGN && fit.for_row > 2 * fit.for_names)
		fit.role = ROLE_ROW;
	return fit;
}

bool
line_is_foreign(const ExcerptLine *line, const Body *body)
{
	int lacks = 0;

	for (int field = 0; field < body->width; field++)
	{
		const BodyColumn *column = &body->columns[field];
		CellKind kind = line_cell(line, field)->kind;

		if (kind == CELL_EMPTY)
			lacks += column->filled * 2 > body->count && column_holds_values(column);
		else if (kind == CELL_STAMP ||
				 (column->filled > 0 && (kind != CELL_WORDS || column->words > 0)))
			return false;
	}
	return lacks > 1 && line->record->filled < body->rows[0]->record->filled;
}

bool
line_starts_as_row(const ExcerptLine *line, const Body *body)
{
	const BodyColumn *column = &body->columns[0];
	const char *text = line_cell(line, 0)->text;
	size_t len = strcspn(text, " \t,;|");
	Cell start = cell_describe(pnstrdup(text, len), &(ValueSettings){0});

	/* A file may be cut within "January 3" or "true". */
	if (column->stamps > 0 && line->record->count == 1 &&
		line->cells[0].len < line_cell(body->rows[0], 0)->len &&
		line->cells[0].traits & line_cell(body->rows[0], 0)->traits &
			(1 << TRAIT_CAPITAL | 1 << TRAIT_SMALL_START))
		return true;

	/* "1)" and "1." number footnotes. */
	if (len == 0 || strchr(").:", text[len - 1]))
		return false;
	return start.kind == CELL_STAMP ? column->stamps > 0
									: start.kind == CELL_NUMBER && column->numbers > 0;
}

bool
line_repeats_name(const ExcerptLine *line, const ExcerptLine *header, const Body *body)
{
	for (int field = 0; field < body->width && line->values == 0; field++)
	{
		const Cell *cell = line_cell(line, field);

		if (cell->kind == CELL_WORDS && column_holds_values(&body->columns[field]) &&
			cells_equal(cell, line_cell(header, field)))
			return true;
	}
	return false;
}

bool
line_is_remark(const ExcerptLine *line, const Body *body)
{
	return line->record->text.len > 2 && memcmp(line->record->text.text, "# ", 2) == 0 &&
		   line->values == 0 && column_holds_values(&body->columns[0]);
}

bool
line_is_commented_out(const ExcerptLine *line, const Body *body)
{
	const Cell *first = line_cell(line, 0);
	int marked = 0;

	if (line->record->text.text[0] != '#' || first->kind == CELL_MISSING ||
		line->record->filled < 2)
		return false;
	for (int row = 0; row < body->count; row++)
		marked += line_cell(body->rows[row], 0)->text[0] == '#';

	/* Among words, "#1 Crush" is a title. */
	return marked * 2 <= body->count &&
		   (!isdigit((unsigned char) first->text[1]) || column_holds_values(&body->columns[0]));
}

LineRole
line_fit_under_header(const ExcerptLine *line, const Body *body, bool follows_labels)
{
	LineFit fit = line_fit(line, body);
	int distinct = count_distinct_words(line, body, true);
	bool lacks_key = line_cell(line, 0)->kind == CELL_EMPTY &&
					 body->columns[0].filled >= body->count - body->count / 8 &&
					 body->count > (fit.misfits == 0);
	int labels = 0; /* in text columns, where they could name a row */

	/* Under headers that leave the corner empty, pandas gives the index's name a line of its own. */
	if (follows_labels && line->record->filled_width == 1 && line->words == 1 && body->width > 1 &&
		line_cell(line - 1, 0)->kind == CELL_EMPTY && line_cell(line - 2, 0)->kind == CELL_EMPTY &&
		fit.misfits == 0)
		return fit.named > 0 ? ROLE_NAMES : ROLE_UNCLEAR;

	if (line_is_foreign(line, body) && line->values > 0)
		return ROLE_NAMES;

	/* A row of NULLs has no words where values belong, and among text only many names tell. */
	if (fit.misfits == 0)
	{
		if (line->values > 0 || fit.named < 3 || fit.for_names <= fit.for_row)
			return ROLE_ROW;
		return lacks_key ? ROLE_NAMES : ROLE_UNCLEAR;
	}
	if (cell_is_label(line->cells) && column_holds_values(&body->columns[0]))
		return ROLE_NAMES;
	if (line->values > 0)
		return (distinct > 1 && fit.in_place < fit.misfits) ||
					   (follows_labels && fit.in_place <= fit.misfits)
				   ? ROLE_UNCLEAR
				   : ROLE_ROW;

	for (int field = 0; field < body->width; field++)
	{
		const Cell *cell = line_cell(line, field);
		const BodyColumn *column = &body->columns[field];

		if (cell->kind != CELL_WORDS)
			continue;
		if (!column_holds_values(column))
			labels += (column->words > 0 || !lacks_key) && !is_bracketed(cell) &&
					  !(cell->len > 3 && is_unit(cell));
		else if (column->words * 10 > column->filled && column->words > 1)
			return ROLE_ROW; /* its column has other words too */
	}

	if (labels == 0)
	{
		if (follows_labels || lacks_key || fit_is_units(fit) || distinct > 2 - (fit.units > 0) ||
			cell_share(line->cells, WORDS_OF_NAMES) == SHARE_ALL)
			return ROLE_NAMES;
		return fit.misfits > 1 ? ROLE_UNCLEAR : ROLE_ROW;
	}

	/* "blank,ND,<LOD" is a row, so it takes more than misfits to drop a line that has a label. */
	if (fit.for_row < SIGN && (fit.named > 0 || (follows_labels && distinct > 2)))
		return distinct > 1 || fit.named > 1 || fit_is_units(fit) ? ROLE_NAMES : ROLE_UNCLEAR;
	if (distinct > 2 && (fit_is_units(fit) || fit.for_names > fit.for_row + SIGN))
		return ROLE_NAMES;
	return distinct > 1 || fit_is_units(fit) ? ROLE_UNCLEAR : ROLE_ROW;
}
