/*
 * temporal_reader.h
 *		What temporal.c shares with temporal_diagnose.c.
 */
#ifndef VALUES_DATETIME_TEMPORAL_READER_H
#define VALUES_DATETIME_TEMPORAL_READER_H

#include "values/datetime/date_everyday.h"
#include "values/datetime/date_pattern.h"
#include "values/datetime/date_shapes.h"
#include "values/datetime/epoch.h"

struct TemporalReader
{
	DateShapes shapes;
	Spelling spelling; /* under which the shapes were learned */
	MomentTarget target;
	DateNames *names;
	DatePattern *pattern;   /* NULL if there is none */
	const EpochUnit *epoch; /* in place of a pattern; or NULL */
	int century_start;      /* 0 if unset */
	bool java_spellings;
	bool reads_freely; /* where there is no pattern, or a value does not match it */
	bool deletes_gmt;  /* as Spark's fallback does */
	bool z_means_utc;  /* the pattern ends in a quoted Z, and no timeZone says otherwise */
};

typedef enum DateVerdict
{
	DATE_OK,
	DATE_UNREADABLE,
	DATE_IMPOSSIBLE,
	DATE_LACKS_DAY,
	DATE_LOSES_TIME,
	DATE_LOSES_ZONE,
	DATE_UNCLEAR_ABBREVIATION,
	DATE_UNCLEAR_OFFSET,
	DATE_NEEDS_ORDER,
	DATE_UNCLEAR_ORDER,
	DATE_UNCLEAR_CENTURY,
	DATE_AGAINST_ORDER
} DateVerdict;

/* Reads a field without the help of shapes. */
extern DateVerdict temporal_parse(const struct TemporalReader *reader, CsvField field,
								  Spelling spelling, Moment *moment, int64 *result);

/* The same by the everyday spellings alone.  The moment is left in its likeliest reading. */
extern DateVerdict temporal_parse_everyday(const struct TemporalReader *reader, TextCursor text,
										   Spelling spelling, Moment *moment, int64 *result);

static inline TextCursor
cursor_over(CsvField field)
{
	return (TextCursor){field.text, field.text + field.len};
}

static inline void
swap_day_and_month(Moment *moment)
{
	Piece day = moment->parts[PART_DAY];

	moment->parts[PART_DAY] = moment->parts[PART_MONTH];
	moment->parts[PART_MONTH] = day;
}

#endif
