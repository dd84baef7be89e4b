/*
 * kernel_expected.h
 *		Indexes a stride of well-behaved text, over the primitives of kernel_template.h.
 *
 * It bets that the rules are plain, and that the text has no escape, no quote out of place, and no
 * CR unless the last stride had one.  Then no step depends on the data, so each can be a pass of
 * its own, and the logic of the masks runs on several chunks at once.  Where the bet is lost,
 * kernel_scan.h indexes the stride again, and it gives the same index where the bet is won.
 */

/* Chunk i is at [i + 1].  Before the first stands what was carried in, and after the last a filler. */
typedef struct StrideMasks
{
	Mask seps[1 + MAX_STRIDE_CHUNKS + WORD_COUNT];
	Mask lfs[1 + MAX_STRIDE_CHUNKS + WORD_COUNT];
	Mask crs[1 + MAX_STRIDE_CHUNKS + WORD_COUNT];
	Mask quotes[1 + MAX_STRIDE_CHUNKS + WORD_COUNT];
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

/* All ones in each word that starts inside quotes, given the words' parities in their top bits. */
KERNEL_INLINE Words
find_starts_inside(Words parities, Mask *inside)
{
	Mask odd = top_bits(parities);
	Words places;

#pragma GCC unroll 8
	for (size_t i = 0; i < WORD_COUNT; i++)
		places[i] = (Mask) 1 << i;
#pragma GCC unroll 3
	for (size_t shift = 1; shift < WORD_COUNT; shift *= 2)
		odd ^= odd << shift;
	odd = odd << 1 ^ *inside;
	*inside = -(odd >> WORD_COUNT & 1);
	return (Words) ((places & odd) != 0);
}

/* The first pass.  False if it meets an escape, or a CR that it does not expect. */
KERNEL_INLINE bool
mark_bytes(const KernelRules *rules, const char *text, size_t count, bool has_crs,
		   StrideMasks *masks, bool *is_ascii)
{
	const Mask high_bits = UINT64_C(0x8080808080808080);
	const char sep = rules->sep[0];
	const char lf = rules->lf;
	const char cr = rules->cr;
	const char quote = rules->quote;
	const int8_t escape = (int8_t) (rules->has_escape ? rules->escape : 0);
	Lanes surprises = ~(Lanes){0}; /* a byte becomes 0 at one */
	Words unusual = {0};

#pragma GCC unroll 2
	for (size_t i = 1; i <= count; i++, text += CHUNK_SIZE)
	{
		Chunk chunk = chunk_load(text);

		masks->seps[i] = chunk_equal(chunk, sep);
		masks->lfs[i] = chunk_equal(chunk, lf);
		if (has_crs)
			masks->crs[i] = chunk_equal(chunk, cr);
		masks->quotes[i] = chunk_equal(chunk, quote);

#pragma GCC unroll 4
		for (size_t at = 0; at < CHUNK_SIZE; at += sizeof(Lanes))
		{
			Lanes bytes;
			Lanes differences;

			memcpy(&bytes, text + at, sizeof(bytes));
			unusual |= (Words) bytes | (Words) ((UnsignedLanes) bytes - 1);
			differences = bytes ^ escape;
			if (!has_crs)
				differences = least_bytes(differences, bytes ^ (int8_t) cr);
			surprises = least_bytes(surprises, differences);
		}
	}
	*is_ascii = (or_of_words(unusual) & high_bits) == 0;
	return or_of_words((Words) (surprises == 0)) == 0;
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
		masks->lfs[i] = masks->crs[i] = masks->quotes[i] = 0;
	}
}

/* Counts one that closed just before the stride. */
KERNEL_INLINE bool
holds_quotes(const StrideMasks *masks, size_t count)
{
	Words quotes = {masks->quotes[0]};

	for (size_t i = 0; i < count; i += WORD_COUNT)
		quotes |= load_words(masks->quotes + i + 1);
	return or_of_words(quotes) != 0;
}

