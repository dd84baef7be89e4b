/*
 * evidence_filter.c
 *		Passes quickly over fields that cannot show a decimal mark, or an order of day and month.
 *
 * A search may have to go through a whole file, and parsing each field costs many times a scan.
 * These tests only rule fields out; what is left is for converter_evidence to judge.
 */
#include "postgres.h"

#include "datatype/timestamp.h"

#include "values/converter.h"
#include "values/evidence_filter.h"

static inline bool
is_digit_at(const char *at, const char *end)
{
	return at < end && (uint8) (*at - '0') <= 9;
}

static inline const char *
past_digits(const char *at, const char *end)
{
	while (is_digit_at(at, end))
		at++;
	return at;
}

static inline bool
number_may_show_mark(CsvField field, bool is_integer, bool wants_point)
{
	const char *end = field.text + field.len;
	const char *start = field.text + (field.text[0] == '-');
	const char *mark = past_digits(start, end);

	/* 1.250 and 1,250 read both ways, though the latter is no integer with a decimal comma. */
	if (end - mark == 1 + GROUP_DIGITS && mark > start && mark - start <= GROUP_DIGITS &&
		*start != '0' && past_digits(mark + 1, end) == end)
	{
		if (*mark == '.')
			return wants_point;
		if (*mark == ',')
			return is_integer && memcmp(mark + 1, "000", GROUP_DIGITS) != 0;
	}

	/* There are full-width marks too. */
	for (; mark < end; mark++)
	{
		if (*mark == '.' || *mark == ',' || IS_HIGHBIT_SET(*mark))
			return true;
	}
	return false;
}

/* Moves past one or two digits, and gives their value. */
static inline int
take_small_number(const char **at, const char *end)
{
	int value = *(*at)++ - '0';

	return is_digit_at(*at, end) ? value * 10 + *(*at)++ - '0' : value;
}

/* Only a date that starts as 25/03 or 3-25 does has an order, and only a weekday comes before it. */
static inline bool
date_may_show_order(CsvField field)
{
	const char *end = field.text + field.len;
	const char *at = field.text;
	int first;

	while (at < end && !is_digit_at(at, end))
		at++;
	if (at == end)
		return false;

	/* A weekday can fit one order alone, and some languages number theirs. */
	if (at > field.text)
		return memchr(at, '/', end - at) != NULL || memchr(at, '-', end - at) != NULL;

	first = take_small_number(&at, end);
	if (!is_digit_at(at + 1, end) || (*at != '/' && *at != '-'))
		return false;
	at++;
	return first > MONTHS_PER_YEAR || take_small_number(&at, end) > MONTHS_PER_YEAR;
}

bool
converter_takes_evidence(const Converter *converter)
{
	return !converter->java_spellings &&
		   (converter->family == FAMILY_TEMPORAL ||
			(family_is_number(converter->family) && !converter->has_locale));
}

int
next_possible_evidence(const Converter *converter, const CsvField *fields,
					   const Selection *selection, int from, bool wants_point)
{
	bool is_date = converter->family == FAMILY_TEMPORAL;
	bool is_integer = converter->family == FAMILY_INTEGER;

	for (; from < selection->count; from++)
	{
		CsvField field = fields[selection->rows[from]];

		/* An empty field may stand for emptyValue. */
		if (field.len == 0 ? (field.flags & CSV_FIELD_QUOTED) && converter->empty_value.len > 0
			: is_date      ? date_may_show_order(field)
						   : number_may_show_mark(field, is_integer, wants_point))
			break;
	}
	return from;
}
