/*
 * text_words.h
 *		Reads padded text eight bytes at a time.
 */
#ifndef QUERY_TEXT_WORDS_H
#define QUERY_TEXT_WORDS_H

#include "port/pg_bitutils.h"
#include "port/pg_bswap.h"

#include "csv/splitter.h"

/*
 * As Min, but hidden from the compiler.  Knowing what a mask is at the limit, that would branch on a
 * text's length, which the processor cannot guess.
 */
static inline size_t
length_up_to(size_t len, size_t limit)
{
	len = Min(len, limit);
	__asm__("" : "+r"(len));
	return len;
}

/* The first eight bytes, in memory order, with zeros in place of any from len on. */
static inline uint64
load_text_word(const char *text, size_t len)
{
	static const uint8 masks[2 * sizeof(uint64)] = {255, 255, 255, 255, 255, 255, 255, 255};

	return load_word(text) & load_word(masks + sizeof(uint64) - length_up_to(len, sizeof(uint64)));
}

/* Two words of a text, which are all of most codes and names, with zeros after its end. */
typedef uint64 TextHead __attribute__((vector_size(16)));

static inline TextHead
text_head(CsvField text)
{
	static const uint64 masks[4] = {PG_UINT64_MAX, PG_UINT64_MAX};
	TextHead head;
	TextHead mask;

	memcpy(&head, text.text, sizeof(head));
	memcpy(&mask, (const char *) masks + sizeof(mask) - length_up_to(text.len, sizeof(mask)),
		   sizeof(mask));
	return head & mask;
}

/* Whether the lengths and the heads are equal.  It does not branch. */
static inline bool
texts_start_alike(CsvField left, CsvField right)
{
	TextHead difference = text_head(left) ^ text_head(right);

	return (difference[0] | difference[1] | (left.len ^ right.len)) == 0;
}

/* Where two texts' prefixes differ, they are ordered as the texts' bytes are. */
static inline uint64
text_prefix(const char *text, size_t len)
{
	return pg_ntoh64(load_text_word(text, len));
}

/* Without the spaces at its end, which mean nothing in a char(n). */
static inline CsvField
text_without_fill(CsvField text)
{
	const uint64 spaces = UINT64CONST(0x2020202020202020);

	while (text.len > 0)
	{
		/* The padding before the text allows this.  Swapped, the last byte is the lowest. */
		uint64 word = pg_ntoh64(load_word(text.text + text.len - sizeof(uint64))) ^ spaces;
		uint32 count = word == 0 ? sizeof(word) : pg_rightmost_one_pos64(word) / BITS_PER_BYTE;

		text.len -= Min(count, text.len);
		if (word != 0)
			break;
	}
	return text;
}

#endif
