/*
 * key_filter.c
 *		Drops, as early as can be, most of the rows that a join will find no partner for.
 *
 * It is a Bloom filter that keeps all the bits of a key in one word, so a test is one load.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"

#include "query/join/key_filter.h"

/* With the first, about one stranger in 150 passes; with the second, one in 6. */
#define WANTED_BITS_PER_KEY 16
#define MIN_BITS_PER_KEY 4
#define MIN_WORDS 1024

#define ROWS_TO_JUDGE_BY (8 * MAX_BATCH_ROWS)
#define MAX_PASSING_SHARE 0.8
#define BATCHES_TO_SKIP 100

struct KeyFilter
{
	Keys *keys;
	int shift;
	uint64 words[FLEXIBLE_ARRAY_MEMBER];
};

KeyFilter *
key_filter_create(Keys *keys, uint64 key_count, Size max_bytes)
{
	uint64 words = pg_nextpower2_64(Max(key_count * WANTED_BITS_PER_KEY / 64, MIN_WORDS));
	KeyFilter *filter;

	words = Min(words, pg_prevpower2_64(max_bytes / sizeof(uint64)));
	if (words * 64 < key_count * MIN_BITS_PER_KEY)
		return NULL;
	filter = palloc_extended(offsetof(KeyFilter, words) + words * sizeof(uint64),
							 MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	filter->keys = keys;
	filter->shift = 64 - pg_leftmost_one_pos64(words);
	return filter;
}

static inline uint64
bits_of(uint64 hash)
{
	return UINT64CONST(1) << (hash >> 8 & 63) | UINT64CONST(1) << (hash >> 14 & 63) |
		   UINT64CONST(1) << (hash >> 20 & 63);
}

void
key_filter_add(KeyFilter *filter, const uint64 *hashes, const Selection *rows)
{
	for (int i = 0; i < rows->count; i++)
		filter->words[hashes[rows->rows[i]] >> filter->shift] |= bits_of(hashes[rows->rows[i]]);
}

List *
key_filter_uses_add(List *uses, const KeyFilter *filter, List *columns, MemoryContext context)
{
	MemoryContext caller = MemoryContextSwitchTo(context);
	KeyFilterUse *use = palloc(sizeof(KeyFilterUse));

	*use = (KeyFilterUse){.filter = filter, .columns = list_copy(columns)};
	uses = lappend(uses, use);
	MemoryContextSwitchTo(caller);
	return uses;
}

List *
key_filter_uses_clear(List *uses)
{
	ListCell *cell;

	foreach (cell, uses)
		list_free(((KeyFilterUse *) lfirst(cell))->columns);
	list_free_deep(uses);
	return NIL;
}

bool
key_filter_is_due(KeyFilterUse *use)
{
	if (use->seen >= ROWS_TO_JUDGE_BY)
	{
		use->batches_to_skip = use->passed > MAX_PASSING_SHARE * use->seen ? BATCHES_TO_SKIP : 0;
		use->seen = use->passed = 0;
	}
	if (use->batches_to_skip == 0)
		return true;
	use->batches_to_skip--;
	return false;
}

void
key_filter_apply(KeyFilterUse *use, const ValueVector *const *keys, Selection *rows)
{
	const KeyFilter *filter = use->filter;
	uint64 hashes[MAX_BATCH_ROWS];
	int shift = filter->shift;
	int kept = 0;

	keys_hash(filter->keys, KEYS_SOUGHT, keys, rows, hashes);
	for (int i = 0, count = rows->count; i < count; i++)
	{
		uint16 row = rows->rows[i];
		uint64 bits = bits_of(hashes[row]);

		rows->rows[kept] = row;
		kept += (filter->words[hashes[row] >> shift] & bits) == bits;
	}
	use->seen += rows->count;
	use->passed += kept;
	rows->count = kept;
}
