/*
 * tally.h
 *		The malformed records of one pass over the files, counted across processes.
 */
#ifndef SCAN_TALLY_H
#define SCAN_TALLY_H

#include "access/htup_details.h"
#include "storage/spin.h"

#include "scan/reader_request.h"
#include "values/conversion.h"

typedef struct TallyTotals
{
	int64 malformed;
	int first_file; /* in the listing */
	int64 first_line;
	int readers;            /* processes that have begun to read, and not come to the end */
	int64 records;          /* of those that have */
	ReaderCounts handed_in; /* by workers that have finished */
} TallyTotals;

/* Pointer-free, so that it can lie in shared memory. */
typedef struct Tally
{
	slock_t mutex;
	TallyTotals totals;

	/* The first that any process has read in each column. */
	Currency currencies[MaxTupleAttributeNumber];
} Tally;

extern void tally_init(Tally *tally);

/* Adds malformed records, given the place of the first, and returns the total. */
extern int64 tally_add(Tally *tally, int count, int file, int64 line);

/*
 * A process joins before it claims work, and leaves when there is no more.  So the copy that the
 * last to leave gets, with no readers, counts the whole pass.
 */
extern void tally_join(Tally *tally);
extern TallyTotals tally_leave(Tally *tally, int64 records);

/* Gives the column this currency, unless it has one.  Returns the one that it has. */
extern Currency tally_settle_currency(Tally *tally, int column, Currency currency);

extern void tally_hand_in(Tally *tally, const ReaderCounts *counts);
extern TallyTotals tally_read(Tally *tally);

extern void counts_add(ReaderCounts *total, const ReaderCounts *more);

#endif
