/*
 * deferred_checks.h
 *		The target's deferred constraints, where nothing after the load could satisfy them.
 */
#ifndef LOAD_DEFERRED_CHECKS_H
#define LOAD_DEFERRED_CHECKS_H

#include "fmgr.h"
#include "nodes/pg_list.h"

/* Have any of the tables such constraints, and does the transaction end with this one call? */
extern bool must_run_deferred_checks(List *table_ids, FunctionCallInfo fcinfo);

/* Runs the pending checks of the constraint that raised this error, or of all, and defers no more. */
extern void stop_deferring(const ErrorData *error);

#endif
