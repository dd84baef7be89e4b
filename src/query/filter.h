/*
 * filter.h
 *		A condition that removes rows from a batch.
 */
#ifndef QUERY_FILTER_H
#define QUERY_FILTER_H

#include "nodes/execnodes.h"

#include "scan/reader.h"

typedef struct Filter Filter;

/*
 * Takes any condition for which vector_expr_is_supported holds.  The parts that have
 * no vector form, or all of it unless vectorize, are run row by row by parent's executor.
 */
extern Filter *filter_create(Expr *condition, bool vectorize, PlanState *parent);

/* Does every part run on vectors? */
extern bool filter_is_vectorized(const Filter *filter);

/* Evaluates parameters and stable calls afresh at the next batch. */
extern void filter_restart(Filter *filter);

/*
 * Keeps the rows for which the condition is true.  The caller has already asked reader_column for
 * each of its columns.  rows is the reader's selection, or a copy of a part of it.
 */
extern void filter_apply(Filter *filter, Reader *reader, Selection *rows);

/* The table's columns in an expression or a list of them, numbered from 0. */
extern Bitmapset *columns_of(Node *node);

#endif
