/*
 * aggregate.c
 *		Partial aggregation over column vectors.
 *
 * A batch is taken a column at a time: first the keys, to find each row's group, and then each
 * aggregate's argument, in a loop of its own.
 *
 * When memory is nearly full, the groups at hand are kept and go on taking in their rows, while the
 * others are emitted after each batch.  For keys that come in no order, that at least doubles the
 * rows that Finalize Aggregate is spared, against emitting everything.  As the keys may have moved
 * on, though, everything is emitted once enough others have passed.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "query/accumulators.h"
#include "query/aggregate.h"
#include "query/expression.h"
#include "query/groups.h"
#include "query/selection.h"

/* Small blocks let the memory in use stay close to its limit. */
#define GROUP_BLOCK_SIZE ((Size) 128 * 1024)

/* The share of memory for kept groups; their states may grow into the rest. */
#define KEPT_SHARE 0.95

/* How many others may pass for each kept group. */
#define PASSING_PER_KEPT 4

/* So that every count fits in 32 bits. */
#define MAX_ROWS_BETWEEN_EMISSIONS (PG_INT32_MAX - MAX_BATCH_ROWS)

/* One part of each group's state, and what feeds it. */
typedef struct Measure
{
	Accumulator *accumulator;
	const Aggref *aggregate; /* NULL for a carried value, which may itself be NULL */
	VectorExpr *argument;    /* NULL for count(*) */
	Filter *filter;          /* NULL without FILTER */
} Measure;

typedef struct Output
{
	Measure *measure; /* NULL for a key */
	int key;
} Output;

struct Aggregation
{
	int output_count;
	Output *outputs;
	List *measures;
	Size state_size;

	int key_count;
	VectorExpr **keys;
	Oid *key_types;
	const ValueVector **key_values;

	MemoryContext group_context;
	GroupTable *groups;           /* NULL while there are none */
	int64 rows;                   /* that they have taken in */
	int kept;                     /* the groups that stay when the others are emitted */
	int64 passed;                 /* the others, so far */
	int next;                     /* to be emitted */
	char *states[MAX_BATCH_ROWS]; /* by row, for the current batch */
};

static Expr *
argument_of(const Aggref *aggregate)
{
	return aggregate->args ? linitial_node(TargetEntry, aggregate->args)->expr : NULL;
}

static bool
output_is_supported(Expr *output)
{
	Aggref *aggregate = (Aggref *) output;

	if (!IsA(output, Aggref))
		return vector_expr_is_supported(output);
	return accumulator_is_supported(aggregate) &&
		   vector_expr_is_supported(argument_of(aggregate)) &&
		   vector_expr_is_supported(aggregate->aggfilter);
}

bool
aggregation_is_supported(List *outputs)
{
	ListCell *cell;

	foreach (cell, outputs)
		if (!output_is_supported(lfirst(cell)))
			return false;
	return true;
}

static Measure *
add_measure(Aggregation *aggregation, Accumulator *accumulator, Expr *argument, ExprScope *scope)
{
	Measure *measure = palloc0(sizeof(Measure));

	measure->accumulator = accumulator;
	measure->argument = argument ? vector_expr_create(argument, scope) : NULL;
	accumulator->offset = aggregation->state_size;
	aggregation->state_size += MAXALIGN(accumulator->methods->state_size);
	aggregation->measures = lappend(aggregation->measures, measure);
	return measure;
}

/* The planner has numbered alike the aggregates that can share a state, such as sum and avg. */
static Measure *
measure_for_aggregate(Aggregation *aggregation, const Aggref *aggregate, ExprScope *scope)
{
	Measure *measure;
	ListCell *cell;

	foreach (cell, aggregation->measures)
	{
		measure = lfirst(cell);
		if (measure->aggregate && measure->aggregate->aggtransno == aggregate->aggtransno)
			return measure;
	}

	measure = add_measure(aggregation, accumulator_create(aggregate, aggregation->group_context),
						  argument_of(aggregate), scope);
	measure->aggregate = aggregate;
	if (aggregate->aggfilter)
		measure->filter = filter_create(aggregate->aggfilter, true, scope);
	return measure;
}

static Output
add_output(Aggregation *aggregation, const TargetEntry *entry, ExprScope *scope)
{
	Oid type = getBaseType(exprType((Node *) entry->expr));
	Output output = {0};

	if (IsA(entry->expr, Aggref))
		output.measure = measure_for_aggregate(aggregation, (Aggref *) entry->expr, scope);
	else if (entry->ressortgroupref == 0)
		output.measure =
			add_measure(aggregation, accumulator_create_first(type, aggregation->group_context),
						entry->expr, scope);
	else
	{
		output.key = aggregation->key_count++;
		aggregation->keys[output.key] = vector_expr_create(entry->expr, scope);
		aggregation->key_types[output.key] = type;
	}
	return output;
}

