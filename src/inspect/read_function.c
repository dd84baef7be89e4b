/*
 * read_function.c
 *		csv_spark_read and csv_spark_parse: a table and its files, from a call's arguments alone.
 *
 * The planner replaces most calls by a scan (fdw/plan/function_support.c).  The functions themselves
 * run only where it cannot, and then convert every column of every row.
 */
#include "postgres.h"

#include "foreign/foreign.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "files/pattern.h"
#include "inspect/read_function.h"
#include "layout/other_formats.h"
#include "options/option_lists.h"
#include "scan/call_settings.h"
#include "scan/reader.h"
#include "scan/table_access.h"
#include "scan/validate_settings.h"
#include "store/memory.h"

PG_FUNCTION_INFO_V1(csv_spark_read);
PG_FUNCTION_INFO_V1(csv_spark_read_with_text);
PG_FUNCTION_INFO_V1(csv_spark_read_as_row_type);
PG_FUNCTION_INFO_V1(csv_spark_parse);

/* What messages call the bytes of csv_spark_parse: its argument's name. */
#define CONTENT_NAME "content"

/* The state of a call between two rows. */
typedef struct RowCall
{
	Reader *reader;
	const Table *table;
	const Selection *rows;
	int place;      /* of the next row, among those */
	Datum **datums; /* by column and row, as is the next */
	const bool **nulls;
} RowCall;

/* No right is needed: the options can name no other file. */
static FileSource *
source_of_content(const NullableDatum *arguments)
{
	bytea *content = DatumGetByteaPCopy(arguments[0].value);
	CsvInput bytes = {.text = VARDATA(content), .len = VARSIZE(content) - VARHDRSZ};
	FileSource *source = palloc0(sizeof(FileSource));
	PathPattern *pattern = palloc0(sizeof(PathPattern));
	ReadCall *call = palloc0(sizeof(ReadCall));
	Settings *settings;

	call->function = "csv_spark_parse";
	if (!arguments[1].isnull)
		call->options = options_from_json(DatumGetJsonbP(arguments[1].value));
	settings = validated_settings(options_with_path(call->options, "/" CONTENT_NAME), InvalidOid);
	settings->path = pattern->prefix = CONTENT_NAME;
	settings->call = call;

	/* There is no file name to tell the codec. */
	if (settings->compression == COMPRESSION_BY_EXTENSION)
		settings->compression = compression_by_signature(bytes);

	source->settings = settings;
	source->store = memory_store_create(CONTENT_NAME, bytes.text, bytes.len);
	source->patterns = list_make1(pattern);
	return source;
}

/* A foreign table's columns find and read their fields as they do in that table. */
static List *
column_options_of(TupleDesc row_type)
{
	Oid table_id = get_typ_typrelid(row_type->tdtypeid);
	List *options = NIL;

	if (!OidIsValid(table_id) || !is_our_table(table_id))
		return NIL;
	for (int i = 0; i < row_type->natts; i++)
		options = lappend(options, GetForeignColumnOptions(table_id, (AttrNumber) (i + 1)));
	return options;
}

/* A table's constraints are no part of its row type.  Its generated columns are still computed. */
static TupleDesc
without_constraints(TupleDesc row_type)
{
	TupleDesc copy;

	if (row_type->constr == NULL)
		return row_type;
	copy = CreateTupleDescCopyConstr(row_type);
	copy->constr->num_check = 0;
	for (int i = 0; i < copy->natts; i++)
		TupleDescAttr(copy, i)->attnotnull = false;
	return copy;
}

ReadForm
read_form_of(Oid function)
{
	static const PGFunction entries[] = {[READ_AS_COLUMNS] = csv_spark_read,
										 [READ_WITH_TEXT] = csv_spark_read_with_text,
										 [READ_AS_ROW_TYPE] = csv_spark_read_as_row_type,
										 [READ_CONTENT_ARGUMENT] = csv_spark_parse};
	FmgrInfo info;

	/* Looking up any other function could load its library. */
	if (!OidIsValid(get_func_support(function)))
		return READ_NONE;
	fmgr_info(function, &info);
	for (size_t form = 0; form < lengthof(entries); form++)
		if (entries[form] == info.fn_addr)
			return (ReadForm) form;
	return READ_NONE;
}

Settings *
read_settings(ReadForm form, const NullableDatum *arguments)
{
	NullableDatum converted[3];

	Assert(form != READ_CONTENT_ARGUMENT);
	memcpy(converted, arguments + (form == READ_AS_ROW_TYPE), sizeof(converted));
	if (converted[0].isnull)
		return NULL;
	if (form == READ_WITH_TEXT && !converted[1].isnull)
		converted[1].value =
			DirectFunctionCall1(jsonb_in, CStringGetDatum(TextDatumGetCString(converted[1].value)));
	return settings_of_call("csv_spark_read", converted);
}

Table *
read_table(TupleDesc row_type, const Settings *settings)
{
	return table_create(without_constraints(row_type), settings, column_options_of(row_type));
}

