/*
 * speculation.c
 *		Runs a grouping whose errors may not be the query's.
 *
 * The grouping that stands for a correlated subquery meets rows that no outer row might ask for.  So
 * its error is dropped, and the join above is told, which then has the subquery itself run.
 *
 * In a parallel plan, the process that fails leaves every place where the others would wait for it.
 * They go on without its rows, and so it signals first that their groups are worthless.
 */
#include "postgres.h"

#include "executor/instrument.h"
#include "nodes/nodeFuncs.h"

#include "errors/catch.h"
#include "errors/survivable.h"
#include "fdw/executor.h"
#include "fdw/operator/speculation.h"
#include "query/records/signals.h"
#include "query/selection.h"

#define HAS_FAILED 0x01

typedef struct Speculation
{
	Source source;
	PlanState *node;
	Source *groups;
	int key_count;
	Signals signals;
	bool has_ended;
	Selection row;
} Speculation;

static void
fetch_groups(void *groups)
{
	if (source_next(groups) != NULL)
		source_first_columns(groups, list_length(((Source *) groups)->types));
}

/* Of the server's nodes, only these are known to hold nothing, and to keep nobody waiting. */
static bool
is_harmless(const Plan *plan)
{
	if (IsA(plan, NestLoop))
		return !expression_may_hold_resources((Node *) ((const Join *) plan)->joinqual);
	return IsA(plan, Result) || IsA(plan, SubqueryScan) || IsA(plan, Material) ||
		   IsA(plan, Memoize) || IsA(plan, Sort) || IsA(plan, Unique);
}

static bool
is_unfit_to_go_on(PlanState *node, void *context)
{
	const ScanExecution *scan = scan_execution_of(node);
	List *expressions = list_make2(node->plan->targetlist, node->plan->qual);

	if (scan != NULL)
		expressions = lappend(expressions, scan->plan.conditions);
	else if (is_operator_plan(node->plan))
		expressions = lappend(expressions, ((OperatorState *) node)->plan.conditions);
	else if (!is_harmless(node->plan))
		return true;
	return expression_may_hold_resources((Node *) expressions) ||
		   (scan != NULL && table_may_run_user_code(scan->table)) ||
		   planstate_tree_walker(node, is_unfit_to_go_on, context);
}

/* An operator's reset does not reach past its own inputs. */
static bool
abandon(PlanState *node, void *context)
{
	if (node->instrument != NULL && !INSTR_TIME_IS_ZERO(node->instrument->starttime))
		InstrStopNode(node->instrument, 0);
	if (scan_execution_of(node) != NULL)
		scan_abandon(scan_execution_of(node));
	else if (is_operator_plan(node->plan))
		source_reset(((OperatorState *) node)->batches);
	return planstate_tree_walker(node, abandon, context);
}

static Selection *
next_groups(Source *source)
{
	Speculation *speculation = (Speculation *) source;
	Source *groups = speculation->groups;
	ErrorData *error;

	if (speculation->has_ended)
		return NULL;
	if ((error = catch_error(fetch_groups, groups)) != NULL)
	{
		if (!speculation_may_drop(error) || is_unfit_to_go_on(speculation->node, NULL))
			ReThrowError(error);
		signals_set(&speculation->signals, HAS_FAILED);
		planstate_tree_walker(speculation->node, abandon, NULL);
		source_reset(groups);
	}
	speculation->has_ended = signals_get(&speculation->signals) != 0;
	if (speculation->has_ended)
		return select_first_rows(&speculation->row, 1);
	for (int key = 0; groups->rows != NULL && key < speculation->key_count; key++)
		rows_with_values(source_column(groups, key), groups->rows, groups->rows);
	return groups->rows;
}

static const ValueVector *
group_column(Source *source, int column)
{
	Speculation *speculation = (Speculation *) source;

	return speculation->has_ended ? vector_of_nulls(list_nth_oid(source->types, column))
								  : source_column(speculation->groups, column);
}

static bool
pass_filter_on(Source *source, const struct KeyFilter *filter, List *columns)
{
	return source_offer_filter(((Speculation *) source)->groups, filter, columns);
}

static void
reset_speculation(Source *source)
{
	Speculation *speculation = (Speculation *) source;

	source_reset(speculation->groups);
	speculation->signals.own = 0;
	speculation->has_ended = false;
}

Source *
speculation_create(OperatorState *state, Source *groups)
{
	static const SourceMethods methods = {next_groups, group_column, pass_filter_on,
										  reset_speculation};
	Speculation *speculation = palloc0(sizeof(Speculation));

	source_init(&speculation->source, &methods, groups->types);
	speculation->node = &state->node.ss.ps;
	speculation->groups = groups;
	speculation->key_count = list_length(state->plan.operators);
	speculation->signals = signals_create(state->workspace);
	return &speculation->source;
}
