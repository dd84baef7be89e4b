/*
 * raw_input.c
 *		A file's own bytes, from front to back.
 */
#include "postgres.h"

#include "stream/raw_input.h"

size_t
raw_read(RawInput *raw, char *buffer, size_t size)
{
	size_t got = store_read(raw->file, raw->offset, buffer, size, raw->read_ahead_end);

	raw->offset += got;
	raw->fetched += got;
	return got;
}
