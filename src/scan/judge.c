/*
 * judge.c
 *		Applies the table's mode to the malformed records of a batch.
 *
 * Where the outcome must not depend on the query's conditions (which records are dropped, what the
 * corrupt-record column says, whether rejectLimit is passed), every judged column is converted when
 * the batch begins.  Otherwise a value is judged when, and if, the query asks for it.
 *
 * A record that must stop the query does not do so at once: the selection is cut before it, and the
 * error is held until the batch ends, so that LIMIT can be satisfied by the rows before it.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "scan/judge.h"

#define NO_ROW MAX_BATCH_ROWS

struct Judge
{
	Columns *columns;
	Feed *feed;
	const ReaderRequest *request;
	ParseMode mode;       /* never MODE_UNSET */
	int64 reject_limit;   /* -1 if there is none */
	bool judges_first;    /* all judged columns, before any condition */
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
	Fault *bars; /* by row: why it stops the query, should it pass the conditions */
	bool has_bars;
	Bitmapset **unreadable; /* by row, if spares_rejected: the columns that gave no value */
	Selection set_aside;    /* the rows that the current condition cannot reject */
	bool in_condition;
	int held_row; /* NO_ROW if no error is held */
	Fault held;
	bool held_over_limit;
};

static bool
needs_corrupt_column(const ReaderRequest *request)
{
	int column = request->table->corrupt_column;

	return column >= 0 && bms_is_member(column, request->needed);
}

static bool
must_judge_first(const ReaderRequest *request)
{
	const Settings *settings = request->table->settings;

	return request->audit || request->table->mode == MODE_DROPMALFORMED ||
		   needs_corrupt_column(request) || settings->reject_limit >= 0 ||
		   (!settings->column_pruning && !settings->query_decides_malformed);
}

Bitmapset *
judge_columns_for(const ReaderRequest *request)
{
	const Table *table = request->table;
	Bitmapset *judged = bms_copy(request->needed);

	/* Spark refuses to read the corrupt-record column alone.  We judge every column for it. */
	if (table->settings->query_decides_malformed && !request->audit &&
		!(needs_corrupt_column(request) && bms_num_members(judged) == 1))
		return judged;

	for (int column = 0; must_judge_first(request) && column < table->column_count; column++)
	{
		if (table->columns[column].role == COLUMN_DATA)
			judged = bms_add_member(judged, column);
	}
	return judged;
}

Judge *
judge_create(Columns *columns)
{
	const ReaderRequest *request = columns->feed->request;
	const Table *table = request->table;
	Judge *judge = palloc0(sizeof(Judge));

	judge->columns = columns;
	judge->feed = columns->feed;
	judge->request = request;
	judge->mode = table->mode == MODE_UNSET ? MODE_FAILFAST : table->mode;
	judge->reject_limit = table->settings->reject_limit;
	if (request->audit)
	{
		judge->mode = MODE_DROPMALFORMED;
		judge->reject_limit = -1;
	}
	judge->judges_first = must_judge_first(request);
	judge->spares_rejected =
		judge->mode == MODE_FAILFAST && table->settings->query_decides_malformed;
	judge->checks = constraints_within(table, judge->feed->judged);
	judge->filled_in = palloc0(table->column_count * sizeof(int64));
	judge->faults = palloc0(judge->feed->batch_rows * sizeof(Fault));
	judge->bars = palloc0(judge->feed->batch_rows * sizeof(Fault));
	judge->unreadable = palloc0(judge->feed->batch_rows * sizeof(Bitmapset *));
	judge->held_row = NO_ROW;
	return judge;
}

/* Cuts the selection before the row. */
static void
hold(Judge *judge, int row, Fault fault)
{
	Selection *selection = &judge->selection;

	if (row >= judge->held_row)
		return;
	judge->held_row = row;
	judge->held = fault;
	judge->held_over_limit = false;
	while (selection->count > 0 && selection->rows[selection->count - 1] >= row)
		selection->count--;
}

static void
bar(Judge *judge, int row, Fault fault)
{
	if (judge->bars[row].kind == FAULT_NONE)
		judge->bars[row] = fault;
	judge->has_bars = true;
}

/* is_returnable: PERMISSIVE may give the row to the query, as it is now. */
static void
find_malformed(Judge *judge, int row, Fault fault, bool is_returnable)
{
	if (judge->mode == MODE_FAILFAST)
	{
		hold(judge, row, fault);
		return;
	}
	if (judge->faults[row].kind == FAULT_NONE)
	{
		judge->faults[row] = fault;
		judge->fault_count++;
	}
	if (judge->mode == MODE_PERMISSIVE && !is_returnable)
		bar(judge, row, fault);
}

