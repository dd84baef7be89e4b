/*
 * number_words.c
 *		A word for each number, which equal numbers share, and which is so fit for hashing.
 */
#include "postgres.h"

#include "utils/fmgrprotos.h"

#include "query/number_words.h"

/* A Numeric may be boxed only for the zeros at its end, and so equal one that is not. */
uint64
boxed_decimal_word(Datum numeric)
{
	int64 value;
	uint8 scale;
	bool isnull;
	ValueVector trimmed = {
		.kind = VECTOR_DECIMAL, .integers = &value, .scales = &scale, .nulls = &isnull};

	vector_store(&trimmed, 0, DirectFunctionCall1(numeric_trim_scale, numeric), false);
	return scale == SCALE_BOXED ? DatumGetUInt32(DirectFunctionCall1(hash_numeric, numeric))
								: unboxed_decimal_word(value, scale);
}
