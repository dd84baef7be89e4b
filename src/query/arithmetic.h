/*
 * arithmetic.h
 *		Checked operations on integers, which decimals are made of too.
 */
#ifndef QUERY_ARITHMETIC_H
#define QUERY_ARITHMETIC_H

#include "common/int.h"

#include "values/number/powers.h"
#include "values/vector.h"

typedef enum Operation
{
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_MODULO,
	OP_NEGATE,
	OP_ABSOLUTE,
	OP_CAST
} Operation;

/* The unary operations ignore their right operand. */
static pg_attribute_always_inline bool
integer_operation_fails(Operation operation, int64 left, int64 right, int64 *result)
{
	switch (operation)
	{
		case OP_ADD:
			return pg_add_s64_overflow(left, right, result);
		case OP_SUBTRACT:
			return pg_sub_s64_overflow(left, right, result);
		case OP_MULTIPLY:
			return pg_mul_s64_overflow(left, right, result);
		case OP_NEGATE:
			return pg_sub_s64_overflow(0, left, result);
		case OP_ABSOLUTE:
			*result = left < 0 ? -left : left;
			return left == PG_INT64_MIN;
		case OP_CAST:
			*result = left;
			return false;
		case OP_DIVIDE:
		case OP_MODULO:
			if (unlikely(right == 0 || left == PG_INT64_MIN))
				return true;
			/* Most processors divide 32 bits several times as fast as 64. */
			if ((uint64) (left | right) <= PG_UINT32_MAX)
				*result = operation == OP_DIVIDE ? (uint32) left / (uint32) right
												 : (uint32) left % (uint32) right;
			else
				*result = operation == OP_DIVIDE ? left / right : left % right;
			return false;
	}
	pg_unreachable();
}

/* Signed, so that multiplying a decimal by it takes one instruction. */
static inline int64
ten_to_the(int scale)
{
	return (int64) powers_of_ten[scale];
}

/* A numeric of up to 38 digits, boxed or not. */
typedef struct WideDecimal
{
	int128 value;
	int scale;
} WideDecimal;

static inline bool
read_wide(const ValueVector *vector, int row, WideDecimal *decimal)
{
	if (vector->scales[row] == SCALE_BOXED)
		return numeric_to_wide_decimal(vector->datums[row], &decimal->value, &decimal->scale);
	*decimal = (WideDecimal){vector->integers[row], vector->scales[row]};
	return true;
}

static inline void
store_wide(ValueVector *out, int row, int128 value, int scale)
{
	bool fits = scale <= MAX_DECIMAL_SCALE && value >= -PG_INT64_MAX && value <= PG_INT64_MAX;

	out->scales[row] = fits ? scale : SCALE_BOXED;
	out->datums[row] = fits ? Int64GetDatum((int64) value) : decimal_to_numeric(value, scale);
}

/* Multiplies by ten to the power of digits, if that is positive.  False if it overflows. */
static inline bool
append_zeros(int128 *value, int digits)
{
	for (; digits > 0; digits -= MAX_DECIMAL_SCALE)
		if (__builtin_mul_overflow(*value, ten_to_the(Min(digits, MAX_DECIMAL_SCALE)), value))
			return false;
	return true;
}

#endif
