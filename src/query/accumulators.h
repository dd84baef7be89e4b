/*
 * accumulators.h
 *		The transition functions of aggregates, over many rows at once.
 */
#ifndef QUERY_ACCUMULATORS_H
#define QUERY_ACCUMULATORS_H

#include "fmgr.h"
#include "nodes/primnodes.h"

#include "values/vector.h"

typedef struct Accumulator Accumulator;

/* One batch of one aggregate's input. */
typedef struct AccumulatorInput
{
	ValueVector values;    /* unset where there is no argument */
	const Selection *rows; /* at least one; for an aggregate, none whose value is NULL */
	char *const *states;   /* by row, the state of its group; NULL if all are in only_state */
	char *only_state;
} AccumulatorInput;

typedef struct AccumulatorMethods
{
	Size state_size; /* a state starts as zeros */

	/* Runs in a short-lived context. */
	void (*add)(Accumulator *accumulator, const AccumulatorInput *input);

	/* The server's own transition state, serialised if it is of type internal. */
	Datum (*emit)(const Accumulator *accumulator, const void *state, bool *isnull);
} AccumulatorMethods;

struct Accumulator
{
	const AccumulatorMethods *methods;
	Size offset;           /* of its state within a group's */
	MemoryContext context; /* for what states point to */
	Oid type;              /* of the argument; a domain's base type */
	int16 type_length;
	bool by_value;
	Oid collation;
	bool orders_by_bytes; /* the collation does */
	FmgrInfo transition;
};

extern bool accumulator_is_supported(const Aggref *aggregate);
extern Accumulator *accumulator_create(const Aggref *aggregate, MemoryContext state_context);

/* One that keeps the value of its group's first row. */
extern Accumulator *accumulator_create_first(Oid type, MemoryContext state_context);

/* The methods, in sums.c and extremes.c. */
extern const AccumulatorMethods count_methods;
extern const AccumulatorMethods integer_sum_methods;
extern const AccumulatorMethods integer_average_methods;
extern const AccumulatorMethods bigint_sum_methods;
extern const AccumulatorMethods numeric_sum_methods;
extern const AccumulatorMethods real_sum_methods;
extern const AccumulatorMethods double_sum_methods;
extern const AccumulatorMethods float_moments_methods;
extern const AccumulatorMethods integer_min_methods;
extern const AccumulatorMethods integer_max_methods;
extern const AccumulatorMethods float_min_methods;
extern const AccumulatorMethods float_max_methods;
extern const AccumulatorMethods numeric_min_methods;
extern const AccumulatorMethods numeric_max_methods;
extern const AccumulatorMethods text_min_methods;
extern const AccumulatorMethods text_max_methods;
extern const AccumulatorMethods reduce_methods;
extern const AccumulatorMethods first_methods;

#define MAX_STATE_SIZE 48

typedef void (*AccumulatorStep)(Accumulator *accumulator, void *state, const ValueVector *values,
								int row);

/*
 * The loop of every add method, into which the step is inlined.  It works on copies where it can,
 * since those stay in registers.
 */
static pg_attribute_always_inline void
accumulate(Accumulator *accumulator, const AccumulatorInput *input, Size state_size,
		   AccumulatorStep step)
{
	const ValueVector values = input->values;
	const uint16 *rows = input->rows->rows;
	int count = input->rows->count;
	char *const *states = input->states;
	Size offset = accumulator->offset;
	int64 state[MAX_STATE_SIZE / sizeof(int64)];

	if (states)
	{
		for (int i = 0; i < count; i++)
			step(accumulator, states[rows[i]] + offset, &values, rows[i]);
		return;
	}

	Assert(state_size <= sizeof(state));
	memcpy(state, input->only_state + offset, state_size);
	for (int i = 0; i < count; i++)
		step(accumulator, state, &values, rows[i]);
	memcpy(input->only_state + offset, state, state_size);
}

/* Defines the methods of an accumulator whose add method is just that loop. */
#define DEFINE_ACCUMULATOR(name, State, step, emit)                                                \
	static void name##_add(Accumulator *accumulator, const AccumulatorInput *input)                \
	{                                                                                              \
		accumulate(accumulator, input, sizeof(State), step);                                       \
	}                                                                                              \
	const AccumulatorMethods name = {sizeof(State), name##_add, emit}

#endif
