/*
 * access.h
 *		Which credentials a request gets, and whether fresh ones might mend its refusal.
 */
#ifndef STORE_HTTP_ACCESS_H
#define STORE_HTTP_ACCESS_H

#include "store/http/request_state.h"

/*
 * Gives the request the store's credentials, if there are any and its origin may have them.  This
 * may read the server's file or run its command, and raises an error if that fails.
 */
extern bool access_grant(Request *request);

/* After a refusal of the request's credentials: will the next attempt get others? */
extern bool access_renew(Request *request);

/* Notes that a store took the request's credentials.  Never fails. */
extern void access_confirm(const Request *request);

#endif
