/*
 * attempt.h
 *		A request's attempts: sending one, and deciding what follows it.
 *
 * Those that may send need the request's memory context to be current.
 */
#ifndef STORE_HTTP_ATTEMPT_H
#define STORE_HTTP_ATTEMPT_H

#include "store/http/request_state.h"

extern void attempt_start(Request *request);

/* After a transfer has ended: ends the request, follows a redirect, or leaves it pending. */
extern void attempt_conclude(Request *request);

extern void attempt_time_out(Request *request, int timeout_ms);

#endif
