/*
 * top_n.h
 *		Drops the rows that cannot be among the first N of a sort.
 */
#ifndef QUERY_TOP_N_H
#define QUERY_TOP_N_H

#include "query/batch.h"

#define MAX_TOP_KEYS 8

typedef struct TopOrder
{
	List *keys;    /* expressions that vector_expr_is_supported accepts; NIL for no top-N */
	List *clauses; /* a SortGroupClause for each */
	int bound;     /* LIMIT plus OFFSET */
} TopOrder;

typedef struct TopN TopN;

extern TopN *top_n_create(const TopOrder *order, ExprScope *scope);

/*
 * Each batch goes through both, in this order.  The first drops the rows that are strictly worse
 * than the Nth best so far.  The second lets the rest compete, and drops those that lose at once;
 * so any row that might not reach the Sort must be gone by then.
 */
extern void top_n_screen(TopN *top, const Batch *batch, Selection *rows);
extern void top_n_absorb(TopN *top, Selection *rows);

/* Forgets all rows, and the values of parameters. */
extern void top_n_restart(TopN *top);

#endif
