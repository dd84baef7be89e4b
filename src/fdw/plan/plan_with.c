/*
 * plan_with.c
 *		Reads the files of a WITH query again, where that is quicker than to keep its rows.
 *
 * The server materializes a WITH query that is named twice.  That takes every column, one process, and
 * several times as long for a row as our scan does.  So a reference becomes a subquery, as it would
 * under NOT MATERIALIZED.  The server's plan for the whole stays, and runs only if a reference is left.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/planner.h"
#include "rewrite/rewriteManip.h"

#include "compat.h"
#include "fdw/plan/operator_path.h"
#include "fdw/plan/plan_rescans.h"
#include "fdw/plan/plan_with.h"
#include "fdw/plan/scan_info.h"

/* For a materialized row, in units of cpu_tuple_cost */
#define STORING_COST 6
#define FETCHING_COST 4

static set_rel_pathlist_hook_type next_rel_pathlist = NULL;

static const CommonTableExpr *
definition_of(PlannerInfo *root, const RangeTblEntry *entry)
{
	ListCell *cell;

	for (Index level = 0; level < entry->ctelevelsup; level++)
		root = root->parent_root;
	foreach (cell, root->parse->cteList)
		if (strcmp(lfirst_node(CommonTableExpr, cell)->ctename, entry->ctename) == 0)
			return lfirst(cell);
	elog(ERROR, "could not find CTE \"%s\"", entry->ctename);
}

/* All references must see the same rows, and a query may choose among ties, or round in some order. */
static bool
may_differ_between_runs(Node *node, void *context)
{
	Query *query = (Query *) node;

	if (node == NULL)
		return false;
	if (IsA(node, SetOperationStmt) && !((SetOperationStmt *) node)->all)
		return true;
	if (!IsA(node, Query))
		return IsA(node, TableSampleClause) ||
			   expression_tree_walker(node, may_differ_between_runs, context);
	return query->commandType != CMD_SELECT || query->hasAggs || query->hasWindowFuncs ||
		   query->groupClause != NIL || query->distinctClause != NIL || query->sortClause != NIL ||
		   query->limitCount != NULL || query->limitOffset != NULL || query->rowMarks != NIL ||
		   query_tree_walker(query, may_differ_between_runs, context, 0);
}

/* The costs say nothing of a store's fees, or of what another wrapper or WITH query does. */
static bool
reads_only_locally(const PlannerInfo *root)
{
	for (int relid = 1; relid < root->simple_rel_array_size; relid++)
	{
		const RelOptInfo *rel = root->simple_rel_array[relid];
		const ScanInfo *scan = scan_info_of(rel);

		if (rel == NULL)
			continue;
		if (scan != NULL ? !scan->read.is_local
						 : rel->fdwroutine != NULL || rel->rtekind == RTE_CTE)
			return false;
		if (rel->subroot != NULL && !reads_only_locally(rel->subroot))
			return false;
	}
	return true;
}

static bool
is_worth_running_again(const CommonTableExpr *definition, PlannerInfo *planned)
{
	const Path *path = fetch_upper_rel(planned, UPPERREL_FINAL, NULL)->cheapest_total_path;
	int uses = definition->cterefcount;

	return definition->ctematerialized == CTEMaterializeDefault && !definition->cterecursive &&
		   planned->init_plans == NIL &&
		   (uses - 1) * cost_as_input(path) <
			   (STORING_COST + uses * FETCHING_COST) * cpu_tuple_cost * path->rows &&
		   query_reads_files(planned) && reads_only_locally(planned) &&
		   !may_differ_between_runs(definition->ctequery, NULL) &&
		   !contain_volatile_functions(definition->ctequery);
}

static void
drop_unused_outputs(Query *query, const RelOptInfo *rel)
{
	Bitmapset *used = NULL;
	ListCell *cell;

	pull_varattnos((Node *) rel->reltarget->exprs, rel->relid, &used);
	foreach (cell, rel->baserestrictinfo)
		pull_varattnos((Node *) lfirst_node(RestrictInfo, cell)->clause, rel->relid, &used);
	if (query->setOperations != NULL || query->hasTargetSRFs ||
		bms_is_member(InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber, used))
		return;
	foreach (cell, query->targetList)
	{
		TargetEntry *output = lfirst(cell);
		Node *expr = (Node *) output->expr;

		if (!bms_is_member(output->resno - FirstLowInvalidHeapAttributeNumber, used))
			output->expr =
				(Expr *) makeNullConst(exprType(expr), exprTypmod(expr), exprCollation(expr));
	}
}

static void
make_subquery(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry, const Node *definition)
{
	Query *query = copyObjectImpl(definition);
	RelOptInfo *result;
	ListCell *cell;

	IncrementVarSublevelsUp((Node *) query, (int) entry->ctelevelsup, 1);
	drop_unused_outputs(query, rel);
	entry->rtekind = rel->rtekind = RTE_SUBQUERY;
	entry->subquery = query;
	rel->subroot = compat_plan_subquery(root, copyObjectImpl(query));
	result = fetch_upper_rel(rel->subroot, UPPERREL_FINAL, NULL);
	set_subquery_size_estimates(root, rel);
	rel->consider_parallel = root->glob->parallelModeOK &&
							 is_parallel_safe(root, (Node *) rel->baserestrictinfo) &&
							 is_parallel_safe(root, (Node *) rel->reltarget->exprs);
	rel->pathlist = NIL;
	foreach (cell, result->pathlist)
		add_path(rel, (Path *) compat_subquery_path(root, rel, lfirst(cell)));
	foreach (cell, rel->consider_parallel ? result->partial_pathlist : NIL)
		add_partial_path(rel, (Path *) compat_subquery_path(root, rel, lfirst(cell)));
}

static void
add_with_paths(PlannerInfo *root, RelOptInfo *rel, Index relid, RangeTblEntry *entry)
{
	PlannerInfo *planned = entry->rtekind == RTE_CTE ? root_within(root, rel) : NULL;

	if (planned != NULL && enable_pushdown && rel->reloptkind == RELOPT_BASEREL &&
		!IS_DUMMY_REL(rel) && bms_is_empty(rel->lateral_relids) && root->rowMarks == NIL &&
		!level_is_repeated(root) && is_worth_running_again(definition_of(root, entry), planned))
		make_subquery(root, rel, entry, definition_of(root, entry)->ctequery);
	if (next_rel_pathlist != NULL)
		next_rel_pathlist(root, rel, relid, entry);
}

void
with_paths_install(void)
{
	next_rel_pathlist = set_rel_pathlist_hook;
	set_rel_pathlist_hook = add_with_paths;
}
