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

static inline void
copy_selection(Selection *to, const Selection *from)
{
	memmove(to, from, offsetof(Selection, rows) + from->count * sizeof(uint16));
}

/* Keeps the rows whose mark is the wanted one.  The two selections may be the same. */
static inline void
select_marked(const Selection *rows, const bool *marks, bool wanted, Selection *out)
{
	int kept = 0;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		uint16 row = rows->rows[i];

		out->rows[kept] = row;
		kept += marks[row] == wanted;
	}
	out->count = kept;
}

/* The rows whose value is not NULL: rows itself, or room, which may be the same. */
static inline const Selection *
rows_with_values(const ValueVector *vector, const Selection *rows, Selection *room)
{
	if (!vector->has_nulls)
		return rows;
	select_marked(rows, vector->nulls, false, room);
	return room;
}

/* Takes a part of the rows out of them. */
static inline void
remove_rows(Selection *rows, const Selection *part)
{
	bool removed[MAX_BATCH_ROWS] = {0};

	for (int i = 0; i < part->count; i++)
		removed[part->rows[i]] = true;
	select_marked(rows, removed, false, rows);
}

#endif
