/*
 * column_search.h
 *		Reads files to find which columns they have, and what those hold.
 */
#ifndef INFER_COLUMN_SEARCH_H
#define INFER_COLUMN_SEARCH_H

#include "infer/type.h"

typedef struct FoundColumn
{
	const char *header; /* in UTF-8; a folder's key; NULL without a header */
	const char *key;    /* the header's name_loose_key */
	bool is_partition;
	int position;   /* from 1, in the first file that has it; 0 if none does */
	bool has_twin;  /* some header has its very name twice */
	bool moves;     /* it stands elsewhere in another file */
	int file_count; /* of the files that have it */
	InferredType inferred;
} FoundColumn;

typedef struct FoundTable
{
	const Settings *settings;
	List *columns;  /* FoundColumns, with those that only folders give last */
	int file_count; /* of the files that are not empty */
	bool has_header;
	List *layout_options; /* DefElems that say which lines are not data */
} FoundTable;

extern FoundTable *find_columns(FileSource *source, const FileList *listing);

/* The rest is shared by the two ways to search. */

/* A pass over the files. */
typedef struct ColumnSearch
{
	FoundTable *table;
	FileSource source; /* with settings of its own, in which header can be forced */
	Settings settings;
	RecordScan *scan;
	TypeInference *inference;
	MemoryContext scratch; /* reset after each batch */
	const SourceFile **files;
	int file_count;
	int prefetched;
	const SourceFile *file; /* the one that is open */
	int filled_width;       /* that the surveys saw */
	Layout widened;
	const Layout *layout;
	double sample_credit;
	CsvField fields[MAX_BATCH_ROWS];
} ColumnSearch;

extern void find_columns_as_spark(ColumnSearch *search);
extern void find_columns_lossless(ColumnSearch *search);

/* Makes the scan, which reads every file with this value of the header option. */
extern void column_search_start(ColumnSearch *search, Choice header);

/* Opens the file with this index.  False if it is empty, or missing and may be ignored. */
extern bool column_search_open(ColumnSearch *search, int index);

/*
 * Shows these rows of the batch to each column in turn: a FoundColumn or NULL for each field.
 * Returns false once no value could change any of them.
 */
extern bool column_search_show(ColumnSearch *search, const RecordBatch *batch,
							   const Selection *rows, List *columns);

/* Appends a column, with a copy of the header. */
extern FoundColumn *found_table_add_column(FoundTable *table, const char *header, int position);

#endif
