/*
 * plain_avx512.c
 *		plain_groups.h in AVX-512, eight numbers at a time.
 */
#include "postgres.h"

#include "values/avx2.h"

#ifdef __x86_64__

#define GROUP 8
#define WIDE(name) _mm512_##name
#define GROUP_INLINE AVX512 pg_attribute_always_inline

typedef __m512i Register;

#include "values/number/plain_groups.h"

static GROUP_INLINE Register
small_powers(Register exponents)
{
	return _mm512_permutexvar_epi64(exponents,
									(Register){1, 10, 100, 1000, 10000, 100000, 1000000, 10000000});
}

static GROUP_INLINE int
lane_bits(Register lanes)
{
	return _mm512_test_epi64_mask(lanes, lanes);
}

AVX512 bool
take_numbers_with_avx512(const Converter *converter, FieldBatch *batch, int mark, ValueVector *out,
						 uint16 *left)
{
	return take_numbers_in_groups(converter, batch, mark, out, left);
}

#endif
