/*
 * batch.h
 *		Up to MAX_BATCH_ROWS rows as column vectors, from any source.
 */
#ifndef QUERY_BATCH_H
#define QUERY_BATCH_H

#include "nodes/execnodes.h"

#include "values/vector.h"

typedef struct Batch
{
	/* A Var stands for columns[varattno - 1].  The source says which are filled, for which rows. */
	const ValueVector **columns;
	MemoryContext memory; /* is reset for the next batch */
} Batch;

/* What the expressions of one plan node share. */
typedef struct ExprScope
{
	PlanState *node; /* whose executor runs the parts that have no vector form */
	int memo_count;
	List *memberships; /* for membership.c */
} ExprScope;

#endif
