/*
 * preamble.h
 *		Passes what precedes a file's first record, whatever its separator.
 */
#ifndef LAYOUT_PREAMBLE_H
#define LAYOUT_PREAMBLE_H

#include "layout/expected_columns.h"
#include "layout/head.h"

/*
 * Starts a head in a newly opened file, after skipRows, a sep= line and blank lines.  Returns the
 * shape that is known so far; the head's own is laxer.  Without a table, expected is NULL.
 */
extern CsvShape preamble_pass(Head *head, Window *window, CsvSplitter *splitter,
							  const ExpectedColumns *expected);

/* Under any separator: does the line start with a value or a NULL, and so is no title? */
extern bool preamble_may_be_row(Mark line, const ValueSettings *values);

#endif
