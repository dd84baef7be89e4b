/*
 * arithmetic.c
 *		Loops that stand in for the server's arithmetic functions and casts.
 *
 * Each family of types has one loop, which is inlined into a kernel for each operation.  The loops
 * gather their failures in a flag instead of leaving early, which keeps them free of branches.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "common/int.h"
#include "datatype/timestamp.h"
#include "mb/pg_wchar.h"
#include "pgtime.h"
#include "port/pg_bitutils.h"
#include "utils/fmgroids.h"
#include "utils/numeric.h"

#include "query/arithmetic.h"
#include "query/text_words.h"

typedef enum Operation
{
	ADD,
	SUBTRACT,
	MULTIPLY,
	DIVIDE,
	MODULO,
	NEGATE,
	ABSOLUTE,
	CAST
} Operation;

/* The unary operations ignore their right operand. */
static pg_attribute_always_inline bool
integer_operation_fails(Operation operation, int64 left, int64 right, int64 *result)
{
	switch (operation)
	{
		case ADD:
			return pg_add_s64_overflow(left, right, result);
		case SUBTRACT:
			return pg_sub_s64_overflow(left, right, result);
		case MULTIPLY:
			return pg_mul_s64_overflow(left, right, result);
		case NEGATE:
			return pg_sub_s64_overflow(0, left, result);
		case ABSOLUTE:
			*result = left < 0 ? -left : left;
			return left == PG_INT64_MIN;
		case CAST:
			*result = left;
			return false;
		case DIVIDE:
		case MODULO:
			if (unlikely(right == 0 || left == PG_INT64_MIN))
				return true;
			/* Most processors divide 32 bits several times as fast as 64. */
			if ((uint64) (left | right) <= PG_UINT32_MAX)
				*result = operation == DIVIDE ? (uint32) left / (uint32) right
											  : (uint32) left % (uint32) right;
			else
				*result = operation == DIVIDE ? left / right : left % right;
			return false;
	}
	pg_unreachable();
}

static pg_attribute_always_inline bool
integer_loop(Operation operation, const ValueVector *left, const ValueVector *right,
			 const Selection *rows, ValueVector *out)
{
	const int64 *lefts = left->integers;
	const int64 *rights = right ? right->integers : lefts;
	int64 *results = out->integers;
	int64 highest = out->type == INT2OID   ? PG_INT16_MAX
					: out->type == INT4OID ? PG_INT32_MAX
										   : PG_INT64_MAX;
	uint64 magnitudes = 0;
	bool failed = false;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		int64 result = 0;

		failed |= integer_operation_fails(operation, lefts[row], rights[row], &result);
		magnitudes |= result < 0 ? ~result : result;
		results[row] = result;
	}
	return !failed && magnitudes <= (uint64) highest;
}

/*
 * A double has over twice a real's digits, so rounding its sum, product or quotient again gives
 * just what arithmetic on reals would.
 */
static pg_attribute_always_inline bool
float_loop(Operation operation, const ValueVector *left, const ValueVector *right,
		   const Selection *rows, ValueVector *out)
{
	const double *lefts = left->floats;
	const double *rights = right ? right->floats : lefts;
	double *results = out->floats;
	bool is_real = out->type == FLOAT4OID;
	bool failed = false;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		double a = lefts[row];
		double b = rights[row];
		double result = operation == ADD        ? a + b
						: operation == SUBTRACT ? a - b
						: operation == MULTIPLY ? a * b
						: operation == DIVIDE   ? a / b
						: operation == NEGATE   ? -a
						: operation == ABSOLUTE ? fabs(a)
												: a;

		if (is_real)
			result = (float) result;
		failed |= !isfinite(result);
		if (operation == MULTIPLY || operation == DIVIDE || operation == CAST)
			failed |= (result == 0) & (a != 0) & (b != 0);
		results[row] = result;
	}
	return !failed;
}

static pg_attribute_always_inline int
result_scale(Operation operation, int left_scale, int right_scale)
{
	return operation == MULTIPLY ? left_scale + right_scale : Max(left_scale, right_scale);
}

