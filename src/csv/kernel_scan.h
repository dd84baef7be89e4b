/*
 * kernel_scan.h
 *		Indexes text a chunk at a time, over the primitives of kernel_template.h.
 */

/* What a stretch of text may need.  Always a constant, so that each loop has only its own work. */
typedef enum Needs
{
	NEEDS_LITTLE, /* plain rules, and neither a CR nor an escape in the text */
	NEEDS_CR,
	NEEDS_ESCAPES,
	NEEDS_ALL
} Needs;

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
find_edges(const KernelRules *rules, const char *text, Mask valid, Needs needs, Carries *carries,
		   ChunkMasks *masks)
{
	Chunk chunk = chunk_load(text);
	Mask crs = needs >= NEEDS_CR ? chunk_equal(chunk, rules->cr) & valid : 0;
	Mask lfs = chunk_equal(chunk, rules->lf) & valid;
	Mask crlfs;

	masks->seps = chunk_equal(chunk, rules->sep[0]) & valid;
	if (needs == NEEDS_ALL)
	{
		crs &= rules->has_cr;
		if (rules->sep_len > 1)
			masks->seps = find_long_seps(rules, text, masks->seps, &carries->in_sep);
	}
	crlfs = needs >= NEEDS_CR ? lfs & follow(crs, &carries->after_cr) : 0;
	masks->breaks = (crs | lfs) ^ crlfs;
	masks->edges = masks->seps | crs | lfs;
	masks->spaces = 0;
	if (needs < NEEDS_ALL)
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
pair_quotes(const KernelRules *rules, const char *text, Needs needs, Carries *carries,
			ChunkMasks *masks)
{
	Mask closes;
	Mask after_close;
	Mask doubled;
	Mask doubtful = 0;

	if (CSV_LIKELY((masks->quotes | carries->after_close) == 0) &&
		(needs < NEEDS_ALL || carries->past_close == 0))
	{
		masks->inside = carries->inside;
		masks->escaped = masks->trouble = 0;
		return;
	}
	for (;;)
	{
		Mask texts;

		masks->inside = prefix_xor(masks->quotes) ^ carries->inside;
		closes = masks->quotes & ~masks->inside;
		after_close = closes << 1 | carries->after_close;
		texts = masks->quotes & masks->inside & ~(masks->starts | after_close);
		if (CSV_LIKELY(texts == 0))
			break;
		texts &= -texts;
		masks->quotes ^= texts;
		doubtful |=
			texts & (rules->bare_quote_is_trouble |
					 (text[__builtin_ctzll(texts) - 1] == '=' ? rules->formula_is_trouble : 0));
	}
	carries->inside = -(masks->inside >> 63);
	carries->after_close = closes >> 63;

	doubled = after_close & masks->quotes & rules->doubles;
	after_close ^= doubled;
	if (needs == NEEDS_ALL)
	{
		after_close |= carries->past_close;
		carries->past_close = 0;
		after_close = pass_spaces(after_close, masks->spaces, &carries->past_close);
	}
	masks->escaped = doubled;
	masks->trouble = (after_close & ~masks->edges) | doubtful;
}

KERNEL_INLINE ChunkMasks
read_chunk(const KernelRules *rules, const char *text, Mask valid, Needs needs, Carries *carries)
{
	Chunk chunk = chunk_load(text);
	ChunkMasks masks;
	Mask crlfs = find_edges(rules, text, valid, needs, carries, &masks);

	masks.quotes = chunk_equal(chunk, rules->quote) & valid;
	if (needs == NEEDS_ALL)
		masks.quotes &= rules->has_quote;

	if (needs >= NEEDS_ESCAPES && rules->has_escape &&
		(chunk_has(chunk, rules->escape) || carries->escaped))
	{
		Mask escapes = chunk_equal(chunk, rules->escape) & valid;
		Mask escaped = find_escaped(escapes, &carries->escaped) & (escapes | masks.quotes);

		masks.quotes &= ~escaped;
		pair_quotes(rules, text, needs, carries, &masks);
		masks.escaped |= escaped & masks.inside;
		masks.trouble |=
			escapes & (masks.inside | rules->bare_escape_is_trouble) & rules->escape_is_trouble;
	}
	else
		pair_quotes(rules, text, needs, carries, &masks);

	masks.escaped |= crlfs & masks.inside & rules->crlf_becomes_lf;
	masks.trouble |= masks.breaks & masks.inside & rules->break_is_trouble;
	return masks;
}

/*
 * Indexes the valid bytes of so many chunks, or stops at trouble.  What it needs is in locals,
 * which its stores cannot alias.
 */
KERNEL_INLINE size_t
index_chunks(Index *index, KernelScan *scan, size_t count, Mask valid, size_t place, Needs needs)
{
	const KernelRules rules = index->rules;
	const char *text = index->text;
	Mask *word = index->bounds + scan->at.offset / CHUNK_SIZE;
	Mask *const limit = word + count;
	const ptrdiff_t to_escaped = index->escaped - index->bounds;
	EndList *list = index->ends;
	Carries carries = scan->carries;
	RecordEnd at = scan->at;
	Mask any_escaped = 0;

	for (; word < limit; word++, at.offset += CHUNK_SIZE)
	{
		ChunkMasks masks = read_chunk(&rules, text + at.offset, valid, needs, &carries);
		Mask bounds = (masks.seps | masks.breaks) & ~masks.inside;
		Mask ends = masks.breaks & ~masks.inside;

		/* Bytes before the valid ones belong to records that are already indexed. */
		word[0] = (word[0] & ~valid) | bounds;
		word[to_escaped] = (word[to_escaped] & ~valid) | masks.escaped;
		any_escaped |= masks.escaped;
		if (CSV_UNLIKELY(masks.trouble))
		{
			index->has_escaped |= any_escaped != 0;
			scan->met_trouble = true;
			return list_ends(list, place, at, ends & ((masks.trouble & -masks.trouble) - 1), bounds,
							 masks.breaks);
		}
		place = list_ends(list, place, at, ends, bounds, masks.breaks);
		at.fields += __builtin_popcountll(bounds);
		at.lines += __builtin_popcountll(masks.breaks);
	}
	index->has_escaped |= any_escaped != 0;
	scan->at = at;
	scan->carries = carries;
	return place;
}

static KERNEL_TARGET __attribute__((noinline)) size_t
index_partial_chunk(Index *index, KernelScan *scan, uint32_t limit, size_t place)
{
	Mask valid = ALL_BITS << scan->at.offset % CHUNK_SIZE;

	scan->at.offset -= scan->at.offset % CHUNK_SIZE;
	if (limit - scan->at.offset < CHUNK_SIZE)
		valid &= ~(ALL_BITS << limit % CHUNK_SIZE);
	index->may_have_cr |= chunk_has(chunk_load(index->text + scan->at.offset), index->rules.cr);
	return index_chunks(index, scan, 1, valid, place, NEEDS_ALL);
}

static KERNEL_TARGET __attribute__((noinline)) size_t
index_whole_chunks(Index *index, KernelScan *scan, size_t count, size_t place)
{
	const KernelRules *rules = &index->rules;
	const char *text = index->text + scan->at.offset;
	size_t len = count * CHUNK_SIZE;

	index->may_have_cr |= !rules->is_plain || index->expects_cr;
	if (!rules->is_plain)
		return index_chunks(index, scan, count, ALL_BITS, place, NEEDS_ALL);
	if (!index->was_surprised && !scan->carries.escaped)
	{
		size_t next = index_expected_chunks(index, scan, count, place);

		if (next > 0)
			return next;
		index->was_surprised = true;
	}
	index->expects_cr = scan->carries.after_cr || memchr(text, rules->cr, len) != NULL;
	index->may_have_cr |= index->expects_cr;
	if (rules->has_escape && (scan->carries.escaped || memchr(text, rules->escape, len) != NULL))
		return index_chunks(index, scan, count, ALL_BITS, place, NEEDS_ESCAPES);
	if (index->expects_cr)
		return index_chunks(index, scan, count, ALL_BITS, place, NEEDS_CR);
	return index_chunks(index, scan, count, ALL_BITS, place, NEEDS_LITTLE);
}

static KERNEL_TARGET int
kernel_scan(Index *index, KernelScan *scan, uint32_t limit)
{
	size_t place = 1;

	if (scan->at.offset % CHUNK_SIZE != 0)
		place = index_partial_chunk(index, scan, limit, place);
	if (!scan->met_trouble && scan->at.offset + CHUNK_SIZE <= limit)
		place = index_whole_chunks(index, scan, (limit - scan->at.offset) / CHUNK_SIZE, place);
	if (!scan->met_trouble && scan->at.offset < limit)
		place = index_partial_chunk(index, scan, limit, place);

	/* kernel_take reads the text at these offsets too. */
	memset(index->ends->offsets + place, 0, LIST_SLACK * sizeof(uint32_t));
	return (int) place - 1;
}
