/*
 * memo.h
 *		Runs a row program once for each distinct input, for as long as inputs repeat.
 */
#ifndef QUERY_MEMO_H
#define QUERY_MEMO_H

#include "query/batch.h"
#include "query/row_program.h"

typedef struct Memo Memo;

/* The inputs are the program's, and there is at least one.  NULL if the scope has too many memos. */
extern Memo *memo_create(RowProgram *program, List *inputs, ExprScope *scope);

/* As row_program_run on a vector that has been reset, but the results last until the next call. */
extern void memo_run(Memo *memo, const ValueVector *const *inputs, const Selection *rows,
					 ValueVector *out);

/* Forgets the results, which may depend on parameters. */
extern void memo_forget(Memo *memo);

#endif
