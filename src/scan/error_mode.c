/*
 * error_mode.c
 *		Applies the table's mode to the malformed records of a batch.
 *
 * Where the outcome must not depend on the query's conditions (which records are dropped, what the
 * corrupt-record column says, whether rejectLimit is passed), every checked column is converted
 * when the batch begins.  Otherwise a value is checked when, and if, the query asks for it.
 *
 * A record that must stop the query does not do so at once: the selection is cut before it, and the
 * error is deferred until the batch ends, so that LIMIT can be satisfied by the rows before it.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "scan/error_mode.h"

#define NO_ROW MAX_BATCH_ROWS

struct ErrorMode
{
	Columns *columns;
	FileSequence *sequence;
	const ReaderRequest *request;
	ParseMode mode;       /* never MODE_UNSET */
	int64 reject_limit;   /* -1 if there is none, or if it is a percentage */
	bool checks_first;    /* all checked columns, before any condition */
	bool spares_rejected; /* Spark's FAILFAST: a record that a condition rejects raises nothing */
	List *checks;
	int64 *filled_in; /* for each column, the last batch for which it was filled */

	/* The current batch */
	const RecordBatch *batch; /* NULL between batches */
	int64 batch_serial;
	Tally *tally;
	Selection selection;
	Fault *faults; /* by row: its first */
	int fault_count;
	Fault *stop_faults; /* by row: why it stops the query, should it pass the conditions */
	bool has_stop_faults;
	Bitmapset **unreadable; /* by row, if spares_rejected: the columns that gave no value */
	Selection undecidable;  /* the rows that the current condition cannot reject */
	bool in_condition;
	int deferred_row; /* NO_ROW if no error is deferred */
	Fault deferred;
	bool deferred_over_limit;
};

static bool
needs_corrupt_column(const ReaderRequest *request)
{
	int column = request->table->corrupt_column;

	return column >= 0 && bms_is_member(column, request->needed);
}

static bool
must_check_first(const ReaderRequest *request)
{
	const Settings *settings = request->table->settings;

	return request->audit || request->table->mode == MODE_DROPMALFORMED ||
		   needs_corrupt_column(request) || settings->reject_limit.count >= 0 ||
		   settings->reject_limit.percent >= 0 ||
		   (!settings->column_pruning && !settings->query_decides_malformed);
}

/* One that is generated from the corrupt-record column has to wait for the outcome of the checks. */
static bool
is_checked_generator(const Table *table, int column)
{
	return table->columns[column].role == COLUMN_GENERATED &&
		   (table->corrupt_column < 0 ||
			!bms_is_member(table->corrupt_column, table->columns[column].inputs));
}

Bitmapset *
error_mode_columns_for(const ReaderRequest *request)
{
	const Table *table = request->table;
	Bitmapset *checked = bms_copy(request->needed);

	/* Spark refuses to read the corrupt-record column alone.  We check every column for it. */
	if (table->settings->query_decides_malformed && !request->audit &&
		!(needs_corrupt_column(request) && bms_num_members(checked) == 1))
		return checked;

	for (int column = 0; must_check_first(request) && column < table->column_count; column++)
	{
		if (table->columns[column].role == COLUMN_DATA || is_checked_generator(table, column))
			checked = bms_add_member(checked, column);
	}
	return columns_with_inputs(table, checked);
}

ErrorMode *
error_mode_create(Columns *columns)
{
	const ReaderRequest *request = columns->sequence->request;
	const Table *table = request->table;
	ErrorMode *error_mode = palloc0(sizeof(ErrorMode));

	error_mode->columns = columns;
	error_mode->sequence = columns->sequence;
	error_mode->request = request;
	error_mode->mode = table->mode == MODE_UNSET ? MODE_FAILFAST : table->mode;
	error_mode->reject_limit = table->settings->reject_limit.count;
	if (request->audit)
	{
		error_mode->mode = MODE_DROPMALFORMED;
		error_mode->reject_limit = -1;
	}
	error_mode->checks_first = must_check_first(request);
	error_mode->spares_rejected =
		error_mode->mode == MODE_FAILFAST && table->settings->query_decides_malformed;
	error_mode->checks = constraints_within(table, error_mode->sequence->checked);
	error_mode->filled_in = palloc0(table->column_count * sizeof(int64));
	error_mode->faults = palloc0(error_mode->sequence->batch_rows * sizeof(Fault));
	error_mode->stop_faults = palloc0(error_mode->sequence->batch_rows * sizeof(Fault));
	error_mode->unreadable = palloc0(error_mode->sequence->batch_rows * sizeof(Bitmapset *));
	error_mode->deferred_row = NO_ROW;
	return error_mode;
}

