/*
 * plain_loops.c
 *		For each common type, a tight loop over the values that are spelled plainly.
 *
 * A loop does not branch on whether it can take a value.  It stores something either way, and
 * notes in nulls[] that the row was declined.  It returns true only if it took every row.
 */
#include "postgres.h"

#include <float.h>

#include "catalog/pg_type.h"
#include "utils/uuid.h"

#include "values/convert.h"
#include "values/avx2.h"
#include "values/converter.h"
#include "values/datetime/time_of_day.h"
#include "values/number/amount.h"
#include "values/number/plain_amount.h"
#include "values/text.h"

#define LOWER_CASE_BITS UINT64CONST(0x2020202020202020)
#define MAX_FILLED_WIDTH 32 /* no more than CSV_PADDING */
#define PADDING_PROBES 4

static inline bool
note_row(FieldBatch batch, int row, bool taken)
{
	batch.declined[row] = !taken;
	return taken;
}

static bool
take_none(FieldBatch batch)
{
	for (int i = 0; i < batch.count; i++)
		note_row(batch, batch.rows[i], false);
	return false;
}

/* 12.0, as data frames write the integers of a column that has NULLs. */
static pg_noinline PlainNumber
read_whole_decimal(CsvField field, int mark)
{
	PlainNumber number = read_plain_number(field.text, field.len, mark);
	uint64 divisor = powers_of_ten[Min(number.scale, MAX_INTEGER_POWER)];

	number.valid &= (number.scale <= MAX_INTEGER_POWER) & (number.magnitude % divisor == 0);
	number.magnitude /= divisor;
	return number;
}

static bool
take_integers(FieldBatch batch, int mark, uint64 max, int64 *out)
{
	bool all = true;

	for (int i = 0; i < batch.count; i++)
	{
		int row = batch.rows[i];
		CsvField field = batch.fields[row];
		PlainNumber number = read_plain_number(field.text, field.len, NO_MARK);

		if (mark != NO_MARK && !number.valid)
			number = read_whole_decimal(field, mark);
		out[row] = with_sign(number.magnitude, number.negative);
		all &= note_row(batch, row, number.valid & (number.magnitude <= max));
	}
	return all;
}

static bool
take_floats(FieldBatch batch, int mark, bool is_real, double *out)
{
	static const double signs[] = {1, -1};
	bool all = true;

	for (int i = 0; i < batch.count; i++)
	{
		int row = batch.rows[i];
		CsvField field = batch.fields[row];
		int exponent = cut_exponent(&field);
		PlainNumber number = read_plain_number(field.text, field.len, mark);
		int scale = (int) number.scale - exponent;
		double value = 0;

		/* Fifteen digits are exact, as is the power, so the one division rounds correctly. */
		if (field.len < LANES && scale >= 0 && scale <= MAX_DOUBLE_POWER)
			value = (double) (int64) number.magnitude / double_powers_of_ten[scale];
		else
			number.valid &= nearest_double(number.magnitude, -scale, &value);
		if (is_real)
		{
			number.valid &= rounds_to_nearest_real(value) & (value <= FLT_MAX);
			value = (float) value;
		}
		out[row] = value * signs[number.negative];
		all &= note_row(batch, row, number.valid);
	}
	return all;
}

static inline PlainNumber
with_scale(PlainNumber number, uint32 scale)
{
	if (likely(number.scale <= scale))
		number.valid &= !__builtin_mul_overflow(
			number.magnitude, powers_of_ten[scale - number.scale], &number.magnitude);
	else if (number.scale - scale <= MAX_INTEGER_POWER)
		number.magnitude = (number.magnitude / (powers_of_ten[number.scale - scale] / 2) + 1) / 2;
	else
		number.magnitude = 0;
	return number;
}

static bool
take_scaled_decimals(FieldBatch batch, int mark, DecimalShape shape, int64 *out)
{
	uint64 limit = powers_of_ten[Min(shape.precision, MAX_DECIMAL_SCALE)];
	bool all = true;

	for (int i = 0; i < batch.count; i++)
	{
		int row = batch.rows[i];
		CsvField field = batch.fields[row];
		PlainNumber number =
			with_scale(read_plain_number(field.text, field.len, mark), shape.scale);

		out[row] = with_sign(number.magnitude, number.negative);
		all &= note_row(batch, row, number.valid & (number.magnitude < limit));
	}
	return all;
}

