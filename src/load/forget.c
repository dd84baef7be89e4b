/*
 * forget.c
 *		csv_spark_forget, and the trigger that leaves other roles no other way to change the ledger.
 */
#include "postgres.h"

#include "access/table.h"
#include "commands/trigger.h"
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

		if (entry->forgotten || !is_meant(entry, file_path))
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
	note_whether_loaded(ledger);
	ledger_close(ledger);
	PG_RETURN_INT64(list_length(marked) + list_length(removed));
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
