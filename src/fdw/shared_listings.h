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
	Oid user_id; /* whose credentials decide what a store shows */
} ListingKey;

/* It must lack no folder.  It is on offer until the current memory context is reset. */
extern void shared_listing_offer(ListingKey key, const FileList *listing);

/* A copy of one that is on offer, or NULL. */
extern FileList *shared_listing_copy(ListingKey key);

#endif
