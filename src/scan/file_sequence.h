/*
 * file_sequence.h
 *		Takes work from the queue, and yields the records of file after file, bound to the table.
 */
#ifndef SCAN_FILE_SEQUENCE_H
#define SCAN_FILE_SEQUENCE_H

#include "scan/binding.h"
#include "scan/reader_request.h"
#include "scan/records.h"

typedef struct FileSequence
{
	const ReaderRequest *request;
	const Bitmapset *checked; /* the needed columns, and those that decide what is malformed */
	MemoryContext context;
	int batch_rows;
	const FileList *listing;
	WorkQueue *queue; /* NULL when there is no work */
	Claim claim;
	int opened; /* how many of the claim's files */
	int prefetched;
	int stop_at; /* the work ends when so many have been opened; -1 to take all there is */

	/* Made at the first file, since its folders say which columns take no field. */
	ExpectedColumns *expected;
	RecordScan *records;
	bool checks_width; /* a record of another width is malformed for this query */

	const SourceFile *file; /* the one that was opened last */
	const Layout *layout;   /* NULL if it has no records for us, or could not be read */
	int64 file_serial;      /* changes with the file */
	Binding binding;
	bool is_bound; /* the binding fits the last header that was worked out */
	MemoryContext binding_context;
	const Layout *first_layout; /* of the listing's first file with a header, once needed */
} FileSequence;

extern FileSequence *file_sequence_create(const ReaderRequest *request, const Bitmapset *checked);
extern void file_sequence_start(FileSequence *sequence, const FileList *listing, WorkQueue *queue);

/* After a start on an unshared queue: yields just this one of its files, but prefetches the rest. */
extern void file_sequence_confine(FileSequence *sequence, int place);

/* NULL when the queue is empty. */
extern const RecordBatch *file_sequence_next(FileSequence *sequence);

/* Closes the file, and takes no more work. */
extern void file_sequence_stop(FileSequence *sequence);

#endif
