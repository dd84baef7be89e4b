/*
 * measure.h
 *		What a group keeps of its rows: a count, a sum, a least value.  Aggregates are made of these.
 *
 * A measure gives the same columns as it takes: a count, for one, adds up ones.  So a row and a
 * part of a group look alike, and one method serves to add rows, to merge what was spilled or came
 * from other processes, and to merge fine groups into coarse ones.
 */
#ifndef QUERY_GROUP_MEASURE_H
#define QUERY_GROUP_MEASURE_H

#include "fmgr.h"
#include "nodes/parsenodes.h"

#include "values/text.h"
#include "values/vector.h"

#define MAX_MEASURE_COLUMNS 6

typedef struct Measure Measure;
typedef struct ListElements ListElements;

typedef struct MeasureInput
{
	const ValueVector *const *columns;
	const Selection *rows; /* at least one, and none with a NULL */
	char *const *groups;   /* by row; NULL if all are in only_group */
	char *only_group;

	/* For a running measure, by row: the group whose state the row's own starts as a copy of */
	char *const *predecessors;
} MeasureInput;

typedef struct MeasureMethods
{
	Size state_size; /* a state starts as zeros */
	int column_count;

	/* These two run in a short-lived context.  Without rows, the first column is NULL or 0. */
	void (*add)(Measure *measure, const MeasureInput *input);
	void (*emit)(const Measure *measure, char *const *groups, const Selection *rows,
				 ValueVector *const *out);

	/*
	 * Only for a measure that needs all values of a group at once.  It may have NULLs in any column but
	 * the first.  Called for each group after all rows; returns whether it needs to be given them
	 * again.  The groups together may take so much memory.
	 */
	bool (*end_pass)(Measure *measure, void *state, Size memory);
} MeasureMethods;

struct Measure
{
	/* What is measured */
	const MeasureMethods *methods;
	List *inputs; /* an expression for each column */
	Oid function; /* the aggregate's transition function, for those that call it */
	Oid collation;
	double fraction; /* of a percentile, as is the next */
	bool is_descending;
	const SortGroupClause *order; /* of a list of values */

	/* Where it is kept */
	int first_column;
	Size offset;           /* of its state within a group */
	MemoryContext context; /* for what states point to */
	bool is_running;       /* states are copied, so what they point to must stay as it is */
	int16 type_length;     /* of the first column, as is the next */
	bool by_value;
	bool orders_by_bytes; /* the collation does */
	FmgrInfo transition;
	ListElements *elements;

	/* For a measure with an end_pass */
	bool has_all_rows;  /* that its groups will ever have; else it is to give parts of groups */
	int64 value_count;  /* that it has seen, in all groups */
	Size promised_size; /* memory that it will need beyond what it is allowed at end_pass */
};

/* A promised_size that no table has room for. */
#define MEASURE_IS_FULL ((Size) 1 << 40)

/* Completes a measure whose first input is of this base type. */
extern void measure_prepare(Measure *measure, Oid type);

/* Adds the rows that have no NULL, if there are any. */
extern void measure_add(Measure *measure, MeasureInput input);

/* Makes all of the measure's columns, in so many vectors. */
extern void measure_emit(const Measure *measure, char *const *groups, const Selection *rows,
						 ValueVector *const *out);

/* For a step that has replaced what a state points to. */
static inline void
measure_free(const Measure *measure, void *outdated)
{
	if (!measure->is_running)
		pfree(outdated);
}

/* In sums.c */
extern const MeasureMethods count_measure;
extern const MeasureMethods integer_sum_measure;
extern const MeasureMethods decimal_sum_measure;
extern const MeasureMethods real_sum_measure;
extern const MeasureMethods double_sum_measure;

/* In moments.c, which names their columns */
extern const MeasureMethods moments_measure;
extern const MeasureMethods regression_measure;

/* In extremes.c */
extern const MeasureMethods integer_min_measure;
extern const MeasureMethods integer_max_measure;
extern const MeasureMethods float_min_measure;
extern const MeasureMethods float_max_measure;
extern const MeasureMethods decimal_min_measure;
extern const MeasureMethods decimal_max_measure;
extern const MeasureMethods text_min_measure;
extern const MeasureMethods text_max_measure;
extern const MeasureMethods fold_measure;

/* In percentiles.c */
extern const MeasureMethods continuous_percentile_measure;
extern const MeasureMethods discrete_percentile_measure;

/* In value_lists.c */
extern const MeasureMethods value_list_measure;
extern void value_list_prepare(Measure *measure, Oid array_type);

#define MAX_STATE_SIZE 80

typedef void (*MeasureStep)(Measure *measure, void *state, const ValueVector *values, int row);
typedef void (*EmitStep)(const Measure *measure, const void *state, ValueVector *const *out,
						 int row);

/*
 * The loop of every add method, into which the step is inlined.  It works on copies where it can,
 * since those stay in registers.
 */
static pg_attribute_always_inline void
add_by_steps(Measure *measure, const MeasureInput *input, Size state_size, int column_count,
			 MeasureStep step)
{
	ValueVector values[MAX_MEASURE_COLUMNS];
	const uint16 *rows = input->rows->rows;
	int count = input->rows->count;
	char *const *groups = input->groups;
	Size offset = measure->offset;
	int64 state[MAX_STATE_SIZE / sizeof(int64)];

	for (int column = 0; column < column_count; column++)
		values[column] = *input->columns[column];
	if (measure->is_running)
	{
		for (int i = 0; i < count; i++)
			step(
				measure,
				memcpy(groups[rows[i]] + offset, input->predecessors[rows[i]] + offset, state_size),
				values, rows[i]);
		return;
	}
	if (groups)
	{
		for (int i = 0; i < count; i++)
			step(measure, groups[rows[i]] + offset, values, rows[i]);
		return;
	}

	Assert(state_size <= sizeof(state));
	memcpy(state, input->only_group + offset, state_size);
#pragma GCC unroll 4
	for (int i = 0; i < count; i++)
		step(measure, state, values, rows[i]);
	memcpy(input->only_group + offset, state, state_size);
}

/* Define an add method and an emit method that are just a loop over a step. */
#define DEFINE_ADD(name, State, column_count, step)                                                \
	static void name(Measure *measure, const MeasureInput *input)                                  \
	{                                                                                              \
		add_by_steps(measure, input, sizeof(State), column_count, step);                           \
	}

#define DEFINE_EMIT(name, step)                                                                    \
	static void name(const Measure *measure, char *const *groups, const Selection *rows,           \
					 ValueVector *const *out)                                                      \
	{                                                                                              \
		for (int i = 0, count = rows->count; i < count; i++)                                       \
			step(measure, groups[rows->rows[i]] + measure->offset, out, rows->rows[i]);            \
	}

/* For emit steps.  The word must be 0 where there is no value. */
static inline void
emit_word(ValueVector *out, int row, bool has_value, int64 word)
{
	out->integers[row] = word;
	out->nulls[row] = !has_value;
	out->has_nulls |= !has_value;
}

static inline void
emit_float(ValueVector *out, int row, bool has_value, double value)
{
	emit_word(out, row, has_value, 0);
	out->floats[row] = value;
}

#endif
