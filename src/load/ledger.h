/*
 * ledger.h
 *		The table csv_spark_ledger: which version of which file each target has had.
 *
 * Only its owner may write the table in SQL, as a restore does.  It is read and written here below
 * the level of privileges, so the callers check that the user may do what is asked.
 */
#ifndef LOAD_LEDGER_H
#define LOAD_LEDGER_H

#include "datatype/timestamp.h"
#include "fmgr.h"

#include "stream/digest.h"
#include "load/ledger_table.h"

/* What the store says of a file's version, without opening it. */
typedef struct FileIdentity
{
	int64 size;                /* may be SIZE_UNKNOWN */
	TimestampTz modified;      /* DT_NOBEGIN if unknown */
	const char *etag;          /* NULL if there is none, as is the next */
	const char *local_version; /* inode and exact times, which a restore or a remount changes too */
} FileIdentity;

/* Where a member came from.  All zero for any other file. */
typedef struct ArchiveNote
{
	const char *path;      /* of the outermost archive */
	const Digest *listing; /* of its version, and the options that chose its members */
	int members;           /* how many those were */
} ArchiveNote;

typedef struct LedgerEntry
{
	Oid target_id;
	const char *file_path; /* as it was shown when the file was loaded, and as its rows have it */
	const Digest *url_digest; /* of the whole URL, with what is never shown; NULL if it is local */
	FileIdentity identity;
	ArchiveNote archive;
	const Digest *digest; /* NULL if version 1.0 made the entry */
	List *loaded_digests; /* of the versions whose records were loaded: several, if appended */
	int64 rows;           /* of all those versions, as is the next */
	int64 rejected;       /* records that went to a table of rejects */
	bool tagged;          /* its rows have the path in _file_path */
	bool truncated;       /* the target, or a partition of it, has been truncated since */
	bool skipped;         /* this version was left out as a duplicate */
	bool forgotten;       /* it only says that the path may have rows, for a load to replace */
	TimestampTz loaded_at;

	/* Of an entry that was read. */
	ItemPointerData tid;
	TransactionId xmin;
} LedgerEntry;

/* One target's part of the ledger. */
typedef struct Ledger
{
	LedgerTable table;
	Oid target_id;
	LedgerEntry *entries; /* as they were at ledger_open, sorted by path */
	int count;
} Ledger;

/* The ledger in the schema of the extension's function that is being called, or InvalidOid. */
extern Oid ledger_id_for(FunctionCallInfo fcinfo);

extern bool ledger_knows_target(Oid ledger_id, Oid target_id);

/* The OIDs of all the targets that have entries. */
extern List *ledger_targets(Oid ledger_id);

/*
 * Waits for every other transaction that has opened this target's part, and makes later ones wait
 * until this one ends.  Then reads all that is committed, whatever the isolation level.  A partition
 * and the tables above it wait for each other too.
 */
extern Ledger *ledger_open(Oid ledger_id, Oid target_id);

/* Only reads a target's part.  The caller keeps its writers away. */
extern Ledger *ledger_read(Oid ledger_id, Oid target_id);
extern void ledger_close(Ledger *ledger);

/* NULL if the target has not had the file. */
extern LedgerEntry *ledger_find(const Ledger *ledger, const char *file_path);

/* Fails if the rows of this entry are too new for the transaction's snapshot to see. */
extern void ledger_require_visible(const Ledger *ledger, const LedgerEntry *entry);

/* The statement that forgets one file, or all if that is NULL, for a hint. */
extern char *ledger_forget_command(const Ledger *ledger, const char *file_path);

/* Each takes a list of LedgerEntry.  An entry that was read can be written just once. */
extern void ledger_add(const Ledger *ledger, List *entries);
extern void ledger_remove(const Ledger *ledger, List *entries);
extern void ledger_update(const Ledger *ledger, List *entries);

#endif
