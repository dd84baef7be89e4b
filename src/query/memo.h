/*
 * memo.h
 *		Computes a function once for each distinct input, for as long as inputs repeat.
 */
#ifndef QUERY_MEMO_H
#define QUERY_MEMO_H

#include "query/batch.h"

typedef struct Memo Memo;

/* Fills the given rows of memo_run's out.  What they point to is allocated in the current context. */
typedef void (*MemoFunction)(void *argument, const Selection *rows);

/* The inputs, at least one, decide the function's result.  NULL if the scope has too many memos. */
extern Memo *memo_create(MemoFunction function, void *argument, List *inputs, ExprScope *scope);

/* As the function, but the results last until the next call. */
extern void memo_run(Memo *memo, const ValueVector *const *inputs, const Selection *rows,
					 ValueVector *out);

/* Forgets the results, which may depend on parameters. */
extern void memo_forget(Memo *memo);

#endif
