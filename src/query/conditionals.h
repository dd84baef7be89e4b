/*
 * conditionals.h
 *		CASE, COALESCE, NULLIF, GREATEST and LEAST as one kind of thing: a list of branches.
 */
#ifndef QUERY_CONDITIONALS_H
#define QUERY_CONDITIONALS_H

#include "nodes/primnodes.h"

/*
 * CaseWhens, of which the first that holds gives the value; one without a condition holds if its
 * result is not NULL.  The last is such a one.  NIL for any other expression.
 */
extern List *conditional_branches(Expr *expr);

#endif
