/*
 * ledger.c
 *		The table csv_spark_ledger: which version of which file each target has had.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "store/store.h"
#include "scan/table_access.h"
#include "load/ledger.h"

Oid
ledger_id_for(FunctionCallInfo fcinfo)
{
	Oid id = get_relname_relid(LEDGER_NAME, get_func_namespace(fcinfo->flinfo->fn_oid));

	/* Once the ledger has been renamed, any role may be able to make a table of its name. */
	return OidIsValid(getExtensionOfObject(RelationRelationId, id)) ? id : InvalidOid;
}

bool
ledger_knows_target(Oid ledger_id, Oid target_id)
{
	LedgerTable table = ledger_table_open(ledger_id, AccessShareLock);
	SysScanDesc scan = ledger_table_scan(&table, BTEqualStrategyNumber, target_id);
	bool known = systable_getnext(scan) != NULL;

	systable_endscan(scan);
	table_close(table.relation, AccessShareLock);
	return known;
}

List *
ledger_targets(Oid ledger_id)
{
	LedgerTable table = ledger_table_open(ledger_id, AccessShareLock);
	SysScanDesc scan = ledger_table_scan(&table, BTGreaterStrategyNumber, InvalidOid);
	List *ids = NIL;
	HeapTuple tuple;

	while ((tuple = systable_getnext(scan)) != NULL)
	{
		Oid id = DatumGetObjectId(ledger_table_row(&table, tuple).values[LEDGER_TARGET]);

		CHECK_FOR_INTERRUPTS();
		ids = list_append_unique_oid(ids, id);

		/* An index lets the scan skip the target's other entries. */
		if (OidIsValid(table.index_id))
		{
			systable_endscan(scan);
			scan = ledger_table_scan(&table, BTGreaterStrategyNumber, id);
		}
	}
	systable_endscan(scan);
	table_close(table.relation, AccessShareLock);
	return ids;
}

static LedgerEntry
entry_from_tuple(const LedgerTable *table, HeapTuple tuple)
{
	LedgerRow row = ledger_table_row(table, tuple);
	const Datum *values = row.values;
	const bool *nulls = row.nulls;

	/* The owner can drop NOT NULL, and a guess at these could lose or double rows. */
	if (nulls[LEDGER_FILE_PATH] || nulls[LEDGER_ROWS] || nulls[LEDGER_TRUNCATED])
		ereport(ERROR, errcode(ERRCODE_NOT_NULL_VIOLATION),
				errmsg("an entry of \"%s\" has NULL in file_path, rows or truncated", LEDGER_NAME));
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
	SysScanDesc scan = ledger_table_scan(&ledger->table, BTEqualStrategyNumber, ledger->target_id);
	Size capacity = 64;
	HeapTuple tuple;

	ledger->entries = palloc(capacity * sizeof(LedgerEntry));
	while ((tuple = systable_getnext(scan)) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		if ((Size) ledger->count == capacity)
			ledger->entries = repalloc_huge(ledger->entries, (capacity *= 2) * sizeof(LedgerEntry));
		ledger->entries[ledger->count++] = entry_from_tuple(&ledger->table, tuple);
	}
	systable_endscan(scan);
	qsort(ledger->entries, ledger->count, sizeof(LedgerEntry), compare_paths);
}

Ledger *
ledger_open(Oid ledger_id, Oid target_id)
{
	Ledger *ledger = palloc0(sizeof(Ledger));

	ledger->table = ledger_table_open(ledger_id, RowExclusiveLock);
	ledger->target_id = target_id;

	/* Unlike an advisory lock, this is no role's to take; unlike the target's, it spares VACUUM. */
	LockDatabaseObject(ledger_id, target_id, 0, ExclusiveLock);
	read_entries(ledger);
	return ledger;
}

void
ledger_close(Ledger *ledger)
{
	table_close(ledger->table.relation, NoLock);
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
	char *schema = RelationIsVisible(RelationGetRelid(ledger->table.relation))
					   ? NULL
					   : get_namespace_name(RelationGetNamespace(ledger->table.relation));

	return psprintf("SELECT %s(%s%s%s);", quote_qualified_identifier(schema, "csv_spark_forget"),
					quote_literal_cstr(qualified_table_name(ledger->target_id)),
					file_path != NULL ? ", " : "",
					file_path != NULL ? quote_literal_cstr(file_path) : "");
}

static void
insert_entry(LedgerWriter *writer, const Ledger *ledger, LedgerEntry *entry)
{
	const FileIdentity *identity = &entry->identity;
	LedgerRow row = {
		.values =
			{
				[LEDGER_TARGET] = ObjectIdGetDatum(ledger->target_id),
				[LEDGER_FILE_PATH] = CStringGetTextDatum(entry->file_path),
				[LEDGER_SIZE] = Int64GetDatum(identity->size),
				[LEDGER_MODIFIED] = TimestampTzGetDatum(identity->modified),
				[LEDGER_ETAG] =
					identity->etag != NULL ? CStringGetTextDatum(identity->etag) : (Datum) 0,
				[LEDGER_ROWS] = Int64GetDatum(entry->rows),
				[LEDGER_TAGGED] = BoolGetDatum(entry->tagged),
				[LEDGER_TRUNCATED] = BoolGetDatum(false),
				[LEDGER_LOADED_AT] = TimestampTzGetDatum(GetCurrentTransactionStartTimestamp()),
			},
		.nulls = {
			[LEDGER_SIZE] = identity->size == SIZE_UNKNOWN,
			[LEDGER_MODIFIED] = TIMESTAMP_IS_NOBEGIN(identity->modified),
			[LEDGER_ETAG] = identity->etag == NULL,
		}};

	ledger_write_insert(writer, &row);
}

static void
delete_entry(LedgerWriter *writer, const Ledger *ledger, LedgerEntry *entry)
{
	ledger_write_delete(writer, &entry->tid);
}

static void
mark_entry(LedgerWriter *writer, const Ledger *ledger, LedgerEntry *entry)
{
	ledger_write_truncated(writer, &entry->tid);
}

static void
write_entries(const Ledger *ledger, List *entries,
			  void (*write)(LedgerWriter *writer, const Ledger *ledger, LedgerEntry *entry))
{
	LedgerWriter *writer;
	ListCell *cell;

	if (entries == NIL)
		return;
	writer = ledger_write_begin(&ledger->table);
	foreach (cell, entries)
		write(writer, ledger, lfirst(cell));
	ledger_write_end(writer);
}

void
ledger_add(const Ledger *ledger, List *entries)
{
	write_entries(ledger, entries, insert_entry);
}

void
ledger_remove(const Ledger *ledger, List *entries)
{
	write_entries(ledger, entries, delete_entry);
}

void
ledger_mark_truncated(const Ledger *ledger, List *entries)
{
	write_entries(ledger, entries, mark_entry);
}
