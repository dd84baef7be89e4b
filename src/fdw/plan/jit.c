/*
 * jit.c
 *		Keeps the cost of reading files from setting off the JIT compiler.
 *
 * The server compiles a query's expressions if its total cost is high.  A scan's cost is all spent
 * in code that the compiler cannot improve, and compiling the few rows' worth of work above it can
 * take as long as the scan.  So the server's thresholds are applied again, to the rest of the cost.
 * That takes a hook, since a node's expressions are compiled before its callbacks are called.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "jit/jit.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"

#include "fdw/plan/jit.h"
#include "scan/table_access.h"

static ExecutorStart_hook_type next_executor_start = NULL;

static Cost reading_cost(const Plan *plan);

static Cost
reading_cost_of_all(const List *plans)
{
	Cost cost = 0;
	ListCell *cell;

	foreach (cell, plans)
		cost += reading_cost(lfirst(cell));
	return cost;
}

/* Leaves out the scans whose cost includes that of conditions which the executor runs. */
static Cost
reading_cost(const Plan *plan)
{
	if (plan == NULL)
		return 0;
	check_stack_depth();
	switch (nodeTag(plan))
	{
		case T_ForeignScan:
			if (plan->qual != NIL || !is_our_server(((const ForeignScan *) plan)->fs_server))
				return 0;
			return plan->total_cost - cpu_tuple_cost * plan->plan_rows;
		case T_Append:
			return reading_cost_of_all(((const Append *) plan)->appendplans);
		case T_MergeAppend:
			return reading_cost_of_all(((const MergeAppend *) plan)->mergeplans);
		case T_SubqueryScan:
			return reading_cost(((const SubqueryScan *) plan)->subplan);
		default:
			return reading_cost(plan->lefttree) + reading_cost(plan->righttree);
	}
}

static int
discounted_flags(const PlannedStmt *statement)
{
	Cost reading = reading_cost(statement->planTree) + reading_cost_of_all(statement->subplans);
	Cost rest = Max(0, statement->planTree->total_cost - reading);
	int flags = statement->jitFlags;

	if (reading == 0)
		return flags;
	if (rest < jit_above_cost)
		return PGJIT_NONE;
	if (rest < jit_optimize_above_cost)
		flags &= ~PGJIT_OPT3;
	if (rest < jit_inline_above_cost)
		flags &= ~PGJIT_INLINE;
	return flags;
}

static void
start_executor(QueryDesc *query, int eflags)
{
	int planned = query->plannedstmt->jitFlags;
	int flags = planned == PGJIT_NONE ? planned : discounted_flags(query->plannedstmt);

	/* The statement may belong to the plan cache, so it is not changed in place. */
	if (flags != planned)
	{
		PlannedStmt *copy = palloc(sizeof(PlannedStmt));

		*copy = *query->plannedstmt;
		copy->jitFlags = flags;
		query->plannedstmt = copy;
	}
	(next_executor_start ? next_executor_start : standard_ExecutorStart)(query, eflags);
}

void
jit_discount_install(void)
{
	next_executor_start = ExecutorStart_hook;
	ExecutorStart_hook = start_executor;
}
