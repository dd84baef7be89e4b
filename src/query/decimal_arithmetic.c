/*
 * decimal_arithmetic.c
 *		Kernels for numerics, as scaled integers.
 */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "catalog/pg_type.h"
#include "port/pg_bitutils.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/numeric.h"

#include "query/arithmetic.h"
#include "query/function_kernels.h"
#include "values/number/number.h"

static pg_attribute_always_inline int
result_scale(Operation operation, int left_scale, int right_scale)
{
	return operation == OP_MULTIPLY ? left_scale + right_scale : Max(left_scale, right_scale);
}

/* The result's scale must be at most MAX_DECIMAL_SCALE. */
static pg_attribute_always_inline bool
decimal_operation_fails(Operation operation, int64 left, int left_scale, int64 right,
						int right_scale, int64 *result)
{
	bool failed = false;

	if (operation == OP_ADD || operation == OP_SUBTRACT || operation == OP_MODULO)
	{
		int scale = result_scale(operation, left_scale, right_scale);

		failed |= pg_mul_s64_overflow(left, ten_to_the(scale - left_scale), &left);
		failed |= pg_mul_s64_overflow(right, ten_to_the(scale - right_scale), &right);
	}
	failed |= integer_operation_fails(operation, left, right, result);
	return failed | (*result == PG_INT64_MIN); /* a decimal can always be negated */
}

static pg_attribute_always_inline bool
mixed_decimal_loop(Operation operation, ValueVector left, ValueVector right, const Selection *rows,
				   ValueVector *out)
{
	int64 *results = out->integers;
	uint8 *scales = out->scales;
	bool failed = false;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		int scale = result_scale(operation, left.scales[row], right.scales[row]);

		if (scale > MAX_DECIMAL_SCALE) /* as it is if either is boxed */
			return false;
		failed |= decimal_operation_fails(operation, left.integers[row], left.scales[row],
										  right.integers[row], right.scales[row], &results[row]);
		scales[row] = scale;
	}
	out->common_scale = SCALE_MIXED;
	return !failed;
}

static pg_attribute_always_inline bool
decimal_loop(Operation operation, KernelCall *call, const Selection *rows, ValueVector *out)
{
	ValueVector a = *call->args[0];
	ValueVector b = call->args[1] ? *call->args[1] : a;
	int scale = result_scale(operation, a.common_scale, b.common_scale);
	int64 *results = out->integers;
	uint8 *scales = out->scales;
	bool failed = false;

	if (a.common_scale == SCALE_MIXED || b.common_scale == SCALE_MIXED || scale > MAX_DECIMAL_SCALE)
		return mixed_decimal_loop(operation, a, b, rows, out);

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		int64 result = 0;

		failed |= decimal_operation_fails(operation, a.integers[row], a.common_scale,
										  b.integers[row], b.common_scale, &result);
		results[row] = result;
		scales[row] = scale;
	}
	out->common_scale = scale;
	return !failed;
}

DEFINE_KERNEL(add_decimals, decimal_loop, OP_ADD)
DEFINE_KERNEL(subtract_decimals, decimal_loop, OP_SUBTRACT)
DEFINE_KERNEL(multiply_decimals, decimal_loop, OP_MULTIPLY)
DEFINE_KERNEL(modulo_decimals, decimal_loop, OP_MODULO)
DEFINE_KERNEL(negate_decimals, decimal_loop, OP_NEGATE)
DEFINE_KERNEL(absolute_decimals, decimal_loop, OP_ABSOLUTE)

typedef enum Rounding
{
	ROUND_NEAREST, /* a half goes away from zero */
	ROUND_TO_ZERO,
	ROUND_DOWN,
	ROUND_UP
} Rounding;

/* Gives a row of a vector so many decimal places.  True if it cannot. */
static pg_attribute_always_inline bool
rounding_fails(Rounding rounding, const ValueVector *in, int row, int64 places, int64 *result)
{
	int64 value = in->integers[row];
	int scale = in->scales[row];
	uint64 unit;
	uint64 magnitude = llabs(value);

	if (scale == SCALE_BOXED || places < 0 || places > MAX_DECIMAL_SCALE)
		return true;
	if (places >= scale)
		return pg_mul_s64_overflow(value, ten_to_the((int) places - scale), result);

	unit = powers_of_ten[scale - places];
	if (rounding == ROUND_NEAREST)
		magnitude += unit / 2;
	else if (rounding == (value < 0 ? ROUND_DOWN : ROUND_UP))
		magnitude += unit - 1;
	*result = (int64) (magnitude / unit) * (value < 0 ? -1 : 1);
	return false;
}

