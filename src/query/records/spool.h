/*
 * spool.h
 *		Rows in partitions by hash: in memory while they are few, then in a temporary file.
 *
 * A spool is entered, filled and finished, and then read.  In a parallel plan all processes fill it
 * together, and after that each can read all of it.  A process must not return a row to its Gather
 * between entering and finishing: the others, who wait for it, may include the Gather's reader.
 */
#ifndef QUERY_RECORDS_SPOOL_H
#define QUERY_RECORDS_SPOOL_H

#include "query/records/keys.h"
#include "query/records/workspace.h"
#include "query/source.h"

typedef struct Spool Spool;

#define ALL_PARTITIONS (-1)

/* A partition has the rows whose hashes agree in so many of their lowest bits, at most. */
#define MAX_PARTITION_BITS 8

typedef struct SpoolShape
{
	const RecordLayout *layout;
	Keys *keys;
	KeySide side;
	double expected_bytes; /* spools that expect the same have the same partitions */
	Size allowance;        /* of memory; at least a quarter of the workspace's */
} SpoolShape;

typedef struct SpoolSize
{
	uint64 rows;
	uint64 bytes_in_files;
	uint64 bytes_in_memory; /* of which, in a parallel plan, each process bears a share */
} SpoolSize;

extern Spool *spool_create(Workspace *workspace, const SpoolShape *shape);

/* False if others have filled the spool already.  Then it is only to be finished. */
extern bool spool_enter(Spool *spool);

extern void spool_add(Spool *spool, const ValueVector *const *columns, const uint64 *hashes,
					  const Selection *rows);

/* Adds the source's current batch. */
extern void spool_add_batch(Spool *spool, Source *source);

/* Waits for the other processes that have entered. */
extern void spool_finish(Spool *spool);

/*
 * The same, for a spool that is only read by claims.  But a worker that has added next to nothing
 * leaves the partitions to those that are still there, resets its spool, and returns false.
 */
extern bool spool_finish_or_leave(Spool *spool);

/* A partition that no process has had yet, or -1. */
extern int spool_claim(Spool *spool);

extern SpoolSize spool_size(const Spool *spool, int partition);

/*
 * Starts to read a partition, in the order in which a process added its rows.  If there is a context
 * to keep them in, the records last as long as that and the spool do, and not just for a batch.
 */
extern Source *spool_read(Spool *spool, int partition, MemoryContext keep);

/* The records of the batch that was read last, by row. */
extern char *const *spool_records(const Spool *spool);

/* False where spool_split cannot help: all bits of the hash are used, or the last split failed. */
extern bool spool_can_split(const Spool *spool, int partition);

/* In how many bits the rows of a finer partition would agree. */
extern int spool_bits_after_split(const Spool *spool);

/* A finished spool of this process alone, with the partition's rows in finer partitions. */
extern Spool *spool_split(Spool *spool, int partition);

/* The same, but empty and entered, for a caller that chooses each row's partition by this "hash". */
extern Spool *spool_nest(Spool *spool, double expected_bytes);
#define spool_hash_for_part(partition) ((uint64) (partition) << 32)

extern int spool_partition_count(const Spool *spool);

/* Frees a spool that either of those made, and returns the one it came from.  For any other, NULL. */
extern Spool *spool_pop(Spool *spool);

/* Pops all that can be popped, and returns the outermost spool, reset. */
extern Spool *spool_unwind(Spool *spool);

/*
 * Empties the spool and closes its files.  It touches no shared memory, unless an error has kept it from
 * being finished: then the other processes go on without this one's rows.
 */
extern void spool_reset(Spool *spool);

#endif
