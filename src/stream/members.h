/*
 * members.h
 *		Lists the members of archives as files.
 */
#ifndef STREAM_MEMBERS_H
#define STREAM_MEMBERS_H

#include "nodes/bitmapset.h"

#include "files/packing.h"
#include "stream/stream_fault.h"

/*
 * The list with each archive replaced by its members, in the archive's order.  A member has the
 * modification time and the version of the archive.
 *
 * An archive that cannot be listed stays as it is, and gives its fault when it is read.  So it is
 * one bad file among others, as a damaged gzip file would be.
 */
extern FileList *members_expand(FileSource *source, FileList *stored);

/* The same, but the archives at these places stay too, unopened, and must not be read. */
extern FileList *members_expand_except(FileSource *source, FileList *stored,
									   const Bitmapset *closed);

/* The same for one file of such a list, whose partitions it loses. */
extern FileList *members_of(FileSource *source, const SourceFile *file);

/* How many bytes that may have to fetch or decompress. */
extern double members_listing_bytes(const FileSource *source, const FileList *stored);

/* A table's files: files_list_stored, and then members_expand. */
extern FileList *files_list(FileSource *source, FolderFilter filter, void *filter_arg);

/* Why an archive has stayed in such a list.  If that was an error, it is raised. */
extern StreamFault members_fault(FileSource *source, const SourceFile *archive);

#endif