/* Cuts the selection before the row. */
static void
defer_error(ErrorMode *error_mode, int row, Fault fault)
{
	Selection *selection = &error_mode->selection;

	if (row >= error_mode->deferred_row)
		return;
	error_mode->deferred_row = row;
	error_mode->deferred = fault;
	error_mode->deferred_over_limit = false;
	while (selection->count > 0 && selection->rows[selection->count - 1] >= row)
		selection->count--;
}

static void
stop_if_it_passes(ErrorMode *error_mode, int row, Fault fault)
{
	if (error_mode->stop_faults[row].kind == FAULT_NONE)
		error_mode->stop_faults[row] = fault;
	error_mode->has_stop_faults = true;
}

/* is_returnable: PERMISSIVE may give the row to the query, as it is now. */
static void
find_malformed(ErrorMode *error_mode, int row, Fault fault, bool is_returnable)
{
	if (error_mode->mode == MODE_FAILFAST)
	{
		defer_error(error_mode, row, fault);
		return;
	}
	if (error_mode->faults[row].kind == FAULT_NONE)
	{
		error_mode->faults[row] = fault;
		error_mode->fault_count++;
	}
	if (error_mode->mode == MODE_PERMISSIVE && !is_returnable)
		stop_if_it_passes(error_mode, row, fault);
}

static void
drop_malformed(ErrorMode *error_mode)
{
	Selection *selection = &error_mode->selection;
	int kept = 0;

	if (error_mode->mode != MODE_DROPMALFORMED || error_mode->fault_count == 0)
		return;
	for (int i = 0; i < selection->count; i++)
	{
		selection->rows[kept] = selection->rows[i];
		kept += error_mode->faults[selection->rows[i]].kind == FAULT_NONE;
	}
	selection->count = kept;
}

static void
check_shapes(ErrorMode *error_mode)
{
	for (int i = 0; i < error_mode->batch->fault_count; i++)
	{
		const RecordFault *shape = &error_mode->batch->faults[i];
		Fault fault = {FAULT_SHAPE, .shape = shape};

		if (shape->oddity == CSV_OTHER_WIDTH && !error_mode->sequence->checks_width)
			continue;

		/* Spark tries the conditions before it minds the width. */
		if (error_mode->spares_rejected)
			stop_if_it_passes(error_mode, shape->row, fault);
		else
			find_malformed(error_mode, shape->row, fault, true);
	}
}

static void
fill_corrupt_column(ErrorMode *error_mode, ValueVector *vector)
{
	vector_reset(vector);
	for (int i = 0; i < error_mode->selection.count; i++)
	{
		int row = error_mode->selection.rows[i];
		Datum record = (Datum) 0;

		if (error_mode->faults[row].kind != FAULT_NONE)
		{
			CsvField text = records_text(error_mode->sequence->records, row);

			record = CStringGetTextDatum(text_for_server(text.text, text.len));
		}
		vector_store(vector, row, record, error_mode->faults[row].kind == FAULT_NONE);
	}
}

/* To Spark, a field that a short record lacks is as unreadable as a bad value. */
static void
note_absent_fields(ErrorMode *error_mode, int column)
{
	for (int i = 0; i < error_mode->selection.count; i++)
	{
		int row = error_mode->selection.rows[i];

		if (error_mode->stop_faults[row].kind == FAULT_SHAPE &&
			(error_mode->columns->fields[row].flags & CSV_FIELD_ABSENT))
			error_mode->unreadable[row] = bms_add_member(error_mode->unreadable[row], column);
	}
}

