/*
 * date_loose.h
 *		Spark's reading of dates and timestamps where there is no pattern.
 */
#ifndef VALUES_DATETIME_DATE_LOOSE_H
#define VALUES_DATETIME_DATE_LOOSE_H

#include "values/datetime/moment.h"

extern bool date_loose_date(TextCursor text, Moment *moment);

/* Also takes a time without a date: the moment then has no year. */
extern bool date_loose_timestamp(TextCursor text, Moment *moment);

#endif
