/*
 * sums.c
 *		Accumulators for counts, sums and averages.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/datum.h"
#include "utils/float.h"
#include "utils/fmgrprotos.h"

#include "query/accumulators.h"
#include "query/arithmetic.h"
#include "query/numeric_state.h"

/* A sum up to this has room for a batch of values, or for one that is scaled up. */
#define MAX_RESCALED_SUM ((int128) 1 << 124)

typedef struct IntegerSum
{
	int64 count;
	int64 sum;
} IntegerSum;

/* The total is sum / 10^scale, plus the rest. */
typedef struct DecimalSum
{
	int128 sum;
	Datum rest; /* a Numeric, for boxed values and for what outgrew sum; or 0 */
	int32 count;
	int scale;
} DecimalSum;

typedef struct FloatSum
{
	double sum;
	bool has_value;
} FloatSum;

/* The three elements of the server's state, in its order. */
typedef struct FloatMoments
{
	double count;
	double sum;
	double squared_deviations;
} FloatMoments;

static Datum
make_array(Datum *elements, int count, Oid type)
{
	return PointerGetDatum(
		construct_array(elements, count, type, sizeof(int64), FLOAT8PASSBYVAL, TYPALIGN_DOUBLE));
}

static inline void
count_step(Accumulator *accumulator, void *state, const ValueVector *values, int row)
{
	++*(int64 *) state;
}

static Datum
count_emit(const Accumulator *accumulator, const void *state, bool *isnull)
{
	*isnull = false;
	return Int64GetDatum(*(const int64 *) state);
}

static inline void
integer_sum_step(Accumulator *accumulator, void *state, const ValueVector *values, int row)
{
	IntegerSum *total = state;

	total->count++;
	total->sum += values->integers[row];
}

static Datum
integer_sum_emit(const Accumulator *accumulator, const void *state, bool *isnull)
{
	const IntegerSum *total = state;

	*isnull = total->count == 0;
	return Int64GetDatum(total->sum);
}

static Datum
integer_average_emit(const Accumulator *accumulator, const void *state, bool *isnull)
{
	const IntegerSum *total = state;
	Datum elements[] = {Int64GetDatum(total->count), Int64GetDatum(total->sum)};

	*isnull = false;
	return make_array(elements, lengthof(elements), INT8OID);
}

static inline void
bigint_sum_step(Accumulator *accumulator, void *state, const ValueVector *values, int row)
{
	DecimalSum *total = state;

	total->count++;
	total->sum += values->integers[row];
}

static Datum
bigint_sum_emit(const Accumulator *accumulator, const void *state, bool *isnull)
{
	const DecimalSum *total = state;

	*isnull = total->count == 0;
	return *isnull ? (Datum) 0 : bigint_sum_state(total->count, total->sum);
}

static void
add_to_rest(Accumulator *accumulator, DecimalSum *total, Datum value)
{
	MemoryContext caller = MemoryContextSwitchTo(accumulator->context);
	Datum before = total->rest;

	total->rest =
		before ? DirectFunctionCall2(numeric_add, before, value) : datumCopy(value, false, -1);
	if (before)
		pfree(DatumGetPointer(before));
	MemoryContextSwitchTo(caller);
}

/* Multiplies the sum by 10^digits, or moves it to the rest if that would make it too large. */
static void
make_room(Accumulator *accumulator, DecimalSum *total, int digits)
{
	int128 limit = MAX_RESCALED_SUM / ten_to_the(digits);

	if (total->sum > limit || total->sum < -limit)
	{
		add_to_rest(accumulator, total, decimal_to_numeric(total->sum, total->scale));
		total->sum = 0;
	}
	total->sum *= ten_to_the(digits);
	total->scale += digits;
}

/* For a value that is boxed, has more decimals than any before it, or meets a very large sum. */
static pg_noinline DecimalSum
add_unusual_decimal(Accumulator *accumulator, DecimalSum total, int64 value, int scale)
{
	if (scale == SCALE_BOXED)
		add_to_rest(accumulator, &total, (Datum) value);
	else
	{
		make_room(accumulator, &total, Max(scale - total.scale, 0));
		total.sum += (int128) value * ten_to_the(total.scale - scale);
	}
	return total;
}

static inline void
numeric_sum_step(Accumulator *accumulator, void *state, const ValueVector *values, int row)
{
	DecimalSum *total = state;
	int64 value = values->integers[row];
	int missing_digits = total->scale - values->scales[row];
	int128 sum;

	if (likely(missing_digits >= 0) &&
		likely(
			!__builtin_add_overflow(total->sum, (int128) value * ten_to_the(missing_digits), &sum)))
		total->sum = sum;
	else if (total->count == 0 && values->scales[row] != SCALE_BOXED)
		*total = (DecimalSum){.sum = value, .scale = values->scales[row]};
	else
		*total = add_unusual_decimal(accumulator, *total, value, values->scales[row]);
	total->count++;
}

