/*
 * plan_join.c
 *		Paths on vectors for hash joins.
 *
 * The server offers each pair of rels that it has just made paths for.  If the operator can join them,
 * its paths replace those: it is never much slower than any of them, however wrong the estimates are,
 * and a nested loop can be slower without bound.  Only a loop that need not read its table is left to
 * compete: one that looks up an index, or the rows that a scan in a repeated subquery has kept.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"

#include "fdw/plan/join_columns.h"
#include "fdw/plan/plan_join.h"
#include "fdw/plan/plan_rescans.h"
#include "fdw/plan/plan_top_n.h"
#include "fdw/plan/scan_info.h"
#include "fdw/subquery/place.h"
#include "query/expression.h"
#include "query/group/aggregate_calls.h"
#include "query/join/join_plan.h"
#include "query/join/range_index.h"

/* For each row or pair, in steps on vectors; each column that is copied takes one more. */
#define PROBING_STEPS 3
#define INDEXING_STEPS 6
#define SPOOLING_STEPS 8
#define PAIRING_STEPS 2
#define ENTRY_BYTES 24

/* A side without keys is held whole.  If it is searched by ranges, a nested loop would take hours. */
#define MAX_KEYLESS_ROWS 10000
#define MAX_RANGED_ROWS 2000000

/* One pair of rels, with the one whose rows an outer or semi join keeps on the left. */
typedef struct JoinProblem
{
	PlannerInfo *root;
	RelOptInfo *rel;
	RelOptInfo *left;
	RelOptInfo *right;
	JoinType type;
	JoinClauses clauses;
	double pairs; /* with equal keys */
} JoinProblem;

static set_join_pathlist_hook_type next_join_pathlist = NULL;

static bool
find_sides(JoinProblem *problem, RelOptInfo *outer, RelOptInfo *inner,
		   const SpecialJoinInfo *special)
{
	bool is_turned =
		special->jointype != JOIN_INNER && !bms_is_subset(special->min_lefthand, outer->relids);

	problem->type = special->jointype;
	problem->left = is_turned ? inner : outer;
	problem->right = is_turned ? outer : inner;

	/* A semi join with only a part of its left side is an inner join to unique rows, the server's job. */
	return special->jointype == JOIN_INNER ||
		   (bms_is_subset(special->min_lefthand, problem->left->relids) &&
			bms_is_subset(special->min_righthand, problem->right->relids));
}

static bool
has_an_operand_from_each_side(const JoinProblem *problem, const RestrictInfo *clause)
{
	Relids left = problem->left->relids;
	Relids right = problem->right->relids;

	return clause->can_join && ((bms_is_subset(clause->left_relids, left) &&
								 bms_is_subset(clause->right_relids, right)) ||
								(bms_is_subset(clause->left_relids, right) &&
								 bms_is_subset(clause->right_relids, left)));
}

static bool
is_key_equality(const JoinProblem *problem, const RestrictInfo *clause)
{
	return has_an_operand_from_each_side(problem, clause) && OidIsValid(clause->hashjoinoperator) &&
		   op_strict(clause->hashjoinoperator) &&
		   OidIsValid(get_commutator(clause->hashjoinoperator));
}

/* If it is what NOT IN has become, returns the equality of (a = b) IS NOT FALSE; else NULL. */
static RestrictInfo *
key_of_not_in(const JoinProblem *problem, List *restrictions)
{
	const BooleanTest *test;
	RestrictInfo *key;

	if (problem->type != JOIN_ANTI || list_length(restrictions) != 1 ||
		RINFO_IS_PUSHED_DOWN(linitial_node(RestrictInfo, restrictions), problem->rel->relids))
		return NULL;
	test = (BooleanTest *) linitial_node(RestrictInfo, restrictions)->clause;
	if (!IsA(test, BooleanTest) || test->booltesttype != IS_NOT_FALSE)
		return NULL;
	key = make_simple_restrictinfo(problem->root, test->arg);
	key->is_pushed_down = false;
	if (key->can_join && !contain_volatile_functions((Node *) key) &&
		op_hashjoinable(((OpExpr *) test->arg)->opno, exprType(get_leftop(test->arg))))
		key->hashjoinoperator = ((OpExpr *) test->arg)->opno;
	return is_key_equality(problem, key) ? key : NULL;
}

