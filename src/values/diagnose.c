/*
 * diagnose.c
 *		Says why a field failed to convert, and which option would accept it.
 */
#include "postgres.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "values/convert.h"
#include "values/converter.h"
#include "values/text.h"

static ConvertProblem
problem(int sqlstate, const char *reason)
{
	return (ConvertProblem){.sqlstate = sqlstate, .reason = reason};
}

static ConvertProblem
locale_problem(const char *reason, const char *locale)
{
	return (ConvertProblem){ERRCODE_INVALID_TEXT_REPRESENTATION, reason, "locale", locale};
}

static char *
type_name(const Converter *converter)
{
	return format_type_with_typemod(converter->type, converter->typmod);
}

bool
looks_like_missing_value(CsvField field)
{
	static const char *const words[] = {
		"NA",  "N/A", "N.A.", "#N/A", "<NA>", "NULL", "(null)",  "\\N",     "nil",   "None",
		"NaN", "NaT", "-",    "--",   "?",    ".",    "missing", "unknown", "#NULL!"};

	for (size_t i = 0; i < lengthof(words); i++)
		if (text_equals_any_case(field, words[i]))
			return true;
	return false;
}

/* The new list of markers replaces the old, so it has to include it. */
static ConvertProblem
missing_value_problem(const Converter *converter, CsvField field)
{
	List *words = NIL;

	for (int i = 0; i < converter->marker_count; i++)
	{
		const Marker *marker = &converter->markers[i];

		if (marker->kind == NUMBER_FINITE)
			words = lappend(words, text_for_server(marker->word.text, marker->word.len));
	}
	words = lappend(words, text_for_server(field.text, field.len));

	return (ConvertProblem){
		.sqlstate = converter->family == FAMILY_TEMPORAL ? ERRCODE_INVALID_DATETIME_FORMAT
														 : ERRCODE_INVALID_TEXT_REPRESENTATION,
		.reason = psprintf("not a valid %s, but perhaps a marker for a missing value",
						   type_name(converter)),
		.option = "nullValues",
		.option_value = text_array_literal(words),
		.option_shows_value = true,
	};
}

/* The likeliest reason why text with digits in it is no number; NULL if none stands out. */
static const char *
number_blemish(CsvField field)
{
	const uint8 *text = (const uint8 *) field.text;
	int32 len = (int32) Min(field.len, 100);
	bool has_digits = false;
	bool has_currency = false;
	bool only_marks_and_digits = true;

	for (int32 i = 0; i < len;)
	{
		UChar32 code;

		U8_NEXT(text, i, len, code);
		has_digits |= u_isdigit(code);
		has_currency |= (u_charType(code) == U_CURRENCY_SYMBOL);
		only_marks_and_digits &= u_isdigit(code) || u_isUWhiteSpace(code) || code == '.' ||
								 code == ',' || code == '\'' || (code == '-' && i == 1);
	}
	if (!has_digits)
		return NULL;
	if (has_currency)
		return "it has a currency sign";
	if (text[len - 1] == '%')
		return "it has a percent sign";
	if (text[0] == '(' && text[len - 1] == ')')
		return "it is in parentheses";
	if (text[len - 1] == '-')
		return "its minus sign comes last";
	return only_marks_and_digits ? "its digits are not grouped in thousands" : NULL;
}

static ConvertProblem
not_valid(const Converter *converter, const char *because)
{
	return problem(ERRCODE_INVALID_TEXT_REPRESENTATION,
				   psprintf("not a valid %s%s%s", type_name(converter), because ? ": " : "",
							because ? because : ""));
}

static ConvertProblem
with_advice(ConvertProblem described, const char *advice)
{
	described.advice = advice;
	return described;
}

static ConvertProblem
invalid_problem(const Converter *converter, CsvField field)
{
	Number number;
	bool by_point;
	const char *blemish;

	if (text_trim(field).len != field.len)
		return not_valid(converter, "it has spaces around it");
	if (!family_is_number(converter->family))
		return not_valid(converter, NULL);

	by_point = parse_everyday(field, &point_marks, &number);
	if (by_point || parse_everyday(field, &comma_marks, &number))
		return converter->java_spellings
				   ? not_valid(converter, "Spark does not read this spelling")
				   : locale_problem(not_valid(converter, "it has another locale's marks").reason,
									by_point ? POINT_LOCALE : COMMA_LOCALE);
	blemish = number_blemish(field);
	return with_advice(not_valid(converter, blemish),
					   blemish ? "To read such values, declare the column as text, and convert it "
								 "in a view with to_number() or translate()."
							   : NULL);
}

