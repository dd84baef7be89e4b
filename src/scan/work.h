/*
 * work.h
 *		Hands out a scan's work: runs of whole files, and units of large ones.
 *
 * See the README for how the processes of a parallel scan agree on where records start.
 */
#ifndef SCAN_WORK_H
#define SCAN_WORK_H

#include "datatype/timestamp.h"

#include "csv/splitter.h"
#include "files/files.h"

/*
 * Every process that shares a file reads its head, so only files with more than one part in this
 * many of the data are cut up.  That also bounds their number.
 */
#define MAX_SHARED_FILES 32

/* Whole files are claimed in runs.  A remote run starts with a wait, so there are about this many. */
#define MIN_RUNS 16

/* A remote unit costs a request, so it is this many times as large as a local one. */
#define REMOTE_UNIT_FACTOR 16

/* A compressed unit often starts with waking a process, so it is this many times as large. */
#define COMPRESSED_UNIT_FACTOR 4

/* Decompression takes turns, so more processes than this would mostly wait for theirs. */
#define COMPRESSED_FILE_SHARERS 3

/* A place between two records, and what the text before it has settled. */
typedef struct Boundary
{
	int64 offset;
	int64 line;
	CsvEscape escape;
} Boundary;

/* Passes each unit's end on to the next unit of the same file. */
typedef struct Relay Relay;

/* The records of a file that start in a range of its bytes. */
typedef struct WorkUnit
{
	Relay *relay; /* NULL if the file is read whole */
	int64 number; /* from 0 */
	int64 start;
	int64 end;
	void *checkpoint; /* if the file is compressed: where each unit leaves one for the next */
} WorkUnit;

/* Chosen files first to first + count - 1; just one if it is read in units. */
typedef struct Claim
{
	int first;
	int count;
	WorkUnit unit;
	int64 bytes; /* 0 for a unit of a compressed file, as its share is not known */
	TimestampTz made_at;
} Claim;

/* Pointer-free, so that it can lie in shared memory. */
typedef struct WorkQueue WorkQueue;

extern Size work_queue_size(int file_count, bool is_shared);

/* Can several processes read this compressed file, as far as its name and the options tell? */
extern bool work_may_share_compressed(const Settings *settings, const char *path);

/* Without a shared queue, one claim takes all the files. */
extern void work_queue_init(WorkQueue *queue, const FileSource *source, const FileList *listing,
							const int *chosen, int count, bool is_shared);

/*
 * Replaces the last claim, which has no files at first.  False when no work is left; or, for a worker
 * that then exits, when the leader would be done with the rest sooner than it would see it exit.
 */
extern bool work_claim(WorkQueue *queue, const FileList *listing, bool exits_after, Claim *claim);

/* Ends the work of a shared queue.  Whoever waits for a relay, now or later, gets an error. */
extern void work_queue_abandon(WorkQueue *queue);

/* All the files of an unshared queue, however often it is asked. */
extern Claim work_claim_all(const WorkQueue *queue);

/* The index in the listing of one of a claim's files. */
extern int work_file_index(const WorkQueue *queue, int chosen);

/* Waits for the file's first unit, and tells whether its owner took the whole file instead. */
extern bool relay_file_is_taken(const WorkUnit *unit);
extern void relay_take_file(const WorkUnit *unit);

/* Where the unit's first record starts.  False if that is not known yet, unless it may wait. */
extern bool relay_receive(const WorkUnit *unit, bool wait, Boundary *start);
extern void relay_pass_on(const WorkUnit *unit, Boundary end);

/* Waits until the unit's checkpoint is there.  False if the file has ended before the unit. */
extern bool relay_await_checkpoint(const WorkUnit *unit);

/* Says that the checkpoint is now the next unit's, or else that there is no next unit. */
extern void relay_pass_checkpoint(const WorkUnit *unit, bool is_last);

#endif
