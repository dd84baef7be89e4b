/*
 * destinations.c
 *		Does part of a running INSERT's work for it: screens its rows, and inserts them in batches.
 *
 * A destination is the target, or a partition of it.  The steps for a row, and their order, are those
 * of the server's ExecInsert.  Batches are written as COPY writes them, a page and not a row at a time.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/tableam.h"
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
#include "executor/execPartition.h"
#include "executor/executor.h"
#include "executor/nodeModifyTable.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "compat.h"
#include "load/destinations.h"
#include "load/latest_rows.h"
#include "load/target_checks.h"

/* Slots that a destination may keep while it gets no rows.  There may be thousands of partitions. */
#define MAX_IDLE_SLOTS 64

typedef struct Destination
{
	ResultRelInfo *result;
	bool has_before_triggers;
	bool may_hold;        /* nothing would miss a row that a later one overrides */
	TargetChecks *checks; /* NULL unless rows are screened */

	/* The rows that wait for a flush. */
	TupleDesc descriptor; /* a copy, which its slots need not pin */
	TupleTableSlot **slots;
	int *source_rows;
	int count;
	int slot_count;
	int capacity;
} Destination;

struct Destinations
{
	ModifyTableState *statement;
	EState *estate;
	SourceRows *rows;
	bool screens;
	bool may_batch;
	TargetChecks *root_checks;    /* NULL unless rows are screened before they are routed */
	LatestRows *latest;           /* NULL unless rows may be held */
	List *waiting;                /* the destinations that have rows */
	List *flushed;                /* those that had rows at the last flush */
	BulkInsertState bulk;         /* one for all, since each would hold a pin and a ring */
	const Destination *bulk_user; /* whose page that has pinned */
};

Destinations *
destinations_create(ModifyTableState *statement, SourceRows *rows, RowHandling handling)
{
	Destinations *destinations = palloc0(sizeof(Destinations));

	/* Row-level security and transition tables are the statement's own work. */
	bool may_take = handling.may_batch && statement->resultRelInfo->ri_WithCheckOptions == NIL &&
					statement->mt_transition_capture == NULL &&
					statement->mt_oc_transition_capture == NULL;

	destinations->statement = statement;
	destinations->estate = statement->ps.state;
	destinations->rows = rows;
	destinations->screens = handling.screens;
	if (handling.screens_before_routing)
		destinations->root_checks =
			target_checks_create(statement->resultRelInfo, statement->ps.state);

	destinations->may_batch =
		may_take && ((ModifyTable *) statement->ps.plan)->onConflictAction == ONCONFLICT_NONE;
	if (destinations->may_batch)
		destinations->bulk = GetBulkInsertState();
	if (may_take && handling.key != NIL)
		destinations->latest = latest_rows_create(handling.key);
	return destinations;
}

static bool
has_users_row_triggers(const TriggerDesc *triggers)
{
	for (int i = 0; triggers != NULL && i < triggers->numtriggers; i++)
		if (!triggers->triggers[i].tgisinternal && TRIGGER_FOR_ROW(triggers->triggers[i].tgtype))
			return true;
	return false;
}

static Destination *
destination_create(const Destinations *destinations, ResultRelInfo *result)
{
	Destination *destination = palloc0(sizeof(Destination));
	Relation table = result->ri_RelationDesc;

	/* A partition can be attached during the load. */
	if (result->ri_FdwRoutine != NULL || !RelationIsPermanent(table))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("cannot load into foreign or unlogged partition \"%s\"",
					   RelationGetRelationName(table)));

	destination->result = result;
	destination->descriptor = CreateTupleDescCopy(RelationGetDescr(table));
	destination->has_before_triggers =
		result->ri_TrigDesc != NULL && result->ri_TrigDesc->trig_insert_before_row;

	/* A row can take over another's value in a unique column only once that has given it up. */
	destination->may_hold =
		destinations->latest != NULL && !has_users_row_triggers(result->ri_TrigDesc) &&
		ExecUpdateLockMode(destinations->estate, result) == LockTupleNoKeyExclusive;
	if (destinations->screens)
		destination->checks = target_checks_create(result, destinations->estate);

	/* They may mend a row, so they are fired here, before the screening, and not again. */
	if (destinations->screens && destination->has_before_triggers)
		result->ri_TrigDesc->trig_insert_before_row = false;
	if (destinations->may_batch && table->rd_rel->relhasindex &&
		result->ri_IndexRelationDescs == NULL)
		ExecOpenIndices(result, false);
	return destination;
}

