/*
 * ledger_table.h
 *		Reads and writes the rows of csv_spark_ledger, whatever its owner has added to it.
 */
#ifndef LOAD_LEDGER_TABLE_H
#define LOAD_LEDGER_TABLE_H

#include "access/genam.h"
#include "nodes/execnodes.h"

#define LEDGER_NAME "csv_spark_ledger"

/* Our columns.  They are found by name, so this need not be the table's order. */
typedef enum LedgerColumn
{
	LEDGER_TARGET,
	LEDGER_FILE_PATH,
	LEDGER_SIZE,
	LEDGER_MODIFIED,
	LEDGER_ETAG,
	LEDGER_ROWS,
	LEDGER_TAGGED,
	LEDGER_TRUNCATED,
	LEDGER_LOADED_AT,
	LEDGER_URL_DIGEST,
	LEDGER_LOCAL_VERSION,
	LEDGER_DIGEST,
	LEDGER_LOADED_DIGESTS,
	LEDGER_REJECTED,
	LEDGER_SKIPPED,
	LEDGER_FORGOTTEN,
	LEDGER_ARCHIVE,
	LEDGER_ARCHIVE_LISTING,
	LEDGER_ARCHIVE_MEMBERS,
	LEDGER_COLUMNS
} LedgerColumn;

typedef struct LedgerRow
{
	Datum values[LEDGER_COLUMNS];
	bool nulls[LEDGER_COLUMNS];
} LedgerRow;

typedef struct LedgerTable
{
	Relation relation;
	AttrNumber attnums[LEDGER_COLUMNS];
	Oid target_family; /* the operators of the column "target" */
	Oid index_id;      /* of one that finds a target's rows, if there is one */
} LedgerTable;

/* Fails if the table is missing, or lacks one of our columns.  The caller closes the relation. */
extern LedgerTable ledger_table_open(Oid ledger_id, LOCKMODE lock);

/*
 * The rows of this target, or with BTGreaterStrategyNumber of the later ones, in order if there is
 * an index.  Sees all that is committed.
 */
extern SysScanDesc ledger_table_scan(const LedgerTable *table, StrategyNumber strategy,
									 Datum target);
extern LedgerRow ledger_table_row(const LedgerTable *table, HeapTuple tuple);

/* A run of writes, as by one statement.  Each fails unless it has had its full effect. */
typedef struct LedgerWriter LedgerWriter;

extern LedgerWriter *ledger_write_begin(const LedgerTable *table);
extern void ledger_write_insert(LedgerWriter *writer, const LedgerRow *row);
extern void ledger_write_delete(LedgerWriter *writer, ItemPointer tid);
extern void ledger_write_update(LedgerWriter *writer, ItemPointer tid, const LedgerRow *row);
extern void ledger_write_end(LedgerWriter *writer);

#endif
