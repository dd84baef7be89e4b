/*
 * survivable.h
 *		After which errors of an expression can work go on, without a subtransaction?
 */
#ifndef ERRORS_SURVIVABLE_H
#define ERRORS_SURVIVABLE_H

#include "nodes/nodes.h"

/*
 * True for a data exception from an expression that calls only the server's own C functions, since
 * that leaves nothing to clean up.  User code may.  A Param's subquery is for the caller to rule out.
 */
extern bool error_is_survivable(const ErrorData *error, Node *expr);

/* The second half of that: might it run user code? */
extern bool expression_may_hold_resources(Node *expr);

#endif
