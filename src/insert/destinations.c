/*
 * destinations.c
 *		Does what it can of a running INSERT's work, on batches, and leaves the rest to the statement.
 *
 * A destination is the target, or a partition of it.  The steps for a row, and their order, are those
 * of the server's ExecInsert.  A row is put in a slot only if one of those steps has to look at it.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
#include "executor/execPartition.h"
#include "executor/executor.h"
#include "executor/nodeModifyTable.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "compat.h"
#include "insert/destinations.h"
#include "insert/heap_tuples.h"
#include "insert/heap_writer.h"
#include "insert/latest_rows.h"
#include "insert/sorted_entries.h"
#include "insert/target_checks.h"
#include "insert/upsert.h"

/* A destination's index entries are sorted once it has had so many rows. */
#define MIN_SORTED_ROWS 2048

/* Who writes a destination's rows. */
typedef enum Writing
{
	WRITING_BY_STATEMENT,
	WRITING_IN_BATCHES,
	WRITING_BY_KEY
} Writing;

typedef struct Destination
{
	ResultRelInfo *result;
	Writing writing;
	bool has_before_triggers;
	bool sees_earlier_rows;
	bool has_after_triggers;
	bool has_generated_columns;
	bool takes_full_rows; /* one without a NULL passes every step as it is */
	bool may_hold;        /* nothing would miss a row that a later one overrides */
	bool is_fenced;
	TargetChecks *checks; /* NULL unless rows are screened */

	/* The rows that wait for a flush. */
	HeapTuple *tuples;
	int *source_rows;
	int count;
	int capacity;
	TupleTableSlot *slot; /* for their indexes and triggers */

	List *sorted_indexes;
	int64 unsorted_rows; /* since it last had such indexes */
} Destination;

struct Destinations
{
	ModifyTableState *statement;
	EState *estate;
	RowHandling handling;
	TargetChecks *root_checks; /* NULL unless rows are screened before they are routed */
	Destination *only;         /* NULL if rows are routed */
	HeapWriter *writer;
	List *waiting;        /* the destinations that have rows */
	MemoryContext copies; /* of the waiting rows that a step has changed */
	List *sorting;        /* those that have put off index entries */
	MemoryContext sorts;

	TupleFormer *former;
	TupleRun run;
	int next_tuple;
	bool is_at_end;
	TupleTableSlot *row;

	/* Under a key. */
	LatestRows *latest;
	List *fenced;           /* destinations */
	bool has_other_writers; /* a fence has been refused in this run */
	int64 updated;
};

bool
statement_needs_every_row(const ModifyTableState *statement)
{
	return statement->resultRelInfo->ri_WithCheckOptions != NIL ||
		   statement->mt_transition_capture != NULL || statement->mt_oc_transition_capture != NULL;
}

static bool
has_users_row_triggers(const TriggerDesc *triggers)
{
	for (int i = 0; triggers != NULL && i < triggers->numtriggers; i++)
		if (!triggers->triggers[i].tgisinternal && TRIGGER_FOR_ROW(triggers->triggers[i].tgtype))
			return true;
	return false;
}

static Writing
choose_writing(const Destinations *destinations, const Destination *destination)
{
	const ResultRelInfo *result = destination->result;
	bool has_triggers = has_users_row_triggers(result->ri_TrigDesc);

	if (!destinations->handling.may_batch || !is_heap_table(result->ri_RelationDesc))
		return WRITING_BY_STATEMENT;
	if (((ModifyTable *) destinations->statement->ps.plan)->onConflictAction != ONCONFLICT_NONE)
		return destinations->latest != NULL && !has_triggers && !destination->sees_earlier_rows
				   ? WRITING_BY_KEY
				   : WRITING_BY_STATEMENT;

	/* Batches would change the order in which the triggers of several partitions fire. */
	if (destination->sees_earlier_rows || (has_triggers && result->ri_RootResultRelInfo != NULL))
		return WRITING_BY_STATEMENT;
	return WRITING_IN_BATCHES;
}

/* Routing has shown that the row belongs in its partition, unless a trigger has changed it since. */
static bool
needs_bounds_check(const Destination *destination)
{
	return destination->result->ri_RelationDesc->rd_rel->relispartition &&
		   (destination->result->ri_RootResultRelInfo == NULL || destination->has_before_triggers);
}

