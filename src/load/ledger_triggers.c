/*
 * ledger_triggers.c
 *		Keeps the ledger true to what happens to a target between loads: TRUNCATE, DROP, a
 *		partial restore and csv_spark_forget.
 *
 * Truncation is noticed by a trigger, because nothing else tells it from a rewrite such as VACUUM
 * FULL, fires without a preloaded library, and comes back with a restore.  Its comment
 * holds what the table itself must remember; see the README.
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
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "errors/subtransaction.h"
#include "scan/table_access.h"
#include "load/ledger.h"
#include "load/ledger_triggers.h"

PG_FUNCTION_INFO_V1(csv_spark_forget);
PG_FUNCTION_INFO_V1(csv_spark_fdw_target_truncated);
PG_FUNCTION_INFO_V1(csv_spark_fdw_objects_dropped);
PG_FUNCTION_INFO_V1(csv_spark_fdw_guard_ledger);

#define TRIGGER_NAME "csv_spark_ledger"

/* The trigger's comment is made of these. */
#define LOADED_NOTE "csv_spark_load has filled this table"
#define TRUNCATED_NOTE " (truncated, which the ledger does not show yet)"

/* Long enough for a transaction that is ending to let go of its locks. */
#define UPKEEP_LOCK_TIMEOUT "100ms"

/* Work on the ledger for a statement that must go on without it. */
typedef struct Upkeep
{
	Oid ledger_id;
	List *target_ids;
	void (*apply)(Oid ledger_id, Oid target_id);
	bool is_done;
} Upkeep;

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
has_note(Oid table_id, const char *note)
{
	const char *comment = GetComment(trigger_of(table_id), TriggerRelationId, 0);

	return comment != NULL && strstr(comment, note) != NULL;
}

static void
set_notes(Oid table_id, bool is_loaded, bool is_truncated)
{
	if (!OidIsValid(trigger_of(table_id)))
		return;
	CreateComments(
		trigger_of(table_id), TriggerRelationId, 0,
		psprintf("%s%s", is_loaded ? LOADED_NOTE : "", is_truncated ? TRUNCATED_NOTE : ""));
	CommandCounterIncrement();
}

void
note_whether_loaded(const Ledger *ledger)
{
	Oid target_id = ledger->target_id;
	bool is_loaded = ledger_knows_target(RelationGetRelid(ledger->table.relation), target_id);

	if (is_loaded != has_note(target_id, LOADED_NOTE))
		set_notes(target_id, is_loaded, has_note(target_id, TRUNCATED_NOTE));
}

static void
mark_truncated(Oid ledger_id, Oid target_id)
{
	Ledger *ledger = ledger_open(ledger_id, target_id);
	List *entries = NIL;

	for (int i = 0; i < ledger->count; i++)
		if (ledger->entries[i].rows > 0 && !ledger->entries[i].truncated)
			entries = lappend(entries, &ledger->entries[i]);
	ledger_mark_truncated(ledger, entries);
	ledger_close(ledger);
}

static void
purge_target(Oid ledger_id, Oid target_id)
{
	Ledger *ledger;
	List *entries = NIL;

	/* A table whose creation has only just committed is seen once it has been locked. */
	LockRelationOid(target_id, AccessShareLock);
	if (get_rel_name(target_id) != NULL)
		return;

	ledger = ledger_open(ledger_id, target_id);
	for (int i = 0; i < ledger->count; i++)
		entries = lappend(entries, &ledger->entries[i]);
	ledger_remove(ledger, entries);
	ledger_close(ledger);
}

static void
apply_upkeep(const Upkeep *upkeep)
{
	ListCell *cell;

	foreach (cell, upkeep->target_ids)
		if (ledger_knows_target(upkeep->ledger_id, lfirst_oid(cell)))
			upkeep->apply(upkeep->ledger_id, lfirst_oid(cell));
}

static bool
has_deferrable_trigger(Oid ledger_id)
{
	Relation ledger = table_open(ledger_id, NoLock);
	bool found = false;

	for (int i = 0; ledger->trigdesc != NULL && i < ledger->trigdesc->numtriggers; i++)
		found |= ledger->trigdesc->triggers[i].tgdeferrable;
	table_close(ledger, NoLock);
	return found;
}

static void
apply_upkeep_unless_hindered(void *arg)
{
	Upkeep *upkeep = arg;
	int guc_level;

	if (!ConditionalLockRelationOid(upkeep->ledger_id, RowExclusiveLock))
		return;

	/* A deferred trigger would fail at commit, where nothing can catch it. */
	upkeep->is_done = !has_deferrable_trigger(upkeep->ledger_id);
	if (upkeep->is_done)
	{
		guc_level = NewGUCNestLevel();
		set_config_option("lock_timeout", UPKEEP_LOCK_TIMEOUT, PGC_USERSET, PGC_S_SESSION,
						  GUC_ACTION_SAVE, true, 0, false);
		apply_upkeep(upkeep);
		AtEOXact_GUC(true, guc_level);

		/* The timeout can strike just as a lock is granted. */
		CHECK_FOR_INTERRUPTS();
	}
	UnlockRelationOid(upkeep->ledger_id, RowExclusiveLock);
}

