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
 * may be a glob; an http(s) list has been expanded.  The server is NULL where it is not known.
 */
extern void remote_check_url(const char *url, const ServerSettings *server);

/* Is what follows this valid URL's authority an object's key, in which every slash counts? */
extern bool remote_has_keys(const char *url);

/* By their text alone, refuses an endpoint or a region that cannot be used. */
extern void remote_check_server(const ServerSettings *server);

/*
 * The store for this URL's scheme and authority; http(s) serves any host.  Redirects must stay
 * within roots, unless that is NIL.  Sends no request.
 */
extern Store *remote_store_create(const char *url, const ServerSettings *server,
								  const Credentials *credentials, const List *roots);

#endif
