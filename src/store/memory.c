/*
 * memory.c
 *		A store of one file, whose bytes are in memory.
 */
#include "postgres.h"

#include "access/xact.h"

#include "store/memory.h"

typedef struct MemoryStore
{
	Store base;
	StoreEntry entry;
	const char *bytes;
} MemoryStore;

typedef struct MemoryFile
{
	StoreFile base;
	const MemoryStore *store;
} MemoryFile;

static void
memory_describe(Store *store, const char *const *paths, int count, bool is_sample,
				StoreEntry **entries)
{
	StoreEntry *entry = &((MemoryStore *) store)->entry;

	for (int i = 0; i < count; i++)
		entries[i] = strcmp(paths[i], entry->path) == 0 ? entry : NULL;
}

static StoreFile *
memory_open(Store *store, const StoreEntry *entry, bool missing_ok)
{
	MemoryFile *file = palloc(sizeof(MemoryFile));

	*file = (MemoryFile){{.ops = store->ops, .can_seek = true}, (MemoryStore *) store};
	return &file->base;
}

static size_t
memory_read(StoreFile *file, int64 offset, char *buffer, size_t size, int64 read_ahead_end)
{
	const MemoryStore *store = ((MemoryFile *) file)->store;

	if (offset >= store->entry.size)
		return 0;
	size = Min(size, (size_t) (store->entry.size - offset));
	memcpy(buffer, store->bytes + offset, size);
	return size;
}

static void
memory_close(StoreFile *file)
{
	pfree(file);
}

Store *
memory_store_create(const char *path, const char *bytes, size_t size)
{
	static const StoreOps ops = {.describe = memory_describe,
								 .open = memory_open,
								 .read = memory_read,
								 .close = memory_close};
	MemoryStore *store = palloc(sizeof(MemoryStore));

	*store = (MemoryStore){.base = {&ops},
						   .entry = {.path = path,
									 .size = (int64) size,
									 .modified = GetCurrentStatementStartTimestamp(),
									 .version = ""},
						   .bytes = bytes};
	return &store->base;
}
