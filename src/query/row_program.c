/*
 * row_program.c
 *		Any expression over vectors, run row by row by the server's executor.
 *
 * The inputs are put in a slot of the program's own, which the expression reads as an inner tuple.
 * A scan has no inner plan, so the executor assumes nothing about that slot.
 */
#include "postgres.h"

#include "catalog/objectaccess.h"
#include "catalog/pg_proc.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/acl.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "query/row_program.h"

struct RowProgram
{
	ExprState *state;
	ExprContext *econtext;
	int16 result_length;
	bool result_by_value;
};

static Node *
read_inputs_from_slot(Node *node, void *inputs)
{
	ListCell *cell;

	if (node == NULL)
		return NULL;
	foreach (cell, inputs)
		if (equal(node, lfirst(cell)))
			return (Node *) makeVar(INNER_VAR, (AttrNumber) (foreach_current_index(cell) + 1),
									exprType(node), exprTypmod(node), exprCollation(node), 0);
	return expression_tree_mutator(node, read_inputs_from_slot, inputs);
}

RowProgram *
row_program_create(Expr *expr, List *inputs, PlanState *parent)
{
	RowProgram *program = palloc(sizeof(RowProgram));
	TupleTableSlot *slot =
		ExecInitExtraTupleSlot(parent->state, ExecTypeFromExprList(inputs), &TTSOpsVirtual);

	program->state = ExecInitExpr((Expr *) read_inputs_from_slot((Node *) expr, inputs), parent);
	program->econtext = CreateExprContext(parent->state);
	program->econtext->ecxt_innertuple = ExecStoreAllNullTuple(slot);
	get_typlenbyval(exprType((Node *) expr), &program->result_length, &program->result_by_value);
	return program;
}

/* The result lasts until the next call, and is not toasted. */
static Datum
run_row(RowProgram *program, const ValueVector *const *inputs, int row, bool *isnull)
{
	ExprContext *econtext = program->econtext;
	TupleTableSlot *slot = econtext->ecxt_innertuple;
	MemoryContext caller = MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);
	Datum result;

	ResetExprContext(econtext);
	for (int i = 0; i < slot->tts_nvalid; i++)
	{
		slot->tts_isnull[i] = inputs[i]->has_nulls && inputs[i]->nulls[row];
		slot->tts_values[i] = slot->tts_isnull[i] ? (Datum) 0 : vector_datum(inputs[i], row);
	}
	result = ExecEvalExpr(program->state, econtext, isnull);
	if (!*isnull && program->result_length == -1)
		result = PointerGetDatum(PG_DETOAST_DATUM(result));
	MemoryContextSwitchTo(caller);
	return result;
}

void
row_program_run(RowProgram *program, const ValueVector *const *inputs, const Selection *rows,
				ValueVector *out)
{
	bool must_copy = !program->result_by_value && out->kind != VECTOR_TEXT;

	for (int i = 0; i < rows->count; i++)
	{
		bool isnull;
		Datum result;

		CHECK_FOR_INTERRUPTS();
		result = run_row(program, inputs, rows->rows[i], &isnull);
		if (must_copy && !isnull)
			result = datumCopy(result, false, program->result_length);
		vector_store(out, rows->rows[i], result, isnull);
	}
}

void
check_right_to_execute(Oid function, ObjectType kind)
{
	AclResult right = compat_function_aclcheck(function, GetUserId(), ACL_EXECUTE);

	if (right != ACLCHECK_OK)
		aclcheck_error(right, kind, get_func_name(function));
	InvokeFunctionExecuteHook(function);
}
