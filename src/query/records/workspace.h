/*
 * workspace.h
 *		An operator's memory and temporary files, and what it shares with parallel workers.
 */
#ifndef QUERY_RECORDS_WORKSPACE_H
#define QUERY_RECORDS_WORKSPACE_H

#include "access/parallel.h"
#include "storage/barrier.h"
#include "storage/fd.h"
#include "utils/dsa.h"

/*
 * For a context in which records should take no more than their size.  One of the server's usual
 * sizes may be a recycled one, which rounds requests up as it did for its last owner.
 */
#define WORKSPACE_CONTEXT_SIZES(max_block_size) 1024, 1024, max_block_size

typedef struct WorkspaceUsage
{
	uint64 memory; /* the most that one process held */
	uint64 disk;   /* all that was written, by all processes and in all runs */
} WorkspaceUsage;

/* Where the processes that fill one spool meet. */
typedef struct Meeting
{
	Barrier barrier;
	pg_atomic_uint32 claims;
	dsa_pointer shares[FLEXIBLE_ARRAY_MEMBER]; /* by participant */
} Meeting;

typedef struct Workspace
{
	Size limit;           /* work_mem times hash_mem_multiplier */
	MemoryContext memory; /* all that counts against the limit is in here, or below */
	int meeting_count;    /* must be final before the workspace is shared */
	WorkspaceUsage usage;

	/* In a parallel plan; otherwise NULL, NULL, 0 and 1 */
	struct SharedWorkspace *shared;
	dsa_area *area;
	int participant;
	int participant_count;
} Workspace;

extern Workspace *workspace_create(void);

/* To be called where memory is at a peak. */
extern void workspace_note_memory(Workspace *workspace);

extern Meeting *workspace_meeting(const Workspace *workspace, int number);

/* A temporary file.  If it is a meeting's, not -1, other processes can open it. */
extern File workspace_create_file(Workspace *workspace, int meeting);
extern File workspace_open_file(Workspace *workspace, int meeting, int participant);
extern void workspace_write(Workspace *workspace, File file, char *bytes, Size size, off_t offset);
extern void workspace_read(File file, char *bytes, Size size, off_t offset);

/* The callbacks of a parallel-aware node.  Files must be closed before the last two. */
extern Size workspace_shared_size(const Workspace *workspace, const ParallelContext *parallel);
extern void workspace_share(Workspace *workspace, ParallelContext *parallel, dsa_area *area,
							void *shared);
extern void workspace_attach(Workspace *workspace, dsa_area *area, void *shared);
extern void workspace_share_again(Workspace *workspace);
extern void workspace_detach(Workspace *workspace);

#endif
