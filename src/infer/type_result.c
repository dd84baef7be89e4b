/*
 * type_result.c
 *		A column's type and options, once all its values have been seen.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "parser/scansup.h"
#include "utils/builtins.h"

#include "infer/null_markers.h"
#include "infer/type_result.h"
#include "values/number/amount.h"
#include "values/text.h"

List *
inferred_option_add(List *options, const char *name, const char *value)
{
	char *lower = downcase_identifier(name, (int) strlen(name), false, false);

	return lappend(options, makeDefElem(lower, (Node *) makeString(pstrdup(value)), -1));
}

/* NULL if the database's encoding lacks the sign. */
static char *
currency_for_server(Currency currency)
{
	char *text = currency_sign(currency);
	CsvField sign = padded_field(text, strlen(text));

	return text_to_server(&sign) ? pnstrdup(sign.text, sign.len) : NULL;
}

/* A value that is a number only among others that the column lacks, and its place; or NULL. */
static const char *
doubtful_number(const InferredType *inferred)
{
	if (inferred->kind <= INFERRED_WHOLE)
		return inferred->lacks_plus ? NULL : inferred->reason;
	if (inferred->kind > INFERRED_NUMERIC || inferred->has_fraction ||
		inferred->amounts.currency != NO_CURRENCY)
		return NULL;

	if (inferred->pair != NULL && inferred->lacks_cents)
		return inferred->pair;

	/* 100,200,300 is as likely to be a list, and 192.168.100.200 an address. */
	if (inferred->grouping != NULL && !inferred->has_uneven_groups)
		return inferred->grouping;

	/* Where all are in parentheses, they may be footnotes or area codes. */
	return inferred->has_unbracketed ? inferred->doubt : inferred->reason;
}

/* Why a column that a converter would read is better left as text; NULL if it is not. */
static char *
reason_for_text(const Settings *settings, const InferredType *inferred)
{
	if (inferred->ambiguity != NULL && inferred->pin.option == NULL)
		return psprintf("%s has two readings", inferred->ambiguity);
	if (!inferred->has_values)
		return inferred->first_marker != NULL ? inferred->first_marker
											  : pstrdup("the column has no values");
	if (!settings->lossless_inference)
		return NULL;
	if (inferred->kind == INFERRED_BOOLEAN && !inferred->has_more_than_no)
		return psprintf("%s need not be a boolean", inferred->reason);
	if (inferred->kind == INFERRED_BOOLEAN && null_markers_have(inferred, "unknown"))
		return pstrdup("\"unknown\" may be a third answer");
	if (inferred->kind == INFERRED_BOOLEAN && inferred->has_answers &&
		null_markers_have(inferred, "none"))
		return pstrdup("\"none\" may be an answer");
	if (inferred->hundreds != NULL && inferred->kind <= INFERRED_NUMERIC &&
		inferred->pin.option == NULL)
		return psprintf("%s suggests that the column's points group digits", inferred->hundreds);
	if (doubtful_number(inferred) != NULL)
		return psprintf("%s need not be a number", doubtful_number(inferred));
	return NULL;
}

/* Sums of numeric are exact, so a fraction is a double only if the file was written from one. */
static void
choose_number_kind(const Settings *settings, InferredType *inferred)
{
	if (null_markers_take_nan(&settings->values, inferred))
	{
		if (inferred->kind < INFERRED_DOUBLE)
		{
			inferred->kind = inferred->exceeds_double ? INFERRED_NUMERIC : INFERRED_DOUBLE;
			inferred->has_unbracketed = true;
			inferred->reason = inferred->first_marker;
		}
		inferred->has_values = inferred->has_float_spelling = true;
	}
	if (inferred->kind == INFERRED_DOUBLE &&
		(!inferred->has_float_spelling || inferred->amounts.currency != NO_CURRENCY))
		inferred->kind = INFERRED_NUMERIC;
}

static void
add_read_option(TypeResult *result, const char *name, const char *value)
{
	if (value == NULL)
		return;
	result->reason =
		psprintf("%s%s %s %s", result->reason, result->options == NIL ? ", read with" : " and",
				 name, quote_literal_cstr(value));
	result->options = inferred_option_add(result->options, name, value);
}

TypeResult
inferred_type_finish(const Settings *settings, InferredType *inferred)
{
	const Pin *pin = &inferred->pin;
	TypeResult result = {.type = "text"};

	if (settings->lossless_inference && inferred->kind <= INFERRED_NUMERIC)
		choose_number_kind(settings, inferred);
	result.reason =
		inferred->kind == INFERRED_TEXT ? inferred->reason : reason_for_text(settings, inferred);
	if (result.reason != NULL || inferred->kind == INFERRED_TEXT)
		return result;

	result.type = inferred->kind == INFERRED_WHOLE ? psprintf("numeric(%d,0)", inferred->precision)
												   : format_type_be(type_of_kind(inferred->kind));
	result.reason = inferred->reason;
	add_read_option(&result, "nullValues", null_markers_option(&settings->values, inferred));
	if (inferred->kind <= INFERRED_NUMERIC && inferred->amounts.currency != NO_CURRENCY)
		add_read_option(&result, "currency", currency_for_server(inferred->amounts.currency));
	if (pin->option != NULL)
		add_read_option(&result, pin->option, text_for_server(pin->value, strlen(pin->value)));

	/* The pattern is to settle the order of day and month, not to refuse other spellings. */
	if (pin->option != NULL && inferred->kind >= INFERRED_DATE)
		result.options =
			inferred_option_add(result.options, "enableDateTimeParsingFallback", "true");
	return result;
}
