/*
 * date_shapes.c
 *		Learns the shapes of a column's dates, and finds them again.
 */
#include "postgres.h"

#include "values/avx2.h"
#include "values/datetime/date_shapes.h"

#define MAX_SHAPES 128
#define DIGIT_MASK 0x0f

/* Hashing every value pays once more than one in so many has another shape than the first. */
#define VARIED_RATIO 16

const DateShape *
date_shapes_find(const DateShapes *shapes, const char *text, uint32 len)
{
	ShapeBytes shape[SHAPE_VECTORS];

	if (shapes->count == 0 || len > MAX_SHAPE_LENGTH)
		return NULL;
	for (uint32 slot = shape_of_text(text, len, shape); shapes->slots[slot];
		 slot = (slot + 1) % SHAPE_SLOTS)
	{
		const DateShape *known = &shapes->known[shapes->slots[slot] - 1];

		if (date_shape_fits(known, text, len))
			return known;
	}
	return NULL;
}

static int
read_rows_portably(const DateShapes *shapes, const MomentTarget *target, ShapeRows batch,
				   uint16 *left)
{
	int left_count = 0;

	for (int i = 0; i < batch.count; i++)
	{
		int row = batch.rows[i];
		CsvField field = batch.fields[row];
		const DateShape *shape = date_shapes_guess(shapes, field);

		batch.declined[row] = false;
		if (unlikely(!date_shape_fits(shape, field.text, field.len) ||
					 !date_shape_read(shape, field.text, target, &batch.results[row])))
			left[left_count++] = (uint16) row;
	}
	return left_count;
}

int
date_shapes_read_rows(DateShapes *shapes, const MomentTarget *target, ShapeRows batch, CsvSimd simd,
					  uint16 *left)
{
	int left_count = batch.count;

	if (shapes->count == 0)
		memcpy(left, batch.rows, batch.count * sizeof(uint16));
#ifdef __x86_64__
	else if (shapes->known->lanes.len == shapes->known->len && may_use_avx2(simd))
		left_count = date_shapes_read_with_avx2(shapes, target, batch, left);
#endif
	else
		left_count = read_rows_portably(shapes, target, batch, left);
	shapes->is_varied |= shapes->count > 1 && left_count * VARIED_RATIO > batch.count;
	return left_count;
}

void
date_shapes_forget(DateShapes *shapes)
{
	if (shapes->count > 0)
		memset(shapes->slots, 0, SHAPE_SLOTS);
	shapes->count = 0;
	shapes->is_varied = false;
}

static void
add_shape(DateShapes *shapes, const DateShape *shape, uint32 slot)
{
	if (shapes->count == MAX_SHAPES)
		date_shapes_forget(shapes);
	if (shapes->capacity == 0)
	{
		shapes->slots = MemoryContextAllocZero(shapes->context, SHAPE_SLOTS);
		shapes->known = MemoryContextAlloc(shapes->context, sizeof(DateShape));
		shapes->capacity = 1;
	}
	else if (shapes->count == shapes->capacity)
	{
		shapes->known = repalloc(shapes->known, sizeof(DateShape) * shapes->capacity * 2);
		shapes->capacity *= 2;
	}
	while (shapes->slots[slot])
		slot = (slot + 1) % SHAPE_SLOTS;
	shapes->known[shapes->count++] = *shape;
	shapes->slots[slot] = (uint8) shapes->count;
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
	if (moment->century_start % 100 != 0)
	{
		shape->first_year = moment->century_start;
		shape->base_year = moment->century_start / 100 * 100;
	}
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
		date_shapes_find(shapes, text, len))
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
	shape.zone = moment_zone(moment, target);
#ifdef __x86_64__
	date_shape_prepare_lanes(&shape, target);
#endif
	add_shape(shapes, &shape, slot);
}
