/*
 * date_names.h
 *		A locale's names for months, days, eras, halves of the day and zones.
 */
#ifndef VALUES_DATETIME_DATE_NAMES_H
#define VALUES_DATETIME_DATE_NAMES_H

#include "values/datetime/moment.h"

typedef enum NameSet
{
	NAMES_SHORT_MONTHS,
	NAMES_MONTHS,
	NAMES_SHORT_STANDALONE_MONTHS,
	NAMES_STANDALONE_MONTHS,
	NAMES_SHORT_WEEKDAYS,
	NAMES_WEEKDAYS,
	NAMES_SHORT_ERAS,
	NAMES_ERAS,
	NAMES_MERIDIEMS,
	NAME_SET_COUNT
} NameSet;

/* Lasts as long as the connection. */
typedef struct DateNames DateNames;

/* By a language tag; NULL is en-US.  Fails on a bad one.  Loads nothing until a name is needed. */
extern DateNames *date_names_for(const char *language_tag);

/* Takes the longest name of the set, in any letter case. */
extern bool date_names_take(DateNames *names, NameSet set, TextCursor *cursor, Piece *piece);

/* Is this whole word a month (PART_MONTH) or a weekday, or short for just one?  Sets its value. */
extern bool date_names_find_word(DateNames *names, Part part, Piece *word);

/* What stands before an offset in the pattern letter O: GMT in English, UTC in French. */
extern const char *date_names_gmt(DateNames *names);

/* Takes a zone's full name, such as Pacific Standard Time. */
extern bool date_names_take_zone(DateNames *names, TextCursor *cursor, Zone *zone);

/* Takes this UTF-8 text, in any letter case. */
extern bool cursor_take_folded(TextCursor *cursor, const char *text, int len);

#endif
