/*
 * stream.h
 *		A file's content as UTF-8: decompressed, transcoded, and without a byte order mark.
 *
 * A file that is UTF-8 already is passed on unchecked; the splitter validates it as it goes.
 * A Stream belongs to the memory context that was current when it was opened.
 */
#ifndef STREAM_STREAM_H
#define STREAM_STREAM_H

#include "stream/member_file.h"
#include "stream/members.h"
#include "stream/stream_fault.h"

typedef struct Stream Stream;

/* Returns NULL for a file that has vanished, under ignoreMissingFiles. */
extern Stream *stream_open(FileSource *source, const SourceFile *file);

/* Fills the buffer.  Returns less only at the end, or at a fault: all bytes before it are given. */
extern size_t stream_read(Stream *stream, char *buffer, size_t size);

/* After a short read: NULL at a clean end. */
extern const StreamFault *stream_fault(const Stream *stream);

/* From the name and the options alone: is the file compressed? */
extern bool stream_is_compressed(const Settings *settings, const char *path);

/* After the first read: are the stream's bytes the file's own, and can the store seek? */
extern bool stream_can_seek(const Stream *stream);

/* Offsets count the stream's bytes, so they leave out a byte order mark. */
extern void stream_seek(Stream *stream, int64 offset, int64 read_ahead_end);

/*
 * A gzip stream cannot seek, but it can go on from a checkpoint that any stream of the same file has
 * saved.  The first tells that from the name and the options alone, the second after the first read.
 */
extern bool stream_may_resume(const Settings *settings, const char *path);
extern bool stream_can_resume(const Stream *stream);

extern size_t stream_checkpoint_size(void);
extern void stream_save_checkpoint(const Stream *stream, void *checkpoint);

/* Goes on from a checkpoint, or for NULL from the start.  It keeps a copy. */
extern void stream_resume(Stream *stream, const void *checkpoint);

/* Goes back to where it last resumed, and gives that offset.  False if it never has. */
extern bool stream_rewind(Stream *stream, int64 *offset);

/* How many of the file's own bytes have been fetched so far. */
extern int64 stream_bytes_fetched(const Stream *stream);

/* The same, less those that the codec has not yet taken in. */
extern int64 stream_bytes_used(const Stream *stream);

/* The encoding in use, once the first read has seen any byte order mark. */
extern const char *stream_encoding(const Stream *stream);

extern void stream_close(Stream *stream);

#endif
