/*
 * request_error.h
 *		Telling the user why a request failed, and nothing secret.
 */
#ifndef STORE_HTTP_REQUEST_ERROR_H
#define STORE_HTTP_REQUEST_ERROR_H

#include "store/http/request.h"

extern bool request_found_nothing(const Request *request);
extern bool request_was_forbidden(const Request *request);

extern void request_raise(const Request *request) __attribute__((noreturn));

#endif
