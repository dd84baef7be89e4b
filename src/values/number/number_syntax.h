/*
 * number_syntax.h
 *		Reads the text of a number, as people or as Java spell it, into digits and an exponent.
 */
#ifndef VALUES_NUMBER_NUMBER_SYNTAX_H
#define VALUES_NUMBER_NUMBER_SYNTAX_H

#include "csv/splitter.h"

typedef enum NumberKind
{
	NUMBER_FINITE,
	NUMBER_NAN,
	NUMBER_INFINITE,
	NUMBER_HEXADECIMAL /* digits is the whole text, without its sign, for strtod */
} NumberKind;

/* After the digits there is this much room, for an exponent and a terminator. */
#define EXPONENT_ROOM 24

/* digits * 10^exponent.  It may point into itself, so it cannot be copied. */
typedef struct Number
{
	NumberKind kind;
	bool negative;
	bool has_exponent; /* one was written */
	bool has_groups;
	char *digits; /* ASCII, without leading zeros, so none for 0 */
	int count;
	int64 exponent;
	char short_digits[96];
} Number;

#define GROUP_DIGITS 3

/* As the byte of a decimal mark: matches none. */
#define NO_MARK (-1)

/* Code points.  As a grouping mark in everyday spellings, a space or an apostrophe is any such. */
typedef struct NumberMarks
{
	int32 decimal;
	int32 grouping;
	int32 minus;
	int32 exponent;
} NumberMarks;

extern const NumberMarks point_marks;
extern const NumberMarks comma_marks;

/* The locales that stand for those two in hints and in inferred options. */
#define POINT_LOCALE "en-US"
#define COMMA_LOCALE "de-DE"

/* The length of the plus, minus or typesetter's dash that a field starts with; else 0. */
static inline uint32
number_sign_len(CsvField field)
{
	const uint32 len = strlen("−");

	if (field.len > 0 && (field.text[0] == '-' || field.text[0] == '+'))
		return 1;
	return field.len >= len &&
				   (memcmp(field.text, "−", len) == 0 || memcmp(field.text, "–", len) == 0)
			   ? len
			   : 0;
}

extern NumberMarks marks_of_locale(const char *locale);

/* Does Spark read decimals in this locale, which may be NULL, with parse_java_decimal? */
extern bool locale_is_java_default(const char *locale);

/* Each returns whether the whole text is a number.  Only a long one allocates. */
extern bool parse_everyday(CsvField field, const NumberMarks *marks, Number *number);
extern bool parse_everyday_word(CsvField field, Number *number);
extern bool parse_java_integer(CsvField field, Number *number);
extern bool parse_java_float(CsvField field, Number *number);
extern bool parse_java_decimal(CsvField field, Number *number);
extern bool parse_java_local_decimal(CsvField field, const NumberMarks *marks, Number *number);

#endif
