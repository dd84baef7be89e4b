/*
 * columns.c
 *		Fills the column vectors of a batch: from fields, folders, facts about the file, or other columns.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "errors/catch.h"
#include "errors/survivable.h"
#include "layout/messages.h"
#include "scan/columns.h"
#include "scan/tuning.h"
#include "values/invariants.h"

static bool
hides_values(const ReaderRequest *request, int column)
{
	const Bitmapset *inputs = request->table->columns[column].inputs;

	for (int input = -1; (input = bms_next_member(inputs, input)) >= 0;)
	{
		if (hides_values(request, input))
			return true;
	}
	return !may_see_column(request->table->settings->table_id, column, request->viewer_id);
}

Columns *
columns_create(FileSequence *sequence)
{
	const Table *table = sequence->request->table;
	Columns *columns = palloc0(sizeof(Columns));
	int column = -1;

	columns->table = table;
	columns->sequence = sequence;
	columns->context = CurrentMemoryContext;
	columns->constants_context =
		AllocSetContextCreate(CurrentMemoryContext, "csv_spark_fdw file", ALLOCSET_SMALL_SIZES);
	columns->fillers = palloc0(table->column_count * sizeof(ColumnFiller));
	columns->vectors = palloc0(table->column_count * sizeof(ValueVector *));
	columns->converters = palloc0(table->column_count * sizeof(Converter *));
	columns->fields = palloc(sequence->batch_rows * sizeof(CsvField));

	while ((column = bms_next_member(sequence->checked, column)) >= 0)
	{
		const TableColumn *described = &table->columns[column];
		ColumnFiller *filler = &columns->fillers[column];
		Oid type = OidIsValid(described->type) ? getBaseType(described->type) : BOOLOID;

		columns->vectors[column] = vector_create(type, sequence->batch_rows);
		filler->refuses_null = described->not_null;
		filler->hides_values =
			OidIsValid(described->type) && hides_values(sequence->request, column);
		if (described->role == COLUMN_GENERATED)
			filler->generator = row_expression_create(table, described->generator);
		if (described->role != COLUMN_DATA)
			continue;
		filler->converter = columns->converters[column] =
			converter_create(described->type, described->typmod, &described->settings->values);
		filler->refuses_null |= !converter_allows_null(filler->converter);
	}
	return columns;
}

bool
columns_takes_field(const Columns *columns, int column)
{
	return columns->sequence->binding.fields[column] >= 0;
}

CsvField
columns_field(const Columns *columns, int column, int row)
{
	Selection only_row = {.count = 1, .rows = {(uint16) row}};

	records_fetch(columns->sequence->records, columns->sequence->binding.fields[column], &only_row,
				  columns->fields);
	return columns->fields[row];
}

static void
describe_generation(void *arg)
{
	const Columns *columns = arg;
	int row = columns->generating_row;

	errcontext("%s, generated column \"%s\"",
			   file_place(columns->sequence->file,
						  row < 0 ? 0 : records_line(columns->sequence->records, row)),
			   columns->table->columns[columns->converting].name);
}

/* An expression's messages may quote its inputs, and so are replaced if those are hidden. */
static void
raise_generation_error(Columns *columns, int column, int row, const ErrorData *error)
{
	ErrorContextCallback callback = {error_context_stack, describe_generation, columns};

	columns->converting = column;
	columns->generating_row = row;
	error_context_stack = &callback;
	if (columns->fillers[column].hides_values)
		ereport(ERROR, errcode(error->sqlerrcode), errmsg("could not compute a generated column"));
	ereport(ERROR, errcode(error->sqlerrcode), errmsg_internal("%s", error->message),
			error->detail != NULL ? errdetail_internal("%s", error->detail) : 0,
			error->hint != NULL ? errhint("%s", error->hint) : 0);
}

static void
compute_constant(void *arg)
{
	Columns *columns = arg;
	ColumnFiller *filler = &columns->fillers[columns->converting];

	filler->constant =
		file_column_value(filler->file_column, columns->sequence->file,
						  columns->sequence->listing->partition_count, &filler->constant_is_null);
}

