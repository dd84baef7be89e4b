/*
 * arrivals.c
 *		csv_spark_files and csv_spark_lines: what lies under a path, before any of it is parsed.
 */
#include "postgres.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/timestamp.h"

#include "csv/recognize.h"
#include "layout/window.h"
#include "scan/call_settings.h"
#include "values/text.h"

PG_FUNCTION_INFO_V1(csv_spark_files);
PG_FUNCTION_INFO_V1(csv_spark_lines);

#define LINES_VIEW_SIZE 65536

/* The state of either function between two rows. */
typedef struct Arrivals
{
	FileList *listing;
	int next_file;

	/* For lines alone */
	Window window;
	CsvInput view; /* the window's unread text, as far as it has been looked at */
	Datum file_path;
} Arrivals;

/* NULL if the path is. */
static Arrivals *
list_arrivals(FunctionCallInfo fcinfo, const char *function, bool is_only_listed)
{
	Arrivals *arrivals;
	Settings *settings;
	FileSource *source;

	if (PG_ARGISNULL(0))
		return NULL;
	settings = settings_of_call(function, fcinfo->args);
	source = file_source_open(settings, GetUserId(), GetUserId());
	source->is_only_listed = is_only_listed;
	arrivals = palloc0(sizeof(Arrivals));
	arrivals->listing = files_list(source, NULL, NULL);

	/* Lines are shown from the first to the last. */
	settings->skip_footer = 0;
	settings->recognize_layout = false;
	window_init(&arrivals->window, source);
	return arrivals;
}

static FuncCallContext *
resume_call(FunctionCallInfo fcinfo, const char *function, bool is_only_listed)
{
	if (SRF_IS_FIRSTCALL())
	{
		FuncCallContext *call = SRF_FIRSTCALL_INIT();
		MemoryContext caller = MemoryContextSwitchTo(call->multi_call_memory_ctx);

		if (get_call_result_type(fcinfo, NULL, &call->tuple_desc) != TYPEFUNC_COMPOSITE)
			elog(ERROR, "return type must be a row type");
		BlessTupleDesc(call->tuple_desc);
		call->user_fctx = list_arrivals(fcinfo, function, is_only_listed);
		MemoryContextSwitchTo(caller);
	}
	return SRF_PERCALL_SETUP();
}

static void
append_json_text(StringInfo json, const char *text)
{
	if (text == NULL)
		appendStringInfoString(json, "null");
	else
		escape_json(json, text_for_server(text, strlen(text)));
}

static Datum
partitions_json(const SourceFile *file, int count)
{
	StringInfoData json;

	initStringInfo(&json);
	for (int i = 0; i < count; i++)
	{
		appendStringInfoString(&json, i > 0 ? ", " : "");
		append_json_text(&json, file->partitions[i].key);
		appendStringInfoString(&json, ": ");
		append_json_text(&json, file->partitions[i].value);
	}
	return DirectFunctionCall1(jsonb_in, CStringGetDatum(psprintf("{%s}", json.data)));
}

Datum
csv_spark_files(PG_FUNCTION_ARGS)
{
	FuncCallContext *call = resume_call(fcinfo, "csv_spark_files", true);
	Arrivals *arrivals = call->user_fctx;

	if (arrivals == NULL || arrivals->next_file == arrivals->listing->count)
		SRF_RETURN_DONE(call);

	const SourceFile *file = &arrivals->listing->files[arrivals->next_file++];
	bool nulls[] = {false, file->entry.size == SIZE_UNKNOWN,
					TIMESTAMP_IS_NOBEGIN(file->entry.modified), false};
	Datum values[] = {
		CStringGetTextDatum(store_display_path(file->entry.path)),
		Int64GetDatum(file->entry.size),
		TimestampTzGetDatum(file->entry.modified),
		partitions_json(file, arrivals->listing->partition_count),
	};

	SRF_RETURN_NEXT(call, HeapTupleGetDatum(heap_form_tuple(call->tuple_desc, values, nulls)));
}

/* The length of the open file's next line, with its ending; 0 if there is none. */
static size_t
measure_line(Arrivals *arrivals)
{
	Window *window = &arrivals->window;
	const Dialect *dialect = &window->source->settings->dialect;
	CsvInput *view = &arrivals->view;
	size_t len = view->len > 0 ? csv_next_line(dialect, view->text, view->len, view->ends_file) : 0;

	for (size_t size = LINES_VIEW_SIZE; len == 0;)
	{
		*view = window_view(window, size);
		len = csv_next_line(dialect, view->text, view->len, view->ends_file);
		if (len == 0 && !window_widen(window, &size))
			return view->len;
	}
	return len;
}

/* The same for the next line of any file, which is then the open one. */
static size_t
find_line(Arrivals *arrivals)
{
	Window *window = &arrivals->window;
	size_t len;

	while (window->stream == NULL || (len = measure_line(arrivals)) == 0)
	{
		const SourceFile *file;

		window_close(window);
		if (arrivals->next_file == arrivals->listing->count)
			return 0;
		file = &arrivals->listing->files[arrivals->next_file++];
		window_open(window, file, PG_INT64_MAX);
		arrivals->file_path = CStringGetTextDatum(store_display_path(file->entry.path));
	}
	return len;
}

Datum
csv_spark_lines(PG_FUNCTION_ARGS)
{
	FuncCallContext *call = resume_call(fcinfo, "csv_spark_lines", false);
	Arrivals *arrivals = call->user_fctx;
	MemoryContext caller = MemoryContextSwitchTo(call->multi_call_memory_ctx);
	size_t len = arrivals != NULL ? find_line(arrivals) : 0;

	MemoryContextSwitchTo(caller);
	if (len == 0)
		SRF_RETURN_DONE(call);

	Window *window = &arrivals->window;
	const char *text = arrivals->view.text;
	size_t ending = csv_final_ending(&window->source->settings->dialect, text, len);
	bool nulls[] = {false, false, false};
	Datum values[] = {arrivals->file_path, Int64GetDatum(window->line),
					  CStringGetTextDatum(text_for_server(text, len - ending))};

	window_advance(window, len, 1);
	arrivals->view.text += len;
	arrivals->view.len -= len;
	SRF_RETURN_NEXT(call, HeapTupleGetDatum(heap_form_tuple(call->tuple_desc, values, nulls)));
}
