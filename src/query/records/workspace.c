/*
 * workspace.c
 *		An operator's memory and temporary files, and what it shares with parallel workers.
 *
 * The files are the server's own kind, so temp_file_limit bounds them and an abort removes them.
 */
#include "postgres.h"

#include <fcntl.h>

#include "commands/tablespace.h"
#include "miscadmin.h"
#include "storage/sharedfileset.h"
#include "utils/memutils.h"
#include "utils/wait_event.h"

#include "query/records/workspace.h"

/* One batch, with its slots and buffers, needs about this much whatever the settings say. */
#define MIN_LIMIT ((Size) 256 * 1024)

/* Addresses within a table have 32 bits. */
#define MAX_LIMIT ((Size) 16 * 1024 * 1024 * 1024)

/* The server's file functions count in an int. */
#define MAX_TRANSFER ((Size) 1 << 30)

/* The meetings follow. */
typedef struct SharedWorkspace
{
	SharedFileSet files;
	dsm_handle segment;
	int participant_count;
	slock_t mutex;
	WorkspaceUsage usage; /* of the workers that have ended */
} SharedWorkspace;

Workspace *
workspace_create(void)
{
	Workspace *workspace = palloc0(sizeof(Workspace));

	workspace->limit = Min(Max(get_hash_memory_limit(), MIN_LIMIT), MAX_LIMIT);
	workspace->memory =
		AllocSetContextCreate(CurrentMemoryContext, "CSV operator", WORKSPACE_CONTEXT_SIZES(8192));
	workspace->participant_count = 1;
	return workspace;
}

void
workspace_note_memory(Workspace *workspace)
{
	workspace->usage.memory =
		Max(workspace->usage.memory, MemoryContextMemAllocated(workspace->memory, true));
}

static Size
meeting_offset(int number, int participant_count)
{
	return MAXALIGN(sizeof(SharedWorkspace)) +
		   number * MAXALIGN(offsetof(Meeting, shares) + participant_count * sizeof(dsa_pointer));
}

Meeting *
workspace_meeting(const Workspace *workspace, int number)
{
	return (Meeting *) ((char *) workspace->shared +
						meeting_offset(number, workspace->participant_count));
}

static char *
shared_file_name(int meeting, int participant)
{
	return psprintf("csv.%d.%d", meeting, participant);
}

File
workspace_create_file(Workspace *workspace, int meeting)
{
	if (meeting >= 0)
		return FileSetCreate(&workspace->shared->files.fs,
							 shared_file_name(meeting, workspace->participant));
	PrepareTempTablespaces();
	return OpenTemporaryFile(false);
}

File
workspace_open_file(Workspace *workspace, int meeting, int participant)
{
	char *name = shared_file_name(meeting, participant);
	File file = FileSetOpen(&workspace->shared->files.fs, name, O_RDONLY);

	if (file <= 0)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not open temporary file \"%s\": %m", name));
	return file;
}

void
workspace_write(Workspace *workspace, File file, char *bytes, Size size, off_t offset)
{
	for (Size done = 0, piece; done < size; done += piece)
	{
		piece = Min(size - done, MAX_TRANSFER);

		/* A write that stops short sets errno to ENOSPC. */
		if ((Size) FileWrite(file, bytes + done, (int) piece, offset + (off_t) done,
							 WAIT_EVENT_BUFFILE_WRITE) != piece)
			ereport(ERROR, errcode_for_file_access(),
					errmsg("could not write to file \"%s\": %m", FilePathName(file)));
	}
	workspace->usage.disk += size;
}

void
workspace_read(File file, char *bytes, Size size, off_t offset)
{
	for (Size done = 0, piece; done < size; done += piece)
	{
		piece = Min(size - done, MAX_TRANSFER);
		errno = EIO;
		if ((Size) FileRead(file, bytes + done, (int) piece, offset + (off_t) done,
							WAIT_EVENT_BUFFILE_READ) != piece)
			ereport(ERROR, errcode_for_file_access(),
					errmsg("could not read from file \"%s\": %m", FilePathName(file)));
	}
}

Size
workspace_shared_size(const Workspace *workspace, const ParallelContext *parallel)
{
	return meeting_offset(workspace->meeting_count, parallel->nworkers + 1);
}

static void
open_meetings(Workspace *workspace)
{
	for (int number = 0; number < workspace->meeting_count; number++)
	{
		Meeting *meeting = workspace_meeting(workspace, number);

		BarrierInit(&meeting->barrier, 0);
		pg_atomic_init_u32(&meeting->claims, 0);
		for (int i = 0; i < workspace->participant_count; i++)
			meeting->shares[i] = InvalidDsaPointer;
	}
}

void
workspace_share(Workspace *workspace, ParallelContext *parallel, dsa_area *area, void *shared)
{
	SharedWorkspace *head = shared;

	/* Where the server could make no segment, it starts no workers. */
	if (parallel->seg == NULL)
		return;
	*head = (SharedWorkspace){.segment = dsm_segment_handle(parallel->seg),
							  .participant_count = parallel->nworkers + 1};
	SpinLockInit(&head->mutex);
	SharedFileSetInit(&head->files, parallel->seg);
	workspace->shared = head;
	workspace->area = area;
	workspace->participant_count = head->participant_count;
	open_meetings(workspace);
}

void
workspace_attach(Workspace *workspace, dsa_area *area, void *shared)
{
	workspace->shared = shared;
	workspace->area = area;
	workspace->participant = ParallelWorkerNumber + 1;
	workspace->participant_count = workspace->shared->participant_count;
	SharedFileSetAttach(&workspace->shared->files, dsm_find_mapping(workspace->shared->segment));
}

void
workspace_share_again(Workspace *workspace)
{
	if (workspace->shared == NULL)
		return;
	for (int number = 0; number < workspace->meeting_count; number++)
		for (int i = 0; i < workspace->participant_count; i++)
			if (DsaPointerIsValid(workspace_meeting(workspace, number)->shares[i]))
				dsa_free(workspace->area, workspace_meeting(workspace, number)->shares[i]);
	SharedFileSetDeleteAll(&workspace->shared->files);
	open_meetings(workspace);
}

void
workspace_detach(Workspace *workspace)
{
	SharedWorkspace *shared = workspace->shared;

	if (shared == NULL)
		return;
	SpinLockAcquire(&shared->mutex);
	shared->usage.memory = Max(shared->usage.memory, workspace->usage.memory);
	shared->usage.disk += workspace->usage.disk;
	workspace->usage = shared->usage;
	SpinLockRelease(&shared->mutex);
	workspace->shared = NULL;
	workspace->area = NULL;
	workspace->participant = 0;
	workspace->participant_count = 1;
}
