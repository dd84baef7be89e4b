/*
 * row_collector.c
 *		Makes batches of the rows of any plan node.
 *
 * Toasted values stay so until their column is asked for, as most rows may be dropped before that.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "executor/executor.h"
#include "utils/datum.h"

#include "compat.h"
#include "query/row_collector.h"
#include "query/selection.h"

/* A batch ends early where its values, once detoasted, take this much. */
#define MAX_BATCH_BYTES ((Size) 1024 * 1024)

typedef struct RowCollector
{
	Source source;
	PlanState *node;
	TupleDesc desc;
	NullableDatum *values; /* by column, and within that by row */
	Selection rows;
	bool has_ended;
} RowCollector;

/* Returns the size of what it copied. */
static Size
keep_row(RowCollector *collector, TupleTableSlot *slot, int row)
{
	Size size = 0;

	slot_getallattrs(slot);
	for (int column = 0; column < collector->desc->natts; column++)
	{
		Form_pg_attribute attribute = TupleDescAttr(collector->desc, column);
		NullableDatum value = {slot->tts_values[column], slot->tts_isnull[column]};

		if (!attribute->attbyval && !value.isnull)
		{
			value.value = datumCopy(value.value, false, attribute->attlen);
			size += attribute->attlen == -1 ? toast_raw_datum_size(value.value) : 0;
		}
		collector->values[column * MAX_BATCH_ROWS + row] = value;
	}
	return size;
}

static Selection *
collect_rows(Source *source)
{
	RowCollector *collector = (RowCollector *) source;
	Size size = 0;
	int count = 0;

	while (count < MAX_BATCH_ROWS && size < MAX_BATCH_BYTES && !collector->has_ended)
	{
		TupleTableSlot *slot;

		MemoryContextSwitchTo(collector->node->state->es_query_cxt);
		slot = ExecProcNode(collector->node);
		MemoryContextSwitchTo(source->batch.memory);
		collector->has_ended = TupIsNull(slot);
		if (!collector->has_ended)
			size += keep_row(collector, slot, count++);
	}
	return count > 0 ? select_first_rows(&collector->rows, count) : NULL;
}

static const ValueVector *
make_column(Source *source, int column)
{
	RowCollector *collector = (RowCollector *) source;
	bool may_be_toasted = TupleDescAttr(collector->desc, column)->attlen == -1;
	ValueVector *out = source_vector(source, column);

	vector_reset(out);
	for (int i = 0; i < source->rows->count; i++)
	{
		int row = source->rows->rows[i];
		NullableDatum value = collector->values[column * MAX_BATCH_ROWS + row];

		/* vector_store copies a text, and so needs no long header on it. */
		if (may_be_toasted && !value.isnull && out->kind != VECTOR_TEXT)
			value.value = PointerGetDatum(PG_DETOAST_DATUM(value.value));
		vector_store(out, row, value.value, value.isnull);
	}
	return out;
}

static void
reset_collector(Source *source)
{
	((RowCollector *) source)->has_ended = false;
}

Source *
row_collector_create(PlanState *node)
{
	static const SourceMethods methods = {collect_rows, make_column, NULL, reset_collector};
	RowCollector *collector = palloc0(sizeof(RowCollector));

	source_init(&collector->source, &methods, base_types_of(node->plan->targetlist));
	collector->node = node;
	collector->desc = ExecGetResultType(node);
	collector->values =
		palloc((Size) collector->desc->natts * MAX_BATCH_ROWS * sizeof(NullableDatum));
	return &collector->source;
}
