/*
 * unplanned.c
 *		A subquery that the server has planned, as a Query that can be planned in another way.
 *
 * The planner keeps no original.  But most of its preparation gives a Query again: views are merged,
 * expressions simplified, IN and EXISTS made joins.  Only its conditions have become lists.  What it
 * has noted outside the Query is lost, so a query with such notes is refused.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "parser/parse_clause.h"
#include "parser/parse_oper.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "fdw/subquery/unplanned.h"

static bool
has_planner_node(Node *node, void *context)
{
	if (node == NULL)
		return false;
	return IsA(node, PlaceHolderVar) || IsA(node, SubPlan) || IsA(node, AlternativeSubPlan) ||
		   expression_tree_walker(node, has_planner_node, context);
}

static Node *
restore_conditions(UnplannedQuery *unplanned, Node *conditions, bool takes_keys)
{
	List *others = NIL;
	ListCell *cell;

	foreach (cell, (List *) conditions)
	{
		Correlation *key = takes_keys ? correlation_of(lfirst(cell)) : NULL;
		Correlation *bound = takes_keys ? bound_of(lfirst(cell)) : NULL;

		if (key != NULL)
			unplanned->keys = lappend(unplanned->keys, key);
		else if (bound != NULL)
			unplanned->bounds = lappend(unplanned->bounds, bound);
		else
			others = lappend(others, lfirst(cell));
	}
	return others != NIL ? (Node *) make_ands_explicit(others) : NULL;
}

static bool
note_table(UnplannedQuery *unplanned, int relid)
{
	const RangeTblEntry *entry = rt_fetch(relid, unplanned->query->rtable);
	RelOptInfo *rel = unplanned->root->simple_rel_array[relid];

	unplanned->tables = lappend(unplanned->tables, rel);
	if (rel == NULL || rel->reloptkind != RELOPT_BASEREL || entry->securityQuals != NIL)
		return false;
	if (entry->rtekind == RTE_FUNCTION)
		return !entry->lateral && !has_executor_params((Node *) entry->functions);
	if (entry->rtekind == RTE_SUBQUERY)
		return !entry->lateral && !entry->inh && unplanned->call->parParam == NIL;
	return entry->rtekind == RTE_RELATION || (entry->rtekind == RTE_CTE && !entry->self_reference);
}

/* A condition is a key only where it holds for every row of the result. */
static bool
restore_joins(UnplannedQuery *unplanned, Node *node, bool takes_keys)
{
	JoinExpr *join = (JoinExpr *) node;
	FromExpr *from = (FromExpr *) node;
	ListCell *cell;

	if (IsA(node, RangeTblRef))
		return note_table(unplanned, ((RangeTblRef *) node)->rtindex);
	if (IsA(node, JoinExpr))
	{
		bool is_inner = join->jointype == JOIN_INNER;

		join->quals = restore_conditions(unplanned, join->quals, takes_keys && is_inner);
		return restore_joins(unplanned, join->larg, takes_keys && join->jointype != JOIN_FULL) &&
			   restore_joins(unplanned, join->rarg, takes_keys && is_inner);
	}
	from->quals = restore_conditions(unplanned, from->quals, takes_keys);
	foreach (cell, from->fromlist)
		if (!restore_joins(unplanned, lfirst(cell), takes_keys))
			return false;
	return true;
}

static bool
is_limited_to_one_row(const Query *query)
{
	const Const *count = (Const *) query->limitCount;

	return IsA(count, Const) && !count->constisnull && DatumGetInt64(count->constvalue) == 1 &&
		   query->limitOption == LIMIT_OPTION_COUNT;
}

