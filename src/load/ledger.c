/*
 * ledger.c
 *		The table csv_spark_ledger: which version of which file each target has had.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/indexing.h"
#include "catalog/namespace.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "store/store.h"
#include "scan/table_access.h"
#include "load/ledger.h"

#define LEDGER_NAME "csv_spark_ledger"

/* The columns, from 0, as the extension's script creates them. */
enum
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
	LEDGER_COLUMNS
};

Oid
ledger_id_for(FunctionCallInfo fcinfo)
{
	return get_relname_relid(LEDGER_NAME, get_func_namespace(fcinfo->flinfo->fn_oid));
}

static Relation
open_ledger_table(Oid ledger_id, LOCKMODE lock)
{
	Relation relation = OidIsValid(ledger_id) ? table_open(ledger_id, lock) : NULL;

	if (relation == NULL || RelationGetNumberOfAttributes(relation) != LEDGER_COLUMNS)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("table \"%s\" has been renamed or altered", LEDGER_NAME));
	return relation;
}

/*
 * Sees all that is committed.  Locks keep writers of this target away, so an MVCC snapshot would
 * only add conflicts between serializable loads into different targets.
 */
static SysScanDesc
scan_target(Relation relation, Oid target_id)
{
	List *indexes = RelationGetIndexList(relation); /* which sets rd_pkindex */
	Oid index_id = relation->rd_pkindex;
	ScanKeyData key;

	list_free(indexes);
	ScanKeyInit(&key, LEDGER_TARGET + 1, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(target_id));
	return systable_beginscan(relation, index_id, OidIsValid(index_id), SnapshotSelf, 1, &key);
}

bool
ledger_knows_target(Oid ledger_id, Oid target_id)
{
	Relation relation = open_ledger_table(ledger_id, AccessShareLock);
	SysScanDesc scan = scan_target(relation, target_id);
	bool known = systable_getnext(scan) != NULL;

	systable_endscan(scan);
	table_close(relation, AccessShareLock);
	return known;
}

static LedgerEntry
entry_from_tuple(HeapTuple tuple, TupleDesc descriptor)
{
	Datum values[LEDGER_COLUMNS];
	bool nulls[LEDGER_COLUMNS];

	heap_deform_tuple(tuple, descriptor, values, nulls);
	return (LedgerEntry){
		.file_path = TextDatumGetCString(values[LEDGER_FILE_PATH]),
		.identity.size = nulls[LEDGER_SIZE] ? SIZE_UNKNOWN : DatumGetInt64(values[LEDGER_SIZE]),
		.identity.modified =
			nulls[LEDGER_MODIFIED] ? DT_NOBEGIN : DatumGetTimestampTz(values[LEDGER_MODIFIED]),
		.identity.etag = nulls[LEDGER_ETAG] ? NULL : TextDatumGetCString(values[LEDGER_ETAG]),
		.rows = DatumGetInt64(values[LEDGER_ROWS]),
		.tagged = DatumGetBool(values[LEDGER_TAGGED]),
		.truncated = DatumGetBool(values[LEDGER_TRUNCATED]),
		.tid = tuple->t_self,
		.xmin = HeapTupleHeaderGetXmin(tuple->t_data),
	};
}

static int
compare_paths(const void *a, const void *b)
{
	return strcmp(((const LedgerEntry *) a)->file_path, ((const LedgerEntry *) b)->file_path);
}

static void
read_entries(Ledger *ledger)
{
	SysScanDesc scan = scan_target(ledger->relation, ledger->target_id);
	Size capacity = 64;
	HeapTuple tuple;

	ledger->entries = palloc(capacity * sizeof(LedgerEntry));
	while ((tuple = systable_getnext(scan)) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		if ((Size) ledger->count == capacity)
			ledger->entries = repalloc_huge(ledger->entries, (capacity *= 2) * sizeof(LedgerEntry));
		ledger->entries[ledger->count++] =
			entry_from_tuple(tuple, RelationGetDescr(ledger->relation));
	}
	systable_endscan(scan);
	qsort(ledger->entries, ledger->count, sizeof(LedgerEntry), compare_paths);
}

