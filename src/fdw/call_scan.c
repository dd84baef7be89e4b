/*
 * call_scan.c
 *		The table and the files of a scan that stands for a call of csv_spark_read or csv_spark_parse.
 */
#include "postgres.h"

#include "catalog/objectaccess.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type_d.h"
#include "executor/executor.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "fdw/call_scan.h"
#include "query/correlation.h"
#include "query/row_program.h"

struct CallScan
{
	FuncExpr *expr;
	ReadForm form;
	TupleDesc row_type;
	Table *blank_table;
	List *arguments; /* ExprStates */
	PlanState *parent;
};

TupleDesc
call_row_type(FuncExpr *expr, const RangeTblFunction *columns)
{
	TupleDesc row_type;

	if (expr->funcresulttype == RECORDOID && columns->funccolnames != NIL)
		return BuildDescFromLists(columns->funccolnames, columns->funccoltypes,
								  columns->funccoltypmods, columns->funccolcollations);
	if (get_expr_result_type((Node *) expr, NULL, &row_type) != TYPEFUNC_COMPOSITE)
		return NULL;
	return row_type;
}

/* A plan holds no lock on the type, so it may have missed a change. */
TupleDesc
planned_row_type(FuncExpr *expr, const RangeTblFunction *columns)
{
	TupleDesc row_type = call_row_type(expr, columns);
	const List *planned_types = columns->funccoltypes;
	bool is_same = row_type->natts == list_length(planned_types);

	for (int i = 0; is_same && i < row_type->natts; i++)
		is_same = TupleDescAttr(row_type, i)->atttypid == list_nth_oid(planned_types, i);
	if (!is_same)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("type %s has changed since the query was planned",
					   format_type_be(row_type->tdtypeid)));
	return BlessTupleDesc(row_type);
}

CallScan *
call_scan_begin(FuncExpr *expr, const RangeTblFunction *columns, PlanState *parent)
{
	CallScan *call = palloc(sizeof(CallScan));

	check_right_to_execute(expr->funcid, OBJECT_FUNCTION);
	call->expr = expr;
	call->form = read_form_of(expr->funcid);
	if (call->form == READ_NONE)
		elog(ERROR, "function %u has changed since the query was planned", expr->funcid);
	call->row_type = planned_row_type(expr, columns);
	call->blank_table = table_of_columns(call->row_type);
	call->arguments = ExecInitExprList(expr->args, parent);
	call->parent = parent;
	return call;
}

Table *
call_scan_blank_table(const CallScan *call)
{
	return call->blank_table;
}

ReadInput
call_scan_open(const CallScan *call)
{
	NullableDatum *values = palloc(list_length(call->arguments) * sizeof(NullableDatum));
	ListCell *cell;

	foreach (cell, call->arguments)
	{
		NullableDatum *value = &values[foreach_current_index(cell)];

		value->value = ExecEvalExpr(lfirst(cell), call->parent->ps_ExprContext, &value->isnull);
	}
	return read_input_open(call->form, call->row_type, values);
}

bool
call_scan_is_outdated(const CallScan *call)
{
	const Bitmapset *changed = call->parent->chgParam;

	return bms_overlap(changed, pull_paramids((Expr *) call->expr)) ||
		   (changed != NULL && contain_subplans((Node *) call->expr));
}

List *
call_scan_identity(const CallScan *call)
{
	List *identity = list_make1(call->expr);

	if (call->form == READ_CONTENT_ARGUMENT || has_executor_params((Node *) call->expr) ||
		contain_mutable_functions((Node *) call->expr->args))
		return NIL;
	for (int i = 0; i < call->row_type->natts; i++)
		identity =
			lappend(identity, makeString(NameStr(TupleDescAttr(call->row_type, i)->attname)));
	return identity;
}

const char *
call_scan_path(const CallScan *call)
{
	const Const *path = list_nth(call->expr->args, call->form == READ_AS_ROW_TYPE);

	if (call->form == READ_CONTENT_ARGUMENT || !IsA(path, Const) || path->constisnull)
		return NULL;
	return TextDatumGetCString(path->constvalue);
}

void
call_scan_form_row(const CallScan *call, TupleTableSlot *slot)
{
	HeapTuple row = heap_form_tuple(call->row_type, slot->tts_values, slot->tts_isnull);

	slot->tts_values[call->row_type->natts] = HeapTupleGetDatum(row);
	slot->tts_isnull[call->row_type->natts] = false;
}
