/*
 * date_everyday.h
 *		Dates and times as people and programs write them.
 */
#ifndef VALUES_DATETIME_DATE_EVERYDAY_H
#define VALUES_DATETIME_DATE_EVERYDAY_H

#include "values/datetime/date_names.h"

/* What the text leaves open.  The caller settles it, or refuses the value. */
typedef struct DateDoubts
{
	bool order;        /* the moment has the first number as its day; it may be the month */
	bool century;      /* the moment has the two-digit year as one of the 2000s */
	bool abbreviation; /* of a zone, with several meanings */
	bool offset_sign;  /* GMT+2 is east to Java and people, west to POSIX and PostgreSQL */
} DateDoubts;

/* Reads the whole text, with names in English or the locale.  The moment may lack its day. */
extern bool date_everyday_read(TextCursor text, DateNames *names, Moment *moment,
							   DateDoubts *doubts);

/* The Java pattern, in UTF-8, for text that was read as this moment; NULL if there is none. */
extern char *date_pattern_of(TextCursor text, const Moment *moment, DateNames *names);

#endif
