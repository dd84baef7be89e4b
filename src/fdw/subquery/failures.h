/*
 * failures.h
 *		What might fail, or never end, if it were computed for more rows than the server would.
 *
 * A bad value in a file does not count: the scans under any join may or may not meet one.
 */
#ifndef FDW_SUBQUERY_FAILURES_H
#define FDW_SUBQUERY_FAILURES_H

#include "fdw/subquery/unplanned.h"

/* By its own expressions. */
extern bool query_may_fail(const UnplannedQuery *unplanned);

/* By those of the subqueries, WITH queries and calls in its FROM. */
extern bool inputs_may_fail(const UnplannedQuery *unplanned);

/* For some rows of this query level, and not for others.  That includes its correlated subqueries. */
extern bool expression_may_fail(PlannerInfo *root, Node *expr);

#endif
