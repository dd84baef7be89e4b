/*
 * utf16.c
 *		Valid UTF-16 to UTF-8, many times as fast as iconv does it.
 *
 * Windows programs write tables in it, and most of what they hold is ASCII, which only has to be
 * narrowed.  The compiler does that for a block of units at once.
 */
#include "postgres.h"

#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include "stream/utf16.h"

#define BLOCK_UNITS 16

typedef uint16 Units __attribute__((vector_size(2 * BLOCK_UNITS)));
typedef uint8 Bytes __attribute__((vector_size(BLOCK_UNITS)));

static inline UChar32
unit_at(const uint8 *bytes, bool is_big_endian)
{
	return bytes[!is_big_endian] << 8 | bytes[is_big_endian];
}

/* False unless the block is all ASCII. */
static pg_attribute_always_inline bool
narrow_block(const uint8 *in, bool is_big_endian, uint8 *out)
{
	static const uint16 one = 1;
	int shift = unit_at((const uint8 *) &one, is_big_endian) == 1 ? 0 : 8;
	uint64 words[sizeof(Units) / sizeof(uint64)];
	uint64 bits = 0;
	Units units;
	Bytes bytes;

	memcpy(&units, in, sizeof(units));
	bytes = __builtin_convertvector(units >> shift, Bytes);
	memcpy(out, &bytes, sizeof(bytes));

	memcpy(words, in, sizeof(words));
	for (size_t i = 0; i < lengthof(words); i++)
		bits |= words[i];
	return (bits & ~(UINT64CONST(0x007F007F007F007F) << shift)) == 0;
}

static pg_attribute_always_inline void
convert_blocks(ByteSpan *input, bool is_big_endian, ByteSpan *room)
{
	const uint8 *in = (const uint8 *) input->next;
	uint8 *out = (uint8 *) room->next;
	size_t len = Min(input->len, room->len / 2);
	size_t taken = 0;
	size_t given = 0;
	bool is_valid = true;

	/* A pair of surrogates may reach one unit past its block. */
	while (is_valid && taken + sizeof(Units) + sizeof(uint16) <= len)
	{
		size_t block_end = taken + sizeof(Units);

		if (narrow_block(in + taken, is_big_endian, out + given))
		{
			taken = block_end;
			given += BLOCK_UNITS;
			continue;
		}
		while (taken < block_end)
		{
			UChar32 code = unit_at(in + taken, is_big_endian);

			if (unlikely(U16_IS_SURROGATE(code)))
			{
				UChar32 trail = unit_at(in + taken + sizeof(uint16), is_big_endian);

				is_valid = U16_IS_LEAD(code) && U16_IS_TRAIL(trail);
				if (!is_valid)
					break;
				code = U16_GET_SUPPLEMENTARY(code, trail);
			}
			taken += U16_LENGTH(code) * sizeof(uint16);
			U8_APPEND_UNSAFE(out, given, code);
		}
	}
	span_advance(input, taken);
	span_advance(room, given);
}

void
utf16_convert_valid(ByteSpan *input, bool is_big_endian, ByteSpan *room)
{
	if (is_big_endian)
		convert_blocks(input, true, room);
	else
		convert_blocks(input, false, room);
}
