/*
 * join_tree.h
 *		Replaces subqueries in a query's expressions by joins.
 */
#ifndef FDW_SUBQUERY_JOIN_TREE_H
#define FDW_SUBQUERY_JOIN_TREE_H

extern void subquery_joins_install(void);

#endif
