/*
 * network.c
 *		The process's one libcurl multi handle, and waiting on its sockets and the latch together.
 *
 * All scans share the handle, so a query over a thousand partitions keeps a few connections alive
 * rather than a thousand.  It goes away with its last user.
 */
#include "postgres.h"

#include <poll.h>
#include <signal.h>
#include <time.h>

#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/latch.h"
#include "utils/wait_event.h"

#include "compat.h"
#include "store/http/network.h"

#define NO_TIMER PG_INT64_MAX

/* Most waits are over this soon, and a wait event set costs a system call for each socket. */
#define BRIEF_WAIT_MS 2

static struct
{
	CURLM *multi;
	int users;
	int transfers;
	int reserved_descriptors; /* as many as there have been transfers at once */
	struct pollfd *sockets;   /* from malloc, since libcurl's callback grows it */
	int socket_count;
	int64 timer;
	bool signals_blocked;
	sigset_t usual_signals;
} network;

static int64
clock_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64) now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64
network_clock(void)
{
	return clock_us() / 1000;
}

static void
require(bool succeeded)
{
	if (!succeeded)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
				errdetail("Failed while setting up a network transfer."));
}

static int
watch_socket(CURL *handle, curl_socket_t socket, int what, void *arg, void *socket_arg)
{
	short events = (what & CURL_POLL_IN ? POLLIN : 0) | (what & CURL_POLL_OUT ? POLLOUT : 0);
	struct pollfd *grown;

	for (int i = 0; i < network.socket_count; i++)
		if (network.sockets[i].fd == socket)
			network.sockets[i] = network.sockets[--network.socket_count];
	if (what == CURL_POLL_REMOVE || events == 0)
		return 0;

	grown = realloc(network.sockets, (network.socket_count + 1) * sizeof(struct pollfd));
	if (!grown)
		return -1;
	network.sockets = grown;
	network.sockets[network.socket_count++] = (struct pollfd){.fd = socket, .events = events};
	return 0;
}

static int
set_timer(CURLM *multi, long timeout_ms, void *arg)
{
	network.timer = timeout_ms < 0 ? NO_TIMER : network_clock() + timeout_ms;
	return 0;
}

/* libcurl may look a name up in a thread of its own, which must not get the server's signals. */
static int
block_signals(void *resolver, void *reserved, void *arg)
{
	sigset_t all;

	if (!network.signals_blocked)
	{
		sigfillset(&all);
		network.signals_blocked = sigprocmask(SIG_BLOCK, &all, &network.usual_signals) == 0;
	}
	return 0;
}

static void
release_network(void *arg)
{
	if (--network.users > 0)
		return;
	curl_multi_cleanup(network.multi);
	free(network.sockets);
	while (network.reserved_descriptors-- > 0)
		ReleaseExternalFD();
	memset(&network, 0, sizeof(network));
}

void
network_retain(void)
{
	static bool library_is_ready = false;
	MemoryContextCallback *callback = palloc0(sizeof(MemoryContextCallback));

	if (!library_is_ready)
		library_is_ready = curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
	require(library_is_ready);
	if (!network.multi)
	{
		network.multi = curl_multi_init();
		require(network.multi != NULL);
		network.timer = NO_TIMER;
		curl_multi_setopt(network.multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
		curl_multi_setopt(network.multi, CURLMOPT_TIMERFUNCTION, set_timer);
	}
	network.users++;
	callback->func = release_network;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, callback);
}

int
network_transfer_count(void)
{
	return network.transfers;
}

