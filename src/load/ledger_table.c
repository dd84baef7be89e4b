/*
 * ledger_table.c
 *		Reads and writes the rows of csv_spark_ledger, whatever its owner has added to it.
 *
 * Rows are written as logical replication applies them: through the executor, which keeps every
 * index and constraint and fires row triggers, but with no SQL, and so no change of user.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_trigger.h"
#include "catalog/pg_type.h"
#include "commands/trigger.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "parser/parse_relation.h"
#include "rewrite/rewriteHandler.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "compat.h"
#include "load/ledger_table.h"
#include "load/ledger_target.h"

static const struct
{
	const char *name;
	Oid type; /* InvalidOid for our own */
} ledger_columns[LEDGER_COLUMNS] = {
	[LEDGER_TARGET] = {"target", InvalidOid},
	[LEDGER_FILE_PATH] = {"file_path", TEXTOID},
	[LEDGER_SIZE] = {"size", INT8OID},
	[LEDGER_MODIFIED] = {"modified", TIMESTAMPTZOID},
	[LEDGER_ETAG] = {"etag", TEXTOID},
	[LEDGER_ROWS] = {"rows", INT8OID},
	[LEDGER_TAGGED] = {"tagged", BOOLOID},
	[LEDGER_TRUNCATED] = {"truncated", BOOLOID},
	[LEDGER_LOADED_AT] = {"loaded_at", TIMESTAMPTZOID},
	[LEDGER_URL_DIGEST] = {"url_digest", BYTEAOID},
	[LEDGER_LOCAL_VERSION] = {"local_version", TEXTOID},
	[LEDGER_DIGEST] = {"digest", BYTEAOID},
	[LEDGER_LOADED_DIGESTS] = {"loaded_digests", BYTEAARRAYOID},
	[LEDGER_REJECTED] = {"rejected", INT8OID},
	[LEDGER_SKIPPED] = {"skipped", BOOLOID},
	[LEDGER_FORGOTTEN] = {"forgotten", BOOLOID},
	[LEDGER_ARCHIVE] = {"archive", TEXTOID},
	[LEDGER_ARCHIVE_LISTING] = {"archive_listing", BYTEAOID},
	[LEDGER_ARCHIVE_MEMBERS] = {"archive_members", INT4OID},
};

struct LedgerWriter
{
	const LedgerTable *table;
	EState *estate; /* its memory holds all of this */
	ResultRelInfo *result;
	EPQState recheck;
	TupleTableSlot *old_row;
	TupleTableSlot *new_row;
	ExprState **defaults; /* by attribute, for the columns that are not ours; NULL until needed */
};

/* The primary key may have been dropped or replaced. */
static Oid
find_target_index(const LedgerTable *table)
{
	ListCell *cell;

	foreach (cell, RelationGetIndexList(table->relation))
	{
		Relation index = index_open(lfirst_oid(cell), AccessShareLock);
		bool fits = index->rd_index->indisvalid &&
					index->rd_index->indkey.values[0] == table->attnums[LEDGER_TARGET] &&
					index->rd_opfamily[0] == table->target_family && index->rd_indoption[0] == 0 &&
					RelationGetIndexPredicate(index) == NIL;

		index_close(index, AccessShareLock);
		if (fits)
			return lfirst_oid(cell);
	}
	return InvalidOid;
}

