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
#include "catalog/partition.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "compat.h"
#include "store/store.h"
#include "scan/table_access.h"
#include "load/ledger.h"
#include "load/ledger_target.h"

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
	SysScanDesc scan = ledger_table_scan(&table, BTEqualStrategyNumber, target_by_id(target_id));
	bool known = systable_getnext(scan) != NULL;

	systable_endscan(scan);
	table_close(table.relation, AccessShareLock);
	return known;
}

List *
ledger_targets(Oid ledger_id)
{
	LedgerTable table = ledger_table_open(ledger_id, AccessShareLock);
	SysScanDesc scan = ledger_table_scan(&table, BTGreaterStrategyNumber, target_by_id(InvalidOid));
	List *ids = NIL;
	HeapTuple tuple;

	while ((tuple = systable_getnext(scan)) != NULL)
	{
		Oid id = target_stored_id(ledger_table_row(&table, tuple).values[LEDGER_TARGET]);

		CHECK_FOR_INTERRUPTS();
		if (!OidIsValid(id))
			continue;
		ids = list_append_unique_oid(ids, id);

		/* An index lets the scan skip the target's other entries. */
		if (OidIsValid(table.index_id))
		{
			systable_endscan(scan);
			scan = ledger_table_scan(&table, BTGreaterStrategyNumber, target_by_id(id));
		}
	}
	systable_endscan(scan);
	table_close(table.relation, AccessShareLock);
	return ids;
}

static const char *
text_in(const LedgerRow *row, LedgerColumn column)
{
	return row->nulls[column] ? NULL : TextDatumGetCString(row->values[column]);
}

/* NULL for a value that is no digest. */
static Digest *
digest_in(Datum value, bool isnull)
{
	const bytea *bytes = isnull ? NULL : DatumGetByteaPP(value);

	if (bytes == NULL || VARSIZE_ANY_EXHDR(bytes) != sizeof(Digest))
		return NULL;
	return memcpy(palloc(sizeof(Digest)), VARDATA_ANY(bytes), sizeof(Digest));
}

static List *
digests_in(Datum array)
{
	ArrayIterator iterator = array_create_iterator(DatumGetArrayTypeP(array), 0, NULL);
	List *digests = NIL;
	Datum value;
	bool isnull;

	while (array_iterate(iterator, &value, &isnull))
	{
		Digest *digest = digest_in(value, isnull);

		if (digest != NULL)
			digests = lappend(digests, digest);
	}
	return digests;
}

