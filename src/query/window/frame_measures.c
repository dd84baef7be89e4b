/*
 * frame_measures.c
 *		The measures behind a window's aggregates, taken over each row's frame.
 *
 * A running measure gives each row a state of its own, which starts as a copy of the row before's.
 * States last for one batch.  The last row's results are kept as a record, and go into the next batch
 * as a row would.  Either way, rows are added in the window's order, so floats round as the server's.
 */
#include "postgres.h"

#include "query/expression.h"
#include "query/records/record.h"
#include "query/source.h"
#include "query/window/frame_measures.h"

/* The states that follow those of a batch's rows */
#define CARRIED_STATE MAX_BATCH_ROWS
#define EMPTY_STATE (MAX_BATCH_ROWS + 1)
#define STATE_COUNT (MAX_BATCH_ROWS + 2)

struct FrameMeasures
{
	MemoryContext context;
	List *each;
	int first_column;
	Size state_size; /* of all measures together */
	char *states;

	/* By column, from the first measure's on */
	List *inputs;
	ValueVector **results;
	const RecordLayout *layout;
	char *carried; /* NULL before the first batch, and unless they are running */
};

#define state_at(measures, number) ((measures)->states + (Size) (number) * (measures)->state_size)

FrameMeasures *
frame_measures_create(const MeasureSet *set, bool are_running, ExprScope *scope)
{
	FrameMeasures *measures = palloc0(sizeof(FrameMeasures));
	List *types = NIL;
	ListCell *cell;

	measures->context = CurrentMemoryContext;
	measures->each = set->measures;
	foreach (cell, set->measures)
	{
		Measure *measure = lfirst(cell);
		List *own_types = base_types_of(measure->inputs);

		measure_prepare(measure, linitial_oid(own_types));
		measure->is_running = are_running;
		measure->offset = measures->state_size;
		measures->state_size += MAXALIGN(measure->methods->state_size);
		for (int i = 0; i < list_length(own_types); i++)
			measures->inputs =
				lappend(measures->inputs, vector_expr_create(list_nth(measure->inputs, i), scope));
		types = list_concat(types, own_types);
	}
	measures->first_column = set->column_count - list_length(types);
	measures->states = palloc0(STATE_COUNT * measures->state_size);
	if (!are_running || types == NIL)
		return measures;
	measures->layout = record_layout_create(types, 0);
	measures->results = palloc(list_length(types) * sizeof(ValueVector *));
	foreach (cell, types)
		measures->results[foreach_current_index(cell)] =
			vector_create(lfirst_oid(cell), MAX_BATCH_ROWS);
	return measures;
}

static void
restore_carried_state(FrameMeasures *measures, Measure *measure)
{
	int first = measure->first_column - measures->first_column;

	for (int i = first; i < first + measure->methods->column_count; i++)
		records_read(measures->layout, i, &measures->carried, &first_row_only,
					 measures->results[i]);
	measure_add(measure,
				(MeasureInput){.columns = (const ValueVector *const *) measures->results + first,
							   .rows = &first_row_only,
							   .groups = (char *[]){state_at(measures, CARRIED_STATE)},
							   .predecessors = (char *[]){state_at(measures, EMPTY_STATE)}});
}

/* A row with a NULL shares the state of the row before. */
static void
run_measure(FrameMeasures *measures, Measure *measure, const ValueVector *const *inputs,
			const Selection *rows, const uint8 *starts)
{
	char *last = state_at(measures, CARRIED_STATE);
	bool is_ignored[MAX_BATCH_ROWS] = {0};
	char *predecessors[MAX_BATCH_ROWS];
	char *groups[MAX_BATCH_ROWS];

	for (int column = 0; column < measure->methods->column_count; column++)
		for (int i = 0; inputs[column]->has_nulls && i < rows->count; i++)
			is_ignored[rows->rows[i]] |= inputs[column]->nulls[rows->rows[i]];
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];

		predecessors[row] = starts[row] == SPAN_PARTITION ? state_at(measures, EMPTY_STATE) : last;
		groups[row] = last = is_ignored[row] ? predecessors[row] : state_at(measures, row);
	}
	measure_add(measure, (MeasureInput){inputs, rows, groups, NULL, predecessors});
	measure_emit(measure, groups, rows,
				 measures->results + (measure->first_column - measures->first_column));
}

