/*
 * kernel_avx2.c
 *		The kernel's primitives in AVX2.
 */
#include "csv/kernel.h"

#ifdef __x86_64__

#include <immintrin.h>

#define KERNEL_TARGET __attribute__((target("avx2,bmi,bmi2,pclmul,popcnt")))

typedef int8_t Lanes __attribute__((vector_size(32)));

typedef struct Chunk
{
	__m256i low;
	__m256i high;
} Chunk;

#include "csv/kernel_template.h"
#include "csv/kernel_x86.h"

KERNEL_INLINE Mask
to_mask(__m256i low, __m256i high)
{
	return (uint32_t) _mm256_movemask_epi8(low) | (Mask) _mm256_movemask_epi8(high) << 32;
}

KERNEL_INLINE Chunk
chunk_load(const char *text)
{
	return (Chunk){_mm256_loadu_si256((const void *) text),
				   _mm256_loadu_si256((const void *) (text + 32))};
}

KERNEL_INLINE Mask
chunk_equal(Chunk chunk, char byte)
{
	__m256i bytes = _mm256_set1_epi8(byte);

	return to_mask(_mm256_cmpeq_epi8(chunk.low, bytes), _mm256_cmpeq_epi8(chunk.high, bytes));
}

KERNEL_INLINE Mask
chunk_below(Chunk chunk, int8_t byte)
{
	__m256i bytes = _mm256_set1_epi8(byte);

	return to_mask(_mm256_cmpgt_epi8(bytes, chunk.low), _mm256_cmpgt_epi8(bytes, chunk.high));
}

KERNEL_INLINE bool
chunk_has(Chunk chunk, char byte)
{
	__m256i bytes = _mm256_set1_epi8(byte);

	return _mm256_movemask_epi8(_mm256_or_si256(_mm256_cmpeq_epi8(chunk.low, bytes),
												_mm256_cmpeq_epi8(chunk.high, bytes))) != 0;
}

KERNEL_INLINE bool
chunk_is_ascii_text(Chunk chunk)
{
	__m256i least = _mm256_min_epi8(chunk.low, chunk.high);

	return _mm256_movemask_epi8(_mm256_cmpgt_epi8(least, _mm256_setzero_si256())) == -1;
}

KERNEL_INLINE Lanes
least_bytes(Lanes left, Lanes right)
{
	return (Lanes) _mm256_min_epu8((__m256i) left, (__m256i) right);
}

KERNEL_INLINE Mask
top_bits(Words words)
{
	return _mm256_movemask_pd((__m256d) words);
}

KERNEL_INLINE size_t
list_ends_at_once(const Mask *bounds, const Mask *breaks, size_t count, RecordEnd *at,
				  EndList *ends, size_t place)
{
	return 0;
}

KERNEL_INLINE CsvField
unescape_field(Index *index, CsvField field)
{
	return csv_unescape_field(index, field);
}

static bool
is_supported(void)
{
	return __builtin_cpu_supports("avx2") && has_bit_instructions();
}

const Kernel csv_avx2_kernel = {"avx2",      is_supported, kernel_scan,
								kernel_take, kernel_fetch, kernel_skip_valid};

#endif
