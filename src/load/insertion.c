/*
 * insertion.c
 *		Runs an INSERT ... SELECT over rows that the load reads itself.
 *
 * The statement is planned over a named tuplestore, as a trigger's transition table is.  Where the
 * plan takes each row once, a custom scan stands in for that, and no row is stored.  The scan
 * offers each row to destinations.c first, and hands the statement only those that are left.
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/executor.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "nodes/extensible.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteManip.h"
#include "utils/lsyscache.h"
#include "utils/plancache.h"
#include "utils/snapmgr.h"

#include "compat.h"
#include "load/destinations.h"
#include "load/insertion.h"
#include "load/target_tables.h"

struct Insertion
{
	const char *sql;
	RowHandling handling;
	EphemeralNamedRelationData relation;
	SPIPlanPtr plan;
	PlannedStmt *streaming_plan; /* NULL if the rows must be stored */
};

typedef struct RowsScanState
{
	CustomScanState base;
	const Insertion *insertion;
	SourceRows *rows;
	Destinations *destinations;
	bool is_at_end; /* of the file */
} RowsScanState;

static TupleTableSlot *
fetch_row(ScanState *node)
{
	source_rows_next(((RowsScanState *) node)->rows, node->ss_ScanTupleSlot);
	return node->ss_ScanTupleSlot;
}

/* NULL after the last. */
static TupleTableSlot *
next_row_for_statement(RowsScanState *state)
{
	TupleTableSlot *released = state->base.ss.ps.ps_ResultTupleSlot;

	while (!destinations_release(state->destinations, state->is_at_end, released))
	{
		TupleTableSlot *row;

		if (state->is_at_end)
			return NULL;
		if (source_rows_batch_is_spent(state->rows))
			destinations_flush(state->destinations);

		/* An INSERT rechecks no rows. */
		row = ExecScan(&state->base.ss, fetch_row, NULL);
		state->is_at_end = TupIsNull(row);
		if (!state->is_at_end && !destinations_take(state->destinations, row))
			return row;
	}
	CHECK_FOR_INTERRUPTS();
	return released;
}

static TupleTableSlot *
exec_rows_scan(CustomScanState *node)
{
	RowsScanState *state = (RowsScanState *) node;
	TupleTableSlot *row = next_row_for_statement(state);

	/* One command may not update a row twice, and a later line must win. */
	if (state->insertion->handling.key != NIL)
	{
		CommandCounterIncrement();
		node->ss.ps.state->es_output_cid = GetCurrentCommandId(true);
	}
	return row;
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
plan_for_streaming(List *statements, Oid target_id, TupleDesc descriptor)
{
	PlannedStmt *statement;
	Plan *input;

	if (list_length(statements) != 1)
		return NULL;
	statement = copyObject(linitial_node(PlannedStmt, statements));
	if (statement->commandType != CMD_INSERT || statement->hasReturning ||
		rt_fetch(linitial_int(statement->resultRelations), statement->rtable)->relid != target_id)
		return NULL;
	input = outerPlan(statement->planTree);
	if (!IsA(input, NamedTuplestoreScan) || input->qual != NIL)
		return NULL;
	outerPlan(statement->planTree) = rows_scan_in_place_of((Scan *) input, descriptor);
	return statement;
}

Insertion *
insertion_prepare(const char *sql, Oid target_id, TupleDesc descriptor, List *key, bool screens)
{
	Insertion *insertion = palloc0(sizeof(Insertion));
	CachedPlan *planned;
	const Plan *top;

	insertion->sql = sql;
	insertion->relation.md = (EphemeralNamedRelationMetadataData){
		.name = ROWS_NAME, .tupdesc = descriptor, .enrtype = ENR_NAMED_TUPLESTORE, .enrtuples = -1};
	SPI_register_relation(&insertion->relation);
	insertion->plan = SPI_prepare(insertion->sql, 0, NULL);

	planned = SPI_plan_get_cached_plan(insertion->plan);
	insertion->streaming_plan = plan_for_streaming(planned->stmt_list, target_id, descriptor);
	ReleaseCachedPlan(planned, NULL);
	if (insertion->streaming_plan == NULL)
		return insertion;

	/* A partition's trigger may yet mend a row. */
	insertion->handling.screens = screens;
	insertion->handling.screens_before_routing =
		screens && get_rel_relkind(target_id) == RELKIND_PARTITIONED_TABLE &&
		!any_has_before_insert_triggers(tables_of_target(target_id));

	/* As in COPY: a volatile default may look at the rows before its own. */
	top = insertion->streaming_plan->planTree;
	insertion->handling.may_batch =
		!contain_volatile_functions_not_nextval((Node *) outerPlan(top)->targetlist);
	if (((const ModifyTable *) top)->onConflictAction == ONCONFLICT_UPDATE)
		insertion->handling.key = key;
	return insertion;
}

static int64
run_streaming(const Insertion *insertion, SourceRows *rows)
{
	QueryDesc *query;
	RowsScanState *scan;
	bool has_key = insertion->handling.key != NIL;
	int64 updated;

	CommandCounterIncrement();
	PushActiveSnapshot(GetTransactionSnapshot());
	query =
		CreateQueryDesc(insertion->streaming_plan, insertion->sql, GetActiveSnapshot(),
						InvalidSnapshot, None_Receiver, NULL, NULL, has_key ? INSTRUMENT_ROWS : 0);
	ExecutorStart(query, 0);
	scan = (RowsScanState *) outerPlanState(query->planstate);
	scan->insertion = insertion;
	scan->rows = rows;
	scan->destinations =
		destinations_create((ModifyTableState *) query->planstate, rows, insertion->handling);
	compat_executor_run(query);
	updated = destinations_end(scan->destinations);

	/* What EXPLAIN shows as conflicting tuples. */
	if (has_key)
		updated += (int64) query->planstate->instrument->ntuples2;
	ExecutorFinish(query);
	ExecutorEnd(query);
	FreeQueryDesc(query);
	PopActiveSnapshot();
	CommandCounterIncrement();
	return updated;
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

int64
insertion_run(Insertion *insertion, SourceRows *rows)
{
	if (insertion->streaming_plan != NULL)
		return run_streaming(insertion, rows);
	run_stored(insertion, rows);
	return 0;
}
