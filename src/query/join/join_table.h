/*
 * join_table.h
 *		A spool's rows, indexed by the hash of their keys.  Any number may have one key.
 */
#ifndef QUERY_JOIN_JOIN_TABLE_H
#define QUERY_JOIN_JOIN_TABLE_H

#include "query/join/key_filter.h"
#include "query/records/spool.h"

typedef struct JoinEntry
{
	uint32 hash;
	uint32 next; /* in the chain; 0 at its end */
	char *record;
} JoinEntry;

/* See range_index.c. */
typedef struct EntryRange
{
	uint64 start;
	uint64 reach;
} EntryRange;

typedef struct JoinTable
{
	JoinEntry *entries; /* from 1 on; a chain has them in the order in which they were read */
	uint32 count;
	uint32 *heads;
	int shift;

	/* Usually NULL.  With these, all entries are one sorted chain, and a head only tells that a hash occurs. */
	EntryRange *ranges;
} JoinTable;

/* The memory that a table takes, beyond the records. */
extern uint64 join_table_bytes(uint64 rows);

/*
 * In the current context, as are the records that are read from a file.  Rows with a NULL key are
 * in no chain.  The keys are also added to the filter, if there is one.
 */
extern JoinTable *join_table_build(Spool *spool, int partition, Keys *keys, KeyFilter *filter);

/* Where the chain starts that holds the entries with this hash, among others. */
static inline uint32 *
join_table_head(const JoinTable *table, uint64 hash)
{
	return &table->heads[hash >> table->shift];
}

#endif
