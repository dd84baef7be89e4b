/*
 * ordinal.h
 *		Integers and floats as unsigned words that are in the same order.
 */
#ifndef QUERY_SORT_ORDINAL_H
#define QUERY_SORT_ORDINAL_H

#include <math.h>

#define ORDINAL_SIGN (UINT64CONST(1) << 63)

static inline uint64
ordinal_of_integer(int64 value)
{
	return (uint64) value ^ ORDINAL_SIGN;
}

/* NaN comes last, as it does for the server; but -0 comes before 0. */
static inline uint64
ordinal_of_float(double value)
{
	double usual = isnan(value) ? NAN : value;
	int64 bits;

	memcpy(&bits, &usual, sizeof(bits));
	return (uint64) bits ^ ((uint64) (bits >> 63) | ORDINAL_SIGN);
}

static inline int64
integer_of_ordinal(uint64 ordinal)
{
	return (int64) (ordinal ^ ORDINAL_SIGN);
}

static inline double
float_of_ordinal(uint64 ordinal)
{
	uint64 bits = ordinal & ORDINAL_SIGN ? ordinal ^ ORDINAL_SIGN : ~ordinal;
	double value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

#endif
