/*
 * heap_tuples.h
 *		Forms heap tuples straight from column vectors.
 */
#ifndef INSERT_HEAP_TUPLES_H
#define INSERT_HEAP_TUPLES_H

#include "access/htup.h"

#include "query/source.h"

/* Some consecutive rows of a source's batch. */
typedef struct TupleRun
{
	HeapTupleData *tuples;
	const uint16 *rows; /* in the batch, for each tuple */
	int count;
} TupleRun;

typedef struct TupleFormer TupleFormer;

/* The source has a column for each attribute, of its type. */
extern TupleFormer *tuple_former_create(Source *source, TupleDesc descriptor);

/* The next tuples, which last until the next call.  There are none only at the source's end. */
extern TupleRun tuple_former_next(TupleFormer *former);

#endif
