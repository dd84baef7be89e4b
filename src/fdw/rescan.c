/*
 * rescan.c
 *		Spares a scan that runs many times from reading its files each time.
 *
 * Nobody can tell how often a scan will run, and a pass may be short, thanks to a LIMIT or to
 * pruning.  So the scan reads its files in the ordinary way until that has cost as much as reading
 * them all, which is mostly one pass.  Then it reads them once more, and keeps the rows.
 *
 * That pass meets rows that no run might have asked for, so its errors are not the query's.  If it
 * fails, the scan goes on in the ordinary way, and fails only if a run reaches the same row.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "errors/survivable.h"
#include "fdw/rescan.h"
#include "query/expression.h"
#include "query/projection.h"

/* As so many bytes to read: to open a file, and to decide whether to. */
#define OPENING_COST 4096
#define CHOOSING_COST 128

#define PASSES_BEFORE_WARNING 100

/*
 * May it see rows that an earlier condition would have removed?  Not if it could reveal them, or
 * fail beyond recovery.  To hash a column with the server's own functions does neither.
 */
static bool
may_go_ahead(const ScanPlan *plan, Expr *condition, const Correlation *correlation)
{
	bool is_secure = list_member(plan->file_conditions, condition);
	bool is_plain = !expression_may_hold_resources((Node *) condition);

	if (correlation != NULL && is_plain_column(correlation->own))
		return is_secure || is_plain;
	return is_secure && is_plain;
}

void
rescan_init(Rescan *rescan, const ScanPlan *plan, ExprScope *scope)
{
	bool has_varying = false;
	ListCell *cell;

	*rescan = (Rescan){plan, scope, palloc(list_length(plan->conditions) * sizeof(ConditionStage))};
	foreach (cell, plan->conditions)
	{
		Expr *condition = lfirst(cell);
		bool varies = has_executor_params((Node *) condition);
		Correlation *correlation = varies ? correlation_of(condition) : NULL;
		ConditionStage stage = correlation != NULL ? CONDITION_KEY : CONDITION_FIXED;

		if ((varies && correlation == NULL) ||
			(has_varying && !may_go_ahead(plan, condition, correlation)))
			stage = CONDITION_LATE;
		rescan->stages[foreach_current_index(cell)] = stage;
		if (stage == CONDITION_KEY)
			rescan->correlations = lappend(rescan->correlations, correlation);
		rescan->has_late_conditions |= stage == CONDITION_LATE;
		has_varying |= varies;
	}
}

static double
reading_cost(int64 files, int64 bytes)
{
	return (double) files * OPENING_COST + (double) bytes;
}

void
rescan_note_start(Rescan *rescan, const Table *table, FileChoice choice)
{
	PassHistory *passes = &rescan->passes;

	passes->current_cost = reading_cost(choice.count, choice.bytes);
	if (++passes->count == PASSES_BEFORE_WARNING && passes->failure != NULL)
		ereport(WARNING, errmsg("%s is being read again for each outer row", table->label),
				errdetail("Its rows could not be kept: %s", passes->failure->message));
}

void
rescan_note_end(Rescan *rescan)
{
	rescan->passes.finished_cost += rescan->passes.current_cost;
}

bool
rescan_is_due(Rescan *rescan, FilePruner *pruner, const FileList *listing,
			  const ReaderCounts *counts)
{
	PassHistory *passes = &rescan->passes;

	if (passes->count == 0 || passes->failure != NULL || !rescan->plan->vectorize)
		return false;
	if (passes->whole_cost == 0)
	{
		FileChoice whole = pruner_choose_for_all_runs(pruner, listing);

		passes->whole_cost = Max(reading_cost(whole.count, whole.bytes), 1);
	}
	return Max(passes->finished_cost, reading_cost(counts->files, counts->bytes)) +
			   (double) passes->count * listing->count * CHOOSING_COST >=
		   passes->whole_cost;
}

static Bitmapset *
columns_to_keep(const Rescan *rescan)
{
	const ScanPlan *plan = rescan->plan;
	Bitmapset *columns = bms_copy(plan->outputs);
	ListCell *cell;

	foreach (cell, plan->conditions)
	{
		if (rescan->stages[foreach_current_index(cell)] == CONDITION_LATE)
			columns = bms_join(columns, columns_of(lfirst(cell)));
	}
	return columns;
}

/* A column that is a key is not kept twice. */
static void
prepare_keeping(Rescan *rescan, const Table *table, Source *rows)
{
	Bitmapset *columns = columns_to_keep(rescan);
	List *expressions = NIL;
	ListCell *cell;

	rescan->places = palloc(table->column_count * sizeof(int));
	foreach (cell, rescan->correlations)
	{
		Expr *own = ((Correlation *) lfirst(cell))->own;

		expressions = lappend(expressions, own);
		if (!IsA(own, Var))
			continue;
		rescan->places[((Var *) own)->varattno - 1] = foreach_current_index(cell);
		columns = bms_del_member(columns, ((Var *) own)->varattno - 1);
	}
	for (int i = -1; (i = bms_next_member(columns, i)) >= 0;)
	{
		rescan->places[i] = list_length(expressions);
		expressions = lappend(expressions, makeVar(0, (AttrNumber) (i + 1), table->columns[i].type,
												   -1, InvalidOid, 0));
	}
	rescan->to_keep = projection_create(rows, &(Projection){.columns = expressions}, rescan->scope);
	rescan->kept = keyed_rows_create(rescan->correlations, rescan->scope->node);
}

void
rescan_keep(Rescan *rescan, const Table *table, Source *rows)
{
	if (rescan->kept == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(rescan->scope->node->state->es_query_cxt);

		prepare_keeping(rescan, table, rows);
		MemoryContextSwitchTo(caller);
	}

	/* Most of a file is usually in other columns. */
	keyed_rows_fill(rescan->kept, rescan->to_keep, rescan->plan->estimated_bytes / 4);
}

bool
table_may_run_user_code(const Table *table)
{
	const TupleConstr *constraints = table->descriptor->constr;

	for (int i = 0; i < table->column_count; i++)
	{
		const TableColumn *column = &table->columns[i];
		Var *value = makeVar(0, 1, column->type, -1, InvalidOid, 0);

		if (DomainHasConstraints(column->type) || expression_may_hold_resources((Node *) value) ||
			expression_may_hold_resources(column->generator))
			return true;
	}
	for (int i = 0; constraints != NULL && i < constraints->num_check; i++)
	{
		if (expression_may_hold_resources(stringToNode(constraints->check[i].ccbin)))
			return true;
	}
	return false;
}

bool
rescan_can_recover(const Rescan *rescan, const Table *table)
{
	ListCell *cell;

	foreach (cell, rescan->plan->conditions)
	{
		if (rescan->stages[foreach_current_index(cell)] != CONDITION_LATE &&
			expression_may_hold_resources(lfirst(cell)))
			return false;
	}
	return !table_may_run_user_code(table);
}

/* A lack of memory or of disk is the query's own trouble. */
bool
speculation_may_drop(const ErrorData *error)
{
	return error->sqlerrcode != ERRCODE_INTERNAL_ERROR &&
		   ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_INSUFFICIENT_RESOURCES;
}

void
rescan_forget(Rescan *rescan)
{
	if (rescan->kept != NULL)
		keyed_rows_clear(rescan->kept);
	rescan->passes = (PassHistory){0};
}
