/*
 * aggregate.h
 *		Partial aggregation over column vectors.  PostgreSQL's Finalize Aggregate does the rest.
 */
#ifndef QUERY_AGGREGATE_H
#define QUERY_AGGREGATE_H

#include "query/batch.h"

typedef struct Aggregation Aggregation;

/* Each expression is a partial Aggref or one over the table's columns. */
extern bool aggregation_is_supported(List *outputs);

/*
 * The outputs are TargetEntries.  Those with a ressortgroupref are the keys.  Any other that is not
 * an Aggref is carried along, with its value in the group's first row.
 */
extern Aggregation *aggregation_create(List *outputs, ExprScope *scope);

/* Adds the selected rows of a completed batch.  Returns false if groups must be taken first. */
extern bool aggregation_add_batch(Aggregation *aggregation, const Batch *batch,
								  const Selection *rows);

/* Says that there are no more batches, so that all the groups are given. */
extern void aggregation_end_input(Aggregation *aggregation);

/*
 * Gives the next group's outputs, which may be allocated in the current context, and last until the
 * next call.  Returns false after the last, and is then ready for more batches.
 */
extern bool aggregation_next_group(Aggregation *aggregation, Datum *values, bool *nulls);

/* Forgets all groups, and the values of parameters. */
extern void aggregation_restart(Aggregation *aggregation);

#endif
