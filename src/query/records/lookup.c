/*
 * lookup.c
 *		Rows that are kept so that those of any one key can be had at once.
 *
 * The rows wait in a spool until all have come.  Then each partition is sorted by the low bits of
 * the hash, so that the records of a bucket lie side by side, and is appended to one long array.
 * The start of that array is in memory, and the rest in a temporary file.
 *
 * A quarter of the memory is for the buckets, and a quarter for the spool and the partition that is
 * being sorted.  The array's start has what they leave.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/memutils.h"

#include "query/records/lookup.h"
#include "query/records/spool.h"
#include "query/selection.h"

#define ROWS_PER_BUCKET 2

/* How much of a long bucket is read from the file at a time. */
#define CHUNK_SIZE 32768

/* Places in the array, in units of MAXIMUM_ALIGNOF. */
typedef struct Bucket
{
	uint32 start;
	uint32 end;
} Bucket;

#define MAX_ARRAY_SIZE ((uint64) PG_UINT32_MAX * MAXIMUM_ALIGNOF)

struct Lookup
{
	Source source;
	Workspace *workspace;
	Keys *keys;
	const RecordLayout *layout;
	Spool *spool; /* while it is being sorted, the finest one */
	uint64 row_count;

	Bucket *buckets;
	int bucket_bits;
	char *resident; /* the array's start */
	uint64 resident_capacity;
	uint64 resident_size;
	File file; /* the rest; 0 if there is none */
	uint64 size;

	/* A part of the file */
	char *chunk;
	Size chunk_capacity;
	uint64 chunk_start;
	uint64 chunk_end;

	/* The current search */
	const ValueVector *const *sought;
	int sought_row;
	ValueVector **repeated; /* its keys, once for each record that they are compared with */
	uint64 next;
	uint64 end;
	Selection rows;
	char *records[MAX_BATCH_ROWS];
};

static Selection *next_matches(Source *source);
static const ValueVector *read_column(Source *source, int column);

Lookup *
lookup_create(Workspace *workspace, Keys *keys, List *sought_types, List *kept_types,
			  double expected_bytes)
{
	static const SourceMethods methods = {next_matches, read_column};
	Lookup *lookup = palloc0(sizeof(Lookup));
	const RecordLayout *layout = record_layout_create(kept_types, 0);

	source_init(&lookup->source, &methods, kept_types);
	lookup->workspace = workspace;
	lookup->keys = keys;
	lookup->layout = layout;
	lookup->repeated = palloc(keys_count(keys) * sizeof(ValueVector *));
	for (int i = 0; i < keys_count(keys); i++)
		lookup->repeated[i] = vector_create(list_nth_oid(sought_types, i), MAX_BATCH_ROWS);
	lookup->spool = spool_create(
		workspace, &(SpoolShape){layout, keys, KEYS_KEPT, expected_bytes, workspace->limit / 4});
	spool_enter(lookup->spool);
	return lookup;
}

void
lookup_add(Lookup *lookup, const ValueVector *const *columns, const Selection *rows)
{
	uint64 hashes[MAX_BATCH_ROWS];
	Selection room;

	rows = rows_with_keys(lookup->keys, columns, rows, &room);
	keys_hash(lookup->keys, KEYS_KEPT, columns, rows, hashes);
	spool_add(lookup->spool, columns, hashes, rows);
	lookup->row_count += rows->count;
}

static inline Bucket *
bucket_of(const Lookup *lookup, uint64 hash)
{
	return &lookup->buckets[hash & ((UINT64CONST(1) << lookup->bucket_bits) - 1)];
}

static inline uint64
bytes_of(uint32 units)
{
	return (uint64) units * MAXIMUM_ALIGNOF;
}

static inline uint32
units_of(uint64 bytes)
{
	return (uint32) (bytes / MAXIMUM_ALIGNOF);
}