/* Returns false, and changes nothing, if the ledger is locked or cannot be written. */
static bool
try_upkeep(Oid ledger_id, List *target_ids, void (*apply)(Oid ledger_id, Oid target_id))
{
	Upkeep upkeep = {ledger_id, target_ids, apply};
	ErrorData *error;

	if (target_ids == NIL || !OidIsValid(ledger_id))
		return false;
	error = run_in_subtransaction(apply_upkeep_unless_hindered, &upkeep);
	if (error == NULL)
		return upkeep.is_done;
	if (error->sqlerrcode == ERRCODE_QUERY_CANCELED)
		ReThrowError(error);
	elog(DEBUG1, "the ledger is left for the next load to update: %s", error->message);
	return false;
}

void
purge_dropped_targets(Oid ledger_id)
{
	List *dropped = NIL;
	ListCell *cell;

	foreach (cell, ledger_targets(ledger_id))
		if (get_rel_name(lfirst_oid(cell)) == NULL)
			dropped = lappend_oid(dropped, lfirst_oid(cell));
	try_upkeep(ledger_id, dropped, purge_target);
}

static List *
table_and_ancestors(Oid table_id)
{
	return lcons_oid(table_id,
					 get_rel_relispartition(table_id) ? get_partition_ancestors(table_id) : NIL);
}

/* Enters a truncation that only the table's own note records. */
static void
catch_up_with_truncation(Oid ledger_id, Oid table_id)
{
	if (!has_note(table_id, TRUNCATED_NOTE))
		return;

	/* A load into a partition and one into its parent may both have seen the note. */
	ledger_close(ledger_open(ledger_id, table_id));
	if (!has_note(table_id, TRUNCATED_NOTE))
		return;
	apply_upkeep(&(Upkeep){ledger_id, table_and_ancestors(table_id), mark_truncated});
	set_notes(table_id, has_note(table_id, LOADED_NOTE), false);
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
	Ledger *ledger;
	ListCell *cell;

	foreach (cell, table_ids)
		catch_up_with_truncation(ledger_id, lfirst_oid(cell));
	ledger = ledger_open(ledger_id, target_id);

	/* A table without rows, as from a dump of the schema alone, can safely start afresh. */
	if (ledger->count == 0 && has_note(target_id, LOADED_NOTE) && any_has_rows(table_ids))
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
	Oid table_id;
	bool has_rows;
	bool is_loaded;

	if (!CALLED_AS_TRIGGER(fcinfo) || !TRIGGER_FIRED_BY_TRUNCATE(trigger->tg_event))
		ereport(ERROR, errcode(ERRCODE_E_R_I_E_TRIGGER_PROTOCOL_VIOLATED),
				errmsg("function was not called by a TRUNCATE trigger"));

	table = trigger->tg_relation;
	table_id = RelationGetRelid(table);
	has_rows = table->rd_rel->relkind == RELKIND_RELATION && RelationGetNumberOfBlocks(table) > 0;
	is_loaded = has_note(table_id, LOADED_NOTE);

	/* An empty partition takes no rows from the tables above it. */
	if (!try_upkeep(ledger_id_for(fcinfo),
					has_rows ? table_and_ancestors(table_id) : list_make1_oid(table_id),
					mark_truncated) &&
		(has_rows || is_loaded))
		set_notes(table_id, is_loaded, true);
	return PointerGetDatum(NULL);
}

Datum
csv_spark_fdw_objects_dropped(PG_FUNCTION_ARGS)
{
	List *dropped = NIL;

	if (!CALLED_AS_EVENT_TRIGGER(fcinfo))
		ereport(ERROR, errcode(ERRCODE_E_R_I_E_EVENT_TRIGGER_PROTOCOL_VIOLATED),
				errmsg("function was not called by an event trigger"));

	SPI_connect();
	SPI_execute("SELECT objid FROM pg_catalog.pg_event_trigger_dropped_objects() "
				"WHERE object_type OPERATOR(pg_catalog.=) 'table' AND NOT is_temporary",
				true, 0);
	for (uint64 i = 0; i < SPI_processed; i++)
	{
		bool isnull;
		Datum id = SPI_getbinval(SPI_tuptable->vals[i], SPI_tuptable->tupdesc, 1, &isnull);

		dropped = lappend_oid(dropped, DatumGetObjectId(id));
	}
	try_upkeep(ledger_id_for(fcinfo), dropped, purge_target);
	SPI_finish();
	PG_RETURN_VOID();
}

Datum
csv_spark_forget(PG_FUNCTION_ARGS)
{
	const char *file_path = PG_ARGISNULL(1) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(1));
	List *removed = NIL;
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
		removed = lappend(removed, entry);
	}
	ledger_remove(ledger, removed);
	note_whether_loaded(ledger);
	ledger_close(ledger);
	PG_RETURN_INT64(list_length(removed));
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
