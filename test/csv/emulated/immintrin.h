/*
 * immintrin.h
 *		Stands in for the compiler's header, so that the AVX-512 kernel runs on any x86-64.
 */
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512/cmpeq.h>
#include <simde/x86/avx512/cmpgt.h>
#include <simde/x86/avx512/loadu.h>
#include <simde/x86/avx512/set1.h>
#include <simde/x86/clmul.h>

static inline uint64_t
deposit_bits(uint64_t bits, uint64_t mask)
{
	uint64_t deposited = 0;

	for (; mask != 0; mask &= mask - 1, bits >>= 1)
		deposited |= bits & 1 ? mask & -mask : 0;
	return deposited;
}

#define _pdep_u64 deposit_bits
#define target(features) unused
#define __builtin_cpu_supports(feature) 1
