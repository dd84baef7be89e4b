/*
 * layout.h
 *		What the head of a file settles: its separator, its header and where its data starts.
 */
#ifndef LAYOUT_LAYOUT_H
#define LAYOUT_LAYOUT_H

#include "layout/header.h"

typedef struct Layout
{
	CsvShape shape;
	bool is_empty; /* the file has no record, not even a header */
	bool has_header;
	char **names;    /* the header's fields as they stand, in UTF-8; "" for an empty one */
	int field_count; /* of the header, less unused unnamed ones at its end; else of a data record */
	int min_fields;  /* a record may have from min_fields to max_fields, or shape.width */
	int max_fields;  /* fields beyond these must be empty */
	int fewest_fields;          /* less than min_fields under the option minFields */
	int64 title_lines;          /* lines above the header or the data, those of skipRows included */
	int64 data_offset;          /* in the stream */
	int64 data_line;            /* from 1 */
	Choice shows_decimal_comma; /* in any field of the head; unset until it matters */

	HeaderChoice choice;
	Mark lead_in;       /* the head up to the data, if the choice is certain */
	bool repeats_known; /* the header is that of the known layout */
} Layout;

/*
 * Reads the head of a newly opened file, and leaves the window at its data.  Without a table,
 * expected is NULL.  known, if not NULL, is an earlier file's layout; the result may point into it.
 */
extern Layout *layout_recognize(Window *window, CsvSplitter *splitter,
								const ExpectedColumns *expected, const Layout *known);

/* Is this a record that the file's layout allows, whatever its values? */
extern bool layout_allows(const Layout *layout, const CsvOddRecord *odd);

#endif
