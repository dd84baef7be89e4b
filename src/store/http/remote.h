/*
 * remote.h
 *		The stores that are reached by URL, as the rest of the extension sees them.
 */
#ifndef STORE_HTTP_REMOTE_H
#define STORE_HTTP_REMOTE_H

#include "store/backend.h"

#define REMOTE_DEFAULT_TIMEOUT_MS 20000

/* csv_spark_fdw.remote_timeout: how long a server may stay silent. */
extern int remote_timeout_ms;

/*
 * By its text alone, refuses a URL with an unknown scheme, a bad authority or a password.  Its path
 * may be a glob; an http(s) list has been expanded.
 */
extern void remote_check_url(const char *url);

/*
 * Does one of the roots (C strings, local folders among them) hold this literal URL, by parsed
 * scheme, host and port, and whole segments?  Never true if the URL could climb out with "..".
 */
extern bool remote_roots_hold(const List *roots, const char *url);

/* By their text alone, refuses an endpoint or a region that cannot be used. */
extern void remote_check_server(const ServerSettings *server);

/*
 * The URL without its password, signature or token.  Those that differ in the rest of their query
 * still differ.  Never fails, whatever the text.
 */
extern char *remote_strip_secrets(const char *url);

/*
 * The store for this URL's scheme and authority; http(s) serves any host.  Redirects must stay
 * within roots, unless that is NIL.  Sends no request.
 */
extern Store *remote_store_create(const char *url, const ServerSettings *server,
								  const Credentials *credentials, const List *roots);

#endif
