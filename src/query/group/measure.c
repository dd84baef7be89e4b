/*
 * measure.c
 *		What surrounds the methods of every measure.
 */
#include "postgres.h"

#include "utils/lsyscache.h"
#include "utils/pg_locale.h"

#include "compat.h"
#include "query/group/measure.h"
#include "query/selection.h"

void
measure_prepare(Measure *measure, Oid type)
{
	get_typlenbyval(type, &measure->type_length, &measure->by_value);
	measure->orders_by_bytes =
		OidIsValid(measure->collation) && compat_collation_is_c(measure->collation);
	if (OidIsValid(measure->function))
		fmgr_info(measure->function, &measure->transition);
	if (measure->methods == &value_list_measure)
		value_list_prepare(measure, type);
}

void
measure_add(Measure *measure, MeasureInput input)
{
	int needed_columns = measure->methods->end_pass ? 1 : measure->methods->column_count;
	Selection with_values;

	/* The rows of each DISTINCT argument come with NULLs for all other measures. */
	if (input.columns[0]->is_all_null)
		return;
	for (int column = 0; column < needed_columns; column++)
		input.rows = rows_with_values(input.columns[column], input.rows, &with_values);
	if (input.rows->count > 0)
		measure->methods->add(measure, &input);
}

void
measure_emit(const Measure *measure, char *const *groups, const Selection *rows,
			 ValueVector *const *out)
{
	for (int i = 0; i < measure->methods->column_count; i++)
		vector_reset(out[i]);
	measure->methods->emit(measure, groups, rows, out);
	for (int i = 0; i < measure->methods->column_count; i++)
		if (out[i]->kind == VECTOR_DECIMAL)
			out[i]->common_scale = vector_common_scale(out[i], rows);
}
