/*
 * load_scan.h
 *		Hands the files that csv_spark_load has chosen to the scan under its INSERT ... SELECT.
 *
 * The scan does not list the files itself: so it reads exactly the versions that go in the ledger.
 */
#ifndef LOAD_LOAD_SCAN_H
#define LOAD_LOAD_SCAN_H

#include "nodes/parsenodes.h"

#include "scan/reader.h"

/*
 * What the statement calls its source.  Other scans of that table, as in a trigger, are ordinary.
 */
#define LOAD_SCAN_ALIAS "csv_spark_load source"

typedef struct AssignedFile
{
	int index;           /* in the listing */
	ReaderCounts counts; /* of this file alone, once it has been read */
} AssignedFile;

typedef struct LoadScan
{
	Oid table_id;
	FileSource *source;
	const FileList *listing;
	AssignedFile *files;
	int count;
	int started;         /* how many of the files */
	int prefetched;      /* likewise */
	ReaderCounts before; /* the reader's totals at the start of the current file */
} LoadScan;

/* Makes this the assignment in force, and returns the previous one.  Either may be NULL. */
extern LoadScan *load_scan_assign(LoadScan *load);

/*
 * For a scan that begins or starts again: its assignment, rewound; NULL if it is an ordinary one.
 */
extern LoadScan *load_scan_of(const RangeTblEntry *entry);

/*
 * Starts the reader on the first file, and when it has run dry on the next.  False after the last.
 */
extern bool load_scan_next_file(LoadScan *load, Reader *reader);

#endif
