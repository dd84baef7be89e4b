/*
 * planner.c
 *		The columns that a scan needs, and its serial and parallel paths.
 */
#include "postgres.h"

#include <math.h>
#include <sched.h>
#include <unistd.h>

#include "access/sysattr.h"
#include "miscadmin.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/prep.h"
#include "optimizer/restrictinfo.h"
#include "parser/parse_relation.h"

#include "compat.h"
#include "fdw/plan/plan_rescans.h"
#include "fdw/plan/plan_top_n.h"
#include "fdw/plan/planner.h"
#include "fdw/plan/statistics.h"
#include "query/expression.h"
#include "scan/table.h"

/* What a condition costs on vectors, as a share of what it costs the executor. */
#define VECTOR_CONDITION_SHARE 0.25

/* Likewise for finding and converting a field, which takes about 3 ns. */
#define FIELD_SHARE 0.4

static bool
can_keep_rows(const ScanInfo *info)
{
	return enable_pushdown && (info->call == NULL || !info->call->varies);
}

void
scan_estimate_size(PlannerInfo *root, RelOptInfo *rel, Oid table_id)
{
	ScanInfo *info = palloc0(sizeof(ScanInfo));

	info->table_id = table_id;
	info->read = estimate_read_once(root->glob, table_id,
									OidIsValid(rel->userid) ? rel->userid : GetUserId());
	scan_set_size(root, rel, info);
}

/*
 * UPDATE and its kin keep a copy of the whole row, in case they must recheck it.  Unless the query
 * names the whole row too, the copy needs only the columns that are read anyway.
 */
static bool
whole_row_is_only_a_copy(PlannerInfo *root, const RelOptInfo *rel)
{
	RangeTblEntry *entry = root->simple_rte_array[rel->relid];

	return rel->reloptkind == RELOPT_BASEREL && entry->rtekind == RTE_RELATION &&
		   get_plan_rowmark(root->rowMarks, rel->relid) != NULL &&
		   !bms_is_member(InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber,
						  compat_selected_columns(root->parse, entry));
}

static Bitmapset *
find_outputs(PlannerInfo *root, const RelOptInfo *rel)
{
	List *outputs = rel->reltarget->exprs;
	ListCell *cell;

	if (whole_row_is_only_a_copy(root, rel))
	{
		outputs = extract_actual_clauses(rel->baserestrictinfo, false);
		foreach (cell, rel->reltarget->exprs)
			if (!IsA(lfirst(cell), Var) || lfirst_node(Var, cell)->varattno != InvalidAttrNumber)
				outputs = lappend(outputs, lfirst(cell));
	}
	return columns_in((Node *) outputs, rel->relid, rel->max_attr);
}

void
scan_set_size(PlannerInfo *root, RelOptInfo *rel, ScanInfo *info)
{
	ListCell *cell;

	info->outputs = find_outputs(root, rel);
	info->needed = bms_copy(info->outputs);
	info->decides_rows = true;
	info->is_repeated = can_keep_rows(info) && level_is_repeated(root);
	foreach (cell, rel->baserestrictinfo)
	{
		Expr *condition = lfirst_node(RestrictInfo, cell)->clause;

		info->needed =
			bms_join(info->needed, columns_in((Node *) condition, rel->relid, rel->max_attr));
		if (!vector_expr_is_supported_with(condition, subplans_for_batches(root)))
			info->decides_rows = false;
	}

	rel->fdw_private = info;
	statistics_gather(root, rel, info);
	rel->pages = info->read.pages;
	rel->tuples = info->read.records;
	rel->rows = clamp_row_est(
		rel->tuples * clauselist_selectivity(root, rel->baserestrictinfo, 0, JOIN_INNER, NULL));
	rel->rows = Max(rel->rows, Min(rel->tuples, LEAST_EXPECTED_ROWS));
}

/* May the scan do the work of a later step? */
static bool
scan_can_absorb(RelOptInfo *rel)
{
	return enable_pushdown && IS_SIMPLE_REL(rel) && rel->fdw_private != NULL &&
		   !IS_DUMMY_REL(rel) && bms_is_empty(rel->lateral_relids) &&
		   ((ScanInfo *) rel->fdw_private)->decides_rows;
}

/* The work up to the point where this many rows have all their columns converted. */
static Cost
reading_cost(RelOptInfo *rel, double completed_rows)
{
	ScanInfo *info = rel->fdw_private;
	int late_columns = bms_num_members(info->outputs);
	int early_columns = bms_num_members(info->needed) - late_columns;
	Cost field_cost = cpu_operator_cost * FIELD_SHARE;
	Cost record_cost = rel->baserestrictcost.per_tuple;

	if (scan_can_absorb(rel))
		record_cost *= VECTOR_CONDITION_SHARE;
	record_cost += field_cost * (1 + early_columns);
	return info->read.cost + record_cost * rel->tuples + field_cost * late_columns * completed_rows;
}

static Cost
startup_cost(RelOptInfo *rel)
{
	return ((ScanInfo *) rel->fdw_private)->read.startup_cost + rel->baserestrictcost.startup;
}

