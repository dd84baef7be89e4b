/*
 * join_table.c
 *		A spool's rows, indexed by the hash of their keys.  Any number may have one key.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "query/join/join_table.h"

/* In an entry's next, until the chains are made: it belongs in one. */
#define HAS_KEYS 1

static uint64
count_heads(uint64 rows)
{
	return pg_nextpower2_64(Max(rows + rows / 4, 16));
}

uint64
join_table_bytes(uint64 rows)
{
	return (rows + 1) * sizeof(JoinEntry) + count_heads(rows) * sizeof(uint32);
}

static void
add_entries(JoinTable *table, Spool *spool, Source *source, Keys *keys, KeyFilter *filter)
{
	const ValueVector *const *columns = source_first_columns(source, keys_count(keys));
	MemoryContext caller = MemoryContextSwitchTo(source->batch.memory);
	char *const *records = spool_records(spool);
	JoinEntry *entries = table->entries + table->count + 1;
	Selection *rows = source->rows;
	uint64 hashes[MAX_BATCH_ROWS];

	keys_hash(keys, KEYS_KEPT, columns, rows, hashes);
	for (int row = 0; row < rows->count; row++)
		entries[row] = (JoinEntry){hashes[row] >> 32, 0, records[row]};
	table->count += rows->count;

	rows_with_keys(keys, columns, rows, rows);
	for (int i = 0; i < rows->count; i++)
		entries[rows->rows[i]].next = HAS_KEYS;
	if (filter != NULL)
		key_filter_add(filter, hashes, rows);
	MemoryContextSwitchTo(caller);
}

JoinTable *
join_table_build(Spool *spool, int partition, Keys *keys, KeyFilter *filter)
{
	JoinTable *table = palloc0(sizeof(JoinTable));
	uint64 rows = spool_size(spool, partition).rows;
	Source *source = spool_read(spool, partition, CurrentMemoryContext);

	if (rows > PG_INT32_MAX)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("too many rows with one join key"));
	table->entries = palloc_extended((rows + 1) * sizeof(JoinEntry), MCXT_ALLOC_HUGE);
	table->heads =
		palloc_extended(count_heads(rows) * sizeof(uint32), MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	table->shift = 64 - pg_leftmost_one_pos64(count_heads(rows));
	while (source_next(source))
		add_entries(table, spool, source, keys, filter);

	for (uint32 number = table->count; number > 0; number--)
	{
		JoinEntry *entry = &table->entries[number];
		uint32 *head = join_table_head(table, (uint64) entry->hash << 32);

		if (entry->next == HAS_KEYS)
		{
			entry->next = *head;
			*head = number;
		}
	}
	return table;
}
