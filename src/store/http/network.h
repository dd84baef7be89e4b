/*
 * network.h
 *		The process's one libcurl multi handle, and waiting on its sockets and the latch together.
 */
#ifndef STORE_HTTP_NETWORK_H
#define STORE_HTTP_NETWORK_H

#include <curl/curl.h>

#include "nodes/pg_list.h"

/* Callbacks of the handle must not raise errors. */
typedef struct HttpTransfer
{
	CURL *handle; /* NULL unless it has been made and not yet closed */
	struct curl_slist *headers;
	bool is_running;
	CURLcode result; /* once it has stopped running */
} HttpTransfer;

/* Keeps connections alive until the current memory context is reset. */
extern void network_retain(void);

/* How many transfers the whole process has open. */
extern int network_transfer_count(void);

/* Makes the handle, for the caller to set options on.  The network must be retained. */
extern void transfer_open(HttpTransfer *transfer);
extern void transfer_add_header(HttpTransfer *transfer, const char *name, const char *value);
extern void transfer_start(HttpTransfer *transfer);

/* Cookies are C strings.  A transfer keeps none unless it has been given a list, if only NIL. */
extern void transfer_set_cookies(HttpTransfer *transfer, const List *cookies);
extern List *transfer_cookies(const HttpTransfer *transfer);

/* How long it took to find the host and connect, before the request could be sent. */
extern int64 transfer_setup_ms(const HttpTransfer *transfer);

/* Never fails, and does nothing to a transfer that is not open. */
extern void transfer_close(HttpTransfer *transfer);

/*
 * Moves all transfers on, first waiting up to wait_ms for one to be ready.  Serves interrupts.
 * Returns the microseconds that it waited.
 */
extern int64 network_run(long wait_ms);

/* Milliseconds on a clock that never steps. */
extern int64 network_clock(void);

#endif
