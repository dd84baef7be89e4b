/*
 * plan_rescans.c
 *		Which scans will be run many times, and what keeps a plan from reading files for each.
 *
 * A serial scan sees to that itself, whatever was expected of it (fdw/rescan.c).  A parallel one
 * cannot, since its workers end with each pass.  So a query level that is run many times gets no
 * parallel scans, and the inner side of a nested loop is materialized.
 *
 * A look-up of a common key still gives many rows.  The server caches the results of such a
 * subquery only if it is LATERAL, so its node for that is put on the others here.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/planner.h"
#include "optimizer/restrictinfo.h"
#include "utils/typcache.h"

#include "fdw/plan/operator_path.h"
#include "fdw/plan/plan_rescans.h"
#include "fdw/plan/scan_info.h"
#include "query/correlation.h"

/* In units of cpu_tuple_cost. */
#define LEAST_CACHED_COST 50

#define MAX_CACHED_ROWS 100

static set_join_pathlist_hook_type next_join_pathlist = NULL;
static create_upper_paths_hook_type next_upper_paths = NULL;

/* While a subquery is planned, the levels above it list the values that it takes from them. */
bool
level_is_repeated(const PlannerInfo *root)
{
	for (const PlannerInfo *above = root->parent_root; above != NULL; above = above->parent_root)
	{
		if (above->plan_params != NIL || above->non_recursive_path != NULL)
			return true;
	}
	return false;
}

static bool
is_this_member(PlannerInfo *root, RelOptInfo *rel, EquivalenceClass *class,
			   EquivalenceMember *member, void *wanted)
{
	Expr *expr = member->em_expr;

	return equal(IsA(expr, RelabelType) ? ((RelabelType *) expr)->arg : expr, wanted);
}

/* Those of inner joins have been taken apart into equivalence classes. */
static List *
join_conditions(PlannerInfo *root, RelOptInfo *rel)
{
	List *conditions = list_copy(rel->joininfo);
	ListCell *cell;

	if (!rel->has_eclass_joins)
		return conditions;
	foreach (cell, rel->reltarget->exprs)
		conditions = list_concat(
			conditions, generate_implied_equalities_for_column(
							root, rel, is_this_member, lfirst(cell), rel->lateral_referencers));
	return conditions;
}

List *
lookup_parameterizations(PlannerInfo *root, RelOptInfo *rel)
{
	List *found = NIL;
	ListCell *cell;

	foreach (cell, join_conditions(root, rel))
	{
		RestrictInfo *condition = lfirst(cell);
		Relids others = bms_union(condition->clause_relids, rel->lateral_relids);

		others = bms_del_member(others, (int) rel->relid);
		if (OidIsValid(condition->hashjoinoperator) && !bms_equal(others, rel->lateral_relids) &&
			join_clause_is_movable_to(condition, rel))
			found = list_append_unique_ptr(found, get_baserel_parampathinfo(root, rel, others));
	}
	return found;
}

/* A look-up finds the rows that pass the fixed conditions and have its key. */
Cost
lookup_cost(PlannerInfo *root, RelOptInfo *rel, ParamPathInfo *params, double rows)
{
	List *narrowing = NIL;
	double found;
	ListCell *cell;

	foreach (cell, rel->baserestrictinfo)
	{
		Expr *condition = lfirst_node(RestrictInfo, cell)->clause;

		if (!has_executor_params((Node *) condition) || correlation_of(condition) != NULL)
			narrowing = lappend(narrowing, lfirst(cell));
	}
	foreach (cell, params != NULL ? params->ppi_clauses : NIL)
	{
		if (OidIsValid(lfirst_node(RestrictInfo, cell)->hashjoinoperator))
			narrowing = lappend(narrowing, lfirst(cell));
	}
	found =
		rel->tuples * clauselist_selectivity(root, narrowing, (int) rel->relid, JOIN_INNER, NULL);
	return cpu_tuple_cost * (LOOKUP_START_COST + rows) + cpu_operator_cost * found;
}

/* The server does not if it expects a single outer row. */
static void
materialize_inner_side(PlannerInfo *root, JoinPath *loop)
{
	Path *inner = loop->innerjoinpath;

	if (inner->param_info == NULL && inner->pathtype != T_ForeignScan &&
		!ExecMaterializesOutput(inner->pathtype) && rel_reads_files(root, inner->parent))
		loop->innerjoinpath = (Path *) create_material_path(inner->parent, inner);
}

