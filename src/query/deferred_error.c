/*
 * deferred_error.c
 *		Evaluates an expression for values that the query might never have reached.
 *
 * A parallel plan allows no subtransaction, so an error can be survived only if it leaves nothing
 * to clean up.  That holds for a data exception from the server's own C functions, but not from
 * user code or a subquery.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"

#include "errors/catch.h"
#include "errors/survivable.h"
#include "query/deferred_error.h"

static bool
awaits_subquery(Node *node, void *estate)
{
	if (node == NULL)
		return false;
	if (IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC)
		return ((EState *) estate)->es_param_exec_vals[((Param *) node)->paramid].execPlan != NULL;
	return expression_tree_walker(node, awaits_subquery, estate);
}

ErrorData *
run_deferring_error(void (*evaluate)(void *arg), void *arg, Expr *expr, PlanState *parent)
{
	ErrorData *error = catch_error(evaluate, arg);

	if (error != NULL && (!error_is_survivable(error, (Node *) expr) ||
						  awaits_subquery((Node *) expr, parent->state)))
		ReThrowError(error);
	return error;
}
