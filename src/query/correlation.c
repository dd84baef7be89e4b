/*
 * correlation.c
 *		Conditions that compare a scan's rows with values from outside it.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "query/correlation.h"

static bool
find_executor_param(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Param))
		return ((Param *) node)->paramkind == PARAM_EXEC;
	return IsA(node, SubPlan) || expression_tree_walker(node, find_executor_param, context);
}

bool
has_executor_params(Node *node)
{
	return find_executor_param(node, NULL);
}

bool
is_plain_column(Expr *expr)
{
	return IsA(IsA(expr, RelabelType) ? ((RelabelType *) expr)->arg : expr, Var);
}

Correlation *
correlation_of(Expr *condition)
{
	OpExpr *equality = (OpExpr *) condition;

	if (!IsA(condition, OpExpr) || list_length(equality->args) != 2 ||
		!op_hashjoinable(equality->opno, exprType(linitial(equality->args))) ||
		!op_strict(equality->opno))
		return NULL;
	for (int side = 0; side < 2; side++)
	{
		Node *outer = list_nth(equality->args, side);
		Node *own = list_nth(equality->args, 1 - side);
		Oid operator_id = side == 0 ? equality->opno : get_commutator(equality->opno);
		Correlation *found;

		if (!contain_var_clause(own) || has_executor_params(own) || contain_var_clause(outer) ||
			!has_executor_params(outer) || !OidIsValid(operator_id))
			continue;
		found = palloc(sizeof(Correlation));
		*found = (Correlation){(Expr *) outer, (Expr *) own, operator_id, equality->inputcollid};
		return found;
	}
	return NULL;
}
