/*
 * table_end.c
 *		Where the table ends in a file's tail, told from the lines alone.
 *
 * A last line is left out only on evidence, since a damaged row has the wrong width too, and a
 * customer may be called Total.
 */
#include "postgres.h"

#include <math.h>

#include "layout/seams.h"
#include "layout/table_end.h"

/* Rounding, and small figures that were withheld, keep a total from being exact. */
#define SUM_TOLERANCE 0.005
#define MEAN_TOLERANCE 0.02
#define EXACT 1e-9

/* With fewer digits in all, the numbers of a last row can be the sums of the others by chance. */
#define MIN_TELLING_DIGITS 3

/* So many sums that are nearly right are no chance, even among columns of rates. */
#define MIN_NEAR_SUMS 3

/* Lines of totals that may follow each other, such as net, tax and gross. */
#define MAX_TOTALS 4

/* A longer phrase in a column of short ones is a sentence. */
#define MAX_NAME_WORDS 6

typedef enum EndRole
{
	END_ROW,
	END_UNCLEAR,
	END_FOOTER,
	END_FOOTER_PART /* no row, but it takes another line to show that a footer has begun */
} EndRole;

/* The lines that are surely rows, against which the last ones are judged. */
typedef struct SureRows
{
	const Excerpt *excerpt;
	int from;
	int to;
	bool are_all; /* the file has no others */
	const Body *body;
} SureRows;

/* Counts of the columns in which a line has a number. */
typedef struct Sums
{
	int compared;
	int exact;   /* the sum of the rows; in a long file, more than that of those that were read */
	int near;    /* those too */
	int telling; /* the near ones that have too many digits for chance */
	int means;
	int beyond; /* more than any row has */
	int digits; /* of the exact ones, and one for each row beyond two */
	int rows;
} Sums;

static const Cell *
first_words(const ExcerptLine *line)
{
	for (int field = 0; field < line->record->count; field++)
	{
		if (line->cells[field].kind == CELL_WORDS)
			return &line->cells[field];
	}
	return NULL;
}

/* Has it any text or date beside its label? */
static bool
has_more_than_label(const ExcerptLine *line)
{
	for (int field = 0; field < line->record->count; field++)
	{
		if (line->cells[field].kind == CELL_STAMP)
			return true;
	}
	return line->words > 1;
}

static WordShare
label_share(const ExcerptLine *line, Vocabulary vocabulary)
{
	const Cell *label = first_words(line);

	return label != NULL ? cell_share(label, vocabulary) : SHARE_NONE;
}

static bool
is_near(const Cell *cell, double figure, double comma_figure, double tolerance)
{
	return (figure != 0 && fabs(cell->number - figure) <= fabs(figure) * tolerance) ||
		   (comma_figure != 0 &&
			fabs(cell->comma_number - comma_figure) <= fabs(comma_figure) * tolerance);
}

static void
compare_column(const Cell *total, int field, const SureRows *rows, bool skips_totals, Sums *sums)
{
	double sum = 0;
	double comma_sum = 0;
	double size = 0;
	double max = 0;
	int count = 0;
	int addends = 0; /* that are not zero */
	bool is_exact;
	bool is_close;

	for (int i = rows->from; i < rows->to; i++)
	{
		const ExcerptLine *row = &rows->excerpt->lines[i];
		const Cell *cell = line_cell(row, field);

		if (cell->kind != CELL_NUMBER ||
			(skips_totals && label_share(row, WORDS_OF_TOTALS) != SHARE_NONE))
			continue;
		count++;
		addends += cell->number != 0;
		sum += cell->number;
		comma_sum += cell->comma_number;
		size += fabs(cell->number);
		max = Max(max, fabs(cell->number));
	}
	if (count == 0)
		return;

	is_exact = rows->are_all ? is_near(total, sum, comma_sum, EXACT)
							 : size > max && fabs(total->number) > size;
	sums->compared++;
	sums->rows = Max(sums->rows, count);
	sums->beyond += fabs(total->number) > max;
	sums->exact += is_exact;
	sums->digits += is_exact ? total->digits + Max(addends - 2, 0) : 0;
	is_close = is_exact || (rows->are_all && is_near(total, sum, comma_sum, SUM_TOLERANCE));
	sums->near += is_close;
	sums->telling += is_close && addends > 2 && total->digits >= MIN_TELLING_DIGITS;
	sums->means += rows->are_all && is_near(total, sum / count, comma_sum / count, MEAN_TOLERANCE);
}

