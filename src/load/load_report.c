/*
 * load_report.c
 *		What csv_spark_load returns, and what it warns of.
 */
#include "postgres.h"

#include "catalog/objectaddress.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "layout/messages.h"
#include "load/load_report.h"

/* A warning names no more columns than this. */
#define MAX_NAMED_COLUMNS 20

/* The function of version 1.0 has only the first four. */
enum
{
	RESULT_FILE_PATH,
	RESULT_ROWS,
	RESULT_MALFORMED,
	RESULT_PROBLEM,
	RESULT_REPLACED,
	RESULT_EXTRA_COLUMNS,
	RESULT_DURATION,
	RESULT_COLUMNS
};

static void
return_file(const NewFile *file, bool shows_headers, ReturnSetInfo *result)
{
	bool is_bad = file->fate == FILE_BAD;
	bool is_loaded = file->fate == FILE_LOADED;
	Interval duration = {.time = file->microseconds};
	Datum values[RESULT_COLUMNS] = {
		[RESULT_FILE_PATH] = CStringGetTextDatum(file->entry.file_path),
		[RESULT_ROWS] = Int64GetDatum(is_loaded ? file->rows : 0),
		[RESULT_MALFORMED] = Int64GetDatum(is_loaded ? file->malformed : 0),
		[RESULT_PROBLEM] = is_bad ? CStringGetTextDatum(file->problem) : (Datum) 0,
		[RESULT_REPLACED] =
			Int64GetDatum((is_bad ? 0 : file->deleted) + (is_loaded ? file->updated : 0)),
		[RESULT_EXTRA_COLUMNS] =
			PointerGetDatum(strlist_to_textarray(is_loaded ? file->extra_columns : NIL)),
		[RESULT_DURATION] = IntervalPGetDatum(&duration),
	};
	bool nulls[RESULT_COLUMNS] = {[RESULT_MALFORMED] = is_bad,
								  [RESULT_PROBLEM] = !is_bad,
								  [RESULT_EXTRA_COLUMNS] =
									  !shows_headers && is_loaded && file->extra_columns != NIL};

	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

static void
warn_of_malformed(const Load *load)
{
	const Table *source = load->transfer->source;
	const char *first = NULL;
	int64 count = 0;
	ListCell *cell;

	foreach (cell, load->files)
	{
		const NewFile *file = lfirst(cell);

		if (file->fate != FILE_LOADED || file->malformed == 0)
			continue;
		count += file->malformed;
		first = first != NULL ? first : file->entry.file_path;
	}
	if (count > 0)
		warn_of_malformed_records(source, count, psprintf("file \"%s\"", first));
}

/* Whoever may not see a file's records is not told its header either. */
static void
warn_of_extra_columns(const Load *load)
{
	const Table *source = load->transfer->source;
	const char *first = NULL;
	List *seen = NIL;
	StringInfoData names;
	ListCell *cell;

	initStringInfo(&names);
	foreach (cell, load->files)
	{
		const NewFile *file = lfirst(cell);
		ListCell *name;

		if (file->fate != FILE_LOADED)
			continue;
		foreach (name, file->extra_columns)
		{
			if (list_length(seen) == MAX_NAMED_COLUMNS ||
				list_member(seen, makeString(lfirst(name))))
				continue;
			appendStringInfo(&names, "%s\"%s\"", seen != NIL ? ", " : "", clip_name(lfirst(name)));
			seen = lappend(seen, makeString(lfirst(name)));
			first = first != NULL ? first : file->entry.file_path;
		}
	}
	if (seen == NIL)
		return;
	ereport(WARNING,
			may_see_records(source->settings->table_id, GetUserId())
				? errmsg("files have columns that %s lacks: %s", source->label, names.data)
				: errmsg("files have columns that %s lacks", source->label),
			errdetail("The first is file \"%s\". %s", first,
					  load->transfer->rescues_data
						  ? "Their values are in _rescued_data."
						  : "It counts as loaded, though their values are left out."),
			load->transfer->rescues_data
				? 0
				: errhint("To keep such values, add those columns, or _rescued_data jsonb, to both "
						  "tables."));
}

void
report_load(const Load *load, ReturnSetInfo *result)
{
	bool shows_headers = may_see_records(load->transfer->source->settings->table_id, GetUserId());
	ListCell *cell;

	foreach (cell, load->files)
	{
		const NewFile *file = lfirst(cell);

		/* An earlier load has told of this one. */
		if (file->fate != FILE_SKIPPED || !file->is_unchanged)
			return_file(file, shows_headers, result);
	}
	if (load->rejects == NULL)
		warn_of_malformed(load);
	warn_of_extra_columns(load);
}
