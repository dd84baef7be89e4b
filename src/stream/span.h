/*
 * span.h
 *		Bytes that are yet to be taken, or room that is yet to be filled.
 */
#ifndef STREAM_SPAN_H
#define STREAM_SPAN_H

typedef struct Span
{
	char *next;
	size_t len;
} Span;

static inline void
span_advance(Span *span, size_t count)
{
	span->next += count;
	span->len -= count;
}

#endif
