/*
 * destinations.h
 *		Does what it can of a running INSERT's work, on batches, and leaves the rest to the statement.
 */
#ifndef INSERT_DESTINATIONS_H
#define INSERT_DESTINATIONS_H

#include "insert/target_rows.h"
#include "scan/reader.h"

typedef struct Destinations Destinations;

typedef struct RowHandling
{
	RowBlame *blame;
	bool may_batch; /* nothing that the statement runs for a row needs to see the rows before it */

	/* The rest is for csv_spark_load. */
	Reader *reader; /* whose rows these are */
	bool screens;   /* a row that NOT NULL or CHECK refuses goes back to the reader as malformed */
	bool screens_before_routing; /* so that such a row needs no partition */
	List *key;                   /* the attribute numbers by which the statement updates rows */
} RowHandling;

/* Row-level security, a view's check option and transition tables are the statement's own work. */
extern bool statement_needs_every_row(const ModifyTableState *statement);

/* The source has the target's columns. */
extern Destinations *destinations_create(ModifyTableState *statement, Source *rows,
										 RowHandling handling);

/* A RowFeed for the statement.  Works through the source, up to the next row that is left to that. */
extern TupleTableSlot *destinations_feed(void *arg);

/* Returns how many rows were updated here, or dropped for a later one with their key. */
extern int64 destinations_end(Destinations *destinations);

#endif
