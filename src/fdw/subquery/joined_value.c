/*
 * joined_value.c
 *		What a subquery gives, as an expression over the aggregates of its rows.
 *
 * EXISTS asks whether there are any.  The value of one row is the least value of a group of one.  All
 * rows are below a bound if the greatest is.  What the subquery does with its aggregates is done above
 * the join, so that it fails only for the keys that are asked for.
 */
#include "postgres.h"

#include "catalog/pg_aggregate.h"
#include "catalog/pg_operator_d.h"
#include "catalog/pg_type_d.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/tlist.h"
#include "parser/parse_func.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "fdw/subquery/joined_value.h"
#include "query/compare.h"
#include "query/group/aggregates.h"

typedef struct Restatement
{
	UnplannedQuery *unplanned;
	bool has_failed;
} Restatement;

static Expr *
bigint_constant(int64 value)
{
	return (Expr *) makeConst(INT8OID, -1, InvalidOid, sizeof(int64), Int64GetDatum(value), false,
							  FLOAT8PASSBYVAL);
}

static Expr *
is_less(Expr *first, Expr *second)
{
	Expr *test =
		make_opclause(Int8LessOperator, BOOLOID, false, first, second, InvalidOid, InvalidOid);

	set_opfuncid((OpExpr *) test);
	return test;
}

/* The argument is NULL for count(*). */
static Aggref *
make_aggregate(Oid function, Expr *argument)
{
	Aggref *aggregate = makeNode(Aggref);

	aggregate->aggfnoid = function;
	aggregate->aggtype = get_func_rettype(function);
	aggregate->inputcollid = exprCollation((Node *) argument);
	aggregate->aggcollid = function == F_COUNT_ANY ? InvalidOid : aggregate->inputcollid;
	aggregate->aggstar = argument == NULL;
	aggregate->aggkind = AGGKIND_NORMAL;
	aggregate->location = -1;
	if (argument != NULL)
	{
		aggregate->args = list_make1(makeTargetEntry(argument, 1, NULL, false));
		aggregate->aggargtypes = list_make1_oid(exprType((Node *) argument));
	}
	return aggregate;
}

/* Its value for an outer row, which may have no group. */
static Expr *
joined_aggregate(Restatement *state, const Aggref *original)
{
	Aggref *aggregate = copyObjectImpl(original);
	Oid function = aggregate->aggfnoid;
	TargetEntry *output = tlist_member((Expr *) aggregate, state->unplanned->query->targetList);
	CoalesceExpr *or_zero = makeNode(CoalesceExpr);

	compat_forget_presorting(aggregate);
	state->has_failed |= !aggregate_is_supported(aggregate);
	if (output == NULL)
		output = add_output(state->unplanned->query, (Expr *) aggregate, get_func_name(function));
	state->unplanned->query->hasAggs = true;
	if (function != F_COUNT_ && function != F_COUNT_ANY && function != F_REGR_COUNT)
		return (Expr *) makeVarFromTargetEntry(JOINED_VARNO, output);
	or_zero->coalescetype = INT8OID;
	or_zero->args = list_make2(makeVarFromTargetEntry(JOINED_VARNO, output), bigint_constant(0));
	or_zero->location = -1;
	return (Expr *) or_zero;
}

static Expr *
row_count(Restatement *state)
{
	return joined_aggregate(state, make_aggregate(F_COUNT_, NULL));
}

static Expr *
extreme_of(Restatement *state, Expr *value, Oid collation, bool is_greatest)
{
	Oid type = exprType((Node *) value) == VARCHAROID ? TEXTOID : exprType((Node *) value);
	char *name = is_greatest ? "max" : "min";
	Oid function;
	Expr *extreme;

	if (type == BOOLOID)
		name = is_greatest ? "bool_or" : "bool_and";
	function =
		LookupFuncName(list_make2(makeString("pg_catalog"), makeString(name)), 1, &type, true);
	if (!OidIsValid(function))
	{
		state->has_failed = true;
		return value;
	}
	extreme = joined_aggregate(
		state, make_aggregate(function, canonicalize_ec_expression(value, type, collation)));
	return (Expr *) applyRelabelType((Node *) extreme, exprType((Node *) value),
									 exprTypmod((Node *) value), collation, COERCE_IMPLICIT_CAST,
									 -1, false);
}

