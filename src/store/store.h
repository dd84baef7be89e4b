/*
 * store.h
 *		Where files live: one interface to list them and to read a range of one version.
 *
 * A Store and its open files belong to the memory context that was current when each was made, and
 * release their descriptors and handles when it is reset, so an error leaks nothing.
 */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "store/backend.h"
#include "store/display_path.h"
#include "store/paths.h"

extern bool store_is_remote(const Store *store);

/*
 * Says that this file will be opened soon, so that a remote store can start on it.  Returns false,
 * and does nothing, if the store wants no more such hints for now.
 */
extern bool store_prefetch(Store *store, const StoreEntry *entry);

/* Returns NULL for a file that has vanished if missing_ok; otherwise that is an error. */
extern StoreFile *store_open_file(Store *store, const StoreEntry *entry, bool missing_ok);

/*
 * Reads size bytes at offset, or fewer at the file's end, and fails if the file is no longer the
 * version that was listed.  A remote store reads ahead, up to read_ahead_end.
 */
extern size_t store_read(StoreFile *file, int64 offset, char *buffer, size_t size,
						 int64 read_ahead_end);

/* False if the file can only be read from front to back. */
extern bool store_can_seek(const StoreFile *file);

/* The codec that the server says the file's bytes are in; COMPRESSION_NONE if it names none. */
extern Compression store_content_encoding(const StoreFile *file);

extern void store_close_file(StoreFile *file);

#endif