static Cost
sharing_cost(RelOptInfo *rel, int workers)
{
	return workers > 0 ? ((ScanInfo *) rel->fdw_private)->read.sharing_cost : 0;
}

static int
count_processors(void)
{
#ifdef CPU_COUNT
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0)
		return CPU_COUNT(&allowed);
#endif
	return (int) Max(1, sysconf(_SC_NPROCESSORS_ONLN));
}

/*
 * A scan keeps a processor busy, so a process without one only adds its start-up time.  Where the
 * settings say that this is nothing, there is no reason to hold back.
 */
static double
count_useful_processes(RelOptInfo *rel)
{
	ScanInfo *info = rel->fdw_private;

	if (info->processors == 0)
		info->processors = count_processors();
	return parallel_setup_cost > 0 ? Min(info->read.pieces, info->processors) : info->read.pieces;
}

/* The workers of the table's partial paths; 0 if it can have none. */
static int
scan_parallel_workers(RelOptInfo *rel)
{
	ScanInfo *info = rel->fdw_private;
	double pages = info->read.pages;
	double helpers;
	int workers;

	if (!rel->consider_parallel || !bms_is_empty(rel->lateral_relids) || info->is_repeated)
		return 0;

	/* Compressed files, and many small ones, are more work than their size says. */
	if (seq_page_cost > 0)
		pages = Max(pages, info->read.cost / seq_page_cost);
	workers = compute_parallel_worker(rel, pages, -1, max_parallel_workers_per_gather);
	helpers = ceil(count_useful_processes(rel)) - (parallel_leader_participation ? 1 : 0);

	/* Even a small table gets a partial path: without one it could join no parallel plan. */
	return (int) Max(1, Min(workers, helpers));
}

/* Into how many shares that many workers and their leader divide the scan; 1 for no workers. */
static double
scan_parallel_divisor(RelOptInfo *rel, int workers)
{
	/* As in the server's own costs, a leader has less time to scan the more workers it serves. */
	double leader = parallel_leader_participation ? Max(0, 1 - 0.3 * workers) : 0;

	return workers > 0 ? Min(workers + leader, count_useful_processes(rel)) : 1;
}

/*
 * Only a scan that shares the leader's listing may run in a worker.  One that ran whole in each
 * could see other files than its siblings, and each would warn of the same malformed records.
 */
static Path *
with_workers(ForeignPath *path, int workers)
{
	path->path.parallel_aware = workers > 0;
	path->path.parallel_safe = workers > 0;
	path->path.parallel_workers = workers;
	return &path->path;
}

/* params is NULL for a path that takes no join conditions but those of LATERAL. */
static Path *
create_row_path(PlannerInfo *root, RelOptInfo *rel, int workers, ParamPathInfo *params)
{
	ScanInfo *info = rel->fdw_private;
	double divisor = scan_parallel_divisor(rel, workers);
	TopOrder top = workers > 0 ? top_n_for_workers(root, info->top) : info->top;
	double rows =
		params ? params->ppi_rows : clamp_row_est(rows_after_top_n(&top, rel->rows / divisor));
	Cost startup = startup_cost(rel) + rel->reltarget->cost.startup;
	Cost key_cost = cpu_operator_cost * list_length(top.keys) * rel->rows;
	Cost total = startup + sharing_cost(rel, workers) +
				 (reading_cost(rel, rows * divisor) + key_cost) / divisor +
				 (cpu_tuple_cost + rel->reltarget->cost.per_tuple) * rows;
	Relids outer_rels = params ? params->ppi_req_outer : rel->lateral_relids;
	Path *path;

	/*
	 * A cost is that of every run, and cannot say that only the first two read.  Beside a hash join,
	 * which reads once, it is the mean of those two: so look-ups win only for a single outer row.
	 */
	if (info->is_repeated || (params != NULL && !enable_hashjoin))
	{
		startup = 0;
		total = lookup_cost(root, rel, params, rows) + rel->reltarget->cost.per_tuple * rows;
	}
	else if (params != NULL)
		total += cpu_tuple_cost * rel->rows;
	path = with_workers(compat_scan_path(root, rel, rows, startup, total, outer_rels), workers);
	return info->call != NULL ? function_scan_wrap_path(root, path) : path;
}

void
scan_add_paths(PlannerInfo *root, RelOptInfo *rel, Oid table_id)
{
	int workers = scan_parallel_workers(rel);
	ListCell *cell;

	if (scan_can_absorb(rel))
		((ScanInfo *) rel->fdw_private)->top = top_n_of_scan(root, rel);

	add_path(rel, create_row_path(root, rel, 0, NULL));
	if (workers > 0)
		add_partial_path(rel, create_row_path(root, rel, workers, NULL));
	if (!can_keep_rows(rel->fdw_private))
		return;
	foreach (cell, lookup_parameterizations(root, rel))
		add_path(rel, create_row_path(root, rel, 0, lfirst(cell)));
}
