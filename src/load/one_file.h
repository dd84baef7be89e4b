/*
 * one_file.h
 *		The load's work on one file.
 */
#ifndef LOAD_ONE_FILE_H
#define LOAD_ONE_FILE_H

#include "load/load_state.h"

/* Reads the file for its digest alone. */
extern void digest_file(const Load *load, NewFile *file);

/* Inserts its rows and rejects, unless it is a duplicate, and sets its fate.  Deletes nothing. */
extern void load_one_file(Load *load, NewFile *file);

/*
 * Makes the file bad, or else raises the error again: without skip_bad, or if any file would have met
 * it.  was_reading says that it did not come from the target.
 */
extern void blame_file(const Load *load, NewFile *file, ErrorData *error, bool was_reading);

#endif
