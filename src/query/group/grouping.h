/*
 * grouping.h
 *		The operator for GROUP BY, DISTINCT and aggregates.
 */
#ifndef QUERY_GROUP_GROUPING_H
#define QUERY_GROUP_GROUPING_H

#include "query/records/workspace.h"
#include "query/source.h"

typedef struct GroupingPlan
{
	/* The keys are the input's first columns. */
	List *operators; /* hashable equalities */
	List *collations;
	List *sets; /* for grouping sets, lists of the keys that each has; otherwise NIL */

	/*
	 * Each is the Var of a key; a GroupingFunc of such Vars; or an Aggref for which
	 * aggregate_is_supported holds, whose arguments are Vars and which has no FILTER.
	 * With DISTINCT, its direct arguments are further Vars that tell values apart.
	 */
	List *outputs;

	/* These only size the partitions. */
	double expected_rows;
	double expected_groups;
} GroupingPlan;

/* Its columns are the outputs.  In a shared workspace, each process gets some of the groups. */
extern Source *grouping_create(Source *input, const GroupingPlan *plan, Workspace *workspace,
							   ExprScope *scope);

#endif
