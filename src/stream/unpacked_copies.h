/*
 * unpacked_copies.h
 *		What the listing of compressed tar archives has decompressed, kept for reading their members.
 */
#ifndef STREAM_UNPACKED_COPIES_H
#define STREAM_UNPACKED_COPIES_H

#include "files/files.h"

typedef struct UnpackedCopies UnpackedCopies;

/* Starts a copy, in place of any unfinished one.  NULL if the source is to keep none, or no more. */
extern UnpackedCopies *unpacked_copy_begin(FileSource *source, const SourceFile *archive);

extern void unpacked_copy_append(UnpackedCopies *copies, const char *bytes, size_t len);

/* All of this archive has been appended. */
extern void unpacked_copy_finish(UnpackedCopies *copies, const SourceFile *archive);

extern bool has_unpacked_copy(const FileSource *source, const SourceFile *archive);

/* A plain tar archive of *size bytes, in the current memory context.  NULL if there is no copy. */
extern StoreFile *unpacked_copy_open(const FileSource *source, const SourceFile *archive,
									 int64 *size);

#endif
