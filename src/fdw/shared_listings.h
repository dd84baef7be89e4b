/*
 * shared_listings.h
 *		Lets a statement's scans of one table see the same files.
 */
#ifndef FDW_SHARED_LISTINGS_H
#define FDW_SHARED_LISTINGS_H

#include "nodes/execnodes.h"

#include "files/files.h"

typedef struct ListingKey
{
	const EState *statement;
	Oid table_id;
	const List *call; /* in place of a table */
	Oid user_id;      /* whose credentials decide what a store shows */
	List *conditions; /* that may rule out folders */
} ListingKey;

/*
 * It is on offer until the current memory context is reset; if it lacks folders, only to scans with the
 * same conditions.
 */
extern void shared_listing_offer(ListingKey key, const FileList *listing, bool lacks_folders);

/* A copy of one that is on offer, or NULL. */
extern FileList *shared_listing_copy(ListingKey key);

#endif
