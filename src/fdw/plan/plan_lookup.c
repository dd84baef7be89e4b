/*
 * plan_lookup.c
 *		A path that looks up the rows of a WITH query, for a correlated subquery.
 *
 * A WITH query that is named twice is materialized, so no condition reaches the scans within it.
 * The server would go through all its rows for each outer row.
 */
#include "postgres.h"

#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"

#include "fdw/plan/operator_path.h"
#include "fdw/plan/plan_lookup.h"
#include "fdw/plan/plan_rescans.h"
#include "fdw/plan/scan_info.h"
#include "query/correlation.h"

static set_rel_pathlist_hook_type next_rel_pathlist = NULL;

/* The keys are computed for all rows, and anything but a column might fail for some. */
static const Correlation *
key_of(Expr *condition)
{
	const Correlation *key = correlation_of(condition);

	return key != NULL && is_plain_column(key->own) ? key : NULL;
}

/* The input keeps the conditions that come before the first that may vary. */
static CustomScan *
plan_lookup(PlannerInfo *root, const OperatorPath *path, List *inputs, List *tlist)
{
	const RelOptInfo *rel = path->custom.path.parent;
	OperatorPlan plan = {.kind = OPERATOR_LOOKUP, .expected_rows = rel->tuples};
	Plan *input = linitial(inputs);
	List *conditions = input->qual;
	List *late = NIL;
	ListCell *cell;

	input->qual = NIL;
	foreach (cell, conditions)
	{
		const Correlation *key = key_of(lfirst(cell));

		if (key != NULL)
		{
			plan.operators = lappend_oid(plan.operators, key->operator_id);
			plan.collations = lappend_oid(plan.collations, key->collation);
			plan.columns = lappend(plan.columns, key->own);
			plan.conditions = lappend(plan.conditions, key->outer);
			plan.shown_keys = lappend(plan.shown_keys, lfirst(cell));
		}
		else if (plan.operators != NIL || late != NIL || has_executor_params(lfirst(cell)) ||
				 contain_volatile_functions(lfirst(cell)))
			late = lappend(late, lfirst(cell));
		else
			input->qual = lappend(input->qual, lfirst(cell));
	}
	plan.columns = list_concat_unique(
		plan.columns, pull_var_clause((Node *) list_make2(rel->reltarget->exprs, late),
									  PVC_RECURSE_PLACEHOLDERS));
	return operator_plan_pack(&plan, list_make1(input_with_columns(root, input, plan.columns)),
							  tlist, late);
}

static bool
has_key(const RelOptInfo *rel)
{
	bool found = false;
	ListCell *cell;

	foreach (cell, rel->baserestrictinfo)
	{
		/* That would put a gate between the node and the scan. */
		if (lfirst_node(RestrictInfo, cell)->pseudoconstant)
			return false;
		found |= key_of(lfirst_node(RestrictInfo, cell)->clause) != NULL;
	}
	return found;
}

static void
add_lookup_path(PlannerInfo *root, RelOptInfo *rel, Index relid, RangeTblEntry *entry)
{
	if (enable_pushdown && entry->rtekind == RTE_CTE && !IS_DUMMY_REL(rel) &&
		bms_is_empty(rel->lateral_relids) && root->rowMarks == NIL && level_is_repeated(root) &&
		has_key(rel) && rel_reads_files(root, rel))
	{
		OperatorCost cost = {.run = lookup_cost(root, rel, NULL, 0), .rows = rel->rows};

		rel->pathlist = list_make1(operator_path_create(root, rel, rel->reltarget,
														list_make1(linitial(rel->pathlist)), cost,
														(TopOrder){0}, plan_lookup, NULL));
	}
	if (next_rel_pathlist != NULL)
		next_rel_pathlist(root, rel, relid, entry);
}

void
lookup_paths_install(void)
{
	next_rel_pathlist = set_rel_pathlist_hook;
	set_rel_pathlist_hook = add_lookup_path;
}