/* One group of one scale is summed as integers are, and joins the total once for the batch. */
static void
numeric_sum_add(Accumulator *accumulator, const AccumulatorInput *input)
{
	DecimalSum *total;

	if (input->states == NULL)
	{
		total = (DecimalSum *) (input->only_state + accumulator->offset);
		if (input->values.common_scale == total->scale)
		{
			make_room(accumulator, total, 0);
			accumulate(accumulator, input, sizeof(DecimalSum), bigint_sum_step);
			return;
		}
	}
	accumulate(accumulator, input, sizeof(DecimalSum), numeric_sum_step);
}

static Datum
numeric_sum_emit(const Accumulator *accumulator, const void *state, bool *isnull)
{
	const DecimalSum *total = state;

	*isnull = total->count == 0;
	if (*isnull)
		return (Datum) 0;
	if (total->rest == 0)
		return decimal_sum_state(total->count, total->sum, total->scale);
	return numeric_sum_state(total->count,
							 DirectFunctionCall2(numeric_add, total->rest,
												 decimal_to_numeric(total->sum, total->scale)));
}

/* A sum starts from its first value, not from 0, so that a sum of -0 is -0. */
static inline void
real_sum_step(Accumulator *accumulator, void *state, const ValueVector *values, int row)
{
	FloatSum *total = state;
	double value = values->floats[row];

	total->sum = likely(total->has_value) ? float4_pl((float) total->sum, (float) value) : value;
	total->has_value = true;
}

static inline void
double_sum_step(Accumulator *accumulator, void *state, const ValueVector *values, int row)
{
	FloatSum *total = state;
	double value = values->floats[row];

	total->sum = likely(total->has_value) ? float8_pl(total->sum, value) : value;
	total->has_value = true;
}

static Datum
float_sum_emit(const Accumulator *accumulator, const void *state, bool *isnull)
{
	const FloatSum *total = state;

	*isnull = !total->has_value;
	return accumulator->type == FLOAT4OID ? Float4GetDatum((float) total->sum)
										  : Float8GetDatum(total->sum);
}

/*
 * The Youngs-Cramer update, as the server does it.  An average needs no deviations, but the server
 * fails when they overflow, and so must this.
 */
static inline void
float_moments_step(Accumulator *accumulator, void *state, const ValueVector *values, int row)
{
	FloatMoments *moments = state;
	FloatMoments before = *moments;
	double value = values->floats[row];
	double deviation;

	moments->count += 1;
	moments->sum += value;
	if (unlikely(before.count == 0))
	{
		moments->squared_deviations = isfinite(value) ? 0 : get_float8_nan();
		return;
	}

	deviation = value * moments->count - moments->sum;
	moments->squared_deviations += deviation * deviation / (moments->count * before.count);
	if (unlikely(isinf(moments->sum) || isinf(moments->squared_deviations)))
	{
		if (!isinf(before.sum) && !isinf(value))
			float_overflow_error();
		moments->squared_deviations = get_float8_nan();
	}
}

static Datum
float_moments_emit(const Accumulator *accumulator, const void *state, bool *isnull)
{
	const FloatMoments *moments = state;
	Datum elements[] = {Float8GetDatum(moments->count), Float8GetDatum(moments->sum),
						Float8GetDatum(moments->squared_deviations)};

	*isnull = false;
	return make_array(elements, lengthof(elements), FLOAT8OID);
}

DEFINE_ACCUMULATOR(count_methods, int64, count_step, count_emit);
DEFINE_ACCUMULATOR(integer_sum_methods, IntegerSum, integer_sum_step, integer_sum_emit);
DEFINE_ACCUMULATOR(integer_average_methods, IntegerSum, integer_sum_step, integer_average_emit);
DEFINE_ACCUMULATOR(bigint_sum_methods, DecimalSum, bigint_sum_step, bigint_sum_emit);
const AccumulatorMethods numeric_sum_methods = {sizeof(DecimalSum), numeric_sum_add,
												numeric_sum_emit};
DEFINE_ACCUMULATOR(real_sum_methods, FloatSum, real_sum_step, float_sum_emit);
DEFINE_ACCUMULATOR(double_sum_methods, FloatSum, double_sum_step, float_sum_emit);
DEFINE_ACCUMULATOR(float_moments_methods, FloatMoments, float_moments_step, float_moments_emit);
