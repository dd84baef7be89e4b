/*
 * attempts.c
 *		Loads the waiting files in order and, under skip_bad, finds out which of them are bad.
 *
 * The earlier rows of all the files that replace are deleted first, by one statement.  If one of those
 * files then turns out bad it must keep its rows, so the whole round is undone, and run again without
 * the bad files.
 *
 * Within a round, small files share a subtransaction, since thousands of those would slow every other
 * connection.  When one fails, the files before it in its group are loaded again.
 *
 * A deferred constraint is checked after the last file, since one file may supply what another lacks.  If
 * it fails, all is undone, and loaded again with that constraint checked after each file.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "errors/subtransaction.h"
#include "load/attempts.h"
#include "load/deferred_checks.h"
#include "load/earlier_rows.h"
#include "load/one_file.h"

#define MAX_GROUP_FILES 64
#define MAX_GROUP_BYTES 1048576

/* Each costs a pass over the files.  After so many, all are checked after each file. */
#define MAX_SINGLE_CONSTRAINTS 3

typedef struct Attempt
{
	Load *load;
	bool deletes_singly; /* each file deletes its own earlier rows, in a group of its own */
	bool has_deleted;    /* for the whole round */
	bool must_repeat;    /* a file has failed whose earlier rows are deleted */
	bool has_loaded;     /* every file, so that only the deferred checks are left */

	/* Places in the load's files. */
	int first;
	int end;
	int current;
} Attempt;

static NewFile *
file_at(const Attempt *attempt, int place)
{
	return list_nth(attempt->load->files, place);
}

static List *
files_that_replace(const Load *load)
{
	List *files = NIL;
	ListCell *cell;

	foreach (cell, load->files)
	{
		NewFile *file = lfirst(cell);

		if (file->replaces && file->fate == FILE_WAITING)
			files = lappend(files, file);
	}
	return files;
}

static void
load_group(void *arg)
{
	Attempt *attempt = arg;

	for (attempt->current = attempt->first; attempt->current < attempt->end; attempt->current++)
	{
		NewFile *file = file_at(attempt, attempt->current);

		CHECK_FOR_INTERRUPTS();
		if (file->fate != FILE_WAITING)
			continue;
		if (file->replaces && attempt->deletes_singly)
			delete_earlier_rows(attempt->load, list_make1(file));
		load_one_file(attempt->load, file);
	}
}

static int
end_of_group(const Attempt *attempt, int most_files)
{
	int limit = Min(attempt->first + most_files, list_length(attempt->load->files));
	int64 bytes = 0;
	int end = attempt->first;

	while (end < limit && file_at(attempt, end)->entry.identity.size != SIZE_UNKNOWN &&
		   (bytes += file_at(attempt, end)->entry.identity.size) <= MAX_GROUP_BYTES)
		end++;
	return Max(end, attempt->first + 1);
}

static void
undo_fates(const Attempt *attempt, int first, int end, bool with_deletions)
{
	for (int i = first; i < end; i++)
	{
		NewFile *file = file_at(attempt, i);

		if (file->fate != FILE_BAD)
			file->fate = FILE_WAITING;
		file->has_deleted &= !with_deletions;
	}
}

/* Groups start small again after a failure, since bad files come in numbers. */
static void
load_in_groups(Attempt *attempt)
{
	Load *load = attempt->load;
	int most_files = 1;

	for (attempt->first = 0; attempt->first < list_length(load->files);)
	{
		ErrorData *error;
		NewFile *culprit;

		attempt->end = end_of_group(attempt, attempt->deletes_singly ? 1 : most_files);
		error = run_in_subtransaction(load_group, attempt);
		if (error == NULL)
		{
			attempt->first = attempt->end;
			most_files = Min(most_files * 2, MAX_GROUP_FILES);
			continue;
		}

		if (attempt->current == attempt->end)
			ReThrowError(error);
		culprit = file_at(attempt, attempt->current);
		blame_file(load, culprit, error, load->rows->is_reading);
		FreeErrorData(error);
		undo_fates(attempt, attempt->first, attempt->end, attempt->deletes_singly);
		attempt->must_repeat |= culprit->has_deleted;
		most_files = 1;
	}
}

static void
run_round(void *arg)
{
	Attempt *attempt = arg;

	delete_earlier_rows(attempt->load, files_that_replace(attempt->load));
	attempt->has_deleted = true;
	load_in_groups(attempt);
	if (attempt->must_repeat)
		ereport(ERROR, errcode(ERRCODE_SAVEPOINT_EXCEPTION),
				errmsg("the load must be repeated without its bad files"));
}

static void
load_in_rounds(Load *load)
{
	Attempt attempt = {load, .end = list_length(load->files)};

	if (!load->skip_bad)
	{
		delete_earlier_rows(load, files_that_replace(load));
		load_group(&attempt);
		return;
	}

	while (!attempt.deletes_singly && files_that_replace(load) != NIL)
	{
		ErrorData *error;

		attempt = (Attempt){load};
		error = run_in_subtransaction(run_round, &attempt);
		if (error == NULL)
			return;
		if (attempt.has_deleted
				? error->sqlerrcode != ERRCODE_SAVEPOINT_EXCEPTION || !attempt.must_repeat
				: !may_be_fault_of_file(error->sqlerrcode))
			ReThrowError(error);
		undo_fates(&attempt, 0, list_length(load->files), true);

		/* If the DELETE itself has failed, that may be for the rows of just one file. */
		attempt.deletes_singly = !attempt.has_deleted;
	}
	load_in_groups(&attempt);
}

static void
load_and_check(void *arg)
{
	Attempt *attempt = arg;

	load_in_rounds(attempt->load);
	attempt->has_loaded = true;
	stop_deferring(NULL);
}

void
load_waiting_files(Load *load)
{
	Attempt attempt = {load};
	ErrorData *error;

	if (!load->runs_deferred_checks)
	{
		load_in_rounds(load);
		return;
	}
	for (int failures = 0; (error = run_in_subtransaction(load_and_check, &attempt)) != NULL;
		 failures++)
	{
		if (!attempt.has_loaded || !may_be_fault_of_file(error->sqlerrcode))
			ReThrowError(error);
		attempt.has_loaded = false;
		undo_fates(&attempt, 0, list_length(load->files), true);
		stop_deferring(failures < MAX_SINGLE_CONSTRAINTS ? error : NULL);
	}
}
