/*
 * failures.c
 *		What might fail, or never end, if it were computed for more rows than the server would.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "fdw/plan/operator_path.h"
#include "fdw/plan/scan_info.h"
#include "fdw/subquery/failures.h"
#include "query/compare.h"

/* These are not leakproof, but fail only for want of memory, beyond 131,072 digits, or for a bad pattern. */
static bool
is_sure_operator(const OpExpr *call)
{
	Oid function = get_opcode(call->opno);
	Comparison comparison;

	if (function == F_TEXTLIKE || function == F_TEXTNLIKE || function == F_TEXTICLIKE ||
		function == F_TEXTICNLIKE)
		return IsA(lsecond(call->args), Const);
	return function == F_NUMERIC_ADD || function == F_NUMERIC_SUB || function == F_NUMERIC_MUL ||
		   (comparison_for_function(function, call->inputcollid, &comparison) &&
			comparison.method == COMPARE_DECIMALS);
}

static bool
fails_only_by_its_parts(const Node *node)
{
	switch (nodeTag(node))
	{
		case T_Aggref:
		case T_AlternativeSubPlan:
		case T_BoolExpr:
		case T_BooleanTest:
		case T_CaseExpr:
		case T_CoalesceExpr:
		case T_FromExpr:
		case T_JoinExpr:
		case T_List:
		case T_NullTest:
		case T_PlaceHolderVar:
		case T_RangeTblRef:
		case T_RelabelType:
		case T_SortGroupClause:
		case T_TargetEntry:
			return true;
		case T_OpExpr:
			return get_func_leakproof(get_opcode(((const OpExpr *) node)->opno)) ||
				   is_sure_operator((const OpExpr *) node);
		case T_FuncExpr:
			return get_func_leakproof(((const FuncExpr *) node)->funcid);
		default:
			return false;
	}
}

static bool may_fail(Node *node, void *root);

static bool
run_may_fail(PlannerInfo *root, const SubPlan *call)
{
	const UnplannedQuery *unplanned = unplanned_query(root, call);
	List *compared = NIL;
	ListCell *cell;

	if (unplanned == NULL || inputs_may_fail(unplanned))
		return true;

	/* A second row is an error. */
	if (call->subLinkType == EXPR_SUBLINK && unplanned->query->limitCount == NULL &&
		(!unplanned->query->hasAggs || unplanned->query->groupClause != NIL))
		return true;
	foreach (cell, list_concat_copy(unplanned->keys, unplanned->bounds))
	{
		const Correlation *each = lfirst(cell);

		compared = lappend(compared, correlation_between(each, each->outer, each->own));
	}
	return may_fail(
		with_arguments(unplanned, (Node *) lappend(compared, expressions_of(unplanned))), root);
}

/* Without a root, any subquery may. */
static bool
may_fail(Node *node, void *root)
{
	if (node == NULL)
		return false;
	if (IsA(node, SubPlan))
		return root == NULL || may_fail(((SubPlan *) node)->testexpr, root) ||
			   (((SubPlan *) node)->parParam != NIL && run_may_fail(root, (SubPlan *) node));
	return fails_only_by_its_parts(node) ? expression_tree_walker(node, may_fail, root)
										 : contain_leaked_vars(node);
}

bool
expression_may_fail(PlannerInfo *root, Node *expr)
{
	return may_fail(expr, root);
}

bool
query_may_fail(const UnplannedQuery *unplanned)
{
	return may_fail(expressions_of(unplanned), NULL);
}

static bool
is_table(const RelOptInfo *rel)
{
	return rel->rtekind == RTE_RELATION || scan_info_of(rel) != NULL;
}

/* Only a query of tables is looked into. */
static bool
input_may_fail(const PlannerInfo *planned)
{
	Query *query = planned != NULL ? planned->parse : NULL;

	if (query == NULL || query->setOperations != NULL || planned->init_plans != NIL ||
		planned->qual_security_level > 0 || contain_volatile_functions((Node *) query))
		return true;
	for (int relid = 1; relid < planned->simple_rel_array_size; relid++)
		if (planned->simple_rel_array[relid] != NULL && !is_table(planned->simple_rel_array[relid]))
			return true;
	return may_fail((Node *) list_make3(query->jointree, query->targetList, query->havingQual),
					NULL);
}

bool
inputs_may_fail(const UnplannedQuery *unplanned)
{
	ListCell *cell;

	foreach (cell, unplanned->tables)
		if (!is_table(lfirst(cell)) && input_may_fail(root_within(unplanned->root, lfirst(cell))))
			return true;
	return false;
}
