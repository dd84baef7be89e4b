/*
 * codec_blocks.c
 *		lz4 and snappy as Hadoop frames them, and lz4's own frames.
 *
 * A Hadoop block, our member, is the length of its content and then chunks until that is made up.
 * A chunk is its own length and then raw lz4 or snappy.  Lengths are four bytes, big-endian.
 */
#include "postgres.h"

#include <lz4.h>
#include <lz4frame.h>
#include <snappy-c.h>

#include "port/pg_bswap.h"

#include "stream/codec.h"

/* Before and after decompression.  Hadoop's default is 256 kB. */
#define MAX_CHUNK_SIZE ((size_t) 16 * 1024 * 1024)

/* As a Hadoop length.  A block would have to be 69 MB or more to start with it. */
#define LZ4_FRAME_MAGIC 0x04224D18

typedef enum BlockPart
{
	PART_BLOCK_LENGTH,
	PART_CHUNK_LENGTH,
	PART_CHUNK,
	PART_CONTENT
} BlockPart;

typedef struct Scratch
{
	char *data;
	size_t size;
} Scratch;

typedef struct Blocks
{
	BlockPart expected;
	size_t block_left; /* of the block's content, yet to be decompressed */
	size_t chunk_size;
	Scratch part; /* for a part that straddles two inputs */
	size_t part_len;
	Scratch overflow;  /* for content that might not fit the caller's room */
	ByteSpan content;  /* what is left of that */
	LZ4F_dctx *frames; /* set once the file has shown that it is in lz4's own format */
} Blocks;

/* Returns the content's length, or -1 if the chunk is damaged or its content exceeds the room. */
typedef int64 (*ChunkDecoder)(const char *chunk, size_t size, char *content, size_t room);

static char *
reserve(Decoder *decoder, Scratch *scratch, size_t size)
{
	if (size > scratch->size)
	{
		size_t new_size = Min(size + size / 4, MAX_CHUNK_SIZE);
		char *data = MemoryContextAlloc(decoder->context, new_size);

		if (scratch->data != NULL)
			pfree(scratch->data);
		*scratch = (Scratch){data, new_size};
	}
	return scratch->data;
}

/* The next size bytes of input, in one piece; NULL until all have come. */
static const char *
gather(Decoder *decoder, size_t size)
{
	Blocks *blocks = decoder->state;
	const char *start = decoder->input.next;
	size_t count = Min(size - blocks->part_len, decoder->input.len);

	span_advance(&decoder->input, count);
	if (count == size)
		return start;
	memcpy(reserve(decoder, &blocks->part, size) + blocks->part_len, start, count);
	blocks->part_len += count;
	if (blocks->part_len < size)
		return NULL;
	blocks->part_len = 0;
	return blocks->part.data;
}

static bool
gather_length(Decoder *decoder, size_t *length)
{
	uint32 big_endian;
	const char *bytes = gather(decoder, sizeof(big_endian));

	if (bytes == NULL)
		return false;
	memcpy(&big_endian, bytes, sizeof(big_endian));
	*length = pg_ntoh32(big_endian);
	return true;
}

static StepResult
finish_part(Blocks *blocks)
{
	blocks->expected = blocks->block_left > 0 ? PART_CHUNK_LENGTH : PART_BLOCK_LENGTH;
	return blocks->block_left > 0 ? STEP_MORE : STEP_MEMBER_END;
}

static StepResult
give_content(Blocks *blocks, ByteSpan *output)
{
	size_t count = Min(blocks->content.len, output->len);

	memcpy(output->next, blocks->content.next, count);
	span_advance(&blocks->content, count);
	span_advance(output, count);
	blocks->expected = PART_CONTENT;
	return blocks->content.len > 0 ? STEP_MORE : finish_part(blocks);
}

static StepResult
take_chunk(Decoder *decoder, ByteSpan *output, ChunkDecoder decode)
{
	Blocks *blocks = decoder->state;
	const char *chunk = gather(decoder, blocks->chunk_size);

	if (chunk == NULL)
		return STEP_MORE;

	size_t room = Min(blocks->block_left, MAX_CHUNK_SIZE);
	bool fits = room <= output->len;
	char *content = fits ? output->next : reserve(decoder, &blocks->overflow, room);
	int64 len = decode(chunk, blocks->chunk_size, content, room);

	if (len <= 0)
		return STEP_DAMAGED;
	blocks->block_left -= len;
	if (fits)
	{
		span_advance(output, len);
		return finish_part(blocks);
	}
	blocks->content = (ByteSpan){content, len};
	return give_content(blocks, output);
}

static StepResult
hadoop_step(Decoder *decoder, ByteSpan *output, ChunkDecoder decode)
{
	Blocks *blocks = decoder->state;

	switch (blocks->expected)
	{
		case PART_BLOCK_LENGTH:
			return gather_length(decoder, &blocks->block_left) ? finish_part(blocks) : STEP_MORE;
		case PART_CHUNK_LENGTH:
			if (!gather_length(decoder, &blocks->chunk_size))
				return STEP_MORE;
			blocks->expected = PART_CHUNK;
			return blocks->chunk_size == 0 || blocks->chunk_size > MAX_CHUNK_SIZE ? STEP_DAMAGED
																				  : STEP_MORE;
		case PART_CHUNK:
			return take_chunk(decoder, output, decode);
		default:
			return give_content(blocks, output);
	}
}

static int64
snappy_chunk(const char *chunk, size_t size, char *content, size_t room)
{
	return snappy_uncompress(chunk, size, content, &room) == SNAPPY_OK ? (int64) room : -1;
}

static StepResult
snappy_step(Decoder *decoder, ByteSpan *output)
{
	return hadoop_step(decoder, output, snappy_chunk);
}

static int64
lz4_chunk(const char *chunk, size_t size, char *content, size_t room)
{
	return LZ4_decompress_safe(chunk, content, size, room);
}

static StepResult
lz4_step(Decoder *decoder, ByteSpan *output)
{
	Blocks *blocks = decoder->state;
	const uint32 magic = pg_hton32(LZ4_FRAME_MAGIC);

	if (decoder->starts_member && !decoder->has_whole_member &&
		decoder->input.len >= sizeof(magic) &&
		memcmp(decoder->input.next, &magic, sizeof(magic)) == 0)
		codec_check_memory(
			!LZ4F_isError(LZ4F_createDecompressionContext(&blocks->frames, LZ4F_VERSION)));
	if (blocks->frames == NULL)
		return hadoop_step(decoder, output, lz4_chunk);

	size_t taken = decoder->input.len;
	size_t made = output->len;
	size_t status =
		LZ4F_decompress(blocks->frames, output->next, &made, decoder->input.next, &taken, NULL);

	if (LZ4F_isError(status))
		return STEP_DAMAGED;
	span_advance(&decoder->input, taken);
	span_advance(output, made);
	return status == 0 ? STEP_MEMBER_END : STEP_MORE;
}

static void
lz4_release(void *state)
{
	LZ4F_freeDecompressionContext(((Blocks *) state)->frames);
}

const Codec lz4_codec = {"lz4", sizeof(Blocks), lz4_step, lz4_release};
const Codec snappy_codec = {"snappy", sizeof(Blocks), snappy_step, NULL};