static void
forget_carried(FrameMeasures *measures)
{
	if (measures->carried != NULL)
		record_block_free(measures->carried);
	measures->carried = NULL;
}

void
frame_measures_compute(FrameMeasures *measures, const Batch *input, const Selection *rows,
					   const uint8 *starts, const ValueVector **columns)
{
	const ValueVector **own = columns + measures->first_column;
	ListCell *cell;

	foreach (cell, measures->inputs)
		own[foreach_current_index(cell)] = vector_expr_evaluate(lfirst(cell), input, rows);
	if (measures->results == NULL)
		return;

	memset(state_at(measures, CARRIED_STATE), 0, measures->state_size);
	foreach (cell, measures->each)
	{
		Measure *measure = lfirst(cell);

		measure->context = CurrentMemoryContext;
		if (measures->carried != NULL)
			restore_carried_state(measures, measure);
		run_measure(measures, measure, columns + measure->first_column, rows, starts);
	}
	memcpy(own, measures->results, list_length(measures->inputs) * sizeof(ValueVector *));
	forget_carried(measures);
	measures->carried =
		record_of_row(measures->layout, own, rows->rows[rows->count - 1], measures->context);
}

void
frame_measures_slide(FrameMeasures *measures, RowBuffer *buffer, Frame frame, const Selection *rows,
					 const Bitmapset *columns, ValueVector *const *vectors)
{
	const RowSpans *spans = row_buffer_spans(buffer);
	int64 positions[MAX_BATCH_ROWS];
	char *groups[MAX_BATCH_ROWS];
	List *wanted = NIL;
	ListCell *cell;

	foreach (cell, measures->each)
		if (bms_is_member(((Measure *) lfirst(cell))->first_column, columns))
		{
			((Measure *) lfirst(cell))->context = CurrentMemoryContext;
			wanted = lappend(wanted, lfirst(cell));
		}
	memset(measures->states, 0, (rows->rows[rows->count - 1] + 1) * measures->state_size);
	for (int i = 0; i < rows->count; i++)
		groups[rows->rows[i]] = state_at(measures, rows->rows[i]);

	for (int64 offset = frame.start.offset; offset <= frame.end.offset; offset++)
	{
		Selection inside;
		int kept = 0;

		for (int i = 0, count = rows->count; i < count; i++)
		{
			int row = rows->rows[i];
			int64 position = positions[row] = spans->starts[SPAN_ROW][row] + offset;

			inside.rows[kept] = row;
			kept += (position >= spans->starts[SPAN_PARTITION][row]) &
					(position < spans->ends[SPAN_PARTITION][row]);
		}
		inside.count = kept;
		row_buffer_read(buffer, positions, &inside, columns, vectors);
		foreach (cell, wanted)
			measure_add(lfirst(cell), (MeasureInput){(const ValueVector *const *) vectors +
														 ((Measure *) lfirst(cell))->first_column,
													 &inside, groups});
	}
	foreach (cell, wanted)
		measure_emit(lfirst(cell), groups, rows,
					 vectors + ((Measure *) lfirst(cell))->first_column);
}

Bitmapset *
frame_measures_widen(const MeasureSet *set, Bitmapset *columns)
{
	ListCell *cell;

	foreach (cell, set->measures)
	{
		const Measure *measure = lfirst(cell);
		Bitmapset *own = bms_add_range(NULL, measure->first_column,
									   measure->first_column + measure->methods->column_count - 1);

		if (bms_overlap(own, columns))
			columns = bms_join(columns, own);
	}
	return columns;
}

void
frame_measures_reset(FrameMeasures *measures)
{
	ListCell *cell;

	forget_carried(measures);
	foreach (cell, measures->inputs)
		vector_expr_restart(lfirst(cell));
}
