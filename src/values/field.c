/*
 * field.c
 *		Reads one field as a value of any type, by all the rules.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "compat.h"
#include "values/convert.h"
#include "values/converter.h"
#include "values/text.h"

const Marker *
find_marker(const Converter *converter, CsvField field)
{
	for (int i = 0; i < converter->marker_count; i++)
	{
		CsvField word = converter->markers[i].word;

		if (word.len == field.len && word.text[0] == field.text[0] &&
			memcmp(word.text, field.text, word.len) == 0)
			return &converter->markers[i];
	}
	return NULL;
}

static bool
is_null_marker(const Converter *converter, CsvField field)
{
	const Marker *marker = find_marker(converter, field);

	return marker != NULL && marker->kind == NUMBER_FINITE;
}

bool
prepare_field(const Converter *converter, CsvField *field)
{
	uint32 untrimmed_len;

	if (field->len == 0)
	{
		if ((field->flags & (CSV_FIELD_QUOTED | CSV_FIELD_ABSENT)) != CSV_FIELD_QUOTED)
			return false;
		*field = converter->empty_value;
		if (field->len == 0)
			return !converter->quoted_empty_is_null;
	}
	if (is_null_marker(converter, *field))
		return false;
	if (!converter->trims)
		return true;

	untrimmed_len = field->len;
	*field = text_trim(*field);
	return field->len == untrimmed_len || (field->len > 0 && !is_null_marker(converter, *field));
}

static Outcome
read_boolean(const Converter *converter, CsvField field, int64 *result)
{
	/* False and true take turns.  Java knows only the first pair. */
	static const char *const words[] = {"false", "true", "f", "t", "no",  "yes",
										"n",     "y",    "0", "1", "off", "on"};
	int count = converter->java_spellings ? 2 : lengthof(words);

	for (int i = 0; i < count; i++)
		if (text_equals_any_case(field, words[i]))
		{
			*result = i % 2;
			return OUTCOME_VALUE;
		}
	return OUTCOME_INVALID;
}

static Outcome
read_temporal(const Converter *converter, CsvField field, Spelling spelling, int64 *result)
{
	static const Outcome outcomes[] = {
		[CONVERT_OK] = OUTCOME_VALUE,
		[CONVERT_MALFORMED] = OUTCOME_INVALID,
		[CONVERT_NEEDS_SPELLING] = OUTCOME_NEEDS_SPELLING,
		[CONVERT_AMBIGUOUS] = OUTCOME_AMBIGUOUS,
		[CONVERT_CONTRADICTS] = OUTCOME_CONTRADICTS,
	};

	if (field.len == 0)
		return OUTCOME_INVALID;
	return outcomes[temporal_read(converter->temporal, field.text, field.len, spelling, result)];
}

static Outcome
read_text(const Converter *converter, CsvField field, CsvField *result)
{
	if (!text_to_server(&field))
		return OUTCOME_UNTRANSLATABLE;
	if (converter->max_chars >= 0 && !text_fit(&field, converter->max_chars))
		return OUTCOME_TOO_LONG;
	if (converter->max_chars >= 0 && converter->type == BPCHAROID)
		field = text_fill(field, converter->max_chars);
	*result = field;
	return OUTCOME_VALUE;
}

static Outcome
read_by_input_function(Converter *converter, CsvField field, int row, Datum *result)
{
	char *text;

	/* A bytea is the bytes of the UTF-8, whatever the server's encoding. */
	if (converter->family != FAMILY_BYTEA && !text_to_server(&field))
		return OUTCOME_UNTRANSLATABLE;
	text = memcpy(palloc(field.len + 1), field.text, field.len);
	text[field.len] = '\0';

	converter->current_row = row;
	converter->refusal = input_function_call(converter->input_function, text, result);
	converter->current_row = -1;
	return converter->refusal == 0 ? OUTCOME_VALUE : OUTCOME_REFUSED;
}

/* Spark takes the bytes as they stand; PostgreSQL writes them with backslash escapes. */
static Outcome
read_bytea(Converter *converter, CsvField field, int row, Datum *result)
{
	if (!converter->java_spellings && memchr(field.text, '\\', field.len))
	{
		CsvField trimmed = text_trim(field);
		bool is_hex = (trimmed.len >= 2 && memcmp(trimmed.text, "\\x", 2) == 0);

		return read_by_input_function(converter, is_hex ? trimmed : field, row, result);
	}
	*result = PointerGetDatum(cstring_to_text_with_len(field.text, (int) field.len));
	return OUTCOME_VALUE;
}

/* The input functions would read "now" off the clock, and drop a date or, for time, a zone. */
static bool
is_just_time(Oid type, CsvField field)
{
	uint32 clock_len = 0;
	CsvField rest;

	while (clock_len < field.len && strchr("0123456789:.T", field.text[clock_len]))
		clock_len++;
	rest = text_trim((CsvField){.text = field.text + clock_len, .len = field.len - clock_len});
	if (clock_len == 0)
		return false;
	if (type == TIMETZOID)
		return memchr(field.text, ':', clock_len) || !memchr(rest.text, ':', rest.len);
	return rest.len == 0 || text_equals_any_case(rest, "am") || text_equals_any_case(rest, "pm");
}

static Outcome
read_other(Converter *converter, CsvField field, int row, Datum *result)
{
	Outcome outcome = read_by_input_function(converter, field, row, result);

	if (outcome == OUTCOME_VALUE && (converter->type == TIMEOID || converter->type == TIMETZOID) &&
		!is_just_time(converter->type, text_trim(field)))
		return OUTCOME_NOT_JUST_TIME;
	return outcome;
}

Outcome
read_field(Converter *converter, CsvField field, Spelling spelling, bool may_be_invalid,
		   ValueVector *out, int row)
{
	if (may_be_invalid)
		field = text_repair(field);
	if (!prepare_field(converter, &field))
		return OUTCOME_NULL;

	switch (converter->family)
	{
		case FAMILY_BOOLEAN:
			return read_boolean(converter, field, &out->integers[row]);
		case FAMILY_TEMPORAL:
			return read_temporal(converter, field, spelling, &out->integers[row]);
		case FAMILY_TEXT:
			return read_text(converter, field, &out->texts[row]);
		case FAMILY_BYTEA:
			return read_bytea(converter, field, row, &out->datums[row]);
		case FAMILY_UUID:
		case FAMILY_TIME:
		case FAMILY_OTHER:
			return read_other(converter, field, row, &out->datums[row]);
		default:
			return read_number(converter, field, spelling, out, row);
	}
}

Outcome
check_domain(Converter *converter, const ValueVector *vector, int row)
{
	bool isnull = vector->nulls[row];
	Datum value = isnull ? (Datum) 0 : vector_datum(vector, row);

	converter->current_row = row;
	converter->refusal =
		domain_check_value(converter->domain, value, isnull, &converter->constraint);
	converter->current_row = -1;
	return converter->refusal == 0 ? OUTCOME_VALUE : OUTCOME_CONSTRAINT;
}
