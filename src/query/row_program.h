/*
 * row_program.h
 *		Any expression over vectors, run row by row by the server's executor.
 */
#ifndef QUERY_ROW_PROGRAM_H
#define QUERY_ROW_PROGRAM_H

#include "nodes/execnodes.h"
#include "nodes/parsenodes.h"

#include "values/vector.h"

typedef struct RowProgram RowProgram;

/* inputs are the parts of expr whose values will be given.  Between them they hold all its Vars. */
extern RowProgram *row_program_create(Expr *expr, List *inputs, PlanState *parent);

/*
 * Stores the results for the given rows in out, with vector_store.  There is a vector for each
 * input.  What the results point to is allocated in the current context.
 */
extern void row_program_run(RowProgram *program, const ValueVector *const *inputs,
							const Selection *rows, ValueVector *out);

/* What the executor does before it runs a function or an aggregate, for those that it never sees. */
extern void check_right_to_execute(Oid function, ObjectType kind);

#endif
