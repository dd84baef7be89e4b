/*
 * kernel_expected.h
 *		Indexes a stride of well-behaved text, over the primitives of kernel_template.h.
 *
 * It bets that the rules are plain, and that the text has no escape, no quote out of place, and no
 * CR unless the last stride had one.  Then no step depends on the data, so each can be a pass of
 * its own, and the logic of the masks runs on several chunks at once.  Where the bet is lost,
 * kernel_scan.h indexes the stride again, and it gives the same index where the bet is won.
 */

#define WORD_COUNT (sizeof(Words) / sizeof(Mask))

/* Chunk i is at [i + 1].  Before the first stands what was carried in, and after the last a filler. */
typedef struct StrideMasks
{
	Mask seps[1 + MAX_STRIDE_CHUNKS + WORD_COUNT];
	Mask lfs[1 + MAX_STRIDE_CHUNKS + WORD_COUNT];
	Mask crs[1 + MAX_STRIDE_CHUNKS + WORD_COUNT];
	Mask quotes[1 + MAX_STRIDE_CHUNKS + WORD_COUNT];
	Mask starts_inside[1 + MAX_STRIDE_CHUNKS + WORD_COUNT]; /* all ones or all zeros */
	Mask breaks[1 + MAX_STRIDE_CHUNKS + WORD_COUNT];
} StrideMasks;

KERNEL_INLINE Words
load_words(const Mask *masks)
{
	Words words;

	memcpy(&words, masks, sizeof(words));
	return words;
}

KERNEL_INLINE void
store_words(Mask *masks, Words words, size_t room)
{
	if (CSV_LIKELY(room >= WORD_COUNT))
		memcpy(masks, &words, sizeof(words));
	else
		memcpy(masks, &words, room * sizeof(Mask));
}

KERNEL_INLINE Mask
or_of_words(Words words)
{
	Mask all = 0;

	for (size_t i = 0; i < WORD_COUNT; i++)
		all |= words[i];
	return all;
}

/* As prefix_xor, in each word. */
KERNEL_INLINE Words
prefix_xor_of_words(Words words)
{
#pragma GCC unroll 6
	for (int shift = 1; shift < CHUNK_SIZE; shift *= 2)
		words ^= words << shift;
	return words;
}

/* The first pass.  False if it meets an escape, or a CR that it does not expect. */
KERNEL_INLINE bool
mark_bytes(const KernelRules *rules, const char *text, size_t count, bool has_crs, Mask *carry,
		   StrideMasks *masks, bool *is_ascii)
{
	const Mask high_bits = UINT64_C(0x8080808080808080);
	const char sep = rules->sep[0];
	const char lf = rules->lf;
	const char cr = rules->cr;
	const char quote = rules->quote;
	const int8_t escape = (int8_t) (rules->has_escape ? rules->escape : 0);
	Mask inside = *carry;
	Words surprises = {0};
	Words unusual = {0};

	for (size_t i = 1; i <= count; i++, text += CHUNK_SIZE)
	{
		Chunk chunk = chunk_load(text);

		masks->seps[i] = chunk_equal(chunk, sep);
		masks->lfs[i] = chunk_equal(chunk, lf);
		if (has_crs)
			masks->crs[i] = chunk_equal(chunk, cr);
		masks->quotes[i] = chunk_equal(chunk, quote);
		masks->starts_inside[i] = inside;
		inside ^= -(Mask) __builtin_parityll(masks->quotes[i]);

#pragma GCC unroll 4
		for (size_t at = 0; at < CHUNK_SIZE; at += sizeof(Lanes))
		{
			Lanes bytes;

			memcpy(&bytes, text + at, sizeof(bytes));
			unusual |= (Words) bytes | (Words) ((UnsignedLanes) bytes - 1);
			surprises |= (Words) (bytes == escape);
			if (!has_crs)
				surprises |= (Words) (bytes == (int8_t) cr);
		}
	}
	*carry = inside;
	*is_ascii = (or_of_words(unusual) & high_bits) == 0;
	return or_of_words(surprises) == 0;
}

KERNEL_INLINE void
mark_both_ends(const Carries *carries, size_t count, StrideMasks *masks)
{
	masks->seps[0] = carries->field_start << 63;
	masks->crs[0] = carries->after_cr << 63;
	masks->quotes[0] = carries->after_close << 63;
	masks->lfs[0] = 0;
	for (size_t i = count + 1; (i - 1) % WORD_COUNT != 0; i++)
	{
		masks->seps[i] = ALL_BITS;
		masks->lfs[i] = masks->crs[i] = masks->quotes[i] = masks->starts_inside[i] = 0;
	}
}

