/*
 * kernel_scan.h
 *		Indexes text a chunk at a time, over the primitives of kernel_template.h.
 */

/* What one chunk holds, before and after its quotes are understood. */
typedef struct ChunkMasks
{
	Mask seps;   /* first bytes */
	Mask breaks; /* first bytes of line ends */
	Mask edges;  /* where a field may end */
	Mask starts; /* where a quote may open a field */
	Mask spaces;
	Mask quotes;
	Mask inside; /* from an opening quote up to its closing one */
	Mask escaped;
	Mask trouble;
} ChunkMasks;

/* The bytes after the marked ones. */
KERNEL_INLINE Mask
follow(Mask mask, Mask *carry)
{
	Mask after = mask << 1 | *carry;

	*carry = mask >> 63;
	return after;
}

/* Moves each mark past the spaces that it is on: an addition carries through a run of ones. */
KERNEL_INLINE Mask
pass_spaces(Mask marks, Mask spaces, Mask *carry)
{
	Mask sum;

	*carry |= __builtin_add_overflow(marks & spaces, spaces, &sum);
	return (sum | marks) & ~spaces;
}

/* The bytes that an escape applies to: the second, fourth and so on from each run's start. */
KERNEL_INLINE Mask
find_escaped(Mask escapes, Mask *carry)
{
	const Mask even = UINT64_C(0x5555555555555555);
	Mask free = escapes & ~*carry;
	Mask run_starts = free & ~(free << 1);
	Mask even_runs = free & ~(free + (run_starts & even));

	return follow((even_runs & even) | (free & ~even_runs & ~even), carry);
}

/* The first bytes of a longer separator's leftmost matches. */
KERNEL_INLINE Mask
find_long_seps(const KernelRules *rules, const char *text, Mask seps, Mask *carry)
{
	const Mask rest = ((Mask) 1 << rules->sep_len) - 2;
	Mask covered = 0;

	for (int i = 1; i < rules->sep_len; i++)
		seps &= chunk_equal(chunk_load(text + i), rules->sep[i]);
	seps &= ~*carry;
	for (int i = 1; i < rules->sep_len; i++)
		covered |= seps << i;

	if (seps & covered)
	{
		for (Mask left = seps; left != 0; left &= seps & (left - 1))
			seps &= ~(rest << __builtin_ctzll(left));
	}
	*carry = 0;
	for (int i = 1; i < rules->sep_len; i++)
		*carry |= seps >> (64 - i);
	return seps;
}

/* Finds the separators and line ends, as if there were no quotes.  Returns the LFs of CRLFs. */
KERNEL_INLINE Mask
find_edges(const KernelRules *rules, const char *text, Mask valid, bool is_plain, Carries *carries,
		   ChunkMasks *masks)
{
	Chunk chunk = chunk_load(text);
	Mask crs = chunk_equal(chunk, rules->cr) & valid;
	Mask lfs = chunk_equal(chunk, rules->lf) & valid;
	Mask crlfs;

	masks->seps = chunk_equal(chunk, rules->sep[0]) & valid;
	if (!is_plain)
	{
		crs &= rules->has_cr;
		if (rules->sep_len > 1)
			masks->seps = find_long_seps(rules, text, masks->seps, &carries->in_sep);
	}
	crlfs = lfs & follow(crs, &carries->after_cr);
	masks->breaks = (crs | lfs) ^ crlfs;
	masks->edges = masks->seps | crs | lfs;
	masks->spaces = 0;
	if (is_plain)
	{
		masks->starts = follow(masks->edges, &carries->field_start);
		return crlfs;
	}

	masks->starts = follow(crs | lfs, &carries->field_start) | masks->seps << rules->sep_len;
	carries->field_start |= masks->seps >> (64 - rules->sep_len);
	if (rules->trim_leading || rules->trim_trailing)
		masks->spaces = chunk_below(chunk, ' ' + 1) & ~chunk_below(chunk, 0) & ~masks->edges;
	if (rules->trim_leading)
		masks->starts = pass_spaces(masks->starts, masks->spaces, &carries->field_start);
	return crlfs;
}

/*
 * Pairs the quotes.  One that would open quotes within an unquoted field is text, and is taken out;
 * one that closes them before anything but a field's end is trouble.
 */
KERNEL_INLINE void
pair_quotes(const KernelRules *rules, bool is_plain, Carries *carries, ChunkMasks *masks)
{
	Mask closes;
	Mask after_close;
	Mask doubled;

	for (;;)
	{
		Mask texts;

		masks->inside = prefix_xor(masks->quotes) ^ carries->inside;
		closes = masks->quotes & ~masks->inside;
		after_close = closes << 1 | carries->after_close;
		texts = masks->quotes & masks->inside & ~(masks->starts | after_close);
		if (CSV_LIKELY(texts == 0))
			break;
		masks->quotes ^= texts & -texts;
	}
	carries->inside = -(masks->inside >> 63);
	carries->after_close = closes >> 63;

	doubled = after_close & masks->quotes & rules->doubles;
	after_close ^= doubled;
	if (!is_plain)
	{
		after_close |= carries->past_close;
		carries->past_close = 0;
		after_close = pass_spaces(after_close, masks->spaces, &carries->past_close);
	}
	masks->escaped = doubled;
	masks->trouble = after_close & ~masks->edges;
}

