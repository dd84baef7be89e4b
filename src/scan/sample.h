/*
 * sample.h
 *		A few thousand of a table's rows, from pieces that are spread over its files.
 */
#ifndef SCAN_SAMPLE_H
#define SCAN_SAMPLE_H

#include "files/files.h"
#include "scan/table.h"

/* So many rows show about ten repeats of a key that has a million values. */
#define MAX_SAMPLE_ROWS 4096

typedef struct SampleColumn
{
	Oid type;      /* a domain's base type */
	Datum *values; /* by row, as are the next; NULL if the column was not read */
	bool *nulls;   /* a value that does not convert counts as one */
} SampleColumn;

typedef struct RowSample
{
	int row_count;
	bool starts_piece[MAX_SAMPLE_ROWS]; /* the other rows follow the one before them in a file */
	SampleColumn *columns;              /* for each column of the table */
	double records_per_byte;            /* of the files' own bytes; 0 if nothing could be read */
	bool is_whole;                      /* it holds every row of the listing */
	bool is_spread;                     /* false if it has only the heads of a few large files */
} RowSample;

/*
 * The same files always give the same sample.  It raises no warning, runs no user code, and passes
 * over the files that it cannot read.  It leaves out the wanted columns that only user code or the
 * error mode could fill.
 */
extern RowSample *sample_rows_of(const Table *table, const FileSource *source,
								 const FileList *listing, const Bitmapset *wanted);

#endif
