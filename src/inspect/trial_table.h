/*
 * trial_table.h
 *		Reads a table's files as if its columns had been altered, and notes what does not fit.
 */
#ifndef INSPECT_TRIAL_TABLE_H
#define INSPECT_TRIAL_TABLE_H

#include "files/files.h"
#include "scan/table.h"

typedef struct TrialColumn
{
	FormData_pg_attribute attribute;
	List *options; /* DefElems */

	/* What the last reading found */
	bool is_missing; /* from some file */
	bool has_misfit; /* a value that its type does not take */
} TrialColumn;

typedef struct TrialTable
{
	FileSource *source;
	FileList *listing;
	List *columns; /* TrialColumns, which the caller may change and add to */

	/* What trial_read_heads found */
	List *extra_keys; /* the name_loose_key of each header name that no column takes */
	Choice header;    /* unset unless all files agree */
} TrialTable;

/* With the table's columns, and none of its constraints.  Lists the files. */
extern TrialTable *trial_create(const Table *table);

/* Looks at the start of each file.  A missing column is noted, and is no error. */
extern void trial_read_heads(TrialTable *trial);

/* Reads all values.  Of a record with several misfits, it notes only one. */
extern void trial_read_values(TrialTable *trial);

#endif
