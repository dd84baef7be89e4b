/*
 * codec.c
 *		What every codec may call.
 */
#include "postgres.h"

#include "stream/codec.h"

void
codec_check_memory(bool allocated)
{
	if (!allocated)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
				errdetail("Failed while decompressing a file."));
}

void
decoder_refill(Decoder *decoder)
{
	memmove(decoder->buffer, decoder->input.next - INPUT_HISTORY, INPUT_HISTORY);
	decoder->input.next = decoder->buffer + INPUT_HISTORY;
	decoder->input.len = raw_read(decoder->raw, decoder->input.next, decoder->buffer_size);
	decoder->input_ends_file = decoder->input.len < decoder->buffer_size;
}
