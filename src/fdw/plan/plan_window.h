/*
 * plan_window.h
 *		Paths on vectors for window functions.
 */
#ifndef FDW_PLAN_PLAN_WINDOW_H
#define FDW_PLAN_PLAN_WINDOW_H

#include "nodes/pathnodes.h"

/* Replaces the server's paths of a window rel, where it can. */
extern void add_window_paths(PlannerInfo *root, RelOptInfo *input_rel, RelOptInfo *rel);

#endif
