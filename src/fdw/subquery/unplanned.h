/*
 * unplanned.h
 *		A subquery that the server has planned, as a Query that can be planned in another way.
 */
#ifndef FDW_SUBQUERY_UNPLANNED_H
#define FDW_SUBQUERY_UNPLANNED_H

#include "nodes/pathnodes.h"

#include "query/correlation.h"

typedef struct UnplannedQuery
{
	PlannerInfo *root; /* in which it was planned */
	Query *query;      /* a copy, with Params for the values of the outer row */
	List *tables;      /* the RelOptInfos of its FROM, in that root */
	List *keys;        /* Correlations, which have been taken out of its conditions */
} UnplannedQuery;

/* NULL if the planner has changed it beyond repair. */
extern UnplannedQuery *unplanned_query(PlannerInfo *parent, const SubPlan *call);

/* Adds an output, and returns it. */
extern TargetEntry *add_output(Query *query, Expr *expr, const char *name);

/*
 * The clause that groups by an output, whose values the equality takes on its right.  NULL if their
 * type's usual equality is another.
 */
extern SortGroupClause *clause_for_key(Query *query, TargetEntry *output, Oid equality);

#endif
