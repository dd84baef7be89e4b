/*
 * bulk_statements.c
 *		Lets the statements that fill a table from our scans and operators write it in batches.
 *
 * Those are INSERT ... SELECT, CREATE TABLE AS, and what fills a materialized view.  The server plans
 * and starts them as ever.  If the rows are then to be had as vectors, a stand-in for the node that
 * gives them writes them itself, as a load does.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/tlist.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "compat.h"
#include "fdw/bulk_statements.h"
#include "fdw/operator/node_source.h"
#include "insert/destinations.h"
#include "insert/heap_tuples.h"
#include "insert/heap_writer.h"
#include "insert/stand_in.h"
#include "fdw/plan/scan_info.h"

/* What is changed in a statement for as long as it runs. */
typedef struct Takeover
{
	QueryDesc *query;
	PlanState **place; /* where the stand-in is; NULL if there is none */
	Source *rows;
	RowBlame blame;
	Destinations *destinations; /* of an INSERT */
} Takeover;

/*
 * How the server's receivers for a new table and for a refreshed view both start, in createas.c and
 * matview.c, which keep that private.
 */
typedef struct TableReceiver
{
	DestReceiver base;
	union
	{
		IntoClause *into;
		Oid transient_id;
	};
	Relation table;
} TableReceiver;

static ExecutorRun_hook_type next_executor_run = NULL;

/* A default such as nextval has no vector form, and a batch of computed texts might not fit in memory. */
static bool
is_computed_by_rows(Node *expr)
{
	Oid type = exprType(expr);

	if (IsA(expr, Var) || contain_subplans(expr))
		return false;
	return contain_volatile_functions(expr) || (get_typlen(type) < 0 && type != NUMERICOID);
}

/* Adds it to the columns that the node is asked for, and returns a Var for that column. */
static Node *
ask_for(Node *expr, List **asked)
{
	*asked = lappend(*asked, expr);
	return (Node *) makeVar(INDEX_VAR, (AttrNumber) list_length(*asked), exprType(expr),
							exprTypmod(expr), exprCollation(expr), 0);
}

static Node *
ask_for_vars(Node *node, void *asked)
{
	if (node != NULL && IsA(node, Var))
		return ask_for(node, asked);
	return expression_tree_mutator(node, ask_for_vars, asked);
}

/* A walker.  An operator's inputs and a subquery may still be running when the first rows are written. */
static bool
plan_may_see_earlier_rows(PlanState *node, void *context)
{
	Plan *plan = node->plan;
	List *own = NIL;

	if (IsA(plan, NestLoop) || IsA(plan, MergeJoin) || IsA(plan, HashJoin))
		own = ((Join *) plan)->joinqual;
	else if (IsA(plan, CustomScan))
		own = ((CustomScan *) plan)->custom_exprs;
	else if (IsA(plan, FunctionScan))
		own = ((FunctionScan *) plan)->functions;
	else if (IsA(plan, ValuesScan))
		own = ((ValuesScan *) plan)->values_lists;
	else if (IsA(plan, Result))
		own = (List *) ((Result *) plan)->resconstantqual;
	return may_see_earlier_rows((Node *) list_make3(plan->targetlist, plan->qual, own)) ||
		   planstate_tree_walker(node, plan_may_see_earlier_rows, context);
}

/* NULL unless the node's rows are to be had as vectors. */
static Source *
rows_of(PlanState *node, RowBlame *blame)
{
	List *asked = NIL;
	List *columns = NIL;
	ListCell *cell;

	if (!node_is_all_vectors(node, NIL) || plan_may_see_earlier_rows(node, NULL))
		return NULL;
	foreach (cell, get_tlist_exprs(node->plan->targetlist, false))
	{
		Node *expr = lfirst(cell);

		if (is_computed_by_rows(expr))
			columns = lappend(columns, ask_for_vars(expr, &asked));
		else
			columns = lappend(columns, ask_for(expr, &asked));
	}
	if (!node_is_all_vectors(node, asked))
		return NULL;
	return target_rows_create(node_source_of_columns(node, asked), columns, node, false, blame);
}

/*
 * Not if an SQL function has altered the table since it made the plan, which the statement then reports.
 * The NULL for a dropped or generated column may be of any type, and a dropped column has none.
 */