/* The order that the server gives a node's conditions: by security level, then by cost. */
static List *
insert_in_order(PlannerInfo *root, List *clauses, RestrictInfo *clause)
{
	int place = list_length(clauses);
	QualCost cost;

	cost_qual_eval_node(&cost, (Node *) clause, root);
	for (; place > 0; place--)
	{
		const RestrictInfo *before = list_nth(clauses, place - 1);

		if (before->security_level != clause->security_level
				? before->security_level < clause->security_level
				: before->eval_cost.per_tuple <= cost.per_tuple)
			break;
	}
	return list_insert_nth(clauses, place, clause);
}

/* Whether a row is less than any of the other side's depends only on the greatest of those. */
static void
find_extreme(JoinProblem *problem)
{
	JoinClauses *clauses = &problem->clauses;
	const RestrictInfo *only =
		list_length(clauses->conditions) == 1 ? linitial(clauses->conditions) : NULL;
	Relids right = problem->right->relids;
	int place;

	if ((problem->type != JOIN_SEMI && problem->type != JOIN_ANTI) || only == NULL ||
		!only->can_join || clauses->equalities != NIL || clauses->filters != NIL ||
		bms_overlap(pull_varnos(problem->root, (Node *) problem->rel->reltarget->exprs), right))
		return;
	place = bms_is_subset(only->right_relids, right);
	if (!bms_is_subset(place ? only->right_relids : only->left_relids, right) ||
		bms_overlap(place ? only->left_relids : only->right_relids, right))
		return;
	clauses->compared = list_nth(((OpExpr *) only->clause)->args, place);
	clauses->extreme = deciding_extreme((OpExpr *) only->clause, place, false);
}

static bool
sort_clauses(JoinProblem *problem, List *restrictions)
{
	JoinClauses *clauses = &problem->clauses;
	List *others = NIL;
	RestrictInfo *not_in = key_of_not_in(problem, restrictions);
	ListCell *cell;

	clauses->is_not_in = not_in != NULL;
	foreach (cell, not_in != NULL ? list_make1(not_in) : restrictions)
	{
		RestrictInfo *clause = lfirst_node(RestrictInfo, cell);

		/* That needs a gate above the node, which the server puts only above its own joins. */
		if (clause->pseudoconstant)
			return false;
		if (IS_OUTER_JOIN(problem->type) && RINFO_IS_PUSHED_DOWN(clause, problem->rel->relids))
			clauses->filters = insert_in_order(problem->root, clauses->filters, clause);
		else if (is_key_equality(problem, clause))
			clauses->equalities = lappend(clauses->equalities, clause);
		else
			others = insert_in_order(problem->root, others, clause);
	}
	while (others != NIL &&
		   vector_expr_is_supported_with(linitial_node(RestrictInfo, others)->clause,
										 subplans_for_batches(problem->root)))
	{
		clauses->conditions = lappend(clauses->conditions, linitial(others));
		others = list_delete_first(others);
	}

	/* Only in an inner join is it the same to apply the rest afterwards, row by row. */
	clauses->filters = list_concat(clauses->filters, others);
	find_extreme(problem);
	return others == NIL || problem->type == JOIN_INNER;
}

/* False if the join itself would have to compute a placeholder, before it makes any NULLs. */
static bool
sides_give_all_columns(const JoinProblem *problem)
{
	ListCell *cell;

	foreach (cell, problem->rel->reltarget->exprs)
		if (!IsA(lfirst(cell), Var) &&
			find_same_column(problem->left->reltarget->exprs, lfirst(cell)) == NULL &&
			find_same_column(problem->right->reltarget->exprs, lfirst(cell)) == NULL)
			return false;
	return true;
}

/* Does each side have the lesser operand of some condition, as under BETWEEN? */
static bool
has_bounds_at_both_ends(const JoinProblem *problem)
{
	bool is_lesser[2] = {false, false};
	ListCell *cell;

	foreach (cell, problem->clauses.conditions)
	{
		const RestrictInfo *clause = lfirst(cell);
		int lesser = lesser_operand_of(clause->clause);

		if (lesser >= 0 && has_an_operand_from_each_side(problem, clause))
			is_lesser[bms_is_subset(lesser == 0 ? clause->left_relids : clause->right_relids,
									problem->right->relids)] = true;
	}
	return is_lesser[0] && is_lesser[1];
}

