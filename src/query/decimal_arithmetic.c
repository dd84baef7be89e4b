/*
 * decimal_arithmetic.c
 *		Kernels for numerics, as scaled integers.
 */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "catalog/pg_type.h"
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

static inline void
set_scales(ValueVector *out, const Selection *rows, int scale)
{
	if (out->has_nulls)
		for (int i = 0, count = rows->count; i < count; i++)
			out->scales[rows->rows[i]] = scale;
	else
		memset(out->scales, scale, rows->rows[rows->count - 1] + 1);
	out->common_scale = scale;
}

/* For a row whose operands or result are too large for 64 bits.  False if 128 do not do either. */
static pg_noinline bool
operate_widely(Operation operation, const ValueVector *lefts, const ValueVector *rights, int row,
			   ValueVector *out)
{
	WideDecimal left;
	WideDecimal right;
	int128 result;
	int scale;

	if (operation == OP_MODULO || !read_wide(lefts, row, &left) || !read_wide(rights, row, &right))
		return false;
	scale = result_scale(operation, left.scale, right.scale);
	if (operation == OP_MULTIPLY)
	{
		if (__builtin_mul_overflow(left.value, right.value, &result))
			return false;
	}
	else if (operation == OP_ADD || operation == OP_SUBTRACT)
	{
		if (!append_zeros(&left.value, scale - left.scale) ||
			!append_zeros(&right.value, scale - right.scale) ||
			(operation == OP_ADD ? __builtin_add_overflow(left.value, right.value, &result)
								 : __builtin_sub_overflow(left.value, right.value, &result)))
			return false;
	}
	else
		result = operation == OP_NEGATE || (operation == OP_ABSOLUTE && left.value < 0)
					 ? -left.value
					 : left.value;
	store_wide(out, row, result, scale);
	return true;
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
mixed_decimal_loop(Operation operation, const ValueVector *lefts, const ValueVector *rights,
				   const Selection *rows, ValueVector *out)
{
	ValueVector left = *lefts;
	ValueVector right = *rights;
	int64 *results = out->integers;
	uint8 *scales = out->scales;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		int scale = result_scale(operation, left.scales[row], right.scales[row]);

		/* The scale is too large if either is boxed. */
		scales[row] = scale;
		if (unlikely(scale > MAX_DECIMAL_SCALE ||
					 decimal_operation_fails(operation, left.integers[row], left.scales[row],
											 right.integers[row], right.scales[row],
											 &results[row])) &&
			!operate_widely(operation, lefts, rights, row, out))
			return false;
	}
	out->common_scale = SCALE_MIXED;
	return true;
}

/*
 * For a sum, difference or product of operands that have one scale each.  It checks for overflow
 * only at the end, by bounds on the operands, so it may also give up where there is none.
 */
static pg_attribute_always_inline bool
uniform_decimal_loop(Operation operation, const ValueVector *left, const ValueVector *right,
					 const Selection *rows, ValueVector *out)
{
	const int scale = result_scale(operation, left->common_scale, right->common_scale);
	const int64 *lefts = left->integers;
	const int64 *rights = right->integers;
	int64 *results = out->integers;
	uint64 left_bound = 0;
	uint64 right_bound = 0;

	if (left->common_scale == SCALE_MIXED || right->common_scale == SCALE_MIXED ||
		scale > MAX_DECIMAL_SCALE)
		return false;

	const uint64 left_factor = powers_of_ten[scale - left->common_scale];
	const uint64 right_factor = powers_of_ten[scale - right->common_scale];

	for (const uint16 *row = rows->rows, *end = row + rows->count; row < end; row++)
	{
		uint64 a = lefts[*row];
		uint64 b = rights[*row];

		left_bound |= llabs((int64) a);
		right_bound |= llabs((int64) b);
		results[*row] = (int64) (operation == OP_MULTIPLY ? a * b
								 : operation == OP_ADD    ? a * left_factor + b * right_factor
														  : a * left_factor - b * right_factor);
	}
	set_scales(out, rows, scale);
	return (operation == OP_MULTIPLY ? (uint128) left_bound * right_bound
									 : (uint128) left_bound * left_factor +
										   (uint128) right_bound * right_factor) <= PG_INT64_MAX;
}

