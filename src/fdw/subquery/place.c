/*
 * place.c
 *		Replaces the subqueries of one expression, where that makes it fail no sooner.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/prep.h"
#include "parser/parsetree.h"

#include "compat.h"
#include "fdw/plan/plan_rescans.h"
#include "fdw/subquery/level_conditions.h"
#include "fdw/subquery/place.h"
#include "fdw/subquery/unplanned.h"

/* What EXPLAIN calls the joined queries.  A user's that has such a name is in a FROM clause. */
#define CORRELATED_ALIAS "per_key"
#define OTHER_ALIAS "members"

typedef struct JoinedColumns
{
	int relid;
	int join_relid; /* 0 below the join */
} JoinedColumns;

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
add_join(ExprPlace *place, const SubqueryJoin *wanted)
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
fails_no_sooner(const ExprPlace *place, const SubqueryJoin *join)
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

/*
 * For a batch, a subquery's value might fail for a row that is never asked for.  And beside LATERAL,
 * the server might do the join, and raise the grouping's errors.
 */
static bool
may_join_correlated(const PlannerInfo *root)
{
	return subplans_for_batches(root) != NIL && !root->hasLateralRTEs;
}

static Node *
replace_subquery(ExprPlace *place, Node *node)
{
	/* Of EXISTS, the server has also planned an IN, to choose from later. */
	SubPlan *call =
		IsA(node, SubPlan) ? (SubPlan *) node : linitial(((AlternativeSubPlan *) node)->subplans);
	SubqueryJoin *join = place->null_is_false ? in_join(place->root, call) : NULL;

	if (join == NULL && (call->parParam == NIL || may_join_correlated(place->root)))
		join = grouping_join(place->root, call, place->is_conditional ? NULL : place->sole_table);

	/* A join would compute the left side of IN for each pair of rows. */
	if (join == NULL || contain_agg_clause((Node *) call->args) ||
		contain_volatile_functions(call->testexpr) || !fails_no_sooner(place, join))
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

static Node *replace_subqueries(Node *node, void *context);

void
replace_in_test(ExprPlace *place, Expr **test)
{
	bool null_was_false = place->null_is_false;

	place->null_is_false = true;
	*test = (Expr *) replace_subqueries((Node *) *test, place);
	place->null_is_false = null_was_false;
}

/* Of COALESCE or CASE, only the first operand is sure to be computed. */
static Node *
replace_in_branches(ExprPlace *place, Node *node)
{
	CaseExpr *choice = IsA(node, CaseExpr) ? (CaseExpr *) node : NULL;
	ExprPlace within = *place;
	ListCell *cell;

	within.null_is_false = false;
	foreach (cell, choice != NULL ? choice->args : ((CoalesceExpr *) node)->args)
	{
		CaseWhen *branch = choice != NULL ? lfirst(cell) : NULL;

		if (branch != NULL)
			replace_in_test(&within, &branch->expr);
		else
			lfirst(cell) = replace_subqueries(lfirst(cell), &within);
		within.is_conditional = true;
		if (branch != NULL)
			branch->result = (Expr *) replace_subqueries((Node *) branch->result, &within);
	}
	if (choice != NULL)
		choice->defresult = (Expr *) replace_subqueries((Node *) choice->defresult, &within);
	place->tree = within.tree;
	return node;
}

static Node *
replace_subqueries(Node *node, void *context)
{
	ExprPlace *place = context;
	ExprPlace within = *place;

	if (node == NULL)
		return NULL;
	if (IsA(node, SubPlan) || IsA(node, AlternativeSubPlan))
		return replace_subquery(place, node);

	/* All copies of a placeholder must stay alike. */
	if (IsA(node, PlaceHolderVar))
		return node;
	if (IsA(node, CoalesceExpr) || (IsA(node, CaseExpr) && ((CaseExpr *) node)->arg == NULL))
		return replace_in_branches(place, copyObjectImpl(node));
	within.is_conditional |= !computes_all_operands(node);
	within.null_is_false &= IsA(node, List) || is_andclause(node) || is_orclause(node);
	node = expression_tree_mutator(node, replace_subqueries, &within);
	place->tree = within.tree;
	return node;
}

Node *
replace_in_condition(ExprPlace *place, Node *condition)
{
	SubqueryJoin *join;

	if (!contain_subplans(condition) || contain_volatile_functions(condition) ||
		condition_is_guard(place->root, place->conditions, condition))
		return condition;

	/* A part of the tree may refer to tables outside it.  A join to that is the server's, for each row. */
	if (place->root->hasLateralRTEs &&
		!bms_is_subset(compat_relids_in_tree((Node *) place->root->parse->jointree),
					   compat_relids_in_tree(place->tree)))
		return condition;
	place->tables = pull_varnos(place->root, condition);
	if ((join = not_in_join(place->root, condition)) != NULL)
		return add_join(place, join);
	return replace_subqueries(condition, place);
}

void *
replace_in_value(ExprPlace *place, void *value)
{
	return replace_subqueries(value, place);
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
