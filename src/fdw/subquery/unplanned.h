/*
 * unplanned.h
 *		A subquery that the server has planned, as a Query that can be planned in another way.
 */
#ifndef FDW_SUBQUERY_UNPLANNED_H
#define FDW_SUBQUERY_UNPLANNED_H

#include "nodes/pathnodes.h"

#include "query/correlation.h"

/* In an expression above a join to such a query, a Var of this number is one of its outputs. */
#define JOINED_VARNO 0

typedef struct UnplannedQuery
{
	const SubPlan *call;
	PlannerInfo *root; /* in which it was planned */
	Query *query;      /* a copy, with Params for the values of the outer row */
	List *tables;      /* the RelOptInfos of its FROM, in that root */
	List *keys;        /* Correlations, which have been taken out of its conditions */
	List *bounds;      /* likewise, but by <, > or <> */
	List *nested;      /* the expressions of the subqueries that it has been given */
} UnplannedQuery;

/* NULL if the planner has changed it beyond repair, or if it has any other LIMIT than 1. */
extern UnplannedQuery *unplanned_query(PlannerInfo *parent, const SubPlan *call);

/* All that it computes, as a list. */
extern Node *expressions_of(const UnplannedQuery *unplanned);

/* Puts the outer row's values in place of their Params. */
extern Node *with_arguments(const UnplannedQuery *unplanned, Node *node);

/* Each adds an output, and returns it.  A key is labelled with the collation in which it is compared. */
extern TargetEntry *add_output(Query *query, Expr *expr, const char *name);
extern TargetEntry *add_key(Query *query, Expr *expr, Oid collation);

/*
 * The clause that groups by an output, by its type's usual equality.  NULL if that cannot be hashed, or
 * does not agree with the given one, if any.
 */
extern SortGroupClause *clause_for_key(Query *query, TargetEntry *output, Oid equality);

extern RangeTblEntry *entry_for_query(Query *query, const char *alias);

/* After a left join on the query's first output: has the row found a partner? */
extern Expr *has_partner(const Query *query);

#endif
