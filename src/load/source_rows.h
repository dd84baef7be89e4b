/*
 * source_rows.h
 *		The rows of the files that csv_spark_load has chosen, from a reader of its own.
 *
 * It takes the load's listing, so it reads exactly the versions that go in the ledger.  One reader
 * serves all the files, in any order, and outlives a subtransaction in which a file fails.
 */
#ifndef LOAD_SOURCE_ROWS_H
#define LOAD_SOURCE_ROWS_H

#include "insert/target_rows.h"
#include "scan/progress.h"

#define BLAME_PREFIX "while loading "

typedef struct SourceRows
{
	Source source; /* has the needed columns of the table, in order, and then the file's path */
	Reader *reader;
	List *columns; /* their numbers in the table */
	ScanProgress progress;

	const SourceFile *file;
	ReaderCounts before; /* the reader's totals at the start of that file */
	MemoryContext file_context;
	ValueVector *path;
	bool is_reading; /* an error now is the reader's or the store's, and not the target's */
	RowBlame blame;
} SourceRows;

extern SourceRows *source_rows_create(const ReaderRequest *request, const FileList *listing,
									  const int *chosen, int count);

/* Starts on the chosen file at this place.  The source then gives the rows of that file alone. */
extern void source_rows_open(SourceRows *rows, int place, const SourceFile *file);

/* Of the current file alone. */
extern ReaderCounts source_rows_counts(const SourceRows *rows);

/* An error context callback that names the file, and the line if there is one to blame. */
extern void source_rows_blame(void *arg);

extern void source_rows_end(SourceRows *rows);

#endif
