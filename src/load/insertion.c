/*
 * insertion.c
 *		Runs an INSERT ... SELECT over rows that the load reads itself.
 *
 * The statement is planned over a named tuplestore, as a trigger's transition table is.  Where the
 * plan takes each row once, a custom scan stands in for that, and no row is stored.
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/executor.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "nodes/extensible.h"
#include "nodes/makefuncs.h"
#include "rewrite/rewriteManip.h"
#include "utils/plancache.h"
#include "utils/snapmgr.h"

#include "compat.h"
#include "load/insertion.h"

#define ROWS_NAME "csv_spark_rows"

struct Insertion
{
	char *sql;
	EphemeralNamedRelationData relation;
	SPIPlanPtr plan;
	PlannedStmt *streaming_plan; /* NULL if the rows must be stored */
};

typedef struct RowsScanState
{
	CustomScanState base;
	SourceRows *rows;
} RowsScanState;

static TupleTableSlot *
fetch_row(ScanState *node)
{
	source_rows_next(((RowsScanState *) node)->rows, node->ss_ScanTupleSlot);
	return node->ss_ScanTupleSlot;
}

/* An INSERT rechecks no rows. */
static TupleTableSlot *
exec_rows_scan(CustomScanState *node)
{
	return ExecScan(&node->ss, fetch_row, NULL);
}

/* insertion_run gives the scan its rows, and its caller ends them. */
static void
begin_rows_scan(CustomScanState *node, EState *estate, int eflags)
{
}

static void
end_rows_scan(CustomScanState *node)
{
}

static Node *
create_rows_scan_state(CustomScan *plan)
{
	static const CustomExecMethods methods = {.CustomName = ROWS_NAME,
											  .BeginCustomScan = begin_rows_scan,
											  .ExecCustomScan = exec_rows_scan,
											  .EndCustomScan = end_rows_scan};
	RowsScanState *state = palloc0(sizeof(RowsScanState));

	NodeSetTag(state, T_CustomScanState);
	state->base.methods = &methods;
	return (Node *) state;
}

static Plan *
rows_scan_in_place_of(const Scan *stored, TupleDesc descriptor)
{
	static const CustomScanMethods methods = {ROWS_NAME, create_rows_scan_state};
	CustomScan *scan = makeNode(CustomScan);
	int varno = (int) stored->scanrelid;

	scan->scan.plan = stored->plan;
	NodeSetTag(scan, T_CustomScan);
	scan->methods = &methods;
	scan->custom_relids = bms_make_singleton(varno);
	for (int i = 0; i < descriptor->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(descriptor, i);
		Var *var = makeVar(varno, column->attnum, column->atttypid, column->atttypmod,
						   column->attcollation, 0);

		scan->custom_scan_tlist = lappend(
			scan->custom_scan_tlist, makeTargetEntry((Expr *) var, column->attnum, NULL, false));
	}
	ChangeVarNodes((Node *) scan->scan.plan.targetlist, varno, INDEX_VAR, 0);
	return &scan->scan.plan;
}

/* NULL if a rule on the target has made anything else of the statement, which may read rows twice. */
static PlannedStmt *
plan_for_streaming(List *statements, TupleDesc descriptor)
{
	PlannedStmt *statement;
	Plan *input;

	if (list_length(statements) != 1)
		return NULL;
	statement = copyObject(linitial_node(PlannedStmt, statements));
	if (statement->commandType != CMD_INSERT || statement->hasReturning ||
		((ModifyTable *) statement->planTree)->onConflictAction != ONCONFLICT_NONE)
		return NULL;
	input = outerPlan(statement->planTree);
	if (!IsA(input, NamedTuplestoreScan) || input->qual != NIL)
		return NULL;
	outerPlan(statement->planTree) = rows_scan_in_place_of((Scan *) input, descriptor);
	return statement;
}

Insertion *
insertion_prepare(const char *insert_select, TupleDesc descriptor)
{
	Insertion *insertion = palloc0(sizeof(Insertion));
	CachedPlan *planned;

	insertion->sql = psprintf("%s FROM " ROWS_NAME, insert_select);
	insertion->relation.md = (EphemeralNamedRelationMetadataData){
		.name = ROWS_NAME, .tupdesc = descriptor, .enrtype = ENR_NAMED_TUPLESTORE, .enrtuples = -1};
	SPI_register_relation(&insertion->relation);
	insertion->plan = SPI_prepare(insertion->sql, 0, NULL);

	planned = SPI_plan_get_cached_plan(insertion->plan);
	insertion->streaming_plan = plan_for_streaming(planned->stmt_list, descriptor);
	ReleaseCachedPlan(planned, NULL);
	return insertion;
}

static void
run_streaming(const Insertion *insertion, SourceRows *rows)
{
	QueryDesc *query;

	CommandCounterIncrement();
	PushActiveSnapshot(GetTransactionSnapshot());
	query = CreateQueryDesc(insertion->streaming_plan, insertion->sql, GetActiveSnapshot(),
							InvalidSnapshot, None_Receiver, NULL, NULL, 0);
	ExecutorStart(query, 0);
	((RowsScanState *) outerPlanState(query->planstate))->rows = rows;
	compat_executor_run(query);
	ExecutorFinish(query);
	ExecutorEnd(query);
	FreeQueryDesc(query);
	PopActiveSnapshot();
	CommandCounterIncrement();
}

static void
run_stored(Insertion *insertion, SourceRows *rows)
{
	TupleTableSlot *slot = MakeSingleTupleTableSlot(insertion->relation.md.tupdesc, &TTSOpsVirtual);
	Tuplestorestate *store = tuplestore_begin_heap(false, false, work_mem);

	while (source_rows_next(rows, slot))
		tuplestore_puttupleslot(store, slot);
	insertion->relation.reldata = store;
	SPI_execute_plan(insertion->plan, NULL, NULL, false, 0);
	tuplestore_end(store);
	ExecDropSingleTupleTableSlot(slot);
}

void
insertion_run(Insertion *insertion, SourceRows *rows)
{
	if (insertion->streaming_plan != NULL)
		run_streaming(insertion, rows);
	else
		run_stored(insertion, rows);
}
