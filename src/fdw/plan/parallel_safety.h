/*
 * parallel_safety.h
 *		May a table be read in a parallel worker?
 */
#ifndef FDW_PLAN_PARALLEL_SAFETY_H
#define FDW_PLAN_PARALLEL_SAFETY_H

#include "nodes/pathnodes.h"

extern bool row_type_is_parallel_safe(TupleDesc desc);
extern bool scan_is_parallel_safe(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry);

#endif