static void
guard_nested_loops(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *inner,
				   JoinType type, JoinPathExtraData *extra)
{
	bool is_least_guess = join->rows < LEAST_EXPECTED_ROWS && rel_reads_files(root, join);
	ListCell *cell;

	if (next_join_pathlist != NULL)
		next_join_pathlist(root, join, outer, inner, type, extra);
	if (is_least_guess)
		join->rows = LEAST_EXPECTED_ROWS;
	foreach (cell, join->pathlist)
	{
		Path *path = lfirst(cell);

		if (is_least_guess && path->param_info == NULL)
			path->rows = join->rows;
		if (IsA(path, NestPath) && enable_material && enable_pushdown)
			materialize_inner_side(root, (JoinPath *) path);
	}
}

/* One in an expression is planned before its parent's tables. */
static bool
is_correlated_sublink(const PlannerInfo *root)
{
	const PlannerInfo *parent = root->parent_root;

	return parent != NULL && parent->simple_rel_array == NULL && parent->plan_params != NIL;
}

/* What a subquery within it does can no longer be seen. */
static bool
depends_on_params_alone(PlannerInfo *root)
{
	Query *query = root->parse;

	return !query->hasSubLinks && query->cteList == NIL && root->init_plans == NIL &&
		   query->rowMarks == NIL && !contain_volatile_functions((Node *) query) &&
		   !contain_volatile_functions((Node *) root->append_rel_list);
}

double
count_lookup_groups(PlannerInfo *root, RelOptInfo *rel)
{
	List *keys = NIL;
	ListCell *cell;

	if (scan_info_of(rel) == NULL || !scan_info_of(rel)->is_repeated ||
		!depends_on_params_alone(root))
		return 0;
	foreach (cell, rel->baserestrictinfo)
	{
		Expr *condition = lfirst_node(RestrictInfo, cell)->clause;

		if (correlation_of(condition) != NULL)
			keys = lappend(keys, lfirst(cell));
		else if (has_executor_params((Node *) condition))
			return 0;
	}
	if (keys == NIL)
		return 0;
	return Min(1 / Max(clauselist_selectivity(root, keys, 0, JOIN_INNER, NULL), 1e-12),
			   Max(rel->tuples, 1));
}

List *
subplans_for_batches(const PlannerInfo *root)
{
	const Query *query = root->parse;
	bool takes_all_rows = query->hasAggs || query->groupClause != NIL || query->sortClause != NIL;

	return root->tuple_fraction == 0 || takes_all_rows ? root->glob->subplans : NIL;
}

/* Returns the path as it is if some value that the subquery takes cannot be hashed. */
static Path *
cached_by_params(PlannerInfo *root, Path *path, bool is_exists)
{
	List *keys = NIL;
	List *operators = NIL;
	ListCell *cell;

	foreach (cell, root->parent_root->plan_params)
	{
		const PlannerParamItem *taken = lfirst(cell);
		Param *key = makeNode(Param);
		const TypeCacheEntry *type =
			lookup_type_cache(exprType(taken->item), TYPECACHE_HASH_PROC | TYPECACHE_EQ_OPR);

		if (!OidIsValid(type->hash_proc) || !OidIsValid(type->eq_opr))
			return path;
		key->paramkind = PARAM_EXEC;
		key->paramid = taken->paramId;
		key->paramtype = type->type_id;
		key->paramtypmod = exprTypmod(taken->item);
		key->paramcollid = exprCollation(taken->item);
		key->location = -1;
		keys = lappend(keys, key);
		operators = lappend_oid(operators, type->eq_opr);
	}

	/* The keys are compared by their bytes, since the subquery may tell equal values apart. */
	return (Path *) create_memoize_path(root, path->parent, path, keys, operators, is_exists, true,
										1);
}

static void
cache_subquery_results(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
					   RelOptInfo *output, void *extra)
{
	bool is_exists = root->parse->targetList == NIL && root->tuple_fraction == 1;
	ListCell *cell;

	if (next_upper_paths != NULL)
		next_upper_paths(root, stage, input, output, extra);
	if (stage != UPPERREL_FINAL || !enable_pushdown || !enable_memoize ||
		!is_correlated_sublink(root) || !query_reads_files(root) || !depends_on_params_alone(root))
		return;
	foreach (cell, output->pathlist)
	{
		Path *path = lfirst(cell);

		if (path->total_cost >= LEAST_CACHED_COST * cpu_tuple_cost &&
			(is_exists || path->rows <= MAX_CACHED_ROWS))
			lfirst(cell) = cached_by_params(root, path, is_exists);
	}
}

void
plan_rescans_install(void)
{
	next_join_pathlist = set_join_pathlist_hook;
	set_join_pathlist_hook = guard_nested_loops;
	next_upper_paths = create_upper_paths_hook;
	create_upper_paths_hook = cache_subquery_results;
}
