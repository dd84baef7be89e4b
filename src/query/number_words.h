/*
 * number_words.h
 *		A word for each number, which equal numbers share, and which is so fit for hashing.
 */
#ifndef QUERY_NUMBER_WORDS_H
#define QUERY_NUMBER_WORDS_H

#include <math.h>

#include "values/vector.h"

static inline uint64
float_word(double value)
{
	/* All NaNs are equal, and adding zero turns -0 into 0. */
	double usual = isnan(value) ? NAN : value + 0.0;

	return load_word(&usual);
}

static inline uint64
unboxed_decimal_word(int64 value, int scale)
{
	const uint64 patternless = UINT64CONST(0x243F6A8885A308D3);

	for (; scale > 0 && value % 10 == 0; scale--)
		value /= 10;
	return (uint64) value + scale * patternless;
}

extern uint64 boxed_decimal_word(Datum numeric);

static inline uint64
decimal_word(const ValueVector *values, int row)
{
	if (unlikely(values->scales[row] == SCALE_BOXED) && !values->nulls[row])
		return boxed_decimal_word(values->datums[row]);
	return unboxed_decimal_word(values->integers[row], values->scales[row]);
}

#endif
