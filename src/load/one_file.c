/*
 * one_file.c
 *		The load's work on one file.
 *
 * Each file has a statement of its own, so that an error at the end of one, such as a foreign key's,
 * is known to be that file's.
 */
#include "postgres.h"

#include "portability/instr_time.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "errors/subtransaction.h"
#include "layout/messages.h"
#include "load/loaded_contents.h"
#include "load/one_file.h"

#define DIGEST_READ_SIZE 131072

/* ignoreMissingFiles lets a scan pass over a file. */
static void
refuse_vanished(const NewFile *file)
{
	ereport(ERROR, errcode(ERRCODE_UNDEFINED_FILE),
			errmsg("file \"%s\" was listed but not read", file->entry.file_path));
}

/* The reader has seldom left any of the text unread, and then this opens nothing. */
static void
finish_digest(const Load *load, NewFile *file, const SourceFile *content)
{
	if (!digester_result(load->source->digester, &file->digest))
	{
		Stream *stream = stream_open(load->source, content);
		char *buffer = palloc(DIGEST_READ_SIZE);
		const StreamFault *fault;

		if (stream == NULL)
			refuse_vanished(file);
		while (stream_read(stream, buffer, DIGEST_READ_SIZE) == DIGEST_READ_SIZE)
			;
		if ((fault = stream_fault(stream)) != NULL)
			raise_file_fault(content, 0, fault->sqlstate,
							 fault->is_damage ? "damaged data" : "unreadable data", fault->detail,
							 fault->hint);
		stream_close(stream);
		pfree(buffer);
		digester_result(load->source->digester, &file->digest);
	}
	file->is_digested = true;
}

void
digest_file(const Load *load, NewFile *file)
{
	/* A zip that version 1.0 loaded stands for its only member. */
	const FileList *members = members_of(load->source, file->listed);
	const SourceFile *content = members->count == 1 ? members->files : file->listed;

	digester_start(load->source->digester, content);
	finish_digest(load, file, content);
}

/* Fails if it is a duplicate that may be neither loaded nor skipped. */
static bool
is_to_be_skipped(const Load *load, const NewFile *file, bool can_skip)
{
	const LedgerEntry *holder = load->on_duplicate != ON_DUPLICATE_LOAD || file->is_unchanged
									? contents_find(load, file)
									: NULL;

	if (holder == NULL)
		return false;

	/* After a truncation, the rows that it would be skipped for may be gone. */
	if (can_skip &&
		(file->is_unchanged || (load->on_duplicate == ON_DUPLICATE_SKIP && !holder->truncated)))
		return true;
	ereport(ERROR, errcode(ERRCODE_DUPLICATE_FILE),
			errmsg("file \"%s\" is a duplicate of one that has been loaded", file->entry.file_path),
			errdetail("The same content was loaded %s.", contents_describe_holder(load, holder)),
			errhint("Pass on_duplicate => 'skip' to leave it out, or on_duplicate => 'load' if its "
					"rows are meant to be there twice."));
}

static void
refuse_hidden_damage(const Load *load, const NewFile *file)
{
	const Settings *settings = load->transfer->source->settings;

	ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("file \"%s\" has malformed records", file->entry.file_path),
			errdetail("\"%s\" has no column \"%s\" to keep them in.",
					  RelationGetRelationName(load->transfer->target), settings->corrupt_column),
			errhint("Add that column, pass a table as rejects, or leave them out with %s",
					settings_alter_command(settings, NULL, "mode", "DROPMALFORMED")));
}

static void
insert_rows(Load *load, NewFile *file)
{
	ErrorContextCallback context = {error_context_stack, source_rows_blame, load->rows};

	digester_start(load->source->digester, file->listed);
	source_rows_open(load->rows, file->place, file->listed);
	error_context_stack = &context;
	if (load->rejects != NULL)
		rejects_table_begin_file(load->rejects);
	file->updated = insertion_run(load->transfer->insertion, load->rows);
	if (load->rejects != NULL)
		rejects_table_end_file(load->rejects);
	error_context_stack = context.previous;
}

static void
take_report(const Load *load, NewFile *file)
{
	ReaderCounts counts = source_rows_counts(load->rows);
	MemoryContext caller;
	ListCell *cell;

	if (counts.files == 0)
		refuse_vanished(file);
	if (counts.malformed > 0 && load->transfer->hides_damage && load->rejects == NULL)
		refuse_hidden_damage(load, file);
	file->malformed = counts.malformed;
	file->rows =
		counts.records - (load->transfer->source->mode == MODE_PERMISSIVE ? 0 : counts.malformed);

	caller = MemoryContextSwitchTo(load->context);
	file->extra_columns = NIL;
	foreach (cell, reader_file_report(load->rows->reader).extra_columns)
		file->extra_columns = lappend(file->extra_columns, pstrdup(lfirst(cell)));
	MemoryContextSwitchTo(caller);
}

void
load_one_file(Load *load, NewFile *file)
{
	MemoryContext caller;
	instr_time start;
	instr_time elapsed;

	/* What an earlier file has left, even one that failed. */
	MemoryContextReset(load->file_context);
	caller = MemoryContextSwitchTo(load->file_context);
	INSTR_TIME_SET_CURRENT(start);
	load->rows->is_reading = false;

	if (is_to_be_skipped(load, file, true))
	{
		if (!file->is_digested)
			digest_file(load, file);
		file->fate = FILE_SKIPPED;
	}
	else
	{
		insert_rows(load, file);
		take_report(load, file);
		finish_digest(load, file, file->listed);
		is_to_be_skipped(load, file, false);
		file->fate = FILE_LOADED;
		if (has_left_records(load, file))
			contents_add_file(load, file);
	}

	INSTR_TIME_SET_CURRENT(elapsed);
	INSTR_TIME_SUBTRACT(elapsed, start);
	file->microseconds = (int64) INSTR_TIME_GET_MICROSEC(elapsed);
	MemoryContextSwitchTo(caller);
}

void
blame_file(const Load *load, NewFile *file, ErrorData *error, bool was_reading)
{
	/* A store's refusal of one object cannot be told from a refusal of the credentials. */
	if (!load->skip_bad || !may_be_fault_of_file(error->sqlerrcode) ||
		(error->sqlerrcode == ERRCODE_INSUFFICIENT_PRIVILEGE && was_reading &&
		 store_is_remote(load->source->store)))
		ReThrowError(error);

	MemoryContext caller = MemoryContextSwitchTo(load->context);
	const char *place = error->context != NULL ? strstr(error->context, BLAME_PREFIX) : NULL;

	file->fate = FILE_BAD;
	file->problem = problem_text(error);
	if (place != NULL && strstr(file->problem, file->entry.file_path) == NULL)
		file->problem =
			psprintf("%s\nCONTEXT:  %.*s", file->problem, (int) strcspn(place, "\n"), place);
	MemoryContextSwitchTo(caller);
}
