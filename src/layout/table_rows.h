/*
 * table_rows.h
 *		The lines between a table's start and its end: which are worth a look, and which are short.
 */
#ifndef LAYOUT_TABLE_ROWS_H
#define LAYOUT_TABLE_ROWS_H

#include "layout/table_end.h"

/* A tally of the rows under a header, by whether they have all its fields.  It starts as zeros. */
typedef struct RowWidths
{
	int full;
	int short_rows;
	int surely_rows; /* of the short ones */
	int fewest_fields;
	bool are_whole;      /* the short ones are not all pieces of rows with line breaks in them */
	bool has_stray_line; /* a short one whose fields are not in their places */
} RowWidths;

extern void row_widths_add(RowWidths *widths, FirstRows rows, const Excerpt *excerpt, int from,
						   int to);

/* The fewest fields of a row, if the file's writer leaves out empty ones at the end; else 0. */
extern int row_widths_minimum(RowWidths widths);

/*
 * Some lines around the next, after this record, that follows a gap, starts with #, has words where
 * the rows have values or fills a field beyond this width.  NULL if the head has none.
 */
extern Excerpt *table_seek_odd_lines(Head *head, FirstRows rows, const HeadRecord *after,
									 int filled_width);

#endif
