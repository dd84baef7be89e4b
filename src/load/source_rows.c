/*
 * source_rows.c
 *		The rows of the files that csv_spark_load has chosen, from a reader of its own.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "load/source_rows.h"

/* A column of the current batch, by row. */
typedef struct BatchColumn
{
	Datum *datums;
	const bool *nulls;
} BatchColumn;

struct SourceRows
{
	MemoryContext context; /* holds all of this */
	const FileGroup *files;
	Reader *reader;
	Bitmapset *needed;
	int file;            /* in the group */
	ReaderCounts before; /* the reader's totals at the start of that file */
	Datum path;

	BatchColumn *columns;
	int column_count;
	const uint16 *next_row;
	const uint16 *rows_end;
};

static void
start_file(SourceRows *rows)
{
	const SourceFile *file = &rows->files->listing->files[rows->files->indexes[rows->file]];

	rows->before = *reader_counts(rows->reader);
	rows->path = CStringGetTextDatum(store_display_path(file->entry.path));
	reader_take_file(rows->reader, rows->file);
}

static void
end_file(SourceRows *rows)
{
	const ReaderCounts *now = reader_counts(rows->reader);

	rows->files->counts[rows->file++] = (ReaderCounts){
		.files = now->files - rows->before.files,
		.records = now->records - rows->before.records,
		.malformed = now->malformed - rows->before.malformed,
	};
}

SourceRows *
source_rows_begin(const Table *table, Bitmapset *columns, const FileGroup *files)
{
	/* If skip_bad rolls the statement back, this closes its file. */
	MemoryContext context =
		AllocSetContextCreate(CurTransactionContext, "csv_spark_fdw load", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	SourceRows *rows = palloc0(sizeof(SourceRows));

	rows->context = context;
	rows->files = files;
	rows->needed = columns;
	rows->column_count = bms_num_members(columns);
	rows->columns = palloc(rows->column_count * sizeof(BatchColumn));
	rows->reader = reader_create(&(ReaderRequest){
		.table = table, .source = files->source, .needed = columns, .viewer_id = GetUserId()});
	reader_start(rows->reader, files->listing, files->indexes, files->count);
	start_file(rows);
	MemoryContextSwitchTo(caller);
	return rows;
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

	while (rows->next_row == rows->rows_end && rows->file < rows->files->count)
	{
		const Selection *selection;

		CHECK_FOR_INTERRUPTS();
		MemoryContextSwitchTo(rows->context);
		selection = reader_next_batch(rows->reader);
		if (selection == NULL)
		{
			end_file(rows);
			if (rows->file < rows->files->count)
				start_file(rows);
			continue;
		}
		MemoryContextSwitchTo(reader_batch_context(rows->reader));
		reader_complete_batch(rows->reader);
		if (selection->count > 0)
			make_datums(rows, selection);
	}
	MemoryContextSwitchTo(caller);
	return rows->next_row != rows->rows_end;
}

bool
source_rows_next(SourceRows *rows, TupleTableSlot *slot)
{
	int row;

	ExecClearTuple(slot);
	if (rows->next_row == rows->rows_end && !next_batch(rows))
		return false;

	row = *rows->next_row++;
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

void
source_rows_end(SourceRows *rows)
{
	reader_end(rows->reader);
	MemoryContextDelete(rows->context);
}
