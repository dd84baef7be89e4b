/*
 * restatements.h
 *		Expressions that have no vector form, said in others that have one.
 */
#ifndef QUERY_RESTATEMENTS_H
#define QUERY_RESTATEMENTS_H

#include "nodes/primnodes.h"

/* May it be named more than once?  So if it is a few kernels at most, over columns and constants. */
extern bool is_cheap_to_repeat(Expr *expr);

extern Expr *make_test_call(Oid operator, Expr * left, Expr *right, Oid collation);
extern Expr *make_is_null(Expr *operand);

/* A condition with the same results and errors, or NULL if it knows none. */
extern Expr *restate_condition(Expr *expr);

/* concat or concat_ws in terms of ||, where it can; any other expression as it is. */
extern Expr *restate_concatenation(Expr *expr);

#endif
