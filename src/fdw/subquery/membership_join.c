/*
 * membership_join.c
 *		IN and NOT IN with an uncorrelated subquery, where the server has not made them joins.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "fdw/plan/operator_path.h"
#include "fdw/subquery/failures.h"
#include "fdw/subquery/subquery_join.h"
#include "query/membership.h"
#include "scan/table_access.h"

static bool
is_of_our_table(PlannerInfo *root, Node *operand)
{
	ListCell *cell;

	foreach (cell, pull_var_clause(operand, PVC_RECURSE_PLACEHOLDERS))
	{
		const RangeTblEntry *entry = planner_rt_fetch(lfirst_node(Var, cell)->varno, root);

		if (entry->rtekind == RTE_RELATION && is_our_table(entry->relid))
			return true;
	}
	return false;
}

/* Its one condition is the equality.  The query's first output is that one's right side. */
static SubqueryJoin *
join_on_equality(PlannerInfo *root, const SubPlan *call, JoinType type)
{
	List *operands = membership_operands(call, planner_subplan_get_plan(root, call));
	Node *operand = list_length(operands) == 1 ? linitial(operands) : NULL;
	UnplannedQuery *unplanned;
	SubqueryJoin *join;
	TargetEntry *output;
	OpExpr *equality;

	if (call->subLinkType != ANY_SUBLINK || operand == NULL || !contain_var_clause(operand) ||
		contain_subplans(operand) || (unplanned = unplanned_query(root, call)) == NULL ||
		unplanned->query->limitCount != NULL ||
		!(query_reads_files(unplanned->root) || is_of_our_table(root, operand)) ||
		!OidIsValid(get_commutator(((OpExpr *) call->testexpr)->opno)))
		return NULL;
	output = linitial(unplanned->query->targetList);
	equality = copyObjectImpl(call->testexpr);
	lsecond(equality->args) =
		canonicalize_ec_expression((Expr *) makeVarFromTargetEntry(JOINED_VARNO, output),
								   exprType(lsecond(equality->args)), equality->inputcollid);
	unplanned->query->sortClause = unplanned->query->distinctClause = NIL;

	join = palloc(sizeof(SubqueryJoin));
	*join = (SubqueryJoin){type, unplanned->query, list_make1(equality),
						   query_may_fail(unplanned) || inputs_may_fail(unplanned)};
	return join;
}

/* The IN of which the condition is the opposite, or NULL. */
static const SubPlan *
negated_in(Node *condition)
{
	SubPlan *call = (SubPlan *) (is_notclause(condition) ? get_notclausearg(condition) : NULL);

	if (call != NULL)
		return IsA(call, SubPlan) && !call->unknownEqFalse ? call : NULL;
	if (!IsA(condition, SubPlan) || ((SubPlan *) condition)->subLinkType != ALL_SUBLINK)
		return NULL;
	call = copyObjectImpl(condition);
	call->subLinkType = ANY_SUBLINK;
	call->testexpr = negate_clause(call->testexpr);
	return call;
}

/* A row passes if no comparison is true or NULL.  Our join knows a condition of this form for a key. */
SubqueryJoin *
not_in_join(PlannerInfo *root, Node *condition)
{
	const SubPlan *call = negated_in(condition);
	SubqueryJoin *join = call != NULL ? join_on_equality(root, call, JOIN_ANTI) : NULL;
	BooleanTest *test = makeNode(BooleanTest);

	if (join == NULL)
		return NULL;
	test->arg = linitial(join->conditions);
	test->booltesttype = IS_NOT_FALSE;
	test->location = -1;
	join->conditions = list_make1(test);
	return join;
}

SubqueryJoin *
in_join(PlannerInfo *root, const SubPlan *call)
{
	SubqueryJoin *join = join_on_equality(root, call, JOIN_LEFT);
	const OpExpr *equality;
	TargetEntry *output;
	SortGroupClause *clause;

	if (join == NULL)
		return NULL;
	equality = linitial(join->conditions);
	output = linitial(join->query->targetList);
	clause = clause_for_key(join->query, output, equality->opno);

	/* Values that are distinct in their own collation might be equal in that of the comparison. */
	if (clause == NULL ||
		(OidIsValid(equality->inputcollid) &&
		 !get_collation_isdeterministic(equality->inputcollid)) ||
		(OidIsValid(exprCollation((Node *) output->expr)) &&
		 !get_collation_isdeterministic(exprCollation((Node *) output->expr))))
		return NULL;
	join->query->distinctClause = list_make1(clause);
	join->value = has_partner(join->query);
	return join;
}