/* The second pass, which writes the two bitmaps.  False if a quote or line end is out of place. */
KERNEL_INLINE bool
mark_bounds(Index *index, size_t first, size_t count, bool has_crs, bool has_quotes, Mask *carry,
			StrideMasks *masks, bool *has_quoted_breaks)
{
	const KernelRules *rules = &index->rules;
	Mask *bounds = index->bounds + first;
	Mask *escaped = index->escaped + first;
	const Words none = {0};
	const Mask doubles = rules->doubles;
	const Mask crlf_becomes_lf = rules->crlf_becomes_lf;
	Mask ends_inside = *carry;
	Words trouble = none;
	Words any_escaped = none;
	Words quoted_breaks = none;

	for (size_t i = 0; i < count; i += WORD_COUNT)
	{
		Words seps = load_words(masks->seps + i + 1);
		Words lfs = load_words(masks->lfs + i + 1);
		Words crs = has_crs ? load_words(masks->crs + i + 1) : none;
		Words quotes = has_quotes ? load_words(masks->quotes + i + 1) : none;
		Words parities = prefix_xor_of_words(quotes);
		Words starts_inside = has_quotes ? find_starts_inside(parities, &ends_inside) : none;
		Words inside = parities ^ starts_inside;
		Words crs_before = has_crs ? load_words(masks->crs + i) : none;
		Words edges_before = load_words(masks->seps + i) | load_words(masks->lfs + i) | crs_before;
		Words closes_before = has_quotes ? load_words(masks->quotes + i) & ~starts_inside : none;

		Words edges = seps | lfs | crs;
		Words starts = edges << 1 | edges_before >> 63;
		Words after_close = (quotes & ~inside) << 1 | closes_before >> 63;
		Words doubled = after_close & quotes & doubles;
		Words crlfs = lfs & (crs << 1 | crs_before >> 63);
		Words breaks = (crs | lfs) ^ crlfs;
		Words replacing = doubled | (crlfs & inside & crlf_becomes_lf);

		trouble |= quotes & inside & ~(starts | after_close);
		trouble |= after_close & ~(doubled | edges);
		quoted_breaks |= breaks & inside;
		store_words(masks->breaks + i + 1, breaks, WORD_COUNT);
		store_words(bounds + i, (seps | breaks) & ~inside, count - i);
		store_words(escaped + i, replacing, count - i);
		any_escaped |= replacing;
	}
	index->has_escaped |= or_of_words(any_escaped) != 0;
	*carry = ends_inside;
	*has_quoted_breaks = or_of_words(quoted_breaks) != 0;
	return or_of_words(trouble) == 0 && !(*has_quoted_breaks && rules->break_is_trouble);
}

KERNEL_INLINE RecordEnd
first_end(RecordEnd before, Mask ends, Mask bounds, uint32_t lines)
{
	return (RecordEnd){before.offset + __builtin_ctzll(ends),
					   before.fields + __builtin_popcountll(bounds & (ends ^ (ends - 1))), lines};
}

/* Lists the line ends of a chunk that end records.  Like its callers, it returns the next place. */
KERNEL_INLINE size_t
list_ends(EndList *list, size_t place, RecordEnd before, Mask ends, Mask bounds, Mask breaks)
{
	for (; ends != 0; ends &= ends - 1)
		set_end(list, place++,
				first_end(before, ends, bounds,
						  before.lines + __builtin_popcountll(breaks & (ends ^ (ends - 1)))));
	return place;
}

/* Counts within a stride, side by side in a word so that one addition and one store keep them. */
#define COUNT_BITS 16
#define ONE_LINE ((uint64_t) 1 << COUNT_BITS)
#define ONE_CHUNK (ONE_LINE << COUNT_BITS)

_Static_assert(ONE_LINE / CHUNK_SIZE > MAX_STRIDE_CHUNKS, "a stride's counts fit");

/*
 * The third pass.  It first picks out the chunks that end a record, as a branch could not guess them.
 * Without line ends inside quotes, each record is one line, and lines need no counting.
 */
