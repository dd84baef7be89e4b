/*
 * reader.h
 *		A table's rows, a batch at a time, converted as late as possible.
 *
 * For each batch, a caller
 *	1. gets its selection from reader_next_batch;
 *	2. any number of times, asks reader_column for a column and removes rows from the selection;
 *	3. calls reader_complete_batch, and uses the selected rows of the needed columns.
 *
 * The selection only ever shrinks.  Steps 2 and 3 can shorten it too: where a row must stop the
 * query, the selection is cut before it, and the next reader_next_batch raises the error.  So fetch
 * all the columns of a step before looking at the selection.
 */
#ifndef SCAN_READER_H
#define SCAN_READER_H

#include "layout/layout.h"
#include "scan/reader_request.h"
#include "scan/tuning.h"
#include "values/vector.h"

/* How the file that was opened last fits the table. */
typedef struct FileReport
{
	const Layout *layout; /* NULL if its head could not be read */
	const char *encoding;
	List *missing_columns; /* C strings in the server's encoding, as are the next */
	List *extra_columns;
} FileReport;

typedef struct Reader Reader;

/* The reader lives in the current memory context, and holds nothing that outlasts it. */
extern Reader *reader_create(const ReaderRequest *request);

/*
 * Starts, or starts again, on the chosen files of a listing, given by ascending index; on all of
 * them if chosen is NULL.  This also makes a reader usable again after an error.
 */
extern void reader_start(Reader *reader, const FileList *listing, const int *chosen, int count);

/*
 * For a caller that deals with one file at a time, in order.  After reader_start, confines the
 * reader to the chosen file at this place, as a pass of its own, even if the one before failed.
 */
extern void reader_take_file(Reader *reader, int place);

/* NULL after the last batch.  The selection may be empty. */
extern Selection *reader_next_batch(Reader *reader);

/* A needed column, converted for at least the selected rows. */
extern const ValueVector *reader_column(Reader *reader, int column);

/*
 * Around a condition of the WHERE clause, whose columns the first call converts.  Under Spark's
 * FAILFAST, a malformed record raises nothing if a condition rejects it by values that could be
 * read.  So between the calls, the selection lacks the rows that this condition cannot decide.
 */
extern void reader_begin_condition(Reader *reader, const Bitmapset *columns);
extern void reader_end_condition(Reader *reader);

/* Converts the remaining needed columns for the selected rows. */
extern void reader_complete_batch(Reader *reader);

/*
 * Under DROPMALFORMED, and with on_malformed: counts and reports a selected row of the completed batch
 * as malformed after all.  The caller leaves it out.
 */
extern void reader_refuse_row(Reader *reader, int row, const RecordRefusal *refusal);

/* Where a row of the current batch starts. */
extern int64 reader_line(Reader *reader, int row);

/*
 * Frees the buffers and vectors until a batch is next asked for, so that a query over many
 * partitions holds only one set.  Only before the first batch of a start, or after the last.
 */
extern void reader_rest(Reader *reader);

/* Reset by reader_next_batch; callers may use it too. */
extern MemoryContext reader_batch_context(Reader *reader);

extern const ReaderCounts *reader_counts(Reader *reader);

/* Also valid after an error in that file, until the reader is next used. */
extern FileReport reader_file_report(Reader *reader);

/*
 * Parallel scans.  After reader_start, the leader lays out the work in reader_shared_size bytes.
 * Each worker attaches instead of starting, and so takes the leader's listing.  One that has little
 * to do after this scan says so, and then leaves its last part to the leader.
 */
extern Size reader_shared_size(Reader *reader);
extern void reader_share(Reader *reader, void *shared);
extern void reader_attach(Reader *reader, void *shared, bool ends_worker);

/*
 * Before the shared memory goes: a worker hands in its counts, and the leader adds those handed in
 * so far to its own.  Safe to call when nothing is shared.
 */
extern void reader_detach(Reader *reader);

/*
 * For a process that goes on after an error in a parallel scan, with which it may have left others
 * waiting.  They fail too, or else get no more work.
 */
extern void reader_abandon(Reader *reader);

/* Closes the open file and, except in a worker or an audit, warns of malformed records. */
extern void reader_end(Reader *reader);

/* That warning.  The place is as file_place gives it. */
extern void warn_of_malformed_records(const Table *table, int64 count, const char *first_place);

#endif
