/*
 * loaded_archives.h
 *		Which archives the target holds in full, so that a load need not open them to list their members.
 */
#ifndef LOAD_LOADED_ARCHIVES_H
#define LOAD_LOADED_ARCHIVES_H

#include "load/load_state.h"

typedef struct LoadedArchives LoadedArchives;

extern LoadedArchives *loaded_archives_gather(const Load *load);

/* whole describes the archive, as an entry for it would. */
extern bool loaded_archives_hold(const LoadedArchives *archives, const SourceFile *archive,
								 const LedgerEntry *whole);

/* What the entries of its members say of an archive, if the listing has so many of them. */
extern ArchiveNote archive_note(const Load *load, const LedgerEntry *whole, int member_count);

extern bool is_same_note(const ArchiveNote *a, const ArchiveNote *b);

#endif
