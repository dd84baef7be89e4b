/*
 * node_source.h
 *		Any plan node as a source of batches.
 */
#ifndef FDW_OPERATOR_NODE_SOURCE_H
#define FDW_OPERATOR_NODE_SOURCE_H

#include "query/source.h"

/* Its columns are the node's target list.  After a reset, it rescans the node when it is next used. */
extern Source *node_source_create(PlanState *node);

#endif
