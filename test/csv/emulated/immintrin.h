/*
 * immintrin.h
 *		Stands in for the compiler's header, so that the AVX-512 kernel runs on any x86-64.
 */
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx2.h>
#include <simde/x86/avx512/cast.h>
#include <simde/x86/avx512/cmpeq.h>
#include <simde/x86/avx512/cmpgt.h>
#include <simde/x86/avx512/loadu.h>
#include <simde/x86/avx512/min.h>
#include <simde/x86/avx512/mov.h>
#include <simde/x86/avx512/permutex2var.h>
#include <simde/x86/avx512/permutexvar.h>
#include <simde/x86/avx512/set1.h>
#include <simde/x86/avx512/storeu.h>
#include <simde/x86/avx512/test.h>
#include <simde/x86/clmul.h>

/* The rest is what SIMDe lacks. */
typedef union Register
{
	__m512i whole;
	__m256i low_half;
	__m128i low_quarter;
	int8_t bytes[64];
	int16_t shorts[32];
	int32_t numbers[16];
	int64_t words[8];
} Register;

static inline __m512i
compress_bytes(__m512i rest, uint64_t mask, __m512i bytes)
{
	Register result = {rest};

	for (int count = 0; mask != 0; mask &= mask - 1)
		result.bytes[count++] = (Register){bytes}.bytes[__builtin_ctzll(mask)];
	return result.whole;
}

static inline void
store_bytes(char *out, uint64_t mask, __m512i bytes)
{
	for (; mask != 0; mask &= mask - 1)
		out[__builtin_ctzll(mask)] = (Register){bytes}.bytes[__builtin_ctzll(mask)];
}

static inline __m512i
widen_bytes(__m128i bytes)
{
	Register result;

	for (int i = 0; i < 16; i++)
		result.numbers[i] = (Register){.low_quarter = bytes}.bytes[i];
	return result.whole;
}

static inline __m512i
shift_numbers(__m512i high, __m512i low, int count)
{
	Register result;

	for (int i = 0; i < 16; i++)
		result.numbers[i] = (Register){i + count < 16 ? low : high}.numbers[(i + count) % 16];
	return result.whole;
}

static inline __m512i
compress_shorts(__m512i rest, uint32_t mask, __m512i shorts)
{
	Register result = {rest};

	for (int count = 0; mask != 0; mask &= mask - 1)
		result.shorts[count++] = (Register){shorts}.shorts[__builtin_ctz(mask)];
	return result.whole;
}

static inline uint32_t
test_shorts(__m512i left, __m512i right)
{
	uint32_t mask = 0;

	for (int i = 0; i < 32; i++)
		mask |= (uint32_t) (((Register){left}.shorts[i] & (Register){right}.shorts[i]) != 0) << i;
	return mask;
}

static inline __m512i
load_numbers(uint16_t mask, const char *in)
{
	Register result = {0};

	for (size_t i = 0; i < 16; i++)
		if (mask >> i & 1)
			memcpy(&result.numbers[i], in + i * sizeof(int32_t), sizeof(int32_t));
	return result.whole;
}

static inline __m512i
widen_numbers(__m256i numbers)
{
	Register result;

	for (int i = 0; i < 8; i++)
		result.words[i] = (uint32_t) (Register){.low_half = numbers}.numbers[i];
	return result.whole;
}

static inline __m512i
widen_shorts_to_numbers(__m256i shorts)
{
	Register result;

	for (int i = 0; i < 16; i++)
		result.numbers[i] = (uint16_t) (Register){.low_half = shorts}.shorts[i];
	return result.whole;
}

static inline __m512i
widen_shorts_to_words(__m128i shorts)
{
	Register result;

	for (int i = 0; i < 8; i++)
		result.words[i] = (uint16_t) (Register){.low_quarter = shorts}.shorts[i];
	return result.whole;
}

static inline __m512i
count_bits_of_words(__m512i words)
{
	Register result;

	for (int i = 0; i < 8; i++)
		result.words[i] = __builtin_popcountll((Register){words}.words[i]);
	return result.whole;
}

static inline uint64_t
deposit_bits(uint64_t bits, uint64_t mask)
{
	uint64_t deposited = 0;

	for (; mask != 0; mask &= mask - 1, bits >>= 1)
		deposited |= bits & 1 ? mask & -mask : 0;
	return deposited;
}

#define _mm512_mask_compress_epi8 compress_bytes
#define _mm512_mask_storeu_epi8 store_bytes
#define _mm512_cvtepi8_epi32 widen_bytes
#define _mm512_alignr_epi32 shift_numbers
#define _mm512_mask_compress_epi16 compress_shorts
#define _mm512_test_epi16_mask test_shorts
#define _mm512_maskz_loadu_epi32 load_numbers
#define _mm512_cvtepu32_epi64 widen_numbers
#define _mm512_cvtepu16_epi32 widen_shorts_to_numbers
#define _mm512_cvtepu16_epi64 widen_shorts_to_words
#define _mm512_popcnt_epi64 count_bits_of_words
#define _pdep_u64 deposit_bits
#define target(features) unused
#define __builtin_cpu_supports(feature) 1