LedgerTable
ledger_table_open(Oid ledger_id, LOCKMODE lock)
{
	LedgerTable table = {OidIsValid(ledger_id) ? try_table_open(ledger_id, lock) : NULL};
	Oid target_type;

	/* An unlogged ledger would lose its entries in a crash. */
	if (table.relation == NULL || table.relation->rd_rel->relkind != RELKIND_RELATION ||
		!RelationIsPermanent(table.relation))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("table \"%s\" has been renamed, moved or made unlogged", LEDGER_NAME),
				errhint("It must be a logged table of the extension, in the extension's schema."));

	target_type = GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum(TARGET_TYPE_NAME),
								  ObjectIdGetDatum(RelationGetNamespace(table.relation)));
	if (!OidIsValid(target_type))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("table \"%s\" is still that of version 1.0", LEDGER_NAME),
				errhint("Run ALTER EXTENSION csv_spark_fdw UPDATE;"));

	for (int i = 0; i < LEDGER_COLUMNS; i++)
	{
		Oid type = i == LEDGER_TARGET ? target_type : ledger_columns[i].type;

		table.attnums[i] = get_attnum(ledger_id, ledger_columns[i].name);
		if (get_atttype(ledger_id, table.attnums[i]) != type)
			ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
					errmsg("table \"%s\" has no column \"%s\" of type %s", LEDGER_NAME,
						   ledger_columns[i].name, format_type_be(type)),
					errhint("Columns may be added to the ledger, but its own must stay."));
	}
	table.target_family = lookup_type_cache(target_type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
	table.index_id = find_target_index(&table);
	return table;
}

/*
 * Locks keep writers of a target away, so an MVCC snapshot would only add conflicts between
 * serializable loads into different targets.
 */
SysScanDesc
ledger_table_scan(const LedgerTable *table, StrategyNumber strategy, Datum target)
{
	AttrNumber column = table->attnums[LEDGER_TARGET];
	Oid type = TupleDescAttr(RelationGetDescr(table->relation), column - 1)->atttypid;
	Oid comparison = get_opfamily_member(table->target_family, type, type, (int16) strategy);
	ScanKeyData key;

	ScanKeyInit(&key, column, strategy, get_opcode(comparison), target);
	return systable_beginscan(table->relation, table->index_id, OidIsValid(table->index_id),
							  SnapshotSelf, 1, &key);
}

LedgerRow
ledger_table_row(const LedgerTable *table, HeapTuple tuple)
{
	Datum values[MaxHeapAttributeNumber];
	bool nulls[MaxHeapAttributeNumber];
	LedgerRow row;

	heap_deform_tuple(tuple, RelationGetDescr(table->relation), values, nulls);
	for (int i = 0; i < LEDGER_COLUMNS; i++)
	{
		row.nulls[i] = nulls[table->attnums[i] - 1];
		row.values[i] = row.nulls[i] ? (Datum) 0 : values[table->attnums[i] - 1];
	}
	return row;
}

static Oid
owner_in_cache(int cache, Oid object_id, AttrNumber owner_column)
{
	return GetSysCacheOid1(cache, owner_column, ObjectIdGetDatum(object_id));
}

static bool
others_may_create_triggers(Relation ledger)
{
	HeapTuple tuple = SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(RelationGetRelid(ledger)));
	bool isnull;
	Datum datum = SysCacheGetAttr(RELOID, tuple, Anum_pg_class_relacl, &isnull);
	const Acl *acl = isnull ? NULL : DatumGetAclP(datum);

	for (int i = 0; acl != NULL && i < ACL_NUM(acl); i++)
		if ((ACLITEM_GET_PRIVS(ACL_DAT(acl)[i]) & ACL_TRIGGER) != 0 &&
			ACL_DAT(acl)[i].ai_grantee != ledger->rd_rel->relowner)
			return true;
	return false;
}

/*
 * GRANT ALL ON ALL TABLES lets a role attach code to the ledger, which would then run with the
 * rights of whoever loads, truncates or drops a table.  The catalog does not say who made a trigger,
 * so this goes by who can have written what it runs: its function, condition and arguments, or the
 * triggers of a table to which it cascades.
 */
static bool
runs_only_owners_code(Relation ledger, const Trigger *trigger)
{
	Oid author = RI_FKey_trigger_type(trigger->tgfoid) == RI_TRIGGER_PK
					 ? owner_in_cache(RELOID, trigger->tgconstrrelid, Anum_pg_class_relowner)
					 : owner_in_cache(PROCOID, trigger->tgfoid, Anum_pg_proc_proowner);

	return has_privs_of_role(author, ledger->rd_rel->relowner) &&
		   ((trigger->tgqual == NULL && trigger->tgnargs == 0) ||
			!others_may_create_triggers(ledger));
}

