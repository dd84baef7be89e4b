/*
 * streamed_call.c
 *		Runs a function in FROM only as far as its rows are asked for.
 *
 * The server's Function Scan stores all rows before it returns one.  This node calls the function
 * as a select list does, so that LIMIT stops it.  It is for the calls that cannot be a foreign
 * scan: those of csv_spark_lines, and those WITH ORDINALITY.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type_d.h"
#include "executor/executor.h"
#include "nodes/extensible.h"
#include "optimizer/restrictinfo.h"
#include "utils/memutils.h"

#include "fdw/call_scan.h"
#include "fdw/streamed_call.h"

#define NODE_NAME "CSV Function"

typedef struct StreamedCall
{
	CustomScanState node;
	SetExprState *function;
	MemoryContext arguments;
	TupleDesc row_type;
	int64 row_count;
	bool has_ended;
} StreamedCall;

static void
begin_call(CustomScanState *node, EState *estate, int eflags)
{
	StreamedCall *call = (StreamedCall *) node;
	CustomScan *plan = (CustomScan *) node->ss.ps.plan;
	FuncExpr *expr = linitial(plan->custom_exprs);

	call->row_type = planned_row_type(expr, linitial(plan->custom_private));
	call->function =
		ExecInitFunctionResultSet((Expr *) expr, node->ss.ps.ps_ExprContext, &node->ss.ps);
	call->function->funcResultDesc = call->row_type;
	call->arguments =
		AllocSetContextCreate(CurrentMemoryContext, "CSV call arguments", ALLOCSET_SMALL_SIZES);
}

static TupleTableSlot *
next_row(ScanState *node)
{
	StreamedCall *call = (StreamedCall *) node;
	TupleTableSlot *slot = ExecClearTuple(node->ss_ScanTupleSlot);
	int last = call->row_type->natts;
	ExprDoneCond progress = ExprEndResult;
	HeapTupleData tuple = {0};
	Datum row = (Datum) 0;
	bool isnull;

	if (!call->has_ended)
	{
		ExprContext *context = node->ps.ps_ExprContext;
		MemoryContext caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);

		if (call->row_count == 0)
			MemoryContextReset(call->arguments);
		row =
			ExecMakeFunctionResultSet(call->function, context, call->arguments, &isnull, &progress);
		MemoryContextSwitchTo(caller);
	}
	call->has_ended = progress == ExprEndResult;
	if (call->has_ended)
		return slot;

	tuple.t_data = DatumGetHeapTupleHeader(row);
	tuple.t_len = HeapTupleHeaderGetDatumLength(tuple.t_data);
	heap_deform_tuple(&tuple, call->row_type, slot->tts_values, slot->tts_isnull);
	call->row_count++;

	/* One more column is the ordinality or the whole row. */
	if (slot->tts_tupleDescriptor->natts > last)
	{
		bool is_count = TupleDescAttr(slot->tts_tupleDescriptor, last)->atttypid == INT8OID;

		slot->tts_values[last] = is_count ? Int64GetDatum(call->row_count) : row;
		slot->tts_isnull[last] = false;
	}
	return ExecStoreVirtualTuple(slot);
}

/* A node without a relation is asked for its next row in this way while a row is rechecked. */
static bool
recheck_row(ScanState *node, TupleTableSlot *slot)
{
	return !TupIsNull(next_row(node));
}

static TupleTableSlot *
run_call(CustomScanState *node)
{
	return ExecScan(&node->ss, next_row, recheck_row);
}

/* The server has already ended the function's run, through its expression context. */
static void
restart_call(CustomScanState *node)
{
	StreamedCall *call = (StreamedCall *) node;

	call->row_count = 0;
	call->has_ended = false;
	ExecScanReScan(&node->ss);
}

static void
end_call(CustomScanState *node)
{
}

static const CustomExecMethods execution_methods = {
	.CustomName = NODE_NAME,
	.BeginCustomScan = begin_call,
	.ExecCustomScan = run_call,
	.ReScanCustomScan = restart_call,
	.EndCustomScan = end_call,
};

static Node *
create_state(CustomScan *plan)
{
	CustomScanState *node = (CustomScanState *) newNode(sizeof(StreamedCall), T_CustomScanState);

	node->methods = &execution_methods;
	return (Node *) node;
}

static const CustomScanMethods plan_methods = {NODE_NAME, create_state};

static Plan *
create_call_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *tlist, List *clauses,
				 List *children)
{
	const CallInfo *call = linitial(path->custom_private);
	CustomScan *plan = makeNode(CustomScan);

	plan->scan.plan.targetlist = tlist;
	plan->scan.plan.qual = extract_actual_clauses(clauses, false);
	plan->flags = path->flags;
	plan->custom_exprs = list_make1(call->expr);
	plan->custom_private = list_make1(call->columns);
	plan->custom_scan_tlist = call->scan_tlist;
	plan->methods = &plan_methods;
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {NODE_NAME, create_call_plan};

Path *
streamed_call_path(const Path *function_scan, CallInfo *call)
{
	CustomPath *path = palloc0(sizeof(CustomPath));

	path->path = *function_scan;
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	path->flags = CUSTOMPATH_SUPPORT_PROJECTION;
	path->custom_private = list_make1(call);
	path->methods = &path_methods;
	return &path->path;
}

void
streamed_call_install(void)
{
	RegisterCustomScanMethods(&plan_methods);
}
