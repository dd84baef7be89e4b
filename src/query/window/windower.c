/*
 * windower.c
 *		The operator for the functions of one window.
 *
 * On their way into a buffer, rows are told from the row before, and given their running measures.
 * A batch comes out again once the buffer has all that its frames reach.  Each column of it is then
 * read from one row of the frame, or follows from where the row stands.
 */
#include "postgres.h"

#include "query/expression.h"
#include "query/records/keys.h"
#include "query/selection.h"
#include "query/window/frame_measures.h"
#include "query/window/windower.h"
#include "query/window/window_call.h"

/* An expression over the buffer's columns. */
typedef struct BufferedExpr
{
	VectorExpr *expr;
	Bitmapset *columns;
	ValueVector **vectors; /* by column; the result may be one of them */
} BufferedExpr;

typedef struct WindowColumn
{
	WindowCall call;
	BufferedExpr value;
	BufferedExpr otherwise;
} WindowColumn;

typedef struct Windower
{
	Source source;
	Source *input;
	WindowColumn *columns;
	FrameMeasures *measures;
	RowBuffer *buffer;
	Bitmapset *input_columns; /* that are needed */
	const ValueVector **incoming;

	Keys *keys[SPAN_COUNT]; /* in which the rows of a span agree; NULL if no call cares */
	const RecordLayout *key_layout;
	char *last_keys; /* a record; NULL before the first row */

	bool has_input_ended;
	Selection rows;
} Windower;

/* Sets starts[row] to the widest span that the row is the first of. */
static void
find_starts(Windower *window, const ValueVector *const *columns, const Selection *rows,
			uint8 *starts)
{
	char *records[MAX_BATCH_ROWS];
	char *previous[MAX_BATCH_ROWS];
	bool is_first = window->last_keys == NULL;
	Selection alike;
	Selection others;

	records_pack(window->key_layout, columns, rows, &(Size){0}, records);
	previous[rows->rows[0]] = is_first ? records[rows->rows[0]] : window->last_keys;
	for (int i = 1, count = rows->count; i < count; i++)
		previous[rows->rows[i]] = records[rows->rows[i - 1]];

	memset(starts, SPAN_ROW, MAX_BATCH_ROWS);
	copy_selection(&alike, rows);
	for (SpanKind span = SPAN_PARTITION; span > SPAN_ROW && window->keys[span] != NULL; span--)
	{
		keys_match(window->keys[span], columns, window->key_layout, previous, &alike, &others);
		for (int i = 0; i < others.count; i++)
			starts[others.rows[i]] = span;
	}

	if (is_first)
		starts[rows->rows[0]] = SPAN_PARTITION;
	else
		record_block_free(window->last_keys);
	window->last_keys = record_of_row(window->key_layout, columns, rows->rows[rows->count - 1],
									  window->source.context);
}

static void
take_input_batch(Windower *window)
{
	Source *input = window->input;
	const Batch *batch = source_fill(input, window->input_columns);
	MemoryContext caller = MemoryContextSwitchTo(batch->memory);
	uint8 starts[MAX_BATCH_ROWS];

	memcpy(window->incoming, batch->columns, list_length(input->types) * sizeof(ValueVector *));
	find_starts(window, batch->columns, input->rows, starts);
	frame_measures_compute(window->measures, batch, input->rows, starts, window->incoming);
	row_buffer_add(window->buffer, window->incoming, input->rows, starts);
	MemoryContextSwitchTo(caller);
}

static Selection *
next_rows(Source *source)
{
	Windower *window = (Windower *) source;
	int count;

	while (!window->has_input_ended && row_buffer_needs_rows(window->buffer))
	{
		window->has_input_ended = source_next(window->input) == NULL;
		if (!window->has_input_ended)
			take_input_batch(window);
	}
	count = row_buffer_advance(window->buffer);
	return count > 0 ? select_first_rows(&window->rows, count) : NULL;
}

