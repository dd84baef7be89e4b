/*
 * keyed_call.c
 *		The expressions of a correlated subquery, restated for a batch of outer rows.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"

#include "query/correlation.h"
#include "query/keyed_call.h"
#include "query/projection.h"

static Node *
read_arguments_from_columns(Node *node, void *context)
{
	const KeyedCall *call = context;
	ListCell *cell;

	if (node == NULL || !IsA(node, Param) || ((Param *) node)->paramkind != PARAM_EXEC)
		return expression_tree_mutator(node, read_arguments_from_columns, context);
	foreach (cell, call->params)
	{
		if (lfirst_int(cell) == ((Param *) node)->paramid)
			return (Node *) column_var(call->found_count + foreach_current_index(cell),
									   exprType(node), exprCollation(node));
	}
	return node;
}

KeyedCall *
keyed_call_create(const SubPlan *subplan, const Plan *node, List *types, List *correlations,
				  ExprScope *scope)
{
	KeyedCall *call = palloc0(sizeof(KeyedCall));
	List *expressions = NIL;
	ListCell *cell;

	call->found_count = list_length(types);
	call->params = subplan->parParam;
	foreach (cell, correlations)
		expressions = lappend(expressions, ((Correlation *) lfirst(cell))->outer);
	if (node->targetlist != NIL)
		expressions = lappend(expressions, linitial_node(TargetEntry, node->targetlist)->expr);
	expressions = (List *) read_arguments_from_columns((Node *) expressions, call);

	/* A Param that is left belongs to a query further out, and may change unseen. */
	if (node->qual != NIL || has_executor_params((Node *) expressions))
		return NULL;
	foreach (cell, expressions)
	{
		if (foreach_current_index(cell) < list_length(correlations))
			call->keys = lappend(call->keys, vector_expr_create(lfirst(cell), scope));
		else
			call->result = vector_expr_create(lfirst(cell), scope);
	}
	call->key_values = palloc(list_length(correlations) * sizeof(ValueVector *));
	call->found = palloc(call->found_count * sizeof(ValueVector *));
	call->batch.columns =
		palloc((call->found_count + list_length(call->params)) * sizeof(ValueVector *));
	for (int i = 0; i < call->found_count; i++)
		call->batch.columns[i] = call->found[i] =
			vector_create(list_nth_oid(types, i), MAX_BATCH_ROWS);
	return call;
}

const ValueVector *const *
keyed_call_keys(KeyedCall *call, const Batch *arguments, const Selection *rows)
{
	ListCell *cell;

	call->batch.memory = arguments->memory;
	memcpy(call->batch.columns + call->found_count, arguments->columns,
		   list_length(call->params) * sizeof(ValueVector *));
	foreach (cell, call->keys)
		call->key_values[foreach_current_index(cell)] =
			vector_expr_evaluate(lfirst(cell), &call->batch, rows);
	return call->key_values;
}