void
transfer_open(HttpTransfer *transfer)
{
	if (network.transfers == network.reserved_descriptors)
	{
		ReserveExternalFD();
		network.reserved_descriptors++;
		curl_multi_setopt(network.multi, CURLMOPT_MAXCONNECTS, (long) network.reserved_descriptors);
	}
	*transfer = (HttpTransfer){.handle = curl_easy_init()};
	require(transfer->handle != NULL);
	network.transfers++;

	curl_easy_setopt(transfer->handle, CURLOPT_PRIVATE, transfer);
	curl_easy_setopt(transfer->handle, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(transfer->handle, CURLOPT_RESOLVER_START_FUNCTION, block_signals);

	/* A cancel does not wait for a slow name server. */
	compat_curl_set_quick_exit(transfer->handle);
}

void
transfer_add_header(HttpTransfer *transfer, const char *name, const char *value)
{
	char *line = psprintf("%s: %s", name, value);
	struct curl_slist *headers = curl_slist_append(transfer->headers, line);

	require(headers != NULL);
	transfer->headers = headers;
	pfree(line);
}

void
transfer_set_cookies(HttpTransfer *transfer, const List *cookies)
{
	/* An empty line turns the cookie engine on, and touches no file. */
	curl_easy_setopt(transfer->handle, CURLOPT_COOKIELIST, "");
	for (int i = 0; i < list_length(cookies); i++)
		curl_easy_setopt(transfer->handle, CURLOPT_COOKIELIST, list_nth(cookies, i));
}

List *
transfer_cookies(const HttpTransfer *transfer)
{
	struct curl_slist *lines = NULL;
	List *cookies = NIL;

	curl_easy_getinfo(transfer->handle, CURLINFO_COOKIELIST, &lines);
	for (const struct curl_slist *line = lines; line; line = line->next)
		cookies = lappend(cookies, pstrdup(line->data));
	curl_slist_free_all(lines);
	return cookies;
}

void
transfer_start(HttpTransfer *transfer)
{
	curl_easy_setopt(transfer->handle, CURLOPT_HTTPHEADER, transfer->headers);
	require(curl_multi_add_handle(network.multi, transfer->handle) == CURLM_OK);
	transfer->is_running = true;
}

int64
transfer_setup_ms(const HttpTransfer *transfer)
{
	double seconds = 0;

	curl_easy_getinfo(transfer->handle, CURLINFO_PRETRANSFER_TIME, &seconds);
	return (int64) (seconds * 1000);
}

void
transfer_close(HttpTransfer *transfer)
{
	if (!transfer->handle)
		return;
	curl_multi_remove_handle(network.multi, transfer->handle);
	curl_easy_cleanup(transfer->handle);
	curl_slist_free_all(transfer->headers);
	*transfer = (HttpTransfer){0};
	network.transfers--;
}

static void
act_on(curl_socket_t socket, int events)
{
	int running;
	CURLMcode code = curl_multi_socket_action(network.multi, socket, events, &running);

	if (network.signals_blocked)
		sigprocmask(SIG_SETMASK, &network.usual_signals, NULL);
	network.signals_blocked = false;
	if (code != CURLM_OK)
		ereport(ERROR, errcode(ERRCODE_CONNECTION_FAILURE),
				errmsg("could not run network transfers: %s", curl_multi_strerror(code)));
}

/* Returns whether anything was ready. */
static bool
serve_ready(void)
{
	int count = network.socket_count;
	bool served = count > 0 && poll(network.sockets, count, 0) > 0;

	if (served)
	{
		/* Acting on one socket changes the array. */
		struct pollfd *ready = palloc(count * sizeof(struct pollfd));

		memcpy(ready, network.sockets, count * sizeof(struct pollfd));
		for (int i = 0; i < count; i++)
			if (ready[i].revents)
				act_on(ready[i].fd, (ready[i].revents & ~POLLOUT ? CURL_CSELECT_IN : 0) |
										(ready[i].revents & POLLOUT ? CURL_CSELECT_OUT : 0));
		pfree(ready);
	}
	if (network.timer <= network_clock())
	{
		network.timer = NO_TIMER;
		act_on(CURL_SOCKET_TIMEOUT, 0);
		served = true;
	}
	return served;
}

/* Returns whether any transfer had finished. */
static bool
note_finished(void)
{
	CURLMsg *message;
	int remaining;
	bool any = false;

	while ((message = curl_multi_info_read(network.multi, &remaining)) != NULL)
	{
		char *private_data;
		HttpTransfer *transfer;

		curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &private_data);
		transfer = (HttpTransfer *) private_data;
		transfer->result = message->data.result;
		transfer->is_running = false;
		any = true;
	}
	return any;
}

static void
sleep_until_ready(long wait_ms)
{
	WaitEventSet *set = compat_create_wait_event_set(network.socket_count + 2);
	WaitEvent event;

	PG_TRY();
	{
		AddWaitEventToSet(set, WL_LATCH_SET, PGINVALID_SOCKET, MyLatch, NULL);
		if (IsUnderPostmaster)
			AddWaitEventToSet(set, WL_EXIT_ON_PM_DEATH, PGINVALID_SOCKET, NULL, NULL);
		for (int i = 0; i < network.socket_count; i++)
			AddWaitEventToSet(set,
							  (network.sockets[i].events & POLLIN ? WL_SOCKET_READABLE : 0) |
								  (network.sockets[i].events & POLLOUT ? WL_SOCKET_WRITEABLE : 0),
							  network.sockets[i].fd, NULL, NULL);
		if (WaitEventSetWait(set, wait_ms, &event, 1, PG_WAIT_EXTENSION) &&
			(event.events & WL_LATCH_SET))
			ResetLatch(MyLatch);
	}
	PG_FINALLY();
	{
		FreeWaitEventSet(set);
	}
	PG_END_TRY();
}

int64
network_run(long wait_ms)
{
	bool served;
	int64 start;
	int64 waited;

	CHECK_FOR_INTERRUPTS();
	served = serve_ready();
	if (note_finished() || served || wait_ms <= 0)
		return 0;
	start = clock_us();
	wait_ms = Max(0, Min(wait_ms, network.timer - network_clock()));
	if (poll(network.sockets, network.socket_count, (int) Min(wait_ms, BRIEF_WAIT_MS)) == 0 &&
		wait_ms > BRIEF_WAIT_MS)
		sleep_until_ready(wait_ms - BRIEF_WAIT_MS);
	waited = clock_us() - start;
	CHECK_FOR_INTERRUPTS();
	serve_ready();
	note_finished();
	return waited;
}
