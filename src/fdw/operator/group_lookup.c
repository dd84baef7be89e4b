/*
 * group_lookup.c
 *		Answers all runs of a correlated aggregate from one grouping.
 *
 * Where a subquery depends on the outer row only through equalities, its aggregates for that row are
 * those of one group of a GROUP BY on their inner sides.  What the subquery does with the aggregates
 * is still done for each run, so that it fails only for the keys that are asked for.  If the
 * grouping itself fails, each run aggregates its own rows instead.
 *
 * This serves the subqueries that fdw/subquery/ cannot make joins, such as those of LATERAL.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/tlist.h"
#include "utils/lsyscache.h"

#include "errors/survivable.h"
#include "fdw/executor.h"
#include "fdw/operator/group_lookup.h"
#include "query/expression.h"
#include "query/projection.h"
#include "query/selection.h"

struct GroupLookup
{
	Source source;
	CustomScanState *node;
	ScanExecution *scan;
	GroupingPlan plan;
	Source *one_run; /* the ordinary way */
	Workspace *workspace;
	ExprScope *scope;

	bool has_given_up;
	Source *grouping;
	KeyedRows *groups; /* NULL until they are made, as is the next */
	char *empty_group; /* a record with the aggregates of no rows */

	/* The current run */
	bool has_started;
	char *record; /* NULL if one_run has the answer */
	Selection row;
};

static int
count_keys(const GroupLookup *lookup)
{
	return list_length(lookup->scan->rescan.correlations);
}

static List *
arguments_of_aggregates(const GroupLookup *lookup)
{
	return get_tlist_exprs(lookup->scan->scope.node->plan->targetlist, true);
}

/* The planner has judged by the query's form.  A failure must also be one to recover from. */
static bool
can_group(const GroupLookup *lookup)
{
	Node *computed = (Node *) list_make2(arguments_of_aggregates(lookup), lookup->plan.outputs);

	return !has_executor_params(computed) && !expression_may_hold_resources(computed);
}

static Node *
move_past_keys(Node *node, void *lookup)
{
	if (node == NULL)
		return NULL;
	node = expression_tree_mutator(node, move_past_keys, lookup);
	if (IsA(node, Var))
		((Var *) node)->varattno += (AttrNumber) count_keys(lookup);
	return node;
}

static Source *
create_grouping(GroupLookup *lookup)
{
	GroupingPlan plan = {.expected_rows = lookup->plan.expected_rows,
						 .expected_groups = lookup->plan.expected_groups};
	Projection input = {0};
	ListCell *cell;

	foreach (cell, lookup->scan->rescan.correlations)
	{
		const Correlation *key = lfirst(cell);
		Oid equality;

		if (!get_compatible_hash_operators(key->operator_id, NULL, &equality))
			elog(ERROR, "could not find compatible hash operator for operator %u",
				 key->operator_id);
		plan.operators = lappend_oid(plan.operators, equality);
		plan.collations = lappend_oid(plan.collations, key->collation);
		plan.outputs =
			lappend(plan.outputs, column_var(foreach_current_index(cell),
											 exprType((Node *) key->own), key->collation));
		input.columns = lappend(input.columns, key->own);
	}
	input.columns = list_concat(input.columns, arguments_of_aggregates(lookup));
	plan.outputs =
		list_concat(plan.outputs, (List *) move_past_keys((Node *) lookup->plan.outputs, lookup));
	return grouping_create(projection_create(&lookup->scan->batches, &input, lookup->scope), &plan,
						   lookup->workspace, lookup->scope);
}

static void
fill_groups(void *arg)
{
	GroupLookup *lookup = arg;

	keyed_rows_fill(lookup->groups, lookup->grouping,
					lookup->plan.expected_groups * list_length(lookup->grouping->types) * 2 *
						sizeof(Datum));
}

static Selection *
no_rows(Source *source)
{
	return NULL;
}

static char *
make_empty_group(GroupLookup *lookup)
{
	static const SourceMethods nothing = {no_rows};
	const RecordLayout *layout = lookup_layout(lookup->groups->lookup);
	const ValueVector **columns = palloc(layout->column_count * sizeof(ValueVector *));
	Source *input = palloc(sizeof(Source));
	Source *aggregates;
	uint32 size;
	char *record;

	source_init(input, &nothing, base_types_of(arguments_of_aggregates(lookup)));
	aggregates = grouping_create(input, &(GroupingPlan){.outputs = lookup->plan.outputs},
								 lookup->workspace, lookup->scope);
	source_next(aggregates);
	for (int i = 0; i < layout->column_count; i++)
		columns[i] = i < count_keys(lookup) ? vector_of_nulls(list_nth_oid(layout->types, i))
											: source_column(aggregates, i - count_keys(lookup));
	records_measure(layout, columns, &first_row_only, &size);
	record = record_block_allocate(CurrentMemoryContext, size);
	records_write(layout, columns, &first_row_only, &size, &record);
	source_reset(aggregates);
	return record;
}

