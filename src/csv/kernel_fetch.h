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
find_field(const Mask *bounds, const Record *record, int field, size_t sep_len)
{
	if (record->cursor_field == field)
		return record->cursor;
	if (record->cursor_field < field)
		return find_nth_bound(bounds, record->cursor, field - record->cursor_field - 1) + sep_len;
	return field == 0 ? record->start : find_nth_bound(bounds, record->start, field - 1) + sep_len;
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
fetch_run(const Index *index, int field, Record *records, const uint16_t *row,
		  const uint16_t *limit, CsvField *out, bool is_plain)
{
	const size_t sep_len = is_plain ? 1 : index->rules.sep_len;
	const char quote = index->rules.quote;
	const char *text = index->text;
	const Mask *bounds = index->bounds;
	const bool is_last = field == index->width - 1;

	for (; row < limit; row++)
	{
		Record *record = &records[*row];
		CsvField *found = &out[*row];
		size_t start;
		size_t end;

		if (CSV_UNLIKELY(record->cursor_field < 0))
			break;
		start = find_field(bounds, record, field, sep_len);
		end = is_last ? record->end : find_next_bound(bounds, start);
		record->cursor_field = field + 1;
		record->cursor = end + sep_len;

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
fetch_plain_run(const Index *index, int field, Record *records, const uint16_t *row,
				const uint16_t *limit, CsvField *out)
{
	return fetch_run(index, field, records, row, limit, out, true);
}

static KERNEL_TARGET void
kernel_fetch(Index *index, int field, int first, const uint16_t *rows, int count, CsvField *out)
{
	Record *records = index->records + first;
	const uint16_t *limit = rows + count;

	while (rows < limit)
	{
		const uint16_t *run = rows;

		rows = index->rules.is_plain ? fetch_plain_run(index, field, records, run, limit, out)
									 : fetch_run(index, field, records, run, limit, out, false);
		unescape_fields(index, run, rows, out);
		for (; rows < limit && records[*rows].cursor_field < 0; rows++)
			out[*rows] = csv_stored_field(index, &records[*rows], field);
	}
}
