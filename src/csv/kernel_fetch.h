/*
 * kernel_fetch.h
 *		Finds fields in the bitmap of their bounds, over the primitives of kernel_template.h.
 *
 * Windows are taken from where the search starts, not at chunk edges, so that it takes about as
 * many steps in every record and its branches are predicted.
 */

/* The offset of the bound that has n others between offset and itself. */
KERNEL_INLINE size_t
find_nth_bound(const Mask *bounds, size_t offset, int n)
{
	for (;; offset += WINDOW_BITS)
	{
		Mask window = bitmap_window(bounds, offset) & WINDOW_MASK;
		int count = __builtin_popcountll(window);

		if (n < count)
			return offset + nth_bit(window, n);
		n -= count;
	}
}

KERNEL_INLINE size_t
find_next_bound(const Mask *bounds, size_t offset)
{
	Mask window;

	while (CSV_UNLIKELY((window = bitmap_window(bounds, offset)) == 0))
		offset += WINDOW_BITS;
	return offset + __builtin_ctzll(window);
}

KERNEL_INLINE size_t
find_field(const Mask *bounds, Records records, size_t row, int field, size_t sep_len)
{
	int cursor_field = records.cursor_fields[row];

	if (cursor_field == field)
		return records.cursors[row];
	if (cursor_field < field)
		return find_nth_bound(bounds, records.cursors[row], field - cursor_field - 1) + sep_len;
	if (field == 0)
		return records.starts[row];
	return find_nth_bound(bounds, records.starts[row], field - 1) + sep_len;
}

KERNEL_INLINE CsvField
trim_field(const KernelRules *rules, const char *start, const char *end)
{
	bool is_quoted;

	while (rules->trim_leading && start < end && is_space_byte(*start))
		start++;
	is_quoted = rules->has_quote && start < end && *start == rules->quote;
	while ((is_quoted ? end[-1] != rules->quote
					  : rules->trim_trailing && start < end && is_space_byte(end[-1])))
		end--;
	return (CsvField){start + is_quoted, end - start - 2 * is_quoted, is_quoted * CSV_FIELD_QUOTED};
}

KERNEL_INLINE bool
may_hold_escaped(const Index *index, CsvField field)
{
	if (field.len > WINDOW_BITS)
		return field.flags & CSV_FIELD_QUOTED;
	return bitmap_window(index->escaped, field.text - index->text) & (((Mask) 1 << field.len) - 1);
}

/* For records that the kernel read. */
KERNEL_INLINE void
unescape_fields(Index *index, const uint16_t *row, const uint16_t *end, CsvField *out)
{
	for (; index->has_escaped && row < end; row++)
	{
		if (may_hold_escaped(index, out[*row]))
			out[*row] = unescape_field(index, out[*row]);
	}
}

/*
 * Fetches rows up to the first that the scalar splitter read, and returns that.  The loop calls
 * nothing, so that what it needs stays in registers.
 */
KERNEL_INLINE const uint16_t *
fetch_run(const Index *index, int field, int first, const uint16_t *row, const uint16_t *limit,
		  CsvField *out, bool is_plain)
{
	const Records records = records_from(index->records, first);
	const size_t sep_len = is_plain ? 1 : index->rules.sep_len;
	const char quote = index->rules.quote;
	const char *text = index->text;
	const Mask *bounds = index->bounds;
	const bool is_last = field == index->width - 1;

	for (; row < limit; row++)
	{
		const size_t record = *row;
		CsvField *found = &out[record];
		size_t start;
		size_t end;

		if (CSV_UNLIKELY(records.cursor_fields[record] < 0))
			break;
		start = find_field(bounds, records, record, field, sep_len);
		end = is_last ? records.ends[record] : find_next_bound(bounds, start);
		records.cursor_fields[record] = field + 1;
		records.cursors[record] = end + sep_len;

		if (is_plain)
		{
			size_t is_quoted = text[start] == quote;

			*found = (CsvField){text + start + is_quoted, end - start - 2 * is_quoted,
								is_quoted * CSV_FIELD_QUOTED};
		}
		else
			*found = trim_field(&index->rules, text + start, text + end);
	}
	return row;
}

static KERNEL_TARGET __attribute__((noinline)) const uint16_t *
fetch_plain_run(const Index *index, int field, int first, const uint16_t *row,
				const uint16_t *limit, CsvField *out)
{
	return fetch_run(index, field, first, row, limit, out, true);
}

static KERNEL_TARGET void
kernel_fetch(Index *index, int field, int first, const uint16_t *rows, int count, CsvField *out)
{
	const uint16_t *limit = rows + count;

	while (rows < limit)
	{
		const uint16_t *run = rows;

		rows = index->rules.is_plain ? fetch_plain_run(index, field, first, run, limit, out)
									 : fetch_run(index, field, first, run, limit, out, false);
		unescape_fields(index, run, rows, out);
		for (; rows < limit && index->records.cursor_fields[first + *rows] < 0; rows++)
			out[*rows] = csv_stored_field(index, first + *rows, field);
	}
}
