/*
 * plan_aggregate.c
 *		Paths that aggregate inside the scan.
 *
 * The scan only ever aggregates partially.  In a parallel or partitionwise plan the server asks for
 * just that, and adds the rest.  In a serial plan it asks for finished groups, so the partial
 * target and the Finalize Aggregate are made here.  SELECT DISTINCT is grouping without aggregates.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planner.h"
#include "optimizer/prep.h"
#include "optimizer/tlist.h"
#include "utils/selfuncs.h"

#include "compat.h"
#include "fdw/plan/plan_aggregate.h"
#include "fdw/plan/planner.h"
#include "query/aggregate.h"

/* What an operation on vectors costs, as a share of what the executor takes for it. */
#define VECTOR_COST_SHARE 0.1

/* Roughly what a group takes: for its place in the table, and for each key or state. */
#define GROUP_BYTES 24
#define OUTPUT_BYTES 24

#define ROWS_PER_GROUP_IF_FEW 10

/* Merging a state costs the server more than adding a row, so some rows must be spared it. */
#define MAX_EMITTED_SHARE 0.75

/* The groups that the scan is to form. */
typedef struct Grouping
{
	PlannerInfo *root;
	RelOptInfo *scan_rel;
	RelOptInfo *upper_rel;
	PathTarget *target; /* the scan's */
	List *clauses;      /* SortGroupClauses */
	List *keys;         /* their expressions */
} Grouping;

static double
count_groups(const Grouping *grouping, double rows)
{
	return grouping->keys ? estimate_num_groups(grouping->root, grouping->keys, rows, NULL, NULL)
						  : 1;
}

/* The rows of the groups for which memory has no room are emitted one by one, at worst. */
static double
count_emitted_groups(const Grouping *grouping, double rows)
{
	double groups = count_groups(grouping, rows);
	double group_bytes = GROUP_BYTES + OUTPUT_BYTES * list_length(grouping->target->exprs);
	double capacity = Max((double) get_hash_memory_limit() / group_bytes, MAX_BATCH_ROWS);

	/* Without statistics, the server takes each of a few rows for a group, which is seldom so. */
	if (rows <= DEFAULT_NUM_DISTINCT)
		return clamp_row_est(Min(groups, rows / ROWS_PER_GROUP_IF_FEW));
	if (groups > capacity)
		return clamp_row_est(Min(rows, capacity + rows * (1 - capacity / groups)));
	return groups;
}

/* A parallel plan merges states in any case; a serial one can do without. */
static bool
pays_in_serial(const Grouping *grouping)
{
	double rows = grouping->scan_rel->rows;

	return count_emitted_groups(grouping, rows) <=
		   Max(MAX_EMITTED_SHARE * rows, DEFAULT_NUM_DISTINCT);
}

static Path *
make_scan_path(const Grouping *grouping, int workers)
{
	RelOptInfo *rel = grouping->scan_rel;
	double rows = clamp_row_est(rel->rows / scan_parallel_divisor(rel, workers));
	Cost row_cost = VECTOR_COST_SHARE * cpu_operator_cost * list_length(grouping->target->exprs);

	return scan_create_aggregate_path(grouping->root, rel, grouping->upper_rel, grouping->target,
									  count_emitted_groups(grouping, rows), row_cost, workers);
}

static void
add_parallel_path(const Grouping *grouping)
{
	int workers = scan_parallel_workers(grouping->scan_rel);

	/* The server has judged only what it would itself run below the Gather. */
	if (workers > 0 && grouping->upper_rel->consider_parallel &&
		is_parallel_safe(grouping->root, (Node *) grouping->target->exprs) &&
		grouping->scan_rel->partial_pathlist != NIL)
		add_partial_path(grouping->upper_rel, make_scan_path(grouping, workers));
}

/*
 * The keys, and then what the query's target and HAVING need besides: partial aggregates, and the
 * columns that they name outside any aggregate.
 */
static PathTarget *
make_partial_target(PlannerInfo *root, PathTarget *final_target, List *clauses, Node *having)
{
	PathTarget *target = create_empty_pathtarget();
	List *others = list_make1(having);
	ListCell *cell;

	foreach (cell, final_target->exprs)
	{
		Index ref = get_pathtarget_sortgroupref(final_target, foreach_current_index(cell));

		if (ref != 0 && get_sortgroupref_clause_noerr(ref, clauses))
			add_column_to_pathtarget(target, lfirst(cell), ref);
		else
			others = lappend(others, lfirst(cell));
	}
	add_new_columns_to_pathtarget(
		target, pull_var_clause((Node *) others, PVC_INCLUDE_AGGREGATES | PVC_RECURSE_WINDOWFUNCS |
													 PVC_INCLUDE_PLACEHOLDERS));

	foreach (cell, target->exprs)
		if (IsA(lfirst(cell), Aggref))
		{
			lfirst(cell) = copyObject((Aggref *) lfirst(cell));
			mark_partial_aggref(lfirst(cell), AGGSPLIT_INITIAL_SERIAL);
		}
	return set_pathtarget_cost_width(root, target);
}