KERNEL_INLINE ChunkMasks
read_chunk(const KernelRules *rules, const char *text, Mask valid, bool is_plain, Carries *carries)
{
	Chunk chunk = chunk_load(text);
	ChunkMasks masks;
	Mask crlfs = find_edges(rules, text, valid, is_plain, carries, &masks);

	masks.quotes = chunk_equal(chunk, rules->quote) & valid;
	if (!is_plain)
		masks.quotes &= rules->has_quote;

	if (rules->has_escape && (chunk_has(chunk, rules->escape) || carries->escaped))
	{
		Mask escapes = chunk_equal(chunk, rules->escape) & valid;
		Mask escaped = find_escaped(escapes, &carries->escaped) & (escapes | masks.quotes);

		masks.quotes &= ~escaped;
		pair_quotes(rules, is_plain, carries, &masks);
		masks.escaped |= escaped & masks.inside;
		masks.trouble |= escapes & masks.inside & rules->escape_is_trouble;
	}
	else
		pair_quotes(rules, is_plain, carries, &masks);

	masks.escaped |= crlfs & masks.inside & rules->crlf_becomes_lf;
	masks.trouble |= masks.breaks & masks.inside & rules->break_is_trouble;
	return masks;
}

/* Whether a chunk has a record's end is a coin toss, so the first is written without asking. */
KERNEL_INLINE RecordEnd *
list_ends(const KernelScan *scan, Mask bounds, Mask breaks, Mask ends, RecordEnd *out)
{
	do
	{
		Mask through = ends ^ (ends - 1);

		out->offset = scan->offset + __builtin_ctzll(ends | (Mask) 1 << 63);
		out->fields = scan->fields + __builtin_popcountll(bounds & through);
		out->lines = scan->lines + __builtin_popcountll(breaks & through);
		out += ends != 0;
		ends &= ends - 1;
	} while (ends != 0);
	return out;
}

/* What a stride works on, in locals that no store to the index can alias. */
typedef struct Stride
{
	KernelRules rules;
	KernelScan scan;
	const char *text;
	Mask *bounds;
	Mask *escaped;
	Mask any_escaped;
	RecordEnd *out;
} Stride;

/* Indexes the valid bytes of the chunk at the scan's offset.  False if it met trouble. */
KERNEL_INLINE bool
index_chunk(Stride *stride, Mask valid, bool is_plain)
{
	KernelScan *scan = &stride->scan;
	ChunkMasks masks =
		read_chunk(&stride->rules, stride->text + scan->offset, valid, is_plain, &scan->carries);
	Mask bounds = (masks.seps | masks.breaks) & ~masks.inside;
	Mask ends = masks.breaks & ~masks.inside;
	Mask *bounds_word = &stride->bounds[scan->offset / CHUNK_SIZE];
	Mask *escaped_word = &stride->escaped[scan->offset / CHUNK_SIZE];

	/* Bytes before the valid ones belong to records that are already indexed. */
	*bounds_word = little_endian((little_endian(*bounds_word) & ~valid) | bounds);
	*escaped_word = little_endian((little_endian(*escaped_word) & ~valid) | masks.escaped);
	stride->any_escaped |= masks.escaped;

	if (CSV_UNLIKELY(masks.trouble))
	{
		ends &= (masks.trouble & -masks.trouble) - 1;
		stride->out = list_ends(scan, bounds, masks.breaks, ends, stride->out);
		scan->met_trouble = true;
		return false;
	}
	stride->out = list_ends(scan, bounds, masks.breaks, ends, stride->out);
	scan->fields += __builtin_popcountll(bounds);
	scan->lines += __builtin_popcountll(masks.breaks);
	scan->offset += CHUNK_SIZE;
	return true;
}

/* Indexes the part of a chunk that lies between the scan's offset and limit. */
KERNEL_INLINE bool
index_partial_chunk(Stride *stride, uint32_t limit)
{
	Mask valid = ~(Mask) 0 << (stride->scan.offset % CHUNK_SIZE);

	stride->scan.offset -= stride->scan.offset % CHUNK_SIZE;
	if (limit - stride->scan.offset < CHUNK_SIZE)
		valid &= ((Mask) 1 << (limit % CHUNK_SIZE)) - 1;
	return index_chunk(stride, valid, false);
}

KERNEL_INLINE int
scan_stride(Index *index, KernelScan *scan, uint32_t limit, RecordEnd *ends, bool is_plain)
{
	Stride stride = {index->rules, *scan, index->text, index->bounds, index->escaped, 0, ends};
	bool is_regular = true;

	if (stride.scan.offset % CHUNK_SIZE != 0)
		is_regular = index_partial_chunk(&stride, limit);
	while (is_regular && stride.scan.offset + CHUNK_SIZE <= limit)
		is_regular = index_chunk(&stride, ~(Mask) 0, is_plain);
	if (is_regular && stride.scan.offset < limit)
		index_partial_chunk(&stride, limit);

	*scan = stride.scan;
	index->has_escaped |= stride.any_escaped != 0;
	return stride.out - ends;
}

static KERNEL_TARGET int
kernel_scan(Index *index, KernelScan *scan, uint32_t limit, RecordEnd *ends)
{
	return index->rules.is_plain ? scan_stride(index, scan, limit, ends, true)
								 : scan_stride(index, scan, limit, ends, false);
}
