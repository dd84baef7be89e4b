/*
 * cell.c
 *		What a field looks like, whatever type a table may give it.
 *
 * This is rougher than the converters on purpose: it has to tell values from names in files whose
 * formats are not known yet.
 */
#include "postgres.h"

#include <math.h>

#include "common/hashfn.h"

#include "layout/cell.h"
#include "values/convert.h"
#include "values/text.h"

/* Longer text is no value. */
#define MAX_VALUE 64

/* Passes what may stand around a number: these bytes, currency signs and no-break spaces. */
static const char *
skip_affixes(const char *at, const char *end, const char *bytes)
{
	for (;;)
	{
		if (at < end && strchr(bytes, *at))
			at++;
		else if (end - at >= 2 && at[0] == '\xC2' && strchr("\xA0\xA3\xA5", at[1]))
			at += 2;
		else if (end - at >= 3 &&
				 (memcmp(at, "\xE2\x82", 2) == 0 || memcmp(at, "\xE2\x88\x92", 3) == 0 ||
				  memcmp(at, "\xEF\xBF\xA5", 3) == 0))
			at += 3;
		else
			return at;
	}
}

static double
number_under(const char *at, const char *end, char decimal_mark)
{
	double number = 0;
	double scale = 0;

	for (; at < end; at++)
	{
		if (*at == decimal_mark)
			scale = 1;
		else if (is_ascii_digit(*at))
		{
			number = number * 10 + (*at - '0');
			scale *= 10;
		}
	}
	return scale > 0 ? number / scale : number;
}

static bool
read_number(Cell *cell)
{
	const char *end = cell->text + cell->len;
	const char *start = skip_affixes(cell->text, end, " +-($<>~");
	const char *at = start;
	const char *digits_end;
	int group = 0;
	int points = 0;
	int commas = 0;
	double factor = 1;

	for (; at < end; at++)
	{
		if (is_ascii_digit(*at))
		{
			group++;
			cell->digits += cell->digits > 0 || *at != '0';
		}
		else if (!strchr(".,' ", *at) || (*at == ' ' && !(end - at > 3 && is_ascii_digit(at[3]))))
			break;
		else if (points + commas > 0 && group != 3 && !(*at == ',' && group == 2))
			return false; /* 03.04.2025 */
		else
		{
			points += *at == '.';
			commas += *at == ',';
			group = 0;
		}
	}
	digits_end = at;
	if (!cell_has_trait(cell, TRAIT_DIGIT) || at == start)
		return false;
	if (end - at >= 2 && (*at == 'e' || *at == 'E') && is_ascii_digit(end[-1]))
		factor = pow(10, (double) strtol(at + 1, unconstify(char **, &at), 10));
	if (skip_affixes(at, end, " -)$%") != end)
		return false;

	if (memchr(cell->text, '-', start - cell->text) || end[-1] == '-' || end[-1] == ')')
		factor = -factor;
	cell->number = factor * number_under(start, digits_end, '.');
	cell->comma_number = factor * number_under(start, digits_end, ',');
	cell->has_fraction_mark = points + commas > 0;
	return true;
}

/* Digits, with only punctuation and the words of dates between them. */
static bool
is_stamp(const Cell *cell)
{
	int groups = 0;
	int others;
	int ignored;

	for (int i = 0; i < cell->len; i++)
		groups += is_ascii_digit(cell->text[i]) && (i == 0 || !is_ascii_digit(cell->text[i - 1]));
	if (groups == 0)
		return false;
	groups += vocabulary_count(WORDS_OF_DATES, cell->text, cell->len, &others);
	return groups > 1 && (others == 0 || others == vocabulary_count(WORDS_OF_CLOCKS, cell->text,
																	cell->len, &ignored));
}

static uint32
traits_of(const char *text, int len)
{
	uint32 traits = is_ascii_upper(text[0]) << TRAIT_CAPITAL | is_ascii_lower(text[0])
																   << TRAIT_SMALL_START;
	bool has_small = false;

	for (int i = 0; i < len; i++)
	{
		traits |= is_ascii_digit(text[i]) << TRAIT_DIGIT | (text[i] == ' ') << TRAIT_SPACE |
				  (text[i] == '@' || text[i] == '/') << TRAIT_ADDRESS;
		traits |=
			(i > 0 && is_ascii_lower(text[i - 1]) && (text[i] == '_' || is_ascii_upper(text[i])))
				<< TRAIT_JOINED |
			(text[i] == '?' && (i + 1 == len || text[i + 1] == ' ')) << TRAIT_QUESTION;
		has_small |= is_ascii_lower(text[i]);
	}
	return traits | (is_ascii_upper(text[0]) && !has_small) << TRAIT_ALL_CAPITALS;
}

static bool
is_text(const Cell *cell, const char *word)
{
	return strlen(word) == (size_t) cell->len && pg_strncasecmp(cell->text, word, cell->len) == 0;
}

static bool
is_missing(const Cell *cell, const ValueSettings *values)
{
	ListCell *marker;

	foreach (marker, values->null_values)
	{
		if (is_text(cell, lfirst(marker)))
			return true;
	}
	return looks_like_missing_value((CsvField){cell->text, cell->len});
}

/* It belongs in a column of numbers, but says as little of their range as NaN does. */
static bool
is_infinite(const Cell *cell)
{
	bool has_sign = cell->text[0] == '-' || cell->text[0] == '+';
	Cell bare = {cell->text + has_sign, cell->len - has_sign};

	return is_text(&bare, "inf") || is_text(&bare, "infinity");
}

Cell
cell_describe(const char *field, const ValueSettings *values)
{
	Cell cell = {.text = field + strspn(field, " \t")};

	cell.len = (int) strlen(cell.text);
	while (cell.len > 0 && strchr(" \t", cell.text[cell.len - 1]))
		cell.len--;
	if (cell.len == 0)
		return cell;

	cell.hash = hash_bytes((const unsigned char *) cell.text, cell.len);
	cell.traits = traits_of(cell.text, cell.len);
	cell.kind = CELL_WORDS;
	if (cell.len > MAX_VALUE)
		return cell;
	if (is_missing(&cell, values) || is_infinite(&cell))
		cell.kind = CELL_MISSING;
	else if (read_number(&cell))
		cell.kind = CELL_NUMBER;
	else if (is_stamp(&cell) || is_text(&cell, "true") || is_text(&cell, "false"))
		cell.kind = CELL_STAMP;
	return cell;
}