static LedgerEntry
entry_from_tuple(const Ledger *ledger, HeapTuple tuple)
{
	LedgerRow row = ledger_table_row(&ledger->table, tuple);
	const Datum *values = row.values;
	const bool *nulls = row.nulls;

	/* The owner can drop NOT NULL, and a guess at these could lose or double rows. */
	if (nulls[LEDGER_FILE_PATH] || nulls[LEDGER_ROWS] || nulls[LEDGER_TRUNCATED])
		ereport(ERROR, errcode(ERRCODE_NOT_NULL_VIOLATION),
				errmsg("an entry of \"%s\" has NULL in file_path, rows or truncated", LEDGER_NAME));
	return (LedgerEntry){
		.target_id = ledger->target_id,
		.file_path = text_in(&row, LEDGER_FILE_PATH),
		.url_digest = digest_in(values[LEDGER_URL_DIGEST], nulls[LEDGER_URL_DIGEST]),
		.identity.size = nulls[LEDGER_SIZE] ? SIZE_UNKNOWN : DatumGetInt64(values[LEDGER_SIZE]),
		.identity.modified =
			nulls[LEDGER_MODIFIED] ? DT_NOBEGIN : DatumGetTimestampTz(values[LEDGER_MODIFIED]),
		.identity.etag = text_in(&row, LEDGER_ETAG),
		.identity.local_version = text_in(&row, LEDGER_LOCAL_VERSION),
		.archive.path = text_in(&row, LEDGER_ARCHIVE),
		.archive.listing = digest_in(values[LEDGER_ARCHIVE_LISTING], nulls[LEDGER_ARCHIVE_LISTING]),
		.archive.members = DatumGetInt32(values[LEDGER_ARCHIVE_MEMBERS]),
		.digest = digest_in(values[LEDGER_DIGEST], nulls[LEDGER_DIGEST]),
		.loaded_digests =
			nulls[LEDGER_LOADED_DIGESTS] ? NIL : digests_in(values[LEDGER_LOADED_DIGESTS]),
		.rows = DatumGetInt64(values[LEDGER_ROWS]),
		.rejected = DatumGetInt64(values[LEDGER_REJECTED]),
		.tagged = DatumGetBool(values[LEDGER_TAGGED]),
		.truncated = DatumGetBool(values[LEDGER_TRUNCATED]),
		.skipped = DatumGetBool(values[LEDGER_SKIPPED]),
		.forgotten = DatumGetBool(values[LEDGER_FORGOTTEN]),
		.loaded_at = DatumGetTimestampTz(values[LEDGER_LOADED_AT]),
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
read_entries(Ledger *ledger, Datum target)
{
	SysScanDesc scan = ledger_table_scan(&ledger->table, BTEqualStrategyNumber, target);
	Size capacity = 64;
	HeapTuple tuple;

	ledger->entries = palloc(capacity * sizeof(LedgerEntry));
	ledger->count = 0;
	while ((tuple = systable_getnext(scan)) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		if ((Size) ledger->count == capacity)
			ledger->entries = repalloc_huge(ledger->entries, (capacity *= 2) * sizeof(LedgerEntry));
		ledger->entries[ledger->count++] = entry_from_tuple(ledger, tuple);
	}
	systable_endscan(scan);
	qsort(ledger->entries, ledger->count, sizeof(LedgerEntry), compare_paths);
}

Ledger *
ledger_read(Oid ledger_id, Oid target_id)
{
	Ledger *ledger = palloc0(sizeof(Ledger));

	ledger->table = ledger_table_open(ledger_id, RowExclusiveLock);
	ledger->target_id = target_id;
	read_entries(ledger, target_by_id(target_id));
	return ledger;
}

/* Entries that a subscription or a restore brought before their table.  Later ones prevail. */
static void
adopt_entries_by_name(Ledger *ledger)
{
	Ledger named = *ledger;
	List *adopted = NIL;
	List *outdated = NIL;

	read_entries(&named, target_by_name(ledger->target_id));
	for (int i = 0; i < named.count; i++)
	{
		List **fate = ledger_find(ledger, named.entries[i].file_path) ? &outdated : &adopted;

		*fate = lappend(*fate, &named.entries[i]);
	}
	ledger_remove(ledger, outdated);
	ledger_update(ledger, adopted);
	if (adopted != NIL)
		read_entries(ledger, target_by_id(ledger->target_id));
}

Ledger *
ledger_open(Oid ledger_id, Oid target_id)
{
	List *above = get_rel_relispartition(target_id) ? get_partition_ancestors(target_id) : NIL;
	Ledger *ledger;

	/* Unlike an advisory lock, this is no role's to take; unlike the target's, it spares VACUUM. */
	for (int i = list_length(above) - 1; i >= 0; i--)
		LockDatabaseObject(ledger_id, list_nth_oid(above, i), 0, ShareLock);
	LockDatabaseObject(ledger_id, target_id, 0, ExclusiveLock);

	ledger = ledger_read(ledger_id, target_id);
	if (get_rel_name(target_id) != NULL)
		adopt_entries_by_name(ledger);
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

static Datum
text_or_null(const char *text)
{
	return text != NULL ? CStringGetTextDatum(text) : (Datum) 0;
}

static Datum
digest_or_null(const Digest *digest)
{
	if (digest == NULL)
		return (Datum) 0;
	return PointerGetDatum(cstring_to_text_with_len((const char *) digest, sizeof(Digest)));
}

static Datum
digests_or_null(const List *digests)
{
	ArrayBuildState *array = NULL;
	ListCell *cell;

	foreach (cell, digests)
		array = accumArrayResult(array, digest_or_null(lfirst(cell)), false, BYTEAOID,
								 CurrentMemoryContext);
	return array != NULL ? makeArrayResult(array, CurrentMemoryContext) : (Datum) 0;
}

static LedgerRow
row_from_entry(const LedgerEntry *entry)
{
	const FileIdentity *identity = &entry->identity;

	return (LedgerRow){.values =
						   {
							   [LEDGER_TARGET] = target_by_id(entry->target_id),
							   [LEDGER_FILE_PATH] = CStringGetTextDatum(entry->file_path),
							   [LEDGER_SIZE] = Int64GetDatum(identity->size),
							   [LEDGER_MODIFIED] = TimestampTzGetDatum(identity->modified),
							   [LEDGER_ETAG] = text_or_null(identity->etag),
							   [LEDGER_ROWS] = Int64GetDatum(entry->rows),
							   [LEDGER_TAGGED] = BoolGetDatum(entry->tagged),
							   [LEDGER_TRUNCATED] = BoolGetDatum(entry->truncated),
							   [LEDGER_LOADED_AT] = TimestampTzGetDatum(entry->loaded_at),
							   [LEDGER_URL_DIGEST] = digest_or_null(entry->url_digest),
							   [LEDGER_LOCAL_VERSION] = text_or_null(identity->local_version),
							   [LEDGER_DIGEST] = digest_or_null(entry->digest),
							   [LEDGER_LOADED_DIGESTS] = digests_or_null(entry->loaded_digests),
							   [LEDGER_REJECTED] = Int64GetDatum(entry->rejected),
							   [LEDGER_SKIPPED] = BoolGetDatum(entry->skipped),
							   [LEDGER_FORGOTTEN] = BoolGetDatum(entry->forgotten),
							   [LEDGER_ARCHIVE] = text_or_null(entry->archive.path),
							   [LEDGER_ARCHIVE_LISTING] = digest_or_null(entry->archive.listing),
							   [LEDGER_ARCHIVE_MEMBERS] = Int32GetDatum(entry->archive.members),
						   },
					   .nulls = {
						   [LEDGER_SIZE] = identity->size == SIZE_UNKNOWN,
						   [LEDGER_MODIFIED] = TIMESTAMP_IS_NOBEGIN(identity->modified),
						   [LEDGER_ETAG] = identity->etag == NULL,
						   [LEDGER_URL_DIGEST] = entry->url_digest == NULL,
						   [LEDGER_LOCAL_VERSION] = identity->local_version == NULL,
						   [LEDGER_DIGEST] = entry->digest == NULL,
						   [LEDGER_LOADED_DIGESTS] = entry->loaded_digests == NIL,
						   [LEDGER_ARCHIVE] = entry->archive.path == NULL,
						   [LEDGER_ARCHIVE_LISTING] = entry->archive.listing == NULL,
						   [LEDGER_ARCHIVE_MEMBERS] = entry->archive.listing == NULL,
					   }};
}

static void
write_entries(const Ledger *ledger, List *entries, CmdType command)
{
	LedgerWriter *writer;
	ListCell *cell;

	if (entries == NIL)
		return;
	writer = ledger_write_begin(&ledger->table);
	foreach (cell, entries)
	{
		LedgerEntry *entry = lfirst(cell);
		LedgerRow row = row_from_entry(entry);

		if (command == CMD_INSERT)
			ledger_write_insert(writer, &row);
		else if (command == CMD_UPDATE)
			ledger_write_update(writer, &entry->tid, &row);
		else
			ledger_write_delete(writer, &entry->tid);
	}
	ledger_write_end(writer);
}

void
ledger_add(const Ledger *ledger, List *entries)
{
	write_entries(ledger, entries, CMD_INSERT);
}

void
ledger_remove(const Ledger *ledger, List *entries)
{
	write_entries(ledger, entries, CMD_DELETE);
}

void
ledger_update(const Ledger *ledger, List *entries)
{
	write_entries(ledger, entries, CMD_UPDATE);
}
