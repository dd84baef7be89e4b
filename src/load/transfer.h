/*
 * transfer.h
 *		The statements that move rows from a source into a target, run with the user's own rights.
 */
#ifndef LOAD_TRANSFER_H
#define LOAD_TRANSFER_H

#include "load/insertion.h"

typedef struct Transfer
{
	const Table *source;
	Relation target;
	bool tags_rows;     /* the target has _file_path, for the paths */
	Bitmapset *columns; /* those of the source that the target takes */
	bool hides_damage;  /* the target lacks the corrupt-record column that the source relies on */
	char *left_out;     /* the names of the source's columns that the target lacks, or NULL */
	char *insert_sql;
	Insertion *insertion;
} Transfer;

/*
 * Matches the columns by name.  The caller is connected to SPI for as long as it uses the result.
 */
extern Transfer *transfer_create(const Table *source, Relation target);

/*
 * Precedes the first insertion.  Locks the target for writing, and fails if the types do not fit.
 */
extern void transfer_prepare(Transfer *transfer);

/* Inserts the rows of these files, and sets their counts. */
extern void transfer_insert(Transfer *transfer, const FileGroup *files);

/* Deletes the rows of the files with these paths, and returns their number. */
extern uint64 transfer_delete(Transfer *transfer, List *file_paths);

/* Has the target a row whose _file_path is NULL? */
extern bool transfer_has_untagged_rows(const Transfer *transfer);

#endif