/* Works out what holds for the whole of the current file, for a column that takes no field. */
static void
start_file(Columns *columns, int column)
{
	const FileSequence *sequence = columns->sequence;
	ColumnRole role = columns->table->columns[column].role;
	ColumnFiller *filler = &columns->fillers[column];
	MemoryContext caller = CurrentMemoryContext;
	bool is_known = file_column_is_known(columns->table, column, sequence->file,
										 sequence->listing->partition_count);
	ErrorData *error;

	if (columns->constants_serial != sequence->file_serial)
		MemoryContextReset(columns->constants_context);
	columns->constants_serial = sequence->file_serial;

	MemoryContextSwitchTo(columns->context);
	if (is_known && filler->file_column == NULL)
		filler->file_column = file_column_create(columns->table, column);

	MemoryContextSwitchTo(columns->constants_context);
	filler->is_constant = is_known || role != COLUMN_GENERATED;
	filler->constant_is_null = true;
	columns->converting = column;
	if (role == COLUMN_RESCUED_DATA && sequence->binding.unbound_fields != NIL)
	{
		filler->is_constant = false;
		filler->rescued = rescued_fields_create(sequence->layout, sequence->binding.unbound_fields);
	}
	else if (is_known && role != COLUMN_GENERATED)
		compute_constant(columns);
	else if (is_known && (error = catch_error(compute_constant, columns)) != NULL)
		raise_generation_error(columns, column, -1, error);
	MemoryContextSwitchTo(caller);
}

static ErrorData *
generate_row(const Columns *columns, int column, int row, Datum *value, bool *isnull)
{
	row_expression_set_row(columns->fillers[column].generator, columns->vectors, row);
	return row_expression_try(columns->fillers[column].generator, value, isnull);
}

ErrorData *
columns_generation_error(const Columns *columns, int column, int row)
{
	Datum value;
	bool isnull;

	return generate_row(columns, column, row, &value, &isnull);
}

static int
fill_generated(Columns *columns, int column, const Selection *selection, ConvertFailure *failures)
{
	const Table *table = columns->table;
	int failure_count = 0;

	/* The corrupt-record column is filled only when it is settled which records are malformed. */
	bool may_fail = table->corrupt_column < 0 ||
					!bms_is_member(table->corrupt_column, table->columns[column].inputs);

	vector_reset(columns->vectors[column]);
	for (int i = 0; i < selection->count; i++)
	{
		uint16 row = selection->rows[i];
		Datum value;
		bool isnull;
		ErrorData *error = generate_row(columns, column, row, &value, &isnull);

		if (error != NULL &&
			!(may_fail && error_is_survivable(error, columns->fillers[column].generator->expr)))
			raise_generation_error(columns, column, row, error);
		if (error != NULL)
			failures[failure_count++] = (ConvertFailure){.row = row, .status = CONVERT_MALFORMED};
		vector_store(columns->vectors[column], row, value, isnull);
		CHECK_FOR_INTERRUPTS();
	}
	return failure_count;
}

static void
fill_constant(ValueVector *vector, int row_count, Datum value, bool isnull)
{
	vector_reset(vector);
	vector_store(vector, 0, value, isnull);
	vector_repeat(vector, row_count, vector, 0);
}

static void
fill_lines(Columns *columns, int column, const Selection *selection)
{
	ValueVector *vector = columns->vectors[column];

	vector_reset(vector);
	for (int i = 0; i < selection->count; i++)
	{
		int64 line = records_line(columns->sequence->records, selection->rows[i]);

		vector_store(vector, selection->rows[i],
					 file_column_count(&columns->table->columns[column], line), false);
	}
}

/* Gives its place to whatever a type's input function or a domain's constraint throws. */
static void
describe_conversion(void *arg)
{
	const Columns *columns = arg;
	const ColumnFiller *filler = &columns->fillers[columns->converting];
	int row = converter_current_row(filler->converter);
	const char *value = "";

	if (row < 0)
		return;
	if (!filler->hides_values)
		value =
			psprintf(": \"%s\"", clip_text(columns->fields[row].text, columns->fields[row].len));
	errcontext("%s, column \"%s\"%s",
			   file_place(columns->sequence->file, records_line(columns->sequence->records, row)),
			   columns->table->columns[columns->converting].name, value);
}

