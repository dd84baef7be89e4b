/*
 * load.c
 *		csv_spark_load: copies each file into a table exactly once.
 *
 * A file's rows, its rejects and its ledger entry are written in one transaction, so they commit or
 * vanish together.  The ledger's lock is taken before the files are listed and held until that
 * transaction ends, so each load sees all that the one before it did.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "scan/table_access.h"
#include "load/attempts.h"
#include "load/deferred_checks.h"
#include "load/earlier_rows.h"
#include "load/ledger_upkeep.h"
#include "load/load_report.h"
#include "load/loaded_contents.h"
#include "load/new_files.h"
#include "load/target_notes.h"
#include "load/target_tables.h"

PG_FUNCTION_INFO_V1(csv_spark_load);

/* The function of version 1.0 has only the first three. */
enum
{
	ARG_SOURCE,
	ARG_TARGET,
	ARG_SKIP_BAD,
	ARG_REJECTS,
	ARG_KEY,
	ARG_ON_CHANGE,
	ARG_ON_DUPLICATE
};

static bool
has_argument(FunctionCallInfo fcinfo, int argument)
{
	return argument < PG_NARGS() && !PG_ARGISNULL(argument);
}

/* The place of the argument's value among "error", which is the default, and two other words. */
static int
choice_argument(FunctionCallInfo fcinfo, int argument, const char *name, const char *second,
				const char *third)
{
	const char *words[] = {"error", second, third};
	const char *value =
		has_argument(fcinfo, argument) ? text_to_cstring(PG_GETARG_TEXT_PP(argument)) : words[0];

	for (size_t i = 0; i < lengthof(words); i++)
		if (pg_strcasecmp(value, words[i]) == 0)
			return (int) i;
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid value for %s: \"%s\"", name, value),
			errhint("Valid values are 'error', '%s' and '%s'.", second, third));
}

static List *
key_argument(FunctionCallInfo fcinfo)
{
	List *key = NIL;
	Datum *names;
	bool *nulls;
	int count;

	if (!has_argument(fcinfo, ARG_KEY))
		return NIL;
	deconstruct_array(PG_GETARG_ARRAYTYPE_P(ARG_KEY), TEXTOID, -1, false, TYPALIGN_INT, &names,
					  &nulls, &count);
	for (int i = 0; i < count && !nulls[i]; i++)
		key = lappend(key, makeString(TextDatumGetCString(names[i])));
	if (count == 0 || list_length(key) < count)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("key must name at least one column, and hold no NULL"));
	return key;
}

static void
start_reader(Load *load)
{
	ReaderRequest request = {
		.table = load->transfer->source, .source = load->source, .viewer_id = GetUserId()};
	int *chosen = palloc(list_length(load->files) * sizeof(int));
	int count = 0;
	ListCell *cell;

	transfer_prepare(load->transfer, load->rejects != NULL, &request);
	if (load->rejects != NULL)
	{
		request.on_malformed = rejects_table_add;
		request.on_malformed_arg = load->rejects;
	}
	foreach (cell, load->files)
	{
		NewFile *file = lfirst(cell);

		file->place = count;
		if (file->fate == FILE_WAITING)
			chosen[count++] = (int) (file->listed - load->listing->files);
	}
	load->rows = source_rows_create(&request, load->listing, chosen, count);
}

/* An entry speaks for all that its path has left in the target, from earlier versions too. */
static LedgerEntry *
complete_entry(const Load *load, NewFile *file)
{
	LedgerEntry *entry = &file->entry;
	const LedgerEntry *kept = file->replaces ? NULL : file->earlier;

	entry->digest = &file->digest;
	entry->skipped = file->fate == FILE_SKIPPED;
	entry->tagged = load->transfer->tags_rows;
	entry->loaded_at = GetCurrentTransactionStartTimestamp();
	if (kept != NULL && (kept->rows > 0 || kept->rejected > 0))
	{
		entry->loaded_digests = list_copy(kept->loaded_digests);
		entry->rows = kept->rows;
		entry->rejected = kept->rejected;
		entry->tagged &=
			kept->rows == 0 || (kept->tagged && strcmp(kept->file_path, entry->file_path) == 0);
	}
	if (file->fate == FILE_LOADED && has_left_records(load, file))
	{
		entry->loaded_digests = lappend(entry->loaded_digests, &file->digest);
		entry->rows += file->rows;
		entry->rejected += load->rejects != NULL ? file->malformed : 0;
	}
	return entry;
}

static void
write_ledger(Load *load)
{
	List *outdated = NIL;
	List *entries = NIL;
	ListCell *cell;

	foreach (cell, load->files)
	{
		NewFile *file = lfirst(cell);

		if (file->fate == FILE_BAD)
			continue;
		if (file->earlier != NULL)
			outdated = lappend(outdated, file->earlier);
		entries = lappend(entries, complete_entry(load, file));
	}
	ledger_update(load->ledger, load->refreshed);
	ledger_remove(load->ledger, outdated);
	ledger_add(load->ledger, entries);
}

static void
run_load(Load *load, Oid ledger_id)
{
	load->ledger = open_reconciled_ledger(ledger_id, load->transfer->target, load->target_tables);
	find_new_files(load);
	if (load->files != NIL)
	{
		if (contents_are_empty(load))
			refuse_unrecorded_rows(load);
		watch_for_truncation(load->target_tables, ledger_id);
		start_reader(load);
		load_waiting_files(load);
		source_rows_end(load->rows);
	}
	write_ledger(load);
	if (load->files != NIL)
	{
		note_whether_loaded(load->ledger);
		purge_dropped_targets(ledger_id);
	}
	ledger_close(load->ledger);
}

Datum
csv_spark_load(PG_FUNCTION_ARGS)
{
	Load load = {0};
	Relation target;
	Table *source;

	PreventCommandIfReadOnly("csv_spark_load()");
	InitMaterializedSRF(fcinfo, 0);
	if (PG_ARGISNULL(ARG_SOURCE) || PG_ARGISNULL(ARG_TARGET))
		return (Datum) 0;
	SPI_connect();

	load.context = CurrentMemoryContext;
	load.file_context =
		AllocSetContextCreate(load.context, "csv_spark_fdw load", ALLOCSET_DEFAULT_SIZES);
	load.skip_bad = has_argument(fcinfo, ARG_SKIP_BAD) && PG_GETARG_BOOL(ARG_SKIP_BAD);
	load.on_change = choice_argument(fcinfo, ARG_ON_CHANGE, "on_change", "replace", "append");
	load.on_duplicate = choice_argument(fcinfo, ARG_ON_DUPLICATE, "on_duplicate", "skip", "load");

	source = open_source(PG_GETARG_OID(ARG_SOURCE));
	target = open_target(PG_GETARG_OID(ARG_TARGET));
	load.target_tables = tables_of_target(RelationGetRelid(target));
	require_logged_tables(load.target_tables);
	load.runs_deferred_checks = must_run_deferred_checks(load.target_tables, fcinfo);
	load.transfer = transfer_create(source, target, key_argument(fcinfo));
	if (has_argument(fcinfo, ARG_REJECTS))
	{
		load.rejects = rejects_table_open(PG_GETARG_OID(ARG_REJECTS), source, target);
		source->mode = MODE_DROPMALFORMED;
	}
	load.source = open_files_of(source, true);
	load.source->may_be_empty = true;
	load.source->digester = digester_create();

	run_load(&load, ledger_id_for(fcinfo));
	report_load(&load, (ReturnSetInfo *) fcinfo->resultinfo);

	table_close(target, NoLock);
	table_close(source->relation, NoLock);
	SPI_finish();
	return (Datum) 0;
}
