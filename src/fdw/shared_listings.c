/*
 * shared_listings.c
 *		Lets a statement's scans of one table see the same files.
 *
 * The planner may read a table twice where the statement names it once: for a WITH query, or for a
 * subquery's outer values.  A file that arrived in between would give rows that fit no state of the folder.
 */
#include "postgres.h"

#include "lib/ilist.h"
#include "nodes/nodeFuncs.h"

#include "fdw/shared_listings.h"

typedef struct Offer
{
	dlist_node link;
	ListingKey key;
	const FileList *listing;
	MemoryContextCallback on_reset;
} Offer;

static dlist_head offers = DLIST_STATIC_INIT(offers);

static void
withdraw(void *offer)
{
	dlist_delete(&((Offer *) offer)->link);
}

/* Each scan has another number for the table. */
static Node *
without_table_numbers(Node *node, void *context)
{
	node = expression_tree_mutator(node, without_table_numbers, context);
	if (node != NULL && IsA(node, Var))
		((Var *) node)->varno = 0;
	return node;
}

void
shared_listing_offer(ListingKey key, const FileList *listing, bool lacks_folders)
{
	Offer *offer = palloc(sizeof(Offer));

	key.conditions =
		lacks_folders ? (List *) without_table_numbers((Node *) key.conditions, NULL) : NIL;
	*offer = (Offer){.key = key, .listing = listing, .on_reset = {withdraw, offer}};
	dlist_push_head(&offers, &offer->link);
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &offer->on_reset);
}

FileList *
shared_listing_copy(ListingKey key)
{
	dlist_iter each;

	dlist_foreach(each, &offers)
	{
		const Offer *offer = dlist_container(Offer, link, each.cur);

		if (offer->key.statement == key.statement && offer->key.table_id == key.table_id &&
			offer->key.user_id == key.user_id && equal(offer->key.call, key.call) &&
			(offer->key.conditions == NIL ||
			 equal(offer->key.conditions, without_table_numbers((Node *) key.conditions, NULL))))
			return file_list_copy(offer->listing);
	}
	return NULL;
}
