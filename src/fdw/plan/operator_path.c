/*
 * operator_path.c
 *		What the paths of all operators have in common.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "nodes/extensible.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/planmain.h"
#include "optimizer/tlist.h"
#include "parser/parsetree.h"

#include "compat.h"
#include "fdw/plan/operator_path.h"
#include "fdw/plan/plan_top_n.h"
#include "fdw/plan/scan_info.h"

/* What a simple step on vectors costs, as a share of what an operator costs the executor. */
#define VECTOR_STEP_SHARE 0.25

static Plan *plan_operator(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *tlist,
						   List *clauses, List *inputs);

static const CustomPathMethods operator_path_methods = {"Vector Operator", plan_operator};

/* NULL for the reference by which a recursive query reads itself. */
static PlannerInfo *
root_of_cte(PlannerInfo *root, const RangeTblEntry *entry)
{
	ListCell *cte;
	ListCell *plan_id;

	for (Index level = 0; level < entry->ctelevelsup; level++)
		root = root->parent_root;
	forboth (cte, root->parse->cteList, plan_id, root->cte_plan_ids)
		if (!entry->self_reference && lfirst_int(plan_id) > 0 &&
			strcmp(lfirst_node(CommonTableExpr, cte)->ctename, entry->ctename) == 0)
			return list_nth(root->glob->subroots, lfirst_int(plan_id) - 1);
	return NULL;
}

PlannerInfo *
root_within(PlannerInfo *root, const RelOptInfo *rel)
{
	return rel->rtekind == RTE_CTE ? root_of_cte(root, root->simple_rte_array[rel->relid])
								   : rel->subroot;
}

/* Without a rel, all of the query's count.  A CTE may be reached in very many ways, so it is noted. */
static bool
reads_files(PlannerInfo *root, const RelOptInfo *rel, List **seen_ctes)
{
	check_stack_depth();
	for (int relid = 1; root != NULL && relid < root->simple_rel_array_size; relid++)
	{
		const RelOptInfo *part = root->simple_rel_array[relid];
		PlannerInfo *below;

		if (part == NULL || (rel != NULL && !bms_is_member(relid, rel->relids) &&
							 !bms_overlap(part->top_parent_relids, rel->relids)))
			continue;
		below = root_within(root, part);
		if (part->rtekind == RTE_CTE)
		{
			if (list_member_ptr(*seen_ctes, below))
				continue;
			*seen_ctes = lappend(*seen_ctes, below);
		}
		if (scan_info_of(part) != NULL || reads_files(below, NULL, seen_ctes))
			return true;
	}
	return false;
}

bool
query_reads_files(PlannerInfo *root)
{
	return reads_files(root, NULL, &(List *){NIL});
}

bool
rel_reads_files(PlannerInfo *root, const RelOptInfo *rel)
{
	return reads_files(root, rel, &(List *){NIL});
}

/* EXPLAIN can name the fields of a subquery's column of type record only in that subquery's own scan. */
static bool
gives_unnamed_fields(const RelOptInfo *rel)
{
	ListCell *cell;

	if (rel == NULL || (rel->rtekind != RTE_SUBQUERY && rel->rtekind != RTE_CTE))
		return false;
	foreach (cell, rel->reltarget->exprs)
	{
		const Var *column = lfirst(cell);

		if (IsA(column, Var) && column->vartype == RECORDOID && column->varattno > 0)
			return true;
	}
	return false;
}

bool
operators_are_allowed(PlannerInfo *root)
{
	for (int relid = 1; relid < root->simple_rel_array_size; relid++)
		if (gives_unnamed_fields(root->simple_rel_array[relid]))
			return false;
	return enable_pushdown;
}

bool
sets_have_ambiguous_keys(PlannerInfo *root)
{
	List *keys = NIL;
	ListCell *cell;

	foreach (cell, root->parse->groupingSets != NIL ? root->parse->groupClause : NIL)
	{
		Node *key = get_sortgroupclause_expr(lfirst(cell), root->processed_tlist);

		if (IsA(key, Const) || list_member(keys, key))
			return true;
		keys = lappend(keys, key);
	}
	return false;
}

