/*
 * number_text.c
 *		How a number is written, which its value no longer shows.
 */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "common/shortest_dec.h"

#include "infer/number_text.h"
#include "values/text.h"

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

	if (at < end && (*at == '+' || *at == '-'))
		number.has_plus = *at++ == '+';
	number.has_leading_zero = end - at > 1 && at[0] == '0' && is_ascii_digit(at[1]);

	for (; at < end && !number.has_exponent; at++)
	{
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

bool
is_shortest_spelling(CsvField field, double value)
{
	char buffer[DOUBLE_SHORTEST_DECIMAL_LEN];

	return (uint32) double_to_shortest_decimal_bufn(value, buffer) == field.len &&
		   memcmp(buffer, field.text, field.len) == 0;
}

int
integer_digits(int64 value)
{
	int digits = 1;

	while ((value /= 10) != 0)
		digits++;
	return digits;
}