KERNEL_INLINE size_t
pick_and_list_ends(const Mask *bounds, const Mask *breaks, size_t count, bool counts_lines,
				   RecordEnd *at, EndList *list, size_t place)
{
	const RecordEnd first = *at;
	uint64_t picked[MAX_STRIDE_CHUNKS];
	size_t picked_count = 0;
	uint64_t counts = 0;
	uint32_t lines = first.lines;

#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
	{
		picked[picked_count] = counts;
		picked_count += (counts_lines ? bounds[i] & breaks[i] : breaks[i]) != 0;
		counts += ONE_CHUNK + __builtin_popcountll(bounds[i]) +
				  (counts_lines ? __builtin_popcountll(breaks[i]) * ONE_LINE : 0);
	}

	for (const uint64_t *next = picked; next < picked + picked_count; next++)
	{
		size_t i = *next / ONE_CHUNK;
		RecordEnd before = {first.offset + i * CHUNK_SIZE, first.fields + (uint16_t) *next,
							first.lines + (uint16_t) (*next / ONE_LINE)};
		const Mask chunk_bounds = bounds[i];
		Mask ends = breaks[i];

		if (counts_lines)
		{
			place = list_ends(list, place, before, chunk_bounds & ends, chunk_bounds, ends);
			continue;
		}

		/* Most chunks have just one, and need not set up a loop. */
		set_end(list, place++, first_end(before, ends, chunk_bounds, ++lines));
		while ((ends &= ends - 1) != 0)
			set_end(list, place++, first_end(before, ends, chunk_bounds, ++lines));
	}
	*at = (RecordEnd){first.offset + count * CHUNK_SIZE, first.fields + (uint16_t) counts,
					  lines + (uint16_t) (counts / ONE_LINE)};
	return place;
}

/* From this length on, so few chunks have an end that picking them out is the quickest way. */
#define LONG_LINE 512

static KERNEL_TARGET __attribute__((noinline)) size_t
list_stride_ends(const Mask *bounds, const Mask *breaks, size_t count, bool has_quoted_breaks,
				 RecordEnd *at, EndList *list, size_t place)
{
	bool has_long_lines = at->offset / LONG_LINE > at->lines;
	size_t next = has_long_lines ? 0 : list_ends_at_once(bounds, breaks, count, at, list, place);

	if (next > 0)
		return next;
	if (has_quoted_breaks)
		return pick_and_list_ends(bounds, breaks, count, true, at, list, place);
	return pick_and_list_ends(bounds, breaks, count, false, at, list, place);
}

KERNEL_INLINE size_t
index_stride(Index *index, KernelScan *scan, size_t count, bool has_crs, size_t place)
{
	const uint32_t offset = scan->at.offset;
	const size_t first = offset / CHUNK_SIZE;
	StrideMasks masks;
	bool is_ascii;
	bool has_quoted_breaks;
	Mask inside = scan->carries.inside;
	Mask last_crs;

	mark_both_ends(&scan->carries, count, &masks);
	if (!mark_bytes(&index->rules, index->text + offset, count, has_crs, &masks, &is_ascii))
		return 0;
	if (inside || holds_quotes(&masks, count)
			? !mark_bounds(index, first, count, has_crs, true, &inside, &masks, &has_quoted_breaks)
			: !mark_bounds(index, first, count, has_crs, false, &inside, &masks,
						   &has_quoted_breaks))
		return 0;

	last_crs = has_crs ? masks.crs[count] : 0;
	scan->carries =
		(Carries){.inside = inside,
				  .field_start = (masks.seps[count] | masks.lfs[count] | last_crs) >> 63,
				  .after_close = (masks.quotes[count] & ~inside) >> 63,
				  .after_cr = last_crs >> 63};
	place = list_stride_ends(index->bounds + first, masks.breaks + 1, count, has_quoted_breaks,
							 &scan->at, index->ends, place);
	if (is_ascii && offset <= index->ascii_len && scan->at.offset > index->ascii_len)
		index->ascii_len = scan->at.offset;
	return place;
}

/* Returns 0, with the scan as it was, if the bet is lost. */
static KERNEL_TARGET __attribute__((noinline)) size_t
index_expected_chunks(Index *index, KernelScan *scan, size_t count, size_t place)
{
	if (index->expects_cr || scan->carries.after_cr)
		return index_stride(index, scan, count, true, place);
	return index_stride(index, scan, count, false, place);
}
