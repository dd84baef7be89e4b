/*
 * moment.h
 *		A date and time as some text spells it: what each of the date parsers produces.
 *
 * A parser checks only the syntax, and notes where each part stands.  Ranges, the calendar and
 * zones are dealt with here, once.  The places let date_shapes.c read the next value of the same
 * shape without parsing it, and let date_advice.c write the pattern for it.
 */
#ifndef VALUES_DATETIME_MOMENT_H
#define VALUES_DATETIME_MOMENT_H

#include "datatype/timestamp.h"

#include "values/datetime/zones.h"
#include "values/text.h"

typedef enum Part
{
	PART_YEAR,
	PART_MONTH,
	PART_DAY,
	PART_DAY_OF_YEAR,
	PART_WEEKDAY, /* 0 is Sunday */
	PART_ERA,     /* ERA_BC or ERA_AD */
	PART_HOUR,
	PART_MINUTE,
	PART_SECOND,
	PART_FRACTION,    /* in microseconds */
	PART_MERIDIEM,    /* 0 is AM, 1 is PM */
	PART_ZONE,        /* a name; its value is the offset, unless the moment has a region */
	PART_OFFSET_HOUR, /* straight after its sign */
	PART_OFFSET_MINUTE,
	PART_OFFSET_SECOND,
	PART_IGNORED, /* text that has no bearing on the value */
	PART_COUNT
} Part;

#define ERA_BC 0
#define ERA_AD 1

#define MICROSECOND_DIGITS 6

typedef struct Piece
{
	const char *text;
	int len; /* 0 if the text lacks this part */
	int value;
} Piece;

/* Named for the pattern letters H, k, K and h. */
typedef enum HourClock
{
	CLOCK_0_TO_23,
	CLOCK_1_TO_24,
	CLOCK_0_TO_11,
	CLOCK_1_TO_12
} HourClock;

typedef struct Moment
{
	Piece parts[PART_COUNT];
	HourClock clock;
	int century_start; /* the first year that two digits can mean; 0 unless a pattern read them */
	Region *region;    /* NULL unless the text names one */
	bool as_postgres;  /* fractions round, and 24:00:00 and a leap second roll over */
	bool depends_on_digits; /* other digits in the same places might be parsed another way */
} Moment;

/* The text that is still to be read. */
typedef struct TextCursor
{
	const char *at;
	const char *end;
} TextCursor;

/* What a column does with a moment. */
typedef struct MomentTarget
{
	Oid type;
	int64 precision;         /* timestamps round to this many microseconds */
	Zone zone;               /* for text that names none; UTC unless the type is timestamptz */
	bool earlier_in_overlap; /* Java's reading of a repeated hour, rather than PostgreSQL's */
} MomentTarget;

static inline bool
cursor_done(const TextCursor *cursor)
{
	return cursor->at == cursor->end;
}

/* The next byte, or NUL at the end. */
static inline char
cursor_peek(const TextCursor *cursor)
{
	return cursor_done(cursor) ? '\0' : *cursor->at;
}

static inline bool
cursor_at_sign(const TextCursor *cursor)
{
	return cursor_peek(cursor) == '+' || cursor_peek(cursor) == '-';
}

static inline bool
cursor_take(TextCursor *cursor, char c)
{
	if (cursor_done(cursor) || *cursor->at != c)
		return false;
	cursor->at++;
	return true;
}

static inline bool
moment_has(const Moment *moment, Part part)
{
	return moment->parts[part].len > 0;
}

static inline bool
moment_has_zone(const Moment *moment)
{
	return moment_has(moment, PART_ZONE) || moment_has(moment, PART_OFFSET_HOUR);
}

/* Seconds east of Greenwich, by the moment's offset or fixed zone. */
extern int moment_offset(const Moment *moment);

static inline Zone
moment_zone(const Moment *moment, const MomentTarget *target)
{
	return moment_has_zone(moment) ? (Zone){moment->region, moment_offset(moment)} : target->zone;
}

/* As the server rounds to a declared precision: halves go away from 2000-01-01. */
static inline int64
round_timestamp(int64 time, int64 precision)
{
	int64 half = time < 0 ? -(precision / 2) : precision / 2;

	return (time + half) / precision * precision;
}

/* From a local time in whole seconds since 2000, and its fraction. */
static inline int64
timestamp_in_zone(int64 seconds, int64 micros, Zone zone, const MomentTarget *target)
{
	int64 time =
		(seconds - zone_offset(zone, seconds, target->earlier_in_overlap)) * USECS_PER_SEC + micros;

	return unlikely(target->precision > 1) ? round_timestamp(time, target->precision) : time;
}

/* The number of digits at the cursor. */
extern int cursor_count_digits(const TextCursor *cursor);

/* Takes as many digits as it can, up to max, if there are at least min.  A huge value saturates. */
extern bool cursor_take_number(TextCursor *cursor, int min, int max, Piece *piece);

/* Takes up to max digits of a fraction, cut to microseconds.  Fails if there is none. */
extern bool cursor_take_fraction(TextCursor *cursor, int max, Piece *piece);

/* Takes this ASCII text, in any letter case. */
extern bool cursor_take_text(TextCursor *cursor, const char *text);

/* Takes the longest run of the characters that zone names have.  May be empty. */
extern Piece cursor_take_zone_name(TextCursor *cursor);

/* Starts from 1970-01-01 00:00, which supplies the parts that a text lacks. */
extern void moment_init(Moment *moment);

/* The hour from 0 to 23 that this number means on the moment's clock, or -1. */
extern int moment_hour_of_day(const Moment *moment, int hour);

/* Days since 2000-01-01.  False if there is no such day, or none that the server can store. */
extern bool moment_day(const Moment *moment, int64 *day);

/* Microseconds since midnight.  False if there is no such time. */
extern bool moment_time(const Moment *moment, int64 *time);

/* The value as the server counts it.  A date drops the time and zone.  False if out of range. */
extern bool moment_value(const Moment *moment, const MomentTarget *target, int64 *result);

#endif
