/*
 * constraints.h
 *		A table's CHECK constraints, which nothing else enforces though the planner trusts them.
 */
#ifndef SCAN_CONSTRAINTS_H
#define SCAN_CONSTRAINTS_H

#include "scan/row_expression.h"

typedef struct CheckConstraint
{
	const char *name;
	Bitmapset *columns;
	RowExpression *expression;
} CheckConstraint;

/* Those that name only these columns. */
extern List *constraints_within(const Table *table, const Bitmapset *columns);

/* vectors has an entry for each column of the table, converted for the constraint's. */
extern bool constraint_holds(const CheckConstraint *check, ValueVector *const *vectors, int row);

#endif
