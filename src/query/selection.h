/*
 * selection.h
 *		Parts of a selection.
 */
#ifndef QUERY_SELECTION_H
#define QUERY_SELECTION_H

#include "values/vector.h"

static inline Selection *
select_first_rows(Selection *rows, int count)
{
	for (int row = 0; row < count; row++)
		rows->rows[row] = row;
	rows->count = count;
	return rows;
}

/* The rows whose value is not NULL: rows itself, or room, which may be the same. */
static inline const Selection *
rows_with_values(const ValueVector *vector, const Selection *rows, Selection *room)
{
	const bool *nulls = vector->nulls;
	int kept = 0;

	if (!vector->has_nulls)
		return rows;
	for (int i = 0, count = rows->count; i < count; i++)
	{
		uint16 row = rows->rows[i];

		room->rows[kept] = row;
		kept += !nulls[row];
	}
	room->count = kept;
	return room;
}

/* Takes a part of the rows out of them. */
static inline void
remove_rows(Selection *rows, const Selection *part)
{
	bool removed[MAX_BATCH_ROWS] = {0};
	ValueVector marks = {.nulls = removed, .has_nulls = true};

	for (int i = 0; i < part->count; i++)
		removed[part->rows[i]] = true;
	rows_with_values(&marks, rows, rows);
}

#endif
