/*
 * remote.h
 *		The stores that are reached by URL, as the rest of the extension sees them.
 */
#ifndef STORE_HTTP_REMOTE_H
#define STORE_HTTP_REMOTE_H

#include "store/backend.h"
#include "store/http/timeout.h"

/*
 * By its text alone, refuses a URL with an unknown scheme, a bad authority or a password.  Its path
 * may be a glob; an http(s) list has been expanded.
 */
extern void remote_check_url(const char *url);

/* By their text alone, refuses an endpoint or a region that cannot be used. */
extern void remote_check_server(const ServerSettings *server);

/*
 * The store for this URL's scheme and authority; http(s) serves any host.  Redirects must stay
 * within roots, unless that is NIL.  Sends no request.
 */
extern Store *remote_store_create(const char *url, const ServerSettings *server,
								  const Credentials *credentials, const List *roots);

#endif
