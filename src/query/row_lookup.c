/*
 * row_lookup.c
 *		The operator that gives, in each run, those of its input's rows that have an outer row's keys.
 */
#include "postgres.h"

#include "query/row_lookup.h"

typedef struct RowLookup
{
	Source source;
	Source *input;
	KeyedRows *kept;
	double expected_bytes;
	Source *found; /* NULL until a run starts */
} RowLookup;

static Selection *
next_found(Source *source)
{
	RowLookup *lookup = (RowLookup *) source;

	if (lookup->kept->lookup == NULL)
		keyed_rows_fill(lookup->kept, lookup->input, lookup->expected_bytes);
	if (lookup->found == NULL)
		lookup->found = keyed_rows_find(lookup->kept);
	return source_next(lookup->found);
}

static const ValueVector *
found_column(Source *source, int column)
{
	return source_column(((RowLookup *) source)->found, column);
}

static void
reset_lookup(Source *source)
{
	RowLookup *lookup = (RowLookup *) source;

	lookup->found = NULL;
	if (!lookup->input->is_unchanged)
		keyed_rows_clear(lookup->kept);
}

Source *
row_lookup_create(Source *input, KeyedRows *kept, double expected_rows)
{
	static const SourceMethods methods = {next_found, found_column, NULL, reset_lookup};
	RowLookup *lookup = palloc(sizeof(RowLookup));

	*lookup = (RowLookup){.input = input,
						  .kept = kept,
						  .expected_bytes =
							  expected_rows * list_length(input->types) * 2 * sizeof(Datum)};
	source_init(&lookup->source, &methods, input->types);
	return &lookup->source;
}
