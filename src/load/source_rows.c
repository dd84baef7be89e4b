/*
 * source_rows.c
 *		The rows of the files that csv_spark_load has chosen, from a reader of its own.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "layout/messages.h"
#include "load/source_rows.h"

static Selection *
next_batch(Source *source)
{
	SourceRows *rows = (SourceRows *) source;
	Selection *selection;

	rows->is_reading = true;
	MemoryContextSwitchTo(rows->file_context);
	selection = reader_next_batch(rows->reader);
	if (selection != NULL)
	{
		MemoryContextSwitchTo(reader_batch_context(rows->reader));
		reader_complete_batch(rows->reader);
		progress_update(&rows->progress, reader_counts(rows->reader));
	}
	rows->is_reading = false;
	return selection;
}

static const ValueVector *
batch_column(Source *source, int column)
{
	SourceRows *rows = (SourceRows *) source;

	if (column < list_length(rows->columns))
		return reader_column(rows->reader, list_nth_int(rows->columns, column));
	vector_repeat(rows->path, source->rows->rows[source->rows->count - 1] + 1, rows->path, 0);
	return rows->path;
}

SourceRows *
source_rows_create(const ReaderRequest *request, const FileList *listing, const int *chosen,
				   int count)
{
	static const SourceMethods methods = {next_batch, batch_column};
	SourceRows *rows = palloc0(sizeof(SourceRows));
	List *types = NIL;
	int64 bytes = 0;

	for (int column = -1; (column = bms_next_member(request->needed, column)) >= 0;)
	{
		rows->columns = lappend_int(rows->columns, column);
		types = lappend_oid(
			types, getBaseType(TupleDescAttr(request->table->descriptor, column)->atttypid));
	}
	source_init(&rows->source, &methods, lappend_oid(types, TEXTOID));
	rows->path = vector_create(TEXTOID, MAX_BATCH_ROWS);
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
	rows->file_context = CurrentMemoryContext;
	vector_store(rows->path, 0, CStringGetTextDatum(store_display_path(file->entry.path)), false);
	rows->blame = (RowBlame){NO_SOURCE_ROW};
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
	int64 line = rows->blame.held_line;

	if (line == 0 && rows->blame.row != NO_SOURCE_ROW)
		line = reader_line(rows->reader, rows->blame.row);
	errcontext(BLAME_PREFIX "%s", file_place(rows->file, line));
}

/* Not reader_end, whose warning would count a file that was tried twice, or that failed. */
void
source_rows_end(SourceRows *rows)
{
	progress_end(&rows->progress);
	reader_rest(rows->reader);
}