static void
check_values(ErrorMode *error_mode, int column)
{
	const ColumnFiller *filler = &error_mode->columns->fillers[column];
	bool is_returnable =
		!filler->refuses_null || !bms_is_member(column, error_mode->request->needed);
	Fault fault = {filler->generator != NULL ? FAULT_GENERATED : FAULT_VALUE, column};
	ConvertFailure failures[MAX_BATCH_ROWS];
	int count = columns_fill(error_mode->columns, column, error_mode->batch, &error_mode->selection,
							 failures);

	if (error_mode->spares_rejected && error_mode->has_stop_faults &&
		columns_takes_field(error_mode->columns, column))
		note_absent_fields(error_mode, column);
	for (int i = 0; i < count; i++)
	{
		int row = failures[i].row;

		if (error_mode->spares_rejected)
		{
			stop_if_it_passes(error_mode, row, fault);
			error_mode->unreadable[row] = bms_add_member(error_mode->unreadable[row], column);
			continue;
		}

		/* In a record of the wrong shape, the field may well be another column's. */
		if (failures[i].status == CONVERT_MALFORMED || error_mode->faults[row].kind == FAULT_SHAPE)
			find_malformed(error_mode, row, fault, is_returnable);
		else
			defer_error(error_mode, row, (Fault){FAULT_SPELLING, column});
	}
}

static void
check_nulls(ErrorMode *error_mode, int column)
{
	const ValueVector *vector = error_mode->columns->vectors[column];
	bool is_returnable = !bms_is_member(column, error_mode->request->needed);

	for (int i = 0; vector->has_nulls && i < error_mode->selection.count; i++)
	{
		int row = error_mode->selection.rows[i];

		if (vector->nulls[row])
			find_malformed(error_mode, row, (Fault){FAULT_NULL, column}, is_returnable);
	}
}

/* Like a value that cannot be read, one that is refused becomes NULL. */
static void
vet_values(ErrorMode *error_mode, int column)
{
	const ReaderRequest *request = error_mode->request;
	ValueVector *vector = error_mode->columns->vectors[column];

	for (int i = 0; i < error_mode->selection.count; i++)
	{
		int row = error_mode->selection.rows[i];
		const RecordRefusal *refusal = request->vet(request->vet_arg, column, vector, row);

		if (refusal == NULL)
			continue;
		vector_store(vector, row, (Datum) 0, true);
		find_malformed(error_mode, row, (Fault){FAULT_REFUSED, column, .refusal = refusal},
					   !error_mode->columns->fillers[column].refuses_null);
	}
}

/* What is generated from an unreadable value cannot decide a condition either. */
static void
inherit_unreadable(ErrorMode *error_mode, int column, const Bitmapset *inputs)
{
	for (int i = 0; error_mode->has_stop_faults && i < error_mode->selection.count; i++)
	{
		Bitmapset **unreadable = &error_mode->unreadable[error_mode->selection.rows[i]];

		if (bms_overlap(*unreadable, inputs))
			*unreadable = bms_add_member(*unreadable, column);
	}
}

/* Fills the column for the selected rows, unless that is done already. */
static void
check_column(ErrorMode *error_mode, int column)
{
	const Bitmapset *inputs = error_mode->request->table->columns[column].inputs;

	if (error_mode->filled_in[column] == error_mode->batch_serial)
		return;
	error_mode->filled_in[column] = error_mode->batch_serial;

	if (column == error_mode->request->table->corrupt_column)
	{
		fill_corrupt_column(error_mode, error_mode->columns->vectors[column]);
		return;
	}
	if (inputs != NULL)
	{
		for (int input = -1; (input = bms_next_member(inputs, input)) >= 0;)
			check_column(error_mode, input);
		inherit_unreadable(error_mode, column, inputs);
	}
	check_values(error_mode, column);
	if (error_mode->columns->fillers[column].refuses_null)
		check_nulls(error_mode, column);
	if (bms_is_member(column, error_mode->request->vetted))
		vet_values(error_mode, column);
}

