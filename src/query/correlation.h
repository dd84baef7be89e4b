/*
 * correlation.h
 *		Conditions that compare a scan's rows with values from outside it.
 */
#ifndef QUERY_CORRELATION_H
#define QUERY_CORRELATION_H

#include "nodes/primnodes.h"

/* A strict equality that hashing can decide; or, from bound_of, another comparison. */
typedef struct Correlation
{
	Expr *outer;     /* has Params of the executor, and no columns */
	Expr *own;       /* the reverse */
	Oid operator_id; /* takes them in that order */
	Oid collation;
} Correlation;

/*
 * Those bring the values of an outer query, of a nested loop's outer row, or of a subquery.  A
 * SubPlan counts too, since it does not show all that it takes.
 */
extern bool has_executor_params(Node *node);

/* A column, perhaps relabelled as another type. */
extern bool is_plain_column(Expr *expr);

/* NULL if the condition is of another form. */
extern Correlation *correlation_of(Expr *condition);

/* The same for the server's own <, <=, >, >= and <>, which cannot tell equal values apart. */
extern Correlation *bound_of(Expr *condition);

/* The condition, with other sides. */
extern Expr *correlation_between(const Correlation *correlation, Expr *outer, Expr *own);

#endif
