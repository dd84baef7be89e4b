/*
 * aggregate_calls.h
 *		Calls of the server's aggregates that no query has written.
 */
#ifndef QUERY_GROUP_AGGREGATE_CALLS_H
#define QUERY_GROUP_AGGREGATE_CALLS_H

#include "nodes/primnodes.h"

/* Of NULL, count(*). */
extern Aggref *count_call(Expr *value);

/* NULL for a type without min and max.  Of varchar, the result is text. */
extern Aggref *extreme_call(Expr *value, Oid collation, bool is_greatest);

/*
 * For a comparison by <, <=, > or >=, the extreme of its operand at this place for which it is true if it
 * is for any value; or, with is_all, for which it is true only if it is for all.  Otherwise NULL.
 */
extern Aggref *deciding_extreme(const OpExpr *test, int place, bool is_all);

#endif