/* For what the loop below declines: an exponent, or more digits than a vector holds unboxed. */
static pg_noinline bool
take_wide_decimal(CsvField field, int mark, int64 *out, uint8 *scale)
{
	int exponent = cut_exponent(&field);
	PlainNumber number = read_plain_number(field.text, field.len, mark);
	int places = (int) number.scale - exponent;
	int128 value = number.negative ? -(int128) number.magnitude : number.magnitude;

	if (!number.valid || places < 0)
		return false;
	if (number.magnitude <= PG_INT64_MAX && places <= MAX_DECIMAL_SCALE)
	{
		*out = (int64) value;
		*scale = places;
	}
	else
	{
		*out = (int64) decimal_to_numeric(value, places);
		*scale = SCALE_BOXED;
	}
	return true;
}

static bool
take_free_decimals(FieldBatch batch, int mark, int64 *out, uint8 *scales)
{
	bool all = true;

	for (int i = 0; i < batch.count; i++)
	{
		int row = batch.rows[i];
		PlainNumber number = read_plain_number(batch.fields[row].text, batch.fields[row].len, mark);

		out[row] = with_sign(number.magnitude, number.negative);
		scales[row] = number.scale;
		number.valid &= (number.magnitude <= PG_INT64_MAX) & (number.scale <= MAX_DECIMAL_SCALE);
		if (unlikely(!number.valid) && batch.fields[row].len > strlen("1e+00"))
			number.valid = take_wide_decimal(batch.fields[row], mark, &out[row], &scales[row]);
		all &= note_row(batch, row, number.valid);
	}
	return all;
}

static bool
take_booleans(FieldBatch batch, bool java_spellings, int64 *out)
{
	enum
	{
		IS_FALSE = 1,
		IS_TRUE = 2
	};
	static const uint8 letters[256] = {
		['0'] = IS_FALSE, ['f'] = IS_FALSE, ['F'] = IS_FALSE, ['n'] = IS_FALSE, ['N'] = IS_FALSE,
		['1'] = IS_TRUE,  ['t'] = IS_TRUE,  ['T'] = IS_TRUE,  ['y'] = IS_TRUE,  ['Y'] = IS_TRUE};

	/* By length */
	static const struct
	{
		char text[sizeof(uint64)];
		uint64 mask;
		uint8 meaning;
	} words[8] = {[2] = {"no", 0xFFFF, IS_FALSE},
				  [3] = {"yes", 0xFFFFFF, IS_TRUE},
				  [4] = {"true", 0xFFFFFFFF, IS_TRUE},
				  [5] = {"false", UINT64CONST(0xFFFFFFFFFF), IS_FALSE}};
	uint32 shortest = java_spellings ? strlen("true") : 1;
	bool all = true;

	for (int i = 0; i < batch.count; i++)
	{
		int row = batch.rows[i];
		CsvField field = batch.fields[row];
		uint64 word = load_word(field.text);
		uint32 len = Min(field.len, lengthof(words) - 1);
		bool is_word = ((word | LOWER_CASE_BITS) & words[len].mask) == load_word(words[len].text);
		int meaning = (words[len].meaning & -is_word) | (letters[(uint8) word] & -(len == 1));

		out[row] = meaning == IS_TRUE;
		all &= note_row(batch, row, (meaning != 0) & (len >= shortest));
	}
	return all;
}

static bool
take_texts(FieldBatch batch, uint32 max_len, CsvField *out)
{
	uint32 longest = 0; /* less one, so that an empty field counts as too long */

#pragma GCC unroll 4
	for (int i = 0; i < batch.count; i++)
	{
		int row = batch.rows[i];
		uint32 len = batch.fields[row].len - 1;

		memcpy(&out[row], &batch.fields[row], sizeof(CsvField));
		longest = Max(longest, len);
	}
	memset(batch.declined + batch.rows[0], false, batch.rows[batch.count - 1] - batch.rows[0] + 1);
	for (int i = 0; longest >= max_len && i < batch.count; i++)
		note_row(batch, batch.rows[i], batch.fields[batch.rows[i]].len - 1 < max_len);
	return longest < max_len;
}

/* For char(n), whose values are filled up with spaces.  Only in ASCII is a byte a character. */
static pg_attribute_always_inline bool
fill_texts(FieldBatch batch, uint32 width, size_t block, bool is_ascii, CsvField *out)
{
	char *filled;
	bool all = true;

	filled = allocate_padded((size_t) batch.count * width + block);
	for (int i = 0; i < batch.count; i++, filled += width)
	{
		int row = batch.rows[i];
		CsvField field = batch.fields[row];

		/* Blocks of one size are quickest.  The next value overwrites what is too much. */
		memcpy(filled, field.text, block);
		memset(filled + Min(field.len, width), ' ', block);
		out[row] = (CsvField){.text = filled, .len = width};
		all &= note_row(batch, row, field.len - 1 < width && (is_ascii || text_is_ascii(field)));
	}
	return all;
}

