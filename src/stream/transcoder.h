/*
 * transcoder.h
 *		Text in any encoding to UTF-8, through iconv.
 */
#ifndef STREAM_TRANSCODER_H
#define STREAM_TRANSCODER_H

#include "stream/encoding.h"
#include "stream/stream_fault.h"

/* Fills the buffer, or gives less at the end or at a fault. */
typedef size_t (*ByteSource)(void *arg, char *buffer, size_t size);

typedef struct Transcoder Transcoder;

/* It lives in the current memory context, and shares *fault with its source. */
extern Transcoder *transcoder_create(const Settings *settings, const FileEncoding *encoding,
									 ByteSource source, void *source_arg, StreamFault *fault);

/* Returns less than size only at the end or at a fault. */
extern size_t transcoder_read(Transcoder *transcoder, char *buffer, size_t size);

#endif
