/*
 * vector.c
 *		Column vectors, and their values as Datums.
 *
 * Numerics are built and taken apart in their stored format, which the server keeps private but,
 * for the sake of pg_upgrade, does not change.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/numeric.h"

#include "compat.h"
#include "values/number/powers.h"
#include "values/text.h"
#include "values/vector.h"

/* A Numeric is a header and digits of base 10000, the first of which counts 10000^weight. */
#define NUMERIC_BASE 10000
#define BASE_DIGITS 4
#define FORMAT_MASK 0xC000
#define FORMAT_LONG_NEGATIVE 0x4000
#define FORMAT_SHORT 0x8000
#define SHORT_NEGATIVE 0x2000
#define SHORT_SCALE_SHIFT 7
#define SHORT_SCALE_MAX 63
#define SHORT_WEIGHT_MASK 0x7F
#define SHORT_WEIGHT_SIGN 0x40

/* Digits of base 10000 that the widest values need, with their fraction filled up to a digit. */
#define INT64_BASE_DIGITS 6
#define INT128_BASE_DIGITS 11

/* So many decimal digits always fit into an int128. */
#define WIDE_DIGITS 38

/* Room for write_decimal, which always copies all of those digits. */
#define DECIMAL_SIZE INTALIGN(VARHDRSZ + sizeof(uint16) * (1 + INT64_BASE_DIGITS))
#define WIDE_DECIMAL_SIZE (VARHDRSZ + sizeof(uint16) * (2 + INT128_BASE_DIGITS))

/* A text of up to this length is copied as one block, along with some of its padding. */
#define SHORT_TEXT 32

const Selection first_row_only = {.count = 1};

VectorKind
vector_kind_of(Oid base_type)
{
	switch (base_type)
	{
		case BOOLOID:
		case INT2OID:
		case INT4OID:
		case INT8OID:
		case DATEOID:
		case TIMEOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return VECTOR_INTEGER;
		case FLOAT4OID:
		case FLOAT8OID:
			return VECTOR_FLOAT;
		case NUMERICOID:
			return VECTOR_DECIMAL;
		case TEXTOID:
		case VARCHAROID:
		case BPCHAROID:
			return VECTOR_TEXT;
		default:
			return VECTOR_DATUM;
	}
}

ValueVector *
vector_create(Oid base_type, int capacity)
{
	ValueVector *vector = palloc0(sizeof(ValueVector));

	StaticAssertStmt(sizeof(Datum) == sizeof(int64), "a Datum must be 64 bits wide");
	vector->kind = vector_kind_of(base_type);
	vector->type = base_type;
	vector->capacity = capacity;
	if (vector->kind == VECTOR_TEXT)
		vector->texts = palloc(capacity * sizeof(CsvField));
	else
		vector->integers = palloc(capacity * sizeof(int64));
	if (vector->kind == VECTOR_DECIMAL)
		vector->scales = palloc0(capacity);
	vector->nulls = palloc0(capacity * sizeof(bool));
	return vector;
}

/* The vectors are copied, so that the compiler knows that no store changes them. */
void
vector_copy_rows(ValueVector *vector, const ValueVector *source, const Selection *rows)
{
	ValueVector to = *vector;
	ValueVector from = *source;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];

		to.nulls[row] = from.nulls[row];
		if (to.kind == VECTOR_TEXT)
			to.texts[row] = from.texts[row];
		else
			to.integers[row] = from.integers[row];
		if (to.kind == VECTOR_DECIMAL)
			to.scales[row] = from.scales[row];
	}
}

void
vector_gather(ValueVector *vector, const ValueVector *source, const uint16 *from_rows,
			  const Selection *rows)
{
	ValueVector to = *vector;
	ValueVector from = *source;
	int count = rows->count;

	if (to.kind == VECTOR_TEXT)
		for (int i = 0; i < count; i++)
			to.texts[rows->rows[i]] = from.texts[from_rows[rows->rows[i]]];
	else
		for (int i = 0; i < count; i++)
			to.integers[rows->rows[i]] = from.integers[from_rows[rows->rows[i]]];
	for (int i = 0; to.kind == VECTOR_DECIMAL && i < count; i++)
		to.scales[rows->rows[i]] = from.scales[from_rows[rows->rows[i]]];
	if (!from.has_nulls)
		memset(to.nulls, false, MAX_BATCH_ROWS);
	for (int i = 0; from.has_nulls && i < count; i++)
		to.nulls[rows->rows[i]] = from.nulls[from_rows[rows->rows[i]]];
	vector->has_nulls = from.has_nulls;
	vector->common_scale = from.common_scale;
}

