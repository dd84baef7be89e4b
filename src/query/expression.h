/*
 * expression.h
 *		Expressions over the columns of a batch, evaluated a batch at a time.
 *
 * A VectorExpr gives values, and a Filter (filter.c) removes rows.  Each is made of the other.
 */
#ifndef QUERY_EXPRESSION_H
#define QUERY_EXPRESSION_H

#include "query/batch.h"

typedef struct VectorExpr VectorExpr;
typedef struct Filter Filter;

/* A SubPlan whose name starts so is not volatile, and runs too seldom to keep anything off vectors. */
#define FALLBACK_PREFIX "Fallback "

extern bool subplan_is_fallback(const SubPlan *call);

/*
 * True unless it is volatile, returns a set, or has any other subquery, a system column or the whole row in
 * it.  Of a Var, only its varattno is looked at.
 */
extern bool vector_expr_is_supported(Expr *expr);

/* The same, but a subquery is allowed if membership.h can do what its plan, among these, does. */
extern bool vector_expr_is_supported_with(Expr *expr, List *subplans);

/* Parts without columns (constants, parameters, stable calls) are run by the node's executor. */
extern VectorExpr *vector_expr_create(Expr *expr, ExprScope *scope);

/* The same, but left to the executor as a whole. */
extern VectorExpr *vector_expr_by_rows(Expr *expr, ExprScope *scope);

/* False if some part is run row by row for every batch. */
extern bool vector_expr_is_vectorized(const VectorExpr *expr);

/* Evaluates the parts without columns afresh at the next batch. */
extern void vector_expr_restart(VectorExpr *expr);

/*
 * The values for the given rows of a batch, with PostgreSQL's results and errors, until the next
 * call.  The expression's columns must be filled for those rows.
 */
extern const ValueVector *vector_expr_evaluate(VectorExpr *expr, const Batch *batch,
											   const Selection *rows);

/*
 * Takes any condition for which vector_expr_is_supported holds.  The parts that have
 * no vector form, or all of it unless vectorize, are run row by row by the node's executor.
 */
extern Filter *filter_create(Expr *condition, bool vectorize, ExprScope *scope);

/* Keeps the rows with the wanted truth value.  NULL if the outermost step has no vector form. */
extern Filter *filter_of_vector_form(Expr *expr, bool wanted, ExprScope *scope);

/* Does every part run on vectors? */
extern bool filter_is_vectorized(const Filter *filter);

/* Evaluates parameters and stable calls afresh at the next batch. */
extern void filter_restart(Filter *filter);

/* Keeps the rows for which the condition is true.  Its columns must be filled for them. */
extern void filter_apply(Filter *filter, const Batch *batch, Selection *rows);

/* The columns in an expression or a list of them, numbered from 0. */
extern Bitmapset *columns_of(Node *node);

#endif
