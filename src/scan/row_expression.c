/*
 * row_expression.c
 *		An expression from a table's definition, a CHECK or a generated column's, run on one row.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "errors/catch.h"
#include "scan/row_expression.h"

RowExpression *
row_expression_create(const Table *table, Node *expr)
{
	RowExpression *expression = palloc(sizeof(RowExpression));

	/* The copy marks no column as generated: the executor would refuse to read a virtual one. */
	TupleTableSlot *slot =
		MakeSingleTupleTableSlot(CreateTupleDescCopy(table->descriptor), &TTSOpsVirtual);

	expression->columns = columns_in(expr, 1, table->column_count);
	expression->expr = (Node *) expression_planner((Expr *) expr);
	expression->state = ExecInitExpr((Expr *) expression->expr, NULL);
	expression->context = CreateStandaloneExprContext();
	expression->context->ecxt_scantuple = ExecStoreAllNullTuple(slot);
	slot->tts_tableOid = table->settings->table_id;
	get_typlenbyval(exprType(expr), &expression->result_length, &expression->result_by_value);
	return expression;
}

void
row_expression_set(const RowExpression *expression, int column, Datum value, bool isnull)
{
	expression->context->ecxt_scantuple->tts_values[column] = value;
	expression->context->ecxt_scantuple->tts_isnull[column] = isnull;
}

void
row_expression_set_row(const RowExpression *expression, ValueVector *const *vectors, int row)
{
	MemoryContext caller = MemoryContextSwitchTo(expression->context->ecxt_per_tuple_memory);

	for (int column = -1; (column = bms_next_member(expression->columns, column)) >= 0;)
	{
		bool isnull = vectors[column] == NULL || vectors[column]->nulls[row];

		row_expression_set(expression, column,
						   isnull ? (Datum) 0 : vector_datum(vectors[column], row), isnull);
	}
	MemoryContextSwitchTo(caller);
}

Datum
row_expression_run(const RowExpression *expression, bool *isnull)
{
	Datum value = ExecEvalExprSwitchContext(expression->state, expression->context, isnull);

	if (!*isnull && expression->result_length == -1)
		value = PointerGetDatum(PG_DETOAST_DATUM_COPY(value));
	else if (!*isnull)
		value = datumCopy(value, expression->result_by_value, expression->result_length);
	ResetExprContext(expression->context);
	return value;
}

typedef struct ExpressionCall
{
	const RowExpression *expression;
	Datum value;
	bool isnull;
} ExpressionCall;

static void
call_expression(void *arg)
{
	ExpressionCall *call = arg;

	call->value = row_expression_run(call->expression, &call->isnull);
}

ErrorData *
row_expression_try(const RowExpression *expression, Datum *value, bool *isnull)
{
	ExpressionCall call = {expression};
	ErrorData *error = catch_error(call_expression, &call);

	if (error != NULL)
		ResetExprContext(expression->context);
	*value = call.value;
	*isnull = call.isnull || error != NULL;
	return error;
}
