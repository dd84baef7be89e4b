/*
 * spool.c
 *		Rows in partitions by hash: in memory while they are few, then in a temporary file.
 *
 * Each partition fills a buffer with records.  A full buffer becomes a block, which stays in memory
 * until the allowance is used up; from then on, all blocks go to the file.  What one process has
 * added is its share: a list of blocks by partition.  To finish a parallel run, each process copies
 * that list, and the blocks that it still has in memory, to shared memory.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"
#include "utils/memutils.h"
#include "utils/wait_event.h"

#include "query/records/spool.h"
#include "query/selection.h"

#define MIN_PARTITION_BITS 5
#define MAX_PARTITIONS (1 << MAX_PARTITION_BITS)
#define HASH_BITS 32

/* A partition should fit the processor's cache, unless that takes too many. */
#define WANTED_PARTITION_BYTES (512.0 * 1024)

#define FIRST_BUFFER_SIZE 1024
#define MIN_BLOCK_SIZE 2048
#define MAX_BLOCK_SIZE 65536

/* Large, aligned writes get large pages of the system's cache, and take a third of the time. */
#define MAX_CHUNK_SIZE (128 * 1024)

/* So many take less time to work through than a process takes to wake up. */
#define FEW_ROWS 256

/* What an allocation takes beyond its records. */
#define BLOCK_OVERHEAD (2 * CSV_PADDING + 64)

typedef struct SpoolBlock
{
	uint64 place; /* in the file; or else in memory, from the share's base */
	uint32 size;
	uint32 row_count;
	int partition;
} SpoolBlock;

/* The blocks follow, by partition; in shared memory, their records come after them. */
typedef struct SpoolShare
{
	bool is_in_file;
	int starts[MAX_PARTITIONS + 1]; /* by partition, its first block */
	SpoolBlock blocks[FLEXIBLE_ARRAY_MEMBER];
} SpoolShare;

/* A share, as this process reaches it. */
typedef struct ShareAccess
{
	const SpoolShare *share; /* NULL if that participant never entered */
	uintptr_t base;
	File file; /* 0 until it is opened */
} ShareAccess;

typedef struct SpoolBuffer
{
	char *records;
	uint32 used;
	uint32 capacity;
	uint32 row_count;
} SpoolBuffer;

/* All that spool_reset forgets. */
typedef struct SpoolRun
{
	Meeting *meeting; /* NULL unless it is shared */
	bool has_entered;
	bool is_awaited;      /* by the other processes */
	SpoolBuffer *buffers; /* by partition; NULL until a row comes */
	SpoolBlock *blocks;
	int block_count;
	int block_capacity;
	Size memory_bytes; /* of buffers and blocks */
	File file;         /* 0 while all blocks are in memory */
	off_t file_size;
	char *chunk; /* the file's end, which is yet to be written */
	uint32 chunk_used;

	ShareAccess *shares; /* by participant, once it is finished */
	int share_count;
	int claims;

	/* Reading */
	int partition;
	MemoryContext keep;
	int share_place;
	int blocks_read; /* of that share */
	char *next_record;
	uint32 rows_left; /* in its block */
	char *read_buffer;
	Size read_capacity;
} SpoolRun;

struct Spool
{
	Source source;
	Workspace *workspace;
	SpoolShape shape;
	int meeting_number; /* -1 for one that spool_split made */
	Spool *parent;
	int shift; /* the bits of the hash that the parents have used */
	int bits;
	uint32 block_size;
	uint32 chunk_size;
	MemoryContext memory;
	SpoolRun run;
	Selection rows;
	char *records[MAX_BATCH_ROWS];
};

static Selection *next_records(Source *source);
static const ValueVector *read_column(Source *source, int column);

static Spool *
create(Workspace *workspace, const SpoolShape *shape)
{
	static const SourceMethods methods = {next_records, read_column};
	Spool *spool = palloc0(sizeof(Spool));
	Size buffer_bytes = workspace->limit / 4;

	source_init(&spool->source, &methods, shape->layout->types);
	spool->workspace = workspace;
	spool->shape = *shape;
	spool->meeting_number = -1;
	spool->bits = MIN_PARTITION_BITS;
	while (spool->bits < MAX_PARTITION_BITS &&
		   buffer_bytes >> (spool->bits + 1) >= MIN_BLOCK_SIZE &&
		   shape->expected_bytes / (1 << spool->bits) >
			   Max(WANTED_PARTITION_BYTES, (double) (buffer_bytes >> spool->bits) * 32))
		spool->bits++;
	spool->block_size = Min(pg_prevpower2_64(buffer_bytes >> spool->bits), MAX_BLOCK_SIZE);
	spool->chunk_size = Min(pg_prevpower2_64(workspace->limit / 32), MAX_CHUNK_SIZE);
	spool->memory =
		AllocSetContextCreate(workspace->memory, "CSV spool", WORKSPACE_CONTEXT_SIZES(8192));
	return spool;
}