/* To as many places as the second argument says, or to none. */
static pg_attribute_always_inline bool
rounding_loop(Rounding rounding, KernelCall *call, const Selection *rows, ValueVector *out)
{
	ValueVector in = *call->args[0];
	const int64 *all_places = call->args[1] ? call->args[1]->integers : NULL;
	bool failed = false;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		int64 places = all_places ? all_places[row] : 0;

		failed |= rounding_fails(rounding, &in, row, places, &out->integers[row]);
		out->scales[row] = places;
	}
	out->common_scale = SCALE_MIXED;
	return !failed;
}

DEFINE_KERNEL(round_decimals, rounding_loop, ROUND_NEAREST)
DEFINE_KERNEL(truncate_decimals, rounding_loop, ROUND_TO_ZERO)
DEFINE_KERNEL(floor_decimals, rounding_loop, ROUND_DOWN)
DEFINE_KERNEL(ceil_decimals, rounding_loop, ROUND_UP)

/* Rounds to the scale, and fails unless each result is of a magnitude below the limit. */
static bool
round_within(const ValueVector *in, int scale, uint64 limit, const Selection *rows, int64 *results)
{
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];

		if (rounding_fails(ROUND_NEAREST, in, row, scale, &results[row]) ||
			(uint64) llabs(results[row]) >= limit)
			return false;
	}
	return true;
}

static bool
decimals_to_integers(KernelCall *call, const Selection *rows, ValueVector *out)
{
	int bits = out->type == INT2OID ? 16 : out->type == INT4OID ? 32 : 64;

	return round_within(call->args[0], 0, UINT64CONST(1) << (bits - 1), rows, out->integers);
}

/* The cast to numeric(precision, scale). */
static bool
fit_decimals(KernelCall *call, const Selection *rows, ValueVector *out)
{
	DecimalShape shape = decimal_shape((int32) call->args[1]->integers[rows->rows[0]]);

	if (!call->is_constant[1] || call->args[1]->integers[rows->rows[0]] < VARHDRSZ ||
		!round_within(call->args[0], shape.scale,
					  powers_of_ten[Min(shape.precision, MAX_INTEGER_POWER)], rows, out->integers))
		return false;
	for (int i = 0, count = rows->count; i < count; i++)
		out->scales[rows->rows[i]] = shape.scale;
	out->common_scale = shape.scale;
	return true;
}

static inline void
store_trimmed(ValueVector *out, int row, int64 value, int scale)
{
	for (; scale > 0 && value % 10 == 0; scale--)
		value /= 10;
	out->integers[row] = value;
	out->scales[row] = scale;
}

/* Equal values come out alike: a result is boxed only if vector_store would box it. */
static bool
trim_decimals(KernelCall *call, const Selection *rows, ValueVector *out)
{
	ValueVector in = *call->args[0];

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];

		if (unlikely(in.scales[row] == SCALE_BOXED))
			vector_store(out, row, DirectFunctionCall1(numeric_trim_scale, in.datums[row]), false);
		else
			store_trimmed(out, row, in.integers[row], in.scales[row]);
	}
	out->common_scale = SCALE_MIXED;
	return true;
}

/* The first digit of a numeric as the server keeps it, in base 10000, and that digit's power. */
typedef struct LeadingDigit
{
	int digit;
	int weight;
} LeadingDigit;

