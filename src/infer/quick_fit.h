/*
 * quick_fit.h
 *		Tests of a value's spelling that show, for most values, that their type loses nothing.
 *
 * A test may decline any value, but one that it passes must fit by the rules in value_loss.c, and
 * show the column nothing new.
 */
#ifndef INFER_QUICK_FIT_H
#define INFER_QUICK_FIT_H

#include <float.h>

#include "infer/number_text.h"
#include "infer/type.h"
#include "values/datetime/moment.h"
#include "values/number/plain_amount.h"

/* Up to this length, a number has too few digits to be rounded by a double. */
#define SHORT_NUMBER_LEN DBL_DIG

#define YEAR_DIGITS 4
#define ISO_DATE_LEN 10
#define UUID_TEXT_LEN 36

/* What the quick tests go by.  It changes as the column learns. */
typedef struct Plainness
{
	uint32 max_len; /* a longer value may show the column something new */
	uint64 max_integer;
	bool has_exponents;
	bool has_amounts;
	AmountStyle style;
} Plainness;

static inline bool
is_year(const char *text, char neighbor)
{
	return is_ascii_digit(text[0]) && is_ascii_digit(text[1]) && is_ascii_digit(text[2]) &&
		   is_ascii_digit(text[3]) && !is_ascii_digit(neighbor);
}

/* The value has as many digits as the text has room for. */
static inline bool
is_plain_integer(CsvField field, int64 value, uint64 max)
{
	uint64 magnitude = value < 0 ? -(uint64) value : (uint64) value;
	uint32 last = field.len - 1 - (value < 0);

	return field.len == 1 || (last < MAX_INTEGER_POWER && magnitude >= powers_of_ten[last] &&
							  magnitude <= max && field.text[field.len - 1] != '-');
}

/* Nothing but digits, and no more than max_len. */
static inline bool
is_plain_whole(CsvField field, uint32 max_len)
{
	uint32 len = 0;

	while (len < field.len && is_ascii_digit(field.text[len]))
		len++;
	return len == field.len && len <= max_len && field.text[0] != '0';
}

/* A year first, as in ISO 8601, or else last and without a time. */
static inline bool
is_plain_date(CsvField field)
{
	const char *year = field.text + field.len - YEAR_DIGITS;

	if (field.len <= ISO_DATE_LEN && field.len > YEAR_DIGITS &&
		is_year(field.text, field.text[YEAR_DIGITS]))
		return true;
	return field.len > YEAR_DIGITS && is_year(year, year[-1]) && year[-1] != 'T' &&
		   (field.len <= ISO_DATE_LEN || memchr(field.text, ':', field.len) == NULL);
}

/* Nothing but a minus, digits and the decimal mark. */
static inline bool
is_plain_fraction(CsvField field, const ValueVector *vector, int row, int mark)
{
	bool negative = (field.text[0] == '-') & (field.len > 0);
	const char *start = field.text + negative;
	Bytes16 digits;

	/* No branch on the first digit, which in many columns is 0 at random. */
	if ((int) (start[0] == '0') & (int) is_ascii_digit(start[1]) & (int) (field.len > 1 + negative))
		return false;
	if (field.len > SHORT_NUMBER_LEN)
	{
		PlainNumber number = read_plain_number(field.text, field.len, mark);

		return number.valid &&
			   (vector->kind != VECTOR_FLOAT ||
				is_surely_printed_as(vector->floats[row], number.magnitude, number.scale));
	}
	digits = (load_lanes(field.text + field.len - LANES) ^ '0') & last_lanes(field.len - negative);
	return non_digit_bits(digits & (Bytes16) (digits != (uint8) (mark ^ '0'))) == 0;
}

/* A fraction and an exponent of two digits, under which a double keeps a short number's digits. */
static inline bool
is_plain_scientific(CsvField field, const ValueVector *vector, int row, int mark)
{
	uint32 len = field.len;

	cut_exponent(&field);
	return field.len < len && (field.len <= SHORT_NUMBER_LEN || vector->kind != VECTOR_FLOAT) &&
		   is_plain_fraction(field, vector, row, mark);
}

/* Four digits in a row, and no more, among the first sixteen bytes. */
static inline bool
has_early_year(CsvField field)
{
	uint32 others = non_digit_bits(load_lanes(field.text) ^ '0');
	uint32 digits = ~others & ((1U << Min(field.len, LANES)) - 1);

	digits &= digits >> 1;
	digits &= digits >> 2;
	return (digits & (others << 1 | 1) & others >> YEAR_DIGITS) != 0;
}

/* Has it more digits in a row, after its date, than a microsecond needs?  It may if it is long. */
static inline bool
may_have_nanoseconds(CsvField field)
{
	const char *time = field.text + ISO_DATE_LEN;
	uint32 len = field.len - ISO_DATE_LEN;
	uint32 runs;

	if (len <= strlen(" 00:00:00"))
		return false;
	if (len >= 2 * LANES)
		return true;
	runs = ~(non_digit_bits(load_lanes(time) ^ '0') | non_digit_bits(load_lanes(time + LANES) ^ '0')
														  << LANES);
	runs &= (1U << len) - 1;
	for (int i = 0; i < MICROSECOND_DIGITS; i++)
		runs &= runs >> 1;
	return runs != 0;
}

static inline bool
is_short_amount(const AmountStyle *style, CsvField field)
{
	char digits[MAX_PLAIN_AMOUNT_LEN];

	return write_plain_amount(style, field, digits) - 1 < SHORT_NUMBER_LEN;
}

/* The field is one that the kind's converter has read.  This may read into its padding. */
static pg_attribute_always_inline bool
is_plain(InferredKind kind, CsvField field, const ValueVector *vector, int row,
		 const Plainness *plain)
{
	const char *text = field.text;
	uint32 len = field.len;

	if (kind == INFERRED_INTEGER)
		return is_plain_integer(field, vector->integers[row], plain->max_integer);
	if (kind == INFERRED_WHOLE)
		return is_plain_whole(field, plain->max_len);
	if (kind == INFERRED_DOUBLE)
		return len <= plain->max_len &&
			   (is_plain_fraction(field, vector, row, plain->style.mark) ||
				(plain->has_exponents &&
				 is_plain_scientific(field, vector, row, plain->style.mark)) ||
				(plain->has_amounts && is_short_amount(&plain->style, field)));
	if (kind == INFERRED_DATE)
		return is_plain_date(field);
	if (kind == INFERRED_BOOLEAN)
		return (len <= plain->max_len) & (len > 1) & ((text[0] | 0x20) != 'o') &
			   ((int8) text[0] > ' ') & ((int8) text[1] > ' ');
	if (kind == INFERRED_TIME)
		return text[2] == ':' && is_ascii_digit(text[0]) && is_ascii_digit(text[4]) &&
			   (len == strlen("00:00") ||
				(len >= strlen("00:00:00") && len <= strlen("00:00:00.000000") && text[5] == ':' &&
				 text[6] < '6' && is_ascii_digit(text[7])));
	if (kind == INFERRED_UUID)
		return (len == UUID_TEXT_LEN) & (text[8] == '-') & (text[13] == '-') & (text[18] == '-') &
			   (text[23] == '-');

	return len >= ISO_DATE_LEN && has_early_year(field) && !may_have_nanoseconds(field);
}

#endif