void
vector_repeat(ValueVector *vector, int count, const ValueVector *from, int row)
{
	vector->has_nulls = from->nulls[row];
	memset(vector->nulls, vector->has_nulls, count);
	if (vector->kind == VECTOR_TEXT)
	{
		CsvField text = from->texts[row];

		for (CsvField *each = vector->texts, *end = each + count; each < end; each++)
			*each = text;
		return;
	}
	for (int64 *each = vector->integers, *end = each + count, word = from->integers[row];
		 each < end; each++)
		*each = word;
	if (vector->kind == VECTOR_DECIMAL)
	{
		vector->common_scale = from->scales[row] == SCALE_BOXED ? SCALE_MIXED : from->scales[row];
		memset(vector->scales, from->scales[row], count);
	}
}

void
vector_reset(ValueVector *vector)
{
	vector->has_nulls = false;
	vector->has_stored_scale = false;
	vector->common_scale = 0;
}

static inline uint16
short_header(bool negative, int scale, int weight)
{
	return FORMAT_SHORT | (negative ? SHORT_NEGATIVE : 0) | scale << SHORT_SCALE_SHIFT |
		   (weight & SHORT_WEIGHT_MASK);
}

/* Takes off the lowest decimals, for a power of ten.  Dividing 128 bits is slow, so it is rare. */
static pg_attribute_always_inline uint32
take_decimals(uint128 *magnitude, uint32 power, bool is_wide)
{
	uint64 before = (uint64) *magnitude;

	*magnitude = is_wide && *magnitude > PG_UINT64_MAX ? *magnitude / power : before / power;
	return (uint32) (before - (uint64) *magnitude * power);
}

/* Writes value / 10^scale into WIDE_DECIMAL_SIZE bytes; a narrow one into DECIMAL_SIZE. */
static pg_attribute_always_inline Datum
write_decimal(char *out, int128 value, int scale, bool is_wide)
{
	const int capacity = is_wide ? INT128_BASE_DIGITS : INT64_BASE_DIGITS;
	uint16 digits[2 * INT128_BASE_DIGITS];
	uint16 *stored = (uint16 *) (out + VARHDRSZ);
	uint128 rest = value < 0 ? -(uint128) value : (uint128) value;
	int first = capacity;
	int end = capacity;
	int weight;

	/* The lowest digit is filled up with zeros, so that the point falls between two digits. */
	switch (scale % BASE_DIGITS)
	{
		case 1:
			digits[--first] = take_decimals(&rest, 10, is_wide) * 1000;
			break;
		case 2:
			digits[--first] = take_decimals(&rest, 100, is_wide) * 100;
			break;
		case 3:
			digits[--first] = take_decimals(&rest, 1000, is_wide) * 10;
			break;
		default:
			break;
	}
	while (is_wide ? rest != 0 : (uint64) rest != 0)
		digits[--first] = take_decimals(&rest, NUMERIC_BASE, is_wide);
	weight = value == 0 ? 0 : end - first - 1 - (scale + BASE_DIGITS - 1) / BASE_DIGITS;
	while (end > first && digits[end - 1] == 0)
		end--;

	if (!is_wide || scale <= SHORT_SCALE_MAX)
		*stored++ = short_header(value < 0, scale, weight);
	else
	{
		*stored++ = (value < 0 ? FORMAT_LONG_NEGATIVE : 0) | scale;
		*stored++ = (uint16) weight;
	}
	memcpy(stored, digits + first, sizeof(uint16) * capacity);
	SET_VARSIZE(out, (char *) (stored + end - first) - out);
	return PointerGetDatum(out);
}

Datum
decimal_to_numeric(int128 value, int scale)
{
	if (value == (int64) value && scale <= SHORT_SCALE_MAX)
		return write_decimal(palloc(DECIMAL_SIZE), (int64) value, scale, false);
	return write_decimal(palloc(WIDE_DECIMAL_SIZE), value, scale, true);
}

