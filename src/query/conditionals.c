/*
 * conditionals.c
 *		CASE, COALESCE and NULLIF as one kind of thing: a list of branches.
 *
 * The forms that compare an operand name it in each branch, so they are taken only if it is a
 * column, which costs nothing to evaluate again.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"

#include "query/conditionals.h"

static List *
add_branch(List *branches, Expr *condition, Expr *result)
{
	CaseWhen *branch = makeNode(CaseWhen);

	branch->expr = condition;
	branch->result = result;
	return lappend(branches, branch);
}

static bool
is_column(Expr *expr)
{
	return IsA(expr, Var) || (IsA(expr, RelabelType) && is_column(((RelabelType *) expr)->arg));
}

/* The condition of a WHEN in "CASE operand WHEN constant", made to stand alone; else NULL. */
static Expr *
spell_out_comparison(Expr *condition, Expr *operand)
{
	OpExpr *comparison = (OpExpr *) copyObject(condition);
	Expr **place;

	if (!is_column(operand) || !IsA(comparison, OpExpr) || list_length(comparison->args) != 2 ||
		!IsA(lsecond(comparison->args), Const))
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
	Expr *is_equal;

	if (!is_column(value))
		return NIL;
	is_equal = make_opclause(expr->opno, BOOLOID, false, value, lsecond(expr->args), InvalidOid,
							 expr->inputcollid);
	set_opfuncid((OpExpr *) is_equal);
	return add_branch(
		add_branch(NIL, is_equal, (Expr *) makeNullConst(expr->opresulttype, -1, expr->opcollid)),
		NULL, value);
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
	if (IsA(expr, CoalesceExpr))
		foreach (cell, ((CoalesceExpr *) expr)->args)
			branches = add_branch(branches, NULL, lfirst(cell));
	return branches;
}
