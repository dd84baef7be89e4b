/*
 * kernel_x86.h
 *		The bit primitives that the AVX2 and AVX-512 kernels share.
 */
#ifndef CSV_KERNEL_X86_H
#define CSV_KERNEL_X86_H

static bool
has_bit_instructions(void)
{
	return __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
		   __builtin_cpu_supports("pclmul") && __builtin_cpu_supports("popcnt");
}

KERNEL_INLINE Mask
prefix_xor(Mask mask)
{
	return _mm_cvtsi128_si64(
		_mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t) mask), _mm_set1_epi8(-1), 0));
}

KERNEL_INLINE int
nth_bit(Mask mask, int n)
{
	return __builtin_ctzll(_pdep_u64((Mask) 1 << n, mask));
}

#endif
