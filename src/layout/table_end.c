/*
 * table_end.c
 *		Where the table ends in a file's tail, told from the lines alone.
 *
 * A last line is left out only on evidence, since a damaged row has the wrong width too, and a
 * customer may be called Total.
 */
#include "postgres.h"

#include <math.h>

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "csv/recognize.h"
#include "layout/table_end.h"
#include "values/text.h"

/* Rounding, and small figures that were withheld, keep a total from being exact. */
#define SUM_TOLERANCE 0.005

/* Below so many rows, a last row can be the sum of the others by chance. */
#define MIN_ROWS_FOR_BARE_SUM 5

/* Lines of totals that may follow each other, such as net, tax and gross. */
#define MAX_TOTALS 4

#define MAX_PATTERN_WORDS 2
#define MAX_PATTERN_BYTES 40

static const char total_words[] =
	" total totals totale totales totali totaal totalt subtotal sum sums summe gesamt gesamtsumme"
	" insgesamt suma somme summa razem celkem toplam итого Итого всего Всего 合计 合計 总计 総計 ";
static const char summary_words[] = " average avg mean median all overall ";
static const char footer_words[] =
	" source sources note notes end eof trailer trl footer rows row records count generated"
	" exported created printed copyright page checksum disclaimer ";
static const char count_words[] = " rows row records record ";

typedef enum EndRole
{
	END_ROW,
	END_UNCLEAR,
	END_FOOTER,
	END_FOOTER_PART /* no row, but it takes another line to show that a footer has begun */
} EndRole;

typedef struct Sums
{
	int compared; /* columns in which the line has a number */
	int matching; /* ... the sum of the rows, or at least that of those that were read */
	int beyond;   /* ... more than any row has */
	int rows;
} Sums;

static bool
is_near(double total, double sum, double tolerance)
{
	return sum != 0 && fabs(total - sum) <= fabs(sum) * tolerance;
}

/* Compares the line with the rows before index "to", which are all of them if is_whole. */
static Sums
compare_with_sums(const ExcerptLine *line, FirstRows rows, int to, bool is_whole, double tolerance)
{
	Sums sums = {0};

	for (int field = 0; field < Min(line->record->count, rows.excerpt->width); field++)
	{
		const Cell *total = line_cell(line, field);
		double sum = 0;
		double comma_sum = 0;
		double size = 0;
		double max = 0;
		int count = 0;

		for (int i = rows.from; total->kind == CELL_NUMBER && i < to; i++)
		{
			const Cell *cell = line_cell(&rows.excerpt->lines[i], field);

			count += cell->kind == CELL_NUMBER;
			sum += cell->number;
			comma_sum += cell->comma_number;
			size += fabs(cell->number);
			max = Max(max, fabs(cell->number));
		}
		if (count == 0)
			continue;
		sums.compared++;
		sums.rows = Max(sums.rows, count);
		sums.beyond += fabs(total->number) > max;
		if (is_whole)
			sums.matching += is_near(total->number, sum, tolerance) ||
							 is_near(total->comma_number, comma_sum, tolerance);
		else
			sums.matching += size > max && fabs(total->number) > size;
	}
	return sums;
}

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

