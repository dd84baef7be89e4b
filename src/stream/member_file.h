/*
 * member_file.h
 *		Opens a listed file, be it in a store or a member of an archive.
 */
#ifndef STREAM_MEMBER_FILE_H
#define STREAM_MEMBER_FILE_H

#include "stream/unpacker.h"

/*
 * As store_open_file, under the option ignoreMissingFiles.  A member cannot seek, and where it is
 * damaged, a read falls short and sets *fault.
 */
extern StoreFile *source_file_open(FileSource *source, const SourceFile *file, StreamFault *fault);

/* As store_prefetch. */
extern bool source_file_prefetch(const FileSource *source, const SourceFile *file);

/* The file at a place in the order of reading; NULL if that one will not be opened. */
typedef const SourceFile *(*FileAtPlace)(const void *order, int place);

/*
 * Prefetches the files from first up to end, for as long as the store takes more.  *reached, at
 * first 0, spares the next call those that this one has announced.
 */
extern void source_files_prefetch(const FileSource *source, FileAtPlace file_at, const void *order,
								  int first, int end, int *reached);

/* An archive before its first entry, in the current memory context.  NULL as for the above. */
extern Unpacker *source_file_unpack(FileSource *source, const SourceFile *archive,
									StreamFault *fault);

/* Closes the archives that were kept open for their later members. */
extern void close_idle_archives(const FileSource *source);

/* An entry's name without the "/" or "./" before it. */
extern const char *member_name(const ArchiveEntry *entry);

/* The path of the entry that has this number, from 0, and this name. */
extern char *member_path(const SourceFile *archive, int number, const char *name);

#endif
