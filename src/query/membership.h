/*
 * membership.h
 *		IN and NOT IN with a subquery that has not become a join.
 */
#ifndef QUERY_MEMBERSHIP_H
#define QUERY_MEMBERSHIP_H

#include "query/batch.h"

typedef struct Membership Membership;

/* The values that the subquery's rows are searched for; NIL if it is not such a subquery. */
extern List *membership_operands(const SubPlan *call, const Plan *plan);

extern Membership *membership_for(const SubPlan *call, PlanState *subquery, ExprScope *scope);

/* Where there are several operands, a NULL on either side leaves a row that is not found undecided. */
extern void membership_test(Membership *membership, const ValueVector *const *operands,
							const Selection *rows, ValueVector *result, Selection *undecided);

#endif