static ConvertProblem
constraint_problem(const Converter *converter)
{
	const char *domain = format_type_be(converter->declared_type);

	if (converter->refusal == ERRCODE_NOT_NULL_VIOLATION)
		return problem(converter->refusal,
					   psprintf("domain %s does not allow null values", domain));
	return problem(converter->refusal, psprintf("violates check constraint \"%s\" of domain %s",
												converter->constraint, domain));
}

static ConvertProblem
spelling_problem(Outcome outcome, CsvField field, Spelling spelling)
{
	bool has_point = memchr(field.text, '.', field.len) != NULL;

	if (outcome != OUTCOME_CONTRADICTS)
		return locale_problem(
			has_point ? "ambiguous: the point may be a decimal mark (locale '" POINT_LOCALE
						"') or separate thousands (locale '" COMMA_LOCALE "')"
					  : "ambiguous: the comma may separate thousands (locale '" POINT_LOCALE
						"') or be a decimal mark (locale '" COMMA_LOCALE "')",
			POINT_LOCALE);
	if (spelling == SPELLING_DECIMAL_COMMA)
		return locale_problem("written for a decimal point, but the column has a decimal comma "
							  "elsewhere in the file",
							  COMMA_LOCALE);
	return locale_problem("written for a decimal comma, but the column has a decimal point "
						  "elsewhere in the file",
						  POINT_LOCALE);
}

static ConvertProblem
describe(const Converter *converter, Outcome outcome, CsvField field, Spelling spelling)
{
	if (outcome == OUTCOME_REFUSED && converter->refusal == ERRCODE_STRING_DATA_RIGHT_TRUNCATION)
		outcome = OUTCOME_TOO_LONG;

	switch (outcome)
	{
		case OUTCOME_OUT_OF_RANGE:
			return problem(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
						   psprintf("out of range for type %s", type_name(converter)));
		case OUTCOME_FRACTION:
			return with_advice(not_valid(converter, "it has a fraction"),
							   "Declare the column as numeric if it holds fractions.");
		case OUTCOME_EXPONENT:
			return with_advice(
				not_valid(converter, "it has an exponent, so digits may have been lost"),
				"Export the column in full, or declare it as numeric if rounded values will do.");
		case OUTCOME_TOO_LONG:
			return problem(ERRCODE_STRING_DATA_RIGHT_TRUNCATION,
						   psprintf("too long for type %s", type_name(converter)));
		case OUTCOME_NOT_JUST_TIME:
			return problem(
				ERRCODE_INVALID_DATETIME_FORMAT,
				psprintf("not a fixed time, or has a date or zone that type %s would drop",
						 type_name(converter)));
		case OUTCOME_UNTRANSLATABLE:
			return problem(ERRCODE_UNTRANSLATABLE_CHARACTER,
						   psprintf("has a character that the database's encoding, %s, lacks",
									GetDatabaseEncodingName()));
		case OUTCOME_REFUSED:
			return problem(converter->refusal, not_valid(converter, NULL).reason);
		case OUTCOME_NEEDS_SPELLING:
		case OUTCOME_AMBIGUOUS:
		case OUTCOME_CONTRADICTS:
			return spelling_problem(outcome, field, spelling);
		default:
			return invalid_problem(converter, field);
	}
}

ConvertProblem
converter_explain(Converter *converter, CsvField field, Spelling spelling)
{
	ValueVector *scratch = vector_create(converter->type, 1);
	Outcome outcome = read_field(converter, field, spelling, true, scratch, 0);

	scratch->nulls[0] = (outcome != OUTCOME_VALUE);
	if (outcome <= OUTCOME_NULL && converter->domain &&
		check_domain(converter, scratch, 0) == OUTCOME_CONSTRAINT)
		return constraint_problem(converter);

	prepare_field(converter, &field);
	if ((outcome == OUTCOME_INVALID || outcome == OUTCOME_REFUSED) &&
		looks_like_missing_value(field))
		return missing_value_problem(converter, field);
	if (converter->family == FAMILY_TEMPORAL && field.len > 0)
		return temporal_explain(converter->temporal, field, spelling);
	return describe(converter, outcome, field, spelling);
}
