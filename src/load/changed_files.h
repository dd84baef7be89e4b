/*
 * changed_files.h
 *		What on_change makes of other content under a path that has an entry.
 */
#ifndef LOAD_CHANGED_FILES_H
#define LOAD_CHANGED_FILES_H

#include "load/load_state.h"

/* Decides whether the file replaces what its path has given before, or else fails. */
extern void apply_on_change(const Load *load, NewFile *file);

/* Fails if the file's rows would stand beside those that its path has given a table above or below. */
extern void check_path_among_relatives(const Load *load, NewFile *file);

/* Fails, because the target has been truncated since the file's earlier entry was made. */
extern void refuse_truncated(const Load *load, const NewFile *file);

#endif
