/*
 * sums.c
 *		The measures that count and add.
 */
#include "postgres.h"

#include "utils/datum.h"
#include "utils/float.h"
#include "utils/fmgrprotos.h"

#include "query/arithmetic.h"
#include "query/group/measure.h"

/* A sum up to this has room for a batch of values. */
#define MAX_ROOMY_SUM ((int128) 1 << 124)

typedef struct IntegerSum
{
	int64 sum;
	bool has_value;
} IntegerSum;

/* The total is sum / 10^scale, until it meets a value that is not finite, or outgrows that. */
typedef struct DecimalSum
{
	union
	{
		int128 sum;
		Datum boxed; /* under SCALE_BOXED */
	};
	uint8 scale;
	bool has_value;
} DecimalSum;

typedef struct FloatSum
{
	double sum;
	bool has_value;
} FloatSum;

static inline void
count_step(Measure *measure, void *state, const ValueVector *values, int row)
{
	*(int64 *) state += values->integers[row];
}

static inline void
count_emit_step(const Measure *measure, const void *state, ValueVector *const *out, int row)
{
	emit_word(*out, row, true, *(const int64 *) state);
}

/* The server does not check this sum of smaller integers for overflow either. */
static inline void
integer_sum_step(Measure *measure, void *state, const ValueVector *values, int row)
{
	IntegerSum *total = state;

	total->sum += values->integers[row];
	total->has_value = true;
}

static inline void
integer_sum_emit_step(const Measure *measure, const void *state, ValueVector *const *out, int row)
{
	const IntegerSum *total = state;

	emit_word(*out, row, total->has_value, total->sum);
}

static Datum
numeric_of_sum(const DecimalSum *total)
{
	return total->scale == SCALE_BOXED ? total->boxed
									   : decimal_to_numeric(total->sum, total->scale);
}

/* False, with the total as it was, unless the sum fits. */
static bool
add_wide_decimal(DecimalSum *total, int128 value, int scale)
{
	int128 sum = total->sum;

	if (!append_zeros(&sum, scale - total->scale) || !append_zeros(&value, total->scale - scale) ||
		__builtin_add_overflow(sum, value, &sum))
		return false;
	total->sum = sum;
	total->scale = Max(total->scale, scale);
	return true;
}

/* For a value that is boxed, has more decimals than any before it, or meets a very large sum. */
static pg_noinline DecimalSum
add_unusual_decimal(Measure *measure, DecimalSum total, int64 value, int scale)
{
	int128 wide = value;
	int wide_scale = scale;
	MemoryContext caller;
	Datum before;
	Datum addend;

	if (total.scale != SCALE_BOXED &&
		(scale != SCALE_BOXED || numeric_to_wide_decimal((Datum) value, &wide, &wide_scale)) &&
		add_wide_decimal(&total, wide, wide_scale))
		return total;

	before = numeric_of_sum(&total);
	addend = scale == SCALE_BOXED ? (Datum) value : decimal_to_numeric(value, scale);
	caller = MemoryContextSwitchTo(measure->context);
	total.boxed = DirectFunctionCall2(numeric_add, before, addend);
	MemoryContextSwitchTo(caller);
	if (total.scale == SCALE_BOXED)
		measure_free(measure, DatumGetPointer(before));
	total.scale = SCALE_BOXED;
	return total;
}

static inline void
decimal_sum_step(Measure *measure, void *state, const ValueVector *values, int row)
{
	DecimalSum *total = state;
	int64 value = values->integers[row];
	int scale = values->scales[row];
	int kept_scale = total->has_value ? total->scale : scale;
	int128 sum;

	if (likely(scale <= kept_scale && kept_scale <= MAX_DECIMAL_SCALE) &&
		likely(!__builtin_add_overflow(total->sum, (int128) value * ten_to_the(kept_scale - scale),
									   &sum)))
	{
		total->sum = sum;
		total->scale = kept_scale;
	}
	else
		*total = add_unusual_decimal(measure, *total, value, scale);
	total->has_value = true;
}

static inline void
same_scale_step(Measure *measure, void *state, const ValueVector *values, int row)
{
	((DecimalSum *) state)->sum += values->integers[row];
}

/* One group of one scale is summed as integers are. */
static void
add_decimals(Measure *measure, const MeasureInput *input)
{
	const DecimalSum *only =
		input->groups ? NULL : (DecimalSum *) (input->only_group + measure->offset);

	if (only && only->has_value && input->columns[0]->common_scale == only->scale &&
		only->sum < MAX_ROOMY_SUM && only->sum > -MAX_ROOMY_SUM)
		add_by_steps(measure, input, sizeof(DecimalSum), 1, same_scale_step);
	else
		add_by_steps(measure, input, sizeof(DecimalSum), 1, decimal_sum_step);
}

static inline void
decimal_sum_emit_step(const Measure *measure, const void *state, ValueVector *const *out, int row)
{
	const DecimalSum *total = state;

	if (unlikely(total->scale > MAX_DECIMAL_SCALE || total->sum > PG_INT64_MAX ||
				 total->sum < -PG_INT64_MAX))
		vector_store(*out, row, numeric_of_sum(total), false);
	else
	{
		emit_word(*out, row, total->has_value, (int64) total->sum);
		(*out)->scales[row] = total->scale;
	}
}

/* A sum starts from its first value, not from 0, so that a sum of -0 is -0. */
static inline void
real_sum_step(Measure *measure, void *state, const ValueVector *values, int row)
{
	FloatSum *total = state;
	double value = values->floats[row];

	total->sum = likely(total->has_value) ? float4_pl((float) total->sum, (float) value) : value;
	total->has_value = true;
}

static inline void
double_sum_step(Measure *measure, void *state, const ValueVector *values, int row)
{
	FloatSum *total = state;
	double value = values->floats[row];

	total->sum = likely(total->has_value) ? float8_pl(total->sum, value) : value;
	total->has_value = true;
}

static inline void
float_sum_emit_step(const Measure *measure, const void *state, ValueVector *const *out, int row)
{
	const FloatSum *total = state;

	emit_float(*out, row, total->has_value, total->sum);
}

DEFINE_ADD(add_counts, int64, 1, count_step)
DEFINE_ADD(add_integers, IntegerSum, 1, integer_sum_step)
DEFINE_ADD(add_reals, FloatSum, 1, real_sum_step)
DEFINE_ADD(add_doubles, FloatSum, 1, double_sum_step)
DEFINE_EMIT(emit_counts, count_emit_step)
DEFINE_EMIT(emit_integer_sums, integer_sum_emit_step)
DEFINE_EMIT(emit_decimal_sums, decimal_sum_emit_step)
DEFINE_EMIT(emit_float_sums, float_sum_emit_step)

const MeasureMethods count_measure = {sizeof(int64), 1, add_counts, emit_counts};
const MeasureMethods integer_sum_measure = {sizeof(IntegerSum), 1, add_integers, emit_integer_sums};
const MeasureMethods decimal_sum_measure = {sizeof(DecimalSum), 1, add_decimals, emit_decimal_sums};
const MeasureMethods real_sum_measure = {sizeof(FloatSum), 1, add_reals, emit_float_sums};
const MeasureMethods double_sum_measure = {sizeof(FloatSum), 1, add_doubles, emit_float_sums};
