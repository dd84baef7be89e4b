/*
 * buffer.h
 *		A growing array in the caller's memory.
 */
#ifndef CSV_BUFFER_H
#define CSV_BUFFER_H

#include "csv/block.h"

typedef struct CsvBuffer
{
	void *data;
	size_t size;
} CsvBuffer;

/* Makes it at least that large, keeping its content. */
static inline void *
buffer_reserve(CsvBuffer *buffer, const CsvAllocator *allocator, size_t size)
{
	if (size > buffer->size)
	{
		size_t ample = size + size / 2 + 256;

		buffer->data = allocator->resize(allocator->arg, buffer->data, ample);
		buffer->size = ample;
	}
	return buffer->data;
}

static inline void
buffer_release(CsvBuffer *buffer, const CsvAllocator *allocator)
{
	if (buffer->data != NULL)
		allocator->resize(allocator->arg, buffer->data, 0);
	*buffer = (CsvBuffer){0};
}

#endif
