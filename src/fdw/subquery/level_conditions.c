/*
 * level_conditions.c
 *		What a query level's other conditions say against replacing a subquery.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "fdw/subquery/failures.h"
#include "fdw/subquery/level_conditions.h"

static List *
add_conditions(List *conditions, const Node *tree)
{
	const JoinExpr *join = (const JoinExpr *) tree;
	ListCell *cell;

	if (IsA(tree, RangeTblRef))
		return conditions;
	if (IsA(tree, JoinExpr))
		return list_concat(add_conditions(add_conditions(conditions, join->larg), join->rarg),
						   (List *) join->quals);
	foreach (cell, ((const FromExpr *) tree)->fromlist)
		conditions = add_conditions(conditions, lfirst(cell));
	return list_concat(conditions, (List *) ((const FromExpr *) tree)->quals);
}

List *
level_conditions(PlannerInfo *root)
{
	return add_conditions(NIL, (Node *) root->parse->jointree);
}

/* From a = $1 AND a = b AND b = 5, the server concludes $1 = 5. */
static bool
equals_another_constant(List *equalities, Node *constant)
{
	List *members = list_make1(constant);
	ListCell *cell;

	for (int i = 0; i < list_length(members); i++)
	{
		Node *member = list_nth(members, i);

		if (i > 0 && !contain_var_clause(member))
			return true;
		foreach (cell, equalities)
			if (list_member(lfirst(cell), member))
				members = list_concat_unique(members, lfirst(cell));
	}
	return false;
}

bool
conditions_make_gate(List *conditions)
{
	List *equalities = NIL; /* the two sides of each */
	ListCell *cell;
	ListCell *side;

	foreach (cell, conditions)
	{
		const OpExpr *test = lfirst(cell);

		if (!contain_var_clause(lfirst(cell)))
			return true;
		if (IsA(test, OpExpr) && op_mergejoinable(test->opno, exprType(linitial(test->args))))
			equalities = lappend(equalities, test->args);
	}
	foreach (cell, equalities)
		foreach (side, (List *) lfirst(cell))
			if (!IsA(lfirst(side), Const) && !contain_var_clause(lfirst(side)) &&
				equals_another_constant(equalities, lfirst(side)))
				return true;
	return false;
}

static Cost
cost_for_each_row(PlannerInfo *root, Node *condition)
{
	QualCost cost;

	cost_qual_eval_node(&cost, condition, root);
	return cost.per_tuple;
}

/* Those on the same tables run by their cost, and those of equal cost as they are listed. */
static bool
runs_later(PlannerInfo *root, Node *other, Node *condition, bool is_listed_later)
{
	BMS_Comparison tables =
		bms_subset_compare(pull_varnos(root, other), pull_varnos(root, condition));
	Cost excess = cost_for_each_row(root, other) - cost_for_each_row(root, condition);

	return tables == BMS_SUBSET2 ||
		   (tables == BMS_EQUAL && (excess > 0 || (excess == 0 && is_listed_later)));
}

bool
condition_is_guard(PlannerInfo *root, List *conditions, Node *condition)
{
	List *others = list_make3(conditions, root->processed_tlist, root->parse->havingQual);
	bool is_listed_later = false;
	ListCell *cell;

	foreach (cell, conditions)
	{
		if (lfirst(cell) == condition)
			is_listed_later = true;
		else if (runs_later(root, lfirst(cell), condition, is_listed_later) &&
				 expression_may_fail(root, lfirst(cell)))
			return true;
	}

	/* A placeholder is computed as soon as its tables are there. */
	foreach (cell,
			 pull_var_clause((Node *) others, PVC_RECURSE_AGGREGATES | PVC_RECURSE_WINDOWFUNCS |
												  PVC_INCLUDE_PLACEHOLDERS))
	{
		const PlaceHolderVar *holder = lfirst(cell);

		if (IsA(holder, PlaceHolderVar) &&
			bms_is_subset(pull_varnos(root, condition), holder->phrels) &&
			expression_may_fail(root, (Node *) holder->phexpr))
			return true;
	}
	return false;
}
