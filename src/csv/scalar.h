/*
 * scalar.h
 *		The exact splitter, which reads one record of any dialect.  The kernels must agree with it.
 */
#ifndef CSV_SCALAR_H
#define CSV_SCALAR_H

#include "csv/reading.h"

/* Appends the record's fields to the store. */
extern Reading csv_read_record(const RecordText *source, const Quoting *quoting);

/* The same for the rest of a record, from a place inside quotes.  Gives where those close, too. */
extern Reading csv_read_from_quotes(const RecordText *source, const Quoting *quoting,
									const char **field_end);

/* Whether a comment, a blank line or a marked filler starts here. */
extern bool csv_starts_no_data(const RecordText *source);

/* Takes the rest of the line as a comment's. */
extern Reading csv_skip_line(const RecordText *source);

/* The physical line ends from the source's start to the next record's. */
extern uint32_t csv_count_lines(const RecordText *source, const Reading *reading);

#endif
