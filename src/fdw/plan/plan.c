/*
 * plan.c
 *		Builds the ForeignScan node, and takes it apart again for the executor.
 *
 * Plans are copied and sent to workers, so everything travels as Nodes.  Expressions must also pass
 * through the planner's last steps, which number their Vars and Params and note what the plan
 * depends on; so they are in fdw_exprs.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planmain.h"
#include "optimizer/restrictinfo.h"

#include "fdw/plan/plan.h"
#include "fdw/plan/plan_rescans.h"
#include "fdw/plan/plan_top_n.h"
#include "fdw/plan/planner.h"
#include "query/correlation.h"
#include "query/expression.h"
#include "scan/table.h"

/* The slots of fdw_private. */
enum
{
	PRIVATE_OIDS,      /* table_id and check_as_user */
	PRIVATE_FILES,     /* Float */
	PRIVATE_BYTES,     /* Float */
	PRIVATE_NEEDED,    /* integers */
	PRIVATE_OUTPUTS,   /* integers */
	PRIVATE_VECTORIZE, /* Boolean */
	PRIVATE_VARYING,   /* integers */
	PRIVATE_TOP_BOUND, /* Integer */
	PRIVATE_TOP_CLAUSES,
	PRIVATE_CALL_COLUMNS,
	PRIVATE_CALL_VARIES /* Boolean */
};

/* The slots of the list of expression lists. */
enum
{
	EXPRESSIONS_CONDITIONS,
	EXPRESSIONS_FILE_CONDITIONS,
	EXPRESSIONS_TOP_KEYS,
	EXPRESSIONS_CALL
};

static List *
list_of_members(const Bitmapset *set)
{
	List *list = NIL;

	for (int member = -1; (member = bms_next_member(set, member)) >= 0;)
		list = lappend_int(list, member);
	return list;
}

static Bitmapset *
set_of_members(const List *list)
{
	Bitmapset *set = NULL;
	ListCell *cell;

	foreach (cell, list)
		set = bms_add_member(set, lfirst_int(cell));
	return set;
}

static List *
pack_private(const ScanPlan *plan)
{
	List *slots = list_make1(list_make2_oid(plan->table_id, plan->check_as_user));

	slots = lappend(slots, makeFloat(psprintf("%.1f", plan->estimated_files)));
	slots = lappend(slots, makeFloat(psprintf("%.1f", plan->estimated_bytes)));
	slots = lappend(slots, list_of_members(plan->needed));
	slots = lappend(slots, list_of_members(plan->outputs));
	slots = lappend(slots, makeBoolean(plan->vectorize));
	slots = lappend(slots, list_of_members(plan->varying));
	slots = lappend(slots, makeInteger(plan->top.bound));
	slots = lappend(slots, plan->top.clauses);
	slots = lappend(slots, plan->call_columns);
	return lappend(slots, makeBoolean(plan->call_varies));
}

static List *
pack_expressions(const ScanPlan *plan)
{
	return list_make4(plan->conditions, plan->file_conditions, plan->top.keys, plan->call);
}

ScanPlan
scan_plan_unpack(const ForeignScan *node)
{
	List *slots = node->fdw_private;
	List *expressions = node->fdw_exprs;
	ScanPlan plan = {
		.table_id = linitial_oid(list_nth(slots, PRIVATE_OIDS)),
		.check_as_user = lsecond_oid(list_nth(slots, PRIVATE_OIDS)),
		.estimated_files = floatVal(list_nth(slots, PRIVATE_FILES)),
		.estimated_bytes = floatVal(list_nth(slots, PRIVATE_BYTES)),
		.needed = set_of_members(list_nth(slots, PRIVATE_NEEDED)),
		.outputs = set_of_members(list_nth(slots, PRIVATE_OUTPUTS)),
		.vectorize = boolVal(list_nth(slots, PRIVATE_VECTORIZE)),
		.varying = set_of_members(list_nth(slots, PRIVATE_VARYING)),
		.top.bound = intVal(list_nth(slots, PRIVATE_TOP_BOUND)),
		.top.clauses = list_nth(slots, PRIVATE_TOP_CLAUSES),
		.call_columns = list_nth(slots, PRIVATE_CALL_COLUMNS),
		.call_varies = boolVal(list_nth(slots, PRIVATE_CALL_VARIES)),
	};

	plan.conditions = list_nth(expressions, EXPRESSIONS_CONDITIONS);
	plan.file_conditions = list_nth(expressions, EXPRESSIONS_FILE_CONDITIONS);
	plan.top.keys = list_nth(expressions, EXPRESSIONS_TOP_KEYS);
	plan.call = list_nth(expressions, EXPRESSIONS_CALL);
	return plan;
}