/* Does the label have one of these words, as the rows' labels do not? */
static bool
is_called(const ExcerptLine *line, const Body *body, const char *words)
{
	const Cell *label = first_words(line);
	int alike = 0;

	if (label == NULL || !cell_has_word(label, words))
		return false;
	for (int row = 0; row < body->count; row++)
		alike += cell_has_word(line_cell(body->rows[row], (int) (label - line->cells)), words);
	return alike < 2 || alike * 20 < body->count;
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

static EndRole
role_of_full_line(FirstRows rows, const Excerpt *tail, int at, const Body *body)
{
	const ExcerptLine *line = &tail->lines[at];
	bool is_whole = tail == rows.excerpt;
	int to = is_whole ? at : rows.excerpt->count;
	Sums sums = compare_with_sums(line, rows, to, is_whole, SUM_TOLERANCE);
	bool adds_up = sums.matching > 0 && sums.rows > 1;
	bool is_total = is_called(line, body, total_words);
	const Cell *label = first_words(line);
	bool breaks_type = label != NULL && label - line->cells < body->width &&
					   column_holds_values(&body->columns[label - line->cells]) &&
					   body->columns[label - line->cells].words * 8 <= body->count;
	int blanks = count_blanks(line, body);

	if (is_total && (adds_up || breaks_type || (blanks > 0 && sums.beyond > 0)))
		return END_FOOTER;
	if (breaks_type && label == line->cells &&
		(adds_up || is_called(line, body, summary_words) || is_called(line, body, footer_words)))
		return END_FOOTER;
	if (is_total)
		return sums.beyond > 0 || sums.matching > 0 || blanks > 0 || excerpt_has_gap(tail, at)
				   ? END_UNCLEAR
				   : END_ROW;

	/* With no word to go by, most of the numbers have to be sums, and exactly. */
	sums = compare_with_sums(line, rows, to, is_whole, 1e-9);
	if (sums.matching * 2 <= sums.compared || sums.rows < 2)
		return END_ROW;
	if (label == NULL && blanks > 0)
		return is_whole && (sums.rows > 2 || sums.matching > 1) ? END_FOOTER : END_UNCLEAR;
	if (label != NULL && is_called(line, body, summary_words))
		return END_UNCLEAR;
	return is_whole && label != NULL && sums.rows * sums.matching >= MIN_ROWS_FOR_BARE_SUM &&
				   sums.rows > 2
			   ? END_UNCLEAR
			   : END_ROW;
}

static bool
is_prose(const Cell *cell, const BodyColumn *column)
{
	int spaces = 0;

	for (int i = 0; i < cell->len; i++)
		spaces += cell->text[i] == ' ';
	return (spaces >= 3 && cell->len > 2 * column->max_len) ||
		   (strchr("#*([-=", cell->text[0]) &&
			column->traits[TRAIT_CAPITAL] + column->traits[TRAIT_SMALL_START] == column->words) ||
		   strncmp(cell->text, "©", 2) == 0;
}

/* For a line of another width, or with one field filled. */
static EndRole
role_of_slight_line(const Excerpt *tail, int at, const Body *body)
{
	const ExcerptLine *line = &tail->lines[at];
	const Cell *first = line_cell(line, 0);
	const BodyColumn *column = &body->columns[0];
	LineFit fit = line_fit(line, body);
	bool is_padded = line->record->count == body->width;

	if (head_is_underline(line->record))
		return END_FOOTER;
	if (first->kind != CELL_WORDS)
		return is_padded || (fit.in_place > 0 && fit.misfits == 0) ? END_ROW : END_FOOTER_PART;
	if (is_called(line, body, total_words) && !is_padded && line->record->filled > 1)
		return END_FOOTER;
	if (column_holds_values(column) && column->words == 0)
		return END_FOOTER;
	if (fit.in_place > 1 && fit.misfits == 0)
		return END_ROW;
	if (is_prose(first, column) || (is_called(line, body, footer_words) &&
									(!is_padded || memchr(first->text, ':', first->len))))
		return END_FOOTER;
	if (excerpt_has_gap(tail, at) && fit.in_place == 0)
		return is_padded ? END_UNCLEAR : END_FOOTER;
	return is_padded && !memchr(first->text, ':', first->len) ? END_ROW : END_FOOTER_PART;
}

static bool
is_slight(FirstRows rows, const ExcerptLine *line)
{
	return !excerpt_fits(rows.excerpt, line) ||
		   (line->record->filled == 1 && rows.excerpt->usual_filled > 1);
}

/* Prose has the body's width when it happens to have the right number of commas. */
static bool
is_prose_of_full_width(const ExcerptLine *line, const Body *body)
{
	LineFit fit = line_fit(line, body);

	return fit.misfits > 0 && fit.in_place == 0;
}

static EndRole
role_at(FirstRows rows, const Excerpt *tail, int at)
{
	const ExcerptLine *line = &tail->lines[at];
	int to = tail == rows.excerpt ? at : rows.excerpt->count;
	const Body *body;
	EndRole role;

	/* Where the head is the tail, the rows to compare with end above any footer. */
	while (tail == rows.excerpt && to > rows.from + 1 && tail->lines[to - 1].values == 0 &&
		   (is_slight(rows, &tail->lines[to - 1]) || tail->lines[rows.from].values > 0) &&
		   to > at - FOOTER_MAX_LINES)
		to--;
	body = excerpt_body(rows.excerpt, rows.from, to);
	if (body->count == 0 || body->width == 0)
		return END_ROW;
	if (is_slight(rows, line))
		return role_of_slight_line(tail, at, body);
	role = role_of_full_line(rows, tail, at, body);
	if (role != END_ROW || !is_prose_of_full_width(line, body))
		return role;
	return line_cell(line, 0)->kind == CELL_WORDS &&
				   (is_prose(line_cell(line, 0), &body->columns[0]) ||
					(excerpt_has_gap(tail, at) && is_called(line, body, footer_words)))
			   ? END_FOOTER
			   : END_FOOTER_PART;
}

TableEnd
table_end_find(FirstRows rows, const Excerpt *tail)
{
	int top = Max(tail == rows.excerpt ? rows.from + 1 : 1, tail->count - FOOTER_MAX_LINES);
	TableEnd end = {-1};
	int rowlike = 0;

	for (int at = tail->count - 1; at >= top && rowlike < MAX_TOTALS; at--)
	{
		EndRole role = role_at(rows, tail, at);

		/* Lines such as "Tax" are not rows if they stand between two lines of totals. */
		if (role == END_ROW && end.footer < 0)
			break;
		if (role == END_ROW)
			rowlike++;
		else if (role != END_FOOTER_PART && (rowlike == 0 || !is_slight(rows, &tail->lines[at])))
			end = (TableEnd){at, role == END_UNCLEAR || rowlike > 0};
	}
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
		   (excerpt->lines[at].values == 0 && next->values > 0 && record->filled > 2 &&
			next->record->count == record->count &&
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
		if (line->words == 0 || line->record->filled < 2 ||
			line->record->oddity != CSV_OTHER_WIDTH ||
			(rows.header != NULL && head_is_copy(rows.header, line->record)))
			continue;
		if (is_set_off ? heads_table(rows, excerpt, at)
					   : next->values > 0 && next->record->count == line->record->count &&
							 line->record->filled >= rows.excerpt->usual_filled - 1 &&
							 renames_values(line, body))
			return at;
	}
	return -1;
}

static void
append_literal(StringInfo pattern, const char *text, size_t len)
{
	for (size_t i = 0; i < len; i++)
	{
		if ((unsigned char) text[i] < ' ')
			appendStringInfo(pattern, text[i] == '\t' ? "\\t" : "\\u%04x", text[i]);
		else
			appendStringInfo(pattern, strchr("\\^$.|?*+()[]{}", text[i]) ? "\\%c" : "%c", text[i]);
	}
}

/* The line's first words, with any number for each number.  Dates and sums change from file to file. */
static void
append_start(StringInfo pattern, Mark text, Mark sep, int64 count)
{
	const char *end = text.text + text.len;
	const char *at = text.text;
	int words = 0;
	bool has_letters = false;

	while (at < end && at - text.text < MAX_PATTERN_BYTES && *at != '\r' && *at != '\n')
	{
		const char *start = at;
		int64 number = 0;

		for (; at < end && isdigit((unsigned char) *at); at++)
			number = Min(number, PG_INT32_MAX) * 10 + (*at - '0');
		if (at > start)
		{
			appendStringInfoString(pattern, number == count ? "(\\d+)" : "\\d+");
			if (has_letters || number != count)
				return;
			count = -1;
			continue;
		}
		if (*at == ' ' && has_letters && count < 0 && ++words == MAX_PATTERN_WORDS)
			return;
		if (at[0] == '-' && at + 1 < end && isdigit((unsigned char) at[1]))
			return;
		at += Min(pg_utf_mblen((const unsigned char *) at), end - at);
		append_literal(pattern, start, at - start);
		has_letters |= isalpha((unsigned char) *start) || IS_HIGHBIT_SET(*start);
		if (has_letters && count < 0 && *start == sep.text[0])
			return;
	}
}

char *
table_end_pattern(const Head *head, const HeadRecord *record, int64 rows)
{
	const Dialect *dialect = &head->shape.dialect;
	CsvInput view = head_view(head);
	Cell whole =
		cell_describe(pnstrdup(record->text.text, record->text.len), &head_settings(head)->values);
	size_t end = view.len - csv_trailing_empty_lines(dialect, view.text, view.len);
	int lines_below = 0;
	StringInfoData pattern;
	Footer found;
	char *result;

	while (end > record->start && (end = csv_last_line(dialect, view.text, end)) > record->start)
		lines_below++;

	initStringInfo(&pattern);
	appendStringInfoChar(&pattern, '^');
	append_start(&pattern, record->text, record->sep,
				 cell_has_word(&whole, count_words) ? rows : -1);

	/* "(1 row affected)" will be "(2 rows affected)" tomorrow. */
	result = strstr(pattern.data, "d+) row");
	if (result != NULL)
		pattern.data[pattern.len = (int) (result - pattern.data + strlen("d+) row"))] = '\0';

	/* No row may ever match: either the line has no separator, or it stands in just this place. */
	if (memchr(record->text.text, record->sep.text[0], record->text.len) == NULL)
	{
		appendStringInfoString(&pattern, "[^");
		append_literal(&pattern, record->sep.text, 1);
		appendStringInfoString(&pattern, "]*$");
	}
	if (memchr(record->text.text, record->sep.text[0], record->text.len) != NULL)
		appendStringInfo(&pattern, lines_below > 0 ? ".*(?:\\n.*){%d}\\Z" : ".*\\Z", lines_below);

	result = text_for_server(pattern.data, pattern.len);
	if (lines_below >= FOOTER_MAX_LINES || IS_HIGHBIT_SET(record->sep.text[0]) ||
		!footer_find(result, dialect,
					 (Mark){view.text + head->remarks.end, view.len - head->remarks.end}, &found) ||
		head->remarks.end + found.start != record->start)
		return NULL;
	return result;
}
