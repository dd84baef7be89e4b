/*
 * utf16.h
 *		Valid UTF-16 to UTF-8, many times as fast as iconv does it.
 */
#ifndef STREAM_UTF16_H
#define STREAM_UTF16_H

#include "stream/span.h"

/* Advances both spans.  It stops before what is invalid or cut short, or near the room's end. */
extern void utf16_convert_valid(ByteSpan *input, bool is_big_endian, ByteSpan *room);

#endif
