/*
 * date_shapes.h
 *		The fast way to read a date: by the shape of one that was parsed before.
 *
 * A value's shape is its text with every digit taken for any other.  A column has few shapes, and
 * under one shape each part is always in the same place.  So only the first value of a shape is
 * parsed; for the rest, one vector comparison proves the shape and the digits are picked out.  This
 * serves ISO, patterns and everyday spellings alike.  Whatever is unusual about the digits, such as
 * 29 February or a leap second, is left to the parser.
 */
#ifndef VALUES_DATE_SHAPES_H
#define VALUES_DATE_SHAPES_H

#include "catalog/pg_type.h"

#include "csv/splitter.h"
#include "values/moment.h"

typedef uint8 ShapeBytes __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint64 ShapeWords __attribute__((vector_size(16)));

#define SHAPE_VECTORS 3
#define MAX_SHAPE_LENGTH (SHAPE_VECTORS * sizeof(ShapeBytes))
#define SHAPE_SLOTS 1024

StaticAssertDecl(MAX_SHAPE_LENGTH <= CSV_PADDING, "a shape is compared beyond the field's end");

/* Up to two digits.  A mask of zero reads as 0, and so stands for digits that the shape lacks. */
typedef struct DigitPair
{
	int8 offset;
	uint8 tens_mask;
	uint8 units_mask;
} DigitPair;

typedef struct DateShape
{
	ShapeBytes text[SHAPE_VECTORS];  /* '0' for each digit, zero beyond the end */
	ShapeBytes slack[SHAPE_VECTORS]; /* how far a byte may differ: 9 for a digit */
	uint32 len;

	/* Each of these parts is its base plus its digits. */
	DigitPair century, year, month, day;
	int base_year, base_month, base_day;
	int weekday; /* -1 if the text names none */

	bool has_time;
	bool has_fraction;
	bool has_offset;
	bool must_be_midnight;
	DigitPair hour, minute, second;
	DigitPair fraction[MICROSECOND_DIGITS / 2];
	DigitPair excess_fraction; /* the two digits that decide rounding */
	DigitPair offset_hour, offset_minute;
	int offset_sign;
	int8 hours_of_day[HOURS_PER_DAY + 1]; /* by the hour as written; -1 if there is none */
	Zone zone;
} DateShape;

typedef struct DateShapes
{
	DateShape first; /* tried before the others; its len is 0 while there is none */
	DateShape *others;
	int other_count;
	int other_capacity;
	uint8 *slots; /* by hash: 1 + an index into others, or 0 */
	MemoryContext context;
} DateShapes;

/* Notes the shape of a text that was read as this moment, if the shape settles how it is read. */
extern void date_shapes_learn(DateShapes *shapes, const char *text, uint32 len,
							  const Moment *moment, const MomentTarget *target);

extern void date_shapes_forget(DateShapes *shapes);

/* The text's shape among the others, or NULL. */
extern const DateShape *date_shapes_find_other(const DateShapes *shapes, const char *text,
											   uint32 len);

/*
 * Reads those of the chosen fields that fit the shape, and clears declined[row] for all.  Lists the
 * others in left, and returns their number.
 */
extern int date_shape_read_rows(const DateShape *shape, const MomentTarget *target,
								const CsvField *fields, const uint16 *rows, int count,
								int64 *results, bool *declined, uint16 *left);

static pg_attribute_always_inline bool
date_shape_fits(const DateShape *shape, const char *text, uint32 len)
{
	const ShapeBytes *bytes = (const ShapeBytes *) text;

	if (len != shape->len)
		return false;

	ShapeWords misfits = (ShapeWords) ((bytes[0] ^ shape->text[0]) > shape->slack[0]);

	if (len > sizeof(ShapeBytes))
		misfits |= (ShapeWords) ((bytes[1] ^ shape->text[1]) > shape->slack[1]) |
				   (ShapeWords) ((bytes[2] ^ shape->text[2]) > shape->slack[2]);
	return (misfits[0] | misfits[1]) == 0;
}

