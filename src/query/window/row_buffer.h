/*
 * row_buffer.h
 *		The rows around those that a window is at: in memory while they are few, then in a file.
 */
#ifndef QUERY_WINDOW_ROW_BUFFER_H
#define QUERY_WINDOW_ROW_BUFFER_H

#include "nodes/bitmapset.h"
#include "nodes/pg_list.h"

#include "query/records/workspace.h"
#include "query/window/frame.h"

typedef struct RowBuffer RowBuffer;

/* It holds the chosen columns, of the rows that are within this reach of the current batch. */
extern RowBuffer *row_buffer_create(List *types, const Bitmapset *columns, Frame reach,
									Workspace *workspace);

/* Must more rows be added, if there are any, before the next batch is made current? */
extern bool row_buffer_needs_rows(const RowBuffer *buffer);

/* By row, "starts" has the widest SpanKind that the row is the first of. */
extern void row_buffer_add(RowBuffer *buffer, const ValueVector *const *columns,
						   const Selection *rows, const uint8 *starts);

/* Goes on to the next batch of the rows that were added, and returns its number of rows; 0 if there is none. */
extern int row_buffer_advance(RowBuffer *buffer);

/* Of the current batch.  An end that is out of reach is given as some position out of reach. */
extern const RowSpans *row_buffer_spans(const RowBuffer *buffer);

/*
 * Reads the columns of the row at positions[row], for each of the rows, into vectors[column].  What
 * the values point to lasts until the next batch.
 */
extern void row_buffer_read(RowBuffer *buffer, const int64 *positions, const Selection *rows,
							const Bitmapset *columns, ValueVector *const *vectors);

/* Empties it, and closes its file. */
extern void row_buffer_reset(RowBuffer *buffer);

#endif
