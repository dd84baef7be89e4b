/*
 * text_words.h
 *		Reads padded text eight bytes at a time.
 */
#ifndef QUERY_TEXT_WORDS_H
#define QUERY_TEXT_WORDS_H

#include "port/pg_bswap.h"

/* The first eight bytes, in memory order, with zeros in place of any from len on. */
static inline uint64
load_text_word(const char *text, size_t len)
{
	static const uint8 masks[2 * sizeof(uint64)] = {255, 255, 255, 255, 255, 255, 255, 255};
	uint64 word;
	uint64 mask;

	memcpy(&word, text, sizeof(word));
	memcpy(&mask, masks + sizeof(mask) - Min(len, sizeof(mask)), sizeof(mask));
	return word & mask;
}

/* Where two texts' prefixes differ, they are ordered as the texts' bytes are. */
static inline uint64
text_prefix(const char *text, size_t len)
{
	return pg_ntoh64(load_text_word(text, len));
}

#endif
