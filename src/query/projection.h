/*
 * projection.h
 *		A source that drops some of another's rows, and computes new columns from the rest.
 */
#ifndef QUERY_PROJECTION_H
#define QUERY_PROJECTION_H

#include "query/source.h"
#include "query/top_n.h"

/* vector_expr_is_supported holds for all these, whose Vars are the input's columns. */
typedef struct Projection
{
	List *conditions; /* run in this order; the scope's node counts the rows that they remove */
	TopOrder top;     /* applied after them */
	List *columns;
} Projection;

extern Source *projection_create(Source *input, const Projection *projection, ExprScope *scope);

/* Offers a filter on the columns that these expressions give, if they are plain Vars of the input. */
extern bool offer_filter_through(Source *input, List *expressions, const struct KeyFilter *filter,
								 List *columns);

/* A Var for a source's column. */
extern Expr *column_var(int column, Oid type, Oid collation);

#endif
