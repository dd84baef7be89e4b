/*
 * kernel_ends.h
 *		Lists a stride's record ends, eight lanes of its bitmaps at a time.  For AVX-512 alone.
 *
 * A lane's word has room for four results of sixteen bits.  So a lane takes a whole chunk of the
 * bitmaps if none has more ends than that, and otherwise half a chunk.
 */

#define SLOT_BITS 16
#define SLOTS_PER_LANE 4
#define SLOTS_PER_VECTOR (SLOTS_PER_LANE * WORD_COUNT)
#define HALVES_PER_VECTOR 16

typedef uint32_t Halves __attribute__((vector_size(64)));

/* The members of RecordEnd, counted from the stride's start; the offset is that after the end. */
typedef struct ShortEnds
{
	uint16_t members[3][2 * MAX_STRIDE_CHUNKS * SLOTS_PER_LANE + SLOTS_PER_VECTOR];
	size_t count;
	RecordEnd total;
} ShortEnds;

KERNEL_INLINE Words
count_bits(Words words)
{
	return (Words) _mm512_popcnt_epi64((__m512i) words);
}

/* Zeros stand for whatever lies at or after the limit. */
KERNEL_INLINE Words
load_bitmap_lanes(const Mask *bitmap, size_t offset, size_t limit, size_t lane_bits)
{
	size_t halves = (limit - offset) / (CHUNK_SIZE / 2);
	__m512i bits = _mm512_maskz_loadu_epi32(halves < HALVES_PER_VECTOR ? (1 << halves) - 1 : 0xFFFF,
											(const char *) bitmap + offset / 8);

	return (Words) (lane_bits == CHUNK_SIZE ? bits
											: _mm512_cvtepu32_epi64(_mm512_castsi512_si256(bits)));
}

/* For each lane, *total and the lanes before it, added up.  Then adds them all to *total. */
KERNEL_INLINE Words
sum_lanes_before(Words counts, Words *total)
{
	const __m512i none = {0};
	Words before = *total - counts;

	counts += (Words) _mm512_alignr_epi32((__m512i) counts, none, HALVES_PER_VECTOR - 2);
	counts += (Words) _mm512_alignr_epi32((__m512i) counts, none, HALVES_PER_VECTOR - 4);
	counts += (Words) _mm512_alignr_epi32((__m512i) counts, none, HALVES_PER_VECTOR - 8);
	*total += (Words) _mm512_permutexvar_epi64(none + (WORD_COUNT - 1), (__m512i) counts);
	return before + counts;
}

/* False if a lane has more ends than slots. */
KERNEL_INLINE bool
find_short_ends(const Mask *bounds, const Mask *breaks, uint32_t len, size_t lane_bits,
				ShortEnds *found)
{
	Words offsets = (Words){0, 1, 2, 3, 4, 5, 6, 7} * lane_bits;
	Words total = {0}; /* fields in the low half of a lane, and lines in the high one */
	size_t count = 0;

	for (size_t at = 0; at < len; at += WORD_COUNT * lane_bits, offsets += WORD_COUNT * lane_bits)
	{
		Words lane_bounds = load_bitmap_lanes(bounds, at, len, lane_bits);
		Words lane_breaks = load_bitmap_lanes(breaks, at, len, lane_bits);
		Words before =
			sum_lanes_before(count_bits(lane_bounds) | count_bits(lane_breaks) << 32, &total);
		Words ends = lane_bounds & lane_breaks;
		Words slots[3] = {0};
		uint32_t filled;

#pragma GCC unroll 4
		for (int shift = 0; shift < SLOTS_PER_LANE * SLOT_BITS; shift += SLOT_BITS)
		{
			Words up_to_end = ends ^ (ends - 1);

			slots[0] |= ((offsets + count_bits(up_to_end)) & (Words) (ends != 0)) << shift;
			slots[1] |= ((before & UINT32_MAX) + count_bits(lane_bounds & up_to_end)) << shift;
			slots[2] |= ((before >> 32) + count_bits(lane_breaks & up_to_end)) << shift;
			ends &= ends - 1;
			if (_mm512_test_epi64_mask((__m512i) ends, (__m512i) ends) == 0)
				break;
			if (shift == (SLOTS_PER_LANE - 1) * SLOT_BITS)
				return false;
		}

		filled = _mm512_test_epi16_mask((__m512i) slots[0], (__m512i) slots[0]);
#pragma GCC unroll 3
		for (int i = 0; i < 3; i++)
			_mm512_storeu_si512(
				&found->members[i][count],
				_mm512_mask_compress_epi16((__m512i) slots[i], filled, (__m512i) slots[i]));
		count += __builtin_popcount(filled);
	}
	found->count = count;
	found->total = (RecordEnd){len, (uint32_t) total[0], total[0] >> 32};
	return true;
}

/* Sixteen ends fill three vectors.  It writes junk after the last. */
KERNEL_INLINE void
widen_ends(const ShortEnds *found, RecordEnd first, RecordEnd *out)
{
	const Halves places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
	const Halves bases = {first.offset - 1, first.fields, first.lines};

	_Static_assert(sizeof(RecordEnd) == 3 * sizeof(uint32_t), "an end is three halves");
	for (size_t done = 0, count = found->count; done < count; done += HALVES_PER_VECTOR)
	{
		__m512i offsets_and_fields =
			_mm512_inserti64x4(_mm512_loadu_si512(&found->members[0][done]),
							   _mm256_loadu_si256((const void *) &found->members[1][done]), 1);
		__m512i lines = _mm512_loadu_si512(&found->members[2][done]);

#pragma GCC unroll 3
		for (int i = 0; i < 3; i++)
		{
			const Halves members = (places + i * HALVES_PER_VECTOR) % 3;
			const Halves picks = (places + i * HALVES_PER_VECTOR) / 3 + members * HALVES_PER_VECTOR;
			Halves halves = (Halves) _mm512_maskz_permutex2var_epi16(0x55555555, offsets_and_fields,
																	 (__m512i) picks, lines);

			halves += (Halves) _mm512_permutexvar_epi32((__m512i) members, (__m512i) bases);
			_mm512_storeu_si512((char *) &out[done] + i * sizeof(halves), (__m512i) halves);
		}
	}
}

KERNEL_INLINE RecordEnd *
list_ends_at_once(const Mask *bounds, const Mask *breaks, size_t count, RecordEnd *at,
				  RecordEnd *out)
{
	ShortEnds found;

	if (!find_short_ends(bounds, breaks, count * CHUNK_SIZE, CHUNK_SIZE, &found) &&
		!find_short_ends(bounds, breaks, count * CHUNK_SIZE, CHUNK_SIZE / 2, &found))
		return NULL;
	widen_ends(&found, *at, out);
	*at = (RecordEnd){at->offset + found.total.offset, at->fields + found.total.fields,
					  at->lines + found.total.lines};
	return out + found.count;
}
