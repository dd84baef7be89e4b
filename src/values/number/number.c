/*
 * number.c
 *		Fits a parsed number into a type, with the results of the type's input function.
 */
#include "postgres.h"

#include <math.h>

#include "utils/builtins.h"
#include "utils/float.h"

#include "values/number/number.h"
#include "values/number/powers.h"
#include "values/vector.h"

/* What the format of a Numeric holds. */
#define MAX_NUMERIC_WHOLE_DIGITS 131072
#define MAX_NUMERIC_FRACTION_DIGITS 16383

#define INT128_DIGITS 38

DecimalShape
decimal_shape(int32 typmod)
{
	int32 bits = typmod - VARHDRSZ;

	if (bits < 0)
		return (DecimalShape){.typmod = -1};

	/* The scale is a signed number of 11 bits. */
	return (DecimalShape){typmod, bits >> 16, ((bits & 0x7FF) ^ 0x400) - 0x400};
}

bool
number_is_whole(const Number *number)
{
	if (number->kind != NUMBER_FINITE || number->has_exponent)
		return false;
	for (int64 i = Max(number->count + number->exponent, 0); i < number->count; i++)
		if (number->digits[i] != '0')
			return false;
	return true;
}

/* Drops the digits beyond the scale, rounding half away from zero. */
static void
round_to_scale(Number *number, int scale)
{
	int64 kept = number->count + number->exponent + scale;
	int last;

	if (kept >= number->count)
		return;
	number->exponent = -scale;
	number->count = (int) Max(kept, 0);
	if (kept < 0 || number->digits[kept] < '5')
		return;

	for (last = number->count - 1; last >= 0 && number->digits[last] == '9'; last--)
		number->digits[last] = '0';
	if (last >= 0)
		number->digits[last]++;
	else
	{
		number->digits[number->count++] = '0';
		number->digits[0] = '1';
	}
}

/* The number of digits in number * 10^scale, which must be whole. */
static int64
scaled_length(const Number *number, int scale)
{
	return number->count == 0 ? 0 : number->count + number->exponent + scale;
}

/* The first len digits, filled up with zeros; at most INT128_DIGITS. */
static uint128
leading_digits(const Number *number, int64 len)
{
	int written = (int) Min(len, number->count);
	uint64 head = 0;
	uint128 value;
	int i = 0;

	for (; i < Min(written, MAX_INTEGER_POWER); i++)
		head = head * 10 + (number->digits[i] - '0');
	for (value = head; i < written; i++)
		value = value * 10 + (number->digits[i] - '0');
	for (; i < len; i += MAX_INTEGER_POWER)
		value *= powers_of_ten[Min(len - i, MAX_INTEGER_POWER)];
	return value;
}

/* The magnitude, as the server's and the C library's parsers read it. */
static const char *
scientific_text(Number *number)
{
	if (number->kind != NUMBER_HEXADECIMAL)
		snprintf(number->digits + number->count, EXPONENT_ROOM, "%se" INT64_FORMAT,
				 number->count == 0 ? "0" : "", number->exponent);
	return number->digits;
}

bool
number_to_integer(Number *number, int scale, int64 max, int64 *result)
{
	uint64 magnitude;

	round_to_scale(number, scale);
	if (scaled_length(number, scale) > MAX_INTEGER_POWER)
		return false;
	magnitude = (uint64) leading_digits(number, scaled_length(number, scale));
	*result = (int64) (number->negative ? -magnitude : magnitude);
	return magnitude <= (uint64) max + number->negative;
}

static double
nearest_float(Number *number, bool is_real)
{
	double value;

	if (number->kind == NUMBER_FINITE && number->count <= MAX_INTEGER_POWER &&
		nearest_double((uint64) leading_digits(number, number->count), number->exponent, &value))
	{
		if (!is_real)
			return value;
		if (rounds_to_nearest_real(value))
			return (float) value;
	}
	return is_real ? strtof(scientific_text(number), NULL) : strtod(scientific_text(number), NULL);
}

bool
number_to_float(Number *number, bool is_real, double *result)
{
	double magnitude;

	if (number->kind == NUMBER_NAN)
	{
		*result = get_float8_nan();
		return true;
	}
	magnitude =
		number->kind == NUMBER_INFINITE ? get_float8_infinity() : nearest_float(number, is_real);
	*result = number->negative ? -magnitude : magnitude;
	return number->kind == NUMBER_INFINITE ||
		   (!isinf(magnitude) && (magnitude != 0 || number->count == 0));
}

/* The caller has made sure that the text fits. */
static int64
boxed_numeric(const char *magnitude, bool negative, int32 typmod)
{
	Datum value = DirectFunctionCall3(numeric_in, CStringGetDatum(magnitude),
									  ObjectIdGetDatum(InvalidOid), Int32GetDatum(typmod));

	return (int64) (negative ? DirectFunctionCall1(numeric_uminus, value) : value);
}

/* Rounds to a declared scale; false if the type cannot hold the result. */
static bool
fit_to_shape(Number *number, DecimalShape shape)
{
	if (shape.typmod < 0)
		return -number->exponent <= MAX_NUMERIC_FRACTION_DIGITS &&
			   scaled_length(number, 0) <= MAX_NUMERIC_WHOLE_DIGITS;
	round_to_scale(number, shape.scale);
	return scaled_length(number, shape.scale) <= shape.precision;
}

bool
number_to_decimal(Number *number, DecimalShape shape, int64 *result, uint8 *scale)
{
	int shown_scale;
	int128 value;

	*scale = SCALE_BOXED;
	if (number->kind != NUMBER_FINITE)
	{
		*result =
			boxed_numeric(number->kind == NUMBER_NAN ? "NaN" : "Infinity", number->negative, -1);
		return number->kind == NUMBER_NAN || shape.typmod < 0;
	}
	if (!fit_to_shape(number, shape))
		return false;

	shown_scale = (int) Max(shape.typmod < 0 ? -number->exponent : shape.scale, 0);
	if (scaled_length(number, shown_scale) > INT128_DIGITS)
	{
		*result = boxed_numeric(scientific_text(number), number->negative, shape.typmod);
		return true;
	}

	value = (int128) leading_digits(number, scaled_length(number, shown_scale));
	if (value > PG_INT64_MAX || shown_scale > MAX_DECIMAL_SCALE)
		*result = (int64) decimal_to_numeric(number->negative ? -value : value, shown_scale);
	else
	{
		*result = (int64) (number->negative ? -value : value);
		*scale = shown_scale;
	}
	return true;
}
