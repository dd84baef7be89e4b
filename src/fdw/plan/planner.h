/*
 * planner.h
 *		The size of a foreign table, and the paths that can be built on it.
 */
#ifndef FDW_PLAN_PLANNER_H
#define FDW_PLAN_PLANNER_H

#include "fdw/plan/scan_info.h"

extern void scan_estimate_size(PlannerInfo *root, RelOptInfo *rel, Oid table_id);

/* The rest of that, for an info that says what is read.  It becomes the rel's. */
extern void scan_set_size(PlannerInfo *root, RelOptInfo *rel, ScanInfo *info);

extern void scan_add_paths(PlannerInfo *root, RelOptInfo *rel, Oid table_id);

/* May the scan do the work of a later step?  False also for a join, and with pushdown off. */
extern bool scan_can_absorb(RelOptInfo *rel);

/* The workers of the table's partial paths; 0 if it can have none. */
extern int scan_parallel_workers(RelOptInfo *rel);

/* Into how many shares that many workers and their leader divide the scan; 1 for no workers. */
extern double scan_parallel_divisor(RelOptInfo *rel, int workers);

/*
 * A path of upper_rel that scans rel, for which scan_can_absorb holds, and emits groups.  Each
 * expression of the target is an output for aggregation_create.  It is a partial path if there are
 * workers.  groups is what one process emits, and row_cost what aggregating one row costs.
 */
extern Path *scan_create_aggregate_path(PlannerInfo *root, RelOptInfo *rel, RelOptInfo *upper_rel,
										PathTarget *target, double groups, Cost row_cost,
										int workers);

#endif