Aggregation *
aggregation_create(List *outputs, ExprScope *scope)
{
	Aggregation *aggregation = palloc0(sizeof(Aggregation));
	int count = list_length(outputs);

	aggregation->group_context =
		AllocSetContextCreate(CurrentMemoryContext, "csv groups", ALLOCSET_DEFAULT_MINSIZE,
							  ALLOCSET_DEFAULT_INITSIZE, GROUP_BLOCK_SIZE);
	aggregation->output_count = count;
	aggregation->outputs = palloc(count * sizeof(Output));
	aggregation->keys = palloc(count * sizeof(VectorExpr *));
	aggregation->key_types = palloc(count * sizeof(Oid));
	aggregation->key_values = palloc(count * sizeof(ValueVector *));
	for (int i = 0; i < count; i++)
		aggregation->outputs[i] =
			add_output(aggregation, list_nth_node(TargetEntry, outputs, i), scope);
	return aggregation;
}

static void
find_groups(Aggregation *aggregation, const Batch *batch, const Selection *rows)
{
	if (aggregation->groups == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(aggregation->group_context);

		aggregation->groups =
			groups_create(aggregation->key_count, aggregation->key_types, aggregation->state_size);
		MemoryContextSwitchTo(caller);
	}
	for (int i = 0; i < aggregation->key_count; i++)
		aggregation->key_values[i] = vector_expr_evaluate(aggregation->keys[i], batch, rows);
	groups_find(aggregation->groups, aggregation->key_values, rows, aggregation->states);
}

static void
feed_measure(Aggregation *aggregation, Measure *measure, const Batch *batch, const Selection *rows)
{
	AccumulatorInput input = {0};
	Selection room;

	if (measure->filter)
	{
		room = *rows;
		filter_apply(measure->filter, batch, &room);
		rows = &room;
	}
	if (measure->argument)
	{
		input.values = *vector_expr_evaluate(measure->argument, batch, rows);
		if (measure->aggregate)
			rows = rows_with_values(&input.values, rows, &room);
	}
	if (rows->count == 0)
		return;

	input.rows = rows;
	if (aggregation->key_count > 0)
		input.states = aggregation->states;
	else
		input.only_state = groups_state(aggregation->groups, 0);
	measure->accumulator->methods->add(measure->accumulator, &input);
}

/* Decides, after a batch, which groups to emit.  Returns false if none. */
static bool
must_emit(Aggregation *aggregation)
{
	GroupTable *groups = aggregation->groups;
	Size limit = get_hash_memory_limit();
	Size used = MemoryContextMemAllocated(aggregation->group_context, true);

	if (aggregation->kept > 0)
		aggregation->passed += groups_count(groups) - aggregation->kept;
	if (used > limit || aggregation->rows > MAX_ROWS_BETWEEN_EMISSIONS ||
		aggregation->passed > (int64) aggregation->kept * PASSING_PER_KEPT)
	{
		aggregation->kept = aggregation->next = 0;
		return true;
	}

	if (aggregation->kept == 0 && aggregation->key_count > 0 &&
		(double) (used + groups_next_growth(groups)) > KEPT_SHARE * (double) limit)
	{
		groups_keep(groups);
		aggregation->kept = aggregation->next = groups_count(groups);
	}
	return aggregation->kept > 0 && groups_count(groups) > aggregation->kept;
}

bool
aggregation_add_batch(Aggregation *aggregation, const Batch *batch, const Selection *rows)
{
	MemoryContext caller;
	ListCell *cell;

	if (rows->count == 0)
		return true;

	caller = MemoryContextSwitchTo(batch->memory);
	find_groups(aggregation, batch, rows);
	foreach (cell, aggregation->measures)
	{
		CHECK_FOR_INTERRUPTS();
		feed_measure(aggregation, lfirst(cell), batch, rows);
	}
	MemoryContextSwitchTo(caller);
	aggregation->rows += rows->count;
	return !must_emit(aggregation);
}

static void
forget_groups(Aggregation *aggregation)
{
	MemoryContextReset(aggregation->group_context);
	aggregation->groups = NULL;
	aggregation->rows = aggregation->passed = 0;
	aggregation->kept = aggregation->next = 0;
}

void
aggregation_end_input(Aggregation *aggregation)
{
	aggregation->kept = aggregation->next = 0;
}

bool
aggregation_next_group(Aggregation *aggregation, Datum *values, bool *nulls)
{
	GroupTable *groups = aggregation->groups;
	int group;
	const char *state;

	if (groups == NULL)
		return false;
	if (aggregation->next == groups_count(groups))
	{
		if (aggregation->kept > 0)
			groups_drop_others(groups);
		else
			forget_groups(aggregation);
		aggregation->next = aggregation->kept;
		return false;
	}

	group = aggregation->next++;
	state = groups_state(groups, group);
	for (int i = 0; i < aggregation->output_count; i++)
	{
		const Output *output = &aggregation->outputs[i];

		if (output->measure)
		{
			const Accumulator *accumulator = output->measure->accumulator;

			values[i] =
				accumulator->methods->emit(accumulator, state + accumulator->offset, &nulls[i]);
		}
		else
			values[i] = groups_key(groups, group, output->key, &nulls[i]);
	}
	return true;
}

void
aggregation_restart(Aggregation *aggregation)
{
	ListCell *cell;

	forget_groups(aggregation);
	for (int i = 0; i < aggregation->key_count; i++)
		vector_expr_restart(aggregation->keys[i]);
	foreach (cell, aggregation->measures)
	{
		Measure *measure = lfirst(cell);

		if (measure->argument)
			vector_expr_restart(measure->argument);
		if (measure->filter)
			filter_restart(measure->filter);
	}
}
