/*
 * plain_loops.c
 *		For each common type, a tight loop over the values that are spelled plainly.
 *
 * A loop does not branch on whether it can take a value.  It stores something either way, and
 * notes in nulls[] that the row was declined.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/uuid.h"

#include "values/converter.h"
#include "values/plain.h"
#include "values/text.h"

#define LOWER_CASE_BITS UINT64CONST(0x2020202020202020)

/* What every loop works on, in one place that the stores cannot alias. */
typedef struct Batch
{
	const CsvField *fields;
	const uint16 *rows;
	int count;
	bool *declined;
} Batch;

static inline bool
note_row(Batch batch, int row, bool taken)
{
	batch.declined[row] = !taken;
	return taken;
}

static bool
take_none(Batch batch)
{
	for (int i = 0; i < batch.count; i++)
		note_row(batch, batch.rows[i], false);
	return false;
}

static bool
take_integers(Batch batch, uint64 max, int64 *out)
{
	bool all = true;

	for (int i = 0; i < batch.count; i++)
	{
		int row = batch.rows[i];
		PlainNumber number =
			read_plain_number(batch.fields[row].text, batch.fields[row].len, NO_MARK);

		out[row] = with_sign(number.magnitude, number.negative);
		all &= note_row(batch, row, number.valid & (number.magnitude <= max));
	}
	return all;
}

static pg_attribute_always_inline bool
take_floats(Batch batch, int mark, bool is_real, double *out)
{
	static const double signs[] = {1, -1};
	bool all = true;

	for (int i = 0; i < batch.count; i++)
	{
		int row = batch.rows[i];
		PlainNumber number = read_plain_number(batch.fields[row].text, batch.fields[row].len, mark);
		double value = 0;

		/* Both operands are exact here, so the one division rounds correctly. */
		if (likely(batch.fields[row].len < LANES))
			value = (double) (int64) number.magnitude / double_powers_of_ten[number.scale];
		else
		{
			double nearest = 0;

			number.valid &= nearest_double(number.magnitude, -(int64) number.scale, &nearest);
			value = nearest;
		}
		if (is_real)
		{
			number.valid &= rounds_to_nearest_real(value);
			value = (float) value;
		}
		out[row] = value * signs[number.negative];
		all &= note_row(batch, row, number.valid);
	}
	return all;
}

/* numeric(p,s): takes the values that need no rounding. */
static bool
take_scaled_decimals(Batch batch, int mark, DecimalShape shape, ValueVector *vector)
{
	uint64 limit = powers_of_ten[Min(shape.precision, MAX_DECIMAL_SCALE)];
	uint32 scale = shape.scale;
	int64 *out = vector->integers;
	bool all = true;

	for (int i = 0; i < batch.count; i++)
	{
		int row = batch.rows[i];
		PlainNumber number = read_plain_number(batch.fields[row].text, batch.fields[row].len, mark);
		uint32 missing = scale - number.scale;
		uint64 scaled;

		number.valid &= (missing <= scale);
		number.valid &=
			!__builtin_mul_overflow(number.magnitude, powers_of_ten[Min(missing, scale)], &scaled);
		out[row] = with_sign(scaled, number.negative);
		all &= note_row(batch, row, number.valid & (scaled < limit));
	}
	memset(vector->scales + batch.rows[0], shape.scale,
		   batch.rows[batch.count - 1] - batch.rows[0] + 1);
	return all;
}

static bool
take_free_decimals(Batch batch, int mark, int64 *out, uint8 *scales)
{
	bool all = true;

	for (int i = 0; i < batch.count; i++)
	{
		int row = batch.rows[i];
		PlainNumber number = read_plain_number(batch.fields[row].text, batch.fields[row].len, mark);

		out[row] = with_sign(number.magnitude, number.negative);
		scales[row] = number.scale;
		all &= note_row(batch, row,
						number.valid & (number.magnitude <= PG_INT64_MAX) &
							(number.scale <= MAX_DECIMAL_SCALE));
	}
	return all;
}

