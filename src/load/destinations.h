/*
 * destinations.h
 *		Does part of a running INSERT's work for it: screens its rows, and inserts them in batches.
 */
#ifndef LOAD_DESTINATIONS_H
#define LOAD_DESTINATIONS_H

#include "nodes/execnodes.h"

#include "load/source_rows.h"

typedef struct Destinations Destinations;

typedef struct RowHandling
{
	bool screens; /* a row that NOT NULL or CHECK refuses goes back to the reader as malformed */
	bool screens_before_routing; /* so that such a row needs no partition */
	bool may_batch; /* nothing that the statement runs for a row needs to see the rows before it */
	List *key;      /* the attribute numbers by which the statement updates rows, or NIL */
} RowHandling;

extern Destinations *destinations_create(ModifyTableState *statement, SourceRows *rows,
										 RowHandling handling);

/* Offers the source's current row, in the target's shape.  False leaves it to the statement. */
extern bool destinations_take(Destinations *destinations, TupleTableSlot *row);

/* Inserts the rows that were taken.  Must precede the source's next batch. */
extern void destinations_flush(Destinations *destinations);

/*
 * Gives back a row that was taken, but that the statement must now have after all.  False if none is
 * due.  Must be tried before each new row is read, and with is_final after the last.
 */
extern bool destinations_release(Destinations *destinations, bool is_final, TupleTableSlot *slot);

/* After the last flush.  Returns how many rows were dropped for a later one with their key. */
extern int64 destinations_end(Destinations *destinations);

#endif
