/*
 * destinations.h
 *		Does part of a running INSERT's work for it: screens its rows, and inserts them in batches.
 */
#ifndef LOAD_DESTINATIONS_H
#define LOAD_DESTINATIONS_H

#include "nodes/execnodes.h"

#include "load/source_rows.h"

typedef struct Destinations Destinations;

/*
 * With screens, a row that NOT NULL or CHECK refuses goes back to the reader as malformed.  With
 * may_batch, nothing that the statement runs for a row needs to see the rows before it.
 */
extern Destinations *destinations_create(ModifyTableState *statement, SourceRows *rows,
										 bool screens, bool may_batch);

/* Offers the source's current row, in the target's shape.  False leaves it to the statement. */
extern bool destinations_take(Destinations *destinations, TupleTableSlot *row);

/* Inserts the rows that were taken.  Must precede the source's next batch. */
extern void destinations_flush(Destinations *destinations);

/* After the last flush. */
extern void destinations_end(Destinations *destinations);

#endif
