/*
 * plan_join.h
 *		Paths on vectors for hash joins.
 */
#ifndef FDW_PLAN_PLAN_JOIN_H
#define FDW_PLAN_PLAN_JOIN_H

extern void join_paths_install(void);

#endif
