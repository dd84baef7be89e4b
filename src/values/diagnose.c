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
#include "values/number/amount.h"
#include "values/text.h"

#define MAX_MARKER_LEN 26

#define OTHER_CURRENCY "it is not in the column's currency"
#define TEXT_ADVICE                                                                                \
	"To read such values, declare the column as text, and convert it in a view with to_number() "  \
	"or translate()."

static ConvertProblem
problem(int sqlstate, const char *reason)
{
	return (ConvertProblem){.sqlstate = sqlstate, .reason = reason};
}

static ConvertProblem
locale_problem(const char *reason, const char *locale)
{
	return (ConvertProblem){ERRCODE_INVALID_TEXT_REPRESENTATION, reason, .option = "locale",
							.option_value = locale};
}

static char *
type_name(const Converter *converter)
{
	return format_type_with_typemod(converter->type, converter->typmod);
}

bool
looks_like_missing_value(CsvField field)
{
	/* clang-format off */
	static const char words[][MAX_MARKER_LEN + 1] = {
		"NA", "N/A", "N.A.", "N.A", "#N/A", "#NA", "<NA>", "(NA)", "n.d.", "n/d", "NaN", "NaT",
		"NULL", "(null)", "<null>", "[null]", "#NULL!", "\\N", "nil", "<nil>", "None", "undefined",
		"missing", "unknown", "-", "--", "---", "----", "–", "—", "?", ".", "..", "...", "…",
		":", "***", "****", "*****", "k.A.", "(blank)", "not available", "no data",
		"#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#ERROR!", "#N/A N/A",
		"0000-00-00", "0000-00-00 00:00", "0000-00-00 00:00:00", "0000-00-00 00:00:00.000000",
		"0000-00-00T00:00:00", "0000-00-00T00:00:00Z", "0000/00/00", "00/00/0000", "00.00.0000"};
	/* clang-format on */

	/* Finding a table asks this of every field in a file's head, so most must leave at once. */
	if (field.len == 0 || field.len > MAX_MARKER_LEN ||
		(field.text[0] >= '1' && field.text[0] <= '9'))
		return false;
	for (size_t i = 0; i < lengthof(words); i++)
		if ((words[i][0] | 0x20) == (field.text[0] | 0x20) && text_equals_any_case(field, words[i]))
			return true;
	return false;
}

static ConvertProblem
missing_value_problem(const Converter *converter, CsvField field)
{
	return (ConvertProblem){
		.sqlstate = converter->family == FAMILY_TEMPORAL ? ERRCODE_INVALID_DATETIME_FORMAT
														 : ERRCODE_INVALID_TEXT_REPRESENTATION,
		.reason = psprintf("not a valid %s, but perhaps a marker for a missing value",
						   type_name(converter)),
		.null_marker = text_for_server(field.text, field.len),
	};
}

/* The likeliest reason why text with digits in it is no number; NULL if none stands out. */
static const char *
number_blemish(const Converter *converter, CsvField field)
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
	if (has_currency && converter->java_spellings)
		return "it has a currency sign";
	if (has_currency && converter->currency && !amount_of(field, converter->currency).has_trappings)
		return OTHER_CURRENCY;
	if (text[len - 1] == '%')
		return "it has a percent sign";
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

/* A domain is more than its type, so no hint replaces one. */
static ConvertProblem
with_type(const Converter *converter, ConvertProblem described, const char *type)
{
	described.type = converter->declared_type == converter->type ? type : NULL;
	return described;
}

/* The narrowest of the roomier types that takes the value; NULL if none does. */
static const char *
roomier_type(const Converter *converter, CsvField field, Spelling spelling)
{
	Converter wider = *converter;
	ValueVector *scratch = vector_create(NUMERICOID, 1);

	wider.type = converter->family == FAMILY_INTEGER ? INT8OID : FLOAT8OID;
	wider.max_integer = PG_INT64_MAX;
	if (converter->family <= FAMILY_FLOAT &&
		read_number(&wider, field, spelling, scratch, 0) == OUTCOME_VALUE)
		return format_type_be(wider.type);

	wider.family = FAMILY_DECIMAL;
	wider.shape = decimal_shape(-1);
	return read_number(&wider, field, spelling, scratch, 0) == OUTCOME_VALUE ? "numeric" : NULL;
}

/* The type that keeps the date or the zone of a time; NULL if none takes the value. */
static const char *
fuller_time_type(CsvField field)
{
	static const Oid types[] = {TIMESTAMPOID, TIMESTAMPTZOID, TIMETZOID};
	static const ValueSettings defaults;

	for (size_t i = 0; i < lengthof(types); i++)
		if (convert_one(converter_create(types[i], -1, &defaults), field, SPELLING_DAY_FIRST,
						vector_create(types[i], 1)) == CONVERT_OK)
			return format_type_be(types[i]);
	return NULL;
}

/* Is the rest a number, once this currency is taken off? */
static bool
is_amount_in(CsvField field, const char *currency)
{
	Amount amount = amount_of(field, currency);
	Number number;

	return amount.currency.len > 0 && (parse_everyday(amount.number, &point_marks, &number) ||
									   parse_everyday(amount.number, &comma_marks, &number));
}

