/*
 * local_file.c
 *		Reading the listed version of a local file.
 *
 * The file is compared with its listing after each read and before the bytes are used, so even a
 * scan that stops early has seen one version only.  That also lets us close a file behind its
 * reader's back and open it again, so any number of scans can be under way on a few descriptors.
 */
#include "postgres.h"

#include <unistd.h>

#include "lib/ilist.h"
#include "storage/fd.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "store/local/local_store.h"

#define MAX_OPEN_FILES 64

typedef struct LocalFile
{
	StoreFile file;
	LocalStore *store;
	const char *path;
	int64 size;
	LocalVersion version;
	bool is_verified;
	int fd;          /* -1 while it is closed */
	dlist_node node; /* in open_files, while it is open */
	MemoryContext context;
	MemoryContextCallback on_reset;
} LocalFile;

/* The one that was read last comes first. */
static dlist_head open_files = DLIST_STATIC_INIT(open_files);
static int open_file_count;

static void
release_descriptor(void *arg)
{
	LocalFile *file = arg;

	if (file->fd < 0)
		return;
	close(file->fd);
	file->fd = -1;
	dlist_delete(&file->node);
	open_file_count--;
	ReleaseExternalFD();
}

/* Returns false if the file has vanished and that is allowed. */
static bool
acquire_descriptor(LocalFile *file, bool missing_ok)
{
	/* The server allows external descriptors a third of its total, and sockets need some. */
	if (open_file_count >= Min(MAX_OPEN_FILES, max_safe_fds / 6))
		release_descriptor(dlist_tail_element(LocalFile, node, &open_files));

	file->fd = local_open_within(file->store, file->path);
	if (file->fd < 0)
	{
		if (errno != ENOENT && errno != ENOTDIR)
			local_report_failure("open file", file->path);
		if (!missing_ok)
			store_report_changed(file->path, "It was deleted or renamed after it was listed.");
		return false;
	}
	dlist_push_head(&open_files, &file->node);
	open_file_count++;
	ReserveExternalFD();
	return true;
}

StoreFile *
local_file_open(Store *store, const StoreEntry *entry, bool missing_ok)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "csv_spark_fdw file", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	LocalFile *file = palloc(sizeof(LocalFile));

	*file = (LocalFile){.file = {.ops = store->ops, .can_seek = true},
						.store = (LocalStore *) store,
						.path = pstrdup(entry->path),
						.size = entry->size,
						.fd = -1,
						.context = context,
						.on_reset = {.func = release_descriptor, .arg = file}};
	hex_decode(entry->version, 2 * sizeof(LocalVersion), (char *) &file->version);
	MemoryContextRegisterResetCallback(context, &file->on_reset);

	bool found = acquire_descriptor(file, missing_ok);

	MemoryContextSwitchTo(caller);
	if (found)
		return &file->file;
	MemoryContextDelete(context);
	return NULL;
}

static void
verify_version(LocalFile *file)
{
	struct stat status;

	if (fstat(file->fd, &status) != 0)
		local_report_failure("look up", file->path);

	LocalVersion now = local_version_of(&status);

	if (now.device != file->version.device || now.inode != file->version.inode)
		store_report_changed(file->path, "Another file has taken its place.");
	if (status.st_size != file->size)
		store_report_changed(file->path,
							 psprintf("Its size went from %lld to %lld bytes.",
									  (long long) file->size, (long long) status.st_size));

	/* Losing its last name touches a file's inode, but leaves its content for us to finish. */
	if (now.modified_ns != file->version.modified_ns ||
		(now.changed_ns != file->version.changed_ns && status.st_nlink > 0))
		store_report_changed(file->path, "It was modified after it was listed.");
	file->is_verified = true;
}

size_t
local_file_read(StoreFile *store_file, int64 offset, char *buffer, size_t size,
				int64 read_ahead_end)
{
	LocalFile *file = (LocalFile *) store_file;
	size_t remaining = Max(file->size - offset, 0);
	size_t expected = Min(size, remaining);
	size_t done = 0;
	ssize_t got;

	if (expected == 0 && file->is_verified)
		return 0;
	if (file->fd < 0)
		acquire_descriptor(file, false);
	dlist_move_head(&open_files, &file->node);

	/* Asking for more than is expected exposes the files, as under /proc, whose size is untrue. */
	do
	{
		got = pread(file->fd, buffer + done, size - done, offset + done);
		done += Max(got, 0);
	} while (got > 0 ? done < expected : got < 0 && errno == EINTR);

	int failure = errno;

	verify_version(file);
	errno = failure;
	if (got < 0)
		local_report_failure("read file", file->path);
	if (done != expected)
		store_report_changed(file->path, "Its content is not as long as its size says.");
	return done;
}

void
local_file_close(StoreFile *file)
{
	MemoryContextDelete(((LocalFile *) file)->context);
}
