/*
 * number_text.h
 *		How a number is written, which its value no longer shows.
 */
#ifndef INFER_NUMBER_TEXT_H
#define INFER_NUMBER_TEXT_H

#include "csv/splitter.h"

#define MAX_DOUBLE_DIGITS 17

/* Everything but has_exponent is about the part before the exponent. */
typedef struct NumberText
{
	bool has_plus;
	bool has_leading_zero; /* as in 007, not as in 0.7 */
	bool has_digits;
	bool has_exponent;
	int points;
	int commas;
	int other_marks;
	int precision;                  /* digits from the first that is not 0 */
	int significant;                /* the same, up to the last that is not 0 */
	char digits[MAX_DOUBLE_DIGITS]; /* the first of those */
} NumberText;

/* The field must be one that a converter has read as a number. */
extern NumberText number_text(CsvField field);

/* Does this double, the nearest to the number, print as that same number? */
extern bool number_round_trips(const NumberText *number, double value);

/* Is the field just what the server, like most programs, would print for this double? */
extern bool is_shortest_spelling(CsvField field, double value);

extern int integer_digits(int64 value);

#endif