/* The field for a foreign table's state is free, since no destination is foreign. */
static Destination *
destination_of(const Destinations *destinations, TupleTableSlot *row)
{
	ModifyTableState *statement = destinations->statement;
	ResultRelInfo *result = statement->resultRelInfo;

	if (statement->mt_partition_tuple_routing != NULL)
		result = ExecFindPartition(statement, result, statement->mt_partition_tuple_routing, row,
								   destinations->estate);
	if (result->ri_FdwState == NULL)
		result->ri_FdwState = destination_create(destinations, result);
	return result->ri_FdwState;
}

static void
add_slot(Destination *destination)
{
	if (destination->capacity == 0)
	{
		destination->capacity = MAX_IDLE_SLOTS;
		destination->slots = palloc(destination->capacity * sizeof(TupleTableSlot *));
		destination->source_rows = palloc(destination->capacity * sizeof(int));
	}
	else if (destination->slot_count == destination->capacity)
	{
		destination->capacity *= 2;
		destination->slots =
			repalloc(destination->slots, destination->capacity * sizeof(TupleTableSlot *));
		destination->source_rows =
			repalloc(destination->source_rows, destination->capacity * sizeof(int));
	}
	destination->slots[destination->slot_count++] = MakeSingleTupleTableSlot(
		destination->descriptor, table_slot_callbacks(destination->result->ri_RelationDesc));
}

static void
keep_for_flush(Destinations *destinations, Destination *destination, TupleTableSlot *row)
{
	if (destination->count == 0)
		destinations->waiting = lappend(destinations->waiting, destination);
	if (destination->count == destination->slot_count)
		add_slot(destination);
	ExecCopySlot(destination->slots[destination->count], row);
	destination->source_rows[destination->count++] = destinations->rows->row;
}

/* The row in its destination's own shape, which may be the same slot. */
static TupleTableSlot *
reshape_for(const Destinations *destinations, ResultRelInfo *result, TupleTableSlot *row)
{
	TupleConversionMap *map = result->ri_RootResultRelInfo != NULL
								  ? compat_root_to_partition_map(result, destinations->estate)
								  : NULL;

	if (map != NULL)
		row = execute_attr_map_slot(map->attrMap, row, result->ri_PartitionTupleSlot);
	row->tts_tableOid = RelationGetRelid(result->ri_RelationDesc);
	return row;
}

/* Routing has shown that the row belongs in its partition, unless a trigger has changed it since. */
static bool
needs_bounds_check(const Destination *destination)
{
	return destination->result->ri_RelationDesc->rd_rel->relispartition &&
		   (destination->result->ri_RootResultRelInfo == NULL || destination->has_before_triggers);
}

/* Hands the row back to the reader if the checks, which may be NULL, refuse it. */
static bool
screen_out(const Destinations *destinations, const TargetChecks *checks, TupleTableSlot *row,
		   bool with_bounds)
{
	const RecordRefusal *refusal =
		checks != NULL ? target_checks_try(checks, row, with_bounds) : NULL;

	if (refusal != NULL)
		reader_refuse_row(destinations->rows->reader, destinations->rows->row, refusal);
	return refusal != NULL;
}

