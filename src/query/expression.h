/*
 * expression.h
 *		Expressions over a table's columns, evaluated a batch at a time.
 */
#ifndef QUERY_EXPRESSION_H
#define QUERY_EXPRESSION_H

#include "nodes/execnodes.h"

#include "scan/reader.h"

typedef struct VectorExpr VectorExpr;

/*
 * True unless it is volatile, returns a set, or has a subquery, a system column or the whole row in
 * it.  Every Var must be of the scanned table; only its varattno is looked at.
 */
extern bool vector_expr_is_supported(Expr *expr);

/* Parts without columns (constants, parameters, stable calls) are run by parent's executor. */
extern VectorExpr *vector_expr_create(Expr *expr, PlanState *parent);

/* False if some part is run row by row for every batch. */
extern bool vector_expr_is_vectorized(const VectorExpr *expr);

/* Evaluates the parts without columns afresh at the next batch. */
extern void vector_expr_restart(VectorExpr *expr);

/*
 * The values for the given rows of the reader's batch, with PostgreSQL's results and errors, until
 * the next call.  The caller has already asked reader_column for each column of the expression.
 */
extern const ValueVector *vector_expr_evaluate(VectorExpr *expr, Reader *reader,
											   const Selection *rows);

#endif
