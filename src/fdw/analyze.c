/*
 * analyze.c
 *		ANALYZE: a random sample of a table's rows.
 *
 * The files are read as SELECT * would read them, so the row count is exact.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "commands/vacuum.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/sampling.h"

#include "compat.h"
#include "fdw/analyze.h"
#include "fdw/plan/costs.h"
#include "scan/reader.h"

typedef struct Sample
{
	HeapTuple *tuples;
	int capacity;
	int count;
	double rows_seen;
	double rows_to_skip; /* negative while undecided */
	ReservoirStateData reservoir;
	MemoryContext context; /* the caller's, for the tuples */
} Sample;

/* Vitter's reservoir sampling: where the next row goes in the sample, or -1 for nowhere. */
static int
next_place(Sample *sample)
{
	double rows_before = sample->rows_seen++;
	int place;

	if (sample->count < sample->capacity)
		return sample->count++;

	if (sample->rows_to_skip < 0)
		sample->rows_to_skip =
			reservoir_get_next_S(&sample->reservoir, rows_before, sample->capacity);
	if (sample->rows_to_skip-- > 0)
		return -1;

	place = (int) (sample->capacity * sampler_random_fract(&sample->reservoir.randstate));
	heap_freetuple(sample->tuples[place]);
	return place;
}

static void
sample_batch(Sample *sample, Reader *reader, const Selection *rows, TupleDesc desc)
{
	MemoryContext caller = MemoryContextSwitchTo(reader_batch_context(reader));
	Datum *values = palloc(desc->natts * sizeof(Datum));
	bool *nulls = palloc(desc->natts * sizeof(bool));

	for (int i = 0; i < rows->count; i++)
	{
		int row = rows->rows[i];
		int place = next_place(sample);

		if (place < 0)
			continue;
		MemoryContextSwitchTo(reader_batch_context(reader));
		for (int column = 0; column < desc->natts; column++)
		{
			const ValueVector *vector = reader_column(reader, column);

			nulls[column] = vector->nulls[row];
			values[column] = nulls[column] ? (Datum) 0 : vector_datum(vector, row);
		}
		MemoryContextSwitchTo(sample->context);
		sample->tuples[place] = heap_form_tuple(desc, values, nulls);
	}
	MemoryContextSwitchTo(caller);
}

static Reader *
read_all_columns(Relation relation)
{
	Oid owner_id = relation->rd_rel->relowner;
	ReaderRequest *request = palloc0(sizeof(ReaderRequest));
	Reader *reader;

	request->table = table_describe(relation);
	request->source = file_source_open(request->table->settings, owner_id, owner_id);
	request->needed = bms_add_range(NULL, 0, request->table->column_count - 1);

	/* ANALYZE runs as the table's owner, but its errors go to the role that asked for it. */
	request->viewer_id = GetOuterUserId();

	reader = reader_create(request);
	reader_start(reader, files_list(request->source, NULL, NULL), NULL, 0);
	return reader;
}

static int
sample_rows(Relation relation, int elevel, HeapTuple *tuples, int capacity, double *live_rows,
			double *dead_rows)
{
	Sample sample = {.tuples = tuples,
					 .capacity = capacity,
					 .rows_to_skip = -1,
					 .context = CurrentMemoryContext};
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "CSV sampling", ALLOCSET_DEFAULT_SIZES);
	Reader *reader;
	Selection *rows;

	reservoir_init_selection_state(&sample.reservoir, capacity);
	MemoryContextSwitchTo(context);
	reader = read_all_columns(relation);
	while ((rows = reader_next_batch(reader)) != NULL)
	{
		compat_analyze_delay_point();
		reader_complete_batch(reader);
		sample_batch(&sample, reader, rows, RelationGetDescr(relation));
	}
	reader_end(reader);
	MemoryContextSwitchTo(sample.context);
	MemoryContextDelete(context);

	ereport(elevel, errmsg("\"%s\": files contain %.0f rows; %d rows in sample",
						   RelationGetRelationName(relation), sample.rows_seen, sample.count));
	*live_rows = sample.rows_seen;
	*dead_rows = 0;
	return sample.count;
}

/* The planner divides the rows by these pages, so they are measured as it measures them. */
bool
analyze_foreign_table(Relation relation, AcquireSampleRowsFunc *sampler, BlockNumber *pages)
{
	*pages = estimate_read(relation, relation->rd_rel->relowner).pages;
	*sampler = sample_rows;
	return true;
}
