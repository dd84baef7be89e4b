/*
 * date_shapes.c
 *		Learns the shapes of a column's dates, and finds them again.
 */
#include "postgres.h"

#include "values/date_shapes.h"

#define MAX_OTHER_SHAPES PG_UINT8_MAX
#define DIGIT_MASK 0x0f

/* The text's shape, as DateShape.text holds it.  Returns the slot at which a search starts. */
static pg_attribute_always_inline uint32
shape_of_text(const char *text, uint32 len, ShapeBytes shape[SHAPE_VECTORS])
{
	const ShapeBytes places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
	uint64 hash = 0;

	for (uint32 i = 0; i * sizeof(ShapeBytes) < len; i++)
	{
		ShapeBytes bytes = ((const ShapeBytes *) text)[i];
		ShapeBytes digits = bytes ^ '0';
		ShapeBytes inside = (ShapeBytes) (places < (uint8) (len - i * sizeof(ShapeBytes)));

		shape[i] = (bytes ^ (digits & (ShapeBytes) (digits <= 9))) & inside;

		ShapeWords words = (ShapeWords) shape[i];

		hash = (hash ^ (hash >> 32) ^ words[0]) * UINT64CONST(0x9e3779b97f4a7c15) +
			   words[1] * UINT64CONST(0xc2b2ae3d27d4eb4f);
	}
	return (uint32) (hash >> 54) % SHAPE_SLOTS;
}

const DateShape *
date_shapes_find_other(const DateShapes *shapes, const char *text, uint32 len)
{
	ShapeBytes shape[SHAPE_VECTORS];

	if (shapes->other_count == 0 || len > MAX_SHAPE_LENGTH)
		return NULL;
	for (uint32 slot = shape_of_text(text, len, shape); shapes->slots[slot];
		 slot = (slot + 1) % SHAPE_SLOTS)
	{
		const DateShape *other = &shapes->others[shapes->slots[slot] - 1];

		if (date_shape_fits(other, text, len))
			return other;
	}
	return NULL;
}

int
date_shape_read_rows(const DateShape *known, const MomentTarget *column, const CsvField *fields,
					 const uint16 *rows, int count, int64 *results, bool *declined, uint16 *left)
{
	/* Copies, which the stores below cannot change. */
	const DateShape shape = *known;
	const MomentTarget target = *column;
	int left_count = 0;

	for (int i = 0; i < count; i++)
	{
		int row = rows[i];
		CsvField field = fields[row];

		declined[row] = false;
		if (unlikely(field.len == 0 || !date_shape_fits(&shape, field.text, field.len) ||
					 !date_shape_read(&shape, field.text, &target, &results[row])))
			left[left_count++] = (uint16) row;
	}
	return left_count;
}

void
date_shapes_forget(DateShapes *shapes)
{
	shapes->first.len = 0;
	if (shapes->other_count > 0)
		memset(shapes->slots, 0, SHAPE_SLOTS);
	shapes->other_count = 0;
}

static void
add_shape(DateShapes *shapes, const DateShape *shape, uint32 slot)
{
	if (shapes->other_count == MAX_OTHER_SHAPES)
		date_shapes_forget(shapes);
	if (shapes->first.len == 0)
	{
		shapes->first = *shape;
		return;
	}
	if (shapes->slots == NULL)
	{
		shapes->slots = MemoryContextAllocZero(shapes->context, SHAPE_SLOTS);
		shapes->others = MemoryContextAlloc(shapes->context, sizeof(DateShape));
		shapes->other_capacity = 1;
	}
	else if (shapes->other_count == shapes->other_capacity)
	{
		shapes->others = repalloc(shapes->others, sizeof(DateShape) * shapes->other_capacity * 2);
		shapes->other_capacity *= 2;
	}
	while (shapes->slots[slot])
		slot = (slot + 1) % SHAPE_SLOTS;
	shapes->others[shapes->other_count++] = *shape;
	shapes->slots[slot] = (uint8) shapes->other_count;
}

static int
digits_in(const char *text, int len)
{
	int count = 0;

	for (int i = 0; i < len; i++)
		count += is_ascii_digit(text[i]);
	return count;
}