/* The next batch of a spool's records, and the bucket of each.  Returns how many there are. */
static int
next_spooled(Lookup *lookup, Source *spooled, Bucket **buckets)
{
	uint64 hashes[MAX_BATCH_ROWS];
	MemoryContext caller;

	if (source_next(spooled) == NULL)
		return 0;
	caller = MemoryContextSwitchTo(spooled->batch.memory);
	keys_hash(lookup->keys, KEYS_KEPT, source_first_columns(spooled, keys_count(lookup->keys)),
			  spooled->rows, hashes);
	MemoryContextSwitchTo(caller);
	for (int row = 0; row < spooled->rows->count; row++)
		buckets[row] = bucket_of(lookup, hashes[row]);
	return spooled->rows->count;
}

/* Gives each bucket of the partition its start, and leaves it empty. */
static void
lay_out_buckets(Lookup *lookup, int partition)
{
	Source *spooled = spool_read(lookup->spool, partition, NULL);
	char *const *records = spool_records(lookup->spool);
	Bucket *buckets[MAX_BATCH_ROWS];
	uint32 place = units_of(lookup->size);
	List *used = NIL;
	ListCell *cell;

	for (int count; (count = next_spooled(lookup, spooled, buckets)) > 0;)
	{
		for (int row = 0; row < count; row++)
		{
			if (buckets[row]->end == 0)
				used = lappend(used, buckets[row]);
			buckets[row]->end += units_of(record_size(lookup->layout, records[row]));
		}
	}
	foreach (cell, used)
	{
		Bucket *bucket = lfirst(cell);
		uint32 start = place;

		place += bucket->end;
		*bucket = (Bucket){start, start};
	}
	list_free(used);
}

/* out stands for the array's end. */
static void
sort_partition(Lookup *lookup, int partition, char *out)
{
	char *const *records = spool_records(lookup->spool);
	Bucket *buckets[MAX_BATCH_ROWS];
	Source *spooled;

	lay_out_buckets(lookup, partition);
	spooled = spool_read(lookup->spool, partition, NULL);
	for (int count; (count = next_spooled(lookup, spooled, buckets)) > 0;)
	{
		for (int row = 0; row < count; row++)
		{
			Size size = record_size(lookup->layout, records[row]);

			memcpy(out + (bytes_of(buckets[row]->end) - lookup->size), records[row], size);
			buckets[row]->end += units_of(size);
		}
	}
}

static void
append_to_file(Lookup *lookup, char *records, Size size)
{
	if (lookup->file <= 0)
		lookup->file = workspace_create_file(lookup->workspace, -1);
	workspace_write(lookup->workspace, lookup->file, records, size,
					(off_t) (lookup->size - lookup->resident_size));
	lookup->size += size;
}

/* For a partition that is too large to sort, as one with a common key is: it is one bucket. */
static void
append_unsorted(Lookup *lookup, int partition, uint64 size)
{
	Source *spooled = spool_read(lookup->spool, partition, NULL);
	char *const *records = spool_records(lookup->spool);
	Bucket whole = {units_of(lookup->size), units_of(lookup->size + size)};
	Bucket *buckets[MAX_BATCH_ROWS];

	for (int count; (count = next_spooled(lookup, spooled, buckets)) > 0;)
	{
		char *run = records[0];

		for (int row = 0; row < count; row++)
		{
			char *end = records[row] + record_size(lookup->layout, records[row]);

			*buckets[row] = whole;
			if (row + 1 < count && records[row + 1] == end)
				continue;
			append_to_file(lookup, run, end - run);
			run = row + 1 < count ? records[row + 1] : NULL;
		}
	}
}

static uint64
spooled_bytes(const Lookup *lookup, int partition)
{
	SpoolSize size = spool_size(lookup->spool, partition);

	return size.bytes_in_files + size.bytes_in_memory;
}

/* Returns false, and does nothing, if the partition should be split first. */
static bool
append_partition(Lookup *lookup, int partition)
{
	uint64 size = spooled_bytes(lookup, partition);

	if (size == 0)
		return true;
	if (lookup->file <= 0 && lookup->size + size <= lookup->resident_capacity)
	{
		sort_partition(lookup, partition, lookup->resident + lookup->size);
		lookup->resident_size = lookup->size += size;
	}
	else if (size <= Min(lookup->workspace->limit / 4, MaxAllocSize))
	{
		char *sorted = MemoryContextAlloc(lookup->workspace->memory, size);

		sort_partition(lookup, partition, sorted);
		workspace_note_memory(lookup->workspace);
		append_to_file(lookup, sorted, size);
		pfree(sorted);
	}
	else if (keys_count(lookup->keys) > 0 && spool_can_split(lookup->spool, partition) &&
			 spool_bits_after_split(lookup->spool) <= lookup->bucket_bits)
		return false;
	else
		append_unsorted(lookup, partition, size);
	return true;
}