static void
drop_malformed(Judge *judge)
{
	Selection *selection = &judge->selection;
	int kept = 0;

	if (judge->mode != MODE_DROPMALFORMED || judge->fault_count == 0)
		return;
	for (int i = 0; i < selection->count; i++)
	{
		selection->rows[kept] = selection->rows[i];
		kept += judge->faults[selection->rows[i]].kind == FAULT_NONE;
	}
	selection->count = kept;
}

static void
judge_shapes(Judge *judge)
{
	for (int i = 0; i < judge->batch->fault_count; i++)
	{
		const RecordFault *shape = &judge->batch->faults[i];
		Fault fault = {FAULT_SHAPE, .shape = shape};

		if (shape->oddity == CSV_OTHER_WIDTH && !judge->feed->checks_width)
			continue;

		/* Spark tries the conditions before it minds the width. */
		if (judge->spares_rejected)
			bar(judge, shape->row, fault);
		else
			find_malformed(judge, shape->row, fault, true);
	}
}

static void
fill_corrupt_column(Judge *judge, ValueVector *vector)
{
	vector_reset(vector);
	for (int i = 0; i < judge->selection.count; i++)
	{
		int row = judge->selection.rows[i];
		Datum record = (Datum) 0;

		if (judge->faults[row].kind != FAULT_NONE)
		{
			CsvField text = records_text(judge->feed->records, row);

			record = CStringGetTextDatum(text_for_server(text.text, text.len));
		}
		vector_store(vector, row, record, judge->faults[row].kind == FAULT_NONE);
	}
}

/* To Spark, a field that a short record lacks is as unreadable as a bad value. */
static void
note_absent_fields(Judge *judge, int column)
{
	for (int i = 0; i < judge->selection.count; i++)
	{
		int row = judge->selection.rows[i];

		if (judge->bars[row].kind == FAULT_SHAPE &&
			(judge->columns->fields[row].flags & CSV_FIELD_ABSENT))
			judge->unreadable[row] = bms_add_member(judge->unreadable[row], column);
	}
}

static void
judge_values(Judge *judge, int column)
{
	const ColumnFiller *filler = &judge->columns->fillers[column];
	bool is_returnable = !filler->refuses_null || !bms_is_member(column, judge->request->needed);
	ConvertFailure failures[MAX_BATCH_ROWS];
	int count = columns_fill(judge->columns, column, judge->batch, &judge->selection, failures);

	if (judge->spares_rejected && judge->has_bars && columns_takes_field(judge->columns, column))
		note_absent_fields(judge, column);
	for (int i = 0; i < count; i++)
	{
		int row = failures[i].row;

		if (judge->spares_rejected)
		{
			bar(judge, row, (Fault){FAULT_VALUE, column});
			judge->unreadable[row] = bms_add_member(judge->unreadable[row], column);
			continue;
		}

		/* In a record of the wrong shape, the field may well be another column's. */
		if (failures[i].status == CONVERT_MALFORMED || judge->faults[row].kind == FAULT_SHAPE)
			find_malformed(judge, row, (Fault){FAULT_VALUE, column}, is_returnable);
		else
			hold(judge, row, (Fault){FAULT_SPELLING, column});
	}
}

static void
judge_nulls(Judge *judge, int column)
{
	const ValueVector *vector = judge->columns->vectors[column];
	bool is_returnable = !bms_is_member(column, judge->request->needed);

	for (int i = 0; vector->has_nulls && i < judge->selection.count; i++)
	{
		int row = judge->selection.rows[i];

		if (vector->nulls[row])
			find_malformed(judge, row, (Fault){FAULT_NULL, column}, is_returnable);
	}
}

/* Fills the column for the selected rows, unless that is done already. */
static void
judge_column(Judge *judge, int column)
{
	if (judge->filled_in[column] == judge->batch_serial)
		return;
	judge->filled_in[column] = judge->batch_serial;

	if (column == judge->request->table->corrupt_column)
	{
		fill_corrupt_column(judge, judge->columns->vectors[column]);
		return;
	}
	judge_values(judge, column);
	if (judge->columns->fillers[column].refuses_null)
		judge_nulls(judge, column);
}

static void
hold_barred(Judge *judge)
{
	for (int i = 0; judge->has_bars && i < judge->selection.count; i++)
	{
		int row = judge->selection.rows[i];

		if (judge->bars[row].kind != FAULT_NONE)
			hold(judge, row, judge->bars[row]);
	}
}

void
judge_column_for_query(Judge *judge, int column)
{
	judge_column(judge, column);
	if (judge->spares_rejected && !judge->in_condition)
		hold_barred(judge);
}

void
judge_begin_condition(Judge *judge, const Bitmapset *columns)
{
	Selection *selection = &judge->selection;
	int kept = 0;

	for (int column = -1; (column = bms_next_member(columns, column)) >= 0;)
		judge_column(judge, column);
	judge->in_condition = true;
	judge->set_aside.count = 0;
	if (!judge->spares_rejected || !judge->has_bars)
		return;

	for (int i = 0; i < selection->count; i++)
	{
		uint16 row = selection->rows[i];

		if (bms_overlap(judge->unreadable[row], columns))
			judge->set_aside.rows[judge->set_aside.count++] = row;
		else
			selection->rows[kept++] = row;
	}
	selection->count = kept;
}

