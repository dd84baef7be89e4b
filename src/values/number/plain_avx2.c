/*
 * plain_avx2.c
 *		plain_groups.h in AVX2, four numbers at a time.
 */
#include "postgres.h"

#include "values/avx2.h"

#ifdef __x86_64__

#define GROUP 4
#define WIDE(name) _mm256_##name
#define AVX2_FMA __attribute__((target("avx2,fma")))
#define GROUP_INLINE AVX2_FMA pg_attribute_always_inline

typedef __m256i Register;

#include "values/number/plain_groups.h"

static GROUP_INLINE Register
small_powers(Register exponents)
{
	return _mm256_permutevar8x32_epi32(
		_mm256_setr_epi32(1, 10, 100, 1000, 10000, 100000, 1000000, 10000000), exponents);
}

static GROUP_INLINE int
lane_bits(Register lanes)
{
	return _mm256_movemask_pd((__m256d) lanes);
}

AVX2_FMA bool
take_numbers_with_avx2(const Converter *converter, FieldBatch *batch, int mark, ValueVector *out,
					   uint16 *left)
{
	return take_numbers_in_groups(converter, batch, mark, out, left);
}

#endif