/*
 * Without keys or bounds, each row meets all of the other side, which is then held in memory whatever it takes.  Only
 * for conditions on vectors is that better than a nested loop, which can also stop at a first partner.
 */
static bool
can_build(const JoinProblem *problem, const RelOptInfo *build)
{
	if (problem->clauses.extreme != NULL)
		return build == problem->right;
	return problem->clauses.equalities != NIL ||
		   (build->rows <= MAX_RANGED_ROWS && has_bounds_at_both_ends(problem)) ||
		   (build->rows <= MAX_KEYLESS_ROWS && problem->clauses.filters == NIL &&
			(problem->type == JOIN_INNER || problem->type == JOIN_LEFT));
}

static double
count_pairs(const JoinProblem *problem, SpecialJoinInfo *special)
{
	if (problem->type == JOIN_SEMI || problem->type == JOIN_ANTI)
		return problem->left->rows;
	if (problem->clauses.conditions == NIL && problem->clauses.filters == NIL)
		return problem->rel->rows;
	return problem->left->rows * problem->right->rows *
		   clauselist_selectivity(problem->root, problem->clauses.equalities, 0, problem->type,
								  special);
}

static int
flags_for(JoinType type, bool builds_left)
{
	int left_misses = builds_left ? JOIN_GIVES_BUILD_MISSES : JOIN_GIVES_PROBE_MISSES;
	int left_once = builds_left ? JOIN_BUILD_ROW_ONCE : JOIN_PROBE_ROW_ONCE;

	switch (type)
	{
		case JOIN_LEFT:
			return JOIN_GIVES_PAIRS | left_misses;
		case JOIN_FULL:
			return JOIN_GIVES_PAIRS | JOIN_GIVES_PROBE_MISSES | JOIN_GIVES_BUILD_MISSES;
		case JOIN_SEMI:
			return JOIN_GIVES_PAIRS | left_once;
		case JOIN_ANTI:
			return left_misses | left_once;
		default:
			return JOIN_GIVES_PAIRS;
	}
}

static OperatorCost
cost_join(const JoinProblem *problem, const JoinChoice *choice, const Path *probe,
		  const Path *build)
{
	double pairs = problem->pairs / path_divisor(probe);
	double bytes = choice->build_rows * (build->pathtarget->width + ENTRY_BYTES);
	bool has_partitions = bytes > (double) get_hash_memory_limit() ||
						  (build->parallel_workers > 0 && (choice->flags & JOIN_MARKS_BUILD_ROWS));
	OperatorCost cost = {.rows = problem->rel->rows};
	QualCost others;

	cost_qual_eval(&others, list_concat_copy(problem->clauses.conditions, problem->clauses.filters),
				   problem->root);
	cost.startup =
		cost_as_input(build) + probe->startup_cost + others.startup +
		vector_cost(SPOOLING_STEPS + list_length(build->pathtarget->exprs), build->rows) +
		vector_cost(INDEXING_STEPS, has_partitions ? build->rows : choice->build_rows);
	cost.run = cost_as_input(probe) - probe->startup_cost +
			   vector_cost(PROBING_STEPS, probe->rows) +
			   vector_cost(PAIRING_STEPS + list_length(choice->outputs), pairs) +
			   (problem->clauses.filters != NIL
					? others.per_tuple * pairs
					: vector_cost(others.per_tuple / Max(cpu_operator_cost, 1e-9), pairs));
	if (has_partitions)
	{
		/* The filter on the keys keeps most rows without a partner out of the spool. */
		cost.startup +=
			cost.run + vector_cost(SPOOLING_STEPS + 2 * list_length(probe->pathtarget->exprs),
								   choice->flags & JOIN_GIVES_PROBE_MISSES
									   ? probe->rows
									   : Min(probe->rows, pairs));
		cost.run = 0;
	}
	return cost;
}

static Path *
create_path(const JoinProblem *problem, const JoinChoice *choice, Path *probe, Path *build)
{
	PlannerInfo *root = problem->root;
	RelOptInfo *rel = problem->rel;

	return (Path *) operator_path_create(root, rel, rel->reltarget, list_make2(probe, build),
										 cost_join(problem, choice, probe, build),
										 top_n_of_join(root, rel), plan_join, choice);
}

