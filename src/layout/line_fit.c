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

#define FIRST_YEAR 1700
#define LAST_YEAR 2100

/* Longer text is prose, not a name. */
#define MAX_NAME_LEN 100

/* So many different words in a file's only line are taken for names. */
#define MIN_LONE_NAMES 4

/* A rule of thumb for text that shows nothing else. */
static const char name_words[] =
	" id name code key title label type kind category class group status description text comment"
	" note notes value date time year month email phone address url city country region state"
	" language amount price quantity qty count number author customer product item user username"
	" source target question answer word term column col field abbreviation symbol team gender"
	" department role nom nombre nome naam datum bezeichnung beschreibung ";

static const char unit_words[] =
	" unit units m mm cm km ft s ms sec min h hr hz g mg kg t l ml k c f deg degc degf degrees pa"
	" hpa kpa mbar bar v mv a ma w kw kwh mw mwh j n mol ppm ppb psu usd eur gbp pct percent yyyy"
	" hh utc int integer float double string ";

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

/* Does the cell sound like a name, in a column whose values do not? */
static bool
sounds_like_name(const Cell *cell, const Body *body, int field)
{
	int alike = 0;

	if (cell->len > MAX_NAME_LEN / 3 || !cell_has_word(cell, name_words))
		return false;
	for (int row = 0; row < body->count; row++)
		alike += cell_has_word(line_cell(body->rows[row], field), name_words);
	return alike * 3 <= body->count;
}

static void
weigh_text(const Cell *cell, const Body *body, int field, LineFit *fit)
{
	const BodyColumn *column = &body->columns[field];
	bool has_few_values = column->words >= 4 && column->distinct * 2 <= column->words;
	int lacks = 0;
	int shares = 0;

	if (repeats_below(cell, body, field) || cell->len > MAX_NAME_LEN)
	{
		fit->for_row += 2;
		return;
	}
	if (sounds_like_name(cell, body, field))
	{
		fit->for_names += 2;
		return;
	}
	for (int trait = 0; trait < TRAIT_COUNT; trait++)
	{
		/* Names have spaces and capitals too, so sharing those shows nothing. */
		bool is_telling = trait == TRAIT_DIGIT || trait == TRAIT_ADDRESS;

		if (!is_usual(column, trait))
			continue;
		if (!(cell->traits & 1 << trait))
			lacks = Max(lacks, is_telling && column->words > 1 ? 2 : 1);
		else if (is_telling)
			shares = 2;
	}
	if (column->words >= 3 && column->min_len == column->max_len && cell->len != column->min_len)
		lacks = Max(lacks, 1);
	if (has_few_values)
		lacks += column->distinct * 10 <= column->words ? 2 : 1;

	if (shares > 0)
		fit->for_row += shares;
	else
		fit->for_names += Min(lacks, 2);
}

static void
weigh_cell(const Cell *cell, const Body *body, int field, LineFit *fit)
{
	const BodyColumn *column = &body->columns[field];
	int values = column->numbers + column->stamps;

	if (cell->kind == CELL_EMPTY)
		fit->for_names += field == 0 && body->count > 2 && column->filled == body->count;
	else if (cell->kind == CELL_MISSING)
		fit->for_row += 2;
	else if (cell->kind == CELL_STAMP && column->stamps == 0 && column_holds_values(column))
		fit->misfits++;
	else if (cell_is_value(cell))
		fit->in_place += values > 0 || column->words == 0;
	else if (column_holds_values(column) && !repeats_below(cell, body, field))
		fit->misfits++;
	else
		weigh_text(cell, body, field, fit);
}

