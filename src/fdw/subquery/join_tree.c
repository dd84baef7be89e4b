/*
 * join_tree.c
 *		Replaces subqueries in a query's expressions by joins.
 *
 * A session's first query is partly planned by the time that we are loaded.  But the server asks about
 * each table of a query level after it has planned that level's subqueries, and before it takes the
 * join tree apart, and so it is then that the tree is changed.  The server is walking the old tree, so
 * that one is left as it is, and the rels for what is new are made here.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/plancat.h"
#include "optimizer/prep.h"
#include "parser/parsetree.h"

#include "compat.h"
#include "fdw/plan/plan_rescans.h"
#include "fdw/plan/scan_info.h"
#include "fdw/subquery/join_tree.h"
#include "fdw/subquery/subquery_join.h"
#include "fdw/subquery/unplanned.h"
#include "scan/table_access.h"

/* What EXPLAIN calls the joined queries.  A user's that has such a name is in a FROM clause. */
#define CORRELATED_ALIAS "per_key"
#define OTHER_ALIAS "members"

/* An expression that is computed for the rows of a join tree. */
typedef struct Place
{
	PlannerInfo *root;
	const OuterTable *sole_table; /* NULL unless the query level has such a one */
	Node *tree;                   /* grows by a join for each subquery that is replaced */
	Relids tables;       /* for all of whose rows the server would compute the expression */
	bool is_conditional; /* it might skip the part at hand */
	bool null_is_false;  /* for that part */
} Place;

typedef struct JoinedColumns
{
	int relid;
	int join_relid; /* 0 below the join */
} JoinedColumns;

static get_relation_info_hook_type next_relation_info = NULL;

static int
add_entry(PlannerInfo *root, RangeTblEntry *entry)
{
	int relid = list_length(root->parse->rtable) + 1;

	root->parse->rtable = lappend(root->parse->rtable, entry);
	expand_planner_arrays(root, 1);
	root->simple_rte_array[relid] = entry;
	return relid;
}

static int
add_left_join_entry(PlannerInfo *root)
{
	RangeTblEntry *entry = makeNode(RangeTblEntry);

	entry->rtekind = RTE_JOIN;
	entry->jointype = JOIN_LEFT;
	entry->eref = makeAlias("unnamed_join", NIL);
	return add_entry(root, entry);
}

static Node *
number_joined_columns(Node *node, void *context)
{
	const JoinedColumns *columns = context;
	Var *column;

	if (node == NULL || !IsA(node, Var) || ((Var *) node)->varno != JOINED_VARNO)
		return expression_tree_mutator(node, number_joined_columns, context);
	column = copyObjectImpl(node);
	column->varno = columns->relid;
	column->varnosyn = columns->relid;
	if (columns->join_relid > 0)
		compat_note_nulling_join(column, columns->join_relid);
	return (Node *) column;
}

/* Returns the subquery's value. */
static Node *
add_join(Place *place, const SubqueryJoin *wanted)
{
	JoinExpr *join = makeNode(JoinExpr);
	RangeTblRef *right = makeNode(RangeTblRef);
	const char *alias = wanted->fallback != NULL ? CORRELATED_ALIAS : OTHER_ALIAS;

	right->rtindex = add_entry(place->root, entry_for_query(wanted->query, alias));
	build_simple_rel(place->root, right->rtindex, NULL);

	/* The server sends a subquery's plan to workers only if it says so too. */
	if (wanted->fallback != NULL)
		planner_subplan_get_plan(place->root, wanted->fallback)->parallel_safe =
			wanted->fallback->parallel_safe;
	join->jointype = wanted->type;
	join->larg = place->tree;
	join->rarg = (Node *) right;
	join->quals =
		number_joined_columns((Node *) wanted->conditions, &(JoinedColumns){right->rtindex});
	join->rtindex = wanted->type == JOIN_LEFT ? add_left_join_entry(place->root) : 0;
	place->tree = (Node *) join;
	return number_joined_columns((Node *) wanted->value,
								 &(JoinedColumns){right->rtindex, join->rtindex});
}

