/*
 * streamed_call.h
 *		Runs a function in FROM only as far as its rows are asked for.
 */
#ifndef FDW_STREAMED_CALL_H
#define FDW_STREAMED_CALL_H

#include "fdw/plan/function_scan.h"

extern void streamed_call_install(void);

/* To replace the server's own path for the call.  The function must return a row per call. */
extern Path *streamed_call_path(const Path *function_scan, CallInfo *call);

#endif