/* NULL if the destination has the target's shape. */
static TupleConversionMap *
map_for(const Destinations *destinations, ResultRelInfo *result)
{
	return result->ri_RootResultRelInfo != NULL
			   ? compat_root_to_partition_map(result, destinations->estate)
			   : NULL;
}

static Destination *
destination_create(const Destinations *destinations, ResultRelInfo *result)
{
	Destination *destination = palloc0(sizeof(Destination));
	Relation table = result->ri_RelationDesc;
	const TupleConstr *constraints = RelationGetDescr(table)->constr;

	destination->result = result;
	destination->has_before_triggers =
		result->ri_TrigDesc != NULL && result->ri_TrigDesc->trig_insert_before_row;
	destination->sees_earlier_rows = table_sees_earlier_rows(table);
	destination->has_after_triggers =
		result->ri_TrigDesc != NULL && result->ri_TrigDesc->trig_insert_after_row;
	destination->has_generated_columns = constraints != NULL && constraints->has_generated_stored;
	destination->writing = choose_writing(destinations, destination);
	destination->takes_full_rows =
		destination->writing == WRITING_IN_BATCHES && !destination->has_generated_columns &&
		(constraints == NULL || constraints->num_check == 0) && !needs_bounds_check(destination) &&
		map_for(destinations, result) == NULL;

	/* A row can take over another's value in a unique column only once that has given it up. */
	destination->may_hold =
		destination->writing == WRITING_BY_KEY &&
		ExecUpdateLockMode(destinations->estate, result) == LockTupleNoKeyExclusive;
	if (destinations->handling.screens)
		destination->checks = target_checks_create(result, destinations->estate);

	/* They may mend a row, so they are fired here, before the screening, and not again. */
	if (destinations->handling.screens && destination->has_before_triggers)
		result->ri_TrigDesc->trig_insert_before_row = false;
	if (destination->writing == WRITING_BY_STATEMENT)
		return destination;

	if (table->rd_rel->relhasindex && result->ri_IndexRelationDescs == NULL)
		ExecOpenIndices(result, destination->writing == WRITING_BY_KEY);
	destination->slot =
		ExecInitExtraTupleSlot(destinations->estate, RelationGetDescr(table), &TTSOpsHeapTuple);
	destination->capacity = 16;
	destination->tuples = palloc(destination->capacity * sizeof(HeapTuple));
	destination->source_rows = palloc(destination->capacity * sizeof(int));
	return destination;
}

Destinations *
destinations_create(ModifyTableState *statement, Source *rows, RowHandling handling)
{
	Destinations *destinations = palloc0(sizeof(Destinations));
	EState *estate = statement->ps.state;
	TupleDesc descriptor = RelationGetDescr(statement->resultRelInfo->ri_RelationDesc);

	handling.may_batch &= !statement_needs_every_row(statement);
	destinations->statement = statement;
	destinations->estate = estate;
	destinations->handling = handling;
	destinations->writer = heap_writer_create(0);
	destinations->copies =
		AllocSetContextCreate(CurrentMemoryContext, "CSV changed rows", ALLOCSET_DEFAULT_SIZES);
	destinations->sorts =
		AllocSetContextCreate(CurrentMemoryContext, "CSV index entries", ALLOCSET_SMALL_SIZES);
	destinations->former = tuple_former_create(rows, descriptor);
	destinations->row = ExecInitExtraTupleSlot(estate, descriptor, &TTSOpsHeapTuple);
	if (handling.screens_before_routing)
		destinations->root_checks = target_checks_create(statement->resultRelInfo, estate);
	if (handling.may_batch && handling.key != NIL)
		destinations->latest = latest_rows_create(handling.key);
	if (statement->mt_partition_tuple_routing == NULL)
		destinations->only = destination_create(destinations, statement->resultRelInfo);
	return destinations;
}

