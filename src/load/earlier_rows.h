/*
 * earlier_rows.h
 *		What earlier versions of files have left in the target and among the rejects.
 */
#ifndef LOAD_EARLIER_ROWS_H
#define LOAD_EARLIER_ROWS_H

#include "load/load_state.h"

/* Takes a list of NewFiles that replace, and sets how many rows each has deleted. */
extern void delete_earlier_rows(Load *load, List *files);

/* False also if the rows have no paths, or the caller may not read them.  May read the whole target. */
extern bool target_has_rows_of(const Load *load, const LedgerEntry *entry);

/* Fails if the target has no entries, but has rows of the load's files even so. */
extern void refuse_unrecorded_rows(const Load *load);

#endif
