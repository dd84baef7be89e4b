/*
 * matcher.h
 *		Joins a source's rows to those of one table in memory.
 */
#ifndef QUERY_JOIN_MATCHER_H
#define QUERY_JOIN_MATCHER_H

#include "query/join/join_plan.h"
#include "query/join/join_table.h"

/* A source with the join's columns.  It has no rows until it is started. */
extern Source *matcher_create(List *probe_types, const RecordLayout *build_layout, Keys *keys,
							  const JoinPlan *plan, ExprScope *scope);

/* Under JOIN_MARKS_BUILD_ROWS this spoils the table, and puts its marks in the current context. */
extern void matcher_start(Source *source, Source *probe, JoinTable *table);

#endif
