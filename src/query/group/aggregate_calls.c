/*
 * aggregate_calls.c
 *		Calls of the server's aggregates that no query has written.
 */
#include "postgres.h"

#include "catalog/pg_aggregate.h"
#include "catalog/pg_type_d.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/paths.h"
#include "parser/parse_func.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "query/compare.h"
#include "query/group/aggregate_calls.h"

static Aggref *
make_call(Oid function, Expr *argument, Oid result_collation)
{
	Aggref *call = makeNode(Aggref);

	call->aggfnoid = function;
	call->aggtype = get_func_rettype(function);
	call->aggcollid = result_collation;
	call->inputcollid = exprCollation((Node *) argument);
	call->aggstar = argument == NULL;
	call->aggkind = AGGKIND_NORMAL;
	call->location = -1;
	if (argument != NULL)
	{
		call->args = list_make1(makeTargetEntry(argument, 1, NULL, false));
		call->aggargtypes = list_make1_oid(exprType((Node *) argument));
	}
	return call;
}

Aggref *
count_call(Expr *value)
{
	return make_call(value != NULL ? F_COUNT_ANY : F_COUNT_, value, InvalidOid);
}

Aggref *
extreme_call(Expr *value, Oid collation, bool is_greatest)
{
	Oid type = exprType((Node *) value) == VARCHAROID ? TEXTOID : exprType((Node *) value);
	char *name = is_greatest ? "max" : "min";
	Oid function;

	if (type == BOOLOID)
		name = is_greatest ? "bool_or" : "bool_and";
	function =
		LookupFuncName(list_make2(makeString("pg_catalog"), makeString(name)), 1, &type, true);
	if (!OidIsValid(function))
		return NULL;
	return make_call(function, canonicalize_ec_expression(value, type, collation), collation);
}

Aggref *
deciding_extreme(const OpExpr *test, int place, bool is_all)
{
	Comparison comparison;
	bool is_less;

	if (!IsA(test, OpExpr) ||
		!comparison_for_function(get_opcode(test->opno), test->inputcollid, &comparison))
		return NULL;
	is_less = comparison.outcomes & OUTCOME_LESS;
	if (is_less == ((comparison.outcomes & OUTCOME_GREATER) != 0))
		return NULL;

	/* a < b is likeliest for the greatest b, and for the least a. */
	return extreme_call(list_nth(test->args, place), test->inputcollid,
						(is_less == (place == 1)) != is_all);
}
