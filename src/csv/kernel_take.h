/*
 * kernel_take.h
 *		Makes records of a stride's ends, a register of them at a time, over kernel_template.h.
 *
 * In the results of comparisons, a lane is all ones or zero.
 */

#define BYTE_ORDER_MARK_HEAD 0xBFBBEF

KERNEL_INLINE Halves
load_halves(const uint32_t *numbers)
{
	Halves halves;

	memcpy(&halves, numbers, sizeof(halves));
	return halves;
}

KERNEL_INLINE void
store_halves(void *numbers, Halves halves)
{
	memcpy(numbers, &halves, sizeof(halves));
}

/* Four bytes of text at each of the offsets.  A gather instruction is slower. */
KERNEL_INLINE Halves
load_texts(const char *text, const uint32_t *offsets)
{
	Halves texts = {0};

#pragma GCC unroll 16
	for (size_t i = 0; i < HALF_COUNT; i++)
		texts[i] = (uint32_t) load_word(text + offsets[i]);
	return texts;
}

/* The number of lanes before the first that is set. */
KERNEL_INLINE size_t
count_clear_lanes(Halves lanes)
{
	size_t even = __builtin_ctzll(top_bits((Words) lanes << 32) | (Mask) 1 << WORD_COUNT);
	size_t odd = __builtin_ctzll(top_bits((Words) lanes) | (Mask) 1 << WORD_COUNT);

	return even <= odd ? 2 * even : 2 * odd + 1;
}

/* Those that csv_starts_no_data has to see, going by their first four bytes and their sizes. */
KERNEL_INLINE Halves
may_hold_no_data(const Ordinary *ordinary, Halves heads, Halves lengths, Halves line_counts)
{
	Halves first_bytes = heads & 0xFF;
	Halves found = (Halves) (((heads & ordinary->header_mask) == ordinary->header_head) &
							 ((lengths == ordinary->header_len) | -(ordinary->header_len == 0) |
							  (line_counts != 1)));

	found |= (Halves) ((first_bytes == ordinary->comment) |
					   ((heads & 0xFFFFFF) == BYTE_ORDER_MARK_HEAD));
	if (ordinary->may_be_blank)
	{
		Halves spaces = (Halves) ((UnsignedLanes) heads <= ' ');

		found |= (Halves) ((spaces == UINT32_MAX) |
						   ((first_bytes <= ' ') & (lengths - 1 < sizeof(uint32_t) - 1)));
	}
	return found;
}

KERNEL_INLINE Halves
has_other_ending(const Ordinary *ordinary, Halves endings)
{
	Halves has_two = (Halves) ((endings & 0xFFFF) == ordinary->crlf);

	return (Halves) (((endings & 0xFF) | (has_two & 0x100)) != ordinary->ending);
}

/* A writer that doubles its line ends leaves one after each record.  Returns how many are left. */
KERNEL_INLINE int
drop_empty_lines(Records records, int count)
{
	int kept = 0;

	for (int i = 0; i < count; i++)
	{
		uint32_t start = records.starts[i];
		uint32_t end = records.ends[i];

		records.starts[kept] = records.cursors[kept] = start;
		records.ends[kept] = end;
		records.lines[kept] = records.lines[i];
		kept += end > start;
	}
	return kept;
}

KERNEL_INLINE bool
has_set_lane(Halves lanes)
{
	return top_bits((Words) lanes | (Words) lanes << 32) != 0;
}

KERNEL_INLINE Taken
take_groups(const Index *index, Ordinary ordinary, Proposals proposals, bool minds_endings)
{
	const char *text = index->text;
	const EndList *ends = index->ends;
	const Records records = records_from(index->records, proposals.record);
	const uint32_t first_line = proposals.line - ends->lines[proposals.first - 1];
	Halves is_first = {UINT32_MAX}; /* whose start is given, and has had its closer look */
	Halves dropped = {0};
	int taken = 0;

	for (size_t done = 0; taken == (int) done && taken < proposals.count; done += HALF_COUNT)
	{
		const size_t at = proposals.first + done;
		Halves offsets = load_halves(ends->offsets + at);
		Halves lines = load_halves(ends->lines + at - 1);
		Halves starts = load_halves(ends->offsets + at - 1) + 1;
		Halves heads = load_texts(text + 1 + minds_endings, ends->offsets + at - 1);
		Halves stops =
			(Halves) (load_halves(ends->fields + at) - load_halves(ends->fields + at - 1) !=
					  ordinary.width);

		if (minds_endings)
		{
			Halves endings = load_texts(text, ends->offsets + at - 1) & 0xFFFF;
			Halves has_two = (Halves) (endings == ordinary.crlf);

			starts -= has_two;
			heads = (heads & has_two) | ((heads << 8 | endings >> 8) & ~has_two);
			if (ordinary.ending != 0)
				stops |= has_other_ending(&ordinary, load_texts(text, ends->offsets + at));
		}
		starts = (starts & ~is_first) | (proposals.start & is_first);
		stops |= (Halves) (offsets - starts - ordinary.min_len >= ordinary.lengths);
		stops |= ~is_first & may_hold_no_data(&ordinary, heads, offsets - starts,
											  load_halves(ends->lines + at) - lines);
		if (ordinary.drops_fillers && CSV_UNLIKELY(has_set_lane(stops)))
		{
			Halves is_empty = (Halves) (offsets == starts) & ~is_first;

			stops &= ~is_empty;
			dropped |= is_empty;
		}

		store_halves(records.starts + done, starts);
		store_halves(records.ends + done, offsets);
		store_halves(records.lines + done, first_line + lines);
		store_halves(records.cursor_fields + done, (Halves){0});
		store_halves(records.cursors + done, starts);
		if (CSV_UNLIKELY(has_set_lane(stops)))
			taken += (int) count_clear_lanes(stops);
		else
			taken += HALF_COUNT;
		is_first = (Halves){0};
	}
	taken = taken < proposals.count ? taken : proposals.count;
	return (Taken){taken, has_set_lane(dropped) ? drop_empty_lines(records, taken) : taken};
}

static KERNEL_TARGET Taken
kernel_take(Index *index, const Ordinary *ordinary, Proposals proposals)
{
	if (index->may_have_cr || ordinary->ending != 0)
		return take_groups(index, *ordinary, proposals, true);
	return take_groups(index, *ordinary, proposals, false);
}
