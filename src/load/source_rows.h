/*
 * source_rows.h
 *		The rows of the files that csv_spark_load has chosen, from a reader of its own.
 *
 * It takes the load's listing, so it reads exactly the versions that go in the ledger.  One reader
 * serves all the files, in any order, and outlives a subtransaction in which a file fails.
 */
#ifndef LOAD_SOURCE_ROWS_H
#define LOAD_SOURCE_ROWS_H

#include "executor/tuptable.h"

#include "scan/progress.h"

#define NO_SOURCE_ROW (-1)
#define BLAME_PREFIX "while loading "

/* A column of the current batch, by row. */
typedef struct BatchColumn
{
	Datum *datums;
	const bool *nulls;
} BatchColumn;

typedef struct SourceRows
{
	Reader *reader;
	Bitmapset *needed;
	ScanProgress progress;

	const SourceFile *file;
	ReaderCounts before; /* the reader's totals at the start of that file */
	Datum path;
	bool is_reading; /* an error now is the reader's or the store's, and not the target's */

	BatchColumn *columns;
	int column_count;
	const uint16 *next_row;
	const uint16 *rows_end;
	int row; /* in the batch: the one given last, or else whichever an error should blame */
	int64
		held_line; /* unless 0, that of a row from an earlier batch, which an error should blame */
} SourceRows;

/* A row has the needed columns of the table, in order, and then its file's path. */
extern SourceRows *source_rows_create(const ReaderRequest *request, const FileList *listing,
									  const int *chosen, int count);

/* Starts on the chosen file at this place. */
extern void source_rows_open(SourceRows *rows, int place, const SourceFile *file);

/* Fills a virtual slot, whose values last as long as the batch.  False after the file's last row. */
extern bool source_rows_next(SourceRows *rows, TupleTableSlot *slot);

/* Will the next row start another batch? */
static inline bool
source_rows_batch_is_spent(const SourceRows *rows)
{
	return rows->next_row == rows->rows_end;
}

/* Of the current file alone. */
extern ReaderCounts source_rows_counts(const SourceRows *rows);

/* An error context callback that names the file, and the line if there is one to blame. */
extern void source_rows_blame(void *arg);

extern void source_rows_end(SourceRows *rows);

#endif
