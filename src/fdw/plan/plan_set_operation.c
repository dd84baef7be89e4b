/*
 * plan_set_operation.c
 *		Paths on vectors for UNION, INTERSECT and EXCEPT.
 *
 * Each is a grouping of all its branches' rows, by all their columns.  For the last two, a row also
 * says whether it comes from the second branch, and a group is kept by what its rows say.
 *
 * The planner names the columns of a set operation by Vars of no table, which a scan node cannot
 * have.  An Append passes columns on by their place alone, so the operator stands between two, under
 * the names of the first branch.  The upper one has a single member, and mostly leaves no node in the plan.
 */
#include "postgres.h"

#include "catalog/pg_aggregate.h"
#include "catalog/pg_collation_d.h"
#include "catalog/pg_type_d.h"
#include "nodes/makefuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planner.h"
#include "optimizer/tlist.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

#include "fdw/plan/operator_path.h"
#include "fdw/plan/plan_set_operation.h"
#include "fdw/plan/scan_info.h"
#include "query/projection.h"

/* For each row, in steps on vectors; each column takes so many more. */
#define GROUPING_STEPS 12
#define STEPS_PER_COLUMN 4

typedef struct SetChoice
{
	const SetOperationStmt *operation;
	List *branches; /* RelOptInfos */
	OperatorPlan plan;
	List *qual;
} SetChoice;

static create_upper_paths_hook_type next_upper_paths = NULL;

static Relids
leaves_of(const Node *node)
{
	const SetOperationStmt *operation = (const SetOperationStmt *) node;

	if (IsA(node, RangeTblRef))
		return bms_make_singleton(((const RangeTblRef *) node)->rtindex);
	return bms_join(leaves_of(operation->larg), leaves_of(operation->rarg));
}

static const SetOperationStmt *
operation_of(const Node *node, Relids leaves)
{
	const SetOperationStmt *operation = castNode(SetOperationStmt, unconstify(Node *, node));

	if (bms_equal(leaves_of(node), leaves))
		return operation;
	return operation_of(bms_overlap(leaves_of(operation->larg), leaves) ? operation->larg
																		: operation->rarg,
						leaves);
}

/* A UNION within a UNION has no paths of its own: the planner has taken its branches in. */
static List *
branches_of(PlannerInfo *root, const Node *node)
{
	const SetOperationStmt *operation = (const SetOperationStmt *) node;
	RelOptInfo *rel;

	if (IsA(node, RangeTblRef))
		return list_make1(root->simple_rel_array[((const RangeTblRef *) node)->rtindex]);
	rel = fetch_upper_rel(root, UPPERREL_SETOP, leaves_of(node));
	if (rel->pathlist != NIL)
		return list_make1(rel);
	return list_concat(branches_of(root, operation->larg), branches_of(root, operation->rarg));
}

static Aggref *
boolean_aggregate(Oid function, Expr *argument)
{
	Aggref *aggregate = makeNode(Aggref);

	aggregate->aggfnoid = function;
	aggregate->aggtype = aggregate->aggtranstype = BOOLOID;
	aggregate->aggargtypes = list_make1_oid(BOOLOID);
	aggregate->aggkind = AGGKIND_NORMAL;
	aggregate->args = list_make1(makeTargetEntry(argument, 1, NULL, false));
	return aggregate;
}

/* Adds an aggregate of whether a row is from the second branch.  For EXPLAIN, its column says so. */
static Expr *
add_origin(OperatorPlan *plan, Oid function)
{
	Const *label = makeConst(TEXTOID, -1, DEFAULT_COLLATION_OID, -1,
							 CStringGetTextDatum("from the second query"), false, false);

	plan->outputs = lappend(
		plan->outputs,
		boolean_aggregate(function, column_var(list_length(plan->operators), BOOLOID, InvalidOid)));
	plan->columns = lappend(plan->columns, boolean_aggregate(function, (Expr *) label));
	return llast(plan->columns);
}

static void
describe_operation(SetChoice *choice, const RelOptInfo *rel)
{
	const SetOperationStmt *operation = choice->operation;
	OperatorPlan *plan = &choice->plan;

	plan->kind = OPERATOR_GROUPING;
	plan->collations = operation->colCollations;
	for (int i = 0; i < list_length(operation->colTypes); i++)
	{
		Oid type = list_nth_oid(operation->colTypes, i);
		Oid collation = list_nth_oid(operation->colCollations, i);

		plan->operators = lappend_oid(
			plan->operators, list_nth_node(SortGroupClause, operation->groupClauses, i)->eqop);
		plan->outputs = lappend(plan->outputs, column_var(i, type, collation));
		plan->shown_keys =
			lappend(plan->shown_keys, makeVar(bms_next_member(rel->relids, -1),
											  (AttrNumber) (i + 1), type, -1, collation, 0));
	}
	plan->columns = list_copy(plan->shown_keys);
	if (operation->op == SETOP_INTERSECT)
		choice->qual =
			list_make2(add_origin(plan, F_BOOL_OR), make_notclause(add_origin(plan, F_BOOL_AND)));
	else if (operation->op == SETOP_EXCEPT)
		choice->qual = list_make1(make_notclause(add_origin(plan, F_BOOL_OR)));
}

/* The first so many of the expressions, and one more unless it is NULL. */
static PathTarget *
target_of(PlannerInfo *root, List *expressions, int count, Node *last)
{
	PathTarget *target = create_empty_pathtarget();

	target->exprs = list_truncate(list_copy(expressions), count);
	if (last != NULL)
		target->exprs = lappend(target->exprs, last);
	return set_pathtarget_cost_width(root, target);
}

