/*
 * load_state.h
 *		One call of csv_spark_load, and the files that it has to deal with.
 */
#ifndef LOAD_LOAD_STATE_H
#define LOAD_LOAD_STATE_H

#include "utils/hsearch.h"

#include "load/ledger.h"
#include "load/rejects_table.h"
#include "load/transfer.h"

typedef enum OnChange
{
	ON_CHANGE_ERROR,
	ON_CHANGE_REPLACE,
	ON_CHANGE_APPEND
} OnChange;

typedef enum OnDuplicate
{
	ON_DUPLICATE_ERROR,
	ON_DUPLICATE_SKIP,
	ON_DUPLICATE_LOAD
} OnDuplicate;

/* A subtransaction that fails puts the files that it had dealt with back to FILE_WAITING. */
typedef enum FileFate
{
	FILE_WAITING,
	FILE_LOADED,
	FILE_SKIPPED, /* as a duplicate */
	FILE_BAD
} FileFate;

/* A listed file that the target does not hold as it is now. */
typedef struct NewFile
{
	const SourceFile *listed;
	int place;                /* among the files that the reader is given */
	LedgerEntry entry;        /* to be; until the file is loaded, only its path and version */
	LedgerEntry *earlier;     /* NULL unless the path has an entry */
	const LedgerEntry *whole; /* describes the file in the store, if this one is a member of that */
	bool replaces;            /* the earlier rows and rejects are deleted first */
	bool is_unchanged;        /* then it is bad, or a duplicate that an earlier load skipped */
	bool is_digested;
	Digest digest;

	FileFate fate;
	bool has_deleted; /* the earlier rows */
	const char *problem;
	int64 rows;
	int64 malformed;
	int64 deleted;
	int64 updated;
	List *extra_columns;
	int64 microseconds;
} NewFile;

typedef struct Load
{
	bool skip_bad;
	bool runs_deferred_checks;
	OnChange on_change;
	OnDuplicate on_duplicate;

	MemoryContext context;
	MemoryContext file_context; /* reset for each file */
	Ledger *ledger;
	List *target_tables;
	List *relatives; /* the Ledgers, if not empty, of the tables above and below the target */
	Transfer *transfer;
	RejectsTable *rejects; /* NULL if there is none */
	FileSource *source;
	FileList *listing;

	List *files;     /* NewFiles, in the listing's order */
	List *refreshed; /* entries whose file has a new version, but the same content */
	HTAB *contents;  /* for loaded_contents.c, as is the next */
	HTAB *sizes;
	SourceRows *rows;
} Load;

/* Of a file that has been loaded.  One that has left none is the duplicate of no other. */
static inline bool
has_left_records(const Load *load, const NewFile *file)
{
	return file->rows > 0 || (load->rejects != NULL && file->malformed > 0);
}

#endif
