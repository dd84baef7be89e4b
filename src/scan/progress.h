/*
 * progress.h
 *		A scan's progress, in pg_stat_progress_copy.
 */
#ifndef SCAN_PROGRESS_H
#define SCAN_PROGRESS_H

#include "port/atomics.h"

#include "scan/reader.h"

/* What all the processes of a parallel scan have done.  The leader reports it. */
typedef struct SharedProgress
{
	pg_atomic_uint64 bytes;
	pg_atomic_uint64 records;
} SharedProgress;

/* All zero at first.  Until progress_start, it counts but reports nothing. */
typedef struct ScanProgress
{
	Oid table_id;
	int64 total_bytes;
	int64 bytes; /* since progress_start, as is the next */
	int64 records;
	ReaderCounts counted; /* the reader's totals at the last update */
	SharedProgress *shared;
} ScanProgress;

extern void progress_start(ScanProgress *progress, Oid table_id, int64 total_bytes,
						   const ReaderCounts *counts);
extern void progress_update(ScanProgress *progress, const ReaderCounts *counts);

/* An error needs no call: the server frees the slot when a transaction or savepoint aborts. */
extern void progress_end(ScanProgress *progress);

extern void progress_share(ScanProgress *progress, SharedProgress *shared);
extern void progress_attach(ScanProgress *progress, SharedProgress *shared);
extern void progress_detach(ScanProgress *progress);

#endif
