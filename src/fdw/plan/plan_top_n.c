/*
 * plan_top_n.c
 *		Finds the ORDER BY and LIMIT that a scan or an operator may apply early.
 *
 * Sort and Limit stay in the plan.  A row that N others of the same scan beat cannot be among the
 * query's first N, provided that those N all reach the Sort.  That holds for each partition and
 * each parallel process alone, and for any leading part of the sort keys.
 */
#include "postgres.h"

#include <math.h>

#include "optimizer/appendinfo.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

#include "fdw/plan/plan_top_n.h"
#include "query/expression.h"

/* Beyond this, keeping track of the best rows costs more than dropping the others saves. */
#define MAX_BOUND 100000

/* Do the rows of the query's FROM and WHERE go straight to its Sort? */
static bool
every_row_is_sorted(PlannerInfo *root)
{
	Query *query = root->parse;

	return !query->hasAggs && query->groupClause == NIL && query->groupingSets == NIL &&
		   !root->hasHavingQual && !query->hasWindowFuncs && query->distinctClause == NIL;
}

/* A LIMIT or OFFSET that is a constant from 0 to MAX_BOUND; otherwise -1. */
static int
constant_count(Node *node)
{
	int64 count;

	if (node == NULL || !IsA(node, Const) || ((Const *) node)->constisnull)
		return -1;
	count = DatumGetInt64(((Const *) node)->constvalue);
	return count >= 0 && count <= MAX_BOUND ? (int) count : -1;
}

/* Restates an expression on the query's table for a partition, a child or a UNION ALL branch. */
static Node *
translate_for(PlannerInfo *root, Index relid, Node *node)
{
	AppendRelInfo *link = root->append_rel_array ? root->append_rel_array[relid] : NULL;

	if (link == NULL)
		return node;
	return adjust_appendrel_attrs(root, translate_for(root, link->parent_relid, node), 1, &link);
}

TopOrder
top_n_of_query(PlannerInfo *root)
{
	Query *query = root->parse;
	int limit = constant_count(query->limitCount);
	int offset = query->limitOffset ? constant_count(query->limitOffset) : 0;
	TopOrder top = {.bound = limit + offset};
	ListCell *cell;

	if (limit <= 0 || offset < 0 || query->hasTargetSRFs || query->rowMarks != NIL ||
		contain_volatile_functions(
			(Node *) get_sortgrouplist_exprs(query->sortClause, root->processed_tlist)))
		return top;

	foreach (cell, query->sortClause)
	{
		SortGroupClause *clause = lfirst_node(SortGroupClause, cell);
		Node *key = get_sortgroupclause_expr(clause, root->processed_tlist);

		if (list_length(top.keys) == MAX_TOP_KEYS || contain_subplans(key))
			break;
		top.keys = lappend(top.keys, key);
		top.clauses = lappend(top.clauses, clause);
	}
	return top;
}

static TopOrder
first_keys(TopOrder top, int count)
{
	top.keys = list_truncate(list_copy(top.keys), count);
	top.clauses = list_truncate(list_copy(top.clauses), count);
	return top;
}

TopOrder
top_n_of_scan(PlannerInfo *root, RelOptInfo *rel)
{
	TopOrder top = top_n_of_query(root);
	int supported = 0;

	if (bms_membership(root->all_baserels) != BMS_SINGLETON || !every_row_is_sorted(root))
		return (TopOrder){0};
	top.keys = (List *) translate_for(root, rel->relid, (Node *) top.keys);
	while (supported < list_length(top.keys) &&
		   vector_expr_is_supported(list_nth(top.keys, supported)))
		supported++;
	return first_keys(top, supported);
}

TopOrder
top_n_of_join(PlannerInfo *root, RelOptInfo *rel)
{
	return bms_is_subset(root->all_baserels, rel->relids) && every_row_is_sorted(root)
			   ? top_n_of_query(root)
			   : (TopOrder){0};
}

/* Of rows in random order, the k-th is among the best N so far with a chance of N / k. */
double
rows_after_top_n(const TopOrder *top, double rows)
{
	double bound = (double) top->bound;

	if (top->keys == NIL || rows <= bound)
		return rows;
	return bound * (1 + log(rows / bound));
}

/*
 * The server puts a Gather below the Sort if a key is not parallel safe, as one is that names an
 * outer query's column: a worker has no value for that.  But the scan's own paths stay partial.
 */
TopOrder
top_n_for_workers(PlannerInfo *root, TopOrder top)
{
	int safe = 0;

	while (safe < list_length(top.keys) && is_parallel_safe(root, list_nth(top.keys, safe)))
		safe++;
	return first_keys(top, safe);
}
