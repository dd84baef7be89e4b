/*
 * row_output.c
 *		Turns a source's batches into rows for the server's executor.
 */
#include "postgres.h"

#include "fdw/row_output.h"

void
row_output_init(RowOutput *output, Source *source, const Bitmapset *columns, TupleTableSlot *slot)
{
	*output = (RowOutput){.source = source,
						  .columns = palloc(bms_num_members(columns) * sizeof(OutputColumn))};
	for (int column = -1; (column = bms_next_member(columns, column)) >= 0;)
		output->columns[output->column_count++].column = column;
	memset(slot->tts_isnull, true, slot->tts_tupleDescriptor->natts * sizeof(bool));
}

/* Makes the Datums of the next batch's rows.  Returns false at the end. */
bool
row_output_load(RowOutput *output)
{
	const Selection *rows = source_next(output->source);
	MemoryContext caller;
	Size stride;
	Datum *datums;

	if (rows == NULL)
		return false;
	caller = MemoryContextSwitchTo(output->source->batch.memory);
	stride = rows->rows[rows->count - 1] + 1;
	datums = palloc(output->column_count * stride * sizeof(Datum));
	for (int i = 0; i < output->column_count; i++)
	{
		OutputColumn *each = &output->columns[i];
		const ValueVector *vector = source_column(output->source, each->column);

		each->datums = datums + i * stride;
		each->nulls = vector->nulls;
		vector_datums(vector, rows, each->datums);
	}
	output->next_row = rows->rows;
	output->rows_end = rows->rows + rows->count;
	MemoryContextSwitchTo(caller);
	return true;
}
