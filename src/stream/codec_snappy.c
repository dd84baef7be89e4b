/*
 * codec_snappy.c
 *		Snappy in its three framings: Hadoop's, its own, and that of the Java library xerial.
 *
 * The last two open with a header, which as a Hadoop length would mean a block of over 2 GB.
 */
#include "postgres.h"

#include <snappy-c.h>

#include "port/pg_bswap.h"
#include "port/pg_crc32c.h"

#include "stream/chunks.h"

/* In Snappy's own framing, a word is a chunk's type and then its length, little-endian. */
#define FRAMED_FIRST_WORD 0xFF060000
#define FRAMED_NAME "sNaPpY"
#define FRAMED_COMPRESSED 0x00
#define FRAMED_STORED 0x01
#define FRAMED_FIRST_SKIPPABLE 0x80
#define FRAMED_MAX_CONTENT 65536
#define FRAMED_CHECKSUM_DELTA 0xA282EAD8

/* In xerial's, a word is a chunk's length.  The header is "\x82SNAPPY\0" and two versions. */
#define XERIAL_FIRST_WORD 0x82534E41
#define XERIAL_NAME_REST "PPY"
#define XERIAL_HEADER_REST 12

/* Three bytes stand for at most 64. */
#define MAX_EXPANSION 22

typedef struct Snappy
{
	Chunks chunks;
	Framing framing; /* NULL until the file's first word */
} Snappy;

static StepResult
decompress(const char *chunk, size_t size, ByteSpan *content)
{
	return snappy_uncompress(chunk, size, content->next, &content->len) == SNAPPY_OK ? STEP_MORE
																					 : STEP_DAMAGED;
}

static StepResult
copy_stored(const char *chunk, size_t size, ByteSpan *content)
{
	if (size > content->len)
		return STEP_DAMAGED;
	memcpy(content->next, chunk, size);
	content->len = size;
	return STEP_MORE;
}

/* The chunk opens with its content's CRC-32C, rotated and shifted. */
static StepResult
decode_checked(const char *chunk, size_t size, ByteSpan *content, ChunkDecoder decode)
{
	uint32 given;
	pg_crc32c crc;

	if (size < sizeof(given) ||
		decode(chunk + sizeof(given), size - sizeof(given), content) != STEP_MORE)
		return STEP_DAMAGED;
	memcpy(&given, chunk, sizeof(given));
	INIT_CRC32C(crc);
	COMP_CRC32C(crc, content->next, content->len);
	FIN_CRC32C(crc);
	return pg_bswap32(pg_ntoh32(given)) == (crc >> 15 | crc << 17) + FRAMED_CHECKSUM_DELTA
			   ? STEP_MORE
			   : STEP_BAD_CHECKSUM;
}

static StepResult
decompress_checked(const char *chunk, size_t size, ByteSpan *content)
{
	return decode_checked(chunk, size, content, decompress);
}

static StepResult
copy_checked(const char *chunk, size_t size, ByteSpan *content)
{
	return decode_checked(chunk, size, content, copy_stored);
}

static StepResult
skip(const char *chunk, size_t size, ByteSpan *content)
{
	return STEP_MORE;
}

static StepResult
check_framed_name(const char *chunk, size_t size, ByteSpan *content)
{
	return memcmp(chunk, FRAMED_NAME, size) == 0 ? STEP_MORE : STEP_DAMAGED;
}

static StepResult
check_xerial_name(const char *chunk, size_t size, ByteSpan *content)
{
	return memcmp(chunk, XERIAL_NAME_REST, sizeof(XERIAL_NAME_REST)) == 0 ? STEP_MORE
																		  : STEP_DAMAGED;
}

static StepResult
take_framed_word(Decoder *decoder, uint32 word)
{
	uint32 type = word >> 24;
	size_t size = pg_bswap32(word) >> 8;

	if (word == FRAMED_FIRST_WORD)
		return chunks_expect(decoder, size, 0, check_framed_name);
	if (type == FRAMED_COMPRESSED)
		return chunks_expect(decoder, size, FRAMED_MAX_CONTENT, decompress_checked);
	if (type == FRAMED_STORED)
		return chunks_expect(decoder, size, FRAMED_MAX_CONTENT, copy_checked);
	return type >= FRAMED_FIRST_SKIPPABLE ? chunks_expect(decoder, size, 0, skip) : STEP_DAMAGED;
}

static StepResult
take_xerial_word(Decoder *decoder, uint32 word)
{
	if (word == XERIAL_FIRST_WORD)
		return chunks_expect(decoder, XERIAL_HEADER_REST, 0, check_xerial_name);
	return chunks_expect(decoder, word, (size_t) word * MAX_EXPANSION, decompress);
}

static StepResult
take_hadoop_word(Decoder *decoder, uint32 word)
{
	return chunks_take_hadoop_word(decoder, word, decompress);
}

static StepResult
take_word(Decoder *decoder, uint32 word)
{
	Snappy *snappy = decoder->state;

	if (snappy->framing == NULL)
		snappy->framing = word == FRAMED_FIRST_WORD   ? take_framed_word
						  : word == XERIAL_FIRST_WORD ? take_xerial_word
													  : take_hadoop_word;
	return snappy->framing(decoder, word);
}

static StepResult
snappy_step(Decoder *decoder, ByteSpan *output)
{
	return chunks_step(decoder, output, take_word);
}

const Codec snappy_codec = {"snappy", sizeof(Snappy), snappy_step, NULL};