/* The second pass, which writes the two bitmaps.  False if a quote or line end is out of place. */
KERNEL_INLINE bool
mark_bounds(const KernelRules *rules, size_t count, bool has_crs, StrideMasks *masks, Mask *bounds,
			Mask *escaped)
{
	const Words none = {0};
	const Mask doubles = rules->doubles;
	const Mask crlf_becomes_lf = rules->crlf_becomes_lf;
	const Mask break_is_trouble = rules->break_is_trouble;
	Words trouble = none;

	for (size_t i = 0; i < count; i += WORD_COUNT)
	{
		Words seps = load_words(masks->seps + i + 1);
		Words lfs = load_words(masks->lfs + i + 1);
		Words crs = has_crs ? load_words(masks->crs + i + 1) : none;
		Words quotes = load_words(masks->quotes + i + 1);
		Words starts_inside = load_words(masks->starts_inside + i + 1);
		Words inside = prefix_xor_of_words(quotes) ^ starts_inside;
		Words crs_before = has_crs ? load_words(masks->crs + i) : none;
		Words edges_before = load_words(masks->seps + i) | load_words(masks->lfs + i) | crs_before;
		Words closes_before = load_words(masks->quotes + i) & ~starts_inside;

		Words edges = seps | lfs | crs;
		Words starts = edges << 1 | edges_before >> 63;
		Words after_close = (quotes & ~inside) << 1 | closes_before >> 63;
		Words doubled = after_close & quotes & doubles;
		Words crlfs = lfs & (crs << 1 | crs_before >> 63);
		Words breaks = (crs | lfs) ^ crlfs;

		trouble |= quotes & inside & ~(starts | after_close);
		trouble |= after_close & ~(doubled | edges);
		trouble |= breaks & inside & break_is_trouble;
		store_words(masks->breaks + i + 1, breaks, WORD_COUNT);
		store_words(bounds + i, (seps | breaks) & ~inside, count - i);
		store_words(escaped + i, doubled | (crlfs & inside & crlf_becomes_lf), count - i);
	}
	return or_of_words(trouble) == 0;
}

/* Appends the line ends of a chunk that end records. */
KERNEL_INLINE RecordEnd *
list_ends(RecordEnd *out, RecordEnd before, Mask ends, Mask bounds, Mask breaks)
{
	for (; ends != 0; ends &= ends - 1)
	{
		Mask through = ends ^ (ends - 1);

		*out++ = (RecordEnd){before.offset + __builtin_ctzll(ends),
							 before.fields + __builtin_popcountll(bounds & through),
							 before.lines + __builtin_popcountll(breaks & through)};
	}
	return out;
}

/* The third pass.  It first picks out the chunks that end a record, as a branch could not guess them. */
KERNEL_INLINE RecordEnd *
list_stride_ends(const Mask *bounds, const Mask *breaks, size_t count, RecordEnd *at,
				 RecordEnd *out)
{
	struct
	{
		uint32_t chunk;
		uint32_t fields;
		uint32_t lines;
		uint32_t unused; /* makes the size a power of two */
	} picked[MAX_STRIDE_CHUNKS], *last = picked;
	const uint32_t offset = at->offset;
	uint32_t fields = at->fields;
	uint32_t lines = at->lines;

#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
	{
		last->chunk = i;
		last->fields = fields;
		last->lines = lines;
		last += (bounds[i] & breaks[i]) != 0;
		fields += __builtin_popcountll(bounds[i]);
		lines += __builtin_popcountll(breaks[i]);
	}
	*at = (RecordEnd){offset + count * CHUNK_SIZE, fields, lines};

	for (__typeof__(last) next = picked; next < last; next++)
	{
		size_t i = next->chunk;

		out = list_ends(out, (RecordEnd){offset + i * CHUNK_SIZE, next->fields, next->lines},
						bounds[i] & breaks[i], bounds[i], breaks[i]);
	}
	return out;
}

KERNEL_INLINE RecordEnd *
index_stride(Index *index, KernelScan *scan, size_t count, bool has_crs, RecordEnd *out)
{
	const uint32_t offset = scan->at.offset;
	Mask *bounds = index->bounds + offset / CHUNK_SIZE;
	StrideMasks masks;
	bool is_ascii;
	Mask inside = scan->carries.inside;
	Mask last_crs;

	mark_both_ends(&scan->carries, count, &masks);
	if (!mark_bytes(&index->rules, index->text + offset, count, has_crs, &inside, &masks,
					&is_ascii) ||
		!mark_bounds(&index->rules, count, has_crs, &masks, bounds,
					 index->escaped + offset / CHUNK_SIZE))
		return NULL;

	last_crs = has_crs ? masks.crs[count] : 0;
	scan->carries =
		(Carries){.inside = inside,
				  .field_start = (masks.seps[count] | masks.lfs[count] | last_crs) >> 63,
				  .after_close = (masks.quotes[count] & ~inside) >> 63,
				  .after_cr = last_crs >> 63};
	out = list_stride_ends(bounds, masks.breaks + 1, count, &scan->at, out);
	if (is_ascii && offset <= index->ascii_len && scan->at.offset > index->ascii_len)
		index->ascii_len = scan->at.offset;
	return out;
}

/* Returns NULL, with the scan as it was, if the bet is lost. */
static KERNEL_TARGET __attribute__((noinline)) RecordEnd *
index_expected_chunks(Index *index, KernelScan *scan, size_t count, RecordEnd *out)
{
	/* Words go into the bitmaps as they are. */
	if (little_endian(1) != 1)
		return NULL;
	if (index->expects_cr || scan->carries.after_cr)
		return index_stride(index, scan, count, true, out);
	return index_stride(index, scan, count, false, out);
}