Ledger *
ledger_open(Oid ledger_id, Oid target_id)
{
	Ledger *ledger = palloc0(sizeof(Ledger));

	ledger->relation = open_ledger_table(ledger_id, RowExclusiveLock);
	ledger->target_id = target_id;

	/* Unlike an advisory lock, this is no role's to take; unlike the target's, it spares VACUUM. */
	LockDatabaseObject(ledger_id, target_id, 0, ExclusiveLock);
	read_entries(ledger);
	return ledger;
}

void
ledger_close(Ledger *ledger)
{
	CommandCounterIncrement();
	table_close(ledger->relation, NoLock);
}

LedgerEntry *
ledger_find(const Ledger *ledger, const char *file_path)
{
	LedgerEntry key = {.file_path = file_path};

	return bsearch(&key, ledger->entries, ledger->count, sizeof(LedgerEntry), compare_paths);
}

void
ledger_require_visible(const Ledger *ledger, const LedgerEntry *entry)
{
	if (IsolationUsesXactSnapshot() && !TransactionIdIsCurrentTransactionId(entry->xmin) &&
		XidInMVCCSnapshot(entry->xmin, GetTransactionSnapshot()))
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not serialize access due to a concurrent load into \"%s\"",
					   get_rel_name(ledger->target_id)),
				errhint("The transaction might succeed if retried."));
}

char *
ledger_forget_command(const Ledger *ledger, const char *file_path)
{
	char *schema = RelationIsVisible(RelationGetRelid(ledger->relation))
					   ? NULL
					   : get_namespace_name(RelationGetNamespace(ledger->relation));

	return psprintf("SELECT %s(%s%s%s);", quote_qualified_identifier(schema, "csv_spark_forget"),
					quote_literal_cstr(qualified_table_name(ledger->target_id)),
					file_path != NULL ? ", " : "",
					file_path != NULL ? quote_literal_cstr(file_path) : "");
}

void
ledger_add(const Ledger *ledger, const LedgerEntry *entry)
{
	const FileIdentity *identity = &entry->identity;
	Datum values[LEDGER_COLUMNS] = {
		[LEDGER_TARGET] = ObjectIdGetDatum(ledger->target_id),
		[LEDGER_FILE_PATH] = CStringGetTextDatum(entry->file_path),
		[LEDGER_SIZE] = Int64GetDatum(identity->size),
		[LEDGER_MODIFIED] = TimestampTzGetDatum(identity->modified),
		[LEDGER_ETAG] = identity->etag != NULL ? CStringGetTextDatum(identity->etag) : (Datum) 0,
		[LEDGER_ROWS] = Int64GetDatum(entry->rows),
		[LEDGER_TAGGED] = BoolGetDatum(entry->tagged),
		[LEDGER_TRUNCATED] = BoolGetDatum(false),
		[LEDGER_LOADED_AT] = TimestampTzGetDatum(GetCurrentTransactionStartTimestamp()),
	};
	bool nulls[LEDGER_COLUMNS] = {
		[LEDGER_SIZE] = identity->size == SIZE_UNKNOWN,
		[LEDGER_MODIFIED] = TIMESTAMP_IS_NOBEGIN(identity->modified),
		[LEDGER_ETAG] = identity->etag == NULL,
	};
	HeapTuple tuple = heap_form_tuple(RelationGetDescr(ledger->relation), values, nulls);

	CatalogTupleInsert(ledger->relation, tuple);
	heap_freetuple(tuple);
}

void
ledger_remove(const Ledger *ledger, LedgerEntry *entry)
{
	CatalogTupleDelete(ledger->relation, &entry->tid);
}

void
ledger_mark_truncated(const Ledger *ledger, LedgerEntry *entry)
{
	TupleTableSlot *slot = table_slot_create(ledger->relation, NULL);
	int column = LEDGER_TRUNCATED + 1;
	Datum value = BoolGetDatum(true);
	bool isnull = false;

	table_tuple_fetch_row_version(ledger->relation, &entry->tid, SnapshotAny, slot);
	CatalogTupleUpdate(ledger->relation, &entry->tid,
					   heap_modify_tuple_by_cols(ExecFetchSlotHeapTuple(slot, false, NULL),
												 RelationGetDescr(ledger->relation), 1, &column,
												 &value, &isnull));
	ExecDropSingleTupleTableSlot(slot);
}
