/*
 * survivable.c
 *		After which errors of an expression can work go on, without a subtransaction?
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "errors/survivable.h"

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
may_hold_resources(Node *node, void *context)
{
	if (node == NULL)
		return false;
	return IsA(node, CoerceToDomain) || IsA(node, SubPlan) || brings_user_type(node) ||
		   check_functions_in_node(node, function_may_hold_resources, NULL) ||
		   expression_tree_walker(node, may_hold_resources, context);
}

bool
expression_may_hold_resources(Node *expr)
{
	return may_hold_resources(expr, NULL);
}

bool
error_is_survivable(const ErrorData *error, Node *expr)
{
	return ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_DATA_EXCEPTION &&
		   !may_hold_resources(expr, NULL);
}
