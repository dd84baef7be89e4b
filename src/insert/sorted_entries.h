/*
 * sorted_entries.h
 *		Index entries that are put off, and then inserted in the index's order.
 */
#ifndef INSERT_SORTED_ENTRIES_H
#define INSERT_SORTED_ENTRIES_H

#include "nodes/execnodes.h"

/*
 * Takes over those of a table's open indexes that nothing needs until the statement ends.  The executor
 * then passes them over.  Returns an item for each, in the current memory context, which holds their
 * entries too.
 */
extern List *sorted_entries_begin(ResultRelInfo *result);

/* Of a row that is in the table. */
extern void sorted_entries_add(List *indexes, TupleTableSlot *row, EState *estate);

/* Inserts the entries, and gives the indexes back to the executor. */
extern void sorted_entries_end(List *indexes, EState *estate);

#endif
