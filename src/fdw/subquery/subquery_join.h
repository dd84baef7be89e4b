/*
 * subquery_join.h
 *		What a subquery in an expression is replaced by: a join, and an expression over its columns.
 */
#ifndef FDW_SUBQUERY_SUBQUERY_JOIN_H
#define FDW_SUBQUERY_SUBQUERY_JOIN_H

#include "nodes/pathnodes.h"

/* In the expressions, a Var of this number is an output of the query.  Any other is the outer row's. */
#define JOINED_VARNO 0

typedef struct SubqueryJoin
{
	JoinType type; /* JOIN_LEFT to at most one row, or JOIN_ANTI */
	Query *query;
	List *conditions;
	Expr *value; /* of the subquery; NULL for an anti join */

	/* Of a correlated subquery: its call in that value, for rows in which the last output is true. */
	SubPlan *fallback;
} SubqueryJoin;

/*
 * Each returns NULL if the subquery is not of its kind, and changes nothing of the outer query.
 *
 * A subquery for a value, or EXISTS, that depends on the outer row by equalities.  The join computes
 * their outer sides for all rows of the tables that they are of.
 */
extern SubqueryJoin *correlated_join(PlannerInfo *root, const SubPlan *call);

/* NOT IN, as a condition of its own. */
extern SubqueryJoin *not_in_join(PlannerInfo *root, const SubPlan *call);

/* IN, where false is as good as NULL. */
extern SubqueryJoin *in_join(PlannerInfo *root, const SubPlan *call);

#endif
