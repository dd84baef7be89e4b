/*
 * source_rows.c
 *		The rows of the files that csv_spark_load has chosen, from a reader of its own.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "layout/messages.h"
#include "load/source_rows.h"

SourceRows *
source_rows_create(const ReaderRequest *request, const FileList *listing, const int *chosen,
				   int count)
{
	SourceRows *rows = palloc0(sizeof(SourceRows));
	int64 bytes = 0;

	rows->needed = request->needed;
	rows->column_count = bms_num_members(request->needed);
	rows->columns = palloc(rows->column_count * sizeof(BatchColumn));
	rows->reader = reader_create(request);
	reader_start(rows->reader, listing, chosen, count);

	for (int i = 0; i < count; i++)
		bytes += Max(listing->files[chosen[i]].entry.size, 0);
	progress_start(&rows->progress, request->table->settings->table_id, bytes,
				   reader_counts(rows->reader));
	return rows;
}

void
source_rows_open(SourceRows *rows, int place, const SourceFile *file)
{
	reader_take_file(rows->reader, place);
	rows->file = file;
	rows->before = *reader_counts(rows->reader);
	rows->path = CStringGetTextDatum(store_display_path(file->entry.path));
	rows->next_row = rows->rows_end = NULL;
	rows->held_line = 0;
	rows->row = NO_SOURCE_ROW;
}

static void
make_datums(SourceRows *rows, const Selection *selection)
{
	BatchColumn *next = rows->columns;

	for (int column = -1; (column = bms_next_member(rows->needed, column)) >= 0; next++)
	{
		const ValueVector *vector = reader_column(rows->reader, column);

		next->datums = palloc((selection->rows[selection->count - 1] + 1) * sizeof(Datum));
		next->nulls = vector->nulls;
		vector_datums(vector, selection, next->datums);
	}
	rows->next_row = selection->rows;
	rows->rows_end = selection->rows + selection->count;
}

/* Moves to the next batch that has rows.  False if there is none. */
static pg_noinline bool
next_batch(SourceRows *rows)
{
	MemoryContext caller = CurrentMemoryContext;
	const Selection *selection;

	rows->is_reading = true;
	rows->row = NO_SOURCE_ROW;
	while (source_rows_batch_is_spent(rows) &&
		   (selection = reader_next_batch(rows->reader)) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		MemoryContextSwitchTo(reader_batch_context(rows->reader));
		reader_complete_batch(rows->reader);
		if (selection->count > 0)
			make_datums(rows, selection);
		MemoryContextSwitchTo(caller);
		progress_update(&rows->progress, reader_counts(rows->reader));
	}
	rows->is_reading = false;
	return !source_rows_batch_is_spent(rows);
}

bool
source_rows_next(SourceRows *rows, TupleTableSlot *slot)
{
	int row;

	ExecClearTuple(slot);
	if (source_rows_batch_is_spent(rows) && !next_batch(rows))
		return false;

	row = rows->row = *rows->next_row++;
	for (int i = 0; i < rows->column_count; i++)
	{
		slot->tts_values[i] = rows->columns[i].datums[row];
		slot->tts_isnull[i] = rows->columns[i].nulls[row];
	}
	slot->tts_values[rows->column_count] = rows->path;
	slot->tts_isnull[rows->column_count] = false;
	ExecStoreVirtualTuple(slot);
	return true;
}

ReaderCounts
source_rows_counts(const SourceRows *rows)
{
	const ReaderCounts *now = reader_counts(rows->reader);

	return (ReaderCounts){.files = now->files - rows->before.files,
						  .records = now->records - rows->before.records,
						  .malformed = now->malformed - rows->before.malformed};
}

void
source_rows_blame(void *arg)
{
	const SourceRows *rows = arg;
	int64 line = rows->held_line;

	if (line == 0 && rows->row != NO_SOURCE_ROW)
		line = reader_line(rows->reader, rows->row);
	errcontext(BLAME_PREFIX "%s", file_place(rows->file, line));
}

/* Not reader_end, whose warning would count a file that was tried twice, or that failed. */
void
source_rows_end(SourceRows *rows)
{
	progress_end(&rows->progress);
	reader_rest(rows->reader);
}
