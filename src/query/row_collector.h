/*
 * row_collector.h
 *		Makes batches of the rows of any plan node.
 */
#ifndef QUERY_ROW_COLLECTOR_H
#define QUERY_ROW_COLLECTOR_H

#include "query/source.h"

/* Its columns are the node's target list.  To reset it does not rescan the node. */
extern Source *row_collector_create(PlanState *node);

#endif
