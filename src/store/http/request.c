/*
 * request.c
 *		One question to a remote store, carried through redirects and retries to its answer.
 *
 * Redirects are followed here, not by libcurl, so that each target is checked before it is asked.
 * A retry starts again from the store's own URL, at the first byte that has not arrived.
 */
#include "postgres.h"

#include "common/pg_prng.h"
#include "utils/memutils.h"

#include "store/http/exchange.h"
#include "store/http/request.h"
#include "store/http/service.h"
#include "store/http/timeout.h"

#define MAX_REDIRECTS 10
#define MAX_DOCUMENT_MB 256
#define FIRST_BACK_OFF_MS 100
#define SAMPLE_TIMEOUT_MS 2000

/* A request is given up after this many strikes without progress.  Silence costs far more time. */
#define MAX_STRIKES 6
#define STRIKES_FOR_SILENCE 3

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
request_create_read(RemoteStore *store, const StoreEntry *entry, int64 start, int64 end,
					size_t capacity)
{
	Request *request = create_request(store, REQUEST_READ, entry->path, capacity);

	request->entry.size = entry->size;
	request->entry.modified = entry->modified;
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

void
request_fail(Request *request, Failure failure, const char *reason)
{
	transfer_close(&request->transfer);
	request->state = REQUEST_FAILED;
	request->failure = failure;
	request->reason = reason;
}

static void
send_to_origin(Request *request)
{
	StringInfoData url;
	const char *problem;

	if (request->store->roots != NIL && !url_roots_hold(request->store->roots, request->entry.path))
	{
		request_fail(request, FAILURE_OUTSIDE_ROOTS, "It is outside the server's roots.");
		return;
	}
	initStringInfo(&url);
	request->store->service->locate(request, &url);
	problem = url_parse(url.data, &request->origin);
	if (problem)
	{
		request_fail(request, FAILURE_PROTOCOL,
					 psprintf("The request's URL is not valid. %s", problem));
		return;
	}
	request->target = request->origin;
	request->redirects = 0;
	request->attempts++;
	exchange_start(request);
	request->state = REQUEST_RUNNING;
}

static void
retry(Request *request, Failure failure, const char *reason, int strikes)
{
	int64 delay = 0;

	request_fail(request, failure, reason);
	if (request->kind == REQUEST_READ && request_frontier(request) > request->resumed_at)
		request->attempts = request->strikes = 0;
	else
	{
		delay = (int64) FIRST_BACK_OFF_MS << request->strikes;
		delay += (int64) pg_prng_uint64_range(&pg_global_prng_state, 0, delay / 2);
		request->strikes += strikes;
	}
	if (request->is_sample || request->strikes >= MAX_STRIKES)
		return;
	request->state = REQUEST_PENDING;
	request->due_at =
		network_clock() + Max(delay, Min(request->response.retry_after_ms, remote_timeout_ms));
}

static void
follow_redirect(Request *request, const char *location)
{
	RemoteStore *store = request->store;
	const char *shown = store_display_path(pnstrdup(location, strcspn(location, "?")));
	const char *problem = url_parse(location, &request->target);
	bool is_expected;

	transfer_close(&request->transfer);
	if (problem || !url_is_http(&request->target))
	{
		request_fail(request, FAILURE_PROTOCOL,
					 psprintf("The server redirected to \"%s\". %s", shown,
							  problem ? problem : "Only http and https are followed."));
		return;
	}
	is_expected = store->service->expects_redirect && store->service->expects_redirect(request);
	if (!is_expected && store->roots != NIL && !url_roots_hold(store->roots, location))
		request_fail(
			request, FAILURE_OUTSIDE_ROOTS,
			psprintf("The server redirected to \"%s\", which is outside the roots.", shown));
	else if (++request->redirects > MAX_REDIRECTS || request->is_sample)
		request_fail(request, FAILURE_PROTOCOL, "The server redirected too many times.");
	else
		exchange_start(request);
}

static bool
is_passing_status(int status)
{
	return status == HTTP_REQUEST_TIMEOUT || status == HTTP_TOO_MANY_REQUESTS ||
		   (status >= HTTP_SERVER_ERROR && status != HTTP_NOT_IMPLEMENTED);
}

static void
handle_refusal(Request *request)
{
	const Service *service = request->store->service;
	int status = request->response.status;
	char *location = NULL;

	curl_easy_getinfo(request->transfer.handle, CURLINFO_REDIRECT_URL, &location);
	if (!request->is_corrected && !request->is_sample && service->correct &&
		service->correct(request))
	{
		transfer_close(&request->transfer);
		request->is_corrected = true;
		send_to_origin(request);
	}
	else if (location)
		follow_redirect(request, pstrdup(location));
	else if (is_passing_status(status))
		retry(request, FAILURE_STATUS, NULL, 1);
	else if (request->kind == REQUEST_READ &&
			 (status == HTTP_PRECONDITION_FAILED || status == HTTP_RANGE_NOT_SATISFIABLE))
		request_fail(request, FAILURE_CHANGED,
					 "The server no longer has the version that was listed.");
	else
		request_fail(request, FAILURE_STATUS, NULL);
}

static void
handle_network_error(Request *request, CURLcode result)
{
	const char *reason =
		psprintf("The transfer failed: %s.",
				 *request->curl_error ? request->curl_error : curl_easy_strerror(result));

	if (result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE ||
		result == CURLE_UNSUPPORTED_PROTOCOL || result == CURLE_URL_MALFORMAT)
		request_fail(request, FAILURE_NETWORK, reason);
	else
		retry(request, FAILURE_NETWORK, reason, 1);
}

/* A body can end cleanly and still be short, when only the closed connection marks its end. */
static bool
is_complete(const Request *request)
{
	int64 size = request->entry.size;

	if (request->kind != REQUEST_READ)
		return true;
	if (size == SIZE_UNKNOWN)
		return request->position >= request_frontier(request);
	return request_frontier(request) >= Min(request->end, size);
}

static void
finish(Request *request)
{
	transfer_close(&request->transfer);
	request->state = REQUEST_DONE;
	if (request->kind == REQUEST_READ && request->store->service->describes_by_page)
		request->confirmation =
			request_create(request->store, REQUEST_DESCRIBE, request->entry.path);
}

static void
conclude_attempt(Request *request)
{
	CURLcode result = request->is_cut_short ? CURLE_OK : request->transfer.result;

	if (request->failure != FAILURE_NONE)
		request_fail(request, request->failure, request->reason);
	else if (result != CURLE_OK && request_frontier(request) < request->end)
		handle_network_error(request, result);
	else if (!request->is_accepted && request->response.status != 0)
		handle_refusal(request);
	else if (request->is_accepted && is_complete(request))
		finish(request);
	else
		retry(request, FAILURE_NETWORK, "The response ended early.", 1);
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
		conclude_attempt(request);
	}
}

static void
advance(Request *request, int64 now)
{
	MemoryContext caller = MemoryContextSwitchTo(request->context);

	request->store->is_near |= request->was_prompt;
	if (request->state == REQUEST_RUNNING && !request->transfer.is_running)
		conclude_attempt(request);
	while (request->state == REQUEST_RUNNING && request->is_paused &&
		   (request->kind != REQUEST_READ || request->length == 0))
		resume(request);
	if (request->state == REQUEST_PENDING && request->due_at <= now)
	{
		send_to_origin(request);
		request->heard_at = now;
	}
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
time_out(Request *request, int timeout_ms)
{
	const char *reason = psprintf("The server sent nothing for %d ms.", timeout_ms);

	retry(request, FAILURE_NETWORK, MemoryContextStrdup(request->context, reason),
		  STRIKES_FOR_SILENCE);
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
		network_run(wake_at - network_clock());
		if (request->transfer.is_running && network_clock() >= request->heard_at + timeout_ms)
			time_out(request, timeout_ms);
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
