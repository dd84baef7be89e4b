/*
 * known_entries.h
 *		The entries of the archives that this process has listed, for as long as their versions stay.
 */
#ifndef STREAM_KNOWN_ENTRIES_H
#define STREAM_KNOWN_ENTRIES_H

#include "lib/stringinfo.h"

#include "stream/unpacker.h"

/* An archive's entries, in order, as one string.  Reading them moves its cursor. */
extern void entries_append(StringInfo entries, const ArchiveEntry *entry);
extern bool entries_next(StringInfo entries, ArchiveEntry *entry);

/* Offers all the entries of an archive that has been gone through without a fault. */
extern void known_entries_add(const FileSource *source, const SourceFile *archive,
							  const StringInfoData *entries);

/* A copy of those, or NULL.  Fails as opening the archive would. */
extern StringInfo known_entries_find(const FileSource *source, const SourceFile *archive);

#endif