Spool *
spool_create(Workspace *workspace, const SpoolShape *shape)
{
	Spool *spool = create(workspace, shape);

	spool->meeting_number = workspace->meeting_count++;
	return spool;
}

bool
spool_enter(Spool *spool)
{
	SpoolRun *run = &spool->run;

	if (spool->workspace->shared != NULL)
		run->meeting = workspace_meeting(spool->workspace, spool->meeting_number);
	run->has_entered = run->meeting == NULL || BarrierAttach(&run->meeting->barrier) == 0;
	if (!run->has_entered)
		BarrierDetach(&run->meeting->barrier);
	run->is_awaited = run->has_entered && run->meeting != NULL;
	return run->has_entered;
}

static void
write_chunk(Spool *spool)
{
	SpoolRun *run = &spool->run;

	workspace_write(spool->workspace, run->file, run->chunk, run->chunk_used,
					run->file_size - run->chunk_used);
	run->chunk_used = 0;
}

static void
write_block(Spool *spool, SpoolBlock *block)
{
	SpoolRun *run = &spool->run;
	const char *records = (const char *) (uintptr_t) block->place;

	block->place = run->file_size;
	for (uint32 done = 0, size; done < block->size; done += size)
	{
		size = Min(block->size - done, spool->chunk_size - run->chunk_used);
		memcpy(run->chunk + run->chunk_used, records + done, size);
		run->chunk_used += size;
		run->file_size += size;
		if (run->chunk_used == spool->chunk_size)
			write_chunk(spool);
	}
}

static void
move_blocks_to_file(Spool *spool)
{
	SpoolRun *run = &spool->run;

	workspace_note_memory(spool->workspace);
	run->file = workspace_create_file(spool->workspace, run->meeting ? spool->meeting_number : -1);
	run->chunk = MemoryContextAlloc(spool->memory, spool->chunk_size);
	for (int i = 0; i < run->block_count; i++)
	{
		char *records = (char *) (uintptr_t) run->blocks[i].place;

		write_block(spool, &run->blocks[i]);
		record_block_free(records);
	}
}

/* Makes a block of what the partition's buffer holds. */
static void
seal_buffer(Spool *spool, int partition)
{
	SpoolRun *run = &spool->run;
	SpoolBuffer *buffer = &run->buffers[partition];
	SpoolBlock *block;

	if (buffer->row_count == 0)
		return;
	if (run->block_count == run->block_capacity)
	{
		run->block_capacity *= 2;
		run->blocks = repalloc_huge(run->blocks, run->block_capacity * sizeof(SpoolBlock));
	}
	block = &run->blocks[run->block_count++];
	*block = (SpoolBlock){(uintptr_t) buffer->records, buffer->used, buffer->row_count, partition};
	if (run->file > 0)
		write_block(spool, block);
	else
		buffer->records = NULL;
	buffer->used = buffer->row_count = 0;
}

static void
renew_buffer(Spool *spool, int partition, uint32 least)
{
	SpoolRun *run = &spool->run;
	SpoolBuffer *buffer = &run->buffers[partition];
	uint32 capacity = Max(buffer->capacity * 2, FIRST_BUFFER_SIZE);

	seal_buffer(spool, partition);
	capacity = run->file > 0 ? spool->block_size : Min(capacity, spool->block_size);
	capacity = Max(capacity, least);
	if (buffer->records != NULL && buffer->capacity == capacity)
		return;
	if (buffer->records != NULL)
		record_block_free(buffer->records);
	run->memory_bytes += capacity + BLOCK_OVERHEAD;
	if (run->file <= 0 && run->memory_bytes > spool->shape.allowance)
		move_blocks_to_file(spool);
	buffer->records = record_block_allocate(spool->memory, capacity);
	buffer->capacity = capacity;
}

