/*
 * measurer.c
 *		The reducer that makes one row of measures for each key.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "query/group/measurer.h"
#include "query/selection.h"

typedef struct Measurer
{
	Reducer reducer;
	Measure *measures;
	int measure_count;
	bool is_repeating; /* the rows come again, only for the measures that asked for them */

	GroupCursor cursor;
	Selection rows;
	char *groups[MAX_BATCH_ROWS];
} Measurer;

static void
add_rows(Reducer *reducer, const ValueVector *const *columns, const uint64 *hashes, Selection *rows)
{
	Measurer *measurer = (Measurer *) reducer;
	bool has_keys = keys_count(reducer->keys) > 0;
	char **groups = measurer->groups;

	groups_find(reducer->table, columns, hashes, has_keys ? rows : &first_row_only, groups);
	reducer->promised_size = 0;
	for (int i = 0; i < measurer->measure_count; i++)
	{
		Measure *measure = &measurer->measures[i];

		if (measurer->is_repeating && measure->methods->end_pass == NULL)
			continue;
		measure->context = reducer->memory;
		measure->has_all_rows = reducer->has_all_rows;
		measure_add(measure, (MeasureInput){columns + measure->first_column, rows,
											has_keys ? groups : NULL, groups[0]});
		reducer->promised_size += measure->promised_size;
	}
}

static bool
end_pass(Reducer *reducer, Size memory)
{
	Measurer *measurer = (Measurer *) reducer;
	int sharers = 0;
	bool needs_more = false;

	for (int i = 0; i < measurer->measure_count; i++)
		sharers += measurer->measures[i].methods->end_pass != NULL;
	memory -=
		Min(memory, groups_count(reducer->table) * reducer->layout->width + reducer->promised_size);
	for (int i = 0; i < measurer->measure_count; i++)
	{
		Measure *measure = &measurer->measures[i];
		GroupCursor cursor = {0};
		int count;

		while (measure->methods->end_pass &&
			   (count = groups_walk(reducer->table, &cursor, measurer->groups)) > 0)
		{
			CHECK_FOR_INTERRUPTS();
			for (int row = 0; row < count; row++)
				needs_more |= measure->methods->end_pass(
					measure, measurer->groups[row] + measure->offset, memory / sharers);
		}
	}
	measurer->is_repeating = true;
	return needs_more;
}

static Selection *
next_groups(Source *source)
{
	Measurer *measurer = (Measurer *) source;
	int count = groups_walk(measurer->reducer.table, &measurer->cursor, measurer->groups);

	return count > 0 ? select_first_rows(&measurer->rows, count) : NULL;
}

/* Makes all of the measure's columns. */
static void
emit_measure(Measurer *measurer, const Measure *measure)
{
	Source *source = &measurer->reducer.results;
	ValueVector *out[MAX_MEASURE_COLUMNS];

	for (int i = 0; i < measure->methods->column_count; i++)
		source->batch.columns[measure->first_column + i] = out[i] =
			source_vector(source, measure->first_column + i);
	measure_emit(measure, measurer->groups, source->rows, out);
}

static const ValueVector *
group_column(Source *source, int column)
{
	Measurer *measurer = (Measurer *) source;
	int last = measurer->measure_count - 1;

	while (last >= 0 && measurer->measures[last].first_column > column)
		last--;
	if (last >= 0)
		emit_measure(measurer, &measurer->measures[last]);
	else
		records_read(measurer->reducer.layout, column, measurer->groups, source->rows,
					 source_vector(source, column));
	return source_vector(source, column);
}

static void
reset_measurer(Source *source)
{
	Measurer *measurer = (Measurer *) source;

	measurer->cursor = (GroupCursor){0};
	measurer->is_repeating = false;
	for (int i = 0; i < measurer->measure_count; i++)
	{
		measurer->measures[i].value_count = 0;
		measurer->measures[i].promised_size = 0;
	}
}

Reducer *
measurer_create(List *operators, List *collations, List *key_types, List *measures)
{
	static const SourceMethods methods = {next_groups, group_column, NULL, reset_measurer};
	Measurer *measurer = palloc0(sizeof(Measurer));
	Reducer *reducer = &measurer->reducer;
	List *types = list_copy(key_types);
	Size state_size = 0;

	measurer->measure_count = list_length(measures);
	measurer->measures = palloc(measurer->measure_count * sizeof(Measure));
	for (int i = 0; i < measurer->measure_count; i++)
	{
		Measure *measure = memcpy(&measurer->measures[i], list_nth(measures, i), sizeof(Measure));

		measure->first_column = list_length(types);
		measure->offset = state_size;
		state_size += MAXALIGN(measure->methods->state_size);
		types = list_concat(types, base_types_of(measure->inputs));
		measure_prepare(measure, list_nth_oid(types, measure->first_column));
		if (measure->methods->end_pass != NULL)
			reducer->end_pass = end_pass;
	}

	source_init(&reducer->results, &methods, types);
	reducer->keys = keys_create(operators, collations, key_types, key_types);
	reducer->layout = record_layout_create(key_types, state_size);
	reducer->add = add_rows;
	for (int i = 0; i < measurer->measure_count; i++)
		measurer->measures[i].offset += reducer->layout->state_at;
	return reducer;
}