bool
destinations_take(Destinations *destinations, TupleTableSlot *row)
{
	EState *estate = destinations->estate;
	Destination *destination;
	ResultRelInfo *result;
	const TupleConstr *constraints;
	TupleTableSlot *own;

	if (!destinations->screens && !destinations->may_batch && destinations->latest == NULL)
		return false;

	ResetPerTupleExprContext(estate);
	if (screen_out(destinations, destinations->root_checks, row, false))
		return true;
	destination = destination_of(destinations, row);
	result = destination->result;
	constraints = RelationGetDescr(result->ri_RelationDesc)->constr;

	/* A trigger may look at the rows before its own. */
	if (destination->has_before_triggers)
		destinations_flush(destinations);
	if (destination->has_before_triggers && !destinations->screens)
		return false;

	own = reshape_for(destinations, result, row);
	if (destination->has_before_triggers && !ExecBRInsertTriggers(estate, result, own))
		return true;
	if (constraints != NULL && constraints->has_generated_stored)
		ExecComputeStoredGenerated(result, estate, own, CMD_INSERT);

	if (screen_out(destinations, destination->checks, own, needs_bounds_check(destination)))
		return true;
	if ((!destinations->may_batch && !destination->may_hold) || destination->has_before_triggers)
	{
		if (own != row)
			execute_attr_map_slot(ExecGetChildToRootMap(result)->attrMap, own, row);
		return false;
	}

	if (constraints != NULL)
		ExecConstraints(result, own, estate);
	if (needs_bounds_check(destination))
		ExecPartitionCheck(result, own, estate, true);
	if (destination->may_hold)
		return latest_rows_hold(destinations->latest, row,
								reader_line(destinations->rows->reader, destinations->rows->row));
	keep_for_flush(destinations, destination, own);
	return true;
}

bool
destinations_release(Destinations *destinations, bool is_final, TupleTableSlot *slot)
{
	if (destinations->latest == NULL)
		return false;
	destinations->rows->held_line = latest_rows_release(destinations->latest, is_final, slot);
	return destinations->rows->held_line != 0;
}

static void
flush(Destinations *destinations, Destination *destination)
{
	EState *estate = destinations->estate;
	ResultRelInfo *result = destination->result;
	MemoryContext caller = MemoryContextSwitchTo(GetPerTupleMemoryContext(estate));

	if (destinations->bulk_user != destination)
		ReleaseBulkInsertStatePin(destinations->bulk);
	destinations->bulk_user = destination;
	destinations->rows->row = NO_SOURCE_ROW;
	table_multi_insert(result->ri_RelationDesc, destination->slots, destination->count,
					   estate->es_output_cid, 0, destinations->bulk);
	MemoryContextSwitchTo(caller);

	for (int i = 0; i < destination->count; i++)
	{
		TupleTableSlot *slot = destination->slots[i];
		List *rechecks = NIL;

		destinations->rows->row = destination->source_rows[i];
		if (result->ri_NumIndices > 0)
		{
			CHECK_FOR_INTERRUPTS();
			rechecks = compat_insert_index_tuples(result, slot, estate);
			ResetPerTupleExprContext(estate);
		}
		if (result->ri_TrigDesc != NULL && result->ri_TrigDesc->trig_insert_after_row)
			ExecARInsertTriggers(estate, result, slot, rechecks, NULL);
		list_free(rechecks);
		ExecClearTuple(slot);
	}
	ResetPerTupleExprContext(estate);
	destination->count = 0;
}

void
destinations_flush(Destinations *destinations)
{
	int current_row = destinations->rows->row;
	ListCell *cell;

	if (destinations->waiting == NIL)
		return;
	foreach (cell, destinations->flushed)
	{
		Destination *earlier = lfirst(cell);

		while (earlier->slot_count > 2 * earlier->count + MAX_IDLE_SLOTS)
			ExecDropSingleTupleTableSlot(earlier->slots[--earlier->slot_count]);
	}
	foreach (cell, destinations->waiting)
		flush(destinations, lfirst(cell));
	list_free(destinations->flushed);
	destinations->flushed = destinations->waiting;
	destinations->waiting = NIL;
	destinations->rows->row = current_row;
}

int64
destinations_end(Destinations *destinations)
{
	Assert(destinations->waiting == NIL);
	if (destinations->bulk != NULL)
		FreeBulkInsertState(destinations->bulk);
	return destinations->latest != NULL ? latest_rows_overridden(destinations->latest) : 0;
}
