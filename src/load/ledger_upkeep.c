/*
 * ledger_upkeep.c
 *		Keeps the ledger true to what happens to a target between loads: TRUNCATE, DROP and a
 *		partial restore.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/partition.h"
#include "commands/event_trigger.h"
#include "commands/trigger.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "storage/lmgr.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "errors/subtransaction.h"
#include "load/ledger_upkeep.h"
#include "load/target_notes.h"
#include "load/target_tables.h"

PG_FUNCTION_INFO_V1(csv_spark_fdw_target_truncated);
PG_FUNCTION_INFO_V1(csv_spark_fdw_objects_dropped);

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

static void
mark_truncated(Oid ledger_id, Oid target_id)
{
	Ledger *ledger = ledger_open(ledger_id, target_id);
	List *entries = NIL;

	for (int i = 0; i < ledger->count; i++)
	{
		LedgerEntry *entry = &ledger->entries[i];

		if (entry->rows == 0 || entry->truncated || entry->forgotten)
			continue;
		entry->truncated = true;
		entries = lappend(entries, entry);
	}
	ledger_update(ledger, entries);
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
