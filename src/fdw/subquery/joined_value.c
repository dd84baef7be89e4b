/*
 * joined_value.c
 *		What a subquery gives, as an expression over the aggregates of its rows.
 *
 * EXISTS asks whether there are any.  The value of one row is the least value of a group of one.  All
 * rows are below a bound if the greatest is.  What the subquery does with its aggregates is done above
 * the join, so that it fails only for the keys that are asked for.
 */
#include "postgres.h"

#include "catalog/pg_operator_d.h"
#include "catalog/pg_type_d.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/tlist.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "fdw/subquery/joined_value.h"
#include "query/group/aggregate_calls.h"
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
	return joined_aggregate(state, count_call(NULL));
}

/* Its value in a group of one row. */
static Node *
joined_column(Restatement *state, Var *column)
{
	const Aggref *least = extreme_call((Expr *) column, column->varcollid, false);

	state->has_failed |= least == NULL;
	if (least == NULL)
		return (Node *) column;
	return applyRelabelType((Node *) joined_aggregate(state, least), column->vartype,
							column->vartypmod, column->varcollid, COERCE_IMPLICIT_CAST, -1, false);
}

static Node *
over_aggregates(Node *node, void *context)
{
	if (node != NULL && IsA(node, Aggref))
		return (Node *) joined_aggregate(context, (Aggref *) node);
	if (node != NULL && IsA(node, Var))
		return joined_column(context, (Var *) node);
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
	const Aggref *extreme;
	Expr *has_nulls;
	List *both;

	if (!IsA(test, OpExpr) || list_length(test->args) != 2 ||
		has_executor_params(linitial(test->args)) || contain_var_clause(lsecond(test->args)))
		return NULL;
	lsecond(test->args) = replace_param(lsecond(test->args), output);
	if ((extreme = deciding_extreme(test, 1, is_all)) == NULL)
		return NULL;
	has_nulls = is_less(joined_aggregate(state, count_call(lsecond(test->args))), row_count(state));
	lsecond(test->args) = joined_aggregate(state, extreme);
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
