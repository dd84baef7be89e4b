/*
 * records.h
 *		The data records of one file, a batch at a time, as fields of text.
 *
 * Titles, the header, filler rows and the footer are left out.  Faults of the whole file are raised
 * here; records with the wrong width or broken quoting are only listed.
 */
#ifndef SCAN_RECORDS_H
#define SCAN_RECORDS_H

#include "files/files.h"
#include "scan/layout.h"
#include "values/convert.h"

/* A record that is malformed whatever its values. */
typedef struct RecordFault
{
	uint16 row;
	CsvOddity oddity;
	int field_count;
	int faulty_field; /* or -1 */
} RecordFault;

typedef struct RecordBatch
{
	int row_count;  /* rows are numbered below this; skipped records leave gaps */
	Selection rows; /* the data records, faulty ones included */
	int fault_count;
	RecordFault faults[MAX_BATCH_ROWS];
	bool is_ascii; /* for ConvertInput, as is the next */
	bool may_be_invalid;
} RecordBatch;

typedef struct RecordScan RecordScan;

/* A scan for files that no table describes.  It lives in the current memory context. */
extern RecordScan *records_create_untyped(FileSource *source);

/* Closes the previous file and reads this one's head.  NULL if it is missing and may be ignored. */
extern const Layout *records_open(RecordScan *scan, const SourceFile *file);

/* NULL at the file's end. */
extern const RecordBatch *records_next(RecordScan *scan);

/* Sets out[row] to the field, numbered from 0, of each chosen row of the current batch. */
extern void records_fetch(RecordScan *scan, int field, const Selection *selection, CsvField *out);

extern CsvField records_text(RecordScan *scan, int row);
extern int64 records_line(RecordScan *scan, int row);

/* Looks for the file's first evidence of how this field is spelled.  Never SPELLING_UNSETTLED. */
extern Spelling records_settle_spelling(RecordScan *scan, int field, Converter *converter);

extern void records_close(RecordScan *scan);

#endif
