/*
 * codec_lz4.c
 *		lz4 in Hadoop's blocks, or in its own frames: today's, skippable and legacy ones, in any order.
 *
 * A frame opens with a magic number.  As a Hadoop length, the least of them would mean 35 MB.
 */
#include "postgres.h"

#include <lz4.h>
#include <lz4frame.h>

#include "port/pg_bswap.h"

#include "stream/chunks.h"

#define FRAME_WORD 0x04224D18
#define SKIPPABLE_WORD 0x502A4D18
#define SKIPPABLE_MASK 0xF0FFFFFF

/* A legacy frame is chunks with little-endian lengths, up to the next frame or the file's end. */
#define LEGACY_WORD 0x02214C18
#define LEGACY_MAX_CONTENT ((size_t) 8 * 1024 * 1024)

typedef enum Lz4Place
{
	AT_FILE_START,
	IN_HADOOP_BLOCKS,
	IN_FRAME, /* which the library reads, as it does a skippable one */
	IN_LEGACY_FRAME,
	BETWEEN_FRAMES
} Lz4Place;

typedef struct Lz4
{
	Chunks chunks;
	Lz4Place place;
	LZ4F_dctx *frames;
} Lz4;

static StepResult
decompress(const char *chunk, size_t size, ByteSpan *content)
{
	int len = LZ4_decompress_safe(chunk, content->next, (int) size, (int) content->len);

	content->len = Max(len, 0);
	return len < 0 ? STEP_DAMAGED : STEP_MORE;
}

static StepResult
read_frame(Lz4 *lz4, ByteSpan *input, ByteSpan *output)
{
	size_t taken = input->len;
	size_t made = output->len;
	size_t status = LZ4F_decompress(lz4->frames, output->next, &made, input->next, &taken, NULL);

	if (LZ4F_isError(status))
		return STEP_DAMAGED;
	span_advance(input, taken);
	span_advance(output, made);
	lz4->place = status == 0 ? BETWEEN_FRAMES : IN_FRAME;
	return status == 0 ? STEP_MEMBER_END : STEP_MORE;
}

static StepResult
start_frame(Lz4 *lz4, uint32 word)
{
	uint32 magic = pg_hton32(word);
	char nothing;

	if (lz4->frames == NULL)
		codec_check_memory(
			!LZ4F_isError(LZ4F_createDecompressionContext(&lz4->frames, LZ4F_VERSION)));
	return read_frame(lz4, &(ByteSpan){(char *) &magic, sizeof(magic)}, &(ByteSpan){&nothing, 0});
}

static StepResult
take_word(Decoder *decoder, uint32 word)
{
	Lz4 *lz4 = decoder->state;

	if (lz4->place == IN_HADOOP_BLOCKS)
		return chunks_take_hadoop_word(decoder, word, decompress);
	if (word == FRAME_WORD || (word & SKIPPABLE_MASK) == SKIPPABLE_WORD)
		return start_frame(lz4, word);
	if (word == LEGACY_WORD)
	{
		lz4->place = IN_LEGACY_FRAME;
		return STEP_MEMBER_END;
	}
	if (lz4->place == IN_LEGACY_FRAME)
		return chunks_expect(decoder, pg_bswap32(word), LEGACY_MAX_CONTENT, decompress);
	if (lz4->place == BETWEEN_FRAMES)
		return STEP_DAMAGED;
	lz4->place = IN_HADOOP_BLOCKS;
	return chunks_take_hadoop_word(decoder, word, decompress);
}

static StepResult
lz4_step(Decoder *decoder, ByteSpan *output)
{
	Lz4 *lz4 = decoder->state;

	if (lz4->place == IN_FRAME)
		return read_frame(lz4, &decoder->input, output);
	return chunks_step(decoder, output, take_word);
}

static void
lz4_release(void *state)
{
	LZ4F_freeDecompressionContext(((Lz4 *) state)->frames);
}

const Codec lz4_codec = {"lz4", sizeof(Lz4), lz4_step, lz4_release};
