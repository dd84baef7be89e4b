/*
 * ledger_triggers.c
 *		Keeps the ledger true to what happens to a target between loads: TRUNCATE, DROP, a
 *		partial restore and csv_spark_forget.
 *
 * Truncation is noticed by a trigger, because nothing else tells it from a rewrite such as VACUUM
 * FULL, fires without a preloaded library, and comes back with a restore.  The trigger's
 * comment says that the table has entries, so that a dump of the table without the ledger shows.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/partition.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_extension.h"
#include "catalog/pg_trigger.h"
#include "commands/comment.h"
#include "commands/event_trigger.h"
#include "commands/trigger.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "parser/parse_func.h"
#include "storage/bufmgr.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "scan/table_access.h"
#include "load/ledger.h"
#include "load/ledger_triggers.h"

PG_FUNCTION_INFO_V1(csv_spark_forget);
PG_FUNCTION_INFO_V1(csv_spark_fdw_target_truncated);
PG_FUNCTION_INFO_V1(csv_spark_fdw_objects_dropped);
PG_FUNCTION_INFO_V1(csv_spark_fdw_guard_ledger);

#define TRIGGER_NAME "csv_spark_ledger"
#define LOADED_NOTE "csv_spark_load has filled this table"

/* InvalidOid if the table has none. */
static Oid
trigger_of(Oid table_id)
{
	return get_trigger_oid(table_id, TRIGGER_NAME, true);
}

/* The user needs no right to create triggers: this one runs no code but ours. */
static void
add_trigger(Oid table_id, Oid function_id, Oid ledger_id)
{
	CreateTrigStmt statement = {.type = T_CreateTrigStmt,
								.trigname = TRIGGER_NAME,
								.timing = TRIGGER_TYPE_BEFORE,
								.events = TRIGGER_TYPE_TRUNCATE};
	ObjectAddress trigger;
	ObjectAddress extension;
	Oid user_id;
	int security_context;

	GetUserIdAndSecContext(&user_id, &security_context);
	SetUserIdAndSecContext(BOOTSTRAP_SUPERUSERID, security_context | SECURITY_LOCAL_USERID_CHANGE);
	trigger =
		CreateTriggerFiringOn(&statement, NULL, table_id, InvalidOid, InvalidOid, InvalidOid,
							  function_id, InvalidOid, NULL, false, false, TRIGGER_FIRES_ALWAYS);
	SetUserIdAndSecContext(user_id, security_context);

	/* As DEPENDS ON EXTENSION does, so that DROP EXTENSION takes it along without CASCADE. */
	ObjectAddressSet(extension, ExtensionRelationId,
					 getExtensionOfObject(RelationRelationId, ledger_id));
	recordDependencyOn(&trigger, &extension, DEPENDENCY_AUTO_EXTENSION);
	CommandCounterIncrement();
}

void
watch_for_truncation(List *table_ids, Oid ledger_id)
{
	List *name = list_make2(makeString(get_namespace_name(get_rel_namespace(ledger_id))),
							makeString("csv_spark_fdw_target_truncated"));
	Oid function_id = LookupFuncName(name, 0, NULL, false);
	ListCell *cell;

	foreach (cell, table_ids)
		if (!OidIsValid(trigger_of(lfirst_oid(cell))))
			add_trigger(lfirst_oid(cell), function_id, ledger_id);
}

static bool
has_loaded_note(Oid trigger_id)
{
	const char *comment = GetComment(trigger_id, TriggerRelationId, 0);

	return comment != NULL && strcmp(comment, LOADED_NOTE) == 0;
}

void
note_whether_loaded(const Ledger *ledger)
{
	Oid trigger_id = trigger_of(ledger->target_id);
	bool is_loaded = ledger_knows_target(RelationGetRelid(ledger->relation), ledger->target_id);

	if (OidIsValid(trigger_id) && is_loaded != has_loaded_note(trigger_id))
		CreateComments(trigger_id, TriggerRelationId, 0, is_loaded ? LOADED_NOTE : NULL);
}

static void
mark_truncated(Oid ledger_id, Oid target_id)
{
	Ledger *ledger;

	if (!ledger_knows_target(ledger_id, target_id))
		return;

	ledger = ledger_open(ledger_id, target_id);
	for (int i = 0; i < ledger->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (ledger->entries[i].rows > 0 && !ledger->entries[i].truncated)
			ledger_mark_truncated(ledger, &ledger->entries[i]);
	}
	ledger_close(ledger);
}

/* Counts all that is committed, as the ledger does. */
static bool
table_has_rows(Oid table_id)
{
	Snapshot snapshot = RegisterSnapshot(GetLatestSnapshot());
	Relation table = table_open(table_id, NoLock);
	TupleTableSlot *slot = table_slot_create(table, NULL);
	TableScanDesc scan = table_beginscan(table, snapshot, 0, NULL);
	bool found = table_scan_getnextslot(scan, ForwardScanDirection, slot);

	ExecDropSingleTupleTableSlot(slot);
	table_endscan(scan);
	table_close(table, NoLock);
	UnregisterSnapshot(snapshot);
	return found;
}

