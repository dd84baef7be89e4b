/*
 * speculation.h
 *		Runs a grouping whose errors may not be the query's.
 */
#ifndef FDW_OPERATOR_SPECULATION_H
#define FDW_OPERATOR_SPECULATION_H

#include "fdw/operator/operator_state.h"

/*
 * Gives the groups that have no NULL key.  If they cannot be made, it gives a row of NULLs and
 * ends.  Any groups that came before that are right.
 */
extern Source *speculation_create(OperatorState *state, Source *groups);

#endif
