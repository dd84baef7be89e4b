/*
 * kernel_avx512.c
 *		The kernel's primitives in AVX-512.
 */
#include "csv/kernel.h"

#ifdef __x86_64__

#include <immintrin.h>

#define KERNEL_TARGET __attribute__((target("avx512f,avx512bw,bmi,bmi2,pclmul,popcnt")))

typedef int8_t Lanes __attribute__((vector_size(64)));

typedef __m512i Chunk;

#include "csv/kernel_template.h"
#include "csv/kernel_x86.h"

KERNEL_INLINE Chunk
chunk_load(const char *text)
{
	return _mm512_loadu_si512(text);
}

KERNEL_INLINE Mask
chunk_equal(Chunk chunk, char byte)
{
	return _mm512_cmpeq_epi8_mask(chunk, _mm512_set1_epi8(byte));
}

KERNEL_INLINE Mask
chunk_below(Chunk chunk, int8_t byte)
{
	return _mm512_cmpgt_epi8_mask(_mm512_set1_epi8(byte), chunk);
}

KERNEL_INLINE bool
chunk_has(Chunk chunk, char byte)
{
	return chunk_equal(chunk, byte) != 0;
}

KERNEL_INLINE bool
chunk_is_ascii_text(Chunk chunk)
{
	return chunk_below(chunk, 1) == 0;
}

static bool
is_supported(void)
{
	return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
		   has_bit_instructions();
}

const Kernel csv_avx512_kernel = {"avx512", is_supported, kernel_scan, kernel_fetch,
								  kernel_skip_valid};

#endif
