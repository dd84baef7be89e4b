/*
 * word_sort.c
 *		Sorts entries by one word each, without comparing most of them.
 *
 * The range of the words is cut into about as many buckets as there are entries.  Crowded buckets are
 * cut again.  After that no entry is far from its place, and one insertion sort finishes them all.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "query/sort/word_sort.h"

#define MAX_INSERTED 24

/* The ends of so many buckets stay in the processor's cache. */
#define MAX_BUCKET_BITS 11

/* Each level takes at least four bits off the range, which bounds the depth. */
static void
distribute(SortEntry *entries, uint32 count, SortEntry *room)
{
	int bits = Min(pg_leftmost_one_pos32(count) + 1, MAX_BUCKET_BITS);
	uint32 places[(1 << MAX_BUCKET_BITS) + 1];
	uint64 least = PG_UINT64_MAX;
	uint64 most = 0;
	uint32 bucket_count;
	int shift;

	CHECK_FOR_INTERRUPTS();
	for (uint32 i = 0; i < count; i++)
	{
		least = Min(least, entries[i].word);
		most = Max(most, entries[i].word);
	}
	if (least == most)
		return;
	shift = Max(pg_leftmost_one_pos64(most - least) + 1 - bits, 0);
	bucket_count = (uint32) ((most - least) >> shift) + 1;

	memset(places, 0, (bucket_count + 1) * sizeof(uint32));
	for (uint32 i = 0; i < count; i++)
		places[((entries[i].word - least) >> shift) + 1]++;
	for (uint32 bucket = 0; bucket < bucket_count; bucket++)
		places[bucket + 1] += places[bucket];
	memcpy(room, entries, count * sizeof(SortEntry));
	for (uint32 i = 0; i < count; i++)
		entries[places[(room[i].word - least) >> shift]++] = room[i];

	/* Each bucket's place has moved on to its end. */
	for (uint32 bucket = 0, start = 0; shift > 0 && bucket < bucket_count; start = places[bucket++])
		if (places[bucket] - start > MAX_INSERTED)
			distribute(entries + start, places[bucket] - start, room);
}

void
sort_by_words(SortEntry *entries, uint32 count, SortEntry *room)
{
	if (count > MAX_INSERTED)
		distribute(entries, count, room);
	for (uint32 i = 1; i < count; i++)
	{
		SortEntry entry = entries[i];
		uint32 place = i;

		for (; place > 0 && entries[place - 1].word > entry.word; place--)
			entries[place] = entries[place - 1];
		entries[place] = entry;
	}
}
