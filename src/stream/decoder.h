/*
 * decoder.h
 *		Decompression: a compressed file in, its content out.  codec.h is the other side of this.
 */
#ifndef STREAM_DECODER_H
#define STREAM_DECODER_H

#include "stream/codec.h"

/* It lives in the current memory context.  It sets *fault, whose sqlstate is 0 until then. */
extern Decoder *decoder_create(Compression compression, RawInput *raw, StreamFault *fault);

/* Returns less than size only at the end or at a fault. */
extern size_t decoder_read(Decoder *decoder, char *buffer, size_t size);

#endif
