/*
 * store.c
 *		Passes each call on to its kind of store.
 */
#include "postgres.h"

#include "store/store.h"

bool
store_is_remote(const Store *store)
{
	return store->ops->is_remote;
}

bool
store_prefetch(Store *store, const StoreEntry *entry)
{
	return store->ops->prefetch != NULL && store->ops->prefetch(store, entry);
}

StoreFile *
store_open_file(Store *store, const StoreEntry *entry, bool missing_ok)
{
	return store->ops->open(store, entry, missing_ok);
}

size_t
store_read(StoreFile *file, int64 offset, char *buffer, size_t size, int64 read_ahead_end)
{
	return file->ops->read(file, offset, buffer, size, read_ahead_end);
}

bool
store_can_seek(const StoreFile *file)
{
	return file->can_seek;
}

Compression
store_content_encoding(const StoreFile *file)
{
	return file->content_encoding == COMPRESSION_BY_EXTENSION ? COMPRESSION_NONE
															  : file->content_encoding;
}

void
store_close_file(StoreFile *file)
{
	file->ops->close(file);
}
