/*
 * kernel_utf8.h
 *		Validates UTF-8 a chunk at a time, over the primitives of kernel_template.h.
 */

/* The bytes of 0x80 and above that are at least that.  Signed, they are the negative ones. */
KERNEL_INLINE Mask
high_from(Chunk chunk, Mask high, uint8_t byte)
{
	return high & ~chunk_below(chunk, (int8_t) byte);
}

/*
 * Second bytes that make a character overlong, a surrogate or too large: those below bound after
 * low_lead, and those from it up after high_lead.
 */
KERNEL_INLINE Mask
find_bad_seconds(const char *text, uint8_t low_lead, uint8_t high_lead, uint8_t bound)
{
	Chunk chunk = chunk_load(text);
	Mask next_is_low = chunk_below(chunk_load(text + 1), (int8_t) bound);

	return (chunk_equal(chunk, (char) low_lead) & next_is_low) |
		   (chunk_equal(chunk, (char) high_lead) & ~next_is_low);
}

/* *due marks the bytes that must continue a character of the chunk before, and then of this one. */
KERNEL_INLINE bool
is_valid_chunk(const char *text, Mask *due)
{
	Chunk chunk = chunk_load(text);
	Mask high = chunk_below(chunk, 0);
	Mask leads = high_from(chunk, high, 0xC2);
	Mask leads3 = high_from(chunk, high, 0xE0);
	Mask expected = *due | leads << 1;
	Mask bad = 0;

	*due = leads >> 63;
	if (leads3)
	{
		Mask leads4 = high_from(chunk, high, 0xF0);

		expected |= leads3 << 2 | leads4 << 3;
		*due |= leads3 >> 62 | leads4 >> 61;
		bad = find_bad_seconds(text, 0xE0, 0xED, 0xA0);
		if (leads4)
			bad |= find_bad_seconds(text, 0xF0, 0xF4, 0x90) | high_from(chunk, high, 0xF5);
	}
	bad |= (expected ^ chunk_below(chunk, (int8_t) 0xC0)) | (high & ~(leads | expected));
	return bad == 0 && !chunk_has(chunk, 0);
}

static KERNEL_TARGET size_t
kernel_skip_valid(const char *text, size_t len, bool *is_ascii)
{
	size_t offset = 0;
	Mask due = 0;

	for (; offset + CHUNK_SIZE <= len; offset += CHUNK_SIZE)
	{
		if (CSV_LIKELY(due == 0 && chunk_is_ascii_text(chunk_load(text + offset))))
			continue;
		*is_ascii = false;
		if (!is_valid_chunk(text + offset, &due))
			break;
	}

	/* The last character may go on into the chunk that is left. */
	while (offset > 0 && ((uint8_t) text[--offset] & 0xC0) == 0x80)
		;
	return offset;
}
