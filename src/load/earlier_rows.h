/*
 * earlier_rows.h
 *		What earlier versions of files have left in the target and among the rejects.
 */
#ifndef LOAD_EARLIER_ROWS_H
#define LOAD_EARLIER_ROWS_H

#include "load/load_state.h"

/* Takes a list of NewFiles that replace, and sets how many rows each has deleted. */
extern void delete_earlier_rows(Load *load, List *files);

/* Fails if the ledger knows nothing of the target, which has rows of the load's files even so. */
extern void refuse_unrecorded_rows(const Load *load);

#endif