/* The result's scale must be at most MAX_DECIMAL_SCALE. */
static pg_attribute_always_inline bool
decimal_operation_fails(Operation operation, int64 left, int left_scale, int64 right,
						int right_scale, int64 *result)
{
	bool failed = false;

	if (operation == ADD || operation == SUBTRACT || operation == MODULO)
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
decimal_loop(Operation operation, const ValueVector *left, const ValueVector *right,
			 const Selection *rows, ValueVector *out)
{
	ValueVector a = *left;
	ValueVector b = right ? *right : a;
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

#define DEFINE_KERNEL(name, loop, operation)                                                       \
	static bool name(const ValueVector *left, const ValueVector *right, const Selection *rows,     \
					 ValueVector *out)                                                             \
	{                                                                                              \
		return loop(operation, left, right, rows, out);                                            \
	}

DEFINE_KERNEL(add_integers, integer_loop, ADD)
DEFINE_KERNEL(subtract_integers, integer_loop, SUBTRACT)
DEFINE_KERNEL(multiply_integers, integer_loop, MULTIPLY)
DEFINE_KERNEL(divide_integers, integer_loop, DIVIDE)
DEFINE_KERNEL(modulo_integers, integer_loop, MODULO)
DEFINE_KERNEL(negate_integers, integer_loop, NEGATE)
DEFINE_KERNEL(absolute_integers, integer_loop, ABSOLUTE)
DEFINE_KERNEL(cast_integers, integer_loop, CAST)
DEFINE_KERNEL(add_floats, float_loop, ADD)
DEFINE_KERNEL(subtract_floats, float_loop, SUBTRACT)
DEFINE_KERNEL(multiply_floats, float_loop, MULTIPLY)
DEFINE_KERNEL(divide_floats, float_loop, DIVIDE)
DEFINE_KERNEL(negate_floats, float_loop, NEGATE)
DEFINE_KERNEL(absolute_floats, float_loop, ABSOLUTE)
DEFINE_KERNEL(cast_floats, float_loop, CAST)
DEFINE_KERNEL(add_decimals, decimal_loop, ADD)
DEFINE_KERNEL(subtract_decimals, decimal_loop, SUBTRACT)
DEFINE_KERNEL(multiply_decimals, decimal_loop, MULTIPLY)
DEFINE_KERNEL(modulo_decimals, decimal_loop, MODULO)
DEFINE_KERNEL(negate_decimals, decimal_loop, NEGATE)
DEFINE_KERNEL(absolute_decimals, decimal_loop, ABSOLUTE)

/* To as many places as right says, or to none; a half goes away from zero. */
static bool
round_decimals(const ValueVector *left, const ValueVector *right, const Selection *rows,
			   ValueVector *out)
{
	ValueVector in = *left;
	bool failed = false;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		int64 places = right ? right->integers[row] : 0;
		int64 value = in.integers[row];
		int scale = in.scales[row];

		if (scale == SCALE_BOXED || places < 0 || places > MAX_DECIMAL_SCALE)
			return false;
		if (places >= scale)
			failed |= pg_mul_s64_overflow(value, ten_to_the((int) places - scale), &value);
		else
		{
			uint64 unit = powers_of_ten[scale - places];
			int64 magnitude = (int64) (((uint64) llabs(value) + unit / 2) / unit);

			value = value < 0 ? -magnitude : magnitude;
		}
		out->integers[row] = value;
		out->scales[row] = places;
	}
	out->common_scale = SCALE_MIXED;
	return !failed;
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
divide_decimals(const ValueVector *left, const ValueVector *right, const Selection *rows,
				ValueVector *out)
{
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
integers_to_decimals(const ValueVector *left, const ValueVector *right, const Selection *rows,
					 ValueVector *out)
{
	ValueVector decimals = *left;

	decimals.common_scale = 0;
	return decimal_loop(CAST, &decimals, NULL, rows, out);
}

static bool
integers_to_floats(const ValueVector *left, const ValueVector *right, const Selection *rows,
				   ValueVector *out)
{
	const int64 *values = left->integers;
	double *results = out->floats;
	bool is_real = out->type == FLOAT4OID;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];

		results[row] = is_real ? (float) values[row] : (double) values[row];
	}
	return true;
}

/* The quotient of two exact doubles is rounded correctly, as is the server's reading of digits. */
static bool
decimals_to_doubles(const ValueVector *left, const ValueVector *right, const Selection *rows,
					ValueVector *out)
{
	ValueVector in = *left;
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

/* offset is the zone's, in seconds east of Greenwich. */
static bool
dates_at_offset(const ValueVector *timestamps, int64 offset, const Selection *rows,
				ValueVector *out)
{
	const int64 *values = timestamps->integers;
	int64 *results = out->integers;
	bool failed = false;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		int64 local = values[row] + offset * USECS_PER_SEC;

		failed |= !IS_VALID_TIMESTAMP(values[row]) || !IS_VALID_TIMESTAMP(local);
		results[row] = local / USECS_PER_DAY - (local % USECS_PER_DAY < 0);
	}
	return !failed;
}

static bool
timestamps_to_dates(const ValueVector *left, const ValueVector *right, const Selection *rows,
					ValueVector *out)
{
	return dates_at_offset(left, 0, rows, out);
}

static bool
instants_to_dates(const ValueVector *left, const ValueVector *right, const Selection *rows,
				  ValueVector *out)
{
	long offset;

	return pg_get_timezone_offset(session_timezone, &offset) &&
		   dates_at_offset(left, offset, rows, out);
}

static bool
count_bytes(const ValueVector *left, const ValueVector *right, const Selection *rows,
			ValueVector *out)
{
	const CsvField *texts = left->texts;
	int64 *results = out->integers;

	for (int i = 0, count = rows->count; i < count; i++)
		results[rows->rows[i]] = texts[rows->rows[i]].len;
	return true;
}

/* Counts the bytes of the form 10xxxxxx, eight at a time; the text's padding allows that. */
static inline int
utf8_continuation_bytes(CsvField field)
{
	const uint64 ones = UINT64CONST(0x0101010101010101);
	int total = 0;

	for (uint32 at = 0; at < field.len; at += sizeof(uint64))
	{
		uint64 word = load_text_word(field.text + at, field.len - at);
		uint64 marks = (word >> 7) & ~(word >> 6) & ones;

		total += (marks * ones) >> 56;
	}
	return total;
}

static bool
count_characters(const ValueVector *left, const ValueVector *right, const Selection *rows,
				 ValueVector *out)
{
	const CsvField *texts = left->texts;
	int64 *results = out->integers;

	if (pg_database_encoding_max_length() == 1)
		return count_bytes(left, right, rows, out);
	if (GetDatabaseEncoding() != PG_UTF8)
		return false;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];

		results[row] = texts[row].len - utf8_continuation_bytes(texts[row]);
	}
	return true;
}

