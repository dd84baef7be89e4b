/*
 * arithmetic.h
 *		Loops that stand in for the server's arithmetic functions and casts.
 */
#ifndef QUERY_ARITHMETIC_H
#define QUERY_ARITHMETIC_H

#include "values/number/powers.h"
#include "values/vector.h"

#define MAX_KERNEL_ARGUMENTS 2

/*
 * Computes the given rows, in which no argument is NULL; right is NULL for a unary function.  It
 * returns false if any row is out of the ordinary (an overflow, a zero divisor, a boxed numeric).
 * The server's own function must then compute the batch, and gives the exact result or error.
 * A boxed result is allocated in the current context.
 */
typedef bool (*ArithmeticKernel)(const ValueVector *left, const ValueVector *right,
								 const Selection *rows, ValueVector *out);

/* NULL if the function has no kernel. */
extern ArithmeticKernel kernel_for_function(Oid function);

/* Signed, so that multiplying a decimal by it takes one instruction. */
static inline int64
ten_to_the(int scale)
{
	return (int64) powers_of_ten[scale];
}

#endif
