/*
 * exchange.h
 *		One HTTP exchange on behalf of a request.
 */
#ifndef STORE_HTTP_EXCHANGE_H
#define STORE_HTTP_EXCHANGE_H

#include "store/http/request_state.h"

/* Sends the request to its target, asking for what has not arrived yet. */
extern void exchange_start(Request *request);

/* Is the answer a document, to be had whole, rather than a file's headers or bytes? */
extern bool exchange_wants_document(const Request *request);

/* Can a second response be told to come from the same version of the file? */
extern bool entry_is_pinned(const StoreEntry *entry);

/* The Range and If-Match headers that the attempt sends, or NULL. */
extern const char *exchange_range(const Request *request);
extern const char *exchange_if_match(const Request *request);

#endif
