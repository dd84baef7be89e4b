/*
 * masking.h
 *		Hiding a request's secrets in what a server says, which may quote the request.
 */
#ifndef STORE_HTTP_MASKING_H
#define STORE_HTTP_MASKING_H

#include "store/http/request_state.h"

/* Overwrites them with asterisks. */
extern void mask_secrets(char *text, const Request *request);

#endif
