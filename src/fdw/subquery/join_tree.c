/*
 * join_tree.c
 *		Replaces subqueries in a query's expressions by joins.
 *
 * A session's first query is partly planned by the time that we are loaded.  But the server asks about
 * each table of a query level after it has planned that level's subqueries, and before it takes the
 * join tree apart, and so it is then that the tree is changed.  The server is walking the old tree, so
 * that one is left as it is, and the rels for what is new are made at once.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/plancat.h"
#include "optimizer/prep.h"
#include "parser/parsetree.h"

#include "compat.h"
#include "fdw/plan/plan_rescans.h"
#include "fdw/plan/scan_info.h"
#include "fdw/subquery/join_tree.h"
#include "fdw/subquery/level_conditions.h"
#include "fdw/subquery/place.h"
#include "scan/table_access.h"

static get_relation_info_hook_type next_relation_info = NULL;

/*
 * The tree with conditions on its rows.  They go to the list of a node above, if there is one that may
 * take them: from release 16 on, the server reorders two left joins without a look at what is between.
 */
static Node *
with_conditions(Node *tree, List *conditions, List **above)
{
	if (above == NULL)
		return (Node *) makeFromExpr(list_make1(tree), (Node *) conditions);
	*above = list_concat(*above, conditions);
	return tree;
}

/* Returns the conditions that need the new joins, and adds the others to the list. */
static List *
replace_in_conditions(ExprPlace *place, List *conditions, List **others)
{
	List *changed = NIL;
	ListCell *cell;

	foreach (cell, conditions)
	{
		const Node *before = place->tree;
		Node *condition = replace_in_condition(place, lfirst(cell));

		if (place->tree == before)
			*others = lappend(*others, lfirst(cell));
		else if (condition != NULL)
			changed = lappend(changed, condition);
	}
	return changed;
}

/* What an outer or semi join asks of its right side alone is as good as a WHERE on that. */
static void
move_conditions_to_right_side(PlannerInfo *root, JoinExpr *join)
{
	Relids right = compat_relids_in_tree(join->rarg);
	List *moved = NIL;
	ListCell *cell;

	foreach (cell, (List *) join->quals)
		if (contain_subplans(lfirst(cell)) && !contain_volatile_functions(lfirst(cell)) &&
			bms_is_subset(pull_varnos(root, lfirst(cell)), right))
			moved = lappend(moved, lfirst(cell));
	if (moved == NIL)
		return;
	join->quals = (Node *) list_difference_ptr((List *) join->quals, moved);
	join->rarg = (Node *) makeFromExpr(list_make1(join->rarg), (Node *) moved);
}

static Node *replace_in_tree(const ExprPlace *level, Node *node, List **above);

static Node *
replace_in_join(const ExprPlace *level, const JoinExpr *original, List **above)
{
	JoinExpr *join = memcpy(palloc(sizeof(JoinExpr)), original, sizeof(JoinExpr));
	ExprPlace place = {level->root, level->sole_table, level->conditions, (Node *) join,
					   .null_is_false = true};
	bool is_inner = join->jointype == JOIN_INNER;
	bool is_left = join->jointype == JOIN_LEFT;
	List *own = NIL;
	List *changed = NIL;

	if (!is_inner && join->jointype != JOIN_FULL)
		move_conditions_to_right_side(level->root, join);
	join->larg = replace_in_tree(level, join->larg, is_inner ? &own : is_left ? above : NULL);
	join->rarg = replace_in_tree(level, join->rarg, is_inner || is_left ? &own : NULL);
	if (is_inner)
		changed = replace_in_conditions(&place, (List *) join->quals, &own);
	else
		own = list_concat(own, (List *) join->quals);
	join->quals = (Node *) own;
	return changed != NIL ? with_conditions(place.tree, changed, above) : place.tree;
}

static Node *
replace_in_tree(const ExprPlace *level, Node *node, List **above)
{
	ExprPlace place = {level->root, level->sole_table, level->conditions, .null_is_false = true};
	FromExpr *from;
	List *own = NIL;
	List *changed;
	ListCell *cell;

	if (IsA(node, RangeTblRef))
		return node;
	if (IsA(node, JoinExpr))
		return replace_in_join(level, (JoinExpr *) node, above);
	from = makeFromExpr(NIL, NULL);
	foreach (cell, ((FromExpr *) node)->fromlist)
		from->fromlist = lappend(from->fromlist, replace_in_tree(level, lfirst(cell), &own));
	place.tree = list_length(from->fromlist) == 1 ? linitial(from->fromlist) : from;
	changed = replace_in_conditions(&place, (List *) ((FromExpr *) node)->quals, &own);
	if (list_length(from->fromlist) == 1)
		changed = list_concat(own, changed);
	else
		from->quals = (Node *) own;
	return with_conditions(place.tree, changed, above);
}

