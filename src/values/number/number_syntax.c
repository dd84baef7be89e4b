/*
 * number_syntax.c
 *		Reads the text of a number, as people or as Java spell it, into digits and an exponent.
 *
 * The Java readers keep the oddities of the methods that Spark calls; the cases of the group
 * "number" in test/cases/spark.jsonl pin them.
 */
#include "postgres.h"

#include <unicode/uchar.h>
#include <unicode/uloc.h>
#include <unicode/unum.h>
#include <unicode/utf8.h>

#include "values/number/number_syntax.h"
#include "values/text.h"

#define END_OF_TEXT (-2)
#define NOTHING_IGNORED (-3)
#define UNICODE_MINUS 0x2212
#define EN_DASH 0x2013
#define RIGHT_QUOTE 0x2019

/* An exponent stops growing here, far beyond every type's range and every text's length. */
#define HUGE_EXPONENT INT64CONST(1000000000000)

const NumberMarks point_marks = {.decimal = '.', .grouping = ',', .minus = '-', .exponent = 'E'};
const NumberMarks comma_marks = {.decimal = ',', .grouping = '.', .minus = '-', .exponent = 'E'};

/* Stands on one character of a text. */
typedef struct TextCursor
{
	const uint8 *text;
	int32 len;
	int32 next;
	UChar32 code;    /* END_OF_TEXT, or U_SENTINEL for invalid bytes */
	UChar32 ignored; /* a character that is stepped over */
} TextCursor;

static pg_attribute_always_inline void
advance(TextCursor *cursor)
{
	do
	{
		if (cursor->next >= cursor->len)
			cursor->code = END_OF_TEXT;
		else
			U8_NEXT(cursor->text, cursor->next, cursor->len, cursor->code);
	} while (cursor->code == cursor->ignored);
}

static inline TextCursor
start_number(CsvField field, UChar32 ignored, Number *number)
{
	TextCursor cursor = {(const uint8 *) field.text, (int32) field.len, 0, 0, ignored};

	number->kind = NUMBER_FINITE;
	number->negative = false;
	number->has_exponent = number->has_groups = false;
	number->digits = number->short_digits;
	number->count = 0;
	number->exponent = 0;
	advance(&cursor);
	return cursor;
}

static inline bool
take(TextCursor *cursor, UChar32 code)
{
	if (cursor->code != code)
		return false;
	advance(cursor);
	return true;
}

/* Returns whether the sign, if there is one, is a minus. */
static inline bool
take_sign(TextCursor *cursor)
{
	return !take(cursor, '+') && take(cursor, '-');
}

/* Of any script that Java's 16-bit characters reach; -1 if it is no digit. */
static inline int
digit_value(UChar32 code)
{
	if (code < 0x80)
		return code >= '0' && code <= '9' ? code - '0' : -1;
	return code <= 0xFFFF ? u_charDigitValue(code) : -1;
}

static void
make_room(Number *number, int32 text_len)
{
	if (number->digits == number->short_digits)
		number->digits = memcpy(palloc_extended((Size) text_len + EXPONENT_ROOM, MCXT_ALLOC_HUGE),
								number->short_digits, number->count);
}

/* Appends a run of digits, and returns its length. */
static inline int
take_digits(TextCursor *cursor, Number *number)
{
	int taken = 0;

	for (int digit; (digit = digit_value(cursor->code)) >= 0; taken++)
	{
		if (unlikely(number->count == sizeof(number->short_digits) - EXPONENT_ROOM))
			make_room(number, cursor->len);
		number->digits[number->count] = (char) ('0' + digit);
		number->count += (number->count > 0 || digit != 0);
		advance(cursor);
	}
	return taken;
}

static inline int
take_fraction(TextCursor *cursor, Number *number)
{
	int taken = take_digits(cursor, number);

	number->exponent = -taken;
	return taken;
}

static bool
take_exponent_digits(TextCursor *cursor, bool negative, Number *number)
{
	int64 exponent = 0;

	for (int digit; (digit = digit_value(cursor->code)) >= 0; advance(cursor))
	{
		exponent = Min(exponent * 10 + digit, HUGE_EXPONENT);
		number->has_exponent = true;
	}
	number->exponent += negative ? -exponent : exponent;
	return number->has_exponent;
}

