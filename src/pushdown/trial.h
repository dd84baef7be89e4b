/*
 * trial.h
 *		Evaluates an expression for values that the query might never have reached.
 */
#ifndef PUSHDOWN_TRIAL_H
#define PUSHDOWN_TRIAL_H

#include "nodes/execnodes.h"

/*
 * Calls evaluate(arg), which runs expr and nothing else.  Returns NULL if that succeeds, and the
 * error, in the current context, if it is safe to go on after it.  Any other error is raised.
 */
extern ErrorData *trial_run(void (*evaluate)(void *arg), void *arg, Expr *expr, PlanState *parent);

#endif