static void
defer_first_stop_fault(ErrorMode *error_mode)
{
	for (int i = 0; error_mode->has_stop_faults && i < error_mode->selection.count; i++)
	{
		int row = error_mode->selection.rows[i];

		if (error_mode->stop_faults[row].kind != FAULT_NONE)
			defer_error(error_mode, row, error_mode->stop_faults[row]);
	}
}

void
error_mode_column_for_query(ErrorMode *error_mode, int column)
{
	check_column(error_mode, column);
	if (error_mode->spares_rejected && !error_mode->in_condition)
		defer_first_stop_fault(error_mode);
}

void
error_mode_begin_condition(ErrorMode *error_mode, const Bitmapset *columns)
{
	Selection *selection = &error_mode->selection;
	int kept = 0;

	for (int column = -1; (column = bms_next_member(columns, column)) >= 0;)
		check_column(error_mode, column);
	error_mode->in_condition = true;
	error_mode->undecidable.count = 0;
	if (!error_mode->spares_rejected || !error_mode->has_stop_faults)
		return;

	for (int i = 0; i < selection->count; i++)
	{
		uint16 row = selection->rows[i];

		if (bms_overlap(error_mode->unreadable[row], columns))
			error_mode->undecidable.rows[error_mode->undecidable.count++] = row;
		else
			selection->rows[kept++] = row;
	}
	selection->count = kept;
}

void
error_mode_end_condition(ErrorMode *error_mode)
{
	uint16 *rows = error_mode->selection.rows;
	int kept = error_mode->selection.count;
	int waiting = error_mode->undecidable.count;

	error_mode->in_condition = false;
	error_mode->selection.count += waiting;
	for (int i = error_mode->selection.count - 1; waiting > 0; i--)
	{
		if (kept > 0 && rows[kept - 1] > error_mode->undecidable.rows[waiting - 1])
			rows[i] = rows[--kept];
		else
			rows[i] = error_mode->undecidable.rows[--waiting];
	}
}

static void
check_constraints(ErrorMode *error_mode)
{
	ListCell *cell;

	foreach (cell, error_mode->checks)
	{
		const CheckConstraint *check = lfirst(cell);
		bool is_returnable = !bms_is_subset(check->columns, error_mode->request->needed);
		int column = -1;

		while ((column = bms_next_member(check->columns, column)) >= 0)
			check_column(error_mode, column);

		for (int i = 0; i < error_mode->selection.count; i++)
		{
			int row = error_mode->selection.rows[i];

			if (!constraint_holds(check, error_mode->columns->vectors, row))
				find_malformed(error_mode, row, (Fault){FAULT_CHECK, .check = check},
							   is_returnable);
		}
	}
}

static bool
can_be_malformed(const ErrorMode *error_mode, int column)
{
	const ColumnFiller *filler = &error_mode->columns->fillers[column];

	if (bms_is_member(column, error_mode->request->vetted))
		return filler->generator == NULL;
	return filler->converter != NULL &&
		   (filler->refuses_null || converter_can_fail(filler->converter));
}

/* Counts the malformed records before any deferred error.  One too many for rejectLimit is deferred. */
static void
count_malformed(ErrorMode *error_mode)
{
	const ReaderRequest *request = error_mode->request;
	int first_row = NO_ROW;
	int count = 0;
	int64 excess;

	for (int row = 0; count < error_mode->fault_count &&
					  row < Min(error_mode->deferred_row, error_mode->batch->row_count);
		 row++)
	{
		if (error_mode->faults[row].kind == FAULT_NONE)
			continue;
		count++;
		first_row = Min(first_row, row);
		if (request->on_malformed != NULL)
		{
			MalformedRecord record =
				fault_describe(error_mode->columns, row, error_mode->faults[row]);

			request->on_malformed(request->on_malformed_arg, &record);
		}
	}
	if (count == 0)
		return;

	excess = tally_add(error_mode->tally, count,
					   (int) (error_mode->sequence->file - error_mode->sequence->listing->files),
					   records_line(error_mode->sequence->records, first_row)) -
			 error_mode->reject_limit;
	for (int row = first_row; error_mode->reject_limit >= 0 && excess > 0; row++)
	{
		if (error_mode->faults[row].kind != FAULT_NONE && count-- <= excess)
		{
			defer_error(error_mode, row, error_mode->faults[row]);
			error_mode->deferred_over_limit = true;
			break;
		}
	}
}

