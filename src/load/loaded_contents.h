/*
 * loaded_contents.h
 *		Which contents the target holds, under whatever path.
 */
#ifndef LOAD_LOADED_CONTENTS_H
#define LOAD_LOADED_CONTENTS_H

#include "load/load_state.h"

/* Gathers the entries of the target, and of the tables above and below it. */
extern void contents_gather(Load *load);

extern bool contents_are_empty(const Load *load);

/* The sizes of those entries' files, and any that are added. */
extern bool contents_know_size(const Load *load, int64 size);
extern void contents_add_size(Load *load, int64 size);

/* The content of a file that has been loaded.  It counts as long as that is the file's fate. */
extern void contents_add_file(Load *load, const NewFile *file);

/* The content of the file's earlier entry no longer counts while its rows are deleted. */
extern void contents_note_replacement(Load *load, const NewFile *file);

/* The entry under which the target holds the file's content, as far as that is known; or NULL. */
extern const LedgerEntry *contents_find(const Load *load, const NewFile *file);

/* The entry under which the target holds the content that this one was skipped for; or NULL. */
extern const LedgerEntry *contents_find_original(const Load *load, const LedgerEntry *skipped);

/* As in "into "t" from "path"".  The path is left out for a role that may not see that entry. */
extern char *contents_describe_holder(const Load *load, const LedgerEntry *holder);

#endif