/* The triggers are the writer's own copy. */
static void
disable_others_triggers(ResultRelInfo *result)
{
	for (int i = 0; result->ri_TrigDesc != NULL && i < result->ri_TrigDesc->numtriggers; i++)
	{
		Trigger *trigger = &result->ri_TrigDesc->triggers[i];

		if (!TRIGGER_FOR_ROW(trigger->tgtype) || trigger->tgenabled == TRIGGER_DISABLED ||
			runs_only_owners_code(result->ri_RelationDesc, trigger))
			continue;
		trigger->tgenabled = TRIGGER_DISABLED;
		ereport(WARNING,
				errmsg("trigger \"%s\" on \"%s\" is not fired", trigger->tgname, LEDGER_NAME),
				errdetail("It could run code of a role other than the table's owner."));
	}
}

LedgerWriter *
ledger_write_begin(const LedgerTable *table)
{
	EState *estate = CreateExecutorState();
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
	LedgerWriter *writer = palloc0(sizeof(LedgerWriter));
	ParseState *parser = make_parsestate(NULL);
	ParseNamespaceItem *item = addRangeTableEntryForRelation(parser, table->relation,
															 RowExclusiveLock, NULL, false, false);

	/* For generated columns and UPDATE OF. */
	for (int i = 0; i < LEDGER_COLUMNS; i++)
		compat_updated_columns(item) = bms_add_member(
			compat_updated_columns(item), table->attnums[i] - FirstLowInvalidHeapAttributeNumber);
	compat_init_range_table(estate, parser);
	estate->es_output_cid = GetCurrentCommandId(true);
	estate->es_snapshot = GetActiveSnapshot();

	writer->table = table;
	writer->estate = estate;
	writer->result = makeNode(ResultRelInfo);
	ExecInitResultRelation(estate, writer->result, 1);
	ExecOpenIndices(writer->result, false);
	disable_others_triggers(writer->result);
	compat_init_recheck(&writer->recheck, estate);
	writer->old_row = table_slot_create(table->relation, &estate->es_tupleTable);
	writer->new_row =
		ExecInitExtraTupleSlot(estate, RelationGetDescr(table->relation), &TTSOpsVirtual);
	AfterTriggerBeginQuery();
	MemoryContextSwitchTo(caller);
	return writer;
}

void
ledger_write_end(LedgerWriter *writer)
{
	EState *estate = writer->estate;

	AfterTriggerEndQuery(estate);
	EvalPlanQualEnd(&writer->recheck);
	ExecResetTupleTable(estate->es_tupleTable, false);
	ExecCloseResultRelations(estate);
	ExecCloseRangeTableRelations(estate);
	FreeExecutorState(estate);
	CommandCounterIncrement();
}

/* Returns the caller's memory context. */
static MemoryContext
begin_row(LedgerWriter *writer)
{
	CHECK_FOR_INTERRUPTS();
	ExecClearTuple(writer->new_row);
	ResetPerTupleExprContext(writer->estate);
	return MemoryContextSwitchTo(writer->estate->es_query_cxt);
}

/* A file whose entry a trigger has dropped or altered would be loaded twice, or never. */
static void
require_effect(bool has_effect)
{
	if (!has_effect)
		ereport(ERROR, errcode(ERRCODE_TRIGGERED_DATA_CHANGE_VIOLATION),
				errmsg("a trigger on \"%s\" has skipped or changed an entry", LEDGER_NAME),
				errhint("Its triggers may set only columns that were added to it."));
}

