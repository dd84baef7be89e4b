/*
 * join_columns.c
 *		Makes the node of a join that has been chosen: which columns each side gives, and in what order.
 *
 * From PostgreSQL 16 on, a Var says which outer joins may have made it NULL, and so looks different
 * below a join, in its conditions and above it.  A scan node knows each column by one look, so the
 * others are restated.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"

#include "fdw/plan/join_columns.h"
#include "query/join/join_plan.h"
#include "query/projection.h"

Node *
find_same_column(List *columns, const Node *column)
{
	ListCell *cell;

	foreach (cell, columns)
	{
		Node *other = lfirst(cell);

		if (nodeTag(other) != nodeTag(column))
			continue;
		if (IsA(column, Var)
				? ((Var *) other)->varno == ((const Var *) column)->varno &&
					  ((Var *) other)->varattno == ((const Var *) column)->varattno
				: IsA(column, PlaceHolderVar) &&
					  ((PlaceHolderVar *) other)->phid == ((const PlaceHolderVar *) column)->phid)
			return other;
	}
	return NULL;
}

static Node *
restate(Node *node, void *columns)
{
	Node *same = node != NULL ? find_same_column(columns, node) : NULL;

	return same != NULL ? copyObjectImpl(same) : expression_tree_mutator(node, restate, columns);
}

/* Adds the columns that a condition needs.  A placeholder that neither side has is computed in it. */
static List *
add_needed(List *needed, const JoinChoice *choice, Node *condition)
{
	ListCell *cell;

	foreach (cell, pull_var_clause(condition, PVC_INCLUDE_PLACEHOLDERS))
	{
		Node *column = lfirst(cell);

		if (IsA(column, PlaceHolderVar) && find_same_column(choice->provided[0], column) == NULL &&
			find_same_column(choice->provided[1], column) == NULL)
			needed = add_needed(needed, choice, (Node *) ((PlaceHolderVar *) column)->phexpr);
		else if (find_same_column(needed, column) == NULL)
			needed = lappend(needed, column);
	}
	return needed;
}

/* Adds one side's columns to the plan's.  Returns them as that side's input computes them. */
static List *
add_side(OperatorPlan *plan, List *keys, List *provided, List *needed)
{
	List *computed = (List *) restate((Node *) keys, provided);
	ListCell *cell;

	/* Any other key is computed before an outer join makes NULLs, so nothing above may refer to it. */
	foreach (cell, keys)
	{
		Node *key = lfirst(cell);
		Node *column = find_same_column(needed, key);

		plan->columns =
			lappend(plan->columns, column ? column
										  : (Node *) makeNullConst(exprType(key), exprTypmod(key),
																   exprCollation(key)));
	}
	foreach (cell, needed)
	{
		Node *below = find_same_column(provided, lfirst(cell));

		if (below != NULL && find_same_column(keys, below) == NULL)
		{
			computed = lappend(computed, below);
			plan->columns = lappend(plan->columns, lfirst(cell));
		}
	}
	return computed;
}

/* The join's column that tells of a failure, if the right side may drop its errors; otherwise NULL. */
static Node *
listen_for_failure(const JoinChoice *choice, List *needed, List *inputs)
{
	Node *column = choice->failure ? find_same_column(needed, (Node *) choice->failure) : NULL;
	Plan *right = list_nth(inputs, (choice->flags & JOIN_GIVES_PROBE_MISSES) != 0);

	/* Without a key, the row that tells of it would be a partner. */
	if (column == NULL || choice->clauses.equalities == NIL)
		return NULL;
	return make_grouping_speculative(right) ? column : NULL;
}

/* The build side is one row: its extreme, which stands for the operand that it was taken of. */
static List *
add_extreme(OperatorPlan *plan, const JoinChoice *choice, List *needed)
{
	Aggref *extreme = copyObjectImpl(choice->clauses.extreme);
	TargetEntry *argument = linitial(extreme->args);
	Node *computed = restate((Node *) argument->expr, choice->provided[1]);

	argument->expr = column_var(0, exprType(computed), exprCollation(computed));
	plan->outputs = list_make1(extreme);
	plan->columns = lappend(plan->columns, restate((Node *) choice->clauses.compared, needed));
	return list_make1(computed);
}

CustomScan *
plan_join(PlannerInfo *root, const OperatorPath *path, List *inputs, List *tlist)
{
	const JoinChoice *choice = path->details;
	List *conditions = extract_actual_clauses(choice->clauses.conditions, false);
	List *filters = extract_actual_clauses(choice->clauses.filters, false);
	List *needed =
		add_needed(list_copy(choice->outputs), choice, (Node *) list_make2(conditions, filters));
	OperatorPlan plan = {
		.kind = OPERATOR_JOIN,
		.flags = choice->flags,
		.expected_rows = choice->build_rows,
		.shown_keys = get_actual_clauses(choice->clauses.equalities),
		.conditions = (List *) restate((Node *) conditions, needed),
		.top = path->top,
	};
	Node *failure = listen_for_failure(choice, needed, inputs);
	List *given = list_delete_ptr(list_copy(needed), failure);
	List *keys[2] = {NIL, NIL};
	List *sides = NIL;
	ListCell *cell;

	foreach (cell, choice->clauses.equalities)
	{
		RestrictInfo *clause = lfirst_node(RestrictInfo, cell);
		OpExpr *equality = castNode(OpExpr, clause->clause);
		bool is_turned = !bms_is_subset(clause->left_relids, choice->probe_relids);

		keys[is_turned] = lappend(keys[is_turned], linitial(equality->args));
		keys[!is_turned] = lappend(keys[!is_turned], lsecond(equality->args));
		plan.operators = lappend_oid(plan.operators,
									 is_turned ? get_commutator(equality->opno) : equality->opno);
		plan.collations = lappend_oid(plan.collations, equality->inputcollid);
	}
	for (int side = 0; side < 2; side++)
	{
		List *computed = side == 1 && choice->clauses.extreme != NULL
							 ? add_extreme(&plan, choice, needed)
							 : add_side(&plan, keys[side], choice->provided[side], given);

		sides = lappend(sides, input_with_columns(root, list_nth(inputs, side), computed));
	}
	if (failure != NULL)
		plan.columns = lappend(plan.columns, failure);
	if (failure != NULL || choice->clauses.is_not_in)
		plan.flags |= JOIN_IS_NULL_AWARE;
	return operator_plan_pack(&plan, sides, tlist, (List *) restate((Node *) filters, needed));
}
