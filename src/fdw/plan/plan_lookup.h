/*
 * plan_lookup.h
 *		A path that looks up the rows of a WITH query, for a correlated subquery.
 */
#ifndef FDW_PLAN_PLAN_LOOKUP_H
#define FDW_PLAN_PLAN_LOOKUP_H

extern void lookup_paths_install(void);

#endif
