/*
 * row_output.h
 *		Turns a source's batches into rows for the server's executor.
 */
#ifndef FDW_ROW_OUTPUT_H
#define FDW_ROW_OUTPUT_H

#include "executor/tuptable.h"

#include "query/source.h"

typedef struct OutputColumn
{
	int column;
	Datum *datums; /* by row of the current batch, as is the next */
	const bool *nulls;
} OutputColumn;

typedef struct RowOutput
{
	const uint16 *next_row;
	const uint16 *rows_end;
	OutputColumn *columns;
	int column_count;
	Source *source;
} RowOutput;

/* The slot has the source's columns.  Those that are not named here stay NULL. */
extern void row_output_init(RowOutput *output, Source *source, const Bitmapset *columns,
							TupleTableSlot *slot);

extern bool row_output_load(RowOutput *output);

static inline void
row_output_restart(RowOutput *output)
{
	output->next_row = output->rows_end;
}

/* Puts the next row's values in the slot, and leaves it to be stored.  False at the end. */
static inline bool
row_output_next(RowOutput *output, TupleTableSlot *slot)
{
	Datum *values = slot->tts_values;
	bool *nulls = slot->tts_isnull;
	const OutputColumn *end = output->columns + output->column_count;
	int row;

	if (unlikely(output->next_row == output->rows_end) && !row_output_load(output))
		return false;
	row = *output->next_row++;
	for (const OutputColumn *each = output->columns; each < end; each++)
	{
		int column = each->column;

		values[column] = each->datums[row];
		nulls[column] = each->nulls[row];
	}
	return true;
}

#endif
