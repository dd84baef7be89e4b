/*
 * remote_list.h
 *		Describing and listing remote paths: the first half of StoreOps.
 */
#ifndef STORE_HTTP_REMOTE_LIST_H
#define STORE_HTTP_REMOTE_LIST_H

#include "store/http/request.h"

extern void remote_describe(Store *store, const char *const *paths, int count, bool is_sample,
							StoreEntry **entries);
extern void remote_list(Store *store, StoreListing *listings, int count);

/* Waits for a REQUEST_DESCRIBE.  NULL if it found nothing, or was a sample that failed. */
extern StoreEntry *remote_await_description(Request *request);

#endif
