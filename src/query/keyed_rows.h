/*
 * keyed_rows.h
 *		Rows that are kept by one side of some correlations, and found by the other.
 */
#ifndef QUERY_KEYED_ROWS_H
#define QUERY_KEYED_ROWS_H

#include "query/correlation.h"
#include "query/records/lookup.h"

typedef struct KeyedRows
{
	Lookup *lookup; /* NULL while there are no rows */
	Workspace *workspace;
	uint64 row_count; /* of the last lookup that was finished */

	List *correlations;
	List *outer_programs; /* ExprStates */
	ValueVector **sought; /* their values, as one row */
	ExprContext *econtext;
	MemoryContext memory; /* of the lookup, apart from its workspace */
} KeyedRows;

/* Must be in a context that lasts as long as the node. */
extern KeyedRows *keyed_rows_create(List *correlations, PlanState *node);

/*
 * Takes all of a source's rows, whose first columns are the correlations' own sides.  It needs only a
 * quarter of its memory until then, and resets the source before it uses the rest.
 */
extern void keyed_rows_fill(KeyedRows *rows, Source *source, double expected_bytes);

/* The outer sides, by the present values of the Params, until the next call. */
extern const ValueVector *const *keyed_rows_sought(KeyedRows *rows);

/* The rows that have those keys. */
extern Source *keyed_rows_find(KeyedRows *rows);

/* Frees the rows and their files, also after an error in keyed_rows_fill. */
extern void keyed_rows_clear(KeyedRows *rows);

#endif
