/*
 * avx2.h
 *		Compiles single functions for AVX2 or AVX-512, and says when they may run.
 */
#ifndef VALUES_AVX2_H
#define VALUES_AVX2_H

#include "csv/splitter.h"

#ifdef __x86_64__

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))
#define AVX2_INLINE AVX2 pg_attribute_always_inline
#define AVX512 __attribute__((target("avx512f,avx512bw,avx512dq")))

static inline bool
may_use_avx2(CsvSimd widest)
{
	return widest != CSV_SIMD_BASELINE && widest != CSV_SIMD_OFF && __builtin_cpu_supports("avx2");
}

/* Not on the first processors that had it, which lack VBMI2 and slow their clocks for it. */
static inline bool
may_use_avx512(CsvSimd widest)
{
	return widest <= CSV_SIMD_AVX512 && __builtin_cpu_supports("avx512vbmi2") &&
		   __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
}

#endif

#endif