static pg_attribute_always_inline bool
decimal_loop(Operation operation, KernelCall *call, const Selection *rows, ValueVector *out)
{
	const ValueVector *left = call->args[0];
	const ValueVector *right = call->args[1] ? call->args[1] : left;

	return (operation <= OP_MULTIPLY && uniform_decimal_loop(operation, left, right, rows, out)) ||
		   mixed_decimal_loop(operation, left, right, rows, out);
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

/* What to add to a magnitude before the digits below unit are cut off. */
#define ROUNDING_BIAS(rounding, is_negative, unit)                                                 \
	((rounding) == ROUND_NEAREST                             ? (unit) / 2                          \
	 : (rounding) == ((is_negative) ? ROUND_DOWN : ROUND_UP) ? (unit) -1                           \
															 : 0)

/* A quotient often has too many digits for 64 bits, until it is rounded. */
static pg_noinline bool
wide_rounding_fails(Rounding rounding, const ValueVector *in, int row, int places, int64 *result)
{
	WideDecimal decimal;
	int128 unit = 1;
	uint128 magnitude;

	if (!read_wide(in, row, &decimal) || decimal.scale < places ||
		!append_zeros(&unit, decimal.scale - places))
		return true;
	magnitude = decimal.value < 0 ? -decimal.value : decimal.value;
	magnitude = (magnitude + ROUNDING_BIAS(rounding, decimal.value < 0, unit)) / unit;
	*result = (int64) magnitude * (decimal.value < 0 ? -1 : 1);
	return magnitude > PG_INT64_MAX;
}

/* Gives a row of a vector so many decimal places.  True if it cannot. */
static pg_attribute_always_inline bool
rounding_fails(Rounding rounding, const ValueVector *in, int row, int64 places, int64 *result)
{
	int64 value = in->integers[row];
	int scale = in->scales[row];
	uint64 unit;
	uint64 magnitude = llabs(value);

	if (places < 0 || places > MAX_DECIMAL_SCALE)
		return true;
	if (scale == SCALE_BOXED)
		return wide_rounding_fails(rounding, in, row, (int) places, result);
	if (places >= scale)
		return pg_mul_s64_overflow(value, ten_to_the((int) places - scale), result);

	unit = powers_of_ten[scale - places];
	magnitude += ROUNDING_BIAS(rounding, value < 0, unit);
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
	set_scales(out, rows, shape.scale);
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

static bool
take_scales(KernelCall *call, const Selection *rows, ValueVector *out)
{
	for (int i = 0, count = rows->count; i < count; i++)
	{
		WideDecimal decimal;

		if (!read_wide(call->args[0], rows->rows[i], &decimal))
			return false;
		out->integers[rows->rows[i]] = decimal.scale;
	}
	return true;
}

static bool
take_signs(KernelCall *call, const Selection *rows, ValueVector *out)
{
	const ValueVector *in = call->args[0];

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];

		if (in->scales[row] == SCALE_BOXED)
			return false;
		out->integers[row] = (in->integers[row] > 0) - (in->integers[row] < 0);
	}
	set_scales(out, rows, 0);
	return true;
}

/*
 * width_bucket with rising bounds.  The server may round its quotient to sixteen digits, which
 * cannot reach the next whole number while the range times the count has fewer.
 */
static bool
find_buckets(KernelCall *call, const Selection *rows, ValueVector *out)
{
	const ValueVector *const *args = call->args;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		int scale = Max(args[0]->scales[row], Max(args[1]->scales[row], args[2]->scales[row]));
		int64 buckets = args[3]->integers[row];
		int64 value;
		int64 low;
		int64 high;

		if (scale == SCALE_BOXED || rounding_fails(ROUND_DOWN, args[0], row, scale, &value) ||
			rounding_fails(ROUND_DOWN, args[1], row, scale, &low) ||
			rounding_fails(ROUND_DOWN, args[2], row, scale, &high) || low >= high || buckets <= 0 ||
			buckets == PG_INT32_MAX || ((int128) high - low) * buckets >= ten_to_the(DBL_DIG))
			return false;
		out->integers[row] = value < low     ? 0
							 : value >= high ? buckets + 1
											 : (value - low) * buckets / (high - low) + 1;
	}
	return true;
}

static bool
integers_to_decimals(KernelCall *call, const Selection *rows, ValueVector *out)
{
	const int64 *values = call->args[0]->integers;
	int64 *results = out->integers;
	bool failed = false;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];

		failed |= values[row] == PG_INT64_MIN;
		results[row] = values[row];
	}
	set_scales(out, rows, 0);
	return !failed;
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

		if (unlikely(in.scales[row] == SCALE_BOXED))
			results[row] = DatumGetFloat8(DirectFunctionCall1(numeric_float8, in.datums[row]));
		else if (likely((uint64) llabs(value) <= MAX_EXACT_DOUBLE))
			results[row] = (double) value / double_powers_of_ten[in.scales[row]];
		else if (nearest_double(llabs(value), -in.scales[row], &results[row]))
			results[row] = copysign(results[row], (double) value);
		else
			return false;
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
	{take_scales, {F_SCALE}},
	{take_signs, {F_SIGN_NUMERIC}},
	{find_buckets, {F_WIDTH_BUCKET_NUMERIC_NUMERIC_NUMERIC_INT4}},
	{trim_decimals, {F_TRIM_SCALE}},
	{decimals_to_doubles, {F_FLOAT8_NUMERIC}},
	{doubles_to_decimals, {F_NUMERIC_FLOAT8}},
	{NULL},
};