static inline LeadingDigit
leading_digit(uint64 magnitude, int scale)
{
	int power;
	int weight;
	int shift;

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
quotient_scale(uint64 dividend, int dividend_scale, uint64 divisor, int divisor_scale)
{
	LeadingDigit top = leading_digit(dividend, dividend_scale);
	LeadingDigit bottom = leading_digit(divisor, divisor_scale);
	int weight = top.weight - bottom.weight - (top.digit <= bottom.digit);

	return Max(NUMERIC_MIN_SIG_DIGITS - 4 * weight, Max(dividend_scale, divisor_scale));
}

static inline bool
divide_decimal(int64 left, int left_scale, int64 right, int right_scale, ValueVector *out, int row)
{
	uint64 divisor = llabs(right);
	int scale = quotient_scale(llabs(left), left_scale, divisor, right_scale);
	int128 quotient = llabs(left);

	for (int shift = scale + right_scale - left_scale; shift > 0; shift -= MAX_DECIMAL_SCALE)
		if (__builtin_mul_overflow(quotient, ten_to_the(Min(shift, MAX_DECIMAL_SCALE)), &quotient))
			return false;
	quotient = (int128) (((uint128) quotient + divisor / 2) / divisor);

	out->scales[row] = scale > MAX_DECIMAL_SCALE || quotient > PG_INT64_MAX ? SCALE_BOXED : scale;
	if ((left < 0) != (right < 0))
		quotient = -quotient;
	if (out->scales[row] == SCALE_BOXED)
		out->datums[row] = decimal_to_numeric(quotient, scale);
	else
		out->integers[row] = (int64) quotient;
	return true;
}

static bool
divide_decimals(KernelCall *call, const Selection *rows, ValueVector *out)
{
	const ValueVector *left = call->args[0];
	const ValueVector *right = call->args[1];

	for (int i = 0; i < rows->count; i++)
	{
		int row = rows->rows[i];

		if (left->scales[row] == SCALE_BOXED || right->scales[row] == SCALE_BOXED ||
			right->integers[row] == 0 ||
			!divide_decimal(left->integers[row], left->scales[row], right->integers[row],
							right->scales[row], out, row))
			return false;
	}
	out->common_scale = SCALE_MIXED;
	return true;
}

static bool
integers_to_decimals(KernelCall *call, const Selection *rows, ValueVector *out)
{
	ValueVector decimals = *call->args[0];
	KernelCall cast = {.args = {&decimals}};

	decimals.common_scale = 0;
	return decimal_loop(OP_CAST, &cast, rows, out);
}

/* The quotient of two exact doubles is rounded correctly, as is the server's reading of digits. */
static bool
decimals_to_doubles(KernelCall *call, const Selection *rows, ValueVector *out)
{
	ValueVector in = *call->args[0];
	double *results = out->floats;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		int64 value = in.integers[row];

		if (in.scales[row] == SCALE_BOXED || (uint64) llabs(value) > MAX_EXACT_DOUBLE)
			return false;
		results[row] = (double) value / double_powers_of_ten[in.scales[row]];
	}
	return true;
}

/* The server prints fifteen digits.  If as few or fewer read back as the double, they are those. */
static bool
doubles_to_decimals(KernelCall *call, const Selection *rows, ValueVector *out)
{
	const int scale = 6;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		double value = call->args[0]->floats[row];
		double digits = rint(value * double_powers_of_ten[scale]);

		if (fabs(digits) < double_powers_of_ten[DBL_DIG] &&
			digits / double_powers_of_ten[scale] == value)
			store_trimmed(out, row, (int64) digits, scale);
		else
			vector_store(out, row, DirectFunctionCall1(float8_numeric, Float8GetDatum(value)),
						 false);
	}
	out->common_scale = SCALE_MIXED;
	return true;
}

const KernelEntry decimal_kernels[] = {
	{add_decimals, {F_NUMERIC_ADD}},
	{subtract_decimals, {F_NUMERIC_SUB}},
	{multiply_decimals, {F_NUMERIC_MUL}},
	{divide_decimals, {F_NUMERIC_DIV}},
	{modulo_decimals, {F_NUMERIC_MOD, F_MOD_NUMERIC_NUMERIC}},
	{negate_decimals, {F_NUMERIC_UMINUS}},
	{absolute_decimals, {F_ABS_NUMERIC}},
	{round_decimals, {F_ROUND_NUMERIC, F_ROUND_NUMERIC_INT4}},
	{integers_to_decimals, {F_NUMERIC_INT2, F_NUMERIC_INT4, F_NUMERIC_INT8}},
	{truncate_decimals, {F_TRUNC_NUMERIC, F_TRUNC_NUMERIC_INT4}},
	{floor_decimals, {F_FLOOR_NUMERIC}},
	{ceil_decimals, {F_CEIL_NUMERIC, F_CEILING_NUMERIC}},
	{decimals_to_integers, {F_INT2_NUMERIC, F_INT4_NUMERIC, F_INT8_NUMERIC}},
	{fit_decimals, {F_NUMERIC_NUMERIC_INT4}},
	{trim_decimals, {F_TRIM_SCALE}},
	{decimals_to_doubles, {F_FLOAT8_NUMERIC}},
	{doubles_to_decimals, {F_NUMERIC_FLOAT8}},
	{NULL},
};