/* False if an exponent starts here but has no digits. */
static inline bool
take_exponent(TextCursor *cursor, Number *number)
{
	if (!take(cursor, 'e') && !take(cursor, 'E'))
		return true;
	return take_exponent_digits(cursor, take(cursor, UNICODE_MINUS) || take_sign(cursor), number);
}

/* The last code point of a symbol that is not a mark of writing direction. */
static int32
locale_symbol(const UNumberFormat *format, UNumberFormatSymbol symbol, UErrorCode *status)
{
	UChar text[16];
	int32 len = unum_getSymbol(format, symbol, text, lengthof(text), status);

	if (U_FAILURE(*status) || len == 0)
		return 0;
	while (len > 1 && u_charType(text[len - 1]) == U_FORMAT_CHAR)
		len--;
	return text[len - 1];
}

NumberMarks
marks_of_locale(const char *locale)
{
	UErrorCode status = U_ZERO_ERROR;
	UNumberFormat *format = unum_open(UNUM_DECIMAL, NULL, 0, locale, NULL, &status);
	NumberMarks marks = {
		.decimal = locale_symbol(format, UNUM_DECIMAL_SEPARATOR_SYMBOL, &status),
		.grouping = locale_symbol(format, UNUM_GROUPING_SEPARATOR_SYMBOL, &status),
		.minus = locale_symbol(format, UNUM_MINUS_SIGN_SYMBOL, &status),
		.exponent = locale_symbol(format, UNUM_EXPONENTIAL_SYMBOL, &status),
	};

	unum_close(format);
	if (U_FAILURE(status))
		ereport(ERROR, errcode(ERRCODE_FDW_INVALID_ATTRIBUTE_VALUE),
				errmsg("could not open locale \"%s\": %s", locale, u_errorName(status)));
	return marks;
}

bool
locale_is_java_default(const char *locale)
{
	return locale == NULL || pg_strcasecmp(locale, "en-US") == 0;
}

/* Spaces and apostrophes are never decimal marks, so they may group digits in every locale. */
static inline bool
is_grouping_mark(UChar32 code, const NumberMarks *marks)
{
	return code == marks->grouping || code == ' ' || code == '\'' ||
		   (code >= 0x80 && (code == RIGHT_QUOTE || u_charType(code) == U_SPACE_SEPARATOR));
}

/* The groups after the first: 1,234,567, or as in India, 12,34,567. */
static bool
take_groups(TextCursor *cursor, int first_len, Number *number)
{
	UChar32 mark = cursor->code;
	bool in_threes = (first_len <= 3);
	bool in_twos = (first_len <= 2 && mark == ',');

	/* A leading zero was not counted. */
	if (first_len == 0 || number->count != first_len)
		return false;
	while (take(cursor, mark))
	{
		int len = take_digits(cursor, number);

		in_threes &= (len == 3);
		in_twos &= (len == (cursor->code == mark ? 2 : 3));
	}
	return in_threes || in_twos;
}

bool
parse_everyday(CsvField field, const NumberMarks *marks, Number *number)
{
	TextCursor cursor = start_number(field, NOTHING_IGNORED, number);
	int digits;
	bool grouped;

	number->negative = take(&cursor, UNICODE_MINUS) || take(&cursor, EN_DASH) || take_sign(&cursor);
	digits = take_digits(&cursor, number);
	grouped = number->has_groups = is_grouping_mark(cursor.code, marks);
	if (grouped && !take_groups(&cursor, digits, number))
		return false;
	if (take(&cursor, marks->decimal))
	{
		int fraction = take_fraction(&cursor, number);

		/* "5." is a number in most programming languages; "5," is the start of a list. */
		if (fraction == 0 && marks->decimal != '.')
			return false;
		digits += fraction;
	}
	return digits > 0 && (grouped || take_exponent(&cursor, number)) && cursor.code == END_OF_TEXT;
}