static void
require_written(const LedgerWriter *writer, LedgerColumn column, Datum value, bool isnull)
{
	TupleTableSlot *slot = writer->new_row;
	AttrNumber attnum = writer->table->attnums[column];
	Form_pg_attribute attribute = TupleDescAttr(slot->tts_tupleDescriptor, attnum - 1);
	bool stored_null;
	Datum stored = slot_getattr(slot, attnum, &stored_null);

	require_effect(
		ItemPointerIsValid(&slot->tts_tid) && stored_null == isnull &&
		(isnull || datum_image_eq(stored, value, attribute->attbyval, attribute->attlen)));
}

static void
set_our_columns(LedgerWriter *writer, const LedgerRow *row)
{
	for (int i = 0; i < LEDGER_COLUMNS; i++)
	{
		writer->new_row->tts_values[writer->table->attnums[i] - 1] = row->values[i];
		writer->new_row->tts_isnull[writer->table->attnums[i] - 1] = row->nulls[i];
	}
}

static ExprState **
prepare_defaults(const LedgerWriter *writer)
{
	Relation relation = writer->table->relation;
	TupleDesc descriptor = RelationGetDescr(relation);
	ExprState **defaults = palloc0(descriptor->natts * sizeof(ExprState *));

	for (int i = 0; i < descriptor->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(descriptor, i);

		if (!column->attisdropped && !column->attgenerated)
			defaults[i] =
				ExecPrepareExpr((Expr *) build_column_default(relation, i + 1), writer->estate);
	}
	for (int i = 0; i < LEDGER_COLUMNS; i++)
		defaults[writer->table->attnums[i] - 1] = NULL;
	return defaults;
}

void
ledger_write_insert(LedgerWriter *writer, const LedgerRow *row)
{
	MemoryContext caller = begin_row(writer);
	TupleTableSlot *slot = writer->new_row;

	if (writer->defaults == NULL)
		writer->defaults = prepare_defaults(writer);
	for (int i = 0; i < slot->tts_tupleDescriptor->natts; i++)
	{
		slot->tts_isnull[i] = true;
		if (writer->defaults[i] != NULL)
			slot->tts_values[i] = ExecEvalExprSwitchContext(
				writer->defaults[i], GetPerTupleExprContext(writer->estate), &slot->tts_isnull[i]);
	}
	set_our_columns(writer, row);
	ExecSimpleRelationInsert(writer->result, writer->estate, ExecStoreVirtualTuple(slot));
	for (int i = 0; i < LEDGER_COLUMNS; i++)
		require_written(writer, i, row->values[i], row->nulls[i]);
	MemoryContextSwitchTo(caller);
}

/* The table's owner, in SQL, does not take the target's lock. */
static void
lock_old_row(LedgerWriter *writer, ItemPointer tid)
{
	TM_FailureData failure;

	if (table_tuple_lock(writer->table->relation, tid, writer->estate->es_snapshot, writer->old_row,
						 GetCurrentCommandId(true), LockTupleNoKeyExclusive, LockWaitBlock, 0,
						 &failure) != TM_Ok)
		ereport(
			ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
			errmsg("could not serialize access due to a concurrent change to \"%s\"", LEDGER_NAME));
}

void
ledger_write_delete(LedgerWriter *writer, ItemPointer tid)
{
	MemoryContext caller = begin_row(writer);

	lock_old_row(writer, tid);
	ExecSimpleRelationDelete(writer->result, writer->estate, &writer->recheck, writer->old_row);
	require_effect(!table_tuple_fetch_row_version(writer->table->relation, tid, SnapshotSelf,
												  writer->old_row));
	MemoryContextSwitchTo(caller);
}

void
ledger_write_update(LedgerWriter *writer, ItemPointer tid, const LedgerRow *row)
{
	MemoryContext caller = begin_row(writer);

	lock_old_row(writer, tid);
	ExecCopySlot(writer->new_row, writer->old_row);
	set_our_columns(writer, row);
	ExecSimpleRelationUpdate(writer->result, writer->estate, &writer->recheck, writer->old_row,
							 writer->new_row);
	for (int i = 0; i < LEDGER_COLUMNS; i++)
		require_written(writer, i, row->values[i], row->nulls[i]);
	MemoryContextSwitchTo(caller);
}