Selection *
error_mode_begin_batch(ErrorMode *error_mode, const RecordBatch *batch, Tally *tally)
{
	int column = -1;

	error_mode->batch = batch;
	error_mode->batch_serial++;
	error_mode->tally = error_mode->columns->tally = tally;
	error_mode->selection.count = batch->rows.count;
	memcpy(error_mode->selection.rows, batch->rows.rows, batch->rows.count * sizeof(uint16));

	check_shapes(error_mode);
	if (!error_mode->checks_first)
		return &error_mode->selection;

	drop_malformed(error_mode);
	while ((column = bms_next_member(error_mode->sequence->checked, column)) >= 0)
	{
		if (can_be_malformed(error_mode, column))
			check_column(error_mode, column);
	}

	/* A user's function must not fail the query on a record that is dropped anyway. */
	for (column = -1; (column = bms_next_member(error_mode->sequence->checked, column)) >= 0;)
	{
		if (!is_checked_generator(error_mode->request->table, column))
			continue;
		drop_malformed(error_mode);
		check_column(error_mode, column);
	}
	check_constraints(error_mode);
	drop_malformed(error_mode);
	count_malformed(error_mode);
	return &error_mode->selection;
}

void
error_mode_complete_batch(ErrorMode *error_mode)
{
	int column = -1;

	while ((column = bms_next_member(error_mode->request->needed, column)) >= 0)
		check_column(error_mode, column);
	if (!error_mode->checks_first)
		check_constraints(error_mode);
	defer_first_stop_fault(error_mode);
}

void
error_mode_refuse_row(ErrorMode *error_mode, int row, const RecordRefusal *refusal)
{
	const FileSequence *sequence = error_mode->sequence;
	Fault fault = {FAULT_REFUSED, -1, .refusal = refusal};
	MalformedRecord record = fault_describe(error_mode->columns, row, fault);
	int64 total = tally_add(error_mode->tally, 1, (int) (sequence->file - sequence->listing->files),
							record.line);

	Assert(error_mode->mode == MODE_DROPMALFORMED);
	if (error_mode->reject_limit >= 0 && total > error_mode->reject_limit)
		fault_raise(error_mode->columns, row, fault, true);
	error_mode->request->on_malformed(error_mode->request->on_malformed_arg, &record);
}

static void
forget_batch(ErrorMode *error_mode)
{
	if (error_mode->fault_count > 0)
		memset(error_mode->faults, 0, error_mode->sequence->batch_rows * sizeof(Fault));
	if (error_mode->has_stop_faults)
	{
		memset(error_mode->stop_faults, 0, error_mode->sequence->batch_rows * sizeof(Fault));
		memset(error_mode->unreadable, 0, error_mode->sequence->batch_rows * sizeof(Bitmapset *));
	}
	error_mode->in_condition = false;
	error_mode->fault_count = 0;
	error_mode->has_stop_faults = false;
	error_mode->deferred_row = NO_ROW;
	error_mode->batch = NULL;
}

void
error_mode_end_batch(ErrorMode *error_mode, bool may_raise)
{
	if (error_mode->batch == NULL)
		return;
	if (may_raise && error_mode->deferred_row != NO_ROW)
		fault_raise(error_mode->columns, error_mode->deferred_row, error_mode->deferred,
					error_mode->deferred_over_limit);
	if (!error_mode->checks_first)
		count_malformed(error_mode);
	forget_batch(error_mode);
}