static CsvField
without_sign(CsvField field, Number *number)
{
	number->negative = (field.len > 0 && field.text[0] == '-');
	if (number->negative || (field.len > 0 && field.text[0] == '+'))
	{
		field.text++;
		field.len--;
	}
	return field;
}

bool
parse_everyday_word(CsvField field, Number *number)
{
	CsvField word = without_sign(field, number);

	number->kind = text_equals_any_case(word, "nan") ? NUMBER_NAN : NUMBER_INFINITE;
	return number->kind == NUMBER_NAN || text_equals_any_case(word, "inf") ||
		   text_equals_any_case(word, "infinity");
}

/* Long.parseLong */
bool
parse_java_integer(CsvField field, Number *number)
{
	TextCursor cursor = start_number(field, NOTHING_IGNORED, number);

	number->negative = take_sign(&cursor);
	return take_digits(&cursor, number) > 0 && cursor.code == END_OF_TEXT;
}

static bool
take_java_decimal(TextCursor *cursor, Number *number)
{
	int digits;

	number->negative = take_sign(cursor);
	digits = take_digits(cursor, number);
	if (take(cursor, '.'))
		digits += take_fraction(cursor, number);
	if (digits == 0)
		return false;
	if (take(cursor, 'e') || take(cursor, 'E'))
		if (!take_exponent_digits(cursor, take_sign(cursor), number))
			return false;
	return cursor->code == END_OF_TEXT;
}

/* new BigDecimal, after Spark has deleted every comma */
bool
parse_java_decimal(CsvField field, Number *number)
{
	TextCursor cursor = start_number(field, ',', number);

	return take_java_decimal(&cursor, number);
}

/* DecimalFormat.parse, which steps over grouping marks as long as another digit follows */
bool
parse_java_local_decimal(CsvField field, const NumberMarks *marks, Number *number)
{
	TextCursor cursor = start_number(field, NOTHING_IGNORED, number);
	int digits = 0;
	int last_run;
	bool grouped = false;

	number->negative = take(&cursor, marks->minus);
	for (;; grouped = true)
	{
		digits += last_run = take_digits(&cursor, number);
		if (!take(&cursor, marks->grouping))
			break;
	}
	if (take(&cursor, marks->decimal))
	{
		int fraction = take_fraction(&cursor, number);

		digits += fraction;
		last_run += fraction;
	}
	if (digits == 0 || (grouped && last_run == 0))
		return false;
	if (take(&cursor, marks->exponent) &&
		!take_exponent_digits(&cursor, take(&cursor, marks->minus), number))
		return false;
	return cursor.code == END_OF_TEXT;
}

/* Unlike strtod, Java insists on the binary exponent. */
static bool
parse_java_hexadecimal(CsvField unsigned_text, Number *number)
{
	char *end;

	make_room(number, (int32) unsigned_text.len);
	memcpy(number->digits, unsigned_text.text, unsigned_text.len);
	number->digits[unsigned_text.len] = '\0';
	number->kind = NUMBER_HEXADECIMAL;
	(void) strtod(number->digits, &end);
	return end == number->digits + unsigned_text.len && strpbrk(number->digits, "pP") != NULL;
}

/* Double.parseDouble */
bool
parse_java_float(CsvField field, Number *number)
{
	CsvField word;
	TextCursor cursor;

	for (; field.len > 0 && (uint8) field.text[0] <= ' '; field.len--)
		field.text++;
	while (field.len > 0 && (uint8) field.text[field.len - 1] <= ' ')
		field.len--;

	word = without_sign(field, number);
	number->kind = text_equals(word, "NaN") ? NUMBER_NAN : NUMBER_INFINITE;
	if (number->kind == NUMBER_NAN || text_equals(word, "Infinity"))
		return true;

	if (field.len > 0 && strchr("dDfF", field.text[field.len - 1]))
		field.len--;
	cursor = start_number(field, NOTHING_IGNORED, number);
	word = without_sign(field, number);
	if (word.len > 2 && word.text[0] == '0' && (word.text[1] == 'x' || word.text[1] == 'X'))
		return parse_java_hexadecimal(word, number);
	return take_java_decimal(&cursor, number) && text_is_ascii(field);
}
