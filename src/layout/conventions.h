/*
 * conventions.h
 *		What a file's head shows of how its fields are written: backslashes, padding and quotes.
 */
#ifndef LAYOUT_CONVENTIONS_H
#define LAYOUT_CONVENTIONS_H

#include "layout/expected_columns.h"
#include "layout/head.h"

/* Sets the head's dialect to the text format of COPY, if the option or the file says so. */
extern void convention_settle_backslashes(Head *head, const ExpectedColumns *expected);

/* Has the dialect trim what pads every separator, from this record on. */
extern void convention_settle_padding(Head *head, const HeadRecord *first, Dialect *dialect);

/* Does the head, from this offset on, show that its writer puts quotes around fields? */
extern bool convention_quotes_fields(const Head *head, size_t start, const Dialect *dialect);

/* Has the record several lines, each of which would be a row if its two quotes were text? */
extern bool convention_may_be_stray_pair(const CsvShape *shape, CsvField record);

#endif
