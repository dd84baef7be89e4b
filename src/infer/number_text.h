/*
 * number_text.h
 *		How a number is written, which its value no longer shows.
 */
#ifndef INFER_NUMBER_TEXT_H
#define INFER_NUMBER_TEXT_H

#include "csv/splitter.h"

#define MAX_DOUBLE_DIGITS 17

/* Everything but has_exponent and its sign is about the part before the exponent. */
typedef struct NumberText
{
	bool has_plus;
	bool has_leading_zero; /* as in 007, not as in 0.7 */
	bool has_digits;
	bool has_exponent;
	bool has_exponent_sign;
	int points;
	int commas;
	int other_marks;
	int last_run;                   /* digits after the last mark */
	int precision;                  /* digits from the first that is not 0 */
	int significant;                /* the same, up to the last that is not 0 */
	char digits[MAX_DOUBLE_DIGITS]; /* the first of those */
} NumberText;

/* The field must be one that a converter has read as a number. */
extern NumberText number_text(CsvField field);

/* Does this double, the nearest to the number, print as that same number? */
extern bool number_round_trips(const NumberText *number, double value);

/* A quick test of the same for magnitude / 10^scale, which may say no where that says yes. */
extern bool is_surely_printed_as(double value, uint64 magnitude, uint32 scale);

extern int integer_digits(int64 value);

#endif