static bool
any_has_rows(List *table_ids)
{
	ListCell *cell;

	foreach (cell, table_ids)
		if (get_rel_relkind(lfirst_oid(cell)) == RELKIND_RELATION &&
			table_has_rows(lfirst_oid(cell)))
			return true;
	return false;
}

/* DISABLE TRIGGER ALL leaves a trace even after ENABLE TRIGGER ALL, which does not say ALWAYS. */
static bool
has_been_watched(Relation target)
{
	const TriggerDesc *triggers = target->trigdesc;

	for (int i = 0; triggers != NULL && i < triggers->numtriggers; i++)
		if (strcmp(triggers->triggers[i].tgname, TRIGGER_NAME) == 0)
			return triggers->triggers[i].tgenabled == TRIGGER_FIRES_ALWAYS;
	return false;
}

Ledger *
open_reconciled_ledger(Oid ledger_id, Relation target, List *table_ids)
{
	Oid target_id = RelationGetRelid(target);
	Ledger *ledger = ledger_open(ledger_id, target_id);

	/* A table without rows, as from a dump of the schema alone, can safely start afresh. */
	if (ledger->count == 0 && has_loaded_note(trigger_of(target_id)) && any_has_rows(table_ids))
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("the ledger has lost its entries for \"%s\"", RelationGetRelationName(target)),
			errdetail("Files have been loaded into the table, and it may have been restored "
					  "without the data of csv_spark_ledger."),
			errhint("Restore those entries. Or make sure that the table has no rows of the "
					"source's files, and use %s",
					ledger_forget_command(ledger, NULL)));
	if (ledger->count == 0 || has_been_watched(target) || any_has_rows(table_ids))
		return ledger;

	ledger_close(ledger);
	mark_truncated(ledger_id, target_id);
	return ledger_open(ledger_id, target_id);
}

Datum
csv_spark_fdw_target_truncated(PG_FUNCTION_ARGS)
{
	TriggerData *trigger = (TriggerData *) fcinfo->context;
	Relation table;
	ListCell *cell;

	if (!CALLED_AS_TRIGGER(fcinfo) || !TRIGGER_FIRED_BY_TRUNCATE(trigger->tg_event))
		ereport(ERROR, errcode(ERRCODE_E_R_I_E_TRIGGER_PROTOCOL_VIOLATED),
				errmsg("function was not called by a TRUNCATE trigger"));

	table = trigger->tg_relation;
	mark_truncated(ledger_id_for(fcinfo), RelationGetRelid(table));

	/* An empty partition takes no rows from the tables above it. */
	if (table->rd_rel->relispartition && table->rd_rel->relkind == RELKIND_RELATION &&
		RelationGetNumberOfBlocks(table) > 0)
		foreach (cell, get_partition_ancestors(RelationGetRelid(table)))
			mark_truncated(ledger_id_for(fcinfo), lfirst_oid(cell));
	return PointerGetDatum(NULL);
}

static void
purge_target(Oid ledger_id, Oid target_id)
{
	Ledger *ledger = ledger_open(ledger_id, target_id);

	for (int i = 0; i < ledger->count; i++)
		ledger_remove(ledger, &ledger->entries[i]);
	ledger_close(ledger);
}

Datum
csv_spark_fdw_objects_dropped(PG_FUNCTION_ARGS)
{
	Oid ledger_id = ledger_id_for(fcinfo);

	if (!CALLED_AS_EVENT_TRIGGER(fcinfo))
		ereport(ERROR, errcode(ERRCODE_E_R_I_E_EVENT_TRIGGER_PROTOCOL_VIOLATED),
				errmsg("function was not called by an event trigger"));
	if (!OidIsValid(ledger_id))
		PG_RETURN_VOID();

	SPI_connect();
	SPI_execute("SELECT objid FROM pg_catalog.pg_event_trigger_dropped_objects() "
				"WHERE object_type OPERATOR(pg_catalog.=) 'table' AND NOT is_temporary",
				true, 0);
	for (uint64 i = 0; i < SPI_processed; i++)
	{
		bool isnull;
		Datum id = SPI_getbinval(SPI_tuptable->vals[i], SPI_tuptable->tupdesc, 1, &isnull);

		if (ledger_knows_target(ledger_id, DatumGetObjectId(id)))
			purge_target(ledger_id, DatumGetObjectId(id));
	}
	SPI_finish();
	PG_RETURN_VOID();
}

Datum
csv_spark_forget(PG_FUNCTION_ARGS)
{
	const char *file_path = PG_ARGISNULL(1) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(1));
	int64 removed = 0;
	Ledger *ledger;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();

	PreventCommandIfReadOnly("csv_spark_forget()");
	table_close(open_target(PG_GETARG_OID(0)), NoLock);
	ledger = ledger_open(ledger_id_for(fcinfo), PG_GETARG_OID(0));
	for (int i = 0; i < ledger->count; i++)
	{
		LedgerEntry *entry = &ledger->entries[i];

		if (file_path != NULL && strcmp(entry->file_path, file_path) != 0)
			continue;
		ledger_require_visible(ledger, entry);
		ledger_remove(ledger, entry);
		removed++;
	}
	note_whether_loaded(ledger);
	ledger_close(ledger);
	PG_RETURN_INT64(removed);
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
