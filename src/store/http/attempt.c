/*
 * attempt.c
 *		A request's attempts: redirects, corrections and retries.
 *
 * Redirects are followed here, not by libcurl, so that each target is checked before it is asked.
 * A correction asks again at once, in another way; a retry asks the same after a while.  Both start
 * from the store's own URL, at the first byte that has not arrived.
 */
#include "postgres.h"

#include "common/pg_prng.h"

#include "store/http/access.h"
#include "store/http/attempt.h"
#include "store/http/exchange.h"
#include "store/http/service.h"
#include "store/http/timeout.h"

#define MAX_REDIRECTS 10
#define MAX_CORRECTIONS 32
#define FIRST_BACK_OFF_MS 100

/* A request is given up after this many strikes without progress.  Silence costs far more time. */
#define MAX_STRIKES 6
#define STRIKES_FOR_SILENCE 3

static bool
locate(Request *request)
{
	StringInfoData url;
	const char *problem;

	initStringInfo(&url);
	request->store->service->locate(request, &url);
	problem = url_parse(url.data, &request->origin);
	if (problem)
		request_fail(request, FAILURE_PROTOCOL,
					 psprintf("The request's URL is not valid. %s", problem));
	pfree(url.data);
	return problem == NULL;
}

void
attempt_start(Request *request)
{
	if (request->store->roots != NIL && !url_roots_hold(request->store->roots, request->entry.path))
	{
		request_fail(request, FAILURE_OUTSIDE_ROOTS, "It is outside the server's roots.");
		return;
	}

	/* The host decides on the credentials, some of which are then part of the URL. */
	request->credentials = &request->store->anonymous;
	if (!locate(request) || (access_grant(request) && !locate(request)))
		return;
	request->target = request->origin;
	request->route = request->store->route;
	request->redirects = 0;
	request->cookies = NIL;
	request->attempts++;
	exchange_start(request);
	request->state = REQUEST_RUNNING;
	request->heard_at = request->sent_at;
}

static bool
has_made_progress(const Request *request)
{
	return request->kind == REQUEST_READ && request_frontier(request) > request->resumed_at;
}

static void
correct(Request *request)
{
	transfer_close(&request->transfer);
	request->corrections++;
	request->state = REQUEST_PENDING;
	request->due_at = 0;
}

static void
retry(Request *request, Failure failure, const char *reason, int strikes)
{
	int64 delay = 0;

	request_fail(request, failure, reason);
	request->store->link.is_strained = true;
	if (has_made_progress(request))
		request->attempts = request->strikes = request->corrections = request->renewals = 0;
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

/* For an endpoint that is down or on standby.  Each of the others gets a turn before any wait. */
static void
fail_over(Request *request, Failure failure, const char *reason, int strikes)
{
	RemoteStore *store = request->store;
	int others = list_length(store->endpoints) - 1;

	if (others > 0 && request->redirects == 0 && !has_made_progress(request) &&
		!url_is_http(&store->url))
	{
		if (request->route == store->route)
		{
			store->endpoint_index = (store->endpoint_index + 1) % (others + 1);
			store->route++;
		}
		if (request->corrections < others)
		{
			correct(request);
			return;
		}
	}
	retry(request, failure, reason, strikes);
}

void
attempt_time_out(Request *request, int timeout_ms)
{
	const char *reason = psprintf("The server sent nothing for %d ms.", timeout_ms);

	fail_over(request, FAILURE_NETWORK, MemoryContextStrdup(request->context, reason),
			  STRIKES_FOR_SILENCE);
}

static void
follow_redirect(Request *request, const char *location)
{
	RemoteStore *store = request->store;
	const char *shown = store_display_path(pnstrdup(location, strcspn(location, "?")));
	const char *problem = url_parse(location, &request->target);
	bool is_expected;

	request->cookies = transfer_cookies(&request->transfer);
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
	else if (++request->redirects > MAX_REDIRECTS)
		request_fail(request, FAILURE_PROTOCOL, "The server redirected too many times.");
	else
		exchange_start(request);
}

/* Would the request fare better if it were made again now? */
static bool
can_correct(Request *request, Refusal refusal)
{
	const RemoteStore *store = request->store;

	if (request->corrections >= MAX_CORRECTIONS || refusal == REFUSAL_STANDBY)
		return false;
	if (request->route != store->route ||
		(store->service->correct && store->service->correct(request)))
		return true;

	/* Not every server says that a file is empty when it refuses its first byte. */
	if (request->kind == REQUEST_DESCRIBE && !request->omits_range &&
		request->response.status == HTTP_RANGE_NOT_SATISFIABLE && request->response.total_size != 0)
	{
		request->omits_range = true;
		return true;
	}
	return refusal == REFUSAL_CREDENTIALS && access_renew(request);
}

static void
handle_refusal(Request *request)
{
	Refusal refusal = response_refusal(&request->response);
	int status = request->response.status;
	char *location = NULL;

	curl_easy_getinfo(request->transfer.handle, CURLINFO_REDIRECT_URL, &location);
	if (can_correct(request, refusal))
		correct(request);
	else if (location)
		follow_redirect(request, pstrdup(location));
	else if (refusal == REFUSAL_STANDBY)
		fail_over(request, FAILURE_STATUS, NULL, 1);
	else if (refusal == REFUSAL_PASSING)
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
		fail_over(request, FAILURE_NETWORK, reason, 1);
}

/* A body can end cleanly and still be short, when only the closed connection marks its end. */
static bool
is_complete(const Request *request)
{
	int64 size = request->entry.size;

	if (request->kind != REQUEST_READ)
		return true;

	/* A probe's one byte may have come with status 200 and no length. */
	if (size == SIZE_UNKNOWN && request->asks_range && request->position == 1)
		return false;
	return request->position >= request_frontier(request) &&
		   (size == SIZE_UNKNOWN || request_frontier(request) >= Min(request->end, size));
}

void
attempt_conclude(Request *request)
{
	CURLcode result = request->is_cut_short ? CURLE_OK : request->transfer.result;

	if (request->failure == FAILURE_MISLEADING && request->corrections < MAX_CORRECTIONS)
		correct(request);
	else if (request->failure == FAILURE_MISLEADING)
		request_fail(request, FAILURE_PROTOCOL, "The server never sent it as it is stored.");
	else if (request->failure != FAILURE_NONE)
		request_fail(request, request->failure, request->reason);
	else if (result != CURLE_OK && request_frontier(request) < request->end)
		handle_network_error(request, result);
	else if (!request->is_accepted && request->response.status != 0)
		handle_refusal(request);
	else if (request->is_accepted && is_complete(request))
	{
		transfer_close(&request->transfer);
		request->state = REQUEST_DONE;
	}
	else
		retry(request, FAILURE_NETWORK, "The response ended early.", 1);
}