static const ValueVector *
evaluate(const BufferedExpr *value, const Selection *rows)
{
	Batch batch = {(const ValueVector **) value->vectors, CurrentMemoryContext};

	return vector_expr_evaluate(value->expr, &batch, rows);
}

static const ValueVector *
evaluate_at(Windower *window, const BufferedExpr *value, const int64 *positions,
			const Selection *rows)
{
	row_buffer_read(window->buffer, positions, rows, value->columns, value->vectors);
	return evaluate(value, rows);
}

/* Which row of its frame each row of a batch takes its value from. */
typedef struct FramePicks
{
	int64 positions[MAX_BATCH_ROWS];
	Selection found;
	Selection missing;
	Selection leaders; /* of those found, the first with each position */
	uint16 leader_of[MAX_BATCH_ROWS];
} FramePicks;

static void
pick_rows(WindowCall call, const RowSpans *spans, const Selection *rows, FramePicks *picks)
{
	int found = 0;
	int leaders = 0;
	int64 last = -1;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		int64 start = frame_start(call.frame, spans, row);
		int64 end = frame_end(call.frame, spans, row);
		int64 position = call.method == CALL_LAST_ROW ? end - 1 : start + call.n - 1;
		bool is_found = (position >= start) & (position < end);

		picks->positions[row] = position;
		picks->found.rows[found] = picks->missing.rows[i - found] = row;
		found += is_found;
		picks->leaders.rows[leaders] = row;
		leaders += is_found & (position != last);
		picks->leader_of[row] = picks->leaders.rows[Max(leaders - 1, 0)];
		last = is_found ? position : last;
	}
	picks->found.count = found;
	picks->missing.count = rows->count - found;
	picks->leaders.count = leaders;
}

/* An aggregate of a whole partition is so finished once a batch, and not for each row. */
static const ValueVector *
value_from_frame(Windower *window, const WindowColumn *column, ValueVector *out)
{
	const RowSpans *spans = row_buffer_spans(window->buffer);
	const Selection *rows = window->source.rows;
	const ValueVector *values;
	FramePicks picks;

	pick_rows(column->call, spans, rows, &picks);
	out->has_nulls = false;
	if (picks.found.count > 0)
	{
		values = evaluate_at(window, &column->value, picks.positions, &picks.leaders);
		if (picks.leaders.count == rows->count)
			return values;
		vector_gather(out, values, picks.leader_of, &picks.found);
	}
	if (picks.missing.count > 0)
	{
		values = evaluate_at(window, &column->otherwise, spans->starts[SPAN_ROW], &picks.missing);
		vector_copy_rows(out, values, &picks.missing);
		out->has_nulls |= values->has_nulls;
		if (out->kind == VECTOR_DECIMAL)
			out->common_scale = vector_common_scale(out, rows);
	}
	return out;
}

static const ValueVector *
window_column(Source *source, int number)
{
	Windower *window = (Windower *) source;
	const WindowColumn *column = &window->columns[number];
	const RowSpans *spans = row_buffer_spans(window->buffer);

	if (!OidIsValid(column->call.function))
		return evaluate_at(window, &column->value, spans->starts[SPAN_ROW], source->rows);
	if (column->call.method == CALL_NUMBERS)
	{
		window_call_number(&column->call, spans, source->rows, source_vector(source, number));
		return source_vector(source, number);
	}
	if (column->call.method != CALL_SLIDING)
		return value_from_frame(window, column, source_vector(source, number));
	frame_measures_slide(window->measures, window->buffer, column->call.frame, source->rows,
						 column->value.columns, column->value.vectors);
	return evaluate(&column->value, source->rows);
}

