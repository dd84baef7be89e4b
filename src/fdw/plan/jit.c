/*
 * jit.c
 *		Keeps the cost of reading files from setting off the JIT compiler.
 *
 * The server compiles a query's expressions if its total cost is high.  The cost of our scans and
 * operators is spent in code that the compiler cannot improve.  That of the nodes above them rests
 * on estimates, and where those are too high, compiling takes longer than the query.  So the
 * server's thresholds are applied again, to the parts of the plan that do not depend on any file.
 * That takes a hook, since a node's expressions are compiled before its callbacks are called.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "jit/jit.h"
#include "miscadmin.h"

#include "fdw/plan/jit.h"
#include "scan/table_access.h"

static ExecutorStart_hook_type next_executor_start = NULL;

static List *
children_of(const Plan *plan)
{
	switch (nodeTag(plan))
	{
		case T_Append:
			return ((const Append *) plan)->appendplans;
		case T_MergeAppend:
			return ((const MergeAppend *) plan)->mergeplans;
		case T_SubqueryScan:
			return list_make1(((const SubqueryScan *) plan)->subplan);
		case T_CustomScan:
			return list_concat(list_make2(plan->lefttree, plan->righttree),
							   ((const CustomScan *) plan)->custom_plans);
		default:
			return list_make2(plan->lefttree, plan->righttree);
	}
}

/* Adds to *rest the cost of the largest parts of the plan that read no file. */
static bool
reads_files(const Plan *plan, Cost *rest)
{
	Cost below = 0;
	bool reads;
	ListCell *cell;

	if (plan == NULL)
		return false;
	check_stack_depth();
	reads = IsA(plan, ForeignScan) && is_our_server(((const ForeignScan *) plan)->fs_server);
	foreach (cell, children_of(plan))
		reads |= reads_files(lfirst(cell), &below);
	*rest += reads ? below : plan->total_cost;
	return reads;
}

static int
discounted_flags(const PlannedStmt *statement)
{
	Cost rest = 0;
	bool reads = reads_files(statement->planTree, &rest);
	int flags = statement->jitFlags;
	ListCell *cell;

	/* The cost of a subquery may be within that of any node. */
	foreach (cell, statement->subplans)
	{
		if (reads_files(lfirst(cell), &(Cost){0}))
		{
			reads = true;
			rest = 0;
		}
	}
	if (!reads)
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
