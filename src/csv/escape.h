/*
 * escape.h
 *		Reads a record of a file whose escape convention is recognised.
 */
#ifndef CSV_ESCAPE_H
#define CSV_ESCAPE_H

#include "csv/scalar.h"

/* Gives the reading, stores its fields and counts its hint, or else returns a stop but DONE. */
extern CsvStop csv_read_recognizing(const RecordText *source, Reading *reading, CsvHints *hints);

#endif