static Sums
compare_with_sums(const ExcerptLine *line, const SureRows *rows, bool skips_totals)
{
	Sums sums = {0};

	for (int field = 0; field < Min(line->record->count, rows->excerpt->width); field++)
	{
		if (line->cells[field].kind == CELL_NUMBER)
			compare_column(&line->cells[field], field, rows, skips_totals, &sums);
	}
	return sums;
}

/* How far the label is made of these words, if the rows' labels are not. */
static WordShare
is_called(const ExcerptLine *line, const Body *body, Vocabulary vocabulary)
{
	WordShare share = label_share(line, vocabulary);
	int alike = 0;

	for (int row = 0; share != SHARE_NONE && row < body->count; row++)
		alike += cell_share(line_cell(body->rows[row], (int) (first_words(line) - line->cells)),
							vocabulary) >= share;
	return alike < 2 || alike * 20 < body->count ? share : SHARE_NONE;
}

/* Columns of text or dates that every row fills, and this line does not. */
static int
count_blanks(const ExcerptLine *line, const Body *body)
{
	int blanks = 0;

	for (int field = 0; field < body->width; field++)
	{
		const BodyColumn *column = &body->columns[field];

		blanks += line_cell(line, field)->kind <= CELL_MISSING &&
				  (field == 0 ? column->filled : column->words + column->stamps) == body->count;
	}
	return blanks;
}

/* Does every row start with a number or a date, and this line not? */
static bool
lacks_key(const ExcerptLine *line, const Body *body)
{
	return column_holds_values(&body->columns[0]) && body->columns[0].filled == body->count &&
		   !cell_is_value(line_cell(line, 0));
}

static bool
breaks_type(const ExcerptLine *line, const Cell *label, const Body *body)
{
	const BodyColumn *column = &body->columns[Min(label - line->cells, body->width - 1)];

	return column_holds_values(column) && column->words * 8 <= body->count;
}

static EndRole
role_of_total(const ExcerptLine *line, WordShare share, Sums sums, const Body *body,
			  bool is_set_off)
{
	const Cell *label = first_words(line);
	int blanks = count_blanks(line, body);
	bool is_bare = share == SHARE_ALL;

	/* No customer is called "Grand Total" or "Total:". */
	if (breaks_type(line, label, body) ||
		(is_bare && (cell_has_trait(label, TRAIT_SPACE) || cell_is_label(label))))
		return END_FOOTER;

	if (is_bare && sums.exact == sums.compared && sums.rows > 2 && !has_more_than_label(line))
		return END_FOOTER;

	/* With a key of its own and nothing missing, it is a row unless its numbers say otherwise. */
	if (blanks == 0 && (label > line->cells || line->words > 1))
		return sums.near > 0 || is_set_off ? END_UNCLEAR : END_ROW;
	if (((is_bare ? sums.near : sums.exact) > 0 &&
		 (sums.rows > 1 || sums.digits >= MIN_TELLING_DIGITS)) ||
		(blanks > 2 && sums.compared > 0))
		return END_FOOTER;
	return sums.beyond > (is_bare ? 0 : sums.compared / 2) || sums.near > 0 || blanks > 0 ||
				   is_set_off || (is_bare && sums.compared == 0 && line->values > 0)
			   ? END_UNCLEAR
			   : END_ROW;
}

/* Has it no number but those that the last row has too, as a balance that is carried forward? */
static bool
repeats_last_figures(const ExcerptLine *line)
{
	int digits = 0;

	for (int field = 0; field < line->record->count; field++)
	{
		const Cell *cell = &line->cells[field];

		if (cell->kind == CELL_NUMBER && !cells_equal(cell, line_cell(line - 1, field)))
			return false;
		digits += cell->kind == CELL_NUMBER ? cell->digits : 0;
	}
	return digits >= MIN_TELLING_DIGITS && line->record->filled < line[-1].record->filled;
}

/* A balance is no sum, so it shows by its label or its figure, and by what it lacks. */
static EndRole
role_of_balance(const ExcerptLine *line, WordShare share, const Body *body)
{
	int blanks = count_blanks(line, body);

	if (share == SHARE_ALL && (lacks_key(line, body) || blanks > 1))
		return END_FOOTER;
	if (lacks_key(line, body) && blanks > 0 && (share == SHARE_SOME || repeats_last_figures(line)))
		return line->words == 0 || line->cells[0].kind == CELL_WORDS ? END_FOOTER : END_UNCLEAR;
	return share == SHARE_ALL && blanks > 0 ? END_UNCLEAR : END_ROW;
}

