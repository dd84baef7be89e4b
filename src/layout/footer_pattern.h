/*
 * footer_pattern.h
 *		A value for the option "footer", made from the line that it is to find.
 */
#ifndef LAYOUT_FOOTER_PATTERN_H
#define LAYOUT_FOOTER_PATTERN_H

#include "layout/head.h"

/*
 * In the server's encoding; NULL if no pattern finds just this line.  It states the count if the
 * line holds that number of rows (-1 if unknown).  The head must reach the file's end.
 */
extern char *footer_pattern_for(const Head *head, const HeadRecord *record, int64 rows);

/* The same for the first line of another table, which may be of any length tomorrow. */
extern char *footer_pattern_for_table(const Head *head, const HeadRecord *record);

#endif
