/*
 * number_field.c
 *		Reads one field as a number, choosing between a decimal point and a decimal comma.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "values/converter.h"
#include "values/text.h"

/* Well beyond the longest numeric, and short enough to read between two checks for a cancel. */
#define MAX_NUMBER_LENGTH (1024 * 1024)

static bool
has_byte(CsvField field, char byte)
{
	return memchr(field.text, byte, field.len) != NULL;
}

/* The symbol may come last, first, or after a minus sign. */
static CsvField
without_currency(CsvField field, const char *symbol)
{
	uint32 len = strlen(symbol);
	uint32 sign_len = (field.text[0] == '-');

	if (field.len <= len + sign_len)
		return field;
	if (memcmp(field.text + field.len - len, symbol, len) == 0)
		return text_trim((CsvField){field.text, field.len - len});
	if (memcmp(field.text + sign_len, symbol, len) != 0)
		return field;

	field = text_trim((CsvField){field.text + sign_len + len, field.len - sign_len - len});
	if (sign_len == 0)
		return field;

	/* The copy starts a byte early, to make room for the sign. */
	field = padded_field(field.text - 1, field.len + 1);
	*unconstify(char *, field.text) = '-';
	return field;
}

/* What the everyday rules see of a field. */
static CsvField
bare_number(const Converter *converter, CsvField field)
{
	field = text_narrow(field);
	return converter->currency ? without_currency(field, converter->currency) : field;
}

/* What a field shows, given that it has a point or a comma, and which readings it has. */
static Spelling
evidence_of_readings(const Converter *converter, CsvField field, const Number *by_point,
					 const Number *by_comma)
{
	if (by_point == NULL)
		return by_comma ? SPELLING_DECIMAL_COMMA : SPELLING_NO_EVIDENCE;
	if (by_comma == NULL)
		return SPELLING_DECIMAL_POINT;

	/* Not even in an integer column does 1.234 show grouping: it is likelier to be a fraction. */
	if (has_byte(field, '.'))
		return SPELLING_POINT_ASSUMED;
	if (converter->family == FAMILY_INTEGER && !number_is_whole(by_comma))
		return SPELLING_DECIMAL_POINT;
	return SPELLING_NO_EVIDENCE;
}

Spelling
number_evidence(const Converter *converter, CsvField field)
{
	Number by_point;
	Number by_comma;

	if (converter->java_spellings || converter->has_locale || find_marker(converter, field) ||
		field.len > MAX_NUMBER_LENGTH)
		return SPELLING_NO_EVIDENCE;
	field = bare_number(converter, field);
	if (!has_byte(field, '.') && !has_byte(field, ','))
		return SPELLING_NO_EVIDENCE;
	return evidence_of_readings(converter, field,
								parse_everyday(field, &point_marks, &by_point) ? &by_point : NULL,
								parse_everyday(field, &comma_marks, &by_comma) ? &by_comma : NULL);
}

/* For a field that has both readings, such as 1,250, in a file that shows nothing more. */
static Outcome
parse_without_evidence(const Converter *converter, CsvField field, Spelling spelling,
					   Number *number)
{
	bool has_point = has_byte(field, '.');

	parse_everyday(field, has_point ? &point_marks : &comma_marks, number);
	if (has_point && spelling == SPELLING_POINT_ASSUMED)
		return OUTCOME_VALUE;
	if (converter->family != FAMILY_INTEGER || number_is_whole(number))
		return OUTCOME_AMBIGUOUS;
	parse_everyday(field, has_point ? &comma_marks : &point_marks, number);
	return OUTCOME_VALUE;
}

static Outcome
parse_by_evidence(const Converter *converter, CsvField field, Spelling spelling, Number *number)
{
	bool comma_first = (spelling == SPELLING_DECIMAL_COMMA);
	bool settled = comma_first || spelling == SPELLING_DECIMAL_POINT;
	const NumberMarks *other_marks = comma_first ? &point_marks : &comma_marks;
	Number other;

	if (!parse_everyday(field, comma_first ? &comma_marks : &point_marks, number))
	{
		if (!parse_everyday(field, other_marks, number))
			return OUTCOME_INVALID;
		if (spelling == SPELLING_UNSETTLED)
			return OUTCOME_NEEDS_SPELLING;

		/* What the type cannot hold under either reading is only malformed. */
		if (settled && (converter->family != FAMILY_INTEGER || number_is_whole(number)))
			return OUTCOME_CONTRADICTS;
		return OUTCOME_VALUE;
	}
	if (settled || !(has_byte(field, '.') || has_byte(field, ',')))
		return OUTCOME_VALUE;
	if (spelling == SPELLING_UNSETTLED)
		return OUTCOME_NEEDS_SPELLING;
	if (parse_everyday(field, other_marks, &other))
		return parse_without_evidence(converter, field, spelling, number);
	return OUTCOME_VALUE;
}

static bool
parse_as_java(const Converter *converter, CsvField field, Number *number)
{
	if (converter->family == FAMILY_INTEGER)
		return parse_java_integer(field, number);
	if (converter->family == FAMILY_FLOAT)
		return parse_java_float(field, number);
	if (converter->has_locale)
		return parse_java_local_decimal(field, &converter->marks, number);
	return parse_java_decimal(field, number);
}

static Outcome
parse_number(const Converter *converter, CsvField field, Spelling spelling, Number *number)
{
	const Marker *marker = find_marker(converter, field);

	if (marker)
	{
		number->kind = marker->kind;
		number->negative = marker->negative;
		return OUTCOME_VALUE;
	}
	if (field.len > MAX_NUMBER_LENGTH)
		return OUTCOME_TOO_LONG;
	if (converter->java_spellings)
		return parse_as_java(converter, field, number) ? OUTCOME_VALUE : OUTCOME_INVALID;

	field = bare_number(converter, field);
	if ((converter->family == FAMILY_FLOAT || converter->family == FAMILY_DECIMAL) &&
		parse_everyday_word(field, number))
		return OUTCOME_VALUE;
	if (converter->has_locale)
		return parse_everyday(field, &converter->marks, number) ? OUTCOME_VALUE : OUTCOME_INVALID;
	return parse_by_evidence(converter, field, spelling, number);
}

Outcome
read_number(const Converter *converter, CsvField field, Spelling spelling, ValueVector *out,
			int row)
{
	Number number;
	Outcome outcome = parse_number(converter, field, spelling, &number);
	bool fits;

	if (outcome != OUTCOME_VALUE)
		return outcome;
	if (converter->family == FAMILY_INTEGER && !number_is_whole(&number))
		return number.has_exponent ? OUTCOME_EXPONENT : OUTCOME_FRACTION;

	if (converter->family == FAMILY_DECIMAL)
		fits = number_to_decimal(&number, converter->shape, &out->integers[row], &out->scales[row]);
	else if (converter->family == FAMILY_FLOAT)
		fits = number_to_float(&number, converter->type == FLOAT4OID, &out->floats[row]) ||
			   converter->java_spellings;
	else
		fits = number_to_integer(&number, converter->shape.scale, converter->max_integer,
								 &out->integers[row]);
	return fits ? OUTCOME_VALUE : OUTCOME_OUT_OF_RANGE;
}
