/*
 * join_plan.h
 *		What a join is to do.
 */
#ifndef QUERY_JOIN_JOIN_PLAN_H
#define QUERY_JOIN_JOIN_PLAN_H

#include "nodes/pg_list.h"

/* What a join gives.  The build side is the one that is hashed; the probe side's rows look it up. */
#define JOIN_GIVES_PAIRS 0x01
#define JOIN_GIVES_PROBE_MISSES 0x02 /* rows without a partner, with NULLs for the other side */
#define JOIN_GIVES_BUILD_MISSES 0x04
#define JOIN_PROBE_ROW_ONCE 0x08 /* a row that has found a partner needs no other */
#define JOIN_BUILD_ROW_ONCE 0x10
#define JOIN_IS_NULL_AWARE 0x20 /* it is one for null_aware_join.h */

/* Such a join must know which build rows have found a partner, in any process. */
#define JOIN_MARKS_BUILD_ROWS (JOIN_GIVES_BUILD_MISSES | JOIN_BUILD_ROW_ONCE)

/* The keys are the first columns of each side.  Without any, all rows are partners. */
typedef struct JoinPlan
{
	int flags;
	List *operators; /* strict hashable equalities, with the probe side on their left */
	List *collations;
	List *conditions;           /* that partners must meet as well, over the join's columns */
	double expected_build_rows; /* only sizes the partitions */
} JoinPlan;

#endif
