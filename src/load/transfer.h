/*
 * transfer.h
 *		The statement that moves rows from a source into a target, run with the user's own rights.
 */
#ifndef LOAD_TRANSFER_H
#define LOAD_TRANSFER_H

#include "load/exact_casts.h"
#include "load/insertion.h"

#define PATH_COLUMN "_file_path"

typedef struct Transfer
{
	const Table *source;
	Relation target;
	bool tags_rows;     /* the target has _file_path, for the paths */
	List *key;          /* attribute numbers of the target, or NIL */
	char *key_sql;      /* their names, as SQL lists them */
	Bitmapset *columns; /* those of the source that the target takes */
	bool hides_damage;  /* the target lacks the corrupt-record column that the source relies on */
	bool rescues_data;  /* it takes the source's _rescued_data */
	char *left_out;     /* the names of the source's columns that the target lacks, or NULL */
	char *insert_sql;
	Insertion *insertion;
	CastTest **cast_tests; /* by column of the source */
} Transfer;

/*
 * Matches the columns by name.  key is a list of Strings, or NIL.  The caller is connected to SPI for
 * as long as it uses the result.
 */
extern Transfer *transfer_create(const Table *source, Relation target, List *key);

/*
 * Makes the insertion, and says in the request what the reader must give it.  Locks the target for
 * writing, and fails if the types do not fit.  screens is as in RowHandling.
 */
extern void transfer_prepare(Transfer *transfer, bool screens, ReaderRequest *request);

#endif