UnplannedQuery *
unplanned_query(PlannerInfo *parent, const SubPlan *call)
{
	PlannerInfo *root = list_nth(parent->glob->subroots, call->plan_id - 1);
	Query *query = root->parse;
	UnplannedQuery *unplanned;

	/* For min and max by an index, the server plans a copy of the parent, one level further down. */
	if (root->parent_root != parent)
		return NULL;
	if (query->setOperations != NULL || query->cteList != NIL || query->rowMarks != NIL ||
		query->groupingSets != NIL || query->hasWindowFuncs || query->hasTargetSRFs ||
		query->hasDistinctOn || (query->limitCount != NULL && !is_limited_to_one_row(query)) ||
		query->limitOffset != NULL || root->init_plans != NIL ||
		contain_volatile_functions((Node *) query) ||
		has_planner_node((Node *) list_make3(query->jointree, query->targetList, query->havingQual),
						 NULL))
		return NULL;

	unplanned = palloc0(sizeof(UnplannedQuery));
	unplanned->call = call;
	unplanned->root = root;
	unplanned->query = query = copyObjectImpl(query);
	query->hasSubLinks = false;
	query->havingQual = restore_conditions(unplanned, query->havingQual, false);

	/* Even a HAVING that has been simplified away makes all rows one group. */
	if (root->hasHavingQual && query->havingQual == NULL)
		query->havingQual = makeBoolConst(true, false);
	return restore_joins(unplanned, (Node *) query->jointree, call->parParam != NIL) &&
				   !has_executor_params((Node *) query->jointree)
			   ? unplanned
			   : NULL;
}

Node *
expressions_of(const UnplannedQuery *unplanned)
{
	const Query *query = unplanned->query;

	return (Node *) list_make4(query->jointree, query->targetList, query->havingQual,
							   unplanned->nested);
}

static Node *
replace_params(Node *node, void *context)
{
	const SubPlan *call = context;
	ListCell *id;
	ListCell *argument;

	if (node != NULL && IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC)
		forboth (id, call->parParam, argument, call->args)
			if (lfirst_int(id) == ((Param *) node)->paramid)
				return copyObjectImpl(lfirst(argument));
	return expression_tree_mutator(node, replace_params, context);
}

Node *
with_arguments(const UnplannedQuery *unplanned, Node *node)
{
	return replace_params(node, unconstify(SubPlan *, unplanned->call));
}

TargetEntry *
add_output(Query *query, Expr *expr, const char *name)
{
	AttrNumber number = (AttrNumber) (list_length(query->targetList) + 1);

	query->targetList =
		lappend(query->targetList, makeTargetEntry(expr, number, pstrdup(name), false));
	return llast(query->targetList);
}

TargetEntry *
add_key(Query *query, Expr *expr, Oid collation)
{
	return add_output(query, canonicalize_ec_expression(expr, exprType((Node *) expr), collation),
					  "key");
}

SortGroupClause *
clause_for_key(Query *query, TargetEntry *output, Oid equality)
{
	SortGroupClause *clause = makeNode(SortGroupClause);

	get_sort_group_operators(exprType((Node *) output->expr), false, false, false, &clause->sortop,
							 &clause->eqop, NULL, &clause->hashable);
	clause->tleSortGroupRef = assignSortGroupRef(output, query->targetList);
	return clause->hashable &&
				   (!OidIsValid(equality) || equality_ops_are_compatible(clause->eqop, equality))
			   ? clause
			   : NULL;
}

RangeTblEntry *
entry_for_query(Query *query, const char *alias)
{
	RangeTblEntry *entry = makeNode(RangeTblEntry);
	ListCell *cell;

	entry->rtekind = RTE_SUBQUERY;
	entry->subquery = query;
	entry->eref = makeAlias(alias, NIL);
	foreach (cell, query->targetList)
	{
		const TargetEntry *output = lfirst(cell);

		if (!output->resjunk)
			entry->eref->colnames = lappend(entry->eref->colnames,
											makeString(output->resname ? output->resname : "key"));
	}
	return entry;
}

Expr *
has_partner(const Query *query)
{
	NullTest *test = makeNode(NullTest);

	test->arg = (Expr *) makeVarFromTargetEntry(JOINED_VARNO, linitial(query->targetList));
	test->nulltesttype = IS_NOT_NULL;
	test->location = -1;
	return (Expr *) test;
}
