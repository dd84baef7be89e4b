/*
 * frame.h
 *		Which rows of its partition a window function looks at.
 *
 * A position counts the rows of all partitions, from 0.  An end is the position after the last row.
 */
#ifndef QUERY_WINDOW_FRAME_H
#define QUERY_WINDOW_FRAME_H

#include "values/vector.h"

/* The runs of rows that a row belongs to.  Each lies within the next. */
typedef enum SpanKind
{
	SPAN_ROW,
	SPAN_PEERS, /* the rows that the window's order does not tell apart */
	SPAN_PARTITION
} SpanKind;

#define SPAN_COUNT (SPAN_PARTITION + 1)

/* Where the spans of a batch's rows lie.  Those of SPAN_ROW are the rows' own positions. */
typedef struct RowSpans
{
	int64 starts[SPAN_COUNT][MAX_BATCH_ROWS];
	int64 ends[SPAN_COUNT][MAX_BATCH_ROWS];
	int64 dense_ranks[MAX_BATCH_ROWS];
} RowSpans;

/* The start or the end of one of the row's spans, moved by so many rows. */
typedef struct FrameEdge
{
	SpanKind span;
	int64 offset;
} FrameEdge;

typedef struct Frame
{
	FrameEdge start;
	FrameEdge end;
} Frame;

/* A frame is empty unless its start comes before its end. */
static inline int64
frame_start(Frame frame, const RowSpans *spans, int row)
{
	return Max(spans->starts[frame.start.span][row] + frame.start.offset,
			   spans->starts[SPAN_PARTITION][row]);
}

static inline int64
frame_end(Frame frame, const RowSpans *spans, int row)
{
	return Min(spans->ends[frame.end.span][row] + frame.end.offset,
			   spans->ends[SPAN_PARTITION][row]);
}

/* The least frame that holds both. */
static inline Frame
frame_union(Frame a, Frame b)
{
	return (Frame){{Max(a.start.span, b.start.span), Min(a.start.offset, b.start.offset)},
				   {Max(a.end.span, b.end.span), Max(a.end.offset, b.end.offset)}};
}

#endif