/* At the top query level, a Param is the result of a subquery that runs only once. */
static bool
may_vary_between_rescans(PlannerInfo *root, RelOptInfo *rel, RestrictInfo *restriction)
{
	return !bms_is_subset(restriction->clause_relids, rel->relids) ||
		   (root->parent_root != NULL && has_executor_params((Node *) restriction->clause));
}

/* restrictions are RestrictInfos, in the order in which they are to run. */
static ScanPlan
start_plan(PlannerInfo *root, RelOptInfo *rel, List *restrictions)
{
	ScanInfo *info = rel->fdw_private;
	ScanPlan plan = {
		.table_id = info->table_id,
		.check_as_user = rel->userid,
		.estimated_files = info->read.files,
		.estimated_bytes = info->read.bytes,
		.needed = bms_copy(info->needed),
		.vectorize = enable_pushdown,
	};
	ListCell *cell;

	if (info->call != NULL)
	{
		plan.call = info->call->expr;
		plan.call_columns = info->call->columns;
		plan.call_varies = info->call->varies;
	}
	foreach (cell, restrictions)
	{
		RestrictInfo *restriction = lfirst_node(RestrictInfo, cell);

		/* Pruning shows a condition the values of files whose rows a policy or view may hide. */
		if (!vector_expr_is_supported(restriction->clause) ||
			!restriction_is_securely_promotable(restriction, rel))
			continue;
		if (may_vary_between_rescans(root, rel, restriction))
			plan.varying = bms_add_member(plan.varying, list_length(plan.file_conditions));
		plan.file_conditions = lappend(plan.file_conditions, restriction->clause);
	}
	return plan;
}

/*
 * The scan takes the conditions up to the first that it cannot run ahead.  So each still sees just
 * the rows that passed those before it, as security levels and volatile functions require.
 */
static ForeignScan *
create_row_plan(PlannerInfo *root, RelOptInfo *rel, const Path *path, List *tlist,
				List *restrictions)
{
	ScanInfo *info = rel->fdw_private;
	ScanPlan plan = start_plan(root, rel, restrictions);
	List *remaining = extract_actual_clauses(restrictions, false);

	/* A LATERAL reference brings join conditions, which are not among the table's own. */
	plan.needed = bms_join(plan.needed, columns_in((Node *) remaining, rel->relid, rel->max_attr));

	while (remaining != NIL &&
		   vector_expr_is_supported_with(linitial(remaining), subplans_for_batches(root)))
	{
		plan.conditions = lappend(plan.conditions, linitial(remaining));
		remaining = list_delete_first(remaining);
	}
	plan.outputs =
		bms_union(info->outputs, columns_in((Node *) remaining, rel->relid, rel->max_attr));
	plan.top = path->parallel_safe ? top_n_for_workers(root, info->top) : info->top;

	if (info->call != NULL)
		return make_foreignscan(tlist, remaining, 0, pack_expressions(&plan), pack_private(&plan),
								info->call->scan_tlist, NIL, NULL);
	return make_foreignscan(tlist, remaining, rel->relid, pack_expressions(&plan),
							pack_private(&plan), NIL, plan.conditions, NULL);
}

ForeignScan *
scan_plan_create(PlannerInfo *root, RelOptInfo *rel, Oid table_id, ForeignPath *path, List *tlist,
				 List *clauses, Plan *outer_plan)
{
	/* For a call, rel is the stand-in of function_scan_wrap_path. */
	rel = find_base_rel(root, bms_singleton_member(rel->relids));
	return create_row_plan(root, rel, &path->path, tlist, clauses);
}