/* No bucket may have rows of two partitions, so there are at least as many. */
static void
allocate_array(Lookup *lookup)
{
	Workspace *workspace = lookup->workspace;
	uint64 size = spooled_bytes(lookup, ALL_PARTITIONS);
	uint64 wanted = keys_count(lookup->keys) > 0 ? lookup->row_count / ROWS_PER_BUCKET : 0;
	Size bucket_bytes;

	if (size > MAX_ARRAY_SIZE)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("too many rows to keep for look-ups"));
	wanted = Min(wanted, workspace->limit / 4 / sizeof(Bucket));
	lookup->bucket_bits = pg_leftmost_one_pos64(wanted | 1 << MAX_PARTITION_BITS);
	bucket_bytes = sizeof(Bucket) << lookup->bucket_bits;
	lookup->buckets = MemoryContextAllocExtended(workspace->memory, bucket_bytes,
												 MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	lookup->resident_capacity = Min(size, workspace->limit / 4 * 3 - bucket_bytes);
	lookup->resident = record_block_allocate(workspace->memory, lookup->resident_capacity);
	workspace_note_memory(workspace);
}

void
lookup_finish(Lookup *lookup)
{
	spool_finish(lookup->spool);
	allocate_array(lookup);
	for (;;)
	{
		int partition = spool_claim(lookup->spool);
		Spool *coarser;

		if (partition >= 0 && !append_partition(lookup, partition))
			lookup->spool = spool_split(lookup->spool, partition);
		if (partition >= 0)
			continue;
		if ((coarser = spool_pop(lookup->spool)) == NULL)
			break;
		lookup->spool = coarser;
	}
	spool_reset(lookup->spool);
}

uint64
lookup_row_count(const Lookup *lookup)
{
	return lookup->row_count;
}

const RecordLayout *
lookup_layout(const Lookup *lookup)
{
	return lookup->layout;
}

static Source *
start_search(Lookup *lookup, const ValueVector *const *keys, int row, Bucket bucket)
{
	lookup->sought = keys;
	lookup->sought_row = row;
	lookup->next = bytes_of(bucket.start);
	lookup->end = bytes_of(bucket.end);
	return &lookup->source;
}

Source *
lookup_find(Lookup *lookup, const ValueVector *const *keys, int row)
{
	uint64 hashes[MAX_BATCH_ROWS];
	Selection *one = &lookup->rows;

	one->count = 1;
	one->rows[0] = (uint16) row;
	if (rows_with_keys(lookup->keys, keys, one, one)->count == 0)
		return start_search(lookup, keys, row, (Bucket){0});
	keys_hash(lookup->keys, KEYS_SOUGHT, keys, one, hashes);
	return start_search(lookup, keys, row, *bucket_of(lookup, hashes[row]));
}

/* Makes the chunk hold at least so many bytes from where the search stands. */
static char *
read_chunk(Lookup *lookup, Size least)
{
	Size size = Max(Min(lookup->end - lookup->next, CHUNK_SIZE), least);

	if (lookup->next >= lookup->chunk_start && lookup->next + size <= lookup->chunk_end)
		return lookup->chunk + (lookup->next - lookup->chunk_start);
	if (size > lookup->chunk_capacity)
	{
		if (lookup->chunk != NULL)
			record_block_free(lookup->chunk);
		lookup->chunk_capacity = Max(size, CHUNK_SIZE);
		lookup->chunk = record_block_allocate(lookup->workspace->memory, lookup->chunk_capacity);
	}
	workspace_read(lookup->file, lookup->chunk, size,
				   (off_t) (lookup->next - lookup->resident_size));
	lookup->chunk_start = lookup->next;
	lookup->chunk_end = lookup->next + size;
	return lookup->chunk;
}