static bool
fits_table(List *columns, Relation table)
{
	ListCell *cell;

	if (list_length(columns) != RelationGetNumberOfAttributes(table))
		return false;
	foreach (cell, columns)
	{
		Form_pg_attribute attribute =
			TupleDescAttr(RelationGetDescr(table), foreach_current_index(cell));
		TargetEntry *column = lfirst(cell);
		bool is_null = IsA(column->expr, Const) && ((Const *) column->expr)->constisnull;

		if (column->resjunk || !(is_null || exprType((Node *) column->expr) == attribute->atttypid))
			return false;
	}
	return true;
}

static bool
suits_batches(const ModifyTableState *statement)
{
	const ModifyTable *plan = (const ModifyTable *) statement->ps.plan;
	Relation table = statement->resultRelInfo->ri_RelationDesc;
	List *columns = outerPlan(plan)->targetlist;

	if (plan->operation != CMD_INSERT || plan->onConflictAction != ONCONFLICT_NONE ||
		plan->returningLists != NIL || statement_needs_every_row(statement) ||
		!fits_table(columns, table))
		return false;

	/* A partition is known only once a row is routed to it, too late if it calls currval. */
	if (statement->mt_partition_tuple_routing != NULL)
		return !contain_volatile_functions((Node *) columns);
	return is_heap_table(table) && !table_sees_earlier_rows(table);
}

static void
take_over_insert(Takeover *takeover, ModifyTableState *statement)
{
	PlanState *input = outerPlanState(statement);

	if (!node_is_all_vectors(input, NIL) || !suits_batches(statement) ||
		(takeover->rows = rows_of(input, &takeover->blame)) == NULL)
		return;
	takeover->destinations = destinations_create(
		statement, takeover->rows, (RowHandling){.blame = &takeover->blame, .may_batch = true});
	takeover->place = &outerPlanState(statement);
	*takeover->place = stand_in_for(input, destinations_feed, takeover->destinations);
}

/* A RowFeed.  The table is made only as the run starts.  It has no index, constraint or trigger. */
static TupleTableSlot *
fill_new_table(void *arg)
{
	Takeover *takeover = arg;
	const TableReceiver *receiver = (const TableReceiver *) takeover->query->dest;
	bool is_refresh = receiver->base.mydest == DestTransientRel;
	HeapTuple tuples[MAX_BATCH_ROWS];
	TupleFormer *former;
	HeapWriter *writer;
	TupleRun run;

	if (!is_heap_table(receiver->table))
		return ExecProcNode(outerPlanState(*takeover->place));
	former = tuple_former_create(takeover->rows, RelationGetDescr(receiver->table));
	writer = heap_writer_create(TABLE_INSERT_SKIP_FSM | (is_refresh ? TABLE_INSERT_FROZEN : 0));
	while ((run = tuple_former_next(former)).count > 0)
	{
		for (int i = 0; i < run.count; i++)
			tuples[i] = &run.tuples[i];
		heap_writer_write(writer, receiver->table, tuples, run.count, GetCurrentCommandId(true));
		takeover->query->estate->es_processed += run.count;
	}
	heap_writer_end(writer);
	return NULL;
}

static void
take_over(Takeover *takeover, QueryDesc *query)
{
	MemoryContext caller = MemoryContextSwitchTo(query->estate->es_query_cxt);

	if (IsA(query->planstate, ModifyTableState))
		take_over_insert(takeover, (ModifyTableState *) query->planstate);
	else if ((query->dest->mydest == DestIntoRel || query->dest->mydest == DestTransientRel) &&
			 (takeover->rows = rows_of(query->planstate, &takeover->blame)) != NULL)
	{
		takeover->place = &query->planstate;
		*takeover->place = stand_in_for(query->planstate, fill_new_table, takeover);
	}
	MemoryContextSwitchTo(caller);
}

static void
run_executor(COMPAT_RUN_PARAMETERS)
{
	Takeover takeover = {query};

	if (enable_pushdown && ScanDirectionIsForward(direction) && count == 0 &&
		!query->plannedstmt->hasModifyingCTE)
		take_over(&takeover, query);
	(next_executor_run ? next_executor_run : standard_ExecutorRun)(COMPAT_RUN_ARGUMENTS);
	if (takeover.place != NULL)
		*takeover.place = outerPlanState(*takeover.place);
	if (takeover.destinations != NULL)
		destinations_end(takeover.destinations);
}

void
bulk_statements_install(void)
{
	next_executor_run = ExecutorRun_hook;
	ExecutorRun_hook = run_executor;
}
