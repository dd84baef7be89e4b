/*
 * plan_grouping.h
 *		Paths on vectors for GROUP BY, DISTINCT and aggregates.
 */
#ifndef FDW_PLAN_PLAN_GROUPING_H
#define FDW_PLAN_PLAN_GROUPING_H

extern void grouping_paths_install(void);

#endif
