/*
 * source_rows.h
 *		The rows of the files that csv_spark_load has chosen, from a reader of its own.
 *
 * It takes the load's listing, so it reads exactly the versions that go in the ledger.
 */
#ifndef LOAD_SOURCE_ROWS_H
#define LOAD_SOURCE_ROWS_H

#include "executor/tuptable.h"

#include "scan/reader.h"

/* The files that one statement takes. */
typedef struct FileGroup
{
	FileSource *source;
	const FileList *listing;
	const int *indexes;   /* in the listing, ascending */
	ReaderCounts *counts; /* of each file alone, once it has been read */
	int count;
} FileGroup;

typedef struct SourceRows SourceRows;

/* A row has these columns of the table, in order, and then its file's path. */
extern SourceRows *source_rows_begin(const Table *table, Bitmapset *columns,
									 const FileGroup *files);

/* Fills a virtual slot, whose values last until the next call.  False after the last row. */
extern bool source_rows_next(SourceRows *rows, TupleTableSlot *slot);

/* Warns of malformed records, and frees everything, as an abort does. */
extern void source_rows_end(SourceRows *rows);

#endif