static void
start_filling(Spool *spool)
{
	SpoolRun *run = &spool->run;

	run->buffers = MemoryContextAllocZero(spool->memory, sizeof(SpoolBuffer) << spool->bits);
	run->block_capacity = 64;
	run->blocks = MemoryContextAlloc(spool->memory, run->block_capacity * sizeof(SpoolBlock));
}

/* A buffer can be sealed only when its records are written, so a batch goes in runs. */
void
spool_add(Spool *spool, const ValueVector *const *columns, const uint64 *hashes,
		  const Selection *rows)
{
	const RecordLayout *layout = spool->shape.layout;
	int shift = spool->shift;
	uint32 mask = (1 << spool->bits) - 1;
	uint32 sizes[MAX_BATCH_ROWS];
	char *records[MAX_BATCH_ROWS];
	SpoolBuffer *buffers;
	Selection placed;

	Assert(spool->run.has_entered);
	if (spool->run.buffers == NULL)
		start_filling(spool);
	buffers = spool->run.buffers;
	records_measure(layout, columns, rows, sizes);
	placed.count = 0;
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		int partition = (int) (hashes[row] >> shift & mask);
		SpoolBuffer *buffer = &buffers[partition];

		if (unlikely(buffer->used + sizes[row] > buffer->capacity))
		{
			records_write(layout, columns, &placed, sizes, records);
			placed.count = 0;
			renew_buffer(spool, partition, sizes[row]);
		}
		records[row] = buffer->records + buffer->used;
		__builtin_prefetch(records[row] + PG_CACHE_LINE_SIZE, 1);
		buffer->used += sizes[row];
		buffer->row_count++;
		placed.rows[placed.count++] = row;
	}
	records_write(layout, columns, &placed, sizes, records);
}

void
spool_add_batch(Spool *spool, Source *source)
{
	const ValueVector *const *columns =
		source_first_columns(source, spool->shape.layout->column_count);
	MemoryContext caller = MemoryContextSwitchTo(source->batch.memory);
	uint64 hashes[MAX_BATCH_ROWS];

	keys_hash(spool->shape.keys, spool->shape.side, columns, source->rows, hashes);
	spool_add(spool, columns, hashes, source->rows);
	MemoryContextSwitchTo(caller);
}

static void
seal_all_buffers(Spool *spool)
{
	SpoolRun *run = &spool->run;

	workspace_note_memory(spool->workspace);
	for (int partition = 0; run->buffers != NULL && partition < 1 << spool->bits; partition++)
	{
		seal_buffer(spool, partition);
		if (run->buffers[partition].records != NULL)
			record_block_free(run->buffers[partition].records);
	}
	if (run->chunk_used > 0)
		write_chunk(spool);
}

static Size
share_size(const SpoolRun *run)
{
	return offsetof(SpoolShare, blocks) + run->block_count * sizeof(SpoolBlock);
}

/* Sorts the blocks by partition, and keeps their order within each. */
static void
fill_share(const SpoolRun *run, SpoolShare *share)
{
	int next[MAX_PARTITIONS] = {0};

	share->is_in_file = run->file > 0;
	for (int i = 0; i < run->block_count; i++)
		next[run->blocks[i].partition]++;
	share->starts[0] = 0;
	for (int partition = 0; partition < MAX_PARTITIONS; partition++)
	{
		share->starts[partition + 1] = share->starts[partition] + next[partition];
		next[partition] = share->starts[partition];
	}
	for (int i = 0; i < run->block_count; i++)
		share->blocks[next[run->blocks[i].partition]++] = run->blocks[i];
}

static dsa_pointer
publish_share(Spool *spool)
{
	SpoolRun *run = &spool->run;
	int count = run->file > 0 ? 0 : run->block_count;
	Size at = share_size(run) + CSV_PADDING;
	Size size = at + CSV_PADDING;
	dsa_pointer pointer;
	SpoolShare *share;

	for (int i = 0; i < count; i++)
		size += run->blocks[i].size;
	pointer = dsa_allocate_extended(spool->workspace->area, size, DSA_ALLOC_HUGE);
	share = dsa_get_address(spool->workspace->area, pointer);
	fill_share(run, share);
	for (SpoolBlock *block = share->blocks; block < share->blocks + count; block++)
	{
		memcpy((char *) share + at, (char *) (uintptr_t) block->place, block->size);
		block->place = at;
		at += block->size;
	}
	MemoryContextReset(spool->memory);
	return pointer;
}

