/*
 * codec.h
 *		What a compression format supplies, and what the decoder gives it.
 *
 * A file is any number of members, each complete in itself.  The decoder does the reading, and
 * tells a file that ends between two members from one that is cut short.
 */
#ifndef STREAM_CODEC_H
#define STREAM_CODEC_H

#include "stream/raw_input.h"
#include "stream/signatures.h"
#include "stream/span.h"
#include "stream/stream_fault.h"

/* The most history that a file may ask a library to keep. */
#define MAX_WINDOW_LOG 27
#define MAX_WINDOW_SIZE ((size_t) 1 << MAX_WINDOW_LOG)

/* A codec may step back over this many bytes that it took. */
#define INPUT_HISTORY 8

typedef enum StepResult
{
	STEP_MORE, /* needs more input or more room */
	STEP_MEMBER_END,
	STEP_DAMAGED,
	STEP_BAD_CHECKSUM,
	STEP_WINDOW_TOO_LARGE,
	STEP_FAULT /* the codec has set the fault itself */
} StepResult;

typedef struct Decoder Decoder;

typedef struct Codec
{
	const char *name;
	size_t state_size; /* the state starts as zeros */

	/* Advances both spans, by a bounded amount of work.  The first step of a member is marked. */
	StepResult (*step)(Decoder *decoder, ByteSpan *output);

	/* Frees what a library holds, whatever state it is in.  Never fails; may be NULL. */
	void (*release)(void *state);

	/* A copy of the state works as well, even in another process. */
	bool is_portable;
} Codec;

struct Decoder
{
	const Codec *codec;
	void *state;
	RawInput *raw;
	StreamFault *fault;
	MemoryContext context;
	MemoryContextCallback on_reset;

	char *buffer;
	size_t buffer_size;
	ByteSpan input;
	bool input_ends_file;
	bool starts_member;
	bool has_whole_member;
	bool has_output;
	char head[SIGNATURE_SIZE]; /* the file's first bytes */
};

/* Replaces the input, all of which has been taken, with the file's next bytes. */
extern void decoder_refill(Decoder *decoder);

/* Raises an error unless a library got the memory that it asked for. */
extern void codec_check_memory(bool allocated);

extern const Codec gzip_codec;
extern const Codec deflate_codec;
extern const Codec bzip2_codec;
extern const Codec zstd_codec;
extern const Codec xz_codec;
extern const Codec lz4_codec;
extern const Codec snappy_codec;

#endif
