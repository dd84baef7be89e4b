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

/* Whether a decoder's place in a file can be saved, and taken up by another decoder of that file. */
extern bool decoder_is_portable(Compression compression);

extern size_t decoder_place_size(void);
extern void decoder_save_place(const Decoder *decoder, void *place);

/* NULL stands for the file's start. */
extern void decoder_go_to_place(Decoder *decoder, const void *place);

#endif