/* Takes the bucket's next records, at least one, and says how many. */
static int
take_records(Lookup *lookup)
{
	const RecordLayout layout = *lookup->layout;
	uint64 available = lookup->end - lookup->next;
	char *record;
	int count = 0;

	if (lookup->next < lookup->resident_size)
		record = lookup->resident + lookup->next;
	else
	{
		record = read_chunk(lookup, record_size(&layout, read_chunk(lookup, layout.width)));
		available = Min(available, lookup->chunk_end - lookup->next);
	}
	while (count < MAX_BATCH_ROWS && available >= layout.width)
	{
		Size size = record_size(&layout, record);

		if (size > available)
			break;
		lookup->records[count++] = record;
		lookup->next += size;
		record += size;
		available -= size;
	}
	return count;
}

static Selection *
next_matches(Source *source)
{
	Lookup *lookup = (Lookup *) source;
	Selection *rows = &lookup->rows;
	Selection others;

	if (lookup->next == lookup->end)
		return NULL;
	select_first_rows(rows, take_records(lookup));
	for (int i = 0; i < keys_count(lookup->keys); i++)
		vector_repeat(lookup->repeated[i], rows->count, lookup->sought[i], lookup->sought_row);
	keys_match(lookup->keys, (const ValueVector *const *) lookup->repeated, lookup->layout,
			   lookup->records, rows, &others);
	return rows;
}

static const ValueVector *
read_column(Source *source, int column)
{
	Lookup *lookup = (Lookup *) source;
	ValueVector *out = source_vector(source, column);

	records_read(lookup->layout, column, lookup->records, source->rows, out);
	return out;
}

/* Sets *first to a copy, if there is one. */
static void
find_in_file(Lookup *lookup, const ValueVector *const *keys, int row, Bucket bucket, char **first)
{
	const Selection *found = source_next(start_search(lookup, keys, row, bucket));
	const char *record;
	Size size;

	if (found == NULL)
		return;
	record = lookup->records[found->rows[0]];
	size = record_size(lookup->layout, record);
	*first = memcpy(record_block_allocate(CurrentMemoryContext, size), record, size);
}

/* Each round compares every open row with the next record of its bucket. */
void
lookup_find_first(Lookup *lookup, const ValueVector *const *keys, const Selection *rows,
				  char *missing, char **records)
{
	uint64 hashes[MAX_BATCH_ROWS];
	char *next[MAX_BATCH_ROWS];
	char *ends[MAX_BATCH_ROWS];
	Selection open;
	Selection others;

	for (int i = 0; i < rows->count; i++)
		records[rows->rows[i]] = missing;
	rows = rows_with_keys(lookup->keys, keys, rows, &others);
	keys_hash(lookup->keys, KEYS_SOUGHT, keys, rows, hashes);
	for (int i = 0; i < rows->count; i++)
		__builtin_prefetch(bucket_of(lookup, hashes[rows->rows[i]]));
	open.count = 0;
	for (int i = 0; i < rows->count; i++)
	{
		int row = rows->rows[i];
		Bucket bucket = *bucket_of(lookup, hashes[row]);

		if (bytes_of(bucket.end) > lookup->resident_size)
			find_in_file(lookup, keys, row, bucket, &records[row]);
		else if (bucket.start < bucket.end)
		{
			next[row] = lookup->resident + bytes_of(bucket.start);
			ends[row] = lookup->resident + bytes_of(bucket.end);
			__builtin_prefetch(next[row]);
			open.rows[open.count++] = (uint16) row;
		}
	}
	while (open.count > 0)
	{
		CHECK_FOR_INTERRUPTS();
		keys_match(lookup->keys, keys, lookup->layout, next, &open, &others);
		for (int i = 0; i < open.count; i++)
			records[open.rows[i]] = next[open.rows[i]];
		open.count = 0;
		for (int i = 0; i < others.count; i++)
		{
			int row = others.rows[i];

			next[row] += record_size(lookup->layout, next[row]);
			open.rows[open.count] = (uint16) row;
			open.count += next[row] < ends[row];
		}
	}
}

void
lookup_end(Lookup *lookup)
{
	lookup->spool = spool_unwind(lookup->spool);
	if (lookup->file > 0)
		FileClose(lookup->file);
	lookup->file = 0;
}
