/*
 * raw_input.h
 *		A file's own bytes, from front to back.
 */
#ifndef STREAM_RAW_INPUT_H
#define STREAM_RAW_INPUT_H

#include "store/store.h"

typedef struct RawInput
{
	StoreFile *file;
	int64 size; /* may be SIZE_UNKNOWN */
	int64 offset;
	int64 read_ahead_end;
	int64 fetched;
} RawInput;

/* Returns less than size only at the end. */
extern size_t raw_read(RawInput *raw, char *buffer, size_t size);

#endif
