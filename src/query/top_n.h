/*
 * top_n.h
 *		Drops the rows that cannot be among the first N of a sort.
 */
#ifndef QUERY_TOP_N_H
#define QUERY_TOP_N_H

#include "nodes/execnodes.h"

#include "scan/reader.h"

#define MAX_TOP_KEYS 8

typedef struct TopOrder
{
	List *keys;    /* expressions that vector_expr_is_supported accepts; NIL for no top-N */
	List *clauses; /* a SortGroupClause for each */
	int bound;     /* LIMIT plus OFFSET */
} TopOrder;

typedef struct TopN TopN;

extern TopN *top_n_create(const TopOrder *order, const Table *table, PlanState *parent);

/*
 * Takes the place of reader_complete_batch: first drops the rows that are strictly worse than the
 * Nth best so far.  The caller has already asked reader_column for each column of the keys.
 */
extern void top_n_complete_batch(TopN *top, Reader *reader, Selection *rows);

/* Forgets all rows, and the values of parameters. */
extern void top_n_restart(TopN *top);

#endif
