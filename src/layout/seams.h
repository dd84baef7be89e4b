/*
 * seams.h
 *		Lines that head a table of their own, in a file that has another.
 */
#ifndef LAYOUT_SEAMS_H
#define LAYOUT_SEAMS_H

#include "layout/excerpt.h"

/* Do a header and rows of another width than the body's, or of fewer fields, start here? */
extern bool starts_other_table(const Excerpt *excerpt, int at, int end);

/* Does this line name columns by years or dates, above figures that are neither? */
extern bool heads_by_periods(const Excerpt *excerpt, int at, int end);

/* Does another table start at this line, with or without a gap, below rows that start at "from"? */
extern bool is_seam(const Excerpt *excerpt, int from, int at);

/* Are most of its cells, and at least two, words with which columns are named? */
extern bool line_is_of_names(const ExcerptLine *line);

#endif
