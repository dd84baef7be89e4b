/*
 * deferred_error.h
 *		Evaluates an expression for values that the query might never have reached.
 */
#ifndef QUERY_DEFERRED_ERROR_H
#define QUERY_DEFERRED_ERROR_H

#include "nodes/execnodes.h"

/*
 * Calls evaluate(arg), which runs expr and nothing else.  Returns NULL if that succeeds, and the
 * error, in the current context, if it is safe to go on after it.  Any other error is raised.
 */
extern ErrorData *run_deferring_error(void (*evaluate)(void *arg), void *arg, Expr *expr,
									  PlanState *parent);

#endif
