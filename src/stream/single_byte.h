/*
 * single_byte.h
 *		Encodings of one byte to a character, to UTF-8, through a table that iconv fills.
 */
#ifndef STREAM_SINGLE_BYTE_H
#define STREAM_SINGLE_BYTE_H

#include <iconv.h>

#include "stream/span.h"

typedef struct ByteTable ByteTable;

/* NULL unless each byte is invalid or a character on its own, and ASCII stays as it is. */
extern ByteTable *byte_table_create(iconv_t converter);

/* Advances both spans.  It stops before an invalid byte, and may leave the last few valid ones. */
extern void byte_table_convert_valid(const ByteTable *table, ByteSpan *input, ByteSpan *room);

#endif
