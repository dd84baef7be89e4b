/*
 * plan_top_n.h
 *		Finds the ORDER BY and LIMIT that a scan or an operator may apply early.
 */
#ifndef FDW_PLAN_PLAN_TOP_N_H
#define FDW_PLAN_PLAN_TOP_N_H

#include "nodes/pathnodes.h"

#include "query/top_n.h"

/*
 * Each is without keys if there is none.  The first is for a step whose rows all reach the query's
 * Sort, and the second for a scan that applies all of rel's conditions itself.
 */
extern TopOrder top_n_of_query(PlannerInfo *root);
extern TopOrder top_n_of_scan(PlannerInfo *root, RelOptInfo *rel);
extern TopOrder top_n_of_join(PlannerInfo *root, RelOptInfo *rel);

extern double rows_after_top_n(const TopOrder *top, double rows);

/* The leading keys that a parallel worker may compute. */
extern TopOrder top_n_for_workers(PlannerInfo *root, TopOrder top);

#endif