static ConvertProblem
invalid_problem(const Converter *converter, CsvField field)
{
	Number number;
	bool by_point;
	const char *blemish;
	const char *currency;
	CsvField bare;

	if (text_trim(field).len != field.len)
		return not_valid(converter, "it has spaces around it");
	if (!family_is_number(converter->family))
		return not_valid(converter, NULL);

	currency = amount_currency_name(field);
	if (currency != NULL && !is_amount_in(field, currency))
		currency = NULL;
	if (currency != NULL && converter->currency != NULL &&
		strcmp(currency, converter->currency) != 0)
		return with_advice(not_valid(converter, OTHER_CURRENCY), TEXT_ADVICE);
	if (currency != NULL && converter->currency == NULL)
		return (ConvertProblem){ERRCODE_INVALID_TEXT_REPRESENTATION,
								not_valid(converter, "it has the name of a currency").reason,
								.option = "currency",
								.option_value = text_for_server(currency, strlen(currency))};

	bare = converter->java_spellings ? field : amount_of(field, converter->currency).number;
	by_point = parse_everyday(bare, &point_marks, &number);
	if ((by_point || parse_everyday(bare, &comma_marks, &number)) &&
		(converter->java_spellings || !number.has_exponent || bare.len == field.len))
		return converter->java_spellings
				   ? not_valid(converter, "Spark does not read this spelling")
				   : locale_problem(not_valid(converter, "it has another locale's marks").reason,
									by_point ? POINT_LOCALE : COMMA_LOCALE);
	blemish = number_blemish(converter, field);
	return with_advice(not_valid(converter, blemish), blemish ? TEXT_ADVICE : NULL);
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

/* 1.250 is ambiguous only where something suggests a decimal comma, so the hint is for that. */
static ConvertProblem
ambiguous_problem(CsvField field)
{
	ConvertProblem described;

	if (memchr(field.text, '.', field.len) != NULL)
		return locale_problem("ambiguous: the point may separate thousands (locale '" COMMA_LOCALE
							  "') or be a decimal mark (locale '" POINT_LOCALE "')",
							  COMMA_LOCALE);
	described = locale_problem("ambiguous: the comma may separate thousands (locale '" POINT_LOCALE
							   "') or be a decimal mark (locale '" COMMA_LOCALE "')",
							   POINT_LOCALE);
	described.guesses_mark = true;
	return described;
}

/* No option reads both kinds of value, so the hint offers none. */
static ConvertProblem
mixed_problem(const char *reason, const char *option)
{
	return with_advice(problem(ERRCODE_INVALID_TEXT_REPRESENTATION, reason),
					   psprintf(MIXED_VALUES_ADVICE, option));
}

static ConvertProblem
describe(const Converter *converter, Outcome outcome, CsvField field, Spelling spelling)
{
	if (outcome == OUTCOME_REFUSED && converter->refusal == ERRCODE_STRING_DATA_RIGHT_TRUNCATION)
		outcome = OUTCOME_TOO_LONG;

	switch (outcome)
	{
		case OUTCOME_OUT_OF_RANGE:
			return with_type(converter,
							 problem(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
									 psprintf("out of range for type %s", type_name(converter))),
							 roomier_type(converter, field, spelling));
		case OUTCOME_FRACTION:
			return with_type(converter, not_valid(converter, "it has a fraction"), "numeric");
		case OUTCOME_EXPONENT:
			return with_advice(
				not_valid(converter, "it has an exponent, so digits may have been lost"),
				"Export the column in full, or declare it as numeric if rounded values will do.");
		case OUTCOME_TOO_LONG:
			return with_type(
				converter,
				problem(ERRCODE_STRING_DATA_RIGHT_TRUNCATION,
						psprintf("too long for type %s", type_name(converter))),
				converter->family == FAMILY_TEXT || converter->type == BPCHAROID ? "text" : NULL);
		case OUTCOME_NOT_JUST_TIME:
			return with_type(
				converter,
				problem(ERRCODE_INVALID_DATETIME_FORMAT,
						psprintf("not a fixed time, or has a date or zone that type %s would drop",
								 type_name(converter))),
				fuller_time_type(field));
		case OUTCOME_UNTRANSLATABLE:
			return problem(ERRCODE_UNTRANSLATABLE_CHARACTER,
						   psprintf("has a character that the database's encoding, %s, lacks",
									GetDatabaseEncodingName()));
		case OUTCOME_REFUSED:
			return problem(converter->refusal, not_valid(converter, NULL).reason);
		case OUTCOME_NEEDS_SPELLING:
		case OUTCOME_AMBIGUOUS:
			return ambiguous_problem(field);
		case OUTCOME_CONTRADICTS:
			return mixed_problem(
				spelling == SPELLING_DECIMAL_COMMA
					? "written for a decimal point, but the column has a decimal comma elsewhere in the file"
					: "written for a decimal comma, but the column has a decimal point elsewhere in the file",
				"locale");
		case OUTCOME_SECOND_CURRENCY:
			return mixed_problem("in another currency than the rest of the column", "currency");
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
	{
		ConvertProblem described = temporal_explain(converter->temporal, field, spelling);

		return with_type(converter, described, described.type);
	}
	return describe(converter, outcome, field, spelling);
}
