/*
 * plan_aggregate.h
 *		Paths that aggregate inside the scan.
 */
#ifndef FDW_PLAN_PLAN_AGGREGATE_H
#define FDW_PLAN_PLAN_AGGREGATE_H

#include "nodes/pathnodes.h"

/* The callback GetForeignUpperPaths. */
extern void plan_aggregate_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input_rel,
								 RelOptInfo *output_rel, void *extra);

#endif
