/*
 * frame_measures.h
 *		The measures behind a window's aggregates, taken over each row's frame.
 */
#ifndef QUERY_WINDOW_FRAME_MEASURES_H
#define QUERY_WINDOW_FRAME_MEASURES_H

#include "query/batch.h"
#include "query/group/aggregates.h"
#include "query/window/row_buffer.h"

typedef struct FrameMeasures FrameMeasures;

/* Running measures are for frames that start with their partition; any other frame slides. */
extern FrameMeasures *frame_measures_create(const MeasureSet *set, bool are_running,
											ExprScope *scope);

/*
 * Sets the measures' columns, which are to be buffered with the input's.  Those of running measures
 * stand for the row and all before it in its partition; the others' for the row alone.
 */
extern void frame_measures_compute(FrameMeasures *measures, const Batch *input,
								   const Selection *rows, const uint8 *starts,
								   const ValueVector **columns);

/* Takes the measures that have one of these columns over a sliding frame, into vectors[column]. */
extern void frame_measures_slide(FrameMeasures *measures, RowBuffer *buffer, Frame frame,
								 const Selection *rows, const Bitmapset *columns,
								 ValueVector *const *vectors);

/* The columns, with the others of their measures. */
extern Bitmapset *frame_measures_widen(const MeasureSet *set, Bitmapset *columns);

extern void frame_measures_reset(FrameMeasures *measures);

#endif
