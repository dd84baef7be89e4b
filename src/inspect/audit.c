/*
 * audit.c
 *		csv_spark_check and csv_spark_rejects: what is wrong with a table's files.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/objectaddress.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "scan/faults.h"
#include "scan/progress.h"
#include "scan/reader.h"
#include "scan/table_access.h"
#include "errors/subtransaction.h"
#include "inspect/rfc4180_check.h"
#include "values/convert.h"

PG_FUNCTION_INFO_V1(csv_spark_check);
PG_FUNCTION_INFO_V1(csv_spark_rejects);

/* The columns that csv_spark_check returns. */
enum
{
	CHECK_FILE_PATH,
	CHECK_BYTES,
	CHECK_RECORDS,
	CHECK_MALFORMED,
	CHECK_SKIPPED,
	CHECK_MISSING_COLUMNS,
	CHECK_EXTRA_COLUMNS,
	CHECK_OPTIONS,
	CHECK_PROBLEM,
	CHECK_COLUMNS
};

typedef struct Audit
{
	ReturnSetInfo *result;
	MemoryContext scratch; /* reset after each row of the result */
	Table *table;
	FileSource *source;
	FileList *listing;
	Reader *reader;
	ScanProgress progress;
	int file; /* the one being checked */
	bool rfc4180;
	char *breach; /* of RFC 4180, in that file */
} Audit;

static void
audit_begin(Audit *audit, FunctionCallInfo fcinfo, bool whole_files,
			void (*on_malformed)(void *arg, const MalformedRecord *record))
{
	ReaderRequest *request = palloc0(sizeof(ReaderRequest));
	Table *table = open_own_source(PG_GETARG_OID(0));

	InitMaterializedSRF(fcinfo, 0);
	audit->result = (ReturnSetInfo *) fcinfo->resultinfo;
	audit->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "csv_spark_fdw audit", ALLOCSET_DEFAULT_SIZES);
	audit->table = table;
	audit->source = open_files_of(table, whole_files);
	audit->listing = files_list(audit->source, NULL, NULL);

	request->table = table;
	request->source = audit->source;
	request->viewer_id = GetUserId();
	request->audit = true;
	request->on_malformed = on_malformed;
	request->on_malformed_arg = audit;
	audit->reader = reader_create(request);
	progress_start(&audit->progress, PG_GETARG_OID(0), audit->listing->total_size,
				   reader_counts(audit->reader));
}

static void
audit_end(Audit *audit)
{
	progress_end(&audit->progress);
	reader_end(audit->reader);
	table_close(audit->table->relation, NoLock);
}

static void
read_to_end(Audit *audit)
{
	while (reader_next_batch(audit->reader) != NULL)
	{
		reader_complete_batch(audit->reader);
		progress_update(&audit->progress, reader_counts(audit->reader));
	}
}

static void
return_reject(void *arg, const MalformedRecord *record)
{
	Audit *audit = arg;
	MemoryContext caller = MemoryContextSwitchTo(audit->scratch);

	malformed_record_put(record, audit->result->setResult, audit->result->setDesc);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(audit->scratch);
}

Datum
csv_spark_rejects(PG_FUNCTION_ARGS)
{
	Audit audit = {0};

	audit_begin(&audit, fcinfo, false, return_reject);
	reader_start(audit.reader, audit.listing, NULL, 0);
	read_to_end(&audit);
	audit_end(&audit);
	return (Datum) 0;
}

static void
append_option(StringInfo json, const char *name, const char *value)
{
	appendStringInfo(json, "%s\"%s\": ", json->len > 1 ? ", " : "", name);
	escape_json(json, value);
}

/* The options that the table leaves unset, with the values that the file has shown. */
static Datum
recognized_options(const Settings *settings, const FileReport *report)
{
	const Layout *layout = report->layout;
	const Dialect *dialect = &layout->shape.dialect;
	StringInfoData json;

	initStringInfo(&json);
	appendStringInfoChar(&json, '{');
	if (settings->dialect.sep.len == 0)
		append_option(&json, "sep", text_for_server(dialect->sep.text, dialect->sep.len));
	if (settings->header == CHOICE_UNSET)
		append_option(&json, "header", layout->has_header ? "true" : "false");
	if (settings->dialect.recognize_escape && layout->shape.escape == CSV_ESCAPE_DOUBLED)
		append_option(&json, "escape", text_for_server(dialect->quote.text, dialect->quote.len));
	if (settings->dialect.recognize_escape && layout->shape.escape == CSV_ESCAPE_BACKSLASH)
		append_option(&json, "escape", "\\");
	if (layout->title_lines > settings->skip_rows)
		append_option(&json, "skipRows", psprintf(INT64_FORMAT, layout->title_lines));
	if (settings->encoding == NULL)
		append_option(&json, "encoding", report->encoding);
	appendStringInfoChar(&json, '}');
	return DirectFunctionCall1(jsonb_in, CStringGetDatum(json.data));
}

static void
read_file(void *arg)
{
	Audit *audit = arg;
	const FileList *listing = audit->listing;

	reader_take_file(audit->reader, audit->file);
	read_to_end(audit);
	if (audit->rfc4180)
		audit->breach = first_rfc4180_breach(audit->source, &listing->files[audit->file],
											 reader_file_report(audit->reader).layout);
}

static void
check_file(Audit *audit)
{
	const StoreEntry *entry = &audit->listing->files[audit->file].entry;
	ReaderCounts before = *reader_counts(audit->reader);
	char *fault = try_in_subtransaction(read_file, audit);
	char *problem = fault != NULL ? fault : audit->breach;
	const ReaderCounts *after = reader_counts(audit->reader);
	FileReport report = reader_file_report(audit->reader);
	bool has_layout = report.layout != NULL && !report.layout->is_empty;
	Datum values[CHECK_COLUMNS] = {
		[CHECK_FILE_PATH] = CStringGetTextDatum(store_display_path(entry->path)),
		[CHECK_BYTES] =
			Int64GetDatum(entry->size != SIZE_UNKNOWN ? entry->size : after->bytes - before.bytes),
		[CHECK_RECORDS] = Int64GetDatum(after->records - before.records),
		[CHECK_MALFORMED] = Int64GetDatum(after->malformed - before.malformed),
		[CHECK_SKIPPED] = Int64GetDatum(after->skipped - before.skipped),
		[CHECK_MISSING_COLUMNS] = PointerGetDatum(strlist_to_textarray(report.missing_columns)),
		[CHECK_EXTRA_COLUMNS] = PointerGetDatum(strlist_to_textarray(report.extra_columns)),
		[CHECK_OPTIONS] =
			has_layout ? recognized_options(audit->table->settings, &report) : (Datum) 0,
		[CHECK_PROBLEM] = problem != NULL ? CStringGetTextDatum(problem) : (Datum) 0,
	};
	bool nulls[CHECK_COLUMNS] = {[CHECK_OPTIONS] = !has_layout, [CHECK_PROBLEM] = problem == NULL};

	tuplestore_putvalues(audit->result->setResult, audit->result->setDesc, values, nulls);
}

Datum
csv_spark_check(PG_FUNCTION_ARGS)
{
	Audit audit = {.rfc4180 = PG_GETARG_BOOL(1)};

	audit_begin(&audit, fcinfo, true, NULL);
	reader_start(audit.reader, audit.listing, NULL, 0);
	for (audit.file = 0; audit.file < audit.listing->count; audit.file++)
	{
		MemoryContext caller = MemoryContextSwitchTo(audit.scratch);

		check_file(&audit);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(audit.scratch);
	}
	audit_end(&audit);
	return (Datum) 0;
}
