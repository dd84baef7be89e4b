/*
 * plan_first_rows.c
 *		Paths on vectors for DISTINCT ON, and a limit on row_number or rank.
 *
 * As with top-N, the server's Sort, Unique and WindowAgg stay in the plan.  The operator goes on the
 * paths of the query's one rel, and spares them the rows that they would drop.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "compat.h"
#include "fdw/plan/operator_path.h"
#include "fdw/plan/plan_first_rows.h"
#include "fdw/plan/scan_info.h"
#include "query/compare.h"
#include "query/expression.h"
#include "query/group/first_rows.h"
#include "query/sort/sort_key.h"

/* Sorting a row takes about ten times as long as screening it, so even few dropped rows pay. */
#define MAX_KEPT_SHARE 0.8
#define SCREENING_STEPS 24

#define NO_BOUND PG_INT32_MAX

static set_rel_pathlist_hook_type next_rel_pathlist = NULL;

/* The N of a condition that the window function is at most N. */
static int64
bound_of_condition(Oid operator_id, bool is_turned, const Const *limit)
{
	Comparison comparison;

	if (!IsA(limit, Const) || limit->constisnull ||
		!comparison_for_function(get_opcode(operator_id), InvalidOid, &comparison) ||
		comparison.method != COMPARE_INTEGERS ||
		(comparison.outcomes & (is_turned ? OUTCOME_LESS : OUTCOME_GREATER)))
		return NO_BOUND;

	/* The Datum of an integer of any width is its sign extension. */
	return Max(DatumGetInt64(limit->constvalue), 1) - !(comparison.outcomes & OUTCOME_EQUAL);
}

static int64
bound_of_function(const WindowClause *window, const WindowFunc *function)
{
	int64 bound = NO_BOUND;
	ListCell *cell;

#if HAVE_FUNCTION_RUN_CONDITIONS
	foreach (cell, function->runCondition)
	{
		const WindowFuncRunCondition *condition = lfirst(cell);

		bound = Min(bound, bound_of_condition(condition->opno, !condition->wfunc_left,
											  (Const *) condition->arg));
	}
#else
	foreach (cell, window->runCondition)
	{
		const OpExpr *condition = lfirst(cell);
		bool is_turned = !IsA(linitial(condition->args), WindowFunc);

		bound = Min(bound, bound_of_condition(condition->opno, is_turned,
											  list_nth(condition->args, !is_turned)));
	}
#endif
	return bound;
}

/*
 * The query's one window, if all its functions only count the rows before, and the server has been
 * told to stop at some count.  dense_rank gives no bound, as its Nth value may be any row's.
 */
static const WindowClause *
find_bounded_window(PlannerInfo *root, int64 *bound)
{
	WindowFuncLists *lists = find_window_functions((Node *) root->processed_tlist,
												   list_length(root->parse->windowClause));
	const WindowClause *found = NULL;
	ListCell *cell;

	foreach (cell, root->parse->windowClause)
		if (lists->numWindowFuncs > 0 &&
			list_length(lists->windowFuncs[lfirst_node(WindowClause, cell)->winref]) ==
				lists->numWindowFuncs)
			found = lfirst(cell);
	if (found == NULL)
		return NULL;
	foreach (cell, lists->windowFuncs[found->winref])
	{
		WindowFunc *function = lfirst_node(WindowFunc, cell);

		if (function->winfnoid != F_ROW_NUMBER && function->winfnoid != F_RANK_)
			return NULL;
		*bound = Min(*bound, bound_of_function(found, function));
	}
	return found;
}

