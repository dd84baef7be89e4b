/*
 * chunks.h
 *		The formats that are a run of chunks, each decompressed whole, with words of four bytes between.
 */
#ifndef STREAM_CHUNKS_H
#define STREAM_CHUNKS_H

#include "stream/codec.h"

/* Before and after decompression.  Hadoop's default is 256 kB. */
#define MAX_CHUNK_SIZE ((size_t) 16 * 1024 * 1024)

/* Fills content, and cuts its length to what it made.  Returns STEP_MORE, or what is wrong. */
typedef StepResult (*ChunkDecoder)(const char *chunk, size_t size, ByteSpan *content);

typedef struct ChunkScratch
{
	char *data;
	size_t size;
} ChunkScratch;

/* The first member of such a codec's state. */
typedef struct Chunks
{
	ChunkDecoder decode; /* of the next chunk; NULL if a word comes first */
	size_t chunk_size;
	size_t max_content;
	size_t block_left; /* of a Hadoop block's content, yet to be decompressed */
	ChunkScratch part; /* for a word or chunk that straddles two inputs */
	size_t part_len;
	ChunkScratch overflow; /* for content that might not fit the caller's room */
	ByteSpan content;      /* what is left of that */
} Chunks;

/* Says what a word, read as big-endian, means: mostly by calling chunks_expect. */
typedef StepResult (*Framing)(Decoder *decoder, uint32 word);

/* A codec's step.  Every chunk ends a member, unless it leaves a Hadoop block unfinished. */
extern StepResult chunks_step(Decoder *decoder, ByteSpan *output, Framing framing);

extern StepResult chunks_expect(Decoder *decoder, size_t size, size_t max_content,
								ChunkDecoder decode);

/* Hadoop's block is the length of its content, then chunks with their lengths that make it up. */
extern StepResult chunks_take_hadoop_word(Decoder *decoder, uint32 word, ChunkDecoder decode);

#endif
