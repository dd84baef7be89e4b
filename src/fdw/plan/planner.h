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

#endif