/* Returns whether the path is among those that the server will choose from. */
static bool
add_finalize_path(const Grouping *grouping, AggStrategy strategy, List *having)
{
	PlannerInfo *root = grouping->root;
	RelOptInfo *rel = grouping->upper_rel;
	Path *path = make_scan_path(grouping, 0);
	AggClauseCosts costs = {0};

	get_agg_clause_costs(root, AGGSPLIT_FINAL_DESERIAL, &costs);
	if (strategy == AGG_SORTED && root->group_pathkeys != NIL)
		path = (Path *) create_sort_path(root, rel, path, root->group_pathkeys, -1);
	path = (Path *) create_agg_path(root, rel, path, rel->reltarget, strategy,
									AGGSPLIT_FINAL_DESERIAL, grouping->clauses, having, &costs,
									count_groups(grouping, grouping->scan_rel->rows));
	add_path(rel, path);
	return list_member_ptr(rel->pathlist, path);
}

static void
add_grouping_paths(Grouping *grouping, UpperRelationKind stage, GroupPathExtraData *extra)
{
	PlannerInfo *root = grouping->root;
	List *having = (List *) extra->havingQual;

	if ((extra->flags & GROUPING_CAN_PARTIAL_AGG) == 0)
		return;
	grouping->clauses = compat_group_clauses(root);
	grouping->keys = get_sortgrouplist_exprs(grouping->clauses, extra->targetList);
	grouping->target = grouping->upper_rel->reltarget;
	if (stage == UPPERREL_GROUP_AGG)
		grouping->target =
			make_partial_target(root, grouping->target, grouping->clauses, extra->havingQual);
	if (!aggregation_is_supported(grouping->target->exprs))
		return;

	if (stage == UPPERREL_PARTIAL_GROUP_AGG)
	{
		add_parallel_path(grouping);
		if (extra->patype == PARTITIONWISE_AGGREGATE_PARTIAL)
			add_path(grouping->upper_rel, make_scan_path(grouping, 0));
	}
	else if (root->parse->groupClause == NIL)
		add_finalize_path(grouping, AGG_PLAIN, having);
	else if (pays_in_serial(grouping))
	{
		/* Sorting costs the same as hashing for the few groups expected, but far more for many. */
		bool is_hashed = (extra->flags & GROUPING_CAN_USE_HASH) &&
						 add_finalize_path(grouping, AGG_HASHED, having);

		if (!is_hashed && (extra->flags & GROUPING_CAN_USE_SORT))
			add_finalize_path(grouping, AGG_SORTED, having);
	}
}

static void
add_distinct_paths(Grouping *grouping, UpperRelationKind stage)
{
	PlannerInfo *root = grouping->root;
	RelOptInfo *rel = grouping->upper_rel;

	grouping->clauses = compat_distinct_clauses(root);
	grouping->keys = get_sortgrouplist_exprs(grouping->clauses, root->processed_tlist);
	grouping->target = root->upper_targets[UPPERREL_DISTINCT];
	if (root->parse->hasDistinctOn || grouping->clauses == NIL ||
		!aggregation_is_supported(grouping->target->exprs))
		return;

	if (stage == UPPERREL_PARTIAL_DISTINCT)
		add_parallel_path(grouping);
	else if (grouping_is_hashable(grouping->clauses) && pays_in_serial(grouping))
		add_path(rel,
				 (Path *) create_agg_path(root, rel, make_scan_path(grouping, 0), grouping->target,
										  AGG_HASHED, AGGSPLIT_SIMPLE, grouping->clauses, NIL, NULL,
										  count_groups(grouping, grouping->scan_rel->rows)));
}

void
plan_aggregate_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input_rel,
					 RelOptInfo *output_rel, void *extra)
{
	Grouping grouping = {.root = root, .scan_rel = input_rel, .upper_rel = output_rel};

	if (!scan_can_absorb(input_rel))
		return;
	if (stage == UPPERREL_GROUP_AGG || stage == UPPERREL_PARTIAL_GROUP_AGG)
		add_grouping_paths(&grouping, stage, extra);
	else if (stage == UPPERREL_DISTINCT || stage == UPPERREL_PARTIAL_DISTINCT)
		add_distinct_paths(&grouping, stage);
}
