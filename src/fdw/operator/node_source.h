/*
 * node_source.h
 *		Any plan node as a source of batches.
 */
#ifndef FDW_OPERATOR_NODE_SOURCE_H
#define FDW_OPERATOR_NODE_SOURCE_H

#include "query/source.h"

/* Its columns are the node's target list.  After a reset, it rescans the node when it is next used. */
extern Source *node_source_create(PlanState *node);

/* Are all its rows vectors, and can these expressions stand for its target list on those? */
extern bool node_is_all_vectors(PlanState *node, List *columns);

/* For such a node and such expressions. */
extern Source *node_source_of_columns(PlanState *node, List *columns);

#endif