static void
add_paths(const JoinProblem *problem, RelOptInfo *probe, RelOptInfo *build)
{
	RelOptInfo *rel = problem->rel;
	JoinChoice *choice = palloc(sizeof(JoinChoice));
	Path *whole_build = get_cheapest_parallel_safe_total_inner(build->pathlist);

	*choice = (JoinChoice){
		.clauses = problem->clauses,
		.flags = flags_for(problem->type, build == problem->left),
		.outputs = rel->reltarget->exprs,
		.provided = {probe->reltarget->exprs, build->reltarget->exprs},
		.probe_relids = probe->relids,
		.failure =
			problem->type == JOIN_LEFT ? failure_column_of(problem->root, problem->right) : NULL,
		.build_rows = problem->clauses.extreme != NULL ? 1 : build->rows,
	};
	add_path(rel,
			 create_path(problem, choice, probe->cheapest_total_path, build->cheapest_total_path));
	if (!rel->consider_parallel || probe->partial_pathlist == NIL)
		return;
	if (build->partial_pathlist != NIL)
		add_partial_path(rel, create_path(problem, choice, linitial(probe->partial_pathlist),
										  linitial(build->partial_pathlist)));

	/* Each process has its own copy of such a side, and so cannot tell what the others have matched. */
	if (whole_build != NULL && !(choice->flags & JOIN_MARKS_BUILD_ROWS))
		add_partial_path(
			rel, create_path(problem, choice, linitial(probe->partial_pathlist), whole_build));
}

static bool
is_replaced(const JoinProblem *problem, const Path *path)
{
	const Path *inner;

	if (path->param_info != NULL ||
		!(IsA(path, NestPath) || IsA(path, MergePath) || IsA(path, HashPath)))
		return false;
	inner = ((const JoinPath *) path)->innerjoinpath;
	return (bms_equal(inner->parent->relids, problem->left->relids) ||
			bms_equal(inner->parent->relids, problem->right->relids)) &&
		   (inner->param_info == NULL ||
			(rel_reads_files(problem->root, inner->parent) && !level_is_repeated(problem->root)));
}

static List *
without_replaced(const JoinProblem *problem, List *paths)
{
	ListCell *cell;

	foreach (cell, paths)
		if (is_replaced(problem, lfirst(cell)))
			paths = foreach_delete_current(paths, cell);
	return paths;
}

static bool
may_take_over(PlannerInfo *root, RelOptInfo *rel, RelOptInfo *outer, RelOptInfo *inner)
{
	/*
	 * The columns that identify a row of a partitioned target cannot be a CustomScan's.  A side that
	 * refers to another rel needs a nested loop.
	 */
	return operators_are_allowed(root) && enable_hashjoin && rel->reloptkind == RELOPT_JOINREL &&
		   (root->row_identity_vars == NIL ||
			!bms_is_member(root->parse->resultRelation, rel->relids)) &&
		   outer->cheapest_total_path->param_info == NULL &&
		   inner->cheapest_total_path->param_info == NULL && bms_is_empty(rel->lateral_relids) &&
		   rel_reads_files(root, rel);
}

static void
add_join_paths(PlannerInfo *root, RelOptInfo *rel, RelOptInfo *outer, RelOptInfo *inner,
			   JoinType type, JoinPathExtraData *extra)
{
	JoinProblem problem = {.root = root, .rel = rel};

	if (may_take_over(root, rel, outer, inner) &&
		find_sides(&problem, outer, inner, extra->sjinfo) &&
		sort_clauses(&problem, extra->restrictlist) && sides_give_all_columns(&problem) &&
		(can_build(&problem, outer) || can_build(&problem, inner)))
	{
		problem.pairs = count_pairs(&problem, extra->sjinfo);
		rel->pathlist = without_replaced(&problem, rel->pathlist);
		rel->partial_pathlist = without_replaced(&problem, rel->partial_pathlist);

		/* Both ways each time, since a path that has just gone may have pushed one of them out. */
		if (can_build(&problem, inner))
			add_paths(&problem, outer, inner);
		if (can_build(&problem, outer))
			add_paths(&problem, inner, outer);
	}
	if (next_join_pathlist != NULL)
		next_join_pathlist(root, rel, outer, inner, type, extra);
}

void
join_paths_install(void)
{
	next_join_pathlist = set_join_pathlist_hook;
	set_join_pathlist_hook = add_join_paths;
}