typedef struct Conversion
{
	Converter *converter;
	const ConvertInput *input;
	ValueVector *vector;
	ConvertFailure *failures;
	int failure_count;
} Conversion;

static void
run_conversion(void *arg)
{
	Conversion *call = arg;

	call->failure_count =
		convert_fields(call->converter, call->input, call->vector, call->failures);
}

/* The messages of input functions quote the value, so they are replaced. */
static int
convert_discreetly(Converter *converter, const ConvertInput *input, ValueVector *vector,
				   ConvertFailure *failures)
{
	Conversion call = {converter, input, vector, failures};
	ErrorData *error = catch_error(run_conversion, &call);

	if (error != NULL && converter_current_row(converter) < 0)
		ReThrowError(error);
	if (error != NULL)
		ereport(ERROR, errcode(error->sqlerrcode), errmsg("invalid value for the column's type"));
	return call.failure_count;
}

static int
convert_column(Columns *columns, int column, const ConvertInput *input, ConvertFailure *failures)
{
	ColumnFiller *filler = &columns->fillers[column];
	ErrorContextCallback callback = {error_context_stack, describe_conversion, columns};
	int failure_count;

	columns->converting = column;
	error_context_stack = &callback;
	failure_count = (filler->hides_values ? convert_discreetly : convert_fields)(
		filler->converter, input, columns->vectors[column], failures);
	error_context_stack = callback.previous;
	return failure_count;
}

/* True if another process has read another currency first, so that ours is now the fault. */
static bool
adopt_shared_currency(Columns *columns, int column)
{
	AmountsSeen *amounts = converter_amounts(columns->fillers[column].converter);
	Currency own = amounts->currency;

	if (own != NO_CURRENCY)
		amounts->currency = tally_settle_currency(columns->tally, column, own);
	return amounts->currency != own;
}

static int
fill_from_fields(Columns *columns, int column, const RecordBatch *batch, const Selection *selection,
				 ConvertFailure *failures)
{
	ColumnFiller *filler = &columns->fillers[column];
	RecordScan *records = columns->sequence->records;
	int field = columns->sequence->binding.fields[column];
	ConvertInput input = {.fields = columns->fields,
						  .selection = selection,
						  .spelling = filler->spelling,
						  .is_ascii = batch->is_ascii,
						  .may_be_invalid = batch->may_be_invalid,
						  .simd = scan_simd};
	int failure_count;

	records_fetch(records, field, selection, columns->fields);
	failure_count = convert_column(columns, column, &input, failures);
	if (failure_count > 0 && failures[failure_count - 1].status == CONVERT_NEEDS_SPELLING)
	{
		EvidenceColumns all = {columns->table->column_count, columns->sequence->binding.fields,
							   columns->converters};

		input.spelling = filler->spelling = records_settle_spelling(
			records, field, filler->converter, filler->rows_converted, &all);
		failure_count = convert_column(columns, column, &input, failures);
	}
	if (adopt_shared_currency(columns, column))
		failure_count = convert_column(columns, column, &input, failures);
	filler->rows_converted += selection->count;
	return failure_count;
}

int
columns_fill(Columns *columns, int column, const RecordBatch *batch, const Selection *selection,
			 ConvertFailure *failures)
{
	ColumnFiller *filler = &columns->fillers[column];

	Assert(batch->row_count <= columns->vectors[column]->capacity);
	assert_selection(selection, batch->row_count);
	if (columns->table->columns[column].role == COLUMN_LINE)
	{
		fill_lines(columns, column, selection);
		return 0;
	}

	if (filler->file_serial != columns->sequence->file_serial)
	{
		filler->spelling = SPELLING_UNSETTLED;
		filler->rows_converted = 0;
		if (!columns_takes_field(columns, column))
			start_file(columns, column);
		filler->file_serial = columns->sequence->file_serial;
	}

	if (columns_takes_field(columns, column))
		return fill_from_fields(columns, column, batch, selection, failures);
	if (filler->is_constant)
		fill_constant(columns->vectors[column], batch->row_count, filler->constant,
					  filler->constant_is_null);
	else if (filler->generator != NULL)
		return fill_generated(columns, column, selection, failures);
	else
		rescued_data_fill(filler->rescued, columns->sequence->records, selection,
						  columns->vectors[column]);
	return 0;
}