static EndRole
role_of_full_line(const SureRows *rows, const ExcerptLine *line, bool is_set_off)
{
	const Body *body = rows->body;
	const Cell *label = first_words(line);
	Sums sums = compare_with_sums(line, rows, false);
	WordShare total = is_called(line, body, WORDS_OF_TOTALS);
	WordShare average = is_called(line, body, WORDS_OF_AVERAGES);
	WordShare summary = Max(average, is_called(line, body, WORDS_OF_SUMMARIES));
	EndRole balance = role_of_balance(line, is_called(line, body, WORDS_OF_BALANCES), body);
	bool adds_up = sums.rows > 1 && sums.digits >= MIN_TELLING_DIGITS;
	bool mostly_adds_up = adds_up && sums.exact * 2 >= sums.compared;
	bool nearly_adds_up =
		rows->are_all && sums.telling >= MIN_NEAR_SUMS && sums.near * 3 >= sums.compared;
	int blanks = count_blanks(line, body);

	/* Where other rows are called Total too, only the numbers tell. */
	if (total == SHARE_NONE &&
		(adds_up || (sums.beyond == Max(sums.compared, 1) && !has_more_than_label(line))))
		total = label_share(line, WORDS_OF_TOTALS);
	if (total != SHARE_NONE)
		return role_of_total(line, total, sums, body, is_set_off);
	if (balance == END_FOOTER || (balance == END_UNCLEAR && !mostly_adds_up))
		return balance;

	/* With no word to go by, a line has to lack its key and hold sums. */
	if (label == NULL)
	{
		if (blanks > 0 && mostly_adds_up)
			return END_FOOTER;
		if (blanks == 0 || has_more_than_label(line))
			return END_ROW;
		return (sums.digits > 1 && sums.rows > 1) || nearly_adds_up ||
					   (blanks > 1 && !rows->are_all && sums.compared > 0)
				   ? END_UNCLEAR
				   : END_ROW;
	}
	if (label == line->cells && breaks_type(line, label, body))
	{
		if (mostly_adds_up || summary == SHARE_ALL ||
			is_called(line, body, WORDS_OF_FOOTERS) == SHARE_ALL ||
			(summary == SHARE_SOME && blanks > 0))
			return END_FOOTER;
		if (blanks > 0 && body->columns[0].stamps > 0 && line->values > 0 &&
			!cell_has_trait(label, TRAIT_DIGIT))
			return END_UNCLEAR;
	}
	if (summary != SHARE_NONE && label == line->cells && mostly_adds_up)
		return summary == SHARE_ALL || sums.exact == sums.compared ? END_FOOTER : END_UNCLEAR;
	if (average == SHARE_ALL && sums.means * 2 > sums.compared && sums.rows > 1)
		return label == line->cells && line->words == 1 ? END_FOOTER : END_UNCLEAR;
	if ((blanks > 0 && mostly_adds_up && rows->are_all) || nearly_adds_up)
		return END_UNCLEAR;
	return rows->are_all && sums.exact * 2 > sums.compared && sums.rows > 1 &&
				   sums.digits >= 2 * MIN_TELLING_DIGITS - 1
			   ? END_UNCLEAR
			   : END_ROW;
}

static bool
is_prose(const Cell *cell, const BodyColumn *column)
{
	int spaces = 0;

	for (int i = 0; i < cell->len; i++)
		spaces += cell->text[i] == ' ';
	if (strncmp(cell->text, "©", strlen("©")) == 0)
		return true;
	if (strchr("#*([-=", cell->text[0]) && (spaces > 0 || cell->text[1] == cell->text[0]))
		return column->traits[TRAIT_CAPITAL] + column->traits[TRAIT_SMALL_START] == column->words;
	return (spaces >= MAX_NAME_WORDS || (spaces > 2 && strpbrk(cell->text, ":.") != NULL)) &&
		   cell->len > 2 * column->max_len;
}

