/*
 * membership.h
 *		IN and NOT IN with a subquery that has not become a join.
 */
#ifndef QUERY_MEMBERSHIP_H
#define QUERY_MEMBERSHIP_H

#include "query/subquery_kernel.h"

/* The value that the subquery's rows are searched for; NULL if it is not such a subquery. */
extern Expr *membership_operand(const SubPlan *call, const Plan *plan);

/* Its one argument is that value. */
extern SubqueryKernel *membership_kernel(const SubPlan *call, PlanState *subquery,
										 ExprScope *scope);

#endif
