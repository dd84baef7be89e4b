/*
 * upsert.h
 *		The steps of INSERT ... ON CONFLICT DO UPDATE, for a table that nobody else is writing.
 */
#ifndef INSERT_UPSERT_H
#define INSERT_UPSERT_H

#include "nodes/execnodes.h"

/* Which row of the table has a key. */
typedef enum KeyHolder
{
	HOLDER_NONE,
	HOLDER_VISIBLE, /* one that the statement's snapshot sees */
	HOLDER_OWN,     /* one that the statement wrote */
	HOLDER_RECENT   /* one that another transaction has committed since */
} KeyHolder;

/* Waits for a transaction that is writing the key.  Leaves the holder in the slot oc_Existing. */
extern KeyHolder upsert_find(EState *estate, ResultRelInfo *result, TupleTableSlot *row);

/* Updates a visible holder, which no other transaction may have locked.  Applies no policy. */
extern void upsert_update(ModifyTableState *statement, ResultRelInfo *result, TupleTableSlot *row);

#endif