static bool
describe_first_rows(PlannerInfo *root, OperatorPlan *plan)
{
	Query *query = root->parse;
	int64 bound = query->hasWindowFuncs ? NO_BOUND : 1;
	const WindowClause *window = query->hasWindowFuncs ? find_bounded_window(root, &bound) : NULL;
	List *keys = window ? window->partitionClause : query->distinctClause;
	ListCell *cell;

	if (query->hasWindowFuncs ? window == NULL || bound > MAX_FIRST_ROWS : !query->hasDistinctOn)
		return false;
	plan->bound = (int) Max(bound, 1);
	foreach (cell, keys)
	{
		SortGroupClause *clause = lfirst_node(SortGroupClause, cell);
		Node *key = get_sortgroupclause_expr(clause, root->processed_tlist);

		if (!clause->hashable)
			return false;
		plan->operators = lappend_oid(plan->operators, clause->eqop);
		plan->collations = lappend_oid(plan->collations, exprCollation(key));
		plan->shown_keys = lappend(plan->shown_keys, key);
	}
	foreach (cell, window ? window->orderClause : query->sortClause)
		if (plan->orders == NIL &&
			get_sortgroupref_clause_noerr(lfirst_node(SortGroupClause, cell)->tleSortGroupRef,
										  keys) == NULL)
			plan->orders = list_make1(lfirst(cell));
	if (plan->orders == NIL)
		return false;

	/* The server computes these once more above, so they must give the same again. */
	plan->shown_keys = lappend(
		plan->shown_keys, get_sortgroupclause_expr(linitial(plan->orders), root->processed_tlist));
	plan->collations = lappend_oid(plan->collations, exprCollation(llast(plan->shown_keys)));
	return vector_expr_is_supported((Expr *) plan->shown_keys) &&
		   sort_key_has_words(getBaseType(exprType(llast(plan->shown_keys))),
							  llast_oid(plan->collations), linitial(plan->orders));
}

static Path *
create_path(PlannerInfo *root, RelOptInfo *rel, Path *input, const OperatorPlan *plan)
{
	OperatorCost cost = {.startup =
							 cost_as_input(input) + vector_cost(SCREENING_STEPS, input->rows),
						 .rows = Min(rel->rows, plan->expected_keys * plan->bound)};

	return (Path *) operator_path_create(root, rel, rel->reltarget, list_make1(input), cost,
										 (TopOrder){0}, plan_passing_columns, plan);
}

static void
screen_paths(PlannerInfo *root, RelOptInfo *rel)
{
	OperatorPlan *plan = palloc0(sizeof(OperatorPlan));
	Path *serial = get_cheapest_path_for_pathkeys(rel->pathlist, NIL, NULL, TOTAL_COST, false);

	plan->kind = OPERATOR_FIRST_ROWS;
	if (serial == NULL || !describe_first_rows(root, plan) || !rel_reads_files(root, rel))
		return;
	plan->expected_keys = estimate_num_groups(root, list_delete_last(list_copy(plan->shown_keys)),
											  rel->rows, NULL, NULL);
	if (plan->expected_keys * plan->bound > MAX_KEPT_SHARE * rel->rows &&
		rel->rows > MAX_BATCH_ROWS)
		return;
	plan->columns = list_concat_unique(list_copy(plan->shown_keys), rel->reltarget->exprs);

	rel->consider_parallel &= is_parallel_safe(root, (Node *) plan->columns);
	rel->pathlist = list_make1(create_path(root, rel, serial, plan));
	rel->partial_pathlist =
		rel->consider_parallel && rel->partial_pathlist != NIL
			? list_make1(create_path(root, rel, linitial(rel->partial_pathlist), plan))
			: NIL;
	rel->rows = ((Path *) linitial(rel->pathlist))->rows;
}

static void
add_rel_paths(PlannerInfo *root, RelOptInfo *rel, Index relid, RangeTblEntry *entry)
{
	Query *query = root->parse;

	if (next_rel_pathlist != NULL)
		next_rel_pathlist(root, rel, relid, entry);
	if ((query->hasWindowFuncs || query->hasDistinctOn) && rel->reloptkind == RELOPT_BASEREL &&
		bms_membership(root->all_baserels) == BMS_SINGLETON && !IS_DUMMY_REL(rel) &&
		!query->hasAggs && query->groupClause == NIL && query->groupingSets == NIL &&
		!root->hasHavingQual && !query->hasTargetSRFs && operators_are_allowed(root))
		screen_paths(root, rel);
}

void
first_rows_paths_install(void)
{
	next_rel_pathlist = set_rel_pathlist_hook;
	set_rel_pathlist_hook = add_rel_paths;
}
