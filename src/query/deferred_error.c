/*
 * deferred_error.c
 *		Evaluates an expression for values that the query might never have reached.
 *
 * A parallel plan allows no subtransaction, so an error can be survived only if it leaves nothing
 * to clean up.  That holds for a data exception from the server's own C functions, but not from
 * user code or a subquery.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "errors/catch.h"
#include "query/deferred_error.h"

/* The server's functions that run queries are not marked parallel safe. */
static bool
function_may_hold_resources(Oid function, void *context)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	Form_pg_proc form;
	bool is_plain;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for function %u", function);
	form = (Form_pg_proc) GETSTRUCT(tuple);
	is_plain = form->prolang == INTERNALlanguageId && form->proparallel == PROPARALLEL_SAFE;
	ReleaseSysCache(tuple);
	return !is_plain;
}

/* The server's functions for arrays and records call those of a user's type. */
static bool
brings_user_type(Node *node)
{
	Oid type;

	if (!IsA(node, Var) && !IsA(node, Const) && !IsA(node, Param) && !IsA(node, CoerceViaIO))
		return false;
	type = IsA(node, CoerceViaIO) ? exprType(node) : getBaseType(exprType(node));
	return type >= FirstGenbkiObjectId && !type_is_enum(type);
}

static bool
awaits_subquery(Node *node, const EState *estate)
{
	return IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC &&
		   estate->es_param_exec_vals[((Param *) node)->paramid].execPlan != NULL;
}

static bool
may_hold_resources(Node *node, void *estate)
{
	if (node == NULL)
		return false;
	return IsA(node, CoerceToDomain) || brings_user_type(node) || awaits_subquery(node, estate) ||
		   check_functions_in_node(node, function_may_hold_resources, NULL) ||
		   expression_tree_walker(node, may_hold_resources, estate);
}

ErrorData *
run_deferring_error(void (*evaluate)(void *arg), void *arg, Expr *expr, PlanState *parent)
{
	ErrorData *error = catch_error(evaluate, arg);

	if (error != NULL && (ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_DATA_EXCEPTION ||
						  may_hold_resources((Node *) expr, parent->state)))
		ReThrowError(error);
	return error;
}