void
judge_end_condition(Judge *judge)
{
	uint16 *rows = judge->selection.rows;
	int kept = judge->selection.count;
	int aside = judge->set_aside.count;

	judge->in_condition = false;
	judge->selection.count += aside;
	for (int i = judge->selection.count - 1; aside > 0; i--)
	{
		if (kept > 0 && rows[kept - 1] > judge->set_aside.rows[aside - 1])
			rows[i] = rows[--kept];
		else
			rows[i] = judge->set_aside.rows[--aside];
	}
}

static void
judge_checks(Judge *judge)
{
	ListCell *cell;

	foreach (cell, judge->checks)
	{
		const CheckConstraint *check = lfirst(cell);
		bool is_returnable = !bms_is_subset(check->columns, judge->request->needed);
		int column = -1;

		while ((column = bms_next_member(check->columns, column)) >= 0)
			judge_column(judge, column);

		for (int i = 0; i < judge->selection.count; i++)
		{
			int row = judge->selection.rows[i];

			if (!constraint_holds(check, judge->columns->vectors, row))
				find_malformed(judge, row, (Fault){FAULT_CHECK, .check = check}, is_returnable);
		}
	}
}

static bool
can_be_malformed(const Judge *judge, int column)
{
	const ColumnFiller *filler = &judge->columns->fillers[column];

	return filler->converter != NULL &&
		   (filler->refuses_null || converter_can_fail(filler->converter));
}

/* Counts the malformed records before any held error.  One too many for rejectLimit is held. */
static void
count_malformed(Judge *judge)
{
	const ReaderRequest *request = judge->request;
	int first_row = NO_ROW;
	int count = 0;
	int64 excess;

	for (int row = 0;
		 count < judge->fault_count && row < Min(judge->held_row, judge->batch->row_count); row++)
	{
		if (judge->faults[row].kind == FAULT_NONE)
			continue;
		count++;
		first_row = Min(first_row, row);
		if (request->on_malformed != NULL)
		{
			MalformedRecord record = fault_describe(judge->columns, row, judge->faults[row]);

			request->on_malformed(request->on_malformed_arg, &record);
		}
	}
	if (count == 0)
		return;

	excess = tally_add(judge->tally, count, (int) (judge->feed->file - judge->feed->listing->files),
					   records_line(judge->feed->records, first_row)) -
			 judge->reject_limit;
	for (int row = first_row; judge->reject_limit >= 0 && excess > 0; row++)
	{
		if (judge->faults[row].kind != FAULT_NONE && count-- <= excess)
		{
			hold(judge, row, judge->faults[row]);
			judge->held_over_limit = true;
			break;
		}
	}
}

Selection *
judge_begin_batch(Judge *judge, const RecordBatch *batch, Tally *tally)
{
	int column = -1;

	judge->batch = batch;
	judge->batch_serial++;
	judge->tally = tally;
	judge->selection.count = batch->rows.count;
	memcpy(judge->selection.rows, batch->rows.rows, batch->rows.count * sizeof(uint16));

	judge_shapes(judge);
	if (!judge->judges_first)
		return &judge->selection;

	drop_malformed(judge);
	while ((column = bms_next_member(judge->feed->judged, column)) >= 0)
	{
		if (can_be_malformed(judge, column))
			judge_column(judge, column);
	}
	judge_checks(judge);
	drop_malformed(judge);
	count_malformed(judge);
	return &judge->selection;
}

void
judge_complete_batch(Judge *judge)
{
	int column = -1;

	while ((column = bms_next_member(judge->request->needed, column)) >= 0)
		judge_column(judge, column);
	if (!judge->judges_first)
		judge_checks(judge);
	hold_barred(judge);
}

static void
forget_batch(Judge *judge)
{
	if (judge->fault_count > 0)
		memset(judge->faults, 0, judge->feed->batch_rows * sizeof(Fault));
	if (judge->has_bars)
	{
		memset(judge->bars, 0, judge->feed->batch_rows * sizeof(Fault));
		memset(judge->unreadable, 0, judge->feed->batch_rows * sizeof(Bitmapset *));
	}
	judge->in_condition = false;
	judge->fault_count = 0;
	judge->has_bars = false;
	judge->held_row = NO_ROW;
	judge->batch = NULL;
}

void
judge_end_batch(Judge *judge, bool may_raise)
{
	if (judge->batch == NULL)
		return;
	if (may_raise && judge->held_row != NO_ROW)
		fault_raise(judge->columns, judge->held_row, judge->held, judge->held_over_limit);
	if (!judge->judges_first)
		count_malformed(judge);
	forget_batch(judge);
}
