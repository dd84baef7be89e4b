/*
 * powers.c
 *		Powers of ten, and a decimal's correctly rounded float.
 */
#include "postgres.h"

#include "values/number/powers.h"

/* The largest power of five that a uint64 holds. */
#define MAX_POWER_OF_FIVE 27

const uint64 powers_of_ten[] = {UINT64CONST(1),
								UINT64CONST(10),
								UINT64CONST(100),
								UINT64CONST(1000),
								UINT64CONST(10000),
								UINT64CONST(100000),
								UINT64CONST(1000000),
								UINT64CONST(10000000),
								UINT64CONST(100000000),
								UINT64CONST(1000000000),
								UINT64CONST(10000000000),
								UINT64CONST(100000000000),
								UINT64CONST(1000000000000),
								UINT64CONST(10000000000000),
								UINT64CONST(100000000000000),
								UINT64CONST(1000000000000000),
								UINT64CONST(10000000000000000),
								UINT64CONST(100000000000000000),
								UINT64CONST(1000000000000000000),
								UINT64CONST(10000000000000000000)};

const double double_powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
									   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
									   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static const uint64 powers_of_five[] = {UINT64CONST(1),
										UINT64CONST(5),
										UINT64CONST(25),
										UINT64CONST(125),
										UINT64CONST(625),
										UINT64CONST(3125),
										UINT64CONST(15625),
										UINT64CONST(78125),
										UINT64CONST(390625),
										UINT64CONST(1953125),
										UINT64CONST(9765625),
										UINT64CONST(48828125),
										UINT64CONST(244140625),
										UINT64CONST(1220703125),
										UINT64CONST(6103515625),
										UINT64CONST(30517578125),
										UINT64CONST(152587890625),
										UINT64CONST(762939453125),
										UINT64CONST(3814697265625),
										UINT64CONST(19073486328125),
										UINT64CONST(95367431640625),
										UINT64CONST(476837158203125),
										UINT64CONST(2384185791015625),
										UINT64CONST(11920928955078125),
										UINT64CONST(59604644775390625),
										UINT64CONST(298023223876953125),
										UINT64CONST(1490116119384765625),
										UINT64CONST(7450580596923828125)};

static double
power_of_two(int exponent)
{
	uint64 bits = (uint64) (1023 + exponent) << 52;
	double result;

	memcpy(&result, &bits, sizeof(result));
	return result;
}

/*
 * The quotient is taken to 62 or 63 bits, and its last bit set if anything remains.  That bit is
 * far below those that a double keeps, so it only breaks what would wrongly look like a tie.
 */
static double
nearest_quotient(uint64 dividend, int scale)
{
	int dividend_shift = __builtin_clzll(dividend);
	int divisor_shift = __builtin_clzll(powers_of_five[scale]);
	uint64 divisor = powers_of_five[scale] << divisor_shift;
	uint128 wide = (uint128) (dividend << dividend_shift) << 62;
	uint64 quotient = (uint64) (wide / divisor);

	quotient |= ((uint64) wide != quotient * divisor);
	return (double) (int64) quotient * power_of_two(divisor_shift - dividend_shift - 62 - scale);
}

/* A power of ten is a power of five, which needs rounding, times one of two, which does not. */
bool
nearest_double(uint64 magnitude, int64 exponent, double *result)
{
	if (magnitude == 0)
		*result = 0;
	else if (exponent < -MAX_POWER_OF_FIVE || exponent > MAX_POWER_OF_FIVE)
		return false;
	else if (exponent < 0)
		*result = nearest_quotient(magnitude, (int) -exponent);
	else
		*result = (double) ((uint128) magnitude * powers_of_five[exponent]) *
				  power_of_two((int) exponent);
	return true;
}
