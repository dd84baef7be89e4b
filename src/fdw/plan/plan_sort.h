/*
 * plan_sort.h
 *		Paths on vectors for the sorts under windows, sorted aggregates and ORDER BY.
 */
#ifndef FDW_PLAN_PLAN_SORT_H
#define FDW_PLAN_PLAN_SORT_H

#include "nodes/pathnodes.h"

/* By the settings and the query level. */
extern bool sorts_are_allowed(PlannerInfo *root);

/* For fewer, the server's Sort is quicker. */
extern bool has_enough_rows_to_sort(const RelOptInfo *rel);

/* Brings the rows of each key together, in order.  Both are SortGroupClauses.  NULL if it cannot. */
extern Path *create_vector_sort_path(PlannerInfo *root, RelOptInfo *rel, Path *input, List *keys,
									 List *orders);

/* For a grouping that has to be left to the server's Agg. */
extern void add_sorted_grouping_paths(PlannerInfo *root, RelOptInfo *input_rel, RelOptInfo *rel,
									  List *having);

extern void sort_paths_install(void);

#endif
