/*
 * latest_rows.h
 *		The latest row for each key, held back in case a later line overrides it.
 *
 * An update within a transaction has to walk all the row's earlier versions, so a key that comes n
 * times would cost n squared.  Its first row is written, and the others come here.
 */
#ifndef INSERT_LATEST_ROWS_H
#define INSERT_LATEST_ROWS_H

#include "executor/tuptable.h"

typedef struct LatestRows LatestRows;

/* The key is a list of attribute numbers.  All memory comes from the current context. */
extern LatestRows *latest_rows_create(List *key);

extern bool latest_rows_have_key(LatestRows *latest, TupleTableSlot *row);

/* Keeps a copy of the row, and drops the one that it overrides.  False if its key has a NULL. */
extern bool latest_rows_hold(LatestRows *latest, TupleTableSlot *row, int64 line);

/*
 * Moves the oldest row into a slot, and returns its line.  Returns 0 if there is none, or if
 * is_final is false and the rows still fit in work_mem.
 */
extern int64 latest_rows_release(LatestRows *latest, bool is_final, TupleTableSlot *slot);

/* How many rows have been dropped. */
extern int64 latest_rows_overridden(const LatestRows *latest);

#endif
