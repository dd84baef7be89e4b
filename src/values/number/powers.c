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

typedef struct PowerOfFive
{
	uint64 value;
	uint64 reciprocal; /* 2^127 over the value shifted to the word's top, rounded down */
} PowerOfFive;

#define POWER_OF_FIVE(n)                                                                           \
	{                                                                                              \
		UINT64CONST(n),                                                                            \
			(uint64) ((((uint128) 1 << 127) - 1) / (UINT64CONST(n) << __builtin_clzll(n)))         \
	}

static const PowerOfFive powers_of_five[] = {POWER_OF_FIVE(1),
											 POWER_OF_FIVE(5),
											 POWER_OF_FIVE(25),
											 POWER_OF_FIVE(125),
											 POWER_OF_FIVE(625),
											 POWER_OF_FIVE(3125),
											 POWER_OF_FIVE(15625),
											 POWER_OF_FIVE(78125),
											 POWER_OF_FIVE(390625),
											 POWER_OF_FIVE(1953125),
											 POWER_OF_FIVE(9765625),
											 POWER_OF_FIVE(48828125),
											 POWER_OF_FIVE(244140625),
											 POWER_OF_FIVE(1220703125),
											 POWER_OF_FIVE(6103515625),
											 POWER_OF_FIVE(30517578125),
											 POWER_OF_FIVE(152587890625),
											 POWER_OF_FIVE(762939453125),
											 POWER_OF_FIVE(3814697265625),
											 POWER_OF_FIVE(19073486328125),
											 POWER_OF_FIVE(95367431640625),
											 POWER_OF_FIVE(476837158203125),
											 POWER_OF_FIVE(2384185791015625),
											 POWER_OF_FIVE(11920928955078125),
											 POWER_OF_FIVE(59604644775390625),
											 POWER_OF_FIVE(298023223876953125),
											 POWER_OF_FIVE(1490116119384765625),
											 POWER_OF_FIVE(7450580596923828125)};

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
 *
 * The reciprocal gives a quotient that is too small by less than two, which will do unless a tie
 * might lie that near.
 */
static double
nearest_quotient(uint64 dividend, int scale)
{
	const uint64 tie_spacing = 256;
	const PowerOfFive *power = &powers_of_five[scale];
	int dividend_shift = __builtin_clzll(dividend);
	int divisor_shift = __builtin_clzll(power->value);
	uint128 shifted = dividend << dividend_shift;
	uint64 quotient = (uint64) (shifted * power->reciprocal >> 65);

	if (unlikely((quotient + 1) % tie_spacing <= 1))
	{
		uint64 divisor = power->value << divisor_shift;

		quotient = (uint64) ((shifted << 62) / divisor);
		quotient |= ((uint64) (shifted << 62) != quotient * divisor);
	}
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
		*result = (double) ((uint128) magnitude * powers_of_five[exponent].value) *
				  power_of_two((int) exponent);
	return true;
}
