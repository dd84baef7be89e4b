/*
 * correlation.c
 *		Conditions that compare a scan's rows with values from outside it.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "query/compare.h"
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

static Correlation *
sides_of(const OpExpr *test)
{
	for (int side = 0; side < 2; side++)
	{
		Node *outer = list_nth(test->args, side);
		Node *own = list_nth(test->args, 1 - side);
		Oid operator_id = side == 0 ? test->opno : get_commutator(test->opno);
		Correlation *found;

		if (!contain_var_clause(own) || has_executor_params(own) || contain_var_clause(outer) ||
			!has_executor_params(outer) || !OidIsValid(operator_id))
			continue;
		found = palloc(sizeof(Correlation));
		*found = (Correlation){(Expr *) outer, (Expr *) own, operator_id, test->inputcollid};
		return found;
	}
	return NULL;
}

Correlation *
correlation_of(Expr *condition)
{
	const OpExpr *test = (OpExpr *) condition;

	if (!IsA(test, OpExpr) || list_length(test->args) != 2 ||
		!op_hashjoinable(test->opno, exprType(linitial(test->args))) || !op_strict(test->opno))
		return NULL;
	return sides_of(test);
}

Correlation *
bound_of(Expr *condition)
{
	const OpExpr *test = (OpExpr *) condition;
	Comparison comparison;

	if (!IsA(test, OpExpr) ||
		!comparison_for_function(get_opcode(test->opno), test->inputcollid, &comparison))
		return NULL;
	return sides_of(test);
}

Expr *
correlation_between(const Correlation *correlation, Expr *outer, Expr *own)
{
	Expr *test = make_opclause(correlation->operator_id, BOOLOID, false, outer, own, InvalidOid,
							   correlation->collation);

	set_opfuncid((OpExpr *) test);
	return test;
}
