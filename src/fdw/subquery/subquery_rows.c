/*
 * subquery_rows.c
 *		Makes the rows of a correlated subquery depend on the outer row by equal keys alone.
 *
 * A condition such as "day < outer day" is no key to group by.  But the outer table can be read once
 * more, for its distinct days.  Once the subquery is joined to those, the day is a column of its own
 * rows, and they are wanted where that is equal to the outer day.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "parser/parse_relation.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteManip.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "fdw/subquery/subquery_rows.h"
#include "query/sort/sort_key.h"

static Node *
first_table(void)
{
	RangeTblRef *table = makeNode(RangeTblRef);

	table->rtindex = 1;
	return (Node *) table;
}

static Query *
select_from(RangeTblEntry *entry, Node *conditions)
{
	Query *query = makeNode(Query);

	query->commandType = CMD_SELECT;
	query->canSetTag = true;
	query->rtable = list_make1(entry);
	query->jointree = makeFromExpr(list_make1(first_table()), conditions);
	return query;
}

static Node *
as_of_first_table(const OuterTable *outer, Node *node)
{
	node = copyObjectImpl(node);
	ChangeVarNodes(node, outer->relid, 1, 0);
	return node;
}

/* A query for the outer table's rows, as yet without outputs. */
static Query *
select_outer_rows(PlannerInfo *parent, const OuterTable *outer)
{
	RangeTblEntry *entry = copyObjectImpl(planner_rt_fetch(outer->relid, parent));
	Node *conditions = (Node *) make_ands_explicit(outer->conditions);
	Query *query = select_from(entry, as_of_first_table(outer, conditions));

	compat_copy_permissions(query, entry, parent->parse);
	return query;
}

bool
join_outer_values(UnplannedQuery *unplanned, const OuterTable *outer)
{
	PlannerInfo *parent = unplanned->root->parent_root;
	Query *values = select_outer_rows(parent, outer);
	Query *query = unplanned->query;
	RangeTblRef *joined = makeNode(RangeTblRef);
	List *conditions = NIL;
	ListCell *cell;

	joined->rtindex = list_length(query->rtable) + 1;
	unplanned->keys = list_concat(unplanned->keys, unplanned->bounds);
	unplanned->bounds = NIL;
	foreach (cell, unplanned->keys)
	{
		Correlation *key = lfirst(cell);
		Node *value = as_of_first_table(outer, with_arguments(unplanned, (Node *) key->outer));
		TargetEntry *output = add_key(values, (Expr *) value, key->collation);
		SortGroupClause *clause = clause_for_key(values, output, InvalidOid);
		Expr *column = (Expr *) makeVarFromTargetEntry(joined->rtindex, output);

		if (clause == NULL)
			return false;
		values->distinctClause = lappend(values->distinctClause, clause);
		conditions = lappend(conditions, correlation_between(key, column, key->own));
		key->own = copyObjectImpl(column);
		key->operator_id = clause->eqop;
	}
	query->rtable = lappend(query->rtable, entry_for_query(values, "outer_values"));
	query->jointree =
		makeFromExpr(list_make2(query->jointree, joined), (Node *) make_ands_explicit(conditions));
	unplanned->nested =
		list_concat(unplanned->nested, list_make2(values->jointree, values->targetList));
	return true;
}

/* Otherwise the server would sort, and perhaps in a way whose errors cannot be survived. */
static bool
sorts_on_vectors(const Query *query)
{
	SortGroupClause *first = linitial(query->sortClause);
	Node *key = get_sortgroupclause_expr(first, query->targetList);

	return sort_key_has_words(getBaseType(exprType(key)), exprCollation(key), first);
}

bool
keep_first_rows(UnplannedQuery *unplanned)
{
	Query *rows = unplanned->query;
	ListCell *cell;

	if (rows->hasAggs || rows->havingQual != NULL || rows->sortClause == NIL ||
		!sorts_on_vectors(rows))
		return false;

	/* More outputs are to follow, and junk must come last. */
	foreach (cell, rows->targetList)
		lfirst_node(TargetEntry, cell)->resjunk = false;
	foreach (cell, unplanned->keys)
	{
		Correlation *key = lfirst(cell);
		TargetEntry *output = add_key(rows, key->own, key->collation);
		SortGroupClause *clause = clause_for_key(rows, output, key->operator_id);

		if (clause == NULL || !OidIsValid(clause->sortop))
			return false;
		rows->distinctClause = lappend(rows->distinctClause, clause);
		key->own = (Expr *) makeVarFromTargetEntry(1, output);
	}
	rows->hasDistinctOn = true;
	rows->sortClause = list_concat_copy(rows->distinctClause, rows->sortClause);
	rows->limitCount = NULL;
	unplanned->nested =
		list_concat(unplanned->nested, list_make2(rows->jointree, rows->targetList));

	/* Its references to WITH queries are now from one level further down. */
	IncrementVarSublevelsUp((Node *) rows, 1, 1);
	unplanned->query = select_from(entry_for_query(rows, "first_rows"), NULL);
	add_output(unplanned->query, (Expr *) makeVarFromTargetEntry(1, linitial(rows->targetList)),
			   "value");
	return true;
}
