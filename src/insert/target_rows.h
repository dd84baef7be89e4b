/*
 * target_rows.h
 *		A source of the rows that an INSERT makes from another source's: with its casts and defaults.
 */
#ifndef INSERT_TARGET_ROWS_H
#define INSERT_TARGET_ROWS_H

#include "query/source.h"

#define NO_SOURCE_ROW (-1)

/* Which row an error is due to. */
typedef struct RowBlame
{
	int row;         /* in the source's batch, or NO_SOURCE_ROW */
	int64 held_line; /* unless 0, the line of a row from an earlier batch */
} RowBlame;

/* Could a value depend on whether the rows before its own have been inserted? */
extern bool may_see_earlier_rows(Node *expressions);

/* Could what the table runs for each row, at once?  That could also ask a sequence for its last number. */
extern bool table_sees_earlier_rows(Relation table);

/*
 * The expressions may be volatile, and their Vars are the input's columns.  The node lends its executor
 * state.  With is_stepwise, no volatile value is computed before the row ahead of it has been used.
 */
extern Source *target_rows_create(Source *input, List *expressions, PlanState *node,
								  bool is_stepwise, RowBlame *blame);

#endif
