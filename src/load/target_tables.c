/*
 * target_tables.c
 *		The tables that a target consists of: itself and its partitions.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "catalog/pg_inherits.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "load/target_tables.h"

List *
tables_of_target(Oid target_id)
{
	if (get_rel_relkind(target_id) != RELKIND_PARTITIONED_TABLE)
		return list_make1_oid(target_id);
	return find_all_inheritors(target_id, AccessShareLock, NULL);
}

void
require_logged_tables(List *table_ids)
{
	ListCell *cell;

	foreach (cell, table_ids)
	{
		Oid id = lfirst_oid(cell);
		const char *kind = NULL;

		if (get_rel_relkind(id) == RELKIND_FOREIGN_TABLE)
			kind = "foreign";
		else if (get_rel_persistence(id) != RELPERSISTENCE_PERMANENT)
			kind = get_rel_persistence(id) == RELPERSISTENCE_TEMP ? "temporary" : "unlogged";
		if (kind != NULL)
			ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
					errmsg("cannot load into %s table \"%s\"", kind, get_rel_name(id)),
					errdetail("A crash would part its rows from their entries in the ledger."),
					errhint("Load into a logged table, or use INSERT ... SELECT."));
	}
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

bool
any_has_rows(List *table_ids)
{
	ListCell *cell;

	foreach (cell, table_ids)
		if (get_rel_relkind(lfirst_oid(cell)) == RELKIND_RELATION &&
			table_has_rows(lfirst_oid(cell)))
			return true;
	return false;
}

bool
any_table(List *table_ids, bool (*test)(Relation table))
{
	bool found = false;
	ListCell *cell;

	foreach (cell, table_ids)
	{
		Relation table = table_open(lfirst_oid(cell), NoLock);

		found = found || test(table);
		table_close(table, NoLock);
	}
	return found;
}