static bool
take_filled_texts(FieldBatch batch, uint32 width, bool is_ascii, CsvField *out)
{
	if (width > MAX_FILLED_WIDTH)
		return take_none(batch);
	if (is_ascii && width <= MAX_FILLED_WIDTH / 2)
		return fill_texts(batch, width, MAX_FILLED_WIDTH / 2, true, out);
	return fill_texts(batch, width, MAX_FILLED_WIDTH, is_ascii, out);
}

static bool
take_uuids(FieldBatch batch, Datum *out)
{
	pg_uuid_t *uuids = palloc(batch.count * sizeof(pg_uuid_t));
	bool all = true;

	for (int i = 0; i < batch.count; i++)
	{
		int row = batch.rows[i];

		out[row] = UUIDPGetDatum(&uuids[i]);
		all &=
			note_row(batch, row,
					 read_plain_uuid(batch.fields[row].text, batch.fields[row].len, uuids[i].data));
	}
	return all;
}

/* A declared precision may round a fraction, which is left to the input function. */
static bool
take_times(FieldBatch batch, bool may_round, int64 *out)
{
	bool all = true;

	for (int i = 0; i < batch.count; i++)
	{
		int row = batch.rows[i];
		bool valid = read_plain_time(batch.fields[row].text, batch.fields[row].len, &out[row]);

		all &= note_row(batch, row, valid && !(may_round && out[row] % USECS_PER_SEC != 0));
	}
	return all;
}

/* The byte that can be taken for the decimal mark without a second thought. */
static int
certain_mark(const Converter *converter, Spelling spelling)
{
	if (converter->has_locale)
		return converter->marks.decimal < 0x80 ? converter->marks.decimal : NO_MARK;
	if (converter->java_spellings || spelling == SPELLING_DECIMAL_POINT ||
		spelling == SPELLING_POINT_ASSUMED)
		return '.';
	return spelling == SPELLING_DECIMAL_COMMA ? ',' : NO_MARK;
}

static bool
take_short_numbers(const Converter *converter, FieldBatch *batch, int mark, CsvSimd simd,
				   ValueVector *out, uint16 *left)
{
#ifdef __x86_64__
	if (may_use_avx512(simd))
		return take_numbers_with_avx512(converter, batch, mark, out, left);
	if (may_use_avx2(simd) && __builtin_cpu_supports("fma"))
		return take_numbers_with_avx2(converter, batch, mark, out, left);
#endif
	return true;
}

static bool
take_numbers(const Converter *converter, const ConvertInput *input, FieldBatch batch,
			 ValueVector *out)
{
	int mark = certain_mark(converter, input->spelling);
	DecimalShape shape = converter->shape;
	bool has_shape = (converter->family == FAMILY_DECIMAL && shape.typmod >= 0);
	uint16 left[MAX_BATCH_ROWS];
	bool all;

	if (has_shape && (shape.scale < 0 || shape.scale > MAX_DECIMAL_SCALE))
		return take_none(batch);
	if (has_shape)
		memset(out->scales, shape.scale, batch.rows[batch.count - 1] + 1);

	all = take_short_numbers(converter, &batch, mark, input->simd, out, left);
	if (converter->family == FAMILY_INTEGER)
		all &= take_integers(batch, converter->java_spellings ? NO_MARK : mark,
							 converter->max_integer, out->integers);
	else if (converter->family == FAMILY_FLOAT)
		all &= take_floats(batch, mark, converter->type == FLOAT4OID, out->floats);
	else if (has_shape)
		all &= take_scaled_decimals(batch, mark, shape, out->integers);
	else
		all &= take_free_decimals(batch, mark, out->integers, out->scales);
	return all;
}

/* Likewise for the mark between groups.  Where a point is only assumed, 1,250 stays ambiguous. */
static int
certain_grouping(const Converter *converter, Spelling spelling)
{
	if (converter->has_locale)
		return converter->marks.grouping < 0x80 ? converter->marks.grouping : NO_MARK;
	return spelling == SPELLING_DECIMAL_POINT   ? ','
		   : spelling == SPELLING_DECIMAL_COMMA ? '.'
												: NO_MARK;
}

/* For a column that has had a currency or groups.  A field that is no plain amount stays as it is. */
static bool
take_amounts(const Converter *converter, const ConvertInput *input, FieldBatch batch,
			 ValueVector *out)
{
	AmountStyle style = amount_style(
		converter->currency ? converter->currency : currency_sign(converter->amounts.currency),
		certain_mark(converter, input->spelling), certain_grouping(converter, input->spelling));
	char text[CSV_PADDING + MAX_BATCH_ROWS * MAX_PLAIN_AMOUNT_LEN + CSV_PADDING];
	char *end = text + CSV_PADDING;
	CsvField fields[MAX_BATCH_ROWS];

	for (int i = 0; i < batch.count; i++)
	{
		int row = batch.rows[i];
		uint32 len = write_plain_amount(&style, batch.fields[row], end);

		fields[row] = len > 0 ? (CsvField){end, len} : batch.fields[row];
		end += len;
	}
	memset(text, 0, CSV_PADDING);
	memset(end, 0, CSV_PADDING);
	batch.fields = fields;
	return take_numbers(converter, input, batch, out);
}

