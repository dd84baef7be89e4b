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
#ifndef VALUES_DATETIME_DATE_SHAPES_H
#define VALUES_DATETIME_DATE_SHAPES_H

#include "catalog/pg_type.h"

#include "csv/splitter.h"
#include "values/datetime/moment.h"

typedef uint8 ShapeBytes __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint64 ShapeWords __attribute__((vector_size(16)));

#define SHAPE_VECTORS 3
#define MAX_SHAPE_LENGTH (SHAPE_VECTORS * sizeof(ShapeBytes))
#define SHAPE_SLOT_BITS 11
#define SHAPE_SLOTS (1 << SHAPE_SLOT_BITS)

StaticAssertDecl(MAX_SHAPE_LENGTH <= CSV_PADDING, "a shape is compared beyond the field's end");

/* Up to two digits.  A mask of zero reads as 0, and so stands for digits that the shape lacks. */
typedef struct DigitPair
{
	int8 offset;
	uint8 tens_mask;
	uint8 units_mask;
} DigitPair;

/* What date_shapes_avx2.c makes of a shape: its digit pairs, as two vectors of eight lanes. */
typedef struct ShapeLanes
{
	uint32 len; /* the shape's, or one that no field has if the kernel cannot read this shape */
	bool has_fine_parts;               /* a fraction or an offset */
	uint8 picks[2][SHAPE_VECTORS][16]; /* for each digit, its byte in each vector of the text */
	uint16 lowest[8];
	uint16 range[8];
	uint16 wraps[8]; /* the value that stands for 0, such as 12 o'clock */
	uint16 bases[8];
} ShapeLanes;

typedef struct DateShape
{
	ShapeBytes text[SHAPE_VECTORS];  /* '0' for each digit, zero beyond the end */
	ShapeBytes slack[SHAPE_VECTORS]; /* how far a byte may differ: 9 for a digit */
	uint32 len;

	/* Each of these parts is its base plus its digits. */
	DigitPair century, year, month, day;
	int base_year, base_month, base_day;
	uint32 first_year; /* a year below it is of the next century; mostly 0 */
	int weekday;       /* -1 if the text names none */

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
	ShapeLanes lanes;
} DateShape;

typedef struct DateShapes
{
	DateShape *known;
	int count;
	int capacity;
	uint8 *slots;   /* by hash: 1 + an index into known, or 0 */
	bool is_varied; /* the first shape is not that of nearly all values */
	MemoryContext context;
} DateShapes;

/* One column of one batch. */
typedef struct ShapeRows
{
	const CsvField *fields;
	const uint16 *rows;
	int count;
	int64 *results;
	bool *declined;
} ShapeRows;

/* Notes the shape of a text that was read as this moment, if the shape settles how it is read. */
extern void date_shapes_learn(DateShapes *shapes, const char *text, uint32 len,
							  const Moment *moment, const MomentTarget *target);

extern void date_shapes_forget(DateShapes *shapes);

/* The text's shape, or NULL. */
extern const DateShape *date_shapes_find(const DateShapes *shapes, const char *text, uint32 len);

/*
 * Reads the rows that it can at a glance, and clears declined[row] for all.  Lists the others in
 * left, and returns their number.
 */
extern int date_shapes_read_rows(DateShapes *shapes, const MomentTarget *target, ShapeRows batch,
								 CsvSimd simd, uint16 *left);

#ifdef __x86_64__
extern void date_shape_prepare_lanes(DateShape *shape, const MomentTarget *target);
extern int date_shapes_read_with_avx2(const DateShapes *shapes, const MomentTarget *target,
									  ShapeRows batch, uint16 *left);
#endif

/* Sets the text's shape, as DateShape.text holds it.  Returns the slot at which a search starts. */
static pg_attribute_always_inline uint32
shape_of_text(const char *text, uint32 len, ShapeBytes shape[SHAPE_VECTORS])
{
	static const uint8 inside[2 * MAX_SHAPE_LENGTH] = {[0 ... MAX_SHAPE_LENGTH - 1] = PG_UINT8_MAX};
	const ShapeBytes *masks = (const ShapeBytes *) (inside + MAX_SHAPE_LENGTH - len);
	uint64 hash = 0;

	for (uint32 i = 0; i < SHAPE_VECTORS && (i == 0 || len > sizeof(ShapeBytes)); i++)
	{
		ShapeBytes bytes = ((const ShapeBytes *) text)[i];
		ShapeBytes digits = bytes ^ '0';

		shape[i] = (bytes ^ (digits & (ShapeBytes) (digits <= 9))) & masks[i];

		ShapeWords words = (ShapeWords) shape[i];

		hash = (hash ^ (hash >> 32) ^ words[0]) * UINT64CONST(0x9e3779b97f4a7c15) +
			   words[1] * UINT64CONST(0xc2b2ae3d27d4eb4f);
	}
	return (uint32) (hash >> (64 - SHAPE_SLOT_BITS));
}

/* The shape that a field most likely has, without a branch that could be mispredicted. */
static pg_attribute_always_inline const DateShape *
date_shapes_guess(const DateShapes *shapes, CsvField field)
{
	ShapeBytes text[SHAPE_VECTORS];

	if (!shapes->is_varied)
		return shapes->known;

	uint8 entry = shapes->slots[shape_of_text(field.text, Min(field.len, MAX_SHAPE_LENGTH), text)];

	return &shapes->known[entry - (entry > 0)];
}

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

	year += year < shape->first_year ? 100 : 0;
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

	*result = timestamp_in_zone(day * SECS_PER_DAY + time, micros, zone, target);
	return true;
}

#endif
