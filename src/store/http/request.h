/*
 * request.h
 *		One question to a remote store, carried through redirects and retries to its answer.
 *
 * A request runs in the background whenever any request to its store is waited for.  A failure is
 * only recorded, so that it is raised by whoever needs the answer.  Each request has a memory
 * context, under the one that was current when it was made, and stops when that goes.
 */
#ifndef STORE_HTTP_REQUEST_H
#define STORE_HTTP_REQUEST_H

#include "store/http/request_state.h"

/* How much of a file is asked for, or taken, before anyone reads it. */
#define FIRST_RANGE_SIZE INT64CONST(524288)

/* Sends nothing until the store's requests are next moved on, so fields can be set first. */
extern Request *request_create(RemoteStore *store, RequestKind kind, const char *path);
extern Request *request_create_read(RemoteStore *store, const StoreEntry *entry, int64 start,
									int64 end, size_t capacity);

/* A description that turns into a read, if the server answers it with the whole file. */
extern Request *request_create_probe(RemoteStore *store, const char *path, size_t capacity);

extern void request_free(Request *request);

/* Moves the store's requests on without waiting. */
extern void requests_advance(RemoteStore *store);

/* Waits until the request has ended or, for a read, has passed that offset or filled its buffer. */
extern void request_await(Request *request, int64 offset);

/* The memory that the store's requests hold. */
extern size_t requests_buffered(const RemoteStore *store);

#endif