/* For a line of another width, or with one field filled. */
static EndRole
role_of_slight_line(const ExcerptLine *line, const Body *body, bool is_set_off)
{
	const Cell *first = line_cell(line, 0);
	const BodyColumn *column = &body->columns[0];
	LineFit fit = line_fit(line, body);
	bool is_padded = line->record->count == body->width;
	bool has_colon = memchr(first->text, ':', first->len) != NULL;
	WordShare footer = is_called(line, body, WORDS_OF_FOOTERS);

	if (strcmp(first->text, "```") == 0)
		return END_FOOTER;
	if (first->kind == CELL_EMPTY && fit.misfits > 0 && line->values == 0 &&
		column->filled == body->count && cell_has_trait(first_words(line), TRAIT_SPACE))
		return END_FOOTER;
	if (first->kind != CELL_WORDS)
		return is_padded || (fit.in_place > 0 && fit.misfits == 0) ? END_ROW : END_FOOTER_PART;
	if (is_called(line, body, WORDS_OF_TOTALS) != SHARE_NONE && !is_padded &&
		line->record->filled > 1)
		return END_FOOTER;
	if (footer != SHARE_NONE && (!is_padded || has_colon || is_set_off) &&
		(fit.in_place <= 1 || fit.misfits > 0))
		return END_FOOTER;

	if (line_starts_as_row(line, body) && !is_set_off)
		return END_FOOTER_PART;

	/* Among numbers, A102 is a code. */
	if (column_holds_values(column) && column->words == 0)
	{
		if (!is_padded || footer != SHARE_NONE || cell_has_trait(first, TRAIT_SPACE))
			return END_FOOTER;
		return cell_has_trait(first, TRAIT_DIGIT) ? END_ROW : END_UNCLEAR;
	}
	if (fit.in_place > 1 && fit.misfits == 0)
		return END_ROW;
	if (is_prose(first, column))
		return END_FOOTER;
	if (is_set_off && fit.in_place == 0)
		return is_padded ? END_UNCLEAR : END_FOOTER;
	return is_padded && !has_colon ? END_ROW : END_FOOTER_PART;
}

static bool
is_slight(const Excerpt *head, const ExcerptLine *line)
{
	return !excerpt_fits(head, line) ||
		   (line->record->filled == 1 && line->values == 0 && head->usual_filled > 1) ||
		   (line->record->filled_width == 1 && head->usual_filled > 1);
}

/* "(3 rows)" has the width of one column, "3 rows selected." that of three, and "Count: 3,," any. */
static bool
is_row_count(const ExcerptLine *line, const Body *body)
{
	Mark text = line->record->text;
	const Cell *label = line_cell(line, 0);

	if (strpbrk(pnstrdup(text.text, text.len), "0123456789") == NULL)
		return false;
	if (line->record->count == 1 || line->record->merges_spaces)
		return vocabulary_share(WORDS_OF_COUNTS, text.text, (int) text.len) == SHARE_ALL &&
			   is_called(line, body, WORDS_OF_COUNTS) != SHARE_NONE;
	return label->kind == CELL_WORDS &&
		   (cell_has_trait(label, TRAIT_SPACE) || cell_is_label(label)) &&
		   is_called(line, body, WORDS_OF_FOOTERS) == SHARE_ALL &&
		   line->record->filled < line[-1].record->filled &&
		   cell_share(line_cell(line - 1, 0), WORDS_OF_FOOTERS) == SHARE_NONE;
}

/* Is it one of some lone phrases that a blank line sets off together? */
static bool
is_in_closing_remarks(const Excerpt *tail, int at)
{
	while (at > 1 && !excerpt_has_gap(tail, at) && tail->lines[at - 1].record->filled == 1 &&
		   tail->lines[at - 1].values == 0)
		at--;
	return excerpt_has_gap(tail, at);
}

static EndRole
role_at(const SureRows *rows, const Excerpt *tail, int at)
{
	const ExcerptLine *line = &tail->lines[at];
	const Body *body = rows->body;
	Mark above = line[-1].record->text;
	bool is_set_off = excerpt_has_gap(tail, at);
	EndRole role;
	LineFit fit;

	/* The line after an escaped line break is the rest of a row. */
	if (body->count == 0 || body->width == 0 ||
		(above.len > 0 && !is_set_off && above.text[above.len - 1] == '\\'))
		return END_ROW;
	if (is_row_count(line, body) || line->is_rule ||
		(line_is_foreign(line, body) && (line->values > 0 || line->words > 1)))
		return END_FOOTER;
	if (is_slight(rows->excerpt, line))
		return role_of_slight_line(
			line, body, line->values == 0 ? is_in_closing_remarks(tail, at) : is_set_off);

	/* Prose has the body's width when it happens to have the right number of commas. */
	role = role_of_full_line(rows, line, is_set_off);
	fit = line_fit(line, body);
	if (role == END_ROW && line->cells[0].kind == CELL_EMPTY && lacks_key(line, body))
		return END_FOOTER_PART;
	if (role != END_ROW || fit.misfits == 0 || fit.in_place > 0)
		return role;
	if (is_set_off && fit.misfits > 1 && fit.misfits == line->record->filled)
		return END_FOOTER;
	return line->cells[0].kind == CELL_WORDS &&
				   (is_prose(&line->cells[0], &body->columns[0]) ||
					(is_set_off && is_called(line, body, WORDS_OF_FOOTERS) != SHARE_NONE))
			   ? END_FOOTER
			   : END_FOOTER_PART;
}

