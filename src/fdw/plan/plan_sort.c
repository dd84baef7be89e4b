/*
 * plan_sort.c
 *		Paths on vectors for the sorts under windows, sorted aggregates and ORDER BY.
 *
 * A window and a sorted Agg only need the rows of each key to come together.  The operator gives each
 * process all the rows of some keys, so those nodes can run in workers, whatever their functions are.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planner.h"
#include "optimizer/prep.h"
#include "optimizer/tlist.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "compat.h"
#include "fdw/plan/operator_path.h"
#include "fdw/plan/plan_sort.h"
#include "fdw/plan/plan_top_n.h"
#include "fdw/plan/scan_info.h"
#include "query/sort/sort_key.h"

/* For each row, in steps on vectors */
#define GATHERING_STEPS 24
#define SORTING_STEPS 40

/* Below this, the server's Sort is over before the operator has made its vectors. */
#define MIN_ROWS 2000

/* Up to this LIMIT, the server's Sort keeps only the best rows, and is quick. */
#define MAX_BOUNDED_SORT 20000

static create_upper_paths_hook_type next_upper_paths = NULL;

/* NULL unless the target's rows can be passed through, and brought together by these keys. */
static OperatorPlan *
describe_sort(const PathTarget *target, List *keys, List *orders)
{
	OperatorPlan *plan = palloc0(sizeof(OperatorPlan));
	List *tlist = make_tlist_from_pathtarget(unconstify(PathTarget *, target));
	ListCell *cell;

	plan->kind = OPERATOR_SORT;
	foreach (cell, list_concat_copy(keys, orders))
	{
		SortGroupClause *clause = lfirst_node(SortGroupClause, cell);
		Node *column = get_sortgroupclause_expr(clause, tlist);

		if (foreach_current_index(cell) >= list_length(keys))
			plan->orders = lappend(plan->orders, clause);
		else if (clause->hashable)
			plan->operators = lappend_oid(plan->operators, clause->eqop);
		else
			return NULL;
		plan->collations = lappend_oid(plan->collations, exprCollation(column));
		plan->shown_keys = lappend(plan->shown_keys, column);
	}
	plan->columns = list_concat_unique(list_copy(plan->shown_keys), target->exprs);

	/* The planner finds a column by its looks, so columns that look alike must be the same. */
	if (contain_volatile_functions((Node *) plan->columns) ||
		expression_returns_set((Node *) plan->columns))
		return NULL;

	/* With nothing but comparisons in full, the operator has no edge on the server. */
	if (keys == NIL && orders != NIL &&
		!sort_key_has_words(getBaseType(exprType(linitial(plan->columns))),
							linitial_oid(plan->collations), linitial(orders)))
		return NULL;
	return plan;
}

Path *
create_vector_sort_path(PlannerInfo *root, RelOptInfo *rel, Path *input, List *keys, List *orders)
{
	OperatorPlan *plan = describe_sort(input->pathtarget, keys, orders);
	OperatorCost cost = {0};
	Path *path;

	if (plan == NULL)
		return NULL;
	plan->expected_rows = input->rows * (input->parallel_workers + 1);
	cost.startup = cost_as_input(input) +
				   vector_cost(GATHERING_STEPS + 2 * list_length(plan->columns), input->rows);
	cost.run = vector_cost(orders != NIL ? SORTING_STEPS : 0, input->rows);
	cost.rows = input->rows * path_divisor(input);
	path = (Path *) operator_path_create(root, rel, input->pathtarget, list_make1(input), cost,
										 (TopOrder){0}, plan_passing_columns, plan);

	/* The input has computed the target. */
	path->total_cost -= input->pathtarget->cost.per_tuple * path->rows;
	return path;
}

static Path *
create_grouping_path(PlannerInfo *root, RelOptInfo *rel, Path *input, List *having, double groups)
{
	List *keys = compat_group_clauses(root);
	Path *sorted = input != NULL ? create_vector_sort_path(root, rel, input, keys, NIL) : NULL;
	AggClauseCosts costs = {0};

	if (sorted == NULL)
		return NULL;
	get_agg_clause_costs(root, AGGSPLIT_SIMPLE, &costs);
	return (Path *) create_agg_path(root, rel, sorted, rel->reltarget, AGG_SORTED, AGGSPLIT_SIMPLE,
									keys, having, &costs,
									clamp_row_est(groups / path_divisor(input)));
}