/* With workers, the paths are partial, and each process runs them all in turn. */
static Path *
append_of(PlannerInfo *root, RelOptInfo *rel, List *paths, int workers)
{
	return (Path *) create_append_path(root, rel, workers > 0 ? NIL : paths,
									   workers > 0 ? paths : NIL, NIL, NULL, workers, false, -1);
}

/* NULL if partial paths are asked for, and a branch has none. */
static Path *
append_branches(PlannerInfo *root, RelOptInfo *rel, const SetChoice *choice, bool is_partial)
{
	int width = list_length(choice->plan.operators);
	List *paths = NIL;
	int workers = 0;
	Path *append;
	ListCell *cell;

	foreach (cell, choice->branches)
	{
		RelOptInfo *branch = lfirst(cell);
		Node *origin = choice->qual ? makeBoolConst(foreach_current_index(cell) > 0, false) : NULL;
		Path *path = branch->cheapest_total_path;

		if (is_partial && branch->partial_pathlist == NIL)
			return NULL;
		path = is_partial ? linitial(branch->partial_pathlist) : path;
		workers = Max(workers, path->parallel_workers);
		paths = lappend(
			paths, create_projection_path(root, branch, path,
										  target_of(root, path->pathtarget->exprs, width, origin)));
	}
	append = append_of(root, rel, paths, workers);
	append->pathtarget = target_of(root, choice->plan.shown_keys, width,
								   choice->qual ? makeBoolConst(false, false) : NULL);
	return append;
}

static CustomScan *
plan_set_operation(PlannerInfo *root, const OperatorPath *path, List *inputs, List *tlist)
{
	const SetChoice *choice = path->details;

	return operator_plan_pack(&choice->plan, inputs, tlist, choice->qual);
}

/* A path that gives what the server's own does. */
static Path *
create_path(PlannerInfo *root, RelOptInfo *rel, const SetChoice *choice, Path *input,
			const Path *own)
{
	int width = list_length(choice->plan.operators);
	double share = input->rows / choice->plan.expected_rows;
	OperatorCost cost = {.startup =
							 cost_as_input(input) +
							 vector_cost(GROUPING_STEPS + STEPS_PER_COLUMN * width, input->rows),
						 .rows = own->rows * share * path_divisor(input)};

	/* Before 18, INTERSECT and EXCEPT have one more column, which nothing reads. */
	Node *unread = list_length(rel->reltarget->exprs) > width
					   ? (Node *) makeNullConst(INT4OID, -1, InvalidOid)
					   : NULL;
	PathTarget *target = target_of(root, choice->plan.shown_keys, width, unread);
	Path *path = (Path *) operator_path_create(root, rel, target, list_make1(input), cost,
											   (TopOrder){0}, plan_set_operation, choice);

	return (Path *) create_projection_path(
		root, rel, append_of(root, rel, list_make1(path), path->parallel_workers), own->pathtarget);
}

static void
replace_paths(PlannerInfo *root, RelOptInfo *rel)
{
	SetChoice *choice = palloc0(sizeof(SetChoice));
	const SetOperationStmt *operation = operation_of(root->parse->setOperations, rel->relids);
	const Path *own = linitial(rel->pathlist);
	bool reads_files = false;
	Path *input;
	Path *partial;
	ListCell *cell;

	/* With ALL, a row is given as many times as it counts, which a grouping cannot do. */
	if (operation->all || operation->groupClauses == NIL ||
		!grouping_is_hashable(operation->groupClauses))
		return;
	for (int leaf = -1; (leaf = bms_next_member(rel->relids, leaf)) >= 0;)
		reads_files |= query_reads_files(root->simple_rel_array[leaf]->subroot);
	if (!reads_files)
		return;

	choice->operation = operation;
	choice->branches =
		list_concat(branches_of(root, operation->larg), branches_of(root, operation->rarg));
	describe_operation(choice, rel);
	rel->consider_parallel = true;
	foreach (cell, choice->branches)
		rel->consider_parallel &= ((RelOptInfo *) lfirst(cell))->consider_parallel;
	input = append_branches(root, rel, choice, false);
	choice->plan.expected_rows = choice->plan.expected_keys = input->rows;
	rel->pathlist = list_make1(create_path(root, rel, choice, input, own));
	rel->partial_pathlist = NIL;

	input = rel->consider_parallel ? append_branches(root, rel, choice, true) : NULL;
	partial = input != NULL ? create_path(root, rel, choice, input, own) : NULL;
	if (partial == NULL || !partial->parallel_safe)
		return;
	add_path(rel, (Path *) create_gather_path(root, rel, partial, partial->pathtarget, NULL,
											  &(double){own->rows}));
	add_partial_path(rel, partial);
}

static void
add_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input_rel, RelOptInfo *rel,
				void *extra)
{
	if (stage == UPPERREL_SETOP && enable_pushdown && enable_hashagg && IS_UPPER_REL(rel) &&
		!root->hasRecursion)
		replace_paths(root, rel);
	if (next_upper_paths != NULL)
		next_upper_paths(root, stage, input_rel, rel, extra);
}

void
set_operation_paths_install(void)
{
	next_upper_paths = create_upper_paths_hook;
	create_upper_paths_hook = add_upper_paths;
}