static Node *
over_aggregates(Node *node, void *context)
{
	if (node != NULL && IsA(node, Aggref))
		return (Node *) joined_aggregate(context, (Aggref *) node);
	if (node != NULL && IsA(node, Var))
		return (Node *) extreme_of(context, (Expr *) node, exprCollation(node), false);
	return expression_tree_mutator(node, over_aggregates, context);
}

static Expr *
over_joined_row(Restatement *state, Node *node)
{
	return (Expr *) with_arguments(state->unplanned, over_aggregates(node, state));
}

static Node *
replace_param(Node *node, void *value)
{
	if (node != NULL && IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC)
		return copyObjectImpl(value);
	return expression_tree_mutator(node, replace_param, value);
}

/* Of ANY or ALL: the comparison with the value that is likeliest to decide, and then with any NULL. */
static Expr *
quantified_value(Restatement *state, Expr *output)
{
	const SubPlan *call = state->unplanned->call;
	OpExpr *test = copyObjectImpl(call->testexpr);
	bool is_all = call->subLinkType == ALL_SUBLINK;
	Comparison comparison;
	Expr *has_nulls;
	Expr *compared;
	List *both;

	if (!IsA(test, OpExpr) || has_executor_params(linitial(test->args)) ||
		contain_var_clause(lsecond(test->args)) ||
		!comparison_for_function(get_opcode(test->opno), test->inputcollid, &comparison) ||
		!(comparison.outcomes & OUTCOME_LESS) == !(comparison.outcomes & OUTCOME_GREATER))
		return NULL;
	compared = (Expr *) replace_param(lsecond(test->args), output);
	lsecond(test->args) = extreme_of(state, compared, test->inputcollid,
									 is_all == !(comparison.outcomes & OUTCOME_LESS));
	has_nulls =
		is_less(joined_aggregate(state, make_aggregate(F_COUNT_ANY, compared)), row_count(state));
	both = list_make2(test, case_when(has_nulls, (Expr *) makeBoolConst(false, true),
									  (Expr *) makeBoolConst(is_all, false)));
	return case_when(is_less(bigint_constant(0), row_count(state)),
					 is_all ? make_andclause(both) : make_orclause(both),
					 (Expr *) makeBoolConst(is_all, false));
}

JoinedValue
joined_value(UnplannedQuery *unplanned, const Query *written)
{
	Restatement state = {unplanned};
	SubLinkType kind = unplanned->call->subLinkType;
	bool is_aggregated = written->hasAggs || written->havingQual != NULL;
	Expr *output =
		written->targetList != NIL ? linitial_node(TargetEntry, written->targetList)->expr : NULL;
	JoinedValue result = {0};

	if (kind == EXPR_SUBLINK && is_aggregated)
	{
		result.value = over_joined_row(&state, (Node *) output);
		if (written->havingQual != NULL)
			result.value =
				case_when(over_joined_row(&state, written->havingQual), result.value, NULL);
	}
	else if (kind == EXPR_SUBLINK)
	{
		/* The error for a second row is the server's to raise. */
		result.value = case_when(is_less(bigint_constant(0), row_count(&state)),
								 over_joined_row(&state, (Node *) output), NULL);
		result.is_void = is_less(bigint_constant(1), row_count(&state));
	}
	else if (kind == EXISTS_SUBLINK && !is_aggregated)
		result.value = has_partner(unplanned->query);
	else if ((kind == ANY_SUBLINK || kind == ALL_SUBLINK) && !is_aggregated)
		result.value = quantified_value(&state, output);
	return state.has_failed ? (JoinedValue){0} : result;
}
