/*
 * null_aware_join.h
 *		A left or anti join all of whose rows depend on whether its right side has a NULL key.
 */
#ifndef QUERY_JOIN_NULL_AWARE_JOIN_H
#define QUERY_JOIN_NULL_AWARE_JOIN_H

#include "query/join/join.h"

/*
 * An anti join, which has one key, does what NOT IN does.  A left join gets a last column, an alarm, which
 * such a key makes true for all rows that come after it and all that find no partner.
 */
extern Source *null_aware_join_create(Source *probe, Source *build, const JoinPlan *plan,
									  Workspace *workspace, ExprScope *scope);

#endif