static bool
take_plain_values(Converter *converter, const ConvertInput *input, ValueVector *out)
{
	FieldBatch batch = {input->fields, input->selection->rows, input->selection->count, out->nulls};

	switch (converter->family)
	{
		case FAMILY_INTEGER:
		case FAMILY_FLOAT:
		case FAMILY_DECIMAL:
			return (converter->amounts.any ? take_amounts : take_numbers)(converter, input, batch,
																		  out);
		case FAMILY_BOOLEAN:
			return take_booleans(batch, converter->java_spellings, out->integers);
		case FAMILY_TEMPORAL:
			return temporal_read_rows(converter->temporal, input, out->integers, batch.declined);
		case FAMILY_TEXT:
			if (input->may_be_invalid || !(input->is_ascii || server_takes_utf8()))
				return take_none(batch);
			if (converter->type == BPCHAROID && converter->max_chars >= 0)
				return take_filled_texts(batch, converter->max_chars, input->is_ascii, out->texts);
			return take_texts(batch, converter->max_chars < 0 ? PG_INT32_MAX : converter->max_chars,
							  out->texts);
		case FAMILY_UUID:
			return take_uuids(batch, out->datums);
		case FAMILY_TIME:
			return take_times(batch,
							  converter->typmod >= 0 && converter->typmod < MICROSECOND_DIGITS,
							  out->integers);
		default:
			return take_none(batch);
	}
}

/* Only the loop for dates and times takes values with spaces around them. */
static inline bool
may_be_marker(const Converter *converter, CsvField field)
{
	if (converter->family == FAMILY_TEMPORAL &&
		((int8) field.text[0] <= ' ' || (int8) field.text[(int) field.len - 1] <= ' ') &&
		find_marker(converter, text_trim(field)))
		return true;
	return (converter->marker_lengths >> field.len % 64 & 1) && find_marker(converter, field);
}

/* Keeps the rows with markers from the loops, which would take them, or be slow to decline them. */
static bool
take_unmarked_values(Converter *converter, const ConvertInput *input, ValueVector *out)
{
	const Selection *rows = input->selection;
	ConvertInput unmarked = *input;
	Selection kept;
	uint16 marked[MAX_BATCH_ROWS];
	int kept_count = 0;
	int marked_count = 0;
	bool all;

	for (int i = 0; i < rows->count; i++)
	{
		bool is_marker = may_be_marker(converter, input->fields[rows->rows[i]]);

		kept.rows[kept_count] = marked[marked_count] = rows->rows[i];
		kept_count += !is_marker;
		marked_count += is_marker;
	}
	kept.count = kept_count;
	unmarked.selection = &kept;
	all = kept_count > 0 && take_plain_values(converter, &unmarked, out);
	for (int i = 0; i < marked_count; i++)
		out->nulls[marked[i]] = true;
	return all && marked_count == 0;
}

static bool
take_values(Converter *converter, const ConvertInput *input, ValueVector *out)
{
	return converter->has_plain_marker ? take_unmarked_values(converter, input, out)
									   : take_plain_values(converter, input, out);
}

/* Are the values aligned with spaces, as in a report?  The first few tell. */
static bool
needs_trimming(const Converter *converter, const ConvertInput *input)
{
	const Selection *rows = input->selection;

	if (!converter->trims || converter->has_padded_marker || converter->family == FAMILY_TEMPORAL ||
		!type_has_own_reader(converter->type))
		return false;
	for (int i = 0; i < Min(rows->count, PADDING_PROBES); i++)
		if (text_trim_ascii_spaces(input->fields[rows->rows[i]]).len <
			input->fields[rows->rows[i]].len)
			return true;
	return false;
}

static bool
take_trimmed_values(Converter *converter, const ConvertInput *input, ValueVector *out)
{
	const Selection *rows = input->selection;
	ConvertInput trimmed = *input;
	CsvField fields[MAX_BATCH_ROWS];

	for (int i = 0; i < rows->count; i++)
		fields[rows->rows[i]] = text_trim_ascii_spaces(input->fields[rows->rows[i]]);
	trimmed.fields = fields;
	return take_values(converter, &trimmed, out);
}

bool
convert_plain_values(Converter *converter, const ConvertInput *input, ValueVector *out)
{
	return needs_trimming(converter, input) ? !take_trimmed_values(converter, input, out)
											: !take_values(converter, input, out);
}