/* In place, since the planner has noted where the aggregates are. */
static bool
replace_in_aggregates(Node *node, void *context)
{
	ExprPlace *place = context;
	Aggref *aggregate = (Aggref *) node;

	if (node == NULL || !IsA(node, Aggref))
		return expression_tree_walker(node, replace_in_aggregates, context);
	replace_in_test(place, &aggregate->aggfilter);
	place->is_conditional = aggregate->aggfilter != NULL;
	aggregate->args = replace_in_value(place, aggregate->args);
	place->is_conditional = false;
	return false;
}

/* Only in what is computed for every row of the tree.  Returns the tree with the new joins. */
static Node *
replace_in_outputs(const ExprPlace *level, Node *tree)
{
	PlannerInfo *root = level->root;
	Query *query = root->parse;
	ExprPlace place = {root, level->sole_table, level->conditions, tree,
					   compat_relids_in_tree(tree)};
	bool is_grouped = query->hasAggs || query->groupClause != NIL || query->groupingSets != NIL ||
					  root->hasHavingQual;
	ListCell *cell;

	replace_in_aggregates((Node *) list_make2(root->processed_tlist, query->havingQual), &place);
	foreach (cell, root->processed_tlist)
	{
		TargetEntry *output = lfirst(cell);
		bool is_group_key =
			output->ressortgroupref > 0 && query->groupingSets == NIL &&
			get_sortgroupref_clause_noerr(output->ressortgroupref, query->groupClause) != NULL;

		if (is_grouped ? is_group_key
					   : root->tuple_fraction == 0 && query->limitCount == NULL &&
							 query->limitOffset == NULL && !query->hasWindowFuncs)
			output->expr = replace_in_value(&place, output->expr);
	}
	return place.tree;
}

/* Such a column keeps operators out of the query level (operators_are_allowed). */
static bool
has_record_column(const Query *query)
{
	ListCell *cell;
	ListCell *output;

	foreach (cell, query->rtable)
	{
		const RangeTblEntry *entry = lfirst(cell);

		if (entry->rtekind == RTE_CTE && list_member_oid(entry->coltypes, RECORDOID))
			return true;
		foreach (output, entry->subquery != NULL ? entry->subquery->targetList : NIL)
			if (exprType((Node *) lfirst_node(TargetEntry, output)->expr) == RECORDOID)
				return true;
	}
	return false;
}

/*
 * The joins are of no use unless they are ours (plan_join.c), and run once.  They get no row marks: to
 * recheck a row that was changed meanwhile, their queries run again, as the subqueries would.
 */
static bool
joins_would_pay(PlannerInfo *root)
{
	const Query *query = root->parse;

	return enable_pushdown && enable_hashjoin && !level_is_repeated(root) &&
		   (query->commandType == CMD_INSERT || query->resultRelation == 0 ||
			!planner_rt_fetch(query->resultRelation, root)->inh) &&
		   !has_record_column(query);
}

/* Its conditions are those that run before any subquery.  NULL for any other FROM. */
static const OuterTable *
find_sole_table(PlannerInfo *root, const RelOptInfo *rel, Oid table_id)
{
	const RangeTblEntry *entry = planner_rt_fetch(rel->relid, root);
	OuterTable *table = palloc0(sizeof(OuterTable));
	const FromExpr *from = root->parse->jointree;
	ListCell *cell;

	for (; IsA(from, FromExpr) && list_length(from->fromlist) == 1; from = linitial(from->fromlist))
		foreach (cell, (List *) from->quals)
			if (!contain_subplans(lfirst(cell)))
				table->conditions = lappend(table->conditions, lfirst(cell));
	if (!IsA(from, RangeTblRef) || !is_our_table(table_id) || entry->inh ||
		entry->securityQuals != NIL || root->glob->lastPHId > 0)
		return NULL;
	table->relid = (int) rel->relid;
	return contain_volatile_functions((Node *) table->conditions) ? NULL : table;
}

/* For a level's further tables, there is nothing left to replace. */
static void
join_subqueries(PlannerInfo *root, Oid table_id, bool is_parent, RelOptInfo *rel)
{
	int entry_count = list_length(root->parse->rtable);
	ExprPlace level = {root};
	List *conditions = NIL;
	Node *tree;

	if (next_relation_info != NULL)
		next_relation_info(root, table_id, is_parent, rel);
	if (rel->reloptkind != RELOPT_BASEREL || !root->parse->hasSubLinks || !joins_would_pay(root))
		return;
	level.conditions = level_conditions(root);
	if (conditions_make_gate(level.conditions))
		return;
	level.sole_table = find_sole_table(root, rel, table_id);
	tree = replace_in_tree(&level, (Node *) root->parse->jointree, &conditions);
	tree = replace_in_outputs(&level, tree);
	if (list_length(root->parse->rtable) > entry_count)
		root->parse->jointree = makeFromExpr(list_make1(tree), (Node *) conditions);
}

void
subquery_joins_install(void)
{
	next_relation_info = get_relation_info_hook;
	get_relation_info_hook = join_subqueries;
}
