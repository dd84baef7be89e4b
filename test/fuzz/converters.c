/*
 * converters.c
 *		The loops for plain values agree with the general reader, and that with the input function.
 *
 * The input's first byte chooses the type, the second the rules; "|" separates the fields.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "harness/fuzz.h"
#include "values/convert.h"
#include "values/converter.h"

#define NUMERIC_TYPMOD(precision, scale) (((precision) << 16 | ((scale) &0x7FF)) + VARHDRSZ)
#define MAX_FIELDS 16

static const struct
{
	Oid type;
	int32 typmod;
} types[] = {
	{INT2OID, -1},
	{INT4OID, -1},
	{INT8OID, -1},
	{FLOAT4OID, -1},
	{FLOAT8OID, -1},
	{NUMERICOID, -1},
	{NUMERICOID, NUMERIC_TYPMOD(6, 2)},
	{NUMERICOID, NUMERIC_TYPMOD(18, 9)},
	{NUMERICOID, NUMERIC_TYPMOD(38, 18)},
	{NUMERICOID, NUMERIC_TYPMOD(4, -2)},
	{MONEYOID, -1},
	{BOOLOID, -1},
	{TEXTOID, -1},
	{VARCHAROID, 3 + VARHDRSZ},
	{BYTEAOID, -1},
	{UUIDOID, -1},
};

static const Spelling spellings[] = {SPELLING_DECIMAL_POINT, SPELLING_DECIMAL_COMMA,
									 SPELLING_POINT_ASSUMED, SPELLING_NO_EVIDENCE};

static const char *const locales[] = {NULL, "de-DE", "fr-FR", "ar-EG"};

static bool
same_datum(Oid type, Datum one, Datum other)
{
	int16 len;
	bool by_value;

	get_typlenbyval(type, &len, &by_value);
	return datumIsEqual(one, other, by_value, len);
}

static void
compare_with_input_function(const Converter *converter, CsvField field, Datum ours)
{
	char *text = pnstrdup(field.text, field.len);
	Datum theirs;

	/* NaN has many bit patterns, and money's input skips what it does not know. */
	if (strlen(text) != field.len || !pg_verifymbstr(text, (int) field.len, true) ||
		strpbrk(text, "nN") || converter->type == MONEYOID)
		return;
	if (input_function_call(input_function_create(converter->type, converter->typmod), text,
							&theirs) == 0)
		require(same_datum(converter->type, ours, theirs));
}

static void
check_row(Converter *converter, const ConvertInput *input, const ValueVector *vector, int row)
{
	CsvField field = input->fields[row];
	ValueVector *single = vector_create(converter->type, 1);
	Outcome outcome =
		read_field(converter, field, input->spelling, input->may_be_invalid, single, 0);

	converter_evidence(converter, field);
	require(vector->nulls[row] == (outcome != OUTCOME_VALUE));
	if (outcome > OUTCOME_NULL)
		require(converter_explain(converter, field, input->spelling).sqlstate != 0);
	if (outcome != OUTCOME_VALUE)
		return;

	require(same_datum(converter->type, vector_datum(vector, row), vector_datum(single, 0)));
	if (!converter->java_spellings && !converter->has_locale &&
		input->spelling == SPELLING_DECIMAL_POINT)
		compare_with_input_function(converter, field, vector_datum(vector, row));
}

static void
cut_fields(const char *text, const char *end, CsvField *fields, Selection *selection)
{
	for (selection->count = 0; text < end && selection->count < MAX_FIELDS; selection->count++)
	{
		const char *bar = memchr(text, '|', end - text);
		size_t len = (bar ? bar : end) - text;
		char *repaired = text_for_server(text, len);

		require(pg_verifymbstr(repaired, (int) strlen(repaired), true));
		fields[selection->count] = (CsvField){fuzz_copy(text, len, CSV_PADDING), len};
		selection->rows[selection->count] = selection->count;
		text += len + 1;
	}
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CsvField fields[MAX_FIELDS];
	ConvertFailure failures[MAX_FIELDS];
	Selection selection;
	ConvertInput input = {.fields = fields, .selection = &selection, .may_be_invalid = true};
	ValueSettings settings = {0};
	Converter *converter;
	ValueVector *vector;

	if (size < 2)
		return 0;
	input.spelling = spellings[data[1] & 3];
	settings.locale = locales[data[1] >> 2 & 3];
	settings.java_spellings = data[1] & 0x10;
	input.simd = data[1] & 0x20 ? CSV_SIMD_BASELINE : CSV_SIMD_AUTO;
	converter = converter_create(types[data[0] % lengthof(types)].type,
								 types[data[0] % lengthof(types)].typmod, &settings);
	vector = vector_create(converter->type, MAX_FIELDS);

	cut_fields((const char *) data + 2, (const char *) data + size, fields, &selection);
	convert_fields(converter, &input, vector, failures);
	for (int row = 0; row < selection.count; row++)
		check_row(converter, &input, vector, row);
	return 0;
}
