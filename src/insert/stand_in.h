/*
 * stand_in.h
 *		A node that takes the place of a started plan's own, while that plan runs.
 */
#ifndef INSERT_STAND_IN_H
#define INSERT_STAND_IN_H

#include "nodes/execnodes.h"

/* Gives the next row, or NULL at the end. */
typedef TupleTableSlot *(*RowFeed)(void *arg);

/* Its rows come from the feed.  The caller puts the node itself back before the plan is ended. */
extern PlanState *stand_in_for(PlanState *node, RowFeed feed, void *arg);

#endif
