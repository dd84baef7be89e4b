/*
 * powers.h
 *		Powers of ten, and a decimal's correctly rounded float.
 */
#ifndef VALUES_NUMBER_POWERS_H
#define VALUES_NUMBER_POWERS_H

/* The largest powers of ten that a uint64 and a double hold exactly. */
#define MAX_INTEGER_POWER 19
#define MAX_DOUBLE_POWER 22

#define MAX_EXACT_DOUBLE (UINT64CONST(1) << 53)

/* The bits of a double that a real drops. */
#define BITS_BEYOND_REAL 0x1FFFFFFF
#define HALFWAY_BETWEEN_REALS 0x10000000

extern const uint64 powers_of_ten[MAX_INTEGER_POWER + 1];
extern const double double_powers_of_ten[MAX_DOUBLE_POWER + 1];

/* The double nearest to magnitude * 10^exponent; false if the exponent is too far from 0. */
extern bool nearest_double(uint64 magnitude, int64 exponent, double *result);

/*
 * Does rounding this nearest double again give the nearest real?  It does unless the double lies
 * halfway between two reals, where the digits that it dropped decide.  Not for subnormal reals.
 */
static inline bool
rounds_to_nearest_real(double value)
{
	uint64 bits;

	memcpy(&bits, &value, sizeof(bits));
	return (bits & BITS_BEYOND_REAL) != HALFWAY_BETWEEN_REALS;
}

#endif
