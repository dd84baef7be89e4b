/*
 * lookup.h
 *		Rows that are kept so that those of any one key can be had at once.
 *
 * A lookup is filled and finished, and then searched any number of times.  Unlike a join, it cannot
 * put a key off until its partition's turn, so what memory does not hold is one read away.
 */
#ifndef QUERY_RECORDS_LOOKUP_H
#define QUERY_RECORDS_LOOKUP_H

#include "query/records/keys.h"
#include "query/records/workspace.h"
#include "query/source.h"

typedef struct Lookup Lookup;

/* The rows have columns of the kept types, and the keys are the first.  There may be no keys. */
extern Lookup *lookup_create(Workspace *workspace, Keys *keys, List *sought_types, List *kept_types,
							 double expected_bytes);

/* Leaves out the rows with a NULL key, which no search can find.  May leak memory. */
extern void lookup_add(Lookup *lookup, const ValueVector *const *columns, const Selection *rows);

extern void lookup_finish(Lookup *lookup);

extern uint64 lookup_row_count(const Lookup *lookup);

/* The rows whose keys are those of this row, in the order in which they were added. */
extern Source *lookup_find(Lookup *lookup, const ValueVector *const *keys, int row);

/*
 * Sets records[row] to the first with each row's keys, or to the one for missing keys.  Those that
 * are not in memory are copied to the current context.  It ends the rows of a lookup_find.
 */
extern void lookup_find_first(Lookup *lookup, const ValueVector *const *keys, const Selection *rows,
							  char *missing, char **records);

extern const RecordLayout *lookup_layout(const Lookup *lookup);

/* Closes its files.  Its memory goes with the workspace's. */
extern void lookup_end(Lookup *lookup);

#endif
