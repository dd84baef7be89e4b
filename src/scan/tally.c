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
	if (tally->malformed == 0 || file < tally->first_file ||
		(file == tally->first_file && line < tally->first_line))
	{
		tally->first_file = file;
		tally->first_line = line;
	}
	total = tally->malformed += count;
	SpinLockRelease(&tally->mutex);
	return total;
}

void
tally_join(Tally *tally)
{
	SpinLockAcquire(&tally->mutex);
	tally->readers++;
	SpinLockRelease(&tally->mutex);
}

Tally
tally_leave(Tally *tally, int64 records)
{
	Tally copy;

	SpinLockAcquire(&tally->mutex);
	tally->readers--;
	tally->records += records;
	copy = *tally;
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
	counts_add(&tally->handed_in, counts);
	SpinLockRelease(&tally->mutex);
}

Tally
tally_read(Tally *tally)
{
	Tally copy;

	SpinLockAcquire(&tally->mutex);
	copy = *tally;
	SpinLockRelease(&tally->mutex);
	return copy;
}
