/*
 * plain_amount.h
 *		Rewrites -$1,234.50 as -1234.50, which the loops for plain numbers can read.
 */
#ifndef VALUES_NUMBER_PLAIN_AMOUNT_H
#define VALUES_NUMBER_PLAIN_AMOUNT_H

#include "values/number/number_syntax.h"
#include "values/number/plain.h"
#include "values/text.h"

/* Of a field that is rewritten, and so of the result. */
#define MAX_PLAIN_AMOUNT_LEN 24

/* How a column is known to write its amounts. */
typedef struct AmountStyle
{
	uint64 currency; /* its bytes */
	uint32 currency_len;
	int mark; /* the decimal one; either may be NO_MARK */
	int grouping;
} AmountStyle;

/* A currency that is NULL, or too long to be compared as one word, is never taken. */
static inline AmountStyle
amount_style(const char *currency, int mark, int grouping)
{
	AmountStyle style = {.mark = mark, .grouping = grouping};

	if (currency != NULL && strlen(currency) < sizeof(uint64))
	{
		style.currency_len = strlen(currency);
		memcpy(&style.currency, currency, style.currency_len);
	}
	return style;
}

static inline bool
is_currency_at(const AmountStyle *style, const char *text)
{
	uint64 mask = (UINT64CONST(1) << style->currency_len * BITS_PER_BYTE) - 1;

	return style->currency_len > 0 && (load_word(text) & mask) == style->currency;
}

static inline const char *
copy_digits(const char *at, const char *end, char **out)
{
	while (at < end && is_ascii_digit(*at))
		*(*out)++ = *at++;
	return at;
}

/*
 * Takes a minus or parentheses, the currency at either end, groups of three and a fraction, but no
 * leading zero.  Returns the length of the result; 0 for any other field.
 */
static inline uint32
write_plain_amount(const AmountStyle *style, CsvField field, char *result)
{
	const char *at = field.text;
	const char *end = at + field.len;
	bool is_bracketed = at[0] == '(' && end[-1] == ')';
	const char *run;
	char *out = result;

	if (field.len - 1 >= MAX_PLAIN_AMOUNT_LEN)
		return 0;
	*out = '-';
	out += is_bracketed | (*at == '-');
	at += out - result;
	end -= is_bracketed;
	if (is_currency_at(style, at))
		at += style->currency_len + (at[style->currency_len] == ' ');
	else if (is_currency_at(style, end - style->currency_len))
		end -= style->currency_len + (end[-1 - (int) style->currency_len] == ' ');

	run = at;
	at = copy_digits(at, end, &out);
	if (at == run || (*run == '0' && at < end && (uint8) *at != style->mark) ||
		(*run == '0' && at > run + 1))
		return 0;
	while (at < end && (uint8) *at == style->grouping && at - run <= GROUP_DIGITS)
	{
		run = at + 1;
		at = copy_digits(run, end, &out);
		if (at - run != GROUP_DIGITS)
			return 0;
	}
	if (at + 1 < end && (uint8) *at == style->mark)
	{
		*out++ = *at;
		at = copy_digits(at + 1, end, &out);
	}
	return at == end ? out - result : 0;
}

#endif
