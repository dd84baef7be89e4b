/*
 * plan.c
 *		Builds the ForeignScan node, and takes it apart again for the executor.
 *
 * Plans are copied and sent to workers, so everything travels as Nodes.  Expressions must also pass
 * through the planner's last steps, which number their Vars and Params and note what the plan
 * depends on.  A scan of rows has fdw_exprs for that.  In an aggregating scan, Vars there would be
 * made to refer to the groups, so its expressions ride in a junk entry of fdw_scan_tlist.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planmain.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"

#include "fdw/plan/plan.h"
#include "fdw/plan/plan_top_n.h"
#include "fdw/plan/planner.h"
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
	PRIVATE_AGGREGATES, /* Boolean */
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
	slots = lappend(slots, makeBoolean(plan->aggregates));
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
		.aggregates = boolVal(list_nth(slots, PRIVATE_AGGREGATES)),
		.call_columns = list_nth(slots, PRIVATE_CALL_COLUMNS),
		.call_varies = boolVal(list_nth(slots, PRIVATE_CALL_VARIES)),
	};

	if (plan.aggregates)
	{
		expressions = castNode(RowExpr, llast_node(TargetEntry, node->fdw_scan_tlist)->expr)->args;
		plan.group_outputs = list_delete_last(list_copy(node->fdw_scan_tlist));
	}
	plan.conditions = list_nth(expressions, EXPRESSIONS_CONDITIONS);
	plan.file_conditions = list_nth(expressions, EXPRESSIONS_FILE_CONDITIONS);
	plan.top.keys = list_nth(expressions, EXPRESSIONS_TOP_KEYS);
	plan.call = list_nth(expressions, EXPRESSIONS_CALL);
	return plan;
}

/*
 * Collects a stand-in for each Param that the executor sets.  It has no type, so that it equals
 * nothing in fdw_scan_tlist and is not replaced by a reference to that.
 */
static bool
collect_executor_params(Node *node, void *params)
{
	if (node == NULL)
		return false;
	if (IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC)
	{
		Param *stand_in = (Param *) copyObjectImpl(node);

		stand_in->paramtype = VOIDOID;
		*(List **) params = lappend(*(List **) params, stand_in);
	}
	return expression_tree_walker(node, collect_executor_params, params);
}

static List *
executor_params_in(Node *node)
{
	List *params = NIL;

	collect_executor_params(node, &params);
	return params;
}

/* At the top query level, a Param is the result of a subquery that runs only once. */
static bool
may_vary_between_rescans(PlannerInfo *root, RelOptInfo *rel, RestrictInfo *restriction)
{
	return !bms_is_subset(restriction->clause_relids, rel->relids) ||
		   (root->parent_root != NULL && executor_params_in((Node *) restriction->clause) != NIL);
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

	while (remaining != NIL && vector_expr_is_supported(linitial(remaining)))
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

/* The order that the server gives a scan's conditions: by security level, then by cost. */
static bool
runs_before(PlannerInfo *root, RestrictInfo *restrictions[2])
{
	Index levels[2];
	QualCost costs[2];

	if (restrictions[0]->pseudoconstant != restrictions[1]->pseudoconstant)
		return restrictions[0]->pseudoconstant;
	for (int i = 0; i < 2; i++)
	{
		cost_qual_eval_node(&costs[i], (Node *) restrictions[i], root);
		levels[i] = restrictions[i]->leakproof && costs[i].per_tuple < 10 * cpu_operator_cost
						? 0
						: restrictions[i]->security_level;
	}
	return levels[0] != levels[1] ? levels[0] < levels[1] : costs[0].per_tuple < costs[1].per_tuple;
}

static List *
ordered_restrictions(PlannerInfo *root, RelOptInfo *rel)
{
	List *ordered = NIL;
	ListCell *cell;

	foreach (cell, rel->baserestrictinfo)
	{
		int position = list_length(ordered);

		while (position > 0 &&
			   runs_before(root, (RestrictInfo *[]){lfirst(cell), list_nth(ordered, position - 1)}))
			position--;
		ordered = list_insert_nth(ordered, position, lfirst(cell));
	}
	return ordered;
}

static ForeignScan *
create_aggregate_plan(PlannerInfo *root, ForeignPath *path, List *tlist)
{
	RelOptInfo *rel = find_base_rel(root, intVal(linitial(path->fdw_private)));
	List *restrictions = ordered_restrictions(root, rel);
	ScanPlan plan = start_plan(root, rel, restrictions);
	List *scan_tlist = make_tlist_from_pathtarget(path->path.pathtarget);
	RowExpr *carrier = makeNode(RowExpr);
	ListCell *cell;

	foreach (cell, restrictions)
		plan.conditions = lappend(plan.conditions, lfirst_node(RestrictInfo, cell)->clause);

	plan.aggregates = true;
	carrier->row_typeid = RECORDOID;
	carrier->args = pack_expressions(&plan);
	scan_tlist = lappend(
		scan_tlist,
		makeTargetEntry((Expr *) carrier, (AttrNumber) (list_length(scan_tlist) + 1), NULL, true));

	/* The server looks for the Params that call for a rescan in fdw_exprs only. */
	return make_foreignscan(tlist, NIL, 0, executor_params_in((Node *) scan_tlist),
							pack_private(&plan), scan_tlist, NIL, NULL);
}

ForeignScan *
scan_plan_create(PlannerInfo *root, RelOptInfo *rel, Oid table_id, ForeignPath *path, List *tlist,
				 List *clauses, Plan *outer_plan)
{
	if (IS_UPPER_REL(rel))
		return create_aggregate_plan(root, path, tlist);

	/* For a call, rel is the stand-in of function_scan_wrap_path. */
	rel = find_base_rel(root, bms_singleton_member(rel->relids));
	return create_row_plan(root, rel, &path->path, tlist, clauses);
}