/* How the numbers of a line run, from left to right. */
typedef struct Run
{
	int count;
	int years;    /* whole numbers that could be years */
	int outliers; /* unlike all the numbers of their columns */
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
		run.years += cell->len == 4 && number >= FIRST_YEAR && number <= LAST_YEAR;
		if (cell->len == 4 && number >= FIRST_YEAR && number <= LAST_YEAR)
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

/* Are the line's values names, as years and column numbers are?  ROLE_UNCLEAR if they may be. */
static LineRole
role_of_numbers(const ExcerptLine *line, const Body *body)
{
	Run run = run_of(line, body);
	int even_rows = 0;
	int monotonic_rows = 0;

	if (run.count == 0 || run.count < line->values)
		return ROLE_ROW;
	if (run.years == run.count && run.outliers == run.count)
		return run.count > 1 && run.is_monotonic && fabs(run.step) <= 10 ? ROLE_NAMES
																		 : ROLE_UNCLEAR;
	if (run.count == 1 || !run.is_monotonic)
		return ROLE_ROW;

	for (int row = 0; row < body->count; row++)
	{
		Run below = run_of(body->rows[row], body);

		even_rows += below.is_even && below.count > 1 && below.step == run.step;
		monotonic_rows += below.is_monotonic;
	}
	if (body->count == 0 || even_rows * 2 > body->count)
		return ROLE_ROW;
	if (run.is_even && fabs(run.step) == 1 &&
		(run.count > 4 || (run.count > 2 && run.outliers == run.count && body->count > 2)))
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
	bool has_names = fit->misfits > 0 || (fit->for_names >= 2 && fit->for_row == 0);

	if (numbers == ROLE_NAMES || (numbers == ROLE_UNCLEAR && has_names) ||
		fit->misfits > 2 * fit->in_place)
	{
		fit->misfits += fit->in_place;
		fit->in_place = 0;
		return fit->for_row > 2 * fit->misfits ? ROLE_UNCLEAR : ROLE_NAMES;
	}
	if (fit->misfits > 0)
		return ROLE_UNCLEAR;

	/* As in "gene,7,3", where only the first column's name tells. */
	if (run_of(line, body).count == line->values && fit->for_row == 0 && body->count > 1 &&
		line->words == 1 && line_cell(line, 0)->kind == CELL_WORDS &&
		!repeats_below(line_cell(line, 0), body, 0) &&
		sounds_like_name(line_cell(line, 0), body, 0))
		return ROLE_UNCLEAR;
	return numbers;
}

LineFit
line_fit(const ExcerptLine *line, const Body *body)
{
	LineFit fit = {ROLE_UNCLEAR};

	for (int field = 0; field < Min(body->width, line->record->count); field++)
		weigh_cell(line_cell(line, field), body, field, &fit);
	if (body->count == 0 && count_distinct_words(line, body, false) >= MIN_LONE_NAMES)
		fit.for_names += 2;

	if (fit.in_place > 0 || (line->values > 0 && role_of_numbers(line, body) == ROLE_NAMES))
		fit.role = role_with_values(line, body, &fit);
	else if (fit.misfits > 0)
		fit.role = 3 * fit.misfits + fit.for_names > 2 * fit.for_row ? ROLE_NAMES : ROLE_UNCLEAR;
	else if (fit.for_names >= 2 && fit.for_names > 2 * fit.for_row)
		fit.role = ROLE_NAMES;
	else if (fit.for_row >= 2 && fit.for_row > 2 * fit.for_names)
		fit.role = ROLE_ROW;
	return fit;
}

static bool
is_bracketed(const Cell *cell)
{
	return cell->len > 1 && strchr("[(", cell->text[0]) && strchr("])", cell->text[cell->len - 1]);
}

static bool
is_unit(const Cell *cell)
{
	return is_bracketed(cell) || memchr(cell->text, '%', cell->len) ||
		   memchr(cell->text, '\xB0', cell->len) || cell_has_word(cell, unit_words);
}

LineRole
line_fit_under_header(const ExcerptLine *line, const Body *body, bool follows_labels)
{
	LineFit fit = line_fit(line, body);
	int distinct = count_distinct_words(line, body, true);
	int units = 0;
	int labels = 0; /* in text columns, where they could name a row */

	/* A row of NULLs has no words where values belong. */
	if (fit.misfits == 0 || fit.in_place >= fit.misfits)
		return ROLE_ROW;
	if (line->values > 0)
		return distinct > 1 ? ROLE_UNCLEAR : ROLE_ROW;

	for (int field = 0; field < body->width; field++)
	{
		const Cell *cell = line_cell(line, field);
		const BodyColumn *column = &body->columns[field];

		if (cell->kind != CELL_WORDS)
			continue;
		if (!column_holds_values(column))
			labels += !is_bracketed(cell) && !(cell->len > 3 && is_unit(cell));
		else if (column->words * 10 > column->filled && column->words > 1)
			return ROLE_ROW; /* its column has other words too */
		else
			units += is_unit(cell);
	}

	if (follows_labels && labels == 0)
		return ROLE_NAMES;
	if (units * 2 > fit.misfits)
		return labels == 0 || (units > 1 && distinct > 1) || fit.for_names > 0 ? ROLE_NAMES
																			   : ROLE_UNCLEAR;
	if (distinct > 1)
		return labels == 0 || (fit.for_names > fit.for_row && distinct > 2) ||
					   fit.for_names > fit.for_row + 1
				   ? ROLE_NAMES
				   : ROLE_UNCLEAR;
	return labels == 0 && fit.misfits > 1 ? ROLE_UNCLEAR : ROLE_ROW;
}
