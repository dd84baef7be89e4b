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

#include "load/ledger_table.h"

/* What tells the versions of a file apart, and survives a restore or a remount. */
typedef struct FileIdentity
{
	int64 size;           /* may be SIZE_UNKNOWN */
	TimestampTz modified; /* DT_NOBEGIN if unknown */
	const char *etag;     /* NULL if there is none */
} FileIdentity;

typedef struct LedgerEntry
{
	const char *file_path;
	FileIdentity identity;
	int64 rows;
	bool tagged;    /* its rows have the path in _file_path */
	bool truncated; /* the target, or a partition of it, has been truncated since */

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
 * until this one ends.  Then reads all that is committed, whatever the isolation level.
 */
extern Ledger *ledger_open(Oid ledger_id, Oid target_id);
extern void ledger_close(Ledger *ledger);

/* NULL if the target has not had the file. */
extern LedgerEntry *ledger_find(const Ledger *ledger, const char *file_path);

/* Fails if the rows of this entry are too new for the transaction's snapshot to see. */
extern void ledger_require_visible(const Ledger *ledger, const LedgerEntry *entry);

/* The statement that forgets one file, or all if that is NULL, for a hint. */
extern char *ledger_forget_command(const Ledger *ledger, const char *file_path);

/* Each takes a list of LedgerEntry. */
extern void ledger_add(const Ledger *ledger, List *entries);
extern void ledger_remove(const Ledger *ledger, List *entries);
extern void ledger_mark_truncated(const Ledger *ledger, List *entries);

#endif
