/*
 * source.h
 *		The one interface between operators: rows a batch at a time, and columns on demand.
 *
 * A consumer gets a batch's selection, and may then ask for columns and remove rows in any order.
 * A column is made only for the rows that are still selected, so late columns are cheap.
 */
#ifndef QUERY_SOURCE_H
#define QUERY_SOURCE_H

#include "query/batch.h"

typedef struct Source Source;
struct KeyFilter;

/* The first two run in the batch's memory. */
typedef struct SourceMethods
{
	/* NULL at the end, and from then on.  The selection may be empty. */
	Selection *(*next)(Source *source);
	const ValueVector *(*column)(Source *source, int column);

	/* Optional.  See source_offer_filter and source_reset. */
	bool (*take_filter)(Source *source, const struct KeyFilter *filter, List *columns);
	void (*reset)(Source *source);
} SourceMethods;

struct Source
{
	const SourceMethods *methods;
	List *types;           /* the base type of each column */
	MemoryContext context; /* in which it was made */
	Selection *rows;
	Batch batch;           /* a column is NULL until it is asked for */
	ValueVector **vectors; /* see source_vector */
	bool is_unchanged;     /* at a reset: the next run is known to give the same rows */
};

extern void source_init(Source *source, const SourceMethods *methods, List *types);

/* The rows of the next batch, at least one; or NULL.  All that the last batch gave is gone. */
extern Selection *source_next(Source *source);

/* For a source that takes batches from itself, before it makes the one that was asked for. */
extern void source_forget_batch(Source *source);

extern const ValueVector *source_column(Source *source, int column);

/* The batch, with at least these columns. */
extern const Batch *source_fill(Source *source, const Bitmapset *columns);

/* The batch's columns, with at least so many from the first on. */
extern const ValueVector *const *source_first_columns(Source *source, int count);

/*
 * Before the first batch of a run, tells the source that a row is of no use unless these columns
 * pass the filter.  Returns whether the source will drop such rows.
 */
extern bool source_offer_filter(Source *source, const struct KeyFilter *filter, List *columns);

/*
 * Ends the run, of the source's inputs too, and closes their files.  The next batch is the first of a
 * new run, which evaluates parameters afresh.
 */
extern void source_reset(Source *source);

/* For a source's own methods: a vector in which to make a column. */
extern ValueVector *source_vector(Source *source, int column);

extern const ValueVector *vector_of_nulls(Oid base_type);

/* The base types of expressions or TargetEntries. */
extern List *base_types_of(List *expressions);

#endif
