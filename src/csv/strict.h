/*
 * strict.h
 *		libcsv in strict mode, made to count fields in fixed memory.
 */
#ifndef CSV_STRICT_H
#define CSV_STRICT_H

#include <csv.h>

#include "csv/splitter.h"

#define STRICT_SLICE 1024

typedef struct StrictParser
{
	struct csv_parser libcsv;
	int64_t fields; /* of the current record; none in an empty line */
	bool has_ended; /* whether that record is complete */
	unsigned char field_text[STRICT_SLICE + 8];
} StrictParser;

/* Starts a record.  Only the terminators end one, and spaces are text. */
extern void csv_strict_start(StrictParser *parser, char sep, char quote,
							 int (*is_terminator)(unsigned char));

/* Takes text in which only the last byte may end the record.  Returns where a quote rule broke, or
 * len. */
extern size_t csv_strict_feed(StrictParser *parser, const char *text, size_t len);

#endif
