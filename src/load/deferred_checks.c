/*
 * deferred_checks.c
 *		The target's deferred constraints, where nothing after the load could satisfy them.
 *
 * At commit, nobody knows which file a row came from.  So the load runs those checks itself, if that
 * cannot fail a transaction which would have committed.
 */
#include "postgres.h"

#include "access/xact.h"
#include "commands/trigger.h"
#include "nodes/execnodes.h"
#include "nodes/makefuncs.h"
#include "parser/parsetree.h"
#include "tcop/tcopprot.h"
#include "utils/rel.h"

#include "load/deferred_checks.h"
#include "load/target_tables.h"

static bool
has_triggers(Relation table)
{
	return table->trigdesc != NULL;
}

static bool
has_deferred_triggers(Relation table)
{
	for (int i = 0; has_triggers(table) && i < table->trigdesc->numtriggers; i++)
		if (table->trigdesc->triggers[i].tginitdeferred)
			return true;
	return false;
}

/* One call, whose result may be filtered, sorted or stored; but not in a table that others refer to. */
static bool
is_one_call(const PlannedStmt *statement)
{
	const Plan *plan = statement->planTree;
	List *results = NIL;
	int calls = 0;
	ListCell *cell;

	foreach (cell, statement->resultRelations)
		results = lappend_oid(results, rt_fetch(lfirst_int(cell), statement->rtable)->relid);
	if (statement->subplans != NIL || any_table(results, has_triggers))
		return false;
	for (; innerPlan(plan) == NULL; plan = outerPlan(plan))
	{
		if (IsA(plan, ProjectSet))
			calls += list_length(plan->targetlist);
		if (IsA(plan, FunctionScan))
			calls += list_length(((const FunctionScan *) plan)->functions);
		if (outerPlan(plan) == NULL)
			return calls == 1 && (IsA(plan, FunctionScan) || IsA(plan, Result));
	}
	return false;
}

static bool
is_whole_transaction(FunctionCallInfo fcinfo)
{
	const EState *caller = ((ReturnSetInfo *) fcinfo->resultinfo)->econtext->ecxt_estate;

	/* A statement within a function or a DO block has a text of its own. */
	return !IsTransactionBlock() && caller != NULL && caller->es_plannedstmt != NULL &&
		   debug_query_string != NULL && strcmp(caller->es_sourceText, debug_query_string) == 0 &&
		   is_one_call(caller->es_plannedstmt);
}

bool
must_run_deferred_checks(List *table_ids, FunctionCallInfo fcinfo)
{
	return any_table(table_ids, has_deferred_triggers) && is_whole_transaction(fcinfo);
}

/* The server's own checks do.  The error of a trigger, which has a context, may name anything. */
static bool
names_its_constraint(const ErrorData *error)
{
	return error != NULL && error->constraint_name != NULL && error->schema_name != NULL &&
		   error->context == NULL;
}

void
stop_deferring(const ErrorData *error)
{
	ConstraintsSetStmt *command = makeNode(ConstraintsSetStmt);

	if (names_its_constraint(error))
		command->constraints =
			list_make1(makeRangeVar(error->schema_name, error->constraint_name, -1));
	AfterTriggerSetState(command);
}
