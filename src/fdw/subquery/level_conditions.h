/*
 * level_conditions.h
 *		What a query level's other conditions say against replacing a subquery.
 */
#ifndef FDW_SUBQUERY_LEVEL_CONDITIONS_H
#define FDW_SUBQUERY_LEVEL_CONDITIONS_H

#include "nodes/pathnodes.h"

/* Those of all nodes of its join tree, from the lowest up. */
extern List *level_conditions(PlannerInfo *root);

/* Will there be one without columns?  That is a gate above some join, which is then the server's. */
extern bool conditions_make_gate(List *conditions);

/*
 * Does the server run this one before something that might fail for the rows that it drops?  As a
 * join's, it would come too late.
 */
extern bool condition_is_guard(PlannerInfo *root, List *conditions, Node *condition);

#endif
