/*
 * table_start.h
 *		Where the table starts in a file's head, told from the lines alone.
 */
#ifndef LAYOUT_TABLE_START_H
#define LAYOUT_TABLE_START_H

#include "layout/line_fit.h"

/* Of units and the like, under a header. */
#define MAX_LABEL_LINES 16

typedef enum StartDoubt
{
	DOUBT_NONE,
	DOUBT_TITLES,       /* the lines above the first may be titles or rows */
	DOUBT_HEADER_WIDTH, /* no row has the header's width */
	DOUBT_TABLE_ABOVE   /* another table starts at the line "other" */
} StartDoubt;

/* Lines are indexes into the excerpt. */
typedef struct TableStart
{
	int first; /* the header, or the first row that is as wide as the rest */
	LineRole role;
	StartDoubt doubt;
	int other;
	bool has_titles; /* above a first line that is a row */
} TableStart;

/* If a header is promised, the role is ROLE_NAMES.  The excerpt has lines below its remarks. */
extern TableStart table_start_find(const Excerpt *excerpt, const Settings *settings,
								   bool is_promised);

/* For a first line whose role is unclear: is it more likely a header than a row? */
extern bool table_leans_to_names(const Excerpt *excerpt, int at);

/* For a line with only the header and such lines above it: ROLE_NAMES if it is no row. */
extern LineRole table_role_under_header(const Excerpt *excerpt, int at, bool follows_labels);

/* Does R's unnamed column of row names explain why this header is one field short? */
extern bool table_has_row_names(const Excerpt *excerpt, int header);

#endif