static pg_attribute_always_inline uint32
pair_value(DigitPair pair, const char *text)
{
	return (text[pair.offset] & pair.tens_mask) * 10 + (text[pair.offset + 1] & pair.units_mask);
}

/* Days since 2000-01-01. */
static pg_attribute_always_inline bool
date_shape_day(const DateShape *shape, const char *text, int64 *result)
{
	static const uint8 common_lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
	static const uint16 days_since_march[] = {306, 337, 0,   31,  61,  92,
											  122, 153, 184, 214, 245, 275};
	const int march_of_year_0 = -730425;
	uint32 year =
		shape->base_year + pair_value(shape->century, text) * 100 + pair_value(shape->year, text);
	uint32 month = shape->base_month + pair_value(shape->month, text) - 1;
	uint32 day = shape->base_day + pair_value(shape->day, text) - 1;

	if (unlikely(year == 0 || month >= MONTHS_PER_YEAR || day >= common_lengths[month]))
		return false;

	/* In years that start in March, the leap day comes last. */
	year -= month < 2;

	uint32 centuries = year / 100;
	uint32 days = year * 1461 / 4 - centuries + centuries / 4 + days_since_march[month] + day;

	*result = (int64) days + march_of_year_0;
	return likely(shape->weekday < 0) || (int) ((days + 3) % 7) == shape->weekday;
}

static pg_attribute_always_inline bool
date_shape_micros(const DateShape *shape, const char *text, uint32 *micros)
{
	uint32 excess = pair_value(shape->excess_fraction, text);

	*micros = pair_value(shape->fraction[0], text) * 10000 +
			  pair_value(shape->fraction[1], text) * 100 + pair_value(shape->fraction[2], text) +
			  (excess > 50);

	/* Near a tie, the parser follows the server's floating-point rounding. */
	return excess != 49 && excess != 50;
}

static pg_attribute_always_inline bool
date_shape_offset(const DateShape *shape, const char *text, int *offset)
{
	uint32 minutes = pair_value(shape->offset_minute, text);
	uint32 seconds =
		pair_value(shape->offset_hour, text) * SECS_PER_HOUR + minutes * SECS_PER_MINUTE;

	*offset = shape->offset_sign * (int) seconds;
	return minutes < MINS_PER_HOUR && seconds <= MAX_OFFSET_SECONDS;
}

/* Reads text that fits the shape.  False leaves it to the parser. */
static pg_attribute_always_inline bool
date_shape_read(const DateShape *shape, const char *text, const MomentTarget *target, int64 *result)
{
	Zone zone = shape->zone;
	uint32 micros = 0;
	int64 day;

	if (!date_shape_day(shape, text, &day))
		return false;
	*result = day;
	if (!shape->has_time)
		return true;

	uint32 written_hour = pair_value(shape->hour, text);
	uint32 minute = pair_value(shape->minute, text);
	uint32 second = pair_value(shape->second, text);

	if (unlikely(written_hour > HOURS_PER_DAY || shape->hours_of_day[written_hour] < 0 ||
				 minute >= MINS_PER_HOUR || second >= SECS_PER_MINUTE) ||
		(shape->has_fraction && !date_shape_micros(shape, text, &micros)) ||
		(shape->has_offset && !date_shape_offset(shape, text, &zone.offset)))
		return false;

	int time = (int) (shape->hours_of_day[written_hour] * SECS_PER_HOUR + minute * SECS_PER_MINUTE +
					  second);

	if (target->type == DATEOID)
		return !shape->must_be_midnight || (time == 0 && micros == 0 && zone.offset == 0);

	int64 seconds = day * SECS_PER_DAY + time;

	seconds -= zone_offset(zone, seconds, target->earlier_in_overlap);
	*result = seconds * USECS_PER_SEC + micros;
	if (unlikely(target->precision > 1))
		*result = round_timestamp(*result, target->precision);
	return true;
}

#endif