static bool
has_few_rows(const SpoolRun *run)
{
	uint64 rows = 0;

	for (int i = 0; i < run->block_count; i++)
		rows += run->blocks[i].row_count;
	return rows <= FEW_ROWS && run->file <= 0;
}

/* Publishes this process's share.  False if it has left, while another was still there. */
static bool
meet_others(Spool *spool, bool may_leave)
{
	Meeting *meeting = spool->run.meeting;
	bool leaves = may_leave && has_few_rows(&spool->run);

	meeting->shares[spool->workspace->participant] = publish_share(spool);
	spool->run.is_awaited = false;
	if (leaves)
		return BarrierArriveAndDetach(&meeting->barrier);
	BarrierArriveAndWait(&meeting->barrier, PG_WAIT_EXTENSION);
	BarrierDetach(&meeting->barrier);
	return true;
}

static bool
finish(Spool *spool, bool may_leave)
{
	SpoolRun *run = &spool->run;
	Workspace *workspace = spool->workspace;
	Meeting *meeting = run->meeting;

	seal_all_buffers(spool);
	if (meeting != NULL && run->has_entered && !meet_others(spool, may_leave))
	{
		spool_reset(spool);
		return false;
	}

	run->share_count = meeting != NULL ? workspace->participant_count : 1;
	run->shares = MemoryContextAllocZero(spool->memory, run->share_count * sizeof(ShareAccess));
	run->shares[meeting != NULL ? workspace->participant : 0].file = run->file;
	if (meeting == NULL)
	{
		SpoolShare *share = MemoryContextAllocHuge(spool->memory, share_size(run));

		fill_share(run, share);
		run->shares[0].share = share;
	}
	run->file = 0;
	for (int i = 0; meeting != NULL && i < run->share_count; i++)
	{
		run->shares[i].share = dsa_get_address(workspace->area, meeting->shares[i]);
		run->shares[i].base = (uintptr_t) run->shares[i].share;
	}
	return true;
}

void
spool_finish(Spool *spool)
{
	finish(spool, false);
}

bool
spool_finish_or_leave(Spool *spool)
{
	return finish(spool, IsParallelWorker());
}

int
spool_claim(Spool *spool)
{
	SpoolRun *run = &spool->run;
	int partition =
		run->meeting ? (int) pg_atomic_fetch_add_u32(&run->meeting->claims, 1) : run->claims++;

	return partition < 1 << spool->bits ? partition : -1;
}

/* The share's blocks of the partition, and how many they are. */
static int
blocks_of(const SpoolShare *share, int partition, const SpoolBlock **first)
{
	if (share == NULL)
		return 0;
	*first = &share->blocks[share->starts[Max(partition, 0)]];
	return partition == ALL_PARTITIONS ? share->starts[MAX_PARTITIONS]
									   : share->starts[partition + 1] - share->starts[partition];
}

SpoolSize
spool_size(const Spool *spool, int partition)
{
	SpoolSize size = {0};

	for (int i = 0; i < spool->run.share_count; i++)
	{
		const SpoolShare *share = spool->run.shares[i].share;
		const SpoolBlock *block = NULL;

		for (int left = blocks_of(share, partition, &block); left > 0; left--, block++)
		{
			size.rows += block->row_count;
			*(share->is_in_file ? &size.bytes_in_files : &size.bytes_in_memory) += block->size;
		}
	}
	return size;
}

Source *
spool_read(Spool *spool, int partition, MemoryContext keep)
{
	SpoolRun *run = &spool->run;

	run->partition = partition;
	run->keep = keep;
	run->share_place = run->blocks_read = 0;
	run->rows_left = 0;
	return &spool->source;
}

static char *
fetch_block(Spool *spool, ShareAccess *access, const SpoolBlock *block)
{
	SpoolRun *run = &spool->run;
	char *records;

	if (!access->share->is_in_file)
		return (char *) (access->base + block->place);
	if (access->file <= 0)
		access->file =
			workspace_open_file(spool->workspace, spool->meeting_number, run->share_place);
	if (run->keep == NULL && block->size > run->read_capacity)
	{
		if (run->read_buffer != NULL)
			record_block_free(run->read_buffer);
		run->read_capacity = Max(block->size, spool->block_size);
		run->read_buffer = record_block_allocate(spool->memory, run->read_capacity);
	}
	records = run->keep ? record_block_allocate(run->keep, block->size) : run->read_buffer;
	workspace_read(access->file, records, block->size, (off_t) block->place);
	return records;
}

