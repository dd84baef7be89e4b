/*
 * columns.c
 *		Fills the column vectors of a batch: from fields, folders, or facts about the file.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "errors/catch.h"
#include "layout/messages.h"
#include "scan/columns.h"
#include "scan/tuning.h"
#include "values/invariants.h"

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
		if (described->role != COLUMN_DATA)
			continue;
		filler->converter = columns->converters[column] =
			converter_create(described->type, described->typmod, &described->settings->values);
		filler->refuses_null |= !converter_allows_null(filler->converter);
		filler->hides_values =
			!may_see_column(table->settings->table_id, column, sequence->request->viewer_id);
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

/* The value, for the whole of the current file, of a column that takes no field. */
static void
find_constant(Columns *columns, int column)
{
	const FileSequence *sequence = columns->sequence;
	const TableColumn *described = &columns->table->columns[column];
	ColumnFiller *filler = &columns->fillers[column];
	MemoryContext caller = CurrentMemoryContext;
	int partition;

	if (columns->constants_serial != sequence->file_serial)
		MemoryContextReset(columns->constants_context);
	columns->constants_serial = sequence->file_serial;

	MemoryContextSwitchTo(columns->context);
	if (filler->file_column == NULL)
		filler->file_column = file_column_create(columns->table, column);

	MemoryContextSwitchTo(columns->constants_context);
	partition = file_column_partition(described, sequence->file->partitions,
									  sequence->listing->partition_count);
	filler->constant_is_null = true;
	if (partition >= 0)
		filler->constant = file_column_from_partition(
			filler->file_column, &sequence->file->partitions[partition], &filler->constant_is_null);
	else if (file_column_is_metadata(described))
		filler->constant = file_column_from_entry(filler->file_column, &sequence->file->entry,
												  &filler->constant_is_null);
	MemoryContextSwitchTo(caller);
}

static void
fill_constant(ValueVector *vector, int row_count, Datum value, bool isnull)
{
	vector_reset(vector);
	vector_store(vector, 0, value, isnull);

	memset(vector->nulls, isnull, row_count);
	if (vector->kind == VECTOR_DECIMAL)
		memset(vector->scales, vector->scales[0], row_count);
	for (int row = 1; row < row_count; row++)
	{
		if (vector->kind == VECTOR_TEXT)
			vector->texts[row] = vector->texts[0];
		else
			vector->integers[row] = vector->integers[0];
	}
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
			find_constant(columns, column);
		filler->file_serial = columns->sequence->file_serial;
	}

	if (columns_takes_field(columns, column))
		return fill_from_fields(columns, column, batch, selection, failures);
	fill_constant(columns->vectors[column], batch->row_count, filler->constant,
				  filler->constant_is_null);
	return 0;
}