/* NULL for a foreign partition.  In any other, the field for a foreign table's state is free. */
static Destination *
route(const Destinations *destinations, TupleTableSlot *row)
{
	ModifyTableState *statement = destinations->statement;
	ResultRelInfo *result =
		ExecFindPartition(statement, statement->resultRelInfo,
						  statement->mt_partition_tuple_routing, row, destinations->estate);

	/* A partition can be attached after a load has looked at them all. */
	if (destinations->handling.reader != NULL &&
		(result->ri_FdwRoutine != NULL || !RelationIsPermanent(result->ri_RelationDesc)))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("cannot load into foreign or unlogged partition \"%s\"",
					   RelationGetRelationName(result->ri_RelationDesc)));
	if (result->ri_FdwRoutine != NULL)
		return NULL;
	if (result->ri_FdwState == NULL)
		result->ri_FdwState = destination_create(destinations, result);
	return result->ri_FdwState;
}

static inline void
keep_for_flush(Destinations *destinations, Destination *destination, HeapTuple tuple)
{
	if (destination->count == 0)
		destinations->waiting = lappend(destinations->waiting, destination);
	if (destination->count == destination->capacity)
	{
		destination->capacity *= 2;
		destination->tuples =
			repalloc(destination->tuples, destination->capacity * sizeof(HeapTuple));
		destination->source_rows =
			repalloc(destination->source_rows, destination->capacity * sizeof(int));
	}
	destination->tuples[destination->count] = tuple;
	destination->source_rows[destination->count++] = destinations->handling.blame->row;
}

static void
finish_row(const Destinations *destinations, const Destination *destination, HeapTuple tuple)
{
	ResultRelInfo *result = destination->result;
	TupleTableSlot *slot = ExecStoreHeapTuple(tuple, destination->slot, false);
	List *rechecks = NIL;

	CHECK_FOR_INTERRUPTS();
	if (result->ri_NumIndices > 0)
		rechecks = compat_insert_index_tuples(result, slot, destinations->estate);
	if (destination->sorted_indexes != NIL)
		sorted_entries_add(destination->sorted_indexes, slot, destinations->estate);
	if (destination->has_after_triggers)
		ExecARInsertTriggers(destinations->estate, result, slot, rechecks, NULL);
	list_free(rechecks);
	ResetPerTupleExprContext(destinations->estate);
}

static void
consider_sorting(Destinations *destinations, Destination *destination)
{
	bool had_enough = destination->unsorted_rows >= MIN_SORTED_ROWS;
	MemoryContext caller;

	destination->unsorted_rows += destination->count;
	if (had_enough || destination->unsorted_rows < MIN_SORTED_ROWS ||
		destination->writing != WRITING_IN_BATCHES)
		return;
	caller = MemoryContextSwitchTo(destinations->sorts);
	destination->sorted_indexes = sorted_entries_begin(destination->result);
	destinations->sorting = lappend(destinations->sorting, destination);
	MemoryContextSwitchTo(caller);
}

static void
end_sorting(Destinations *destinations)
{
	RowBlame *blame = destinations->handling.blame;
	int current_row = blame->row;
	ListCell *cell;

	blame->row = NO_SOURCE_ROW;
	foreach (cell, destinations->sorting)
	{
		Destination *destination = lfirst(cell);

		sorted_entries_end(destination->sorted_indexes, destinations->estate);
		destination->sorted_indexes = NIL;
		destination->unsorted_rows = 0;
	}
	destinations->sorting = NIL;
	MemoryContextReset(destinations->sorts);
	blame->row = current_row;
}

/* A sort doubles its array, and is never to need a temporary file. */
static bool
sorts_are_full(const Destinations *destinations)
{
	return MemoryContextMemAllocated(destinations->sorts, true) >
		   (Size) maintenance_work_mem * 1024 / 2;
}

static void
flush(Destinations *destinations, Destination *destination)
{
	const ResultRelInfo *result = destination->result;
	RowBlame *blame = destinations->handling.blame;

	blame->row = destination->count == 1 ? destination->source_rows[0] : NO_SOURCE_ROW;
	heap_writer_write(destinations->writer, result->ri_RelationDesc, destination->tuples,
					  destination->count, destinations->estate->es_output_cid);
	consider_sorting(destinations, destination);
	if (result->ri_NumIndices > 0 || destination->has_after_triggers)
		for (int i = 0; i < destination->count; i++)
		{
			blame->row = destination->source_rows[i];
			finish_row(destinations, destination, destination->tuples[i]);
		}
	if (destinations->statement->canSetTag)
		destinations->estate->es_processed += destination->count;
	destination->count = 0;
}

