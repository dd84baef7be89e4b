/*
 * number_text.c
 *		How a number is written, which its value no longer shows.
 */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "common/shortest_dec.h"

#include "infer/number_text.h"
#include "values/number/number_syntax.h"
#include "values/number/powers.h"
#include "values/text.h"

#define MANTISSA_BITS (DBL_MANT_DIG - 1)
#define EXPONENT_BIAS (DBL_MAX_EXP - 1)

static inline void
add_digit(NumberText *number, char digit)
{
	number->has_digits = true;
	if (digit == '0' && number->precision == 0)
		return;
	if (number->precision < MAX_DOUBLE_DIGITS)
		number->digits[number->precision] = digit;
	number->precision++;
	if (digit != '0')
		number->significant = number->precision;
}

NumberText
number_text(CsvField field)
{
	NumberText number = {0};
	CsvField trimmed = text_trim(field);
	const char *at = trimmed.text;
	const char *end = at + trimmed.len;

	number.has_plus = at < end && *at == '+';
	at += number_sign_len(trimmed);
	number.has_leading_zero = end - at > 1 && at[0] == '0' && is_ascii_digit(at[1]);

	for (; at < end && !number.has_exponent; at++)
	{
		number.last_run = is_ascii_digit(*at) ? number.last_run + 1 : 0;
		if (is_ascii_digit(*at))
			add_digit(&number, *at);
		else if (*at == '.')
			number.points++;
		else if (*at == ',')
			number.commas++;
		else if (*at == 'e' || *at == 'E')
			number.has_exponent = true;
		else
			number.other_marks++;
	}
	number.has_exponent_sign = at < end && !is_ascii_digit(*at);
	return number;
}

bool
number_round_trips(const NumberText *number, double value)
{
	char buffer[DOUBLE_SHORTEST_DECIMAL_LEN];
	NumberText printed;

	if (number->significant == 0 || (number->significant <= DBL_DIG && isnormal(value)))
		return true;
	if (number->significant > MAX_DOUBLE_DIGITS)
		return false;

	/* The nearest double cannot be out by a power of ten, so equal digits are equal numbers. */
	printed = number_text((CsvField){buffer, double_to_shortest_decimal_bufn(value, buffer), 0});
	return printed.significant == number->significant &&
		   memcmp(printed.digits, number->digits, number->significant) == 0;
}

/*
 * A double prints as the shortest decimal that leads back to it, and of those the nearest.  With
 * the double as mantissa / 2^k, all is counted in units of 1 / (2^k * 5^scale), so it is exact.
 */
bool
is_surely_printed_as(double value, uint64 magnitude, uint32 scale)
{
	uint64 bits;
	uint64 spacing; /* between two doubles */
	int shift;
	int128 step;   /* between two decimals with as many digits */
	int128 excess; /* of the double over the decimal */
	int last_digit = (int) (magnitude % 10);

	if (magnitude < powers_of_ten[DBL_DIG])
		return true;
	value = fabs(value);
	memcpy(&bits, &value, sizeof(bits));
	shift = EXPONENT_BIAS + MANTISSA_BITS - (int) (bits >> MANTISSA_BITS) - (int) scale;
	if (magnitude >= powers_of_ten[MAX_DOUBLE_DIGITS] || scale > MAX_DOUBLE_POWER || shift < 0)
		return false;

	spacing = (powers_of_ten[scale / 2] >> (scale / 2)) *
			  (powers_of_ten[scale - scale / 2] >> (scale - scale / 2));
	step = (int128) 1 << shift;
	bits = (bits & (MAX_EXACT_DOUBLE / 2 - 1)) | MAX_EXACT_DOUBLE / 2;
	excess = (int128) bits * spacing - magnitude * step;

	/* It is the nearest, and neither shorter decimal beside it leads back to the double. */
	return (2 * excess < step) & (-2 * excess < step) & (last_digit != 0) &
		   (2 * (excess + last_digit * step) > spacing) &
		   (2 * ((10 - last_digit) * step - excess) > spacing);
}

int
integer_digits(int64 value)
{
	int digits = 1;

	while ((value /= 10) != 0)
		digits++;
	return digits;
}
