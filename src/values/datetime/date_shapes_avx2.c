/*
 * date_shapes_avx2.c
 *		Reads a date of a known shape with a few vector instructions.
 *
 * One shuffle brings the digits into a fixed order, whatever the shape, and one multiplication
 * makes a 16-bit lane of each pair:
 *
 *			century, year, month, day, hour, minute, second, 0
 *			three pairs of the fraction, its excess, the offset's hour and minute, 0, 0
 *
 * It gives what date_shape_read gives, and leaves to that whatever is at all unusual.
 */
#include "postgres.h"

#include "utils/datetime.h"

#include "values/avx2.h"
#include "values/datetime/date_shapes.h"

#ifdef __x86_64__

#define FIRST_YEAR 1900
#define TABLE_MONTHS (256 * MONTHS_PER_YEAR)
#define LENGTH_BITS 5

#define PICK_NOTHING 0x80
#define NO_WRAP PG_UINT16_MAX
#define NO_LENGTH PG_UINT32_MAX

enum
{
	LANE_YEAR = 1,
	LANE_MONTH,
	LANE_DAY,
	LANE_HOUR
};

/* For each month from FIRST_YEAR on: the day on which it starts, above the bits of its length. */
static int32 months_table[TABLE_MONTHS];

static void
fill_months_table(void)
{
	int start = date2j(FIRST_YEAR, 1, 1) - POSTGRES_EPOCH_JDATE;

	for (int i = 0; i < TABLE_MONTHS; i++)
	{
		int length = day_tab[isleap(FIRST_YEAR + i / MONTHS_PER_YEAR)][i % MONTHS_PER_YEAR];

		months_table[i] = start * (1 << LENGTH_BITS) + length;
		start += length;
	}
}

static void
pick_pairs(uint8 picks[SHAPE_VECTORS][16], const DigitPair *pairs, int count)
{
	memset(picks, PICK_NOTHING, MAX_SHAPE_LENGTH);
	for (int digit = 0; digit < 2 * count; digit++)
	{
		DigitPair pair = pairs[digit / 2];
		int offset = pair.offset + digit % 2;

		if (digit % 2 == 0 ? pair.tens_mask : pair.units_mask)
			picks[offset / 16][digit] = offset % 16;
	}
}

/* The first run of hours that the shape's clock has: its last may stand for 0. */
static void
prepare_hours(ShapeLanes *lanes, const int8 *hours_of_day)
{
	int first = 0;

	while (hours_of_day[first] < 0)
		first++;

	int base = hours_of_day[first] - first;
	int last = first;

	while (last < HOURS_PER_DAY && hours_of_day[last + 1] == last + 1 + base)
		last++;
	if (first == 1 && last < HOURS_PER_DAY && hours_of_day[last + 1] == base)
		lanes->wraps[LANE_HOUR] = ++last;
	lanes->lowest[LANE_HOUR] = first;
	lanes->range[LANE_HOUR] = last - first;
	lanes->bases[LANE_HOUR] = base;
}

void
date_shape_prepare_lanes(DateShape *shape, const MomentTarget *target)
{
	const DigitPair whole[] = {shape->century, shape->year,   shape->month, shape->day,
							   shape->hour,    shape->minute, shape->second};
	const DigitPair fine[] = {shape->fraction[0],     shape->fraction[1], shape->fraction[2],
							  shape->excess_fraction, shape->offset_hour, shape->offset_minute};
	ShapeLanes *lanes = &shape->lanes;
	bool is_unusual = shape->weekday >= 0 || shape->first_year != 0 ||
					  (target->type == DATEOID && shape->has_time);

	if (months_table[0] == 0)
		fill_months_table();
	*lanes = (ShapeLanes){
		.len = is_unusual ? NO_LENGTH : shape->len,
		.has_fine_parts = shape->has_fraction || shape->has_offset,
		.lowest = {[LANE_MONTH] = shape->base_month == 0},
		.range = {99, 99, MONTHS_PER_YEAR - 1, 99, 0, MINS_PER_HOUR - 1, SECS_PER_MINUTE - 1},
		.wraps = {[0 ... 7] = NO_WRAP},
		.bases = {[LANE_YEAR] = shape->base_year - FIRST_YEAR,
				  [LANE_MONTH] = shape->base_month - 1,
				  [LANE_DAY] = shape->base_day},
	};
	pick_pairs(lanes->picks[0], whole, lengthof(whole));
	pick_pairs(lanes->picks[1], fine, lengthof(fine));
	prepare_hours(lanes, shape->hours_of_day);
}

static AVX2_INLINE __m128i
load(const void *bytes)
{
	return _mm_loadu_si128(bytes);
}

/* A field's digits as numbers, and a bit for whatever does not fit. */
typedef struct Digits
{
	__m128i bytes[SHAPE_VECTORS];
	__m128i misfits;
} Digits;

static AVX2_INLINE Digits
load_digits(const DateShape *shape, const char *text, int vectors)
{
	Digits digits = {.misfits = _mm_setzero_si128()};

#pragma GCC unroll 3
	for (int i = 0; i < vectors; i++)
	{
		digits.bytes[i] = load(text + i * sizeof(__m128i)) ^ load(&shape->text[i]);
		digits.misfits |= _mm_subs_epu8(digits.bytes[i], load(&shape->slack[i]));
	}
	return digits;
}

static AVX2_INLINE __m128i
gather_pairs(const Digits *digits, const uint8 picks[SHAPE_VECTORS][16], int vectors)
{
	__m128i ordered = _mm_setzero_si128();

#pragma GCC unroll 3
	for (int i = 0; i < vectors; i++)
		ordered |= _mm_shuffle_epi8(digits->bytes[i], load(picks[i]));
	return _mm_maddubs_epi16(ordered, _mm_set1_epi16(0x010a));
}

