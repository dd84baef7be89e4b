/*
 * value_hints.h
 *		Turns what would accept a value into a statement that can be pasted.
 */
#ifndef SCAN_VALUE_HINTS_H
#define SCAN_VALUE_HINTS_H

#include "scan/columns.h"
#include "values/conversion.h"

/* Why the value failed.  Of two readings, it offers the one that the rest of the file suggests. */
extern ConvertProblem value_problem(const Columns *columns, int column, int row);

/* A sentence for a hint; NULL if the problem has no fix, or none that spares a hidden value. */
extern char *value_hint(const Table *table, int column, const ConvertProblem *problem,
						bool hides_value);

#endif
