/*
 * decoder.c
 *		Drives a codec: feeds it, checks for interrupts between its steps, and words its faults.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "stream/decoder.h"

#define INPUT_SIZE 65536

/* The slowest codec makes this much in a few milliseconds. */
#define MAX_STEP_OUTPUT 262144

static const Codec *const codecs[] = {
	[COMPRESSION_GZIP] = &gzip_codec,    [COMPRESSION_DEFLATE] = &deflate_codec,
	[COMPRESSION_BZIP2] = &bzip2_codec,  [COMPRESSION_ZSTD] = &zstd_codec,
	[COMPRESSION_XZ] = &xz_codec,        [COMPRESSION_LZ4] = &lz4_codec,
	[COMPRESSION_SNAPPY] = &snappy_codec};

Decoder *
decoder_create(Compression compression, RawInput *raw, StreamFault *fault)
{
	Decoder *decoder = palloc0(sizeof(Decoder));

	decoder->codec = codecs[compression];
	decoder->state = palloc0(decoder->codec->state_size);
	decoder->raw = raw;
	decoder->fault = fault;
	decoder->context = CurrentMemoryContext;
	decoder->buffer_size = raw->size == SIZE_UNKNOWN ? INPUT_SIZE : Min(raw->size + 1, INPUT_SIZE);
	decoder->buffer = palloc(INPUT_HISTORY + decoder->buffer_size);
	decoder->input.next = decoder->buffer + INPUT_HISTORY;
	decoder->starts_member = true;
	memset(decoder->buffer, 0, INPUT_HISTORY);
	if (decoder->codec->release != NULL)
	{
		decoder->on_reset.func = decoder->codec->release;
		decoder->on_reset.arg = decoder->state;
		MemoryContextRegisterResetCallback(CurrentMemoryContext, &decoder->on_reset);
	}
	return decoder;
}

/* A file that gave nothing may be whole, in another format.  Passing over it would lose its rows. */
static void
doubt_format(Decoder *decoder)
{
	const Signature *signature = signature_find(decoder->head);
	const char *name = decoder->codec->name;
	StreamFault *fault = decoder->fault;

	if (signature == NULL)
	{
		fault->detail = psprintf("The file is damaged or truncated, or is not %s data.", name);
		fault->hint =
			"Check how the file was written. The option compression names its codec, or 'none'.";
	}
	else if (strcmp(signature->format, name) != 0)
		*fault = (StreamFault){
			.sqlstate = ERRCODE_FEATURE_NOT_SUPPORTED,
			.detail = psprintf("The file is not %s data, but %s.", name, signature->format),
			.hint = signature->is_supported
						? psprintf("Set the option compression to '%s'.", signature->format)
						: "That format is not supported. Compress the file with gzip or zstd."};
}

/* STEP_MORE stands for a file that is cut short. */
static void
set_fault(Decoder *decoder, StepResult result)
{
	const char *name = decoder->codec->name;
	StreamFault *fault = decoder->fault;

	if (result == STEP_FAULT)
		return;
	*fault = (StreamFault){
		.sqlstate = ERRCODE_BAD_COPY_FILE_FORMAT,
		.hint =
			"Fetch the file again. The option ignoreCorruptFiles passes over the rest of a damaged file.",
		.is_damage = true};
	if (result == STEP_WINDOW_TOO_LARGE)
		*fault = (StreamFault){.sqlstate = ERRCODE_PROGRAM_LIMIT_EXCEEDED,
							   .detail = psprintf("The %s data needs a window of more than %d MB.",
												  name, (int) (MAX_WINDOW_SIZE >> 20)),
							   .hint = "Compress the file again with a smaller window."};
	else if (result == STEP_BAD_CHECKSUM)
		fault->detail = psprintf("The %s data is damaged: its checksum is wrong.", name);
	else if (result == STEP_MORE)
		fault->detail = psprintf("The file is truncated: it ends in the middle of %s data%s.", name,
								 decoder->has_whole_member ? ", or has garbage after its end" : "");
	else if (decoder->has_whole_member)
		fault->detail = psprintf("The %s data is damaged, or has garbage after its end.", name);
	else
		fault->detail = psprintf("The %s data is damaged.", name);
	if (fault->is_damage && !decoder->has_output && !decoder->has_whole_member)
		doubt_format(decoder);
}

/* Returns false at the end or at a fault. */
static bool
take_step(Decoder *decoder, ByteSpan *output)
{
	if (decoder->input.len == 0 && !decoder->input_ends_file)
		decoder_refill(decoder);
	if (decoder->starts_member && decoder->input.len == 0)
		return false;
	if (decoder->starts_member && !decoder->has_whole_member)
		memcpy(decoder->head, decoder->input.next, Min(decoder->input.len, SIGNATURE_SIZE));

	bool had_input = decoder->input.len > 0;
	size_t room = output->len;
	StepResult result = decoder->codec->step(decoder, output);

	decoder->has_output |= output->len < room;
	decoder->starts_member = result == STEP_MEMBER_END;
	decoder->has_whole_member |= result == STEP_MEMBER_END;
	if (result == STEP_MEMBER_END || (result == STEP_MORE && (had_input || output->len < room)))
		return true;
	set_fault(decoder, result);
	return false;
}

size_t
decoder_read(Decoder *decoder, char *buffer, size_t size)
{
	size_t done = 0;

	for (bool more = decoder->fault->sqlstate == 0; more && done < size;)
	{
		ByteSpan output = {buffer + done, Min(size - done, MAX_STEP_OUTPUT)};

		CHECK_FOR_INTERRUPTS();
		more = take_step(decoder, &output);
		done = output.next - buffer;
	}
	return done;
}

/* The codec's state follows it. */
typedef struct DecoderPlace
{
	int64 input_offset;
	bool starts_member;
	bool has_whole_member;
	bool has_output;
} DecoderPlace;

bool
decoder_is_portable(Compression compression)
{
	return compression < lengthof(codecs) && codecs[compression] != NULL &&
		   codecs[compression]->is_portable;
}

size_t
decoder_place_size(void)
{
	size_t largest = 0;

	for (size_t i = 0; i < lengthof(codecs); i++)
	{
		if (decoder_is_portable(i))
			largest = Max(largest, codecs[i]->state_size);
	}
	return sizeof(DecoderPlace) + largest;
}

void
decoder_save_place(const Decoder *decoder, void *place)
{
	DecoderPlace *saved = place;

	Assert(decoder->codec->is_portable);
	*saved = (DecoderPlace){decoder->raw->offset - (int64) decoder->input.len,
							decoder->starts_member, decoder->has_whole_member, decoder->has_output};
	memcpy(saved + 1, decoder->state, decoder->codec->state_size);
}

void
decoder_go_to_place(Decoder *decoder, const void *place)
{
	const DecoderPlace *saved = place != NULL ? place : &(DecoderPlace){.starts_member = true};
	int64 history = Min(saved->input_offset, INPUT_HISTORY);

	if (place != NULL)
		memcpy(decoder->state, saved + 1, decoder->codec->state_size);
	else
		memset(decoder->state, 0, decoder->codec->state_size);
	decoder->starts_member = saved->starts_member;
	decoder->has_whole_member = saved->has_whole_member;
	decoder->has_output = saved->has_output;
	decoder->raw->offset = saved->input_offset - history;
	decoder_refill(decoder);
	span_advance(&decoder->input, history);
}