static bool
may_be_footer(FirstRows first, const ExcerptLine *line)
{
	const ExcerptLine *row = &first.excerpt->lines[first.from];

	if (label_share(line, WORDS_OF_BALANCES) == SHARE_ALL ||
		(line_cell(line, 0)->kind == CELL_EMPTY && cell_is_value(line_cell(row, 0))))
		return true;

	/* A customer called Total has a city and a date too. */
	if (label_share(line, WORDS_OF_TOTALS) != SHARE_NONE ||
		label_share(line, WORDS_OF_AVERAGES) == SHARE_ALL ||
		label_share(line, WORDS_OF_SUMMARIES) == SHARE_ALL)
		return !has_more_than_label(line);
	return line->values == 0 && (is_slight(first.excerpt, line) || row->values > 0);
}

/* Where the head is the tail, they end above any footer, unless the line is the sum of all. */
static SureRows
rows_above(FirstRows first, const Excerpt *tail, int at)
{
	SureRows rows = {first.excerpt, first.from, first.excerpt->count, tail == first.excerpt};
	bool trims = false;

	if (rows.are_all)
	{
		rows.to = at;
		trims = compare_with_sums(&tail->lines[at], &rows, false).digits < MIN_TELLING_DIGITS;
	}
	while (trims && rows.to > rows.from + 1 && rows.to > at - FOOTER_MAX_LINES &&
		   may_be_footer(first, &tail->lines[rows.to - 1]))
		rows.to--;
	rows.body = excerpt_body(rows.excerpt, rows.from, rows.to);
	return rows;
}

/* Is it the sum of just the rows since another line of totals?  That line's index; else -1. */
static int
find_group_start(const SureRows *rows, const ExcerptLine *line)
{
	SureRows group = *rows;
	Sums sums;

	group.from = group.to = (int) (line - rows->excerpt->lines);
	while (group.from > rows->from &&
		   label_share(&rows->excerpt->lines[group.from - 1], WORDS_OF_TOTALS) == SHARE_NONE)
		group.from--;
	sums = compare_with_sums(line, &group, false);
	return group.from > rows->from && sums.exact > 0 && sums.rows > 1 ? group.from - 1 : -1;
}

/* One of the lines that keep this one from being the total of all above it; else -1. */
static int
find_subtotal(const SureRows *rows, const ExcerptLine *line)
{
	Sums sums;

	if (!rows->are_all || label_share(line, WORDS_OF_TOTALS) == SHARE_NONE ||
		compare_with_sums(line, rows, false).near > 0)
		return -1;
	sums = compare_with_sums(line, rows, true);
	if (sums.near == 0 || sums.rows < (sums.exact > 0 ? 2 : 4))
		return find_group_start(rows, line);
	for (int i = rows->from; i < rows->to; i++)
	{
		if (label_share(&rows->excerpt->lines[i], WORDS_OF_TOTALS) != SHARE_NONE)
			return i;
	}
	return -1;
}

bool
line_is_surely_total(const ExcerptLine *line, const Body *body)
{
	if (line->values == 0 || line->words != 1 || label_share(line, WORDS_OF_TOTALS) == SHARE_NONE)
		return false;

	/* Other such lines may be among the body's. */
	for (int field = 0; field < body->width; field++)
	{
		if (line_cell(line, field)->kind == CELL_EMPTY &&
			body->columns[field].words * 8 > body->count * 7)
			return true;
	}
	return breaks_type(line, first_words(line), body);
}