static void
flush_all(Destinations *destinations)
{
	int current_row = destinations->handling.blame->row;
	ListCell *cell;

	foreach (cell, destinations->waiting)
		flush(destinations, lfirst(cell));
	list_free(destinations->waiting);
	destinations->waiting = NIL;
	MemoryContextReset(destinations->copies);
	destinations->handling.blame->row = current_row;
}

static void
lift_fences(Destinations *destinations)
{
	ListCell *cell;

	foreach (cell, destinations->fenced)
	{
		Destination *destination = lfirst(cell);

		UnlockRelation(destination->result->ri_RelationDesc, ExclusiveLock);
		destination->is_fenced = false;
	}
	list_free(destinations->fenced);
	destinations->fenced = NIL;
}

/*
 * While others can only read the table, a row needs no speculative insertion, and no lock before its
 * update.  We never wait for this lock or under it, and hold it for one run of tuples at most.
 */
static void
try_to_fence(Destinations *destinations, Destination *destination)
{
	if (destination->is_fenced || destinations->has_other_writers)
		return;
	destination->is_fenced =
		ConditionalLockRelation(destination->result->ri_RelationDesc, ExclusiveLock);
	destinations->has_other_writers = !destination->is_fenced;
	if (destination->is_fenced)
		destinations->fenced = lappend(destinations->fenced, destination);
	else
		lift_fences(destinations);
}

static bool
hold(const Destinations *destinations, const Destination *destination, bool only_if_known)
{
	const RowHandling *handling = &destinations->handling;

	return destination->may_hold &&
		   (!only_if_known || latest_rows_have_key(destinations->latest, destinations->row)) &&
		   latest_rows_hold(destinations->latest, destinations->row,
							reader_line(handling->reader, handling->blame->row));
}

/* The tuple that a slot has now.  It is the formed one, unless a step has changed that. */
static HeapTuple
tuple_in(const Destinations *destinations, TupleTableSlot *own)
{
	MemoryContext caller;
	HeapTuple copy;

	if (own == destinations->row && !TTS_SHOULDFREE(own))
		return ExecFetchSlotHeapTuple(own, false, NULL);
	caller = MemoryContextSwitchTo(destinations->copies);
	copy = ExecCopySlotHeapTuple(own);
	MemoryContextSwitchTo(caller);
	return copy;
}

static bool
write_by_key(Destinations *destinations, Destination *destination, TupleTableSlot *own)
{
	ResultRelInfo *result = destination->result;
	KeyHolder holder;

	if (hold(destinations, destination, true))
		return true;
	try_to_fence(destinations, destination);
	holder = upsert_find(destinations->estate, result, own);
	if (destination->is_fenced && holder == HOLDER_VISIBLE)
	{
		upsert_update(destinations->statement, result, own);
		destinations->updated++;
	}
	else if (destination->is_fenced && holder == HOLDER_NONE)
	{
		/* The next row may have the same key. */
		keep_for_flush(destinations, destination, tuple_in(destinations, own));
		flush_all(destinations);
	}
	ExecClearTuple(result->ri_onConflict->oc_Existing);
	if (holder == HOLDER_OWN)
		return hold(destinations, destination, false);
	return destination->is_fenced && holder != HOLDER_RECENT;
}

/* Hands the row back to the reader if the checks, which may be NULL, refuse it. */
static bool
screen_out(const Destinations *destinations, const TargetChecks *checks, TupleTableSlot *row,
		   bool with_bounds)
{
	const RecordRefusal *refusal =
		checks != NULL ? target_checks_try(checks, row, with_bounds) : NULL;

	if (refusal != NULL)
		reader_refuse_row(destinations->handling.reader, destinations->handling.blame->row,
						  refusal);
	return refusal != NULL;
}