bool
numeric_to_wide_decimal(Datum numeric, int128 *value, int *scale)
{
	Numeric whole = DatumGetNumeric(numeric);
	const uint16 *stored = (const uint16 *) VARDATA(whole);
	int count = (int) ((VARSIZE(whole) - VARHDRSZ) / sizeof(uint16)) - 1;
	int weight = (stored[0] & SHORT_WEIGHT_MASK) - 2 * (stored[0] & SHORT_WEIGHT_SIGN);
	int filling;
	int places;
	int128 magnitude = 0;

	*scale = (stored[0] >> SHORT_SCALE_SHIFT) & SHORT_SCALE_MAX;
	filling = -*scale & (BASE_DIGITS - 1);
	places = weight + 1 + (*scale + filling) / BASE_DIGITS;
	if ((stored[0] & FORMAT_MASK) != FORMAT_SHORT || places * BASE_DIGITS - filling > WIDE_DIGITS)
		return false;

	/* The last digit is filled up with zeros. */
	for (int i = 0; i < places; i++)
	{
		uint32 digit = i < count ? stored[1 + i] : 0;

		magnitude = i + 1 < places ? magnitude * NUMERIC_BASE + digit
								   : magnitude * (uint32) powers_of_ten[BASE_DIGITS - filling] +
										 digit / (uint32) powers_of_ten[filling];
	}
	*value = (stored[0] & SHORT_NEGATIVE) ? -magnitude : magnitude;
	return true;
}

/* False if the Numeric has to stay boxed. */
static bool
numeric_to_decimal(Numeric numeric, int64 *value, int *scale)
{
	int128 wide;

	if (!numeric_to_wide_decimal(NumericGetDatum(numeric), &wide, scale))
		return false;
	*value = (int64) wide;
	return *scale <= MAX_DECIMAL_SCALE && wide >= -PG_INT64_MAX && wide <= PG_INT64_MAX;
}

static inline Size
text_datum_size(CsvField text)
{
	return INTALIGN(VARHDRSZ + (Size) text.len);
}

/* May overwrite SHORT_TEXT bytes beyond the value. */
static inline Datum
write_text(char *out, CsvField text)
{
	SET_VARSIZE(out, VARHDRSZ + text.len);
	if (text.len <= SHORT_TEXT)
		memcpy(out + VARHDRSZ, text.text, SHORT_TEXT);
	else
		memcpy(out + VARHDRSZ, text.text, text.len);
	return PointerGetDatum(out);
}

static inline Datum
float_datum(const ValueVector *vector, int row)
{
	return vector->type == FLOAT4OID ? Float4GetDatum((float) vector->floats[row])
									 : Float8GetDatum(vector->floats[row]);
}

Datum
vector_datum(const ValueVector *vector, int row)
{
	if (vector->kind == VECTOR_FLOAT)
		return float_datum(vector, row);
	if (vector->kind == VECTOR_TEXT)
		return write_text(palloc(text_datum_size(vector->texts[row]) + SHORT_TEXT),
						  vector->texts[row]);
	if (vector->kind == VECTOR_DECIMAL && vector->scales[row] != SCALE_BOXED)
		return decimal_to_numeric(vector->integers[row], vector->scales[row]);

	/* The Datum of an integer of any width is its sign extension. */
	return vector->datums[row];
}

static void
text_datums(const CsvField *texts, const Selection *selection, Datum *datums)
{
	int count = selection->count;
	Size size = SHORT_TEXT;
	char *out;

	for (int i = 0; i < count; i++)
		size += text_datum_size(texts[selection->rows[i]]);
	out = palloc_extended(size, MCXT_ALLOC_HUGE);
	for (int i = 0; i < count; i++)
	{
		int row = selection->rows[i];
		CsvField text = texts[row];

		datums[row] = write_text(out, text);
		out += text_datum_size(text);
	}
}

static void
decimal_datums(const ValueVector *vector, const Selection *selection, Datum *datums)
{
	int count = selection->count;
	const int64 *values = vector->integers;
	const uint8 *scales = vector->scales;
	char *out = palloc(count * DECIMAL_SIZE);

	for (int i = 0; i < count; i++, out += DECIMAL_SIZE)
	{
		int row = selection->rows[i];

		datums[row] = unlikely(scales[row] == SCALE_BOXED)
						  ? (Datum) values[row]
						  : write_decimal(out, values[row], scales[row], false);
	}
}

