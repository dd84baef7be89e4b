/*
 * trial_table.c
 *		Reads a table's files as if its columns had been altered, and notes what does not fit.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "inspect/trial_table.h"
#include "layout/names.h"
#include "options/option_lists.h"
#include "scan/file_columns.h"
#include "scan/reader.h"
#include "scan/table_access.h"

TrialTable *
trial_create(const Table *table)
{
	TrialTable *trial = palloc0(sizeof(TrialTable));

	trial->source = open_files_of(table, false);
	trial->listing = files_list(trial->source, NULL, NULL);
	for (int i = 0; i < table->column_count; i++)
	{
		TrialColumn *column = palloc0(sizeof(TrialColumn));

		memcpy(&column->attribute, TupleDescAttr(table->descriptor, i), ATTRIBUTE_FIXED_PART_SIZE);
		column->options = GetForeignColumnOptions(table->settings->table_id, (AttrNumber) (i + 1));
		trial->columns = lappend(trial->columns, column);
	}
	return trial;
}

static TrialColumn *
column_named(const TrialTable *trial, const char *name)
{
	ListCell *cell;

	foreach (cell, trial->columns)
	{
		TrialColumn *column = lfirst(cell);

		if (strcmp(NameStr(column->attribute.attname), name) == 0)
			return column;
	}
	elog(ERROR, "the reader names the unknown column \"%s\"", name);
}

static void
note_misfit(void *arg, const MalformedRecord *record)
{
	if (record->is_about_value)
		column_named(arg, record->column_name)->has_misfit = true;
}

/* A column that has a misfit already is read as text. */
static Table *
describe_columns(const TrialTable *trial, bool all_optional)
{
	TupleDesc descriptor = CreateTemplateTupleDesc(list_length(trial->columns));
	List *options = NIL;
	ListCell *cell;

	foreach (cell, trial->columns)
	{
		const TrialColumn *column = lfirst(cell);
		const FormData_pg_attribute *attribute = &column->attribute;
		int i = foreach_current_index(cell);
		bool is_unread = attribute->attisdropped || attribute->attgenerated;
		bool is_text = is_unread || column->has_misfit;

		TupleDescInitEntry(descriptor, (AttrNumber) (i + 1), NameStr(attribute->attname),
						   is_text ? TEXTOID : attribute->atttypid,
						   is_text ? -1 : attribute->atttypmod, 0);
		TupleDescAttr(descriptor, i)->attisdropped = is_unread;
		options = lappend(options, all_optional ? options_with(column->options, "optional", "true")
												: column->options);
	}
	return table_create(descriptor, trial->source->settings, options);
}

/* Starts the notes of misfits afresh, with those among the folders, at which a reader would stop. */
static Table *
describe_trial(TrialTable *trial, bool all_optional)
{
	const Table *table;
	ListCell *cell;

	foreach (cell, trial->columns)
		((TrialColumn *) lfirst(cell))->has_misfit = false;
	table = describe_columns(trial, all_optional);
	foreach (cell, trial->columns)
		((TrialColumn *) lfirst(cell))->has_misfit =
			!file_column_takes_folders(table, foreach_current_index(cell), trial->listing);
	return describe_columns(trial, all_optional);
}

static Reader *
start_reading(TrialTable *trial, const Table *table)
{
	ReaderRequest *request = palloc(sizeof(ReaderRequest));
	Reader *reader;

	*request = (ReaderRequest){.table = table,
							   .source = trial->source,
							   .viewer_id = GetUserId(),
							   .audit = true,
							   .on_malformed = note_misfit,
							   .on_malformed_arg = trial};
	reader = reader_create(request);
	reader_start(reader, trial->listing, NULL, 0);
	return reader;
}

static void
note_names(TrialTable *trial, const FileReport *report)
{
	ListCell *cell;

	/* Made optional, all columns would be NULL for a file of something else, without a word. */
	if (report->layout->has_header &&
		list_length(report->extra_columns) == report->layout->field_count)
		return;

	foreach (cell, report->missing_columns)
		column_named(trial, lfirst(cell))->is_missing = true;
	foreach (cell, report->extra_columns)
		trial->extra_keys = list_append_unique(
			trial->extra_keys, makeString(name_loose_key(name_to_utf8(pstrdup(lfirst(cell))))));
}

void
trial_read_heads(TrialTable *trial)
{
	Reader *reader = start_reading(trial, describe_trial(trial, true));
	bool is_seen[2] = {false, false}; /* a file without a header, and one with */

	for (int file = 0; file < trial->listing->count; file++)
	{
		FileReport report;

		reader_take_file(reader, file);
		reader_next_batch(reader);
		report = reader_file_report(reader);
		if (report.layout == NULL || report.layout->is_empty)
			continue;
		is_seen[report.layout->has_header] = true;
		note_names(trial, &report);
	}
	reader_end(reader);
	if (is_seen[false] != is_seen[true])
		trial->header = is_seen[true] ? CHOICE_TRUE : CHOICE_FALSE;
}

void
trial_read_values(TrialTable *trial)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "csv_spark_fdw trial", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	Reader *reader = start_reading(trial, describe_trial(trial, false));

	while (reader_next_batch(reader) != NULL)
		reader_complete_batch(reader);
	reader_end(reader);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}
