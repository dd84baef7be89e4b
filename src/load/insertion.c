/*
 * insertion.c
 *		Runs an INSERT ... SELECT over rows that the load reads itself.
 *
 * The statement is planned over a named tuplestore, as a trigger's transition table is.  Where the
 * plan takes each row once, no row is stored: its scan is never run, and destinations.c works through
 * the reader's batches in its place.
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/executor.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "optimizer/tlist.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/plancache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "compat.h"
#include "insert/destinations.h"
#include "insert/heap_tuples.h"
#include "insert/stand_in.h"
#include "load/insertion.h"
#include "load/target_tables.h"

struct Insertion
{
	const char *sql;
	RowHandling handling;
	bool is_stepwise;              /* see target_rows_create */
	QueryEnvironment *environment; /* has the relation */
	EphemeralNamedRelationData relation;
	SPIPlanPtr plan;
	PlannedStmt *streaming_plan; /* NULL if the rows must be stored */
};

/* NULL if a rule on the target has made anything else of the statement, which may read rows twice. */
static PlannedStmt *
plan_for_streaming(List *statements, Oid target_id)
{
	PlannedStmt *statement;
	Plan *input;

	if (list_length(statements) != 1)
		return NULL;
	statement = copyObject(linitial_node(PlannedStmt, statements));
	if (statement->commandType != CMD_INSERT || statement->hasReturning ||
		rt_fetch(linitial_int(statement->resultRelations), statement->rtable)->relid != target_id)
		return NULL;
	input = outerPlan(statement->planTree);
	return IsA(input, NamedTuplestoreScan) && input->qual == NIL ? statement : NULL;
}

static bool
has_before_triggers(Relation table)
{
	return table->trigdesc != NULL && table->trigdesc->trig_insert_before_row;
}

Insertion *
insertion_prepare(const char *sql, Oid target_id, TupleDesc descriptor, List *key, bool screens)
{
	Insertion *insertion = palloc0(sizeof(Insertion));
	CachedPlan *planned;
	const Plan *top;
	Node *columns;
	List *tables;

	insertion->sql = sql;
	insertion->relation.md = (EphemeralNamedRelationMetadataData){
		.name = ROWS_NAME, .tupdesc = descriptor, .enrtype = ENR_NAMED_TUPLESTORE, .enrtuples = -1};
	SPI_register_relation(&insertion->relation);
	insertion->plan = SPI_prepare(insertion->sql, 0, NULL);

	planned = SPI_plan_get_cached_plan(insertion->plan);
	insertion->streaming_plan = plan_for_streaming(planned->stmt_list, target_id);
	ReleaseCachedPlan(planned, NULL);
	if (insertion->streaming_plan == NULL)
		return insertion;

	top = insertion->streaming_plan->planTree;
	columns = (Node *) outerPlan(top)->targetlist;
	tables = tables_of_target(target_id);
	insertion->environment = create_queryEnv();
	register_ENR(insertion->environment, &insertion->relation);

	/* A partition's trigger may yet mend a row. */
	insertion->handling.screens = screens;
	insertion->handling.screens_before_routing =
		screens && get_rel_relkind(target_id) == RELKIND_PARTITIONED_TABLE &&
		!any_table(tables, has_before_triggers);

	insertion->handling.may_batch = !may_see_earlier_rows(columns);
	insertion->is_stepwise =
		!insertion->handling.may_batch ||
		(contain_volatile_functions(columns) && any_table(tables, table_sees_earlier_rows));
	if (((const ModifyTable *) top)->onConflictAction == ONCONFLICT_UPDATE)
		insertion->handling.key = key;
	return insertion;
}

static int64
run_streaming(const Insertion *insertion, SourceRows *rows)
{
	RowHandling handling = insertion->handling;
	bool has_key = handling.key != NIL;
	QueryDesc *query;
	PlanState *scan;
	Destinations *destinations;
	int64 updated;

	CommandCounterIncrement();
	PushActiveSnapshot(GetTransactionSnapshot());
	query = CreateQueryDesc(insertion->streaming_plan, insertion->sql, GetActiveSnapshot(),
							InvalidSnapshot, None_Receiver, NULL, insertion->environment,
							has_key ? INSTRUMENT_ROWS : 0);
	ExecutorStart(query, 0);
	scan = outerPlanState(query->planstate);
	handling.blame = &rows->blame;
	handling.reader = rows->reader;
	destinations = destinations_create(
		(ModifyTableState *) query->planstate,
		target_rows_create(&rows->source, get_tlist_exprs(scan->plan->targetlist, false), scan,
						   insertion->is_stepwise, &rows->blame),
		handling);

	outerPlanState(query->planstate) = stand_in_for(scan, destinations_feed, destinations);
	compat_executor_run(query);
	outerPlanState(query->planstate) = scan;
	updated = destinations_end(destinations);

	/* What EXPLAIN shows as conflicting tuples. */
	if (has_key)
		updated += (int64) query->planstate->instrument->ntuples2;
	ExecutorFinish(query);
	ExecutorEnd(query);
	FreeQueryDesc(query);
	PopActiveSnapshot();
	CommandCounterIncrement();
	return updated;
}

static void
store_rows(const Insertion *insertion, SourceRows *rows)
{
	TupleFormer *former = tuple_former_create(&rows->source, insertion->relation.md.tupdesc);
	TupleRun run;

	while ((run = tuple_former_next(former)).count > 0)
		for (int i = 0; i < run.count; i++)
			tuplestore_puttuple(insertion->relation.reldata, &run.tuples[i]);
}

int64
insertion_run(Insertion *insertion, SourceRows *rows)
{
	int64 updated = 0;

	insertion->relation.reldata = tuplestore_begin_heap(false, false, work_mem);
	if (insertion->streaming_plan != NULL)
		updated = run_streaming(insertion, rows);
	else
	{
		store_rows(insertion, rows);
		SPI_execute_plan(insertion->plan, NULL, NULL, false, 0);
	}
	tuplestore_end(insertion->relation.reldata);
	return updated;
}
