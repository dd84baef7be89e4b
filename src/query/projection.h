/*
 * projection.h
 *		A source whose columns are expressions on those of another.
 */
#ifndef QUERY_PROJECTION_H
#define QUERY_PROJECTION_H

#include "query/source.h"

/* Each is evaluated only when it is asked for, and for the rows that are then selected. */
extern Source *projection_create(Source *input, List *expressions, ExprScope *scope);

#endif
