/*
 * tally.c
 *		The malformed records of one pass over the files, counted across processes.
 */
#include "postgres.h"

#include "scan/tally.h"

void
tally_init(Tally *tally)
{
	memset(tally, 0, sizeof(Tally));
	SpinLockInit(&tally->mutex);
}

int64
tally_add(Tally *tally, int count, int file, int64 line)
{
	int64 total;

	SpinLockAcquire(&tally->mutex);
	if (tally->totals.malformed == 0 || file < tally->totals.first_file ||
		(file == tally->totals.first_file && line < tally->totals.first_line))
	{
		tally->totals.first_file = file;
		tally->totals.first_line = line;
	}
	total = tally->totals.malformed += count;
	SpinLockRelease(&tally->mutex);
	return total;
}

void
tally_join(Tally *tally)
{
	SpinLockAcquire(&tally->mutex);
	tally->totals.readers++;
	SpinLockRelease(&tally->mutex);
}

TallyTotals
tally_leave(Tally *tally, int64 records)
{
	TallyTotals copy;

	SpinLockAcquire(&tally->mutex);
	tally->totals.readers--;
	tally->totals.records += records;
	copy = tally->totals;
	SpinLockRelease(&tally->mutex);
	return copy;
}

void
counts_add(ReaderCounts *total, const ReaderCounts *more)
{
	total->files += more->files;
	total->bytes += more->bytes;
	total->records += more->records;
	total->malformed += more->malformed;
	total->skipped += more->skipped;
}

Currency
tally_settle_currency(Tally *tally, int column, Currency currency)
{
	SpinLockAcquire(&tally->mutex);
	if (tally->currencies[column] == NO_CURRENCY)
		tally->currencies[column] = currency;
	currency = tally->currencies[column];
	SpinLockRelease(&tally->mutex);
	return currency;
}

void
tally_hand_in(Tally *tally, const ReaderCounts *counts)
{
	SpinLockAcquire(&tally->mutex);
	counts_add(&tally->totals.handed_in, counts);
	SpinLockRelease(&tally->mutex);
}

TallyTotals
tally_read(Tally *tally)
{
	TallyTotals copy;

	SpinLockAcquire(&tally->mutex);
	copy = tally->totals;
	SpinLockRelease(&tally->mutex);
	return copy;
}
