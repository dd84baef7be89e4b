/*
 * number.h
 *		Fits a parsed number into a type.  Each function may change the number's digits.
 */
#ifndef VALUES_NUMBER_NUMBER_H
#define VALUES_NUMBER_NUMBER_H

#include "values/number/number_syntax.h"

/* The typmod of a numeric. */
typedef struct DecimalShape
{
	int32 typmod; /* -1 if none is declared, and then the rest is 0 */
	int precision;
	int scale;
} DecimalShape;

extern DecimalShape decimal_shape(int32 typmod);

/* Is it finite, and written without an exponent or any fraction but zeros? */
extern bool number_is_whole(const Number *number);

/* Each returns false if the number is out of range. */

/* number * 10^scale, rounded half away from zero, between -max - 1 and max. */
extern bool number_to_integer(Number *number, int scale, int64 max, int64 *result);

/* Even out of range, the result is the nearest: an infinity, or zero. */
extern bool number_to_float(Number *number, bool is_real, double *result);

/* A value and its scale, as in a VECTOR_DECIMAL. */
extern bool number_to_decimal(Number *number, DecimalShape shape, int64 *result, uint8 *scale);

#endif
