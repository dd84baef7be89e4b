/*
 * escape.h
 *		Reads a record of a file whose escape convention is recognised.
 */
#ifndef CSV_ESCAPE_H
#define CSV_ESCAPE_H

#include "csv/scalar.h"

/* Gives the reading and stores its fields, unless it returns another stop than CSV_STOP_DONE. */
extern CsvStop csv_read_recognizing(const Source *source, Reading *reading);

#endif