/* What a path has charged for making rows that it need not make for an operator. */
static Cost
cost_of_making_rows(const Path *path)
{
	Cost own = cpu_tuple_cost * path->rows;
	Cost below = 0;
	ListCell *cell;

	switch (nodeTag(path))
	{
		case T_ForeignPath:
			return scan_info_of(path->parent) != NULL ? own : 0;
		case T_CustomPath:
			return ((const CustomPath *) path)->methods == &operator_path_methods ? own : 0;
		case T_ProjectionPath:
			return cost_of_making_rows(((const ProjectionPath *) path)->subpath);
		case T_SubqueryScanPath:
			return cost_of_making_rows(((const SubqueryScanPath *) path)->subpath);
		case T_AppendPath:
			foreach (cell, ((const AppendPath *) path)->subpaths)
				below += cost_of_making_rows(lfirst(cell));
			return Min(below, own);
		default:
			return 0;
	}
}

Cost
cost_as_input(const Path *input)
{
	return Max(input->total_cost - cost_of_making_rows(input), input->startup_cost);
}

Cost
vector_cost(double steps, double rows)
{
	return VECTOR_STEP_SHARE * cpu_operator_cost * steps * rows;
}

double
path_divisor(const Path *path)
{
	return Max(1, Min(path->parent->rows / Max(path->rows, 1), path->parallel_workers + 1));
}

OperatorPath *
operator_path_create(PlannerInfo *root, RelOptInfo *rel, PathTarget *target, List *inputs,
					 OperatorCost cost, TopOrder top, OperatorPlanner planner, const void *details)
{
	OperatorPath *made = palloc0(sizeof(OperatorPath));
	Path *path = &made->custom.path;
	ListCell *cell;

	*path = (Path){.type = T_CustomPath,
				   .pathtype = T_CustomScan,
				   .parent = rel,
				   .pathtarget = target,
				   .parallel_safe = rel->consider_parallel};
	foreach (cell, inputs)
	{
		const Path *input = lfirst(cell);

		path->parallel_safe &= input->parallel_safe;
		path->parallel_workers = Max(path->parallel_workers, input->parallel_workers);
		path->parallel_aware = input->parallel_workers > 0;
		compat_add_disabled_nodes(path, input);
	}
	made->top = path->parallel_safe ? top_n_for_workers(root, top) : top;
	path->rows =
		clamp_row_est(rows_after_top_n(&made->top, cost.rows / path_divisor(linitial(inputs))));
	path->startup_cost = cost.startup + target->cost.startup;
	path->total_cost =
		path->startup_cost + cost.run + (cpu_tuple_cost + target->cost.per_tuple) * path->rows;

	made->custom.flags = CUSTOMPATH_SUPPORT_PROJECTION;
	made->custom.custom_paths = inputs;
	made->custom.methods = &operator_path_methods;
	made->planner = planner;
	made->details = details;
	return made;
}

/* The clauses, which a table's path is given, have been applied by its input. */
static Plan *
plan_operator(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *tlist, List *clauses,
			  List *inputs)
{
	const OperatorPath *made = (const OperatorPath *) path;

	return &made->planner(root, made, inputs, tlist)->scan.plan;
}

int
place_in(List *expressions, const void *expr)
{
	ListCell *cell;

	foreach (cell, expressions)
		if (equal(lfirst(cell), expr))
			return foreach_current_index(cell);
	return -1;
}

Plan *
input_with_columns(PlannerInfo *root, Plan *input, List *expressions)
{
	return change_plan_targetlist(input,
								  make_tlist_from_pathtarget(&(PathTarget){.exprs = expressions}),
								  is_parallel_safe(root, (Node *) expressions));
}

CustomScan *
plan_passing_columns(PlannerInfo *root, const OperatorPath *path, List *inputs, List *tlist)
{
	const OperatorPlan *plan = path->details;

	return operator_plan_pack(
		plan, list_make1(input_with_columns(root, linitial(inputs), plan->columns)), tlist, NIL);
}

CustomScan *
plan_of_choice(PlannerInfo *root, const OperatorPath *path, List *inputs, List *tlist)
{
	const OperatorChoice *choice = path->details;
	OperatorPlan plan = choice->plan;

	plan.top = path->top;
	return operator_plan_pack(
		&plan, list_make1(input_with_columns(root, linitial(inputs), choice->inputs)), tlist,
		choice->qual);
}
