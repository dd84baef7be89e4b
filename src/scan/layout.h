/*
 * layout.h
 *		What the head of a file settles: its separator, its header and where its data starts.
 */
#ifndef SCAN_LAYOUT_H
#define SCAN_LAYOUT_H

#include "csv/splitter.h"

#define HEAD_SIZE 65536

typedef struct Layout
{
	CsvShape shape;
	bool is_empty; /* the file has no record, not even a header */
	bool has_header;
	char **names;      /* the header's fields as they stand, in UTF-8; "" for an empty one */
	int field_count;   /* of the header, less unnamed trailing fields; else of a data record */
	int64 title_lines; /* lines above the header or the data, those of skipRows included */
	int64 data_offset; /* in the stream */
	int64 data_line;   /* from 1 */
} Layout;

#endif
