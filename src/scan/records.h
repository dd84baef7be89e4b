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
#include "layout/layout.h"
#include "layout/survey.h"
#include "scan/format_evidence.h"
#include "scan/work.h"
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

/* Totals over all the files of a scan.  Of a shared file, only the first unit counts the file. */
typedef struct RecordCounts
{
	int64 files;
	int64 bytes;
	int64 records;
	int64 skipped;
} RecordCounts;

typedef struct RecordScan RecordScan;

/*
 * A scan of a table's files.  Batches have at most batch_rows rows.  If only counts_lines, as Spark
 * does for count(*), no record is looked into.
 */
extern RecordScan *records_create(FileSource *source, const ExpectedColumns *expected,
								  int batch_rows, bool counts_lines);

/* A scan for files that no table describes.  It lives in the current memory context. */
extern RecordScan *records_create_untyped(FileSource *source);

/* Closes the previous file and reads this one's head.  NULL if it is missing and may be ignored. */
extern const Layout *records_open(RecordScan *scan, const SourceFile *file);

/*
 * As records_open, for one unit of a file that several processes share; the file stays open for its
 * later units.  Also NULL if another process has had to take the whole file, or it has ended.
 */
extern const Layout *records_open_unit(RecordScan *scan, const SourceFile *file,
									   const WorkUnit *unit);

/* NULL at the end of the file, or of the unit. */
extern const RecordBatch *records_next(RecordScan *scan);

/* Sets out[row] to the field, numbered from 0, of each chosen row of the current batch. */
extern void records_fetch(RecordScan *scan, int field, const Selection *selection, CsvField *out);

/* The one that records_next gave last. */
extern const RecordBatch *records_batch(const RecordScan *scan);

extern CsvField records_text(RecordScan *scan, int row);
extern int64 records_line(RecordScan *scan, int row);

/* Closes the previous file, and surveys this one.  It then has no records to give. */
extern Survey records_survey(RecordScan *scan, const SourceFile *file, bool reads_middle);

/* A hint if the file's layout explains this faulty row; else NULL.  Reads the file again. */
extern char *records_advise(RecordScan *scan, int row, bool is_short, bool may_quote);

/*
 * Looks for the file's first evidence of how this field is spelled.  Never SPELLING_UNSETTLED.
 * rows_seen is how many of the file's rows before this batch were converted without needing it: if
 * that is all of them, they may not have to be read again.  columns is as for format_evidence_find.
 */
extern Spelling records_settle_spelling(RecordScan *scan, int field, Converter *converter,
										int64 rows_seen, const EvidenceColumns *columns);

extern RecordCounts records_counts(const RecordScan *scan);

/* Of the file that was opened last. */
extern const char *records_encoding(const RecordScan *scan);

extern void records_close(RecordScan *scan);

#endif
