/*
 * kernel_avx512.c
 *		The kernel's primitives in AVX-512.
 */
#include "csv/kernel.h"

#ifdef __x86_64__

#include <immintrin.h>

#define KERNEL_TARGET                                                                              \
	__attribute__((target("avx512f,avx512bw,avx512vbmi2,avx512vpopcntdq,bmi,bmi2,pclmul,popcnt")))

typedef int8_t Lanes __attribute__((vector_size(64)));

typedef __m512i Chunk;

#include "csv/kernel_template.h"
#include "csv/kernel_x86.h"

#include "csv/kernel_ends.h"
#include "csv/kernel_table.h"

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

KERNEL_INLINE Lanes
least_bytes(Lanes left, Lanes right)
{
	return (Lanes) _mm512_min_epu8((__m512i) left, (__m512i) right);
}

KERNEL_INLINE Mask
top_bits(Words words)
{
	return _mm512_test_epi64_mask((__m512i) words, _mm512_set1_epi64(INT64_MIN));
}

KERNEL_INLINE CsvField
unescape_field(Index *index, CsvField field)
{
	const uint32_t start = field.text - index->text;
	const Mask *escaped = index->escaped;
	char *copy = csv_shadow_of(index, field);
	size_t len = 0;
	size_t done = 0;

	/* Only a store that may reach the next field's copy needs a mask. */
	for (; done + CHUNK_SIZE <= field.len; done += WINDOW_BITS)
	{
		Mask kept = WINDOW_MASK & ~bitmap_window(escaped, start + done + 1);
		Chunk chunk = chunk_load(field.text + done);

		_mm512_storeu_si512(copy + len, _mm512_mask_compress_epi8(chunk, kept, chunk));
		len += __builtin_popcountll(kept);
	}

	/* The rest is less than a chunk, but may be more than a window. */
	const Mask within = ((Mask) 1 << (field.len - done)) - 1;
	Mask dropped = bitmap_window(escaped, start + done + 1);
	Chunk chunk = chunk_load(field.text + done);

	if (CSV_UNLIKELY(field.len - done > WINDOW_BITS))
		dropped |= bitmap_window(escaped, start + done + 1 + WINDOW_BITS) << WINDOW_BITS;
	_mm512_mask_storeu_epi8(copy + len, within,
							_mm512_mask_compress_epi8(chunk, within & ~dropped, chunk));
	len += __builtin_popcountll(within & ~dropped);
	return (CsvField){copy, len, field.flags};
}

static bool
is_supported(void)
{
	return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
		   __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vpopcntdq") &&
		   has_bit_instructions();
}

const Kernel csv_avx512_kernel = {"avx512",    is_supported,     kernel_scan,
								  kernel_take, fetch_with_table, kernel_skip_valid};

#endif