/* These compete with the server's paths, since its hashing is better for few groups. */
void
add_sorted_grouping_paths(PlannerInfo *root, RelOptInfo *input_rel, RelOptInfo *rel, List *having)
{
	List *keys = get_sortgrouplist_exprs(compat_group_clauses(root), root->processed_tlist);
	double groups;
	Path *serial;
	Path *partial;

	if (keys == NIL || root->parse->groupingSets != NIL || compat_has_presorted_aggregates(root) ||
		input_rel->rows < MIN_ROWS)
		return;
	groups = estimate_num_groups(root, keys, input_rel->rows, NULL, NULL);
	serial = create_grouping_path(root, rel, input_rel->cheapest_total_path, having, groups);
	partial = create_grouping_path(root, rel, cheapest_partial_path(input_rel), having, groups);

	/* Of two partial paths one would be freed, though a Gather has it. */
	if (partial != NULL && partial->parallel_safe && rel->partial_pathlist == NIL)
	{
		add_path(rel, (Path *) create_gather_path(root, rel, partial, rel->reltarget, NULL,
												  &(double){serial->rows}));
		add_partial_path(rel, partial);
	}
	if (serial != NULL)
		add_path(rel, serial);
}

/* Each process sorts its own rows.  Gather Merge needs them in order, and needs no more. */
static Path *
create_ordered_path(PlannerInfo *root, RelOptInfo *rel, Path *input)
{
	Path *path = input != NULL
					 ? create_vector_sort_path(root, rel, input, NIL, root->parse->sortClause)
					 : NULL;

	if (path != NULL)
	{
		path->pathkeys = root->sort_pathkeys;
		path->parallel_aware = false;
	}
	return path;
}

/*
 * The input of the server's own Sort, or NULL.  The input rel's paths are not to be looked at: those
 * that needed no sort have been offered as they are, and freed if they lost.
 */
static Path *
find_unsorted_input(const RelOptInfo *rel)
{
	ListCell *cell;

	foreach (cell, rel->pathlist)
	{
		Path *path = lfirst(cell);

		if (IsA(path, ProjectionPath) && path->parent == rel)
			path = ((ProjectionPath *) path)->subpath;
		if (IsA(path, SortPath) && path->parent == rel &&
			((SortPath *) path)->subpath->parent != rel)
			return ((SortPath *) path)->subpath;
	}
	return NULL;
}

/* These compete with the server's paths, some of which may need no sort. */
static void
add_ordered_paths(PlannerInfo *root, RelOptInfo *input_rel, RelOptInfo *rel)
{
	Path *serial = create_ordered_path(root, rel, find_unsorted_input(rel));
	Path *partial = create_ordered_path(root, rel, cheapest_partial_path(input_rel));
	PathTarget *target = ((Path *) linitial(rel->pathlist))->pathtarget;

	if (partial != NULL && partial->parallel_safe)
	{
		Path *merged = (Path *) create_gather_merge_path(
			root, rel, partial, partial->pathtarget, root->sort_pathkeys, NULL,
			&(double){((Path *) linitial(rel->pathlist))->rows});

		add_path(rel, (Path *) create_projection_path(root, rel, merged, target));
	}
	if (serial != NULL)
		add_path(rel, (Path *) create_projection_path(root, rel, serial, target));
}

bool
sorts_are_allowed(PlannerInfo *root)
{
	return operators_are_allowed(root) && enable_sort && root->parse->setOperations == NULL &&
		   root->parse->rowMarks == NIL && !root->parse->hasTargetSRFs &&
		   !sets_have_ambiguous_keys(root) && query_reads_files(root);
}

bool
has_enough_rows_to_sort(const RelOptInfo *rel)
{
	return ((Path *) linitial(rel->pathlist))->rows >= MIN_ROWS;
}

static void
add_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input_rel, RelOptInfo *rel,
				void *extra)
{
	if (stage == UPPERREL_ORDERED && root->sort_pathkeys != NIL &&
		(root->parse->limitCount == NULL || root->limit_tuples > MAX_BOUNDED_SORT) &&
		sorts_are_allowed(root) && has_enough_rows_to_sort(rel))
		add_ordered_paths(root, input_rel, rel);
	if (next_upper_paths != NULL)
		next_upper_paths(root, stage, input_rel, rel, extra);
}

void
sort_paths_install(void)
{
	next_upper_paths = create_upper_paths_hook;
	create_upper_paths_hook = add_upper_paths;
}