/* The steps after routing.  False leaves the row to the statement. */
static bool
take_row(Destinations *destinations, Destination *destination, TupleTableSlot *row)
{
	EState *estate = destinations->estate;
	ResultRelInfo *result = destination->result;
	TupleConversionMap *map = map_for(destinations, result);
	TupleTableSlot *own =
		map != NULL ? execute_attr_map_slot(map->attrMap, row, result->ri_PartitionTupleSlot) : row;

	own->tts_tableOid = RelationGetRelid(result->ri_RelationDesc);
	if (destination->has_before_triggers && !ExecBRInsertTriggers(estate, result, own))
		return true;
	if (destination->has_generated_columns)
		ExecComputeStoredGenerated(result, estate, own, CMD_INSERT);
	if (screen_out(destinations, destination->checks, own, needs_bounds_check(destination)))
		return true;
	if (destination->writing == WRITING_BY_STATEMENT)
	{
		if (own != row)
			execute_attr_map_slot(ExecGetChildToRootMap(result)->attrMap, own, row);
		return false;
	}

	if (RelationGetDescr(result->ri_RelationDesc)->constr != NULL)
		ExecConstraints(result, own, estate);
	if (needs_bounds_check(destination))
		ExecPartitionCheck(result, own, estate, true);
	if (destination->writing == WRITING_BY_KEY)
		return write_by_key(destinations, destination, own);
	keep_for_flush(destinations, destination, tuple_in(destinations, own));
	return true;
}

/* False leaves it to the statement, in destinations->row. */
static inline bool
take_tuple(Destinations *destinations, HeapTuple tuple)
{
	Destination *destination = destinations->only;
	bool is_full = !HeapTupleHasNulls(tuple);

	if (destination == NULL || !destination->takes_full_rows || !is_full)
	{
		CHECK_FOR_INTERRUPTS();
		ResetPerTupleExprContext(destinations->estate);
		ExecStoreHeapTuple(tuple, destinations->row, false);
	}
	if (destination == NULL)
	{
		if (screen_out(destinations, destinations->root_checks, destinations->row, false))
			return true;
		destination = route(destinations, destinations->row);
	}
	if (destination != NULL && destination->takes_full_rows && is_full)
	{
		keep_for_flush(destinations, destination, tuple);
		return true;
	}

	if (destination == NULL || destination->sees_earlier_rows)
	{
		flush_all(destinations);
		end_sorting(destinations);
	}
	return destination != NULL &&
		   (destination->writing != WRITING_BY_STATEMENT || destinations->handling.screens) &&
		   take_row(destinations, destination, destinations->row);
}

/* Gives back a row that was held, if the statement must now have it. */
static bool
release_held_row(Destinations *destinations)
{
	RowBlame *blame = destinations->handling.blame;

	blame->held_line =
		latest_rows_release(destinations->latest, destinations->is_at_end, destinations->row);
	return blame->held_line != 0;
}

static bool
find_row_for_statement(Destinations *destinations)
{
	while (destinations->latest == NULL || !release_held_row(destinations))
	{
		int place = destinations->next_tuple++;

		if (destinations->is_at_end)
			return false;
		if (place < destinations->run.count)
		{
			destinations->handling.blame->row = destinations->run.rows[place];
			if (!take_tuple(destinations, &destinations->run.tuples[place]))
				break;
			continue;
		}
		flush_all(destinations);
		lift_fences(destinations);
		destinations->has_other_writers = false;
		destinations->run = tuple_former_next(destinations->former);
		destinations->next_tuple = 0;
		destinations->is_at_end = destinations->run.count == 0;
		if (destinations->is_at_end || sorts_are_full(destinations))
			end_sorting(destinations);
	}
	return true;
}

TupleTableSlot *
destinations_feed(void *arg)
{
	Destinations *destinations = arg;

	CHECK_FOR_INTERRUPTS();
	if (!find_row_for_statement(destinations))
		return NULL;
	lift_fences(destinations);

	/* One command may not update a row twice, and a later line must win. */
	if (destinations->handling.key != NIL)
	{
		CommandCounterIncrement();
		destinations->estate->es_output_cid = GetCurrentCommandId(true);
	}
	return destinations->row;
}

int64
destinations_end(Destinations *destinations)
{
	Assert(destinations->waiting == NIL && destinations->sorting == NIL &&
		   destinations->fenced == NIL);
	heap_writer_end(destinations->writer);
	if (destinations->latest == NULL)
		return 0;
	return destinations->updated + latest_rows_overridden(destinations->latest);
}
