/*
 * forget.c
 *		csv_spark_forget, and the trigger that leaves other roles no other way to change the ledger.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "commands/trigger.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "scan/table_access.h"
#include "load/target_notes.h"
#include "load/target_tables.h"
#include "load/transfer.h"

PG_FUNCTION_INFO_V1(csv_spark_forget);
PG_FUNCTION_INFO_V1(csv_spark_fdw_guard_ledger);

static bool
is_meant(const LedgerEntry *entry, const char *file_path)
{
	return file_path == NULL || strcmp(entry->file_path, file_path) == 0 ||
		   (entry->archive.path != NULL && strcmp(entry->archive.path, file_path) == 0);
}

/*
 * The target can have rows of files that the ledger does not know, as after a restore without it.  Each
 * such path gets a forgotten entry.  Returns how many.
 */
static int
forget_unknown_paths(const Ledger *ledger, const char *file_path)
{
	List *entries = NIL;
	int count;

	SPI_connect();
	SPI_execute(
		psprintf(
			"SELECT path, pg_catalog.count(*) FROM (SELECT " PATH_COLUMN
			"::pg_catalog.text COLLATE pg_catalog.\"C\" AS path FROM %s) AS target WHERE path %s GROUP BY path",
			qualified_table_name(ledger->target_id),
			file_path != NULL ? psprintf("OPERATOR(pg_catalog.=) %s", quote_literal_cstr(file_path))
							  : "IS NOT NULL"),
		false, 0);
	for (uint64 i = 0; i < SPI_processed; i++)
	{
		HeapTuple row = SPI_tuptable->vals[i];
		LedgerEntry *entry = palloc(sizeof(LedgerEntry));
		bool isnull;

		*entry = (LedgerEntry){
			.target_id = ledger->target_id,
			.file_path = SPI_getvalue(row, SPI_tuptable->tupdesc, 1),
			.identity = {SIZE_UNKNOWN, DT_NOBEGIN},
			.rows = DatumGetInt64(SPI_getbinval(row, SPI_tuptable->tupdesc, 2, &isnull)),
			.rejected = 1, /* it may have some */
			.tagged = true,
			.forgotten = true,
			.loaded_at = GetCurrentTransactionStartTimestamp()};
		entries = lappend(entries, entry);
	}
	ledger_add(ledger, entries);
	count = list_length(entries);
	SPI_finish();
	return count;
}

/* An entry whose rows or rejects the next load could find stays, marked, so that it replaces them. */
Datum
csv_spark_forget(PG_FUNCTION_ARGS)
{
	const char *file_path = PG_ARGISNULL(1) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(1));
	Oid target_id = PG_GETARG_OID(0);
	List *removed = NIL;
	List *marked = NIL;
	Ledger *ledger;
	List *table_ids;
	bool can_find_rows;
	bool is_known = false;
	int count;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();

	PreventCommandIfReadOnly("csv_spark_forget()");
	table_close(open_target(target_id), NoLock);
	table_ids = tables_of_target(target_id);
	ledger = ledger_open(ledger_id_for(fcinfo), target_id);
	can_find_rows = get_attnum(target_id, PATH_COLUMN) > 0 && any_has_rows(table_ids);
	for (int i = 0; i < ledger->count; i++)
	{
		LedgerEntry *entry = &ledger->entries[i];

		if (!is_meant(entry, file_path))
			continue;
		is_known = true;
		if (entry->forgotten)
			continue;
		ledger_require_visible(ledger, entry);
		entry->forgotten = true;
		if (!can_find_rows)
			entry->rows = 0;
		if (entry->rows > 0 || entry->rejected > 0)
			marked = lappend(marked, entry);
		else
			removed = lappend(removed, entry);
	}
	ledger_update(ledger, marked);
	ledger_remove(ledger, removed);
	count = !is_known && can_find_rows ? forget_unknown_paths(ledger, file_path)
									   : list_length(marked) + list_length(removed);
	note_whether_loaded(ledger);
	ledger_close(ledger);
	PG_RETURN_INT64(count);
}

Datum
csv_spark_fdw_guard_ledger(PG_FUNCTION_ARGS)
{
	TriggerData *trigger = (TriggerData *) fcinfo->context;

	if (!CALLED_AS_TRIGGER(fcinfo))
		ereport(ERROR, errcode(ERRCODE_E_R_I_E_TRIGGER_PROTOCOL_VIOLATED),
				errmsg("function was not called by a trigger"));
	if (!has_privs_of_role(GetUserId(), trigger->tg_relation->rd_rel->relowner))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to change \"%s\"",
					   RelationGetRelationName(trigger->tg_relation)),
				errhint("Use csv_spark_forget() to make files load again."));
	return PointerGetDatum(NULL);
}