#define MAX_FUNCTIONS_PER_KERNEL 9

static const struct
{
	ArithmeticKernel kernel;
	Oid functions[MAX_FUNCTIONS_PER_KERNEL];
} kernels[] = {
	{add_integers,
	 {F_INT2PL, F_INT24PL, F_INT28PL, F_INT42PL, F_INT4PL, F_INT48PL, F_INT82PL, F_INT84PL,
	  F_INT8PL}},
	{subtract_integers,
	 {F_INT2MI, F_INT24MI, F_INT28MI, F_INT42MI, F_INT4MI, F_INT48MI, F_INT82MI, F_INT84MI,
	  F_INT8MI}},
	{multiply_integers,
	 {F_INT2MUL, F_INT24MUL, F_INT28MUL, F_INT42MUL, F_INT4MUL, F_INT48MUL, F_INT82MUL, F_INT84MUL,
	  F_INT8MUL}},
	{divide_integers,
	 {F_INT2DIV, F_INT24DIV, F_INT28DIV, F_INT42DIV, F_INT4DIV, F_INT48DIV, F_INT82DIV, F_INT84DIV,
	  F_INT8DIV}},
	{modulo_integers,
	 {F_INT2MOD, F_INT4MOD, F_INT8MOD, F_MOD_INT2_INT2, F_MOD_INT4_INT4, F_MOD_INT8_INT8}},
	{negate_integers, {F_INT2UM, F_INT4UM, F_INT8UM}},
	{absolute_integers, {F_ABS_INT2, F_ABS_INT4, F_ABS_INT8}},
	{cast_integers,
	 {F_INT2_INT4, F_INT2_INT8, F_INT4_INT2, F_INT4_INT8, F_INT8_INT2, F_INT8_INT4, F_INT4_BOOL}},
	{add_floats, {F_FLOAT4PL, F_FLOAT48PL, F_FLOAT84PL, F_FLOAT8PL}},
	{subtract_floats, {F_FLOAT4MI, F_FLOAT48MI, F_FLOAT84MI, F_FLOAT8MI}},
	{multiply_floats, {F_FLOAT4MUL, F_FLOAT48MUL, F_FLOAT84MUL, F_FLOAT8MUL}},
	{divide_floats, {F_FLOAT4DIV, F_FLOAT48DIV, F_FLOAT84DIV, F_FLOAT8DIV}},
	{negate_floats, {F_FLOAT4UM, F_FLOAT8UM}},
	{absolute_floats, {F_ABS_FLOAT4, F_ABS_FLOAT8}},
	{cast_floats, {F_FLOAT4_FLOAT8, F_FLOAT8_FLOAT4}},
	{add_decimals, {F_NUMERIC_ADD}},
	{subtract_decimals, {F_NUMERIC_SUB}},
	{multiply_decimals, {F_NUMERIC_MUL}},
	{divide_decimals, {F_NUMERIC_DIV}},
	{modulo_decimals, {F_NUMERIC_MOD, F_MOD_NUMERIC_NUMERIC}},
	{negate_decimals, {F_NUMERIC_UMINUS}},
	{absolute_decimals, {F_ABS_NUMERIC}},
	{round_decimals, {F_ROUND_NUMERIC, F_ROUND_NUMERIC_INT4}},
	{integers_to_decimals, {F_NUMERIC_INT2, F_NUMERIC_INT4, F_NUMERIC_INT8}},
	{integers_to_floats,
	 {F_FLOAT4_INT2, F_FLOAT4_INT4, F_FLOAT4_INT8, F_FLOAT8_INT2, F_FLOAT8_INT4, F_FLOAT8_INT8}},
	{decimals_to_doubles, {F_FLOAT8_NUMERIC}},
	{timestamps_to_dates, {F_DATE_TIMESTAMP}},
	{instants_to_dates, {F_DATE_TIMESTAMPTZ}},
	{count_bytes, {F_OCTET_LENGTH_TEXT}},
	{count_characters, {F_LENGTH_TEXT, F_CHAR_LENGTH_TEXT, F_CHARACTER_LENGTH_TEXT}},
};

ArithmeticKernel
kernel_for_function(Oid function)
{
	for (size_t i = 0; i < lengthof(kernels); i++)
		for (int j = 0; j < MAX_FUNCTIONS_PER_KERNEL; j++)
			if (kernels[i].functions[j] == function)
				return kernels[i].kernel;
	return NULL;
}
