/*
 * codec_streams.c
 *		The formats whose libraries decode a stream in steps: gzip, deflate, bzip2, zstd and xz.
 */
#include "postgres.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "stream/codec.h"

/* Its only pointers are to the input and the output, which each step sets. */
typedef struct Inflater
{
	struct inflate_state isal;
	struct isal_gzip_header header;
	bool in_header;
	bool in_padding;
} Inflater;

static StepResult
inflate_step(Decoder *decoder, ByteSpan *output)
{
	Inflater *inflater = decoder->state;
	struct inflate_state *isal = &inflater->isal;
	int status = ISAL_DECOMP_OK;

	isal->next_in = (uint8_t *) decoder->input.next;
	isal->avail_in = decoder->input.len;
	isal->next_out = (uint8_t *) output->next;
	isal->avail_out = output->len;
	if (inflater->in_header)
	{
		status = isal_read_gzip_header(isal, &inflater->header);
		inflater->in_header = status != ISAL_DECOMP_OK;
	}
	if (!inflater->in_header)
		status = isal_inflate(isal);
	span_advance(&decoder->input, decoder->input.len - isal->avail_in);
	span_advance(output, output->len - isal->avail_out);

	if (status == ISAL_INCORRECT_CHECKSUM)
		return STEP_BAD_CHECKSUM;
	if (status != ISAL_DECOMP_OK && status != ISAL_END_INPUT)
		return STEP_DAMAGED;
	if (isal->block_state != ISAL_BLOCK_FINISH)
		return STEP_MORE;

	/* The library's bit buffer may have taken in the first bytes of whatever comes next. */
	decoder->input.next -= isal->read_in_length / BITS_PER_BYTE;
	decoder->input.len += isal->read_in_length / BITS_PER_BYTE;
	return STEP_MEMBER_END;
}

/* Tapes and block devices pad a file with zeros.  Zeros with more behind them are a hole in it. */
static StepResult
skip_padding(Decoder *decoder)
{
	((Inflater *) decoder->state)->in_padding = true;
	while (decoder->input.len > 0 && decoder->input.next[0] == '\0')
		span_advance(&decoder->input, 1);
	return decoder->input.len == 0 ? STEP_MEMBER_END : STEP_DAMAGED;
}

static StepResult
gzip_step(Decoder *decoder, ByteSpan *output)
{
	Inflater *inflater = decoder->state;

	if (decoder->starts_member && decoder->has_whole_member &&
		(inflater->in_padding || decoder->input.next[0] == '\0'))
		return skip_padding(decoder);

	/* Left to read the header itself, isal_inflate forgets its flags when the input runs out. */
	if (decoder->starts_member)
	{
		if (decoder->input.next[0] != '\x1f')
			return STEP_DAMAGED;
		isal_inflate_init(&inflater->isal);
		inflater->isal.crc_flag = ISAL_GZIP_NO_HDR_VER;
		inflater->header = (struct isal_gzip_header){0};
		inflater->in_header = true;
	}
	return inflate_step(decoder, output);
}

static StepResult
deflate_step(Decoder *decoder, ByteSpan *output)
{
	Inflater *inflater = decoder->state;

	if (decoder->starts_member)
	{
		isal_inflate_init(&inflater->isal);
		inflater->isal.crc_flag = ISAL_ZLIB;
	}
	return inflate_step(decoder, output);
}

static void
bzip2_release(void *state)
{
	BZ2_bzDecompressEnd(state);
}

static StepResult
bzip2_step(Decoder *decoder, ByteSpan *output)
{
	bz_stream *stream = decoder->state;

	if (decoder->starts_member)
	{
		bzip2_release(stream);
		codec_check_memory(BZ2_bzDecompressInit(stream, 0, 0) == BZ_OK);
	}
	stream->next_in = decoder->input.next;
	stream->avail_in = decoder->input.len;
	stream->next_out = output->next;
	stream->avail_out = output->len;

	int status = BZ2_bzDecompress(stream);

	span_advance(&decoder->input, decoder->input.len - stream->avail_in);
	span_advance(output, output->len - stream->avail_out);
	codec_check_memory(status != BZ_MEM_ERROR);
	if (status == BZ_STREAM_END)
		return STEP_MEMBER_END;
	return status == BZ_OK ? STEP_MORE : STEP_DAMAGED;
}

static void
zstd_release(void *state)
{
	ZSTD_freeDCtx(*(ZSTD_DCtx **) state);
}

static StepResult
zstd_step(Decoder *decoder, ByteSpan *output)
{
	ZSTD_DCtx **context = decoder->state;
	ZSTD_inBuffer in = {decoder->input.next, decoder->input.len, 0};
	ZSTD_outBuffer out = {output->next, output->len, 0};

	if (*context == NULL)
	{
		*context = ZSTD_createDCtx();
		codec_check_memory(*context != NULL);
		ZSTD_DCtx_setParameter(*context, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
	}

	size_t status = ZSTD_decompressStream(*context, &out, &in);

	span_advance(&decoder->input, in.pos);
	span_advance(output, out.pos);
	codec_check_memory(ZSTD_getErrorCode(status) != ZSTD_error_memory_allocation);
	switch (ZSTD_getErrorCode(status))
	{
		case ZSTD_error_no_error:
			return status == 0 ? STEP_MEMBER_END : STEP_MORE;
		case ZSTD_error_checksum_wrong:
			return STEP_BAD_CHECKSUM;
		case ZSTD_error_frameParameter_windowTooLarge:
			return STEP_WINDOW_TOO_LARGE;
		default:
			return STEP_DAMAGED;
	}
}

static void
xz_release(void *state)
{
	lzma_end(state);
}

/* The library itself joins members, since the format allows padding between them. */
static StepResult
xz_step(Decoder *decoder, ByteSpan *output)
{
	const size_t overhead = (size_t) 1024 * 1024;
	lzma_stream *stream = decoder->state;

	if (decoder->starts_member)
		codec_check_memory(
			lzma_stream_decoder(stream, MAX_WINDOW_SIZE + overhead, LZMA_CONCATENATED) == LZMA_OK);
	stream->next_in = (uint8_t *) decoder->input.next;
	stream->avail_in = decoder->input.len;
	stream->next_out = (uint8_t *) output->next;
	stream->avail_out = output->len;

	lzma_ret status = lzma_code(stream, decoder->input_ends_file ? LZMA_FINISH : LZMA_RUN);

	span_advance(&decoder->input, decoder->input.len - stream->avail_in);
	span_advance(output, output->len - stream->avail_out);
	codec_check_memory(status != LZMA_MEM_ERROR);
	switch (status)
	{
		case LZMA_OK:
		case LZMA_BUF_ERROR:
			return STEP_MORE;
		case LZMA_STREAM_END:
			return STEP_MEMBER_END;
		case LZMA_MEMLIMIT_ERROR:
			return STEP_WINDOW_TOO_LARGE;
		default:
			return STEP_DAMAGED;
	}
}

const Codec gzip_codec = {"gzip", sizeof(Inflater), gzip_step, .is_portable = true};
const Codec deflate_codec = {"deflate", sizeof(Inflater), deflate_step, .is_portable = true};
const Codec bzip2_codec = {"bzip2", sizeof(bz_stream), bzip2_step, bzip2_release};
const Codec zstd_codec = {"zstd", sizeof(ZSTD_DCtx *), zstd_step, zstd_release};
const Codec xz_codec = {"xz", sizeof(lzma_stream), xz_step, xz_release};
