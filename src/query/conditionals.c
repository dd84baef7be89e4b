/*
 * conditionals.c
 *		CASE, COALESCE, NULLIF, GREATEST and LEAST as one kind of thing: a list of branches.
 *
 * The forms that compare an operand name it more than once, so they are taken only if that is cheap.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "query/compare.h"
#include "query/conditionals.h"
#include "query/restatements.h"

static List *
add_branch(List *branches, Expr *condition, Expr *result)
{
	CaseWhen *branch = makeNode(CaseWhen);

	branch->expr = condition;
	branch->result = result;
	return lappend(branches, branch);
}

/* The condition of a WHEN in "CASE operand WHEN constant", made to stand alone; else NULL. */
static Expr *
spell_out_comparison(Expr *condition, Expr *operand)
{
	OpExpr *comparison = (OpExpr *) copyObject(condition);
	Expr **place;

	if (!is_cheap_to_repeat(operand) || !IsA(comparison, OpExpr) ||
		list_length(comparison->args) != 2 || !IsA(lsecond(comparison->args), Const))
		return NULL;
	place = (Expr **) &linitial(comparison->args);
	while (IsA(*place, RelabelType))
		place = &((RelabelType *) *place)->arg;
	if (!IsA(*place, CaseTestExpr))
		return NULL;
	*place = operand;
	return (Expr *) comparison;
}

static List *
case_branches(CaseExpr *expr)
{
	List *branches = NIL;
	ListCell *cell;

	foreach (cell, expr->args)
	{
		CaseWhen *when = lfirst_node(CaseWhen, cell);
		Expr *condition = expr->arg ? spell_out_comparison(when->expr, expr->arg) : when->expr;

		if (condition == NULL)
			return NIL;
		branches = add_branch(branches, condition, when->result);
	}
	return add_branch(branches, NULL, expr->defresult);
}

static List *
nullif_branches(NullIfExpr *expr)
{
	Expr *value = linitial(expr->args);
	Expr *is_equal = make_test_call(expr->opno, value, lsecond(expr->args), expr->inputcollid);

	if (!is_cheap_to_repeat(value))
		return NIL;
	return add_branch(
		add_branch(NIL, is_equal, (Expr *) makeNullConst(expr->opresulttype, -1, expr->opcollid)),
		NULL, value);
}

/* Of two values.  A NULL is passed over, and of two that are equal the first is taken. */
static List *
extreme_branches(MinMaxExpr *expr)
{
	TypeCacheEntry *type = lookup_type_cache(expr->minmaxtype, TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);
	Oid beats = expr->op == IS_GREATEST ? type->gt_opr : type->lt_opr;
	Comparison comparison;

	if (list_length(expr->args) != 2 || !OidIsValid(beats) ||
		!comparison_for_function(get_opcode(beats), expr->inputcollid, &comparison) ||
		!is_cheap_to_repeat(linitial(expr->args)) || !is_cheap_to_repeat(lsecond(expr->args)))
		return NIL;

	Expr *first = linitial(expr->args);
	Expr *second = lsecond(expr->args);
	Expr *second_wins = make_orclause(
		list_make2(make_test_call(beats, second, first, expr->inputcollid), make_is_null(first)));

	return add_branch(add_branch(NIL, second_wins, second), NULL, first);
}

List *
conditional_branches(Expr *expr)
{
	List *branches = NIL;
	ListCell *cell;

	if (IsA(expr, CaseExpr))
		return case_branches((CaseExpr *) expr);
	if (IsA(expr, NullIfExpr))
		return nullif_branches((NullIfExpr *) expr);
	if (IsA(expr, MinMaxExpr))
		return extreme_branches((MinMaxExpr *) expr);
	if (IsA(expr, CoalesceExpr))
		foreach (cell, ((CoalesceExpr *) expr)->args)
			branches = add_branch(branches, NULL, lfirst(cell));
	return branches;
}
