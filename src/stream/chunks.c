/*
 * chunks.c
 *		Gathers the words and chunks of a format from the decoder's input, and gives out the content.
 */
#include "postgres.h"

#include "port/pg_bswap.h"

#include "stream/chunks.h"

static char *
reserve(Decoder *decoder, ChunkScratch *scratch, size_t size)
{
	if (size > scratch->size)
	{
		size_t new_size = Min(size + size / 4, MAX_CHUNK_SIZE);
		char *data = MemoryContextAlloc(decoder->context, new_size);

		if (scratch->data != NULL)
			pfree(scratch->data);
		*scratch = (ChunkScratch){data, new_size};
	}
	return scratch->data;
}

/* The next size bytes of input, in one piece; NULL until all have come. */
static const char *
gather(Decoder *decoder, size_t size)
{
	Chunks *chunks = decoder->state;
	const char *start = decoder->input.next;
	size_t count = Min(size - chunks->part_len, decoder->input.len);

	span_advance(&decoder->input, count);
	if (count == size)
		return start;
	memcpy(reserve(decoder, &chunks->part, size) + chunks->part_len, start, count);
	chunks->part_len += count;
	if (chunks->part_len < size)
		return NULL;
	chunks->part_len = 0;
	return chunks->part.data;
}

StepResult
chunks_expect(Decoder *decoder, size_t size, size_t max_content, ChunkDecoder decode)
{
	Chunks *chunks = decoder->state;

	chunks->decode = decode;
	chunks->chunk_size = size;
	chunks->max_content = Min(max_content, MAX_CHUNK_SIZE);
	return size > MAX_CHUNK_SIZE ? STEP_DAMAGED : STEP_MORE;
}

StepResult
chunks_take_hadoop_word(Decoder *decoder, uint32 word, ChunkDecoder decode)
{
	Chunks *chunks = decoder->state;

	if (chunks->block_left > 0)
		return chunks_expect(decoder, word, chunks->block_left, decode);
	chunks->block_left = word;
	return word > 0 ? STEP_MORE : STEP_MEMBER_END;
}

static StepResult
give_content(Chunks *chunks, ByteSpan *output)
{
	size_t count = Min(chunks->content.len, output->len);

	if (chunks->content.next != output->next)
		memcpy(output->next, chunks->content.next, count);
	span_advance(&chunks->content, count);
	span_advance(output, count);
	return chunks->content.len > 0 || chunks->block_left > 0 ? STEP_MORE : STEP_MEMBER_END;
}

static StepResult
take_chunk(Decoder *decoder, ByteSpan *output)
{
	Chunks *chunks = decoder->state;
	const char *chunk = gather(decoder, chunks->chunk_size);
	size_t room = chunks->max_content;

	if (chunk == NULL)
		return STEP_MORE;

	ByteSpan content = {
		room <= output->len ? output->next : reserve(decoder, &chunks->overflow, room), room};
	StepResult result = chunks->decode(chunk, chunks->chunk_size, &content);

	if (result != STEP_MORE)
		return result;
	if (chunks->block_left > 0)
		chunks->block_left -= content.len;
	chunks->decode = NULL;
	chunks->content = content;
	return give_content(chunks, output);
}

StepResult
chunks_step(Decoder *decoder, ByteSpan *output, Framing framing)
{
	Chunks *chunks = decoder->state;
	uint32 big_endian;

	if (chunks->content.len > 0)
		return give_content(chunks, output);
	if (chunks->decode != NULL)
		return take_chunk(decoder, output);

	const char *word = gather(decoder, sizeof(big_endian));

	if (word == NULL)
		return STEP_MORE;
	memcpy(&big_endian, word, sizeof(big_endian));
	return framing(decoder, pg_ntoh32(big_endian));
}