/* False at the end, and where the next block would overwrite records that are still wanted. */
static bool
start_next_block(Spool *spool, bool may_overwrite)
{
	SpoolRun *run = &spool->run;

	for (; run->share_place < run->share_count; run->share_place++, run->blocks_read = 0)
	{
		ShareAccess *access = &run->shares[run->share_place];
		const SpoolBlock *block = NULL;

		if (run->blocks_read == blocks_of(access->share, run->partition, &block))
			continue;
		if (access->share->is_in_file && run->keep == NULL && !may_overwrite)
			return false;
		block += run->blocks_read++;
		run->next_record = fetch_block(spool, access, block);
		run->rows_left = block->row_count;
		return true;
	}
	return false;
}

static Selection *
next_records(Source *source)
{
	Spool *spool = (Spool *) source;
	SpoolRun *run = &spool->run;
	const RecordLayout layout = *spool->shape.layout;
	int count = 0;

	while (count < MAX_BATCH_ROWS && (run->rows_left > 0 || start_next_block(spool, count == 0)))
	{
		int taken = (int) Min(run->rows_left, (uint32) (MAX_BATCH_ROWS - count));
		char *record = run->next_record;

		for (int i = 0; i < taken; i++, record += record_size(&layout, record))
			spool->records[count++] = record;
		run->next_record = record;
		run->rows_left -= taken;
	}
	return count > 0 ? select_first_rows(&spool->rows, count) : NULL;
}

static const ValueVector *
read_column(Source *source, int column)
{
	Spool *spool = (Spool *) source;
	ValueVector *out = source_vector(source, column);

	records_read(spool->shape.layout, column, spool->records, source->rows, out);
	return out;
}

char *const *
spool_records(const Spool *spool)
{
	return spool->records;
}

bool
spool_can_split(const Spool *spool, int partition)
{
	/* Where a split left all rows together, they have one key. */
	return spool->shift + spool->bits + MAX_PARTITION_BITS <= HASH_BITS &&
		   (spool->parent == NULL ||
			spool_size(spool, partition).rows < spool_size(spool, ALL_PARTITIONS).rows);
}

int
spool_bits_after_split(const Spool *spool)
{
	return spool->shift + spool->bits + MIN_PARTITION_BITS;
}

int
spool_partition_count(const Spool *spool)
{
	return 1 << spool->bits;
}

Spool *
spool_nest(Spool *spool, double expected_bytes)
{
	MemoryContext caller = MemoryContextSwitchTo(
		AllocSetContextCreate(spool->source.context, "CSV split spool", ALLOCSET_DEFAULT_SIZES));
	SpoolShape shape = spool->shape;
	Spool *finer;

	shape.expected_bytes = expected_bytes;
	shape.allowance = spool->workspace->limit / 4;
	finer = create(spool->workspace, &shape);
	MemoryContextSwitchTo(caller);

	finer->parent = spool;
	finer->shift = HASH_BITS;
	finer->run.has_entered = true;
	return finer;
}

Spool *
spool_split(Spool *spool, int partition)
{
	Source *rows = spool_read(spool, partition, NULL);
	Spool *finer = spool_nest(spool, 0);

	finer->shift = spool->shift + spool->bits;
	while (source_next(rows))
		spool_add_batch(finer, rows);
	spool_finish(finer);
	return finer;
}

Spool *
spool_pop(Spool *spool)
{
	Spool *parent = spool->parent;

	if (parent != NULL)
	{
		spool_reset(spool);
		MemoryContextDelete(spool->memory);
		MemoryContextDelete(spool->source.context);
	}
	return parent;
}

void
spool_reset(Spool *spool)
{
	SpoolRun *run = &spool->run;

	if (run->is_awaited)
		BarrierDetach(&run->meeting->barrier);
	if (run->file > 0)
		FileClose(run->file);
	for (int i = 0; i < run->share_count; i++)
		if (run->shares[i].file > 0)
			FileClose(run->shares[i].file);
	MemoryContextReset(spool->memory);
	*run = (SpoolRun){0};
}

Spool *
spool_unwind(Spool *spool)
{
	while (spool->parent != NULL)
		spool = spool_pop(spool);
	spool_reset(spool);
	return spool;
}