/* A join runs its query whatever the rows need, and computes its keys for all rows of their tables. */
static bool
fails_no_sooner(const Place *place, const SubqueryJoin *join)
{
	ListCell *cell;

	foreach (cell, join->conditions)
	{
		Node *outer = linitial(lfirst_node(OpExpr, cell)->args);

		if (contain_leaked_vars(outer) &&
			(place->is_conditional || bms_membership(place->tables) != BMS_SINGLETON))
			return false;
	}
	return !(join->may_fail && place->is_conditional);
}

static Node *
replace_subquery(Place *place, Node *node)
{
	/* Of EXISTS, the server has also planned an IN, to choose from later. */
	SubPlan *call =
		IsA(node, SubPlan) ? (SubPlan *) node : linitial(((AlternativeSubPlan *) node)->subplans);
	SubqueryJoin *join = place->null_is_false ? in_join(place->root, call) : NULL;

	if (join == NULL)
		join = grouping_join(place->root, call, place->is_conditional ? NULL : place->sole_table);
	if (join == NULL || contain_agg_clause((Node *) call->args) || !fails_no_sooner(place, join))
		return node;
	return add_join(place, join);
}

static bool
computes_all_operands(const Node *node)
{
	return IsA(node, OpExpr) || IsA(node, FuncExpr) || IsA(node, RelabelType) ||
		   IsA(node, CoerceViaIO) || IsA(node, NullTest) || IsA(node, MinMaxExpr) ||
		   IsA(node, NullIfExpr) || IsA(node, TargetEntry) || IsA(node, List);
}

static Node *
replace_subqueries(Node *node, void *context)
{
	Place *place = context;
	Place within = *place;

	if (node == NULL)
		return NULL;
	if (IsA(node, SubPlan) || IsA(node, AlternativeSubPlan))
		return replace_subquery(place, node);

	/* All copies of a placeholder must stay alike. */
	if (IsA(node, PlaceHolderVar))
		return node;
	if (IsA(node, CoalesceExpr))
	{
		CoalesceExpr *choice = copyObjectImpl(node);

		within.null_is_false = false;
		for (int i = 0; i < list_length(choice->args); i++, within.is_conditional = true)
			lfirst(list_nth_cell(choice->args, i)) =
				replace_subqueries(list_nth(choice->args, i), &within);
		place->tree = within.tree;
		return (Node *) choice;
	}
	within.is_conditional |= !computes_all_operands(node);
	within.null_is_false &= IsA(node, List) || is_andclause(node) || is_orclause(node);
	node = expression_tree_mutator(node, replace_subqueries, &within);
	place->tree = within.tree;
	return node;
}

/* Returns what is left of it, which is NULL if a join does all that it did. */
static Node *
replace_in_condition(Place *place, Node *condition)
{
	SubqueryJoin *join;

	if (!contain_subplans(condition) || contain_volatile_functions(condition))
		return condition;
	if ((join = not_in_join(place->root, condition)) != NULL)
		return add_join(place, join);
	place->tables = pull_varnos(place->root, condition);
	return replace_subqueries(condition, place);
}

