/*
 * join_tree.h
 *		Replaces subqueries in a query's expressions by joins.
 */
#ifndef FDW_SUBQUERY_JOIN_TREE_H
#define FDW_SUBQUERY_JOIN_TREE_H

#include "nodes/pathnodes.h"

/* If the rel is the grouping of a correlated subquery, its column that says that it failed; or NULL. */
extern Var *failure_column_of(PlannerInfo *root, const RelOptInfo *rel);

extern void subquery_joins_install(void);

#endif
