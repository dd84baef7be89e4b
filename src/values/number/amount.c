/*
 * amount.c
 *		What accounts put around a number: a currency, parentheses, or a minus at the end.
 */
#include "postgres.h"

#include <unicode/uchar.h>
#include <unicode/ucurr.h>
#include <unicode/utf8.h>

#include "values/number/amount.h"
#include "values/number/number_syntax.h"
#include "values/text.h"

/* As in Mex$.  With the sign's four bytes at most, they fit a Currency. */
#define MAX_COUNTRY_LETTERS 3
#define CURRENCY_CODE_LEN 3

static inline CsvField
without_ends(CsvField field, uint32 front, uint32 back)
{
	return text_trim((CsvField){field.text + front, field.len - front - back});
}

static inline bool
is_currency_sign(UChar32 code)
{
	return code < 0x80 ? code == '$' : u_charType(code) == U_CURRENCY_SYMBOL;
}

/* The length of the currency at the field's start; 0 if there is none. */
static uint32
leading_currency(CsvField field, const char *currency)
{
	const uint8 *text = (const uint8 *) field.text;
	int32 len = 0;
	UChar32 code;

	if (currency != NULL)
		return strlen(currency) < field.len && memcmp(text, currency, strlen(currency)) == 0
				   ? strlen(currency)
				   : 0;
	while (len < Min(MAX_COUNTRY_LETTERS, (int32) field.len - 1) &&
		   is_ascii_letter(field.text[len]))
		len++;
	U8_NEXT(text, len, (int32) field.len, code);
	return is_currency_sign(code) ? len : 0;
}

static uint32
trailing_currency(CsvField field, const char *currency)
{
	const uint8 *text = (const uint8 *) field.text;
	int32 start = (int32) field.len;
	UChar32 code;

	if (currency != NULL)
	{
		uint32 len = strlen(currency);

		return len < field.len && memcmp(text + field.len - len, currency, len) == 0 ? len : 0;
	}
	U8_PREV(text, 0, start, code);
	if (!is_currency_sign(code))
		return 0;
	for (int i = 0; i < MAX_COUNTRY_LETTERS && start > 0 && is_ascii_letter(field.text[start - 1]);
		 i++)
		start--;
	return field.len - start;
}

static bool
take_currency(Amount *amount, const char *currency)
{
	CsvField field = amount->number;
	uint32 front = leading_currency(field, currency);
	uint32 back = front > 0 ? 0 : trailing_currency(field, currency);

	amount->currency = (CsvField){field.text + (back > 0 ? field.len - back : 0), front + back};
	amount->currency_leads = front > 0;
	amount->number = without_ends(field, front, back);
	return front + back > 0;
}

static bool
take_sign(Amount *amount)
{
	CsvField field = amount->number;
	const char *last = field.text + field.len - 1;
	uint32 front = number_sign_len(field);

	amount->minus_is_implied = field.text[0] == '(' && *last == ')';

	/* The dash of 5.- and 5,- stands for no cents. */
	amount->minus_trails = front == 0 && *last == '-' && strchr(" .,", last[-1]) == NULL;
	if (front == 0 && !amount->minus_is_implied && !amount->minus_trails)
		return false;
	amount->negative = field.text[0] != '+';
	amount->number = without_ends(field, front + amount->minus_is_implied, front == 0);
	return true;
}

/* A spreadsheet's accounting format shows zero as the currency and a dash. */
static bool
take_dash_for_zero(Amount *amount, const char *currency)
{
	Amount rest = *amount;

	/* -$ is rather an amount that has lost its digits. */
	if (!take_currency(&rest, currency) || !text_equals(rest.number, "-") ||
		rest.currency.text == rest.number.text + 1)
		return false;
	*amount = rest;
	amount->number = padded_field("0", 1);
	amount->has_trappings = true;
	return true;
}

Amount
amount_of(CsvField field, const char *currency)
{
	const Amount bare = {.number = field};
	Amount amount = bare;
	bool has_sign;

	if (field.len < 2 || (is_ascii_digit(field.text[field.text[0] == '-']) &&
						  is_ascii_digit(field.text[field.len - 1])))
		return bare;
	if ((field.text[0] == '-' || field.text[field.len - 1] == '-') &&
		take_dash_for_zero(&amount, currency))
		return amount;

	/* The sign may stand outside the currency or inside it. */
	has_sign = take_sign(&amount);
	if (amount.number.len > 1 && take_currency(&amount, currency) && !has_sign &&
		amount.number.len > 1)
		take_sign(&amount);

	amount.has_trappings =
		amount.currency.len > 0 || amount.minus_is_implied || amount.minus_trails;
	if (!amount.has_trappings || amount.number.len == 0 || number_sign_len(amount.number) > 0)
		return bare;
	return amount;
}

Currency
currency_of_sign(CsvField sign)
{
	Currency currency = NO_CURRENCY;

	Assert(sign.len < sizeof(Currency));
	for (uint32 i = 0; i < sign.len; i++)
		currency |= (Currency) (uint8) sign.text[i] << (i * BITS_PER_BYTE);
	return currency;
}

char *
currency_sign(Currency currency)
{
	return pnstrdup((const char *) &currency, sizeof(currency));
}

bool
amount_implies_point(const Amount *amount)
{
	static const char *const signs[] = {"$", "US$", "£", "¥", "￥", "₹", "₩"};

	for (size_t i = 0; i < lengthof(signs) && amount->currency_leads; i++)
		if (text_equals(amount->currency, signs[i]))
			return true;
	return false;
}

static bool
is_currency_name(CsvField word)
{
	static const char *const names[] = {"kr", "kr.", "Fr.", "zł", "Kč", "Ft", "lei",
										"Rs", "Rs.", "Rp",  "RM", "R",  "円", "元"};
	UChar code[CURRENCY_CODE_LEN + 1] = {0};
	UErrorCode status = U_ZERO_ERROR;

	for (size_t i = 0; i < lengthof(names); i++)
		if (text_equals(word, names[i]))
			return true;
	if (word.len != CURRENCY_CODE_LEN)
		return false;
	for (int i = 0; i < CURRENCY_CODE_LEN; i++)
		code[i] = (uint8) word.text[i];
	return ucurr_isAvailable(code, U_DATE_MIN, U_DATE_MAX, &status);
}

char *
amount_currency_name(CsvField field)
{
	const char *end = field.text + field.len;
	const char *start = field.text;
	const char *at;
	CsvField word;

	while (start < end && !is_ascii_letter(*start) &&
		   !(IS_HIGHBIT_SET(*start) && text_trim((CsvField){start, end - start}).text == start))
		start += IS_HIGHBIT_SET(*start) ? U8_COUNT_TRAIL_BYTES(*start) + 1 : 1;
	for (at = start; at < end && !is_ascii_digit(*at) && strchr("+-()", *at) == NULL;)
		at++;
	word = text_trim((CsvField){start, at - start});
	return is_currency_name(word) ? pnstrdup(word.text, word.len) : NULL;
}