static void
reset_windower(Source *source)
{
	Windower *window = (Windower *) source;

	for (int i = 0; i < list_length(source->types); i++)
	{
		if (window->columns[i].value.expr != NULL)
			vector_expr_restart(window->columns[i].value.expr);
		if (window->columns[i].otherwise.expr != NULL)
			vector_expr_restart(window->columns[i].otherwise.expr);
	}
	if (window->last_keys != NULL)
		record_block_free(window->last_keys);
	window->last_keys = NULL;
	window->has_input_ended = false;
	frame_measures_reset(window->measures);
	row_buffer_reset(window->buffer);
	source_reset(window->input);
}

static BufferedExpr
prepare_expr(Expr *expr, const MeasureSet *set, List *types, ExprScope *scope)
{
	BufferedExpr value = {0};

	if (expr == NULL)
		return value;
	value.expr = vector_expr_create(expr, scope);
	value.columns = frame_measures_widen(set, columns_of((Node *) expr));
	value.vectors = palloc0(list_length(types) * sizeof(ValueVector *));
	for (int column = -1; (column = bms_next_member(value.columns, column)) >= 0;)
		value.vectors[column] = vector_create(list_nth_oid(types, column), MAX_BATCH_ROWS);
	return value;
}

static void
prepare_keys(Windower *window, const WindowPlan *plan, bool tells_peers)
{
	List *types = window->input->types;
	List *operators =
		list_truncate(list_copy(plan->operators), list_length(plan->clause->partitionClause));

	window->keys[SPAN_PARTITION] = keys_create(operators, plan->collations, types, types);
	if (tells_peers)
	{
		operators = plan->operators;
		window->keys[SPAN_PEERS] = keys_create(operators, plan->collations, types, types);
	}
	window->key_layout =
		record_layout_create(list_truncate(list_copy(types), list_length(operators)), 0);
	window->input_columns = bms_add_range(window->input_columns, 0, list_length(operators) - 1);
}

Source *
windower_create(Source *input, const WindowPlan *plan, Workspace *workspace, ExprScope *scope)
{
	static const SourceMethods methods = {next_rows, window_column, NULL, reset_windower};
	Windower *window = palloc0(sizeof(Windower));
	MeasureSet set = {.column_count = list_length(input->types)};
	List *types = list_copy(input->types);
	Bitmapset *buffered = NULL;
	Frame reach = {0};
	bool tells_peers = false;
	ListCell *cell;

	source_init(&window->source, &methods, base_types_of(plan->outputs));
	window->input = input;
	window->columns = palloc(list_length(plan->outputs) * sizeof(WindowColumn));
	foreach (cell, plan->outputs)
	{
		WindowCall *call = &window->columns[foreach_current_index(cell)].call;

		if (!window_call_describe(lfirst(cell), plan->clause, &set, call))
			elog(ERROR, "unsupported window function %u", call->function);
		reach = frame_union(reach, window_call_reach(call));
		tells_peers |= call->frame.start.span == SPAN_PEERS || call->frame.end.span == SPAN_PEERS;
	}
	foreach (cell, set.measures)
	{
		List *inputs = ((Measure *) lfirst(cell))->inputs;

		types = list_concat(types, base_types_of(inputs));
		window->input_columns = bms_join(window->input_columns, columns_of((Node *) inputs));
	}
	for (int i = 0; i < list_length(plan->outputs); i++)
	{
		WindowColumn *column = &window->columns[i];

		column->value = prepare_expr(column->call.value, &set, types, scope);
		column->otherwise = prepare_expr(column->call.otherwise, &set, types, scope);
		buffered = bms_union(buffered, bms_union(column->value.columns, column->otherwise.columns));
	}
	window->input_columns =
		bms_join(window->input_columns,
				 bms_intersect(buffered, bms_add_range(NULL, 0, list_length(input->types) - 1)));
	prepare_keys(window, plan, tells_peers);

	window->incoming = palloc(list_length(types) * sizeof(ValueVector *));
	window->measures = frame_measures_create(
		&set, plan->clause->frameOptions & FRAMEOPTION_START_UNBOUNDED_PRECEDING, scope);
	window->buffer = row_buffer_create(types, buffered, reach, workspace);
	return &window->source;
}
