/*
 * span.h
 *		Bytes that are yet to be taken, or room that is yet to be filled.
 */
#ifndef STREAM_SPAN_H
#define STREAM_SPAN_H

typedef struct ByteSpan
{
	char *next;
	size_t len;
} ByteSpan;

static inline void
span_advance(ByteSpan *span, size_t count)
{
	span->next += count;
	span->len -= count;
}

#endif
