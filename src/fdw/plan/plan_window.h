/*
 * plan_window.h
 *		Paths on vectors for window functions and DISTINCT ON.
 */
#ifndef FDW_PLAN_PLAN_WINDOW_H
#define FDW_PLAN_PLAN_WINDOW_H

#include "nodes/pathnodes.h"

/* These replace the server's paths of a window rel and of a distinct rel, where they can. */
extern void add_window_paths(PlannerInfo *root, RelOptInfo *input_rel, RelOptInfo *rel);
extern void add_distinct_on_paths(PlannerInfo *root, RelOptInfo *input_rel, RelOptInfo *rel);

#endif
