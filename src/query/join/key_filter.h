/*
 * key_filter.h
 *		Drops, as early as can be, most of the rows that a join will find no partner for.
 */
#ifndef QUERY_JOIN_KEY_FILTER_H
#define QUERY_JOIN_KEY_FILTER_H

#include "query/records/keys.h"

typedef struct KeyFilter KeyFilter;

/* A filter, where it is applied. */
typedef struct KeyFilterUse
{
	const KeyFilter *filter;
	List *columns; /* that hold the keys there */
	int seen;      /* since the filter was last judged, as is the next */
	int passed;
	int batches_to_skip;
} KeyFilterUse;

/* In the current context.  NULL if a filter of that size would let too many rows pass. */
extern KeyFilter *key_filter_create(Keys *keys, uint64 key_count, Size max_bytes);

extern void key_filter_add(KeyFilter *filter, const uint64 *hashes, const Selection *rows);

/* A list of KeyFilterUses, in that context, with one more; and the same list freed, which is NIL. */
extern List *key_filter_uses_add(List *uses, const KeyFilter *filter, List *columns,
								 MemoryContext context);
extern List *key_filter_uses_clear(List *uses);

/* False while it has been dropping too few rows to pay.  To be asked once for each batch. */
extern bool key_filter_is_due(KeyFilterUse *use);

/* The keys are those of the side that seeks.  May leak memory. */
extern void key_filter_apply(KeyFilterUse *use, const ValueVector *const *keys, Selection *rows);

#endif
