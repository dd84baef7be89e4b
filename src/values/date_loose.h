/*
 * date_loose.h
 *		Spark's reading of dates and timestamps where there is no pattern.
 */
#ifndef VALUES_DATE_LOOSE_H
#define VALUES_DATE_LOOSE_H

#include "values/moment.h"

extern bool date_loose_date(Cursor text, Moment *moment);

/* Also takes a time without a date: the moment then has no year. */
extern bool date_loose_timestamp(Cursor text, Moment *moment);

#endif