static void
make_groups(GroupLookup *lookup)
{
	MemoryContext caller = MemoryContextSwitchTo(lookup->source.context);
	ScanExecution *scan = lookup->scan;
	Instrumentation *instrument = scan->scope.node->instrument;
	uint64 rows_before = scan->rows_given;

	lookup->grouping = create_grouping(lookup);
	lookup->groups = keyed_rows_create(scan->rescan.correlations, &lookup->node->ss.ps);
	if (instrument != NULL)
		InstrStartNode(instrument);
	lookup->has_given_up = scan_speculate(scan, fill_groups, lookup) != NULL;
	if (instrument != NULL)
		InstrStopNode(instrument, (double) (scan->rows_given - rows_before));
	if (lookup->has_given_up)
	{
		source_reset(lookup->grouping);
		keyed_rows_clear(lookup->groups);
	}
	else
		lookup->empty_group = make_empty_group(lookup);
	MemoryContextSwitchTo(caller);
}

/* Makes them if that is now worth while. */
static bool
has_groups(GroupLookup *lookup)
{
	if (lookup->empty_group == NULL && !lookup->has_given_up && scan_should_speculate(lookup->scan))
	{
		lookup->has_given_up = !rescan_can_recover(&lookup->scan->rescan, lookup->scan->table);
		if (!lookup->has_given_up)
			make_groups(lookup);
	}
	return lookup->empty_group != NULL;
}

static Selection *
next_answer(Source *source)
{
	GroupLookup *lookup = (GroupLookup *) source;
	bool is_first = !lookup->has_started;

	lookup->has_started = true;
	if (is_first && has_groups(lookup))
		lookup_find_first(lookup->groups->lookup, keyed_rows_sought(lookup->groups),
						  &first_row_only, lookup->empty_group, &lookup->record);
	if (lookup->record == NULL)
		return source_next(lookup->one_run);
	return is_first ? select_first_rows(&lookup->row, 1) : NULL;
}

static const ValueVector *
answer_column(Source *source, int column)
{
	GroupLookup *lookup = (GroupLookup *) source;

	if (lookup->record == NULL)
		return source_column(lookup->one_run, column);
	records_read(lookup_layout(lookup->groups->lookup), count_keys(lookup) + column,
				 &lookup->record, source->rows, source_vector(source, column));
	return source_vector(source, column);
}

static void
reset_answer(Source *source)
{
	GroupLookup *lookup = (GroupLookup *) source;

	if (lookup->has_started && lookup->record == NULL)
		source_reset(lookup->one_run);
	lookup->has_started = false;
	lookup->record = NULL;
}

GroupLookup *
group_lookup_create(CustomScanState *node, Source *input, const GroupingPlan *plan,
					Workspace *workspace, ExprScope *scope)
{
	static const SourceMethods methods = {next_answer, answer_column, NULL, reset_answer};
	GroupLookup *lookup = palloc0(sizeof(GroupLookup));

	/* The rest is for the groups that are waiting to be kept. */
	workspace->limit -= workspace->limit / 4;
	lookup->one_run =
		grouping_create(input, &(GroupingPlan){.outputs = plan->outputs}, workspace, scope);
	source_init(&lookup->source, &methods, lookup->one_run->types);
	lookup->node = node;
	lookup->scan = scan_execution_of(linitial(node->custom_ps));
	lookup->plan = *plan;
	lookup->workspace = workspace;
	lookup->scope = scope;
	lookup->has_given_up = !scan_depends_on_keys_alone(lookup->scan) || !can_group(lookup);
	return lookup;
}

Source *
group_lookup_source(GroupLookup *lookup)
{
	return &lookup->source;
}

const KeyedRows *
group_lookup_groups(const GroupLookup *lookup)
{
	return lookup->empty_group != NULL && lookup->scan->shows_counts ? lookup->groups : NULL;
}

void
group_lookup_end(GroupLookup *lookup)
{
	if (lookup->groups != NULL)
		keyed_rows_clear(lookup->groups);
}
