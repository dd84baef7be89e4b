/*
 * kernel_baseline.c
 *		The kernel's primitives in what every processor of an architecture has.
 *
 * The compiler's own vectors become SSE2, NEON, or plain code elsewhere.  Only the step from a
 * comparison's result to a mask needs the instruction set's help.
 */
#include "csv/kernel.h"

#if defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__AARCH64EL__)
#include <arm_neon.h>
#endif

#define KERNEL_TARGET

typedef int8_t Lanes __attribute__((vector_size(16)));

typedef struct Chunk
{
	Lanes a, b, c, d;
} Chunk;

#include "csv/kernel_template.h"

#if defined(__SSE2__)

KERNEL_INLINE Mask
lanes_to_mask(Lanes lanes)
{
	return (uint16_t) _mm_movemask_epi8((__m128i) lanes);
}

#else

KERNEL_INLINE Mask
lanes_to_mask(Lanes lanes)
{
	/* The product gathers a different bit from each byte into its top one. */
	const uint64_t bits = UINT64_C(0x8040201008040201);
	const uint64_t ones = UINT64_C(0x0101010101010101);

	return (load_word(&lanes) & bits) * ones >> 56 |
		   (load_word((const char *) &lanes + 8) & bits) * ones >> 56 << 8;
}

#endif

KERNEL_INLINE Mask
to_mask(Lanes a, Lanes b, Lanes c, Lanes d)
{
#if defined(__AARCH64EL__)
	const uint8x16_t bits = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
	uint8x16_t sums = vpaddq_u8(vpaddq_u8((uint8x16_t) a & bits, (uint8x16_t) b & bits),
								vpaddq_u8((uint8x16_t) c & bits, (uint8x16_t) d & bits));

	return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
#else
	return lanes_to_mask(a) | lanes_to_mask(b) << 16 | lanes_to_mask(c) << 32 |
		   lanes_to_mask(d) << 48;
#endif
}

KERNEL_INLINE Lanes
load_lanes(const char *text)
{
	Lanes lanes;

	memcpy(&lanes, text, sizeof(lanes));
	return lanes;
}

KERNEL_INLINE Chunk
chunk_load(const char *text)
{
	return (Chunk){load_lanes(text), load_lanes(text + 16), load_lanes(text + 32),
				   load_lanes(text + 48)};
}

KERNEL_INLINE Mask
chunk_equal(Chunk chunk, char byte)
{
	int8_t lane = (int8_t) byte;

	return to_mask(chunk.a == lane, chunk.b == lane, chunk.c == lane, chunk.d == lane);
}

KERNEL_INLINE Mask
chunk_below(Chunk chunk, int8_t byte)
{
	return to_mask(chunk.a < byte, chunk.b < byte, chunk.c < byte, chunk.d < byte);
}

KERNEL_INLINE bool
chunk_has(Chunk chunk, char byte)
{
	int8_t lane = (int8_t) byte;

	return lanes_to_mask((chunk.a == lane) | (chunk.b == lane) | (chunk.c == lane) |
						 (chunk.d == lane)) != 0;
}

KERNEL_INLINE bool
chunk_is_ascii_text(Chunk chunk)
{
	return lanes_to_mask((chunk.a < 1) | (chunk.b < 1) | (chunk.c < 1) | (chunk.d < 1)) == 0;
}

KERNEL_INLINE Mask
prefix_xor(Mask mask)
{
	mask ^= mask << 1;
	mask ^= mask << 2;
	mask ^= mask << 4;
	mask ^= mask << 8;
	mask ^= mask << 16;
	return mask ^ mask << 32;
}

KERNEL_INLINE int
nth_bit(Mask mask, int n)
{
	while (n-- > 0)
		mask &= mask - 1;
	return __builtin_ctzll(mask);
}

KERNEL_INLINE Lanes
least_bytes(Lanes left, Lanes right)
{
#if defined(__SSE2__)
	return (Lanes) _mm_min_epu8((__m128i) left, (__m128i) right);
#else
	return left ^ ((left ^ right) & ((UnsignedLanes) right < (UnsignedLanes) left));
#endif
}

KERNEL_INLINE Mask
top_bits(Words words)
{
	return words[0] >> 63 | words[1] >> 63 << 1;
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
	return true;
}

const Kernel csv_baseline_kernel = {"baseline",  is_supported, kernel_scan,
									kernel_take, kernel_fetch, kernel_skip_valid};
