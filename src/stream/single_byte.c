/*
 * single_byte.c
 *		Encodings of one byte to a character, to UTF-8, through a table that iconv fills.
 *
 * Spreadsheets on Windows write these, and iconv itself takes ten times as long as the scan.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"

#include "stream/single_byte.h"

#define BLOCK_SIZE 16
#define MAX_CHARACTER_LEN 4
#define HIGH_BITS UINT64CONST(0x8080808080808080)

struct ByteTable
{
	char characters[256][MAX_CHARACTER_LEN];
	uint8 lengths[256]; /* 0 for an invalid byte */
};

/* False for a byte that starts a longer character, shifts a state, or waits for an accent. */
static bool
learn_byte(ByteTable *table, iconv_t converter, uint8 byte)
{
	ByteSpan input = {(char *) &byte, 1};
	ByteSpan room = {table->characters[byte], MAX_CHARACTER_LEN};

	if (iconv(converter, &input.next, &input.len, &room.next, &room.len) == (size_t) -1)
		return errno == EILSEQ && IS_HIGHBIT_SET(byte);
	table->lengths[byte] = MAX_CHARACTER_LEN - room.len;
	if (IS_HIGHBIT_SET(byte))
		return table->lengths[byte] > 0;
	return table->lengths[byte] == 1 && table->characters[byte][0] == (char) byte;
}

ByteTable *
byte_table_create(iconv_t converter)
{
	ByteTable *table = palloc0(sizeof(ByteTable));
	bool fits = true;

	for (size_t byte = 0; fits && byte < lengthof(table->lengths); byte++)
		fits = learn_byte(table, converter, byte);
	iconv(converter, NULL, NULL, NULL, NULL);
	if (fits)
		return table;
	pfree(table);
	return NULL;
}

/* How many of a block's first bytes are ASCII. */
static inline size_t
ascii_length(const uint8 *block)
{
	uint64 words[BLOCK_SIZE / sizeof(uint64)];
	bool is_late;

	memcpy(words, block, sizeof(words));
	if (((words[0] | words[1]) & HIGH_BITS) == 0)
		return BLOCK_SIZE;
	is_late = (words[0] & HIGH_BITS) == 0;
	return is_late * sizeof(uint64) +
		   pg_rightmost_one_pos64(words[is_late] & HIGH_BITS) / BITS_PER_BYTE;
}

void
byte_table_convert_valid(const ByteTable *table, ByteSpan *input, ByteSpan *room)
{
	const uint8 *in = (const uint8 *) input->next;
	char *out = room->next;
	size_t len = Min(input->len, room->len / MAX_CHARACTER_LEN);
	size_t taken = 0;
	size_t given = 0;
	bool is_valid = true;

	while (is_valid && taken + BLOCK_SIZE <= len)
	{
		size_t ascii_len = ascii_length(in + taken);

		memcpy(out + given, in + taken, BLOCK_SIZE);
		taken += ascii_len;
		given += ascii_len;
		for (; ascii_len < BLOCK_SIZE && taken < len && IS_HIGHBIT_SET(in[taken]); taken++)
		{
			is_valid = table->lengths[in[taken]] > 0;
			if (!is_valid)
				break;
			memcpy(out + given, table->characters[in[taken]], MAX_CHARACTER_LEN);
			given += table->lengths[in[taken]];
		}
	}
	span_advance(input, taken);
	span_advance(room, given);
}
