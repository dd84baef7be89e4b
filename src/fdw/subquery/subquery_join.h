/*
 * subquery_join.h
 *		What a subquery in an expression is replaced by: a join, and an expression over its columns.
 */
#ifndef FDW_SUBQUERY_SUBQUERY_JOIN_H
#define FDW_SUBQUERY_SUBQUERY_JOIN_H

#include "nodes/pathnodes.h"

/* The expressions are over the outer row, and over the outputs of the query, as JOINED_VARNO. */
typedef struct SubqueryJoin
{
	JoinType type; /* JOIN_LEFT to at most one row, JOIN_INNER to just one, or JOIN_ANTI */
	Query *query;
	List *conditions;
	bool may_fail; /* by its expressions, with an error that is not dropped */
	Expr *value;   /* of the subquery; NULL for an anti join */

	/* Of a correlated subquery: its call in that value, for rows in which the last output is true. */
	SubPlan *fallback;
} SubqueryJoin;

/* The rows for which a subquery is run, where they are just those of one of our tables. */
typedef struct OuterTable
{
	int relid;
	List *conditions;
} OuterTable;

/*
 * Each returns NULL if the subquery is not of its kind, and changes nothing of the outer query.
 *
 * A value, EXISTS, or an order with ANY or ALL.  It depends on the outer row by equalities, whose outer
 * sides the join computes for all rows of their tables; and by other comparisons, if outer is not NULL.
 */
extern SubqueryJoin *grouping_join(PlannerInfo *root, const SubPlan *call, const OuterTable *outer);

/* A whole condition that is NOT IN, or <> ALL. */
extern SubqueryJoin *not_in_join(PlannerInfo *root, Node *condition);

/* IN, where false is as good as NULL. */
extern SubqueryJoin *in_join(PlannerInfo *root, const SubPlan *call);

#endif
