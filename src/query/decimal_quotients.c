/*
 * decimal_quotients.c
 *		Kernels for the quotients and roots of numerics, which are rounded to a scale that the server chooses.
 *
 * Rows that need more than 128 bits are too common here to give up a batch for, so each goes to the
 * server's function by itself.
 */
#include "postgres.h"

#include <math.h>

#include "port/pg_bitutils.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/numeric.h"

#include "query/arithmetic.h"
#include "query/function_kernels.h"

/* The first digit of a numeric as the server keeps it, in base 10000, and that digit's power. */
typedef struct LeadingDigit
{
	int digit;
	int weight;
} LeadingDigit;

static inline uint128
magnitude_of(WideDecimal decimal)
{
	return decimal.value < 0 ? -decimal.value : decimal.value;
}

static inline LeadingDigit
leading_digit(WideDecimal decimal)
{
	uint128 wide = magnitude_of(decimal);
	int scale = decimal.scale;
	uint64 magnitude;
	int power;
	int weight;
	int shift;

	for (; unlikely(wide > PG_INT64_MAX); scale -= 12)
		wide /= powers_of_ten[12];
	magnitude = (uint64) wide;
	if (magnitude == 0)
		return (LeadingDigit){0, 0};
	power = (pg_leftmost_one_pos64(magnitude) + 1) * 1233 >> 12; /* times log10(2) */
	power -= magnitude < powers_of_ten[power];
	weight = (power - scale) >> 2;
	shift = scale + 4 * weight;
	return (LeadingDigit){
		(int) (shift >= 0 ? magnitude / powers_of_ten[shift] : magnitude * powers_of_ten[-shift]),
		weight};
}

/* The server's choice: enough for sixteen significant digits, and no less than either operand's. */
static inline int
quotient_scale(WideDecimal dividend, WideDecimal divisor)
{
	LeadingDigit top = leading_digit(dividend);
	LeadingDigit bottom = leading_digit(divisor);
	int weight = top.weight - bottom.weight - (top.digit <= bottom.digit);

	return Max(NUMERIC_MIN_SIG_DIGITS - 4 * weight, Max(dividend.scale, divisor.scale));
}

static inline bool
divide_decimal(WideDecimal left, WideDecimal right, ValueVector *out, int row)
{
	uint128 divisor = magnitude_of(right);
	int128 quotient = (int128) magnitude_of(left);
	int scale = quotient_scale(left, right);

	if (divisor == 0 || !append_zeros(&quotient, scale + right.scale - left.scale))
		return false;
	quotient = (int128) (((uint128) quotient + divisor / 2) / divisor);
	store_wide(out, row, (left.value < 0) != (right.value < 0) ? -quotient : quotient, scale);
	return true;
}

static bool
divide_decimals(KernelCall *call, const Selection *rows, ValueVector *out)
{
	const ValueVector *lefts = call->args[0];
	const ValueVector *rights = call->args[1];

	for (int i = 0; i < rows->count; i++)
	{
		int row = rows->rows[i];
		WideDecimal left;
		WideDecimal right;

		if (!read_wide(lefts, row, &left) || !read_wide(rights, row, &right) ||
			!divide_decimal(left, right, out, row))
			vector_store(out, row,
						 DirectFunctionCall2(numeric_div, vector_datum(lefts, row),
											 vector_datum(rights, row)),
						 false);
	}
	out->common_scale = SCALE_MIXED;
	return true;
}

/* A double's root has 53 good bits, and one step of Newton's doubles them; it never falls short. */
static inline uint128
nearest_root(uint128 square)
{
	uint128 root = (uint64) sqrt((double) square);

	if (root > 0)
		root = (root + square / root) / 2;
	while (root * root > square)
		root--;
	return root + (square - root * root > root);
}

/* Again sixteen significant digits, and no less than the operand's scale. */
static inline bool
take_root(WideDecimal square, ValueVector *out, int row)
{
	int scale = Max(NUMERIC_MIN_SIG_DIGITS - (2 * leading_digit(square).weight + 1), square.scale);

	if (square.value < 0 || !append_zeros(&square.value, 2 * scale - square.scale))
		return false;
	store_wide(out, row, (int128) nearest_root(square.value), scale);
	return true;
}

static bool
take_roots(KernelCall *call, const Selection *rows, ValueVector *out)
{
	for (int i = 0; i < rows->count; i++)
	{
		int row = rows->rows[i];
		WideDecimal square;

		if (!read_wide(call->args[0], row, &square) || !take_root(square, out, row))
			vector_store(out, row,
						 DirectFunctionCall1(numeric_sqrt, vector_datum(call->args[0], row)),
						 false);
	}
	out->common_scale = SCALE_MIXED;
	return true;
}

const KernelEntry quotient_kernels[] = {
	{divide_decimals, {F_NUMERIC_DIV}},
	{take_roots, {F_SQRT_NUMERIC, F_NUMERIC_SQRT}},
	{NULL},
};