static bool
take_decimals(Batch batch, int mark, DecimalShape shape, ValueVector *vector)
{
	if (shape.typmod < 0)
		return take_free_decimals(batch, mark, vector->integers, vector->scales);
	if (shape.scale >= 0 && shape.scale <= MAX_DECIMAL_SCALE)
		return take_scaled_decimals(batch, mark, shape, vector);
	return take_none(batch);
}

static bool
take_booleans(Batch batch, bool java_spellings, int64 *out)
{
	enum
	{
		IS_FALSE = 1,
		IS_TRUE = 2
	};
	static const uint8 letters[256] = {
		['0'] = IS_FALSE, ['f'] = IS_FALSE, ['F'] = IS_FALSE, ['n'] = IS_FALSE, ['N'] = IS_FALSE,
		['1'] = IS_TRUE,  ['t'] = IS_TRUE,  ['T'] = IS_TRUE,  ['y'] = IS_TRUE,  ['Y'] = IS_TRUE};
	bool all = true;

	for (int i = 0; i < batch.count; i++)
	{
		int row = batch.rows[i];
		CsvField field = batch.fields[row];
		uint64 word = load_word(field.text) | LOWER_CASE_BITS;
		int letter = letters[(uint8) field.text[0]] * ((field.len == 1) & !java_spellings);
		bool is_true = (field.len == 4) & (word << 32 == load_word("\0\0\0\0true"));
		bool is_false = (field.len == 5) & (word << 24 == load_word("\0\0\0false"));

		out[row] = is_true | (letter == IS_TRUE);
		all &= note_row(batch, row, is_true | is_false | (letter != 0));
	}
	return all;
}

static bool
take_temporals(Batch batch, TemporalReader *reader, Spelling spelling, int64 *out)
{
	bool all = true;

	for (int i = 0; i < batch.count; i++)
	{
		int row = batch.rows[i];
		CsvField field = batch.fields[row];

		all &= note_row(batch, row,
						field.len > 0 && temporal_read(reader, field.text, field.len, spelling,
													   &out[row]) == CONVERT_OK);
	}
	return all;
}

static bool
take_texts(Batch batch, uint32 max_len, CsvField *out)
{
	bool all = true;

	for (int i = 0; i < batch.count; i++)
	{
		int row = batch.rows[i];

		out[row] = batch.fields[row];
		all &= note_row(batch, row, batch.fields[row].len - 1 < max_len);
	}
	return all;
}

static bool
take_uuids(Batch batch, Datum *out)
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

/* Returns whether every row was taken. */
static bool
take_plain_values(Converter *converter, const ConvertInput *input, Batch batch, ValueVector *out)
{
	int mark = certain_mark(converter, input->spelling);

	switch (converter->family)
	{
		case FAMILY_INTEGER:
			return take_integers(batch, converter->max_integer, out->integers);
		case FAMILY_FLOAT:
			return converter->type == FLOAT4OID ? take_floats(batch, mark, true, out->floats)
												: take_floats(batch, mark, false, out->floats);
		case FAMILY_DECIMAL:
			return take_decimals(batch, mark, converter->shape, out);
		case FAMILY_BOOLEAN:
			return take_booleans(batch, converter->java_spellings, out->integers);
		case FAMILY_TEMPORAL:
			return take_temporals(batch, converter->temporal, input->spelling, out->integers);
		case FAMILY_TEXT:
			if (input->may_be_invalid || !(input->is_ascii || server_takes_utf8()))
				return take_none(batch);
			return take_texts(batch, converter->max_chars < 0 ? PG_INT32_MAX : converter->max_chars,
							  out->texts);
		case FAMILY_UUID:
			return take_uuids(batch, out->datums);
		default:
			return take_none(batch);
	}
}

bool
convert_plain_values(Converter *converter, const ConvertInput *input, ValueVector *out)
{
	Batch batch = {input->fields, input->selection->rows, input->selection->count, out->nulls};
	bool all = take_plain_values(converter, input, batch, out);

	if (converter->has_plain_marker)
		for (int i = 0; i < batch.count; i++)
			if (find_marker(converter, batch.fields[batch.rows[i]]))
				all = note_row(batch, batch.rows[i], false);
	return !all;
}
