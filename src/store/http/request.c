/*
 * request.c
 *		One question to a remote store: its memory, and moving it on in the background.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "store/http/access.h"
#include "store/http/attempt.h"
#include "store/http/exchange.h"
#include "store/http/request.h"
#include "store/http/service.h"
#include "store/http/timeout.h"

#define MAX_DOCUMENT_MB 256
#define SAMPLE_TIMEOUT_MS 2000

/* Not in the store, whose memory may be freed before a request's. */
static dlist_head all_requests = DLIST_STATIC_INIT(all_requests);

static void
release_request(void *arg)
{
	Request *request = arg;

	transfer_close(&request->transfer);
	dlist_delete(&request->link);
}

static Request *
create_request(RemoteStore *store, RequestKind kind, const char *path, size_t capacity)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "csv_spark_fdw request", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Request *request = palloc0(sizeof(Request));
	const char *slash;

	request->context = context;
	request->store = store;
	request->kind = kind;
	request->entry = (StoreEntry){pstrdup(path), SIZE_UNKNOWN, DT_NOBEGIN, ""};
	slash = strchr(strstr(request->entry.path, "://") + 3, '/');
	request->key = slash ? slash + 1 : "";
	request->end = TO_THE_END;
	request->accepts_gzip = kind != REQUEST_LIST && store->service->accepts_gzip;

	/* libcurl's pieces can only be taken whole. */
	request->capacity = Max(capacity, CURL_MAX_WRITE_SIZE);
	request->buffer = palloc(request->capacity);

	/* Callbacks run last to first, so the transfer is closed while the network is still there. */
	network_retain();
	request->cleanup = (MemoryContextCallback){.func = release_request, .arg = request};
	dlist_push_tail(&all_requests, &request->link);
	MemoryContextRegisterResetCallback(context, &request->cleanup);
	MemoryContextSwitchTo(caller);
	return request;
}

Request *
request_create(RemoteStore *store, RequestKind kind, const char *path)
{
	Request *request = create_request(store, kind, path, 0);

	if (!exchange_wants_document(request))
		request->end = 1;
	return request;
}

Request *
request_create_probe(RemoteStore *store, const char *path, size_t capacity)
{
	Request *request = create_request(store, REQUEST_DESCRIBE, path, capacity);

	request->end = 1;
	request->takes_whole = true;
	return request;
}

Request *
request_create_read(RemoteStore *store, const StoreEntry *entry, int64 start, int64 end,
					size_t capacity)
{
	Request *request = create_request(store, REQUEST_READ, entry->path, capacity);

	request->entry.size = entry->size;
	request->entry.modified = entry->modified;
	request->entry.is_one_piece = entry->is_one_piece;
	request->entry.version = MemoryContextStrdup(request->context, entry->version);
	request->offset = start;
	request->end = end;
	return request;
}

void
request_free(Request *request)
{
	MemoryContextDelete(request->context);
}

static void
conclude(Request *request)
{
	attempt_conclude(request);
	if (request->state == REQUEST_DONE && request->kind == REQUEST_READ &&
		request->store->service->describes_by_page)
		request->confirmation =
			request_create(request->store, REQUEST_DESCRIBE, request->entry.path);
}

/* A read is resumed once its reader has emptied the buffer; a document's buffer grows. */
static void
resume(Request *request)
{
	CURLcode result;

	if (request->kind != REQUEST_READ)
	{
		if (request->capacity >= (size_t) MAX_DOCUMENT_MB * 1024 * 1024)
		{
			request_fail(request, FAILURE_PROTOCOL,
						 "The answer is longer than " CppAsString2(MAX_DOCUMENT_MB) " MB.");
			return;
		}
		request->buffer = repalloc(request->buffer, request->capacity * 2);
		request->capacity *= 2;
	}
	request->is_paused = false;
	result = curl_easy_pause(request->transfer.handle, CURLPAUSE_CONT);
	if (result != CURLE_OK)
	{
		request->transfer.result = result;
		conclude(request);
	}
}

static void
note_latency(const Request *request)
{
	RemoteStore *store = request->store;

	if (!request->is_accepted)
		return;
	if (!store->link.has_answered || request->latency_ms < store->base.latency_ms)
		store->base.latency_ms = request->latency_ms;
	store->link.has_answered = true;
}

static void
advance(Request *request, int64 now)
{
	MemoryContext caller = MemoryContextSwitchTo(request->context);

	note_latency(request);
	access_confirm(request);
	if (request->state == REQUEST_RUNNING && !request->transfer.is_running)
		conclude(request);
	while (request->state == REQUEST_RUNNING && request->is_paused &&
		   (request->kind != REQUEST_READ || request->length == 0))
		resume(request);
	if (request->state == REQUEST_PENDING && request->due_at <= now)
		attempt_start(request);
	MemoryContextSwitchTo(caller);
}

/* Returns when the next retry is due, if that is before limit. */
static int64
advance_all(RemoteStore *store, int64 limit)
{
	int64 now = network_clock();
	dlist_iter iter;

	dlist_foreach(iter, &all_requests)
	{
		Request *request = dlist_container(Request, link, iter.cur);

		if (request->store != store)
			continue;
		advance(request, now);
		if (request->state == REQUEST_PENDING)
			limit = Min(limit, request->due_at);
	}
	return limit;
}

void
requests_advance(RemoteStore *store)
{
	advance_all(store, 0);
	network_run(0);
}

static void
run_for(Request *request, int64 wait_ms)
{
	LinkSpeed *link = &request->store->link;
	bool is_in_body =
		request->kind == REQUEST_READ && request->state == REQUEST_RUNNING && request->is_accepted;
	size_t length = request->length;
	int64 waited_us = network_run(wait_ms);

	if (request->kind == REQUEST_READ)
		link->awaited_bytes += (int64) (request->length - length);
	if (is_in_body)
		link->awaited_us += waited_us;
}

void
request_await(Request *request, int64 offset)
{
	int timeout_ms =
		request->is_sample ? Min(SAMPLE_TIMEOUT_MS, remote_timeout_ms) : remote_timeout_ms;

	/* Only time spent waiting counts as silence: a cursor may have been idle for hours. */
	request->heard_at = network_clock();
	for (;;)
	{
		int64 wake_at = advance_all(request->store, network_clock() + timeout_ms);

		if (request_has_ended(request) || request->is_paused ||
			(request->kind == REQUEST_READ && request_frontier(request) > offset))
			return;
		if (request->state == REQUEST_RUNNING)
			wake_at = Min(wake_at, request->heard_at + timeout_ms);
		run_for(request, wake_at - network_clock());
		if (request->transfer.is_running && network_clock() >= request->heard_at + timeout_ms)
			attempt_time_out(request, timeout_ms);
	}
}

size_t
requests_buffered(const RemoteStore *store)
{
	size_t total = 0;
	dlist_iter iter;

	dlist_foreach(iter, &all_requests)
	{
		const Request *request = dlist_container(Request, link, iter.cur);

		if (request->store == store)
			total += request->capacity;
	}
	return total;
}
