/*
 * remote_file.h
 *		Reading remote files: the second half of StoreOps.
 */
#ifndef STORE_HTTP_REMOTE_FILE_H
#define STORE_HTTP_REMOTE_FILE_H

#include "store/backend.h"

extern bool remote_prefetch(Store *store, const StoreEntry *entry);
extern StoreFile *remote_open(Store *store, const StoreEntry *entry, bool missing_ok);
extern size_t remote_read(StoreFile *file, int64 offset, char *buffer, size_t size,
						  int64 read_ahead_end);
extern void remote_close(StoreFile *file);

#endif
