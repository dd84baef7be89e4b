/*
 * amount.h
 *		What accounts put around a number: a currency, parentheses, or a minus at the end.
 */
#ifndef VALUES_NUMBER_AMOUNT_H
#define VALUES_NUMBER_AMOUNT_H

#include "values/conversion.h"

typedef struct Amount
{
	CsvField number; /* the whole field, unless has_trappings */
	bool has_trappings;
	bool negative;
	bool minus_is_implied; /* by parentheses */
	bool minus_trails;
	CsvField currency; /* empty if there is none */
	bool currency_leads;
} Amount;

/*
 * Takes a trimmed field apart.  Its currency may be this text; or if that is NULL, any currency
 * sign, with a country's letters before it as in US$.  What is left need not be a number.
 */
extern Amount amount_of(CsvField field, const char *currency);

/* For a sign that amount_of has found by itself. */
extern Currency currency_of_sign(CsvField sign);
extern char *currency_sign(Currency currency);

/* Is the currency written as it is only where amounts have a decimal point? */
extern bool amount_implies_point(const Amount *amount);

/* The currency's code or short name, such as EUR or kr, that a field has at one end; else NULL. */
extern char *amount_currency_name(CsvField field);

#endif
