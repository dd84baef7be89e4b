/*
 * server_guard.c
 *		Keeps a server's owner from dropping its guarded options.
 *
 * The validator sees only the options that remain, and not whose they are.  But ALTER SERVER calls
 * it for every change of options, even if none remain, which loads this library in time for the
 * object access hook at the end of that same command.  Unlike an event trigger, the hook needs no
 * SQL object, so it holds whichever version of the extension a database has.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/reloptions.h"
#include "access/table.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_foreign_server.h"
#include "foreign/foreign.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "fdw/server_guard.h"
#include "options/option_guards.h"
#include "scan/table_access.h"

static object_access_hook_type previous_hook;

/* The caches show the old row until the command ends; only SnapshotSelf sees the new one. */
static List *
options_after_command(Oid server_id)
{
	Relation catalog = table_open(ForeignServerRelationId, AccessShareLock);
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple row;
	Datum stored;
	bool isnull;
	List *options;

	ScanKeyInit(&key, Anum_pg_foreign_server_oid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(server_id));
	scan = systable_beginscan(catalog, ForeignServerOidIndexId, true, SnapshotSelf, 1, &key);
	row = systable_getnext(scan);
	if (!HeapTupleIsValid(row))
		elog(ERROR, "could not find tuple for foreign server %u", server_id);
	stored =
		heap_getattr(row, Anum_pg_foreign_server_srvoptions, RelationGetDescr(catalog), &isnull);
	options = isnull ? NIL : untransformRelOptions(stored);
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return options;
}

static void
guard_altered_server(ObjectAccessType access, Oid catalog, Oid object_id, int sub_id, void *arg)
{
	List *old_options;

	if (previous_hook)
		previous_hook(access, catalog, object_id, sub_id, arg);
	if (access != OAT_POST_ALTER || catalog != ForeignServerRelationId || !is_our_server(object_id))
		return;

	/* A new name, version or owner leaves the options in force, and needs no special right. */
	old_options = GetForeignServer(object_id)->options;
	if (!equal(old_options, options_after_command(object_id)))
		check_may_replace_options(old_options);
}

void
server_guard_install(void)
{
	previous_hook = object_access_hook;
	object_access_hook = guard_altered_server;
}
