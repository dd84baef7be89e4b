/*
 * number_field.c
 *		Reads one field as a number, choosing between a decimal point and a decimal comma.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "values/converter.h"
#include "values/number/amount.h"
#include "values/text.h"

/* Well beyond the longest numeric, and short enough to read between two checks for a cancel. */
#define MAX_NUMBER_LENGTH (1024 * 1024)

static bool
has_byte(CsvField field, char byte)
{
	return memchr(field.text, byte, field.len) != NULL;
}

/* What an amount shows, given that it has a point or a comma, and which readings it has. */
static Spelling
evidence_of_readings(const Converter *converter, const Amount *amount, const Number *by_point,
					 const Number *by_comma)
{
	if (by_point == NULL)
		return by_comma ? SPELLING_DECIMAL_COMMA : SPELLING_NO_EVIDENCE;
	if (by_comma == NULL)
		return SPELLING_DECIMAL_POINT;

	/* Not even in an integer column does 1.234 show grouping: it is likelier to be a fraction. */
	if (has_byte(amount->number, '.'))
		return amount->currency.len == 0 || amount_implies_point(amount) ? SPELLING_POINT_ASSUMED
																		 : SPELLING_NO_EVIDENCE;
	if (amount_implies_point(amount) ||
		(converter->family == FAMILY_INTEGER && !number_is_whole(by_comma)))
		return SPELLING_DECIMAL_POINT;
	return SPELLING_NO_EVIDENCE;
}

Spelling
number_evidence(const Converter *converter, CsvField field)
{
	Number by_point;
	Number by_comma;
	Amount amount;

	if (converter->java_spellings || converter->has_locale || find_marker(converter, field) ||
		field.len > MAX_NUMBER_LENGTH)
		return SPELLING_NO_EVIDENCE;
	amount = amount_of(text_narrow(field), converter->currency);
	field = amount.number;
	if (!has_byte(field, '.') && !has_byte(field, ','))
		return SPELLING_NO_EVIDENCE;
	return evidence_of_readings(converter, &amount,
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
parse_bare_number(const Converter *converter, CsvField field, Spelling spelling, Number *number)
{
	if (converter->java_spellings)
		return parse_as_java(converter, field, number) ? OUTCOME_VALUE : OUTCOME_INVALID;
	if ((converter->family == FAMILY_FLOAT || converter->family == FAMILY_DECIMAL) &&
		!is_ascii_digit(field.text[field.len - 1]) && parse_everyday_word(field, number))
		return OUTCOME_VALUE;
	if (converter->has_locale)
		return parse_everyday(field, &converter->marks, number) ? OUTCOME_VALUE : OUTCOME_INVALID;
	return parse_by_evidence(converter, field, spelling, number);
}

static Outcome
parse_amount(Converter *converter, const Amount *amount, Spelling spelling, Number *number)
{
	Outcome outcome = parse_bare_number(converter, amount->number, spelling, number);

	if (outcome == OUTCOME_VALUE && number->kind == NUMBER_FINITE && !converter->java_spellings)
		converter->amounts.any |= amount->has_trappings || number->has_groups;
	if (outcome != OUTCOME_VALUE || !amount->has_trappings)
		return outcome;
	if (number->kind != NUMBER_FINITE || number->has_exponent)
		return OUTCOME_INVALID;
	number->negative = amount->negative;

	/* Amounts in two currencies could be neither added nor compared. */
	if (converter->currency != NULL || amount->currency.len == 0)
		return OUTCOME_VALUE;
	if (converter->amounts.currency == NO_CURRENCY)
		converter->amounts.currency = currency_of_sign(amount->currency);
	return converter->amounts.currency == currency_of_sign(amount->currency)
			   ? OUTCOME_VALUE
			   : OUTCOME_SECOND_CURRENCY;
}

static Outcome
parse_number(Converter *converter, CsvField field, Spelling spelling, Number *number)
{
	const Marker *marker = find_marker(converter, field);
	Amount amount = {.number = field};

	if (marker)
	{
		number->kind = marker->kind;
		number->negative = marker->negative;
		return OUTCOME_VALUE;
	}
	if (field.len > MAX_NUMBER_LENGTH)
		return OUTCOME_TOO_LONG;
	if (!converter->java_spellings || converter->currency != NULL)
		amount = amount_of(text_narrow(field), converter->currency);
	return parse_amount(converter, &amount, spelling, number);
}

Outcome
read_number(Converter *converter, CsvField field, Spelling spelling, ValueVector *out, int row)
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
