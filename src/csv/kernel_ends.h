/*
 * kernel_ends.h
 *		Lists a stride's record ends, eight lanes of its bitmaps at a time.  For AVX-512 alone.
 *
 * A lane's word has room for four results of sixteen bits.  So a lane takes a whole chunk of the
 * bitmaps if none has more ends than that, and otherwise a half or a quarter of one.
 */

#define SLOT_BITS 16
#define SLOTS_PER_LANE 4
#define SLOTS_PER_VECTOR (SLOTS_PER_LANE * WORD_COUNT)
#define MIN_LANE_BITS 16

/* The members of RecordEnd, counted from the stride's start; the offset is that after the end. */
typedef struct ShortEnds
{
	uint16_t members[3][MAX_STRIDE / MIN_LANE_BITS * SLOTS_PER_LANE + SLOTS_PER_VECTOR];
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
	__m512i bits = _mm512_maskz_loadu_epi32(halves < HALF_COUNT ? (1 << halves) - 1 : 0xFFFF,
											(const char *) bitmap + offset / 8);

	if (lane_bits == CHUNK_SIZE)
		return (Words) bits;
	return (Words) (lane_bits == MIN_LANE_BITS
						? _mm512_cvtepu16_epi64(_mm512_castsi512_si128(bits))
						: _mm512_cvtepu32_epi64(_mm512_castsi512_si256(bits)));
}

/* For each lane, *total and the lanes before it, added up.  Then adds them all to *total. */
KERNEL_INLINE Words
sum_lanes_before(Words counts, Words *total)
{
	const __m512i none = {0};
	Words before = *total - counts;

	counts += (Words) _mm512_alignr_epi32((__m512i) counts, none, HALF_COUNT - 2);
	counts += (Words) _mm512_alignr_epi32((__m512i) counts, none, HALF_COUNT - 4);
	counts += (Words) _mm512_alignr_epi32((__m512i) counts, none, HALF_COUNT - 8);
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

KERNEL_INLINE void
widen_group(const uint16_t *shorts, uint32_t base, uint32_t *out)
{
	store_halves(out,
				 base + (Halves) _mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *) shorts)));
}

KERNEL_INLINE size_t
list_ends_at_once(const Mask *bounds, const Mask *breaks, size_t count, RecordEnd *at,
				  EndList *ends, size_t place)
{
	const RecordEnd first = *at;
	ShortEnds found;

	if (!find_short_ends(bounds, breaks, count * CHUNK_SIZE, CHUNK_SIZE, &found) &&
		!find_short_ends(bounds, breaks, count * CHUNK_SIZE, CHUNK_SIZE / 2, &found) &&
		!find_short_ends(bounds, breaks, count * CHUNK_SIZE, MIN_LANE_BITS, &found))
		return 0;
	for (size_t done = 0, limit = found.count; done < limit; done += HALF_COUNT)
	{
		widen_group(&found.members[0][done], first.offset - 1, ends->offsets + place + done);
		widen_group(&found.members[1][done], first.fields, ends->fields + place + done);
		widen_group(&found.members[2][done], first.lines, ends->lines + place + done);
	}
	*at = (RecordEnd){first.offset + found.total.offset, first.fields + found.total.fields,
					  first.lines + found.total.lines};
	return place + found.count;
}
