/*
 * moments.c
 *		The measures behind the averages, variances and regressions of floats.
 *
 * Their columns are the elements of the server's own state, in its order, and a single row is a
 * state whose count is 1.  The usual steps are done here, with the server's operations in the
 * server's order.  Its own functions take whatever is rare: an infinity, an overflow, a NaN.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type_d.h"
#include "utils/array.h"
#include "utils/fmgrprotos.h"

#include "query/group/measure.h"

/* Moments have the first three. */
enum
{
	COUNT,
	SUM_X,
	SQUARES_X, /* of the deviations from the mean */
	SUM_Y,
	SQUARES_Y,
	PRODUCTS
};

typedef double Moments[SQUARES_X + 1];
typedef double Regression[PRODUCTS + 1];

static Datum
array_of_state(const double *state, int count)
{
	Datum elements[MAX_MEASURE_COLUMNS];

	for (int i = 0; i < count; i++)
		elements[i] = Float8GetDatum(state[i]);
	return PointerGetDatum(
		construct_array(elements, count, FLOAT8OID, sizeof(float8), true, TYPALIGN_DOUBLE));
}

static pg_noinline void
step_as_server_does(double *state, const ValueVector *values, int row, int count)
{
	bool is_regression = count > SQUARES_X + 1;
	Datum kept = array_of_state(state, count);
	Regression part = {0};

	for (int i = 0; i < count; i++)
		part[i] = values[i].floats[row];
	if (part[COUNT] != 1)
		kept = DirectFunctionCall2(is_regression ? float8_regr_combine : float8_combine, kept,
								   array_of_state(part, count));
	else if (is_regression)
		kept = DirectFunctionCall3(float8_regr_accum, kept, Float8GetDatum(part[SUM_Y]),
								   Float8GetDatum(part[SUM_X]));
	else
		kept = DirectFunctionCall2(float8_accum, kept, Float8GetDatum(part[SUM_X]));
	memcpy(state, ARR_DATA_PTR(DatumGetArrayTypeP(kept)), count * sizeof(double));
}

/* An average needs no deviations, but the server fails when they overflow, and so must this. */
static inline void
moments_step(Measure *measure, void *state, const ValueVector *values, int row)
{
	double *kept = state;
	double added = values[COUNT].floats[row];
	double value = values[SUM_X].floats[row];
	double count = kept[COUNT] + added;
	double sum = kept[SUM_X] + value;
	double squares;

	if (unlikely(kept[COUNT] == 0))
		squares = values[SQUARES_X].floats[row];
	else if (likely(added == 1))
	{
		double deviation = value * count - sum;

		squares = kept[SQUARES_X] + deviation * deviation / (count * kept[COUNT]);
	}
	else
	{
		double gap = kept[SUM_X] / kept[COUNT] - value / added;

		squares = kept[SQUARES_X] + values[SQUARES_X].floats[row] +
				  kept[COUNT] * added * gap * gap / count;
	}

	/* Once the sum is NaN, so is all that can follow. */
	if (unlikely(!isfinite(sum + squares)) && !isnan(kept[SUM_X]))
		step_as_server_does(kept, values, row, sizeof(Moments) / sizeof(double));
	else
	{
		kept[COUNT] = count;
		kept[SUM_X] = sum;
		kept[SQUARES_X] = squares;
	}
}

static inline void
regression_step(Measure *measure, void *state, const ValueVector *values, int row)
{
	double *kept = state;
	double x = values[SUM_X].floats[row];
	double y = values[SUM_Y].floats[row];
	Regression next = {
		[COUNT] = kept[COUNT] + 1, [SUM_X] = kept[SUM_X] + x, [SUM_Y] = kept[SUM_Y] + y};

	if (likely(kept[COUNT] > 0))
	{
		double deviation_x = x * next[COUNT] - next[SUM_X];
		double deviation_y = y * next[COUNT] - next[SUM_Y];
		double scale = 1.0 / (next[COUNT] * kept[COUNT]);

		next[SQUARES_X] = kept[SQUARES_X] + deviation_x * deviation_x * scale;
		next[SQUARES_Y] = kept[SQUARES_Y] + deviation_y * deviation_y * scale;
		next[PRODUCTS] = kept[PRODUCTS] + deviation_x * deviation_y * scale;
	}
	if (likely(values[COUNT].floats[row] == 1 &&
			   isfinite(next[SUM_X] + next[SUM_Y] + next[SQUARES_X] + next[SQUARES_Y] +
						next[PRODUCTS])))
		memcpy(kept, next, sizeof(next));
	else
		step_as_server_does(kept, values, row, lengthof(next));
}

static inline void
state_emit_step(const Measure *measure, const void *state, ValueVector *const *out, int row)
{
	const double *kept = state;

	for (int i = 0; i < measure->methods->column_count; i++)
		emit_float(out[i], row, kept[COUNT] > 0, kept[i]);
}

DEFINE_ADD(add_moments, Moments, SQUARES_X + 1, moments_step)
DEFINE_ADD(add_regression, Regression, PRODUCTS + 1, regression_step)
DEFINE_EMIT(emit_states, state_emit_step)

const MeasureMethods moments_measure = {sizeof(Moments), SQUARES_X + 1, add_moments, emit_states};
const MeasureMethods regression_measure = {sizeof(Regression), PRODUCTS + 1, add_regression,
										   emit_states};
