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

KERNEL_INLINE void
fetch_fields(Index *index, int field, Record *records, const uint16_t *rows, int count,
			 CsvField *out, bool is_plain, bool has_escaped)
{
	const KernelRules rules = index->rules;
	const size_t sep_len = is_plain ? 1 : rules.sep_len;
	const char *text = index->text;
	const Mask *bounds = index->bounds;

	for (int i = 0; i < count; i++)
	{
		size_t row = rows[i];
		Record *record = &records[row];
		CsvField found;
		size_t start;
		size_t end;

		if (CSV_UNLIKELY(record->cursor_field < 0))
		{
			out[row] = csv_stored_field(index, record, field);
			continue;
		}
		start = find_field(bounds, record, field, sep_len);
		end = find_next_bound(bounds, start);
		record->cursor_field = field + 1;
		record->cursor = end + sep_len;

		if (is_plain)
		{
			uint32_t is_quoted = text[start] == rules.quote;

			found = (CsvField){text + start + is_quoted, end - start - 2 * is_quoted,
							   is_quoted * CSV_FIELD_QUOTED};
		}
		else
			found = trim_field(&rules, text + start, text + end);
		out[row] = found;
		if (has_escaped && may_hold_escaped(index, found))
			out[row] = csv_unescape_field(index, found);
	}
}

static KERNEL_TARGET void
kernel_fetch(Index *index, int field, Record *records, const uint16_t *rows, int count,
			 CsvField *out)
{
	if (!index->rules.is_plain)
		fetch_fields(index, field, records, rows, count, out, false, index->has_escaped);
	else if (index->has_escaped)
		fetch_fields(index, field, records, rows, count, out, true, true);
	else
		fetch_fields(index, field, records, rows, count, out, true, false);
}
