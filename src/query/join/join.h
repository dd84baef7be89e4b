/*
 * join.h
 *		The operator for hash joins of every kind.
 */
#ifndef QUERY_JOIN_JOIN_H
#define QUERY_JOIN_JOIN_H

#include "query/join/join_plan.h"
#include "query/records/workspace.h"
#include "query/source.h"

/*
 * Its columns are those of the probe side, and then those of the build side.  In a shared workspace,
 * each process has a part of both sides.  Otherwise it has all of the build side.
 */
extern Source *join_create(Source *probe, Source *build, const JoinPlan *plan, Workspace *workspace,
						   ExprScope *scope);

#endif