ReadInput
read_input_open(ReadForm form, TupleDesc row_type, const NullableDatum *arguments)
{
	bool has_row_type = form == READ_AS_ROW_TYPE || form == READ_CONTENT_ARGUMENT;
	ReadInput input = {0};
	ReadCall *call;

	/* Without a path or content there are no rows, as in an empty file. */
	if (arguments[has_row_type].isnull)
		input.source =
			source_of_content((NullableDatum[]){{CStringGetTextDatum("")}, {.isnull = true}});
	else if (form == READ_CONTENT_ARGUMENT)
		input.source = source_of_content(arguments + 1);
	else
		input.source = file_source_open(read_settings(form, arguments), GetUserId(), GetUserId());
	call = input.source->settings->call;
	if (has_row_type)
		call->leading = psprintf("NULL::%s%s", format_type_be(row_type->tdtypeid),
								 form == READ_CONTENT_ARGUMENT ? ", " CONTENT_NAME : "");
	input.table = read_table(row_type, input.source->settings);
	return input;
}

static TupleDesc
row_type_of_call(FunctionCallInfo fcinfo, ReadForm form)
{
	TupleDesc row_type;

	if (get_call_result_type(fcinfo, NULL, &row_type) == TYPEFUNC_COMPOSITE)
		return BlessTupleDesc(row_type);
	ereport(
		ERROR, errcode(ERRCODE_DATATYPE_MISMATCH), errmsg("could not tell which columns to read"),
		form == READ_AS_COLUMNS || form == READ_WITH_TEXT
			? errhint("Call the function in FROM, with a list such as AS t(id int, name text).")
			: errhint("Pass a table's row type or a composite type first, as in NULL::orders."));
}

/* Also when the query stops asking for rows, so that it still warns of malformed records. */
static void
end_call(Datum arg)
{
	RowCall *call = (RowCall *) DatumGetPointer(arg);

	reader_end(call->reader);
}

static RowCall *
begin_call(ReadInput input)
{
	RowCall *call = palloc0(sizeof(RowCall));
	ReaderRequest *request = palloc0(sizeof(ReaderRequest));
	int column_count = input.table->column_count;

	request->table = call->table = input.table;
	request->source = input.source;
	request->needed = bms_add_range(NULL, 0, column_count - 1);
	request->viewer_id = GetUserId();
	call->reader = reader_create(request);
	call->datums = palloc0(column_count * sizeof(Datum *));
	call->nulls = palloc0(column_count * sizeof(bool *));
	reader_start(call->reader, files_list(input.source, NULL, NULL), NULL, 0);
	return call;
}

/* Returns false at the end.  Changes the current memory context. */
static bool
load_batch(RowCall *call)
{
	do
	{
		CHECK_FOR_INTERRUPTS();
		if ((call->rows = reader_next_batch(call->reader)) == NULL)
			return false;
		reader_complete_batch(call->reader);
	} while (call->rows->count == 0);

	MemoryContextSwitchTo(reader_batch_context(call->reader));
	for (int column = 0; column < call->table->column_count; column++)
	{
		const ValueVector *vector = reader_column(call->reader, column);

		call->datums[column] =
			palloc((call->rows->rows[call->rows->count - 1] + 1) * sizeof(Datum));
		call->nulls[column] = vector->nulls;
		vector_datums(vector, call->rows, call->datums[column]);
	}
	call->place = 0;
	return true;
}

static Datum
form_row(RowCall *call, TupleDesc row_type)
{
	int row = call->rows->rows[call->place++];
	Datum *values = palloc(row_type->natts * sizeof(Datum));
	bool *nulls = palloc(row_type->natts * sizeof(bool));

	for (int column = 0; column < row_type->natts; column++)
	{
		values[column] = call->datums[column][row];
		nulls[column] = call->nulls[column][row];
	}
	return HeapTupleGetDatum(heap_form_tuple(row_type, values, nulls));
}

static Datum
next_row(FunctionCallInfo fcinfo, ReadForm form)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	MemoryContext caller = CurrentMemoryContext;
	FuncCallContext *state;
	RowCall *call;
	bool has_row;

	if (SRF_IS_FIRSTCALL())
	{
		ReadInput input;

		state = SRF_FIRSTCALL_INIT();
		MemoryContextSwitchTo(state->multi_call_memory_ctx);
		state->tuple_desc = row_type_of_call(fcinfo, form);
		input = read_input_open(form, state->tuple_desc, fcinfo->args);
		state->user_fctx = begin_call(input);
		RegisterExprContextCallback(result->econtext, end_call, PointerGetDatum(state->user_fctx));
	}

	state = SRF_PERCALL_SETUP();
	call = state->user_fctx;
	MemoryContextSwitchTo(state->multi_call_memory_ctx);
	has_row = (call->rows != NULL && call->place < call->rows->count) || load_batch(call);
	MemoryContextSwitchTo(caller);
	if (has_row)
		SRF_RETURN_NEXT(state, form_row(call, state->tuple_desc));

	UnregisterExprContextCallback(result->econtext, end_call, PointerGetDatum(call));
	reader_end(call->reader);
	SRF_RETURN_DONE(state);
}

Datum
csv_spark_read(PG_FUNCTION_ARGS)
{
	return next_row(fcinfo, READ_AS_COLUMNS);
}

Datum
csv_spark_read_with_text(PG_FUNCTION_ARGS)
{
	return next_row(fcinfo, READ_WITH_TEXT);
}

Datum
csv_spark_read_as_row_type(PG_FUNCTION_ARGS)
{
	return next_row(fcinfo, READ_AS_ROW_TYPE);
}

Datum
csv_spark_parse(PG_FUNCTION_ARGS)
{
	return next_row(fcinfo, READ_CONTENT_ARGUMENT);
}
