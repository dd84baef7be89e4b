/*
 * date_formats.h
 *		Finds the calls of to_char that show only a timestamp's date.
 */
#ifndef QUERY_DATE_FORMATS_H
#define QUERY_DATE_FORMATS_H

#include "nodes/primnodes.h"

/* An equivalent copy, in which such calls are given the start of the day. */
extern Expr *date_formats_drop_times(Expr *expr);

#endif
