/*
 * plan_top_n.h
 *		Finds the ORDER BY and LIMIT that a scan may apply early.
 */
#ifndef FDW_PLAN_PLAN_TOP_N_H
#define FDW_PLAN_PLAN_TOP_N_H

#include "nodes/pathnodes.h"

#include "query/top_n.h"

/* For a scan that applies all of rel's conditions itself.  Without keys if there is none. */
extern TopOrder plan_top_n(PlannerInfo *root, RelOptInfo *rel);

/* The leading keys that a parallel worker may compute. */
extern TopOrder top_n_for_workers(PlannerInfo *root, TopOrder top);

#endif