/* Is every digit of the text one that date_shape_read either reads or may pass over? */
static bool
digits_are_accounted_for(const char *text, uint32 len, const Moment *moment)
{
	static const Part pairs[] = {PART_MONTH,  PART_DAY,         PART_HOUR,         PART_MINUTE,
								 PART_SECOND, PART_OFFSET_HOUR, PART_OFFSET_MINUTE};
	const Piece *parts = moment->parts;
	int accounted =
		parts[PART_FRACTION].len + digits_in(parts[PART_IGNORED].text, parts[PART_IGNORED].len);

	if (parts[PART_YEAR].len == 2 || parts[PART_YEAR].len == 4)
		accounted += parts[PART_YEAR].len;
	for (size_t i = 0; i < lengthof(pairs); i++)
	{
		Piece piece = parts[pairs[i]];

		if (piece.len <= 2 && digits_in(piece.text, piece.len) == piece.len)
			accounted += piece.len;
	}
	return accounted == digits_in(text, (int) len);
}

/* The two digits of a piece from this place on, as far as it has them. */
static DigitPair
pair_from(const char *text, Piece piece, int place)
{
	if (piece.len == 0 || !is_ascii_digit(piece.text[0]) || place >= piece.len || place < -1)
		return (DigitPair){0};
	return (DigitPair){(int8) (piece.text - text + place), place >= 0 ? DIGIT_MASK : 0,
					   place + 1 < piece.len ? DIGIT_MASK : 0};
}

static DigitPair
last_pair(const char *text, Piece piece)
{
	return pair_from(text, piece, piece.len - 2);
}

static void
describe_date(DateShape *shape, const char *text, const Moment *moment)
{
	const Piece *parts = moment->parts;

	shape->century = pair_from(text, parts[PART_YEAR], parts[PART_YEAR].len - 4);
	shape->year = last_pair(text, parts[PART_YEAR]);
	shape->month = last_pair(text, parts[PART_MONTH]);
	shape->day = last_pair(text, parts[PART_DAY]);
	shape->base_year = parts[PART_YEAR].value - (int) (pair_value(shape->century, text) * 100 +
													   pair_value(shape->year, text));
	shape->base_month = parts[PART_MONTH].value - (int) pair_value(shape->month, text);
	shape->base_day = parts[PART_DAY].value - (int) pair_value(shape->day, text);
	shape->weekday = moment_has(moment, PART_WEEKDAY) ? parts[PART_WEEKDAY].value : -1;
}

static void
describe_time(DateShape *shape, const char *text, const Moment *moment)
{
	const Piece *parts = moment->parts;

	shape->hour = last_pair(text, parts[PART_HOUR]);
	shape->minute = last_pair(text, parts[PART_MINUTE]);
	shape->second = last_pair(text, parts[PART_SECOND]);
	for (int hour = 0; hour <= HOURS_PER_DAY; hour++)
		shape->hours_of_day[hour] = (int8) moment_hour_of_day(moment, hour);

	shape->has_fraction = moment_has(moment, PART_FRACTION);
	for (int i = 0; i < MICROSECOND_DIGITS / 2; i++)
		shape->fraction[i] = pair_from(text, parts[PART_FRACTION], 2 * i);
	if (moment->as_postgres)
		shape->excess_fraction = pair_from(text, parts[PART_FRACTION], MICROSECOND_DIGITS);

	shape->has_offset = moment_has(moment, PART_OFFSET_HOUR);
	shape->offset_hour = last_pair(text, parts[PART_OFFSET_HOUR]);
	shape->offset_minute = last_pair(text, parts[PART_OFFSET_MINUTE]);
	shape->offset_sign = shape->has_offset && parts[PART_OFFSET_HOUR].text[-1] == '-' ? -1 : 1;
}

void
date_shapes_learn(DateShapes *shapes, const char *text, uint32 len, const Moment *moment,
				  const MomentTarget *target)
{
	if (len > MAX_SHAPE_LENGTH || moment->depends_on_digits ||
		moment->parts[PART_ERA].value == ERA_BC || !digits_are_accounted_for(text, len, moment) ||
		date_shape_fits(&shapes->first, text, len) || date_shapes_find_other(shapes, text, len))
		return;

	DateShape shape = {.len = len, .must_be_midnight = moment->as_postgres};
	uint32 slot = shape_of_text(text, len, shape.text);
	uint8 *slack = (uint8 *) shape.slack;

	memset(slack, PG_UINT8_MAX, MAX_SHAPE_LENGTH);
	for (uint32 i = 0; i < len; i++)
		slack[i] = is_ascii_digit(text[i]) ? 9 : 0;

	describe_date(&shape, text, moment);
	describe_time(&shape, text, moment);
	shape.has_time = target->type != DATEOID || moment_has(moment, PART_HOUR) ||
					 moment_has(moment, PART_MINUTE) || moment_has(moment, PART_SECOND) ||
					 shape.has_offset;
	if (moment_has_zone(moment) || target->type == TIMESTAMPTZOID)
		shape.zone = moment_zone(moment, target);
	add_shape(shapes, &shape, slot);
}