/* The conditions of the node, which is a copy, are split into those below the new joins and above. */
static Node *
replace_in_conditions(const Place *level, Node *node, Node **conditions)
{
	Place place = {level->root, level->sole_table, node, .null_is_false = true};
	List *below = NIL;
	List *above = NIL;
	ListCell *cell;

	foreach (cell, (List *) *conditions)
	{
		const Node *before = place.tree;
		Node *condition = replace_in_condition(&place, lfirst(cell));

		if (place.tree == before)
			below = lappend(below, lfirst(cell));
		else if (condition != NULL)
			above = lappend(above, condition);
	}
	*conditions = (Node *) below;
	return place.tree == node ? node
							  : (Node *) makeFromExpr(list_make1(place.tree), (Node *) above);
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

static Node *
replace_in_tree(const Place *level, Node *node)
{
	FromExpr *from;
	ListCell *cell;

	if (IsA(node, RangeTblRef))
		return node;
	if (IsA(node, JoinExpr))
	{
		JoinExpr *join = memcpy(palloc(sizeof(JoinExpr)), node, sizeof(JoinExpr));

		if (join->jointype != JOIN_INNER && join->jointype != JOIN_FULL)
			move_conditions_to_right_side(level->root, join);
		join->larg = replace_in_tree(level, join->larg);
		join->rarg = replace_in_tree(level, join->rarg);
		return join->jointype == JOIN_INNER
				   ? replace_in_conditions(level, (Node *) join, &join->quals)
				   : (Node *) join;
	}
	from = makeFromExpr(NIL, ((FromExpr *) node)->quals);
	foreach (cell, ((FromExpr *) node)->fromlist)
		from->fromlist = lappend(from->fromlist, replace_in_tree(level, lfirst(cell)));
	return replace_in_conditions(level, (Node *) from, &from->quals);
}

/* In place, since the planner has noted where the aggregates are. */
static bool
replace_in_aggregates(Node *node, void *context)
{
	Place *place = context;
	Aggref *aggregate = (Aggref *) node;

	if (node == NULL || !IsA(node, Aggref))
		return expression_tree_walker(node, replace_in_aggregates, context);
	aggregate->aggfilter = (Expr *) replace_subqueries((Node *) aggregate->aggfilter, place);
	place->is_conditional = aggregate->aggfilter != NULL;
	aggregate->args = (List *) replace_subqueries((Node *) aggregate->args, place);
	place->is_conditional = false;
	return false;
}

/* Only in what is computed for every row of the join tree. */
static void
replace_in_outputs(const Place *level)
{
	PlannerInfo *root = level->root;
	Query *query = root->parse;
	Place place = {root, level->sole_table, (Node *) query->jointree,
				   compat_relids_in_tree((Node *) query->jointree)};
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
			output->expr = (Expr *) replace_subqueries((Node *) output->expr, &place);
	}
	if (place.tree != (Node *) query->jointree)
		query->jointree = makeFromExpr(list_make1(place.tree), NULL);
}

/* Such a condition becomes a gate above some join, which is then the server's. */
static bool
has_condition_without_columns(Node *node, void *context)
{
	ListCell *cell;

	if (node == NULL || !(IsA(node, FromExpr) || IsA(node, JoinExpr) || IsA(node, List)))
		return false;
	if (!IsA(node, List))
		foreach (cell, (List *) (IsA(node, FromExpr) ? ((FromExpr *) node)->quals
													 : ((JoinExpr *) node)->quals))
			if (!contain_var_clause(lfirst(cell)))
				return true;
	return expression_tree_walker(node, has_condition_without_columns, context);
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

/* The joins are of no use unless they are ours, and run once. */
static bool
joins_would_pay(PlannerInfo *root)
{
	return subplans_for_batches(root) != NIL && enable_pushdown && enable_hashjoin &&
		   root->parse->commandType == CMD_SELECT && root->rowMarks == NIL &&
		   !root->hasLateralRTEs && !level_is_repeated(root) && !has_record_column(root->parse) &&
		   !has_condition_without_columns((Node *) root->parse->jointree, NULL);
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
	Place level = {root};

	if (next_relation_info != NULL)
		next_relation_info(root, table_id, is_parent, rel);
	if (rel->reloptkind != RELOPT_BASEREL || !root->parse->hasSubLinks || !joins_would_pay(root))
		return;
	level.sole_table = find_sole_table(root, rel, table_id);
	root->parse->jointree = (FromExpr *) replace_in_tree(&level, (Node *) root->parse->jointree);
	replace_in_outputs(&level);
}

Var *
failure_column_of(PlannerInfo *root, const RelOptInfo *rel)
{
	const RangeTblEntry *entry =
		rel->rtekind == RTE_SUBQUERY ? planner_rt_fetch(rel->relid, root) : NULL;

	if (entry == NULL || entry->inFromCl || strcmp(entry->eref->aliasname, CORRELATED_ALIAS) != 0)
		return NULL;
	return makeVarFromTargetEntry((int) rel->relid, llast(entry->subquery->targetList));
}

void
subquery_joins_install(void)
{
	next_relation_info = get_relation_info_hook;
	get_relation_info_hook = join_subqueries;
}