/* The fraction, and the offset if there is one. */
static AVX2_INLINE bool
read_fine_parts(const DateShape *shape, __m128i pairs, int64 *micros, int *offset)
{
	const __m128i weights = _mm_setr_epi16(10000, 100, 1, 0, SECS_PER_HOUR, SECS_PER_MINUTE, 0, 1);
	__m128i sums = _mm_madd_epi16(pairs, weights);
	int excess = _mm_extract_epi16(pairs, 3);
	int seconds = _mm_extract_epi32(sums, 2);

	*micros = _mm_cvtsi128_si32(sums) + _mm_extract_epi32(sums, 1) + (excess > 50);
	if (shape->has_offset)
		*offset = shape->offset_sign * seconds;
	return excess != 49 && excess != 50 && seconds <= MAX_OFFSET_SECONDS &&
		   _mm_extract_epi16(pairs, 5) < MINS_PER_HOUR;
}

static AVX2_INLINE bool
read_field(const DateShape *shape, const char *text, int vectors, bool is_date,
		   const MomentTarget *target, int64 *result)
{
	const __m128i weights = _mm_setr_epi16(100 * MONTHS_PER_YEAR, MONTHS_PER_YEAR, 1, 256,
										   SECS_PER_HOUR, SECS_PER_MINUTE, 1, 0);
	const ShapeLanes *lanes = &shape->lanes;
	Digits digits = load_digits(shape, text, vectors);
	__m128i pairs = gather_pairs(&digits, lanes->picks[0], vectors);

	digits.misfits |= _mm_subs_epu16(_mm_sub_epi16(pairs, load(lanes->lowest)), load(lanes->range));
	if (!is_date)
		pairs = _mm_andnot_si128(_mm_cmpeq_epi16(pairs, load(lanes->wraps)), pairs);

	__m128i sums = _mm_madd_epi16(_mm_add_epi16(pairs, load(lanes->bases)), weights);
	uint64 date = _mm_cvtsi128_si64(sums);
	uint32 month = (uint32) date + (uint8) (date >> 32);
	uint32 day = (uint32) (date >> 40) - 1;

	if (unlikely(!_mm_testz_si128(digits.misfits, digits.misfits) || month >= TABLE_MONTHS ||
				 day >= (months_table[month] & ((1 << LENGTH_BITS) - 1))))
		return false;

	int64 days = (months_table[month] >> LENGTH_BITS) + (int32) day;

	if (is_date)
	{
		*result = days;
		return true;
	}

	Zone zone = shape->zone;
	int64 micros = 0;

	if (lanes->has_fine_parts &&
		!read_fine_parts(shape, gather_pairs(&digits, lanes->picks[1], vectors), &micros,
						 &zone.offset))
		return false;
	*result = timestamp_in_zone(days * SECS_PER_DAY + _mm_extract_epi32(sums, 2) +
									_mm_extract_epi32(sums, 3),
								micros, zone, target);
	return true;
}

static AVX2_INLINE int
read_varied_rows(DateShapes shapes, bool is_date, const MomentTarget *target, ShapeRows batch,
				 uint16 *left)
{
	int left_count = 0;

	shapes.is_varied = true;
	for (int i = 0; i < batch.count; i++)
	{
		int row = batch.rows[i];
		CsvField field = batch.fields[row];
		const DateShape *shape = date_shapes_guess(&shapes, field);
		int64 *result = &batch.results[row];

		batch.declined[row] = false;
		if (likely(field.len == shape->lanes.len) &&
			(field.len <= sizeof(__m128i)
				 ? read_field(shape, field.text, 1, is_date, target, result)
				 : read_field(shape, field.text, SHAPE_VECTORS, is_date, target, result)))
			continue;
		left[left_count++] = (uint16) row;
	}
	return left_count;
}

/* The shape and the target are copies, which no store can change, and so stay in registers. */
static AVX2_INLINE int
read_uniform_rows(DateShape shape, int vectors, bool is_date, MomentTarget target, ShapeRows batch,
				  uint16 *left)
{
	const uint16 *end = batch.rows + batch.count;
	int left_count = 0;

	memset(batch.declined + batch.rows[0], false, end[-1] - batch.rows[0] + 1);
	for (const uint16 *row = batch.rows; row < end; row++)
	{
		const CsvField *field = &batch.fields[*row];

		if (unlikely(
				field->len != shape.lanes.len ||
				!read_field(&shape, field->text, vectors, is_date, &target, &batch.results[*row])))
			left[left_count++] = *row;
	}
	return left_count;
}

/* A loop of its own for each common combination. */
AVX2 int
date_shapes_read_with_avx2(const DateShapes *shapes, const MomentTarget *target, ShapeRows batch,
						   uint16 *left)
{
	const DateShape *shape = shapes->known;
	bool is_date = target->type == DATEOID;

	if (batch.count == 0)
		return 0;
	if (shapes->is_varied)
		return is_date ? read_varied_rows(*shapes, true, target, batch, left)
					   : read_varied_rows(*shapes, false, target, batch, left);
	if (is_date && shape->len <= sizeof(__m128i))
		return read_uniform_rows(*shape, 1, true, *target, batch, left);
	if (!is_date && shape->len <= 2 * sizeof(__m128i))
		return read_uniform_rows(*shape, 2, false, *target, batch, left);
	return read_uniform_rows(*shape, SHAPE_VECTORS, is_date, *target, batch, left);
}

#endif