TableEnd
table_end_find(FirstRows first, const Excerpt *tail)
{
	int top = Max(tail == first.excerpt ? first.from + 1 : 1, tail->count - FOOTER_MAX_LINES);
	TableEnd end = {.footer = -1, .subtotal = -1};
	int rowlike = 0;
	int full_rows = 0;

	for (int at = tail->count - 1; at >= top && rowlike < MAX_TOTALS; at--)
	{
		const ExcerptLine *line = &tail->lines[at];
		SureRows rows = rows_above(first, tail, at);
		EndRole role = role_at(&rows, tail, at);
		bool is_phrase = is_slight(first.excerpt, line);

		if (end.subtotal < 0)
			end.subtotal = find_subtotal(&rows, line);
		if (role == END_ROW && (end.footer < 0 || tail->lines[end.footer].values == 0))
			break;

		/* Lines such as "Tax" are not rows if they stand between two lines of totals. */
		if (role == END_ROW)
		{
			rowlike++;
			full_rows += line->record->filled >= first.excerpt->usual_filled;
		}
		else if (is_phrase && end.footer == at + 1 &&
				 (role == END_UNCLEAR ||
				  (line->values == 0 && line->record->count == 1 && line->cells[0].traits == 0)))
			end.footer = at; /* the heading of a footer, or a line that only looks blank */
		else if (role != END_FOOTER_PART && (rowlike == 0 || (!is_phrase && role == END_FOOTER)))
		{
			end.footer = at;
			end.is_unclear = role == END_UNCLEAR || full_rows > 0;
		}
	}
	if (end.footer >= 0 && end.subtotal >= end.footer && !end.is_unclear)
		end.subtotal = -1;
	return end;
}

/* Different words above several columns that have hardly any other. */
static bool
renames_values(const ExcerptLine *line, const Body *body)
{
	const Cell *first = NULL;
	bool differs = false;

	for (int field = 0; field < body->width; field++)
	{
		const BodyColumn *column = &body->columns[field];

		if (line_cell(line, field)->kind != CELL_WORDS || !column_holds_values(column) ||
			column->words > 3)
			continue;
		if (first == NULL)
			first = line_cell(line, field);
		differs |= !cells_equal(first, line_cell(line, field));
	}
	return differs && line->words == line->record->filled;
}

/* For a line that a blank one sets off. */
static bool
heads_table(FirstRows rows, const Excerpt *excerpt, int at)
{
	const HeadRecord *record = excerpt->lines[at].record;
	const ExcerptLine *next = &excerpt->lines[at + 1];

	if (record->count == rows.excerpt->width && record->filled_width == rows.excerpt->filled_width)
	{
		LineFit fit = line_fit(&excerpt->lines[at], excerpt_body(excerpt, at + 1, excerpt->count));

		return excerpt->width == rows.excerpt->width && excerpt_fits(excerpt, next) &&
			   fit.role == ROLE_NAMES && (rows.header != NULL || fit.misfits + fit.for_names > 1);
	}
	return starts_other_table(excerpt, at, excerpt->count) ||
		   (excerpt->lines[at].values == 0 && next->values > 0 &&
			(record->filled > 2 || next->words == 0) && next->record->count == record->count &&
			next->record->filled_width == record->filled_width);
}

int
table_find_next(FirstRows rows, const Excerpt *excerpt, int from)
{
	const Body *body = excerpt_body(rows.excerpt, rows.from, rows.excerpt->count);
	bool is_set_off = false;

	for (int at = from; at + 1 < excerpt->count; at++)
	{
		const ExcerptLine *line = &excerpt->lines[at];
		const ExcerptLine *next = &excerpt->lines[at + 1];

		/* A title may stand between the blank line and the header. */
		is_set_off = excerpt_has_gap(excerpt, at) ||
					 (is_set_off && excerpt->lines[at - 1].record->filled == 1);
		if (line->record->filled < 2 || line->record->oddity != CSV_OTHER_WIDTH)
			continue;

		/* What stands below the total of this table is part of its footer. */
		if (line->words == 1 && line->values > 0 &&
			label_share(line, WORDS_OF_TOTALS) == SHARE_ALL &&
			line_cell(line, 0)->kind == CELL_EMPTY &&
			lacks_key(line, excerpt_body(rows.excerpt, rows.from,
										 excerpt == rows.excerpt ? at : rows.excerpt->count)))
			continue;

		/* Joined files repeat their header, but only another table has a title of its own. */
		if (rows.header != NULL && head_is_copy(rows.header, line->record))
		{
			if (is_set_off && line[-1].record->filled == 1 && line[-1].words == 1)
				return at;
			continue;
		}
		if (is_seam(excerpt, from - 1, at))
			return at;
		if (line->words == 0)
			continue;
		if (is_set_off ? heads_table(rows, excerpt, at)
					   : next->values > 0 && next->record->count == line->record->count &&
							 line->record->filled * 2 > rows.excerpt->usual_filled &&
							 renames_values(line, body))
			return at;
	}
	return -1;
}
