/*
 * row_expression.h
 *		An expression from a table's definition, a CHECK or a generated column's, run on one row.
 */
#ifndef SCAN_ROW_EXPRESSION_H
#define SCAN_ROW_EXPRESSION_H

#include "nodes/execnodes.h"

#include "scan/table.h"
#include "values/vector.h"

typedef struct RowExpression
{
	Node *expr;
	Bitmapset *columns; /* that it reads */
	ExprState *state;
	ExprContext *context;
	int16 result_length;
	bool result_by_value;
} RowExpression;

/* Fails if the user may not execute one of its functions. */
extern RowExpression *row_expression_create(const Table *table, Node *expr);

/* Sets one input for row_expression_run. */
extern void row_expression_set(const RowExpression *expression, int column, Datum value,
							   bool isnull);

/* Sets them all.  vectors has an entry for each column of the table. */
extern void row_expression_set_row(const RowExpression *expression, ValueVector *const *vectors,
								   int row);

/* The result is in the current memory context, and is not toasted. */
extern Datum row_expression_run(const RowExpression *expression, bool *isnull);

/* The same, but returns the error that it raises.  The caller must heed the rule of catch_error. */
extern ErrorData *row_expression_try(const RowExpression *expression, Datum *value, bool *isnull);

#endif
