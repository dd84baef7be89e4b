/*
 * joined_value.h
 *		What a subquery gives, as an expression over the aggregates of its rows.
 */
#ifndef FDW_SUBQUERY_JOINED_VALUE_H
#define FDW_SUBQUERY_JOINED_VALUE_H

#include "fdw/subquery/unplanned.h"

typedef struct JoinedValue
{
	Expr *value;   /* NULL if there is no such expression */
	Expr *is_void; /* where this is true, the subquery itself must run; NULL if it never is */
} JoinedValue;

/*
 * Adds the aggregates to the query, whose outputs so far are its keys; "written" has the outputs and the
 * HAVING that it had.  The expressions are right for a row of NULLs too, which stands for no rows.
 */
extern JoinedValue joined_value(UnplannedQuery *unplanned, const Query *written);

#endif
