/*
 * constraints.c
 *		Evaluates a table's CHECK constraints over column vectors.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "optimizer/optimizer.h"

#include "scan/constraints.h"

static ExprContext *
create_context(const Table *table)
{
	ExprContext *context = CreateStandaloneExprContext();
	TupleTableSlot *slot = MakeSingleTupleTableSlot(table->descriptor, &TTSOpsVirtual);

	ExecStoreAllNullTuple(slot);
	slot->tts_tableOid = table->settings->table_id;
	context->ecxt_scantuple = slot;
	return context;
}

List *
constraints_within(const Table *table, const Bitmapset *columns)
{
	const TupleConstr *constraints = table->descriptor->constr;
	ExprContext *context = NULL;
	List *checks = NIL;

	for (int i = 0; constraints != NULL && i < constraints->num_check; i++)
	{
		Node *expr = stringToNode(constraints->check[i].ccbin);
		CheckConstraint *check = palloc(sizeof(CheckConstraint));

		/* NOT VALID says that rows may break it, and the planner does not rely on it. */
		check->columns = columns_in(expr, 1, table->column_count);
		if (!constraints->check[i].ccvalid || !bms_is_subset(check->columns, columns))
			continue;

		if (context == NULL)
			context = create_context(table);
		check->name = pstrdup(constraints->check[i].ccname);
		check->state = ExecInitExpr(expression_planner((Expr *) expr), NULL);
		check->context = context;
		checks = lappend(checks, check);
	}
	return checks;
}

bool
constraint_holds(const CheckConstraint *check, ValueVector *const *vectors, int row)
{
	TupleTableSlot *slot = check->context->ecxt_scantuple;
	MemoryContext caller;
	int column = -1;
	bool isnull;
	Datum result;

	ResetExprContext(check->context);
	caller = MemoryContextSwitchTo(check->context->ecxt_per_tuple_memory);
	while ((column = bms_next_member(check->columns, column)) >= 0)
	{
		slot->tts_isnull[column] = vectors[column] == NULL || vectors[column]->nulls[row];
		if (!slot->tts_isnull[column])
			slot->tts_values[column] = vector_datum(vectors[column], row);
	}
	result = ExecEvalExpr(check->state, check->context, &isnull);
	MemoryContextSwitchTo(caller);
	return isnull || DatumGetBool(result);
}
