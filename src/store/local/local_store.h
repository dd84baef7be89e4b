/*
 * local_store.h
 *		What the local store's listing and reading share.
 */
#ifndef STORE_LOCAL_LOCAL_STORE_H
#define STORE_LOCAL_LOCAL_STORE_H

#include <sys/stat.h>

#include "store/backend.h"

typedef struct LocalStore
{
	Store store;
	const char **bounds; /* sorted */
	int bound_count;
	MemoryContextCallback on_reset;
} LocalStore;

/* What a StoreEntry's version spells, in hexadecimal. */
typedef struct LocalVersion
{
	uint64 device;
	uint64 inode;
	int64 modified_ns;
	int64 changed_ns; /* the inode's own time, which no program can set back */
} LocalVersion;

extern LocalVersion local_version_of(const struct stat *status);

/*
 * Opens a file within the store's bounds, for reading and without blocking; a way out of them is an
 * error.  Otherwise returns -1 and sets errno.
 */
extern int local_open_within(LocalStore *store, const char *path);

/* Raises errno.  The action is a verb and its object, such as "open file". */
extern void local_report_failure(const char *action, const char *path) __attribute__((noreturn));

extern StoreFile *local_file_open(Store *store, const StoreEntry *entry, bool missing_ok);
extern size_t local_file_read(StoreFile *file, int64 offset, char *buffer, size_t size,
							  int64 read_ahead_end);
extern void local_file_close(StoreFile *file);

#endif