void
vector_datums(const ValueVector *vector, const Selection *selection, Datum *datums)
{
	int count = selection->count;

	if (vector->kind == VECTOR_TEXT)
		text_datums(vector->texts, selection, datums);
	else if (vector->kind == VECTOR_DECIMAL)
		decimal_datums(vector, selection, datums);
	else if (vector->type == FLOAT4OID)
		for (int i = 0; i < count; i++)
			datums[selection->rows[i]] = float_datum(vector, selection->rows[i]);
	else if (count > 0 && selection->rows[count - 1] == count - 1)
		memcpy(datums, vector->datums, count * sizeof(Datum));
	else
		for (int i = 0; i < count; i++)
			datums[selection->rows[i]] = vector->datums[selection->rows[i]];
}

static void
store_numeric(ValueVector *vector, int row, Numeric numeric)
{
	int scale;

	if (!numeric_to_decimal(numeric, &vector->integers[row], &scale))
	{
		vector->datums[row] = NumericGetDatum(numeric);
		scale = SCALE_BOXED;
	}
	vector->scales[row] = scale;
	if (scale == SCALE_BOXED || (vector->has_stored_scale && scale != vector->common_scale))
		vector->common_scale = SCALE_MIXED;
	else
		vector->common_scale = scale;
	vector->has_stored_scale = true;
}

static int64
datum_to_integer(Oid type, Datum value)
{
	switch (type)
	{
		case BOOLOID:
			return DatumGetBool(value);
		case INT2OID:
			return DatumGetInt16(value);
		case INT4OID:
		case DATEOID:
			return DatumGetInt32(value);
		default:
			return DatumGetInt64(value);
	}
}

static void
store_null(ValueVector *vector, int row)
{
	vector->has_nulls = true;
	if (vector->kind == VECTOR_TEXT)
		vector->texts[row] = empty_field();
	else
		vector->integers[row] = 0;
	if (vector->kind == VECTOR_DECIMAL)
		vector->scales[row] = 0;
}

/* With a constant kind and a copy of the vector, the loop has nothing to do but store. */
static pg_attribute_always_inline void
store_nulls(ValueVector copy, VectorKind kind, const Selection *selection)
{
	copy.kind = kind;
#pragma GCC unroll 4
	for (int i = 0, count = selection->count; i < count; i++)
	{
		int row = selection->rows[i];

		copy.nulls[row] = true;
		store_null(&copy, row);
	}
}

void
vector_store_nulls(ValueVector *vector, const Selection *selection)
{
	if (vector->kind == VECTOR_TEXT)
		store_nulls(*vector, VECTOR_TEXT, selection);
	else if (vector->kind == VECTOR_DECIMAL)
		store_nulls(*vector, VECTOR_DECIMAL, selection);
	else
		store_nulls(*vector, VECTOR_INTEGER, selection);
	vector->has_nulls |= selection->count > 0;
}

void
vector_store(ValueVector *vector, int row, Datum value, bool isnull)
{
	vector->nulls[row] = isnull;
	if (isnull)
		store_null(vector, row);
	else if (vector->kind == VECTOR_INTEGER)
		vector->integers[row] = datum_to_integer(vector->type, value);
	else if (vector->kind == VECTOR_FLOAT)
		vector->floats[row] =
			vector->type == FLOAT4OID ? DatumGetFloat4(value) : DatumGetFloat8(value);
	else if (vector->kind == VECTOR_DECIMAL)
		store_numeric(vector, row, DatumGetNumeric(value));
	else if (vector->kind == VECTOR_TEXT)
	{
		text *string = DatumGetTextPP(value);

		vector->texts[row] = padded_field(VARDATA_ANY(string), VARSIZE_ANY_EXHDR(string));
	}
	else
		vector->datums[row] = value;
}

int
vector_common_scale(const ValueVector *vector, const Selection *selection)
{
	uint8 in_any = 0;
	uint8 in_all = PG_UINT8_MAX;

	/* The scales are equal if the same bits are set in any as in all. */
	for (int i = 0; i < selection->count; i++)
	{
		int row = selection->rows[i];

		in_any |= vector->scales[row];
		in_all &= vector->scales[row] | -(uint8) vector->nulls[row];
	}
	if (in_any == SCALE_BOXED)
		return SCALE_MIXED;
	return in_any == in_all || in_any == 0 ? in_any : SCALE_MIXED;
}
