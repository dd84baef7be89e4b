/*
 * plan_window.c
 *		Paths on vectors for window functions and DISTINCT ON.
 *
 * The server has chosen the order of a query's windows, and what each one gives.  Here they are
 * stacked anew over sorts on vectors, each as our operator if that has all its functions, and
 * otherwise as the server's WindowAgg.  Either runs in workers, since a sort gives each process whole
 * partitions.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planner.h"
#include "optimizer/tlist.h"
#include "utils/fmgroids.h"
#include "utils/typcache.h"

#include "compat.h"
#include "fdw/plan/operator_path.h"
#include "fdw/plan/plan_sort.h"
#include "fdw/plan/plan_top_n.h"
#include "fdw/plan/plan_window.h"
#include "query/correlation.h"
#include "query/expression.h"
#include "query/projection.h"
#include "query/window/window_call.h"

/* For each row and column, in steps on vectors */
#define WINDOW_STEPS 4

static create_upper_paths_hook_type next_upper_paths = NULL;

static List *
clauses_of(const WindowClause *window)
{
	return list_concat_copy(window->partitionClause, window->orderClause);
}

/* The server's WindowAggPaths, the lowest first; NIL if it has put anything else between them. */
static List *
windows_of(const RelOptInfo *rel)
{
	List *windows = NIL;

	for (Path *path = linitial(rel->pathlist); path->parent == rel;)
	{
		if (IsA(path, WindowAggPath))
			windows = lcons(path, windows);
		else if (!IsA(path, SortPath) && !IsA(path, IncrementalSortPath))
			return NIL;
		path = IsA(path, WindowAggPath) ? ((WindowAggPath *) path)->subpath
										: ((SortPath *) path)->subpath;
	}
	return windows;
}

/*
 * How many windows from the first on one sort can serve: those whose clauses its own start with.  Sets
 * *key_count to the number of leading clauses by which they are all partitioned.
 */
static int
count_served(List *windows, int *key_count)
{
	const WindowClause *first = linitial_node(WindowAggPath, windows)->winclause;
	int served = 0;

	for (*key_count = list_length(first->partitionClause); served < list_length(windows); served++)
	{
		const WindowClause *window = list_nth_node(WindowAggPath, windows, served)->winclause;
		List *clauses = clauses_of(window);

		/* A window over all rows needs no sort, and would take the keys from this one. */
		if (!equal(clauses, list_truncate(clauses_of(first), list_length(clauses))) ||
			(clauses == NIL && *key_count > 0))
			break;
		*key_count = Min(*key_count, list_length(window->partitionClause));
	}
	return served;
}

static Node *
over_inputs(Node *node, void *inputs)
{
	int place = place_in(inputs, node);

	if (place < 0 || IsA(node, Const))
		return expression_tree_mutator(node, over_inputs, inputs);
	return (Node *) column_var(place, exprType(node), exprCollation(node));
}

static bool
collect_columns(Node *node, void *context)
{
	OperatorChoice *choice = context;

	if (node == NULL || IsA(node, Const))
		return false;
	if (!IsA(node, WindowFunc) && !list_member(choice->inputs, node))
		return expression_tree_walker(node, collect_columns, context);
	choice->plan.columns = list_append_unique(choice->plan.columns, node);
	return false;
}

/* The planner does not look for parameters where the outputs are kept. */
static bool
is_supported(Expr *output, const WindowClause *window)
{
	const WindowFunc *function = (const WindowFunc *) output;
	List *arguments =
		IsA(output, WindowFunc) ? list_make2(function->args, function->aggfilter) : NIL;

	return vector_expr_is_supported((Expr *) arguments) &&
		   !has_executor_params((Node *) arguments) &&
		   window_call_describe(output, window, &(MeasureSet){0}, &(WindowCall){0});
}

/* The query above may leave to the last window the conditions at which each of them can stop. */
static List *
conditions_of(const WindowAggPath *window)
{
	if (!window->topwindow)
		return NIL;
#if HAVE_FUNCTION_RUN_CONDITIONS
	return list_concat_copy(window->qual, window->runCondition);
#else
	return list_concat_copy(window->qual, window->winclause->runCondition);
#endif
}

/*
 * NULL if the operator cannot do it.  The inputs are the keys, and then all that the input gives; the
 * columns are the window's functions, and the inputs that are passed on.
 */
static OperatorChoice *
describe_window(const WindowAggPath *original, const Path *input)
{
	OperatorChoice *choice = palloc0(sizeof(OperatorChoice));
	OperatorPlan *plan = &choice->plan;
	List *tlist = make_tlist_from_pathtarget(input->pathtarget);
	ListCell *cell;

	plan->kind = OPERATOR_WINDOW;
	plan->window = original->winclause;
	foreach (cell, clauses_of(plan->window))
	{
		Node *key = get_sortgroupclause_expr(lfirst(cell), tlist);

		if (!lfirst_node(SortGroupClause, cell)->hashable)
			return NULL;
		plan->operators = lappend_oid(plan->operators, lfirst_node(SortGroupClause, cell)->eqop);
		plan->collations = lappend_oid(plan->collations, exprCollation(key));
		choice->inputs = lappend(choice->inputs, key);
	}
	choice->inputs = list_concat_unique(choice->inputs, input->pathtarget->exprs);

	choice->qual = conditions_of(original);
	collect_columns((Node *) list_make2(original->path.pathtarget->exprs, choice->qual), choice);
	foreach (cell, plan->columns)
	{
		plan->outputs = lappend(plan->outputs, over_inputs(lfirst(cell), choice->inputs));
		if (!is_supported(llast(plan->outputs), plan->window))
			return NULL;
		if (IsA(llast(plan->outputs), WindowFunc))
			plan->shown_keys = lappend(plan->shown_keys, lfirst(cell));
	}
	return contain_volatile_functions((Node *) choice->inputs) ? NULL : choice;
}

/* NULL if the operator cannot do it. */
static Path *
create_path(PlannerInfo *root, const WindowAggPath *original, Path *input)
{
	const OperatorChoice *choice = describe_window(original, input);
	double kept_share = original->path.rows / Max(original->subpath->rows, 1);
	OperatorCost cost = {.startup = input->startup_cost,
						 .rows = kept_share * input->rows * path_divisor(input)};
	bool is_last_step = original->topwindow && root->parse->distinctClause == NIL;
	TopOrder top = is_last_step ? top_n_of_query(root) : (TopOrder){0};
	Path *path;

	if (choice == NULL)
		return NULL;
	cost.run = cost_as_input(input) - cost.startup +
			   vector_cost(WINDOW_STEPS * list_length(choice->plan.columns), input->rows);
	path = (Path *) operator_path_create(root, original->path.parent, original->path.pathtarget,
										 list_make1(input), cost, top, plan_of_choice, choice);
	path->parallel_aware = false;
	return path;
}

/* The server's node over other rows, at the same cost for each. */
static Path *
move_window(const WindowAggPath *original, Path *input)
{
	WindowAggPath *window = memcpy(palloc(sizeof(WindowAggPath)), original, sizeof(WindowAggPath));
	double share = input->rows / Max(original->subpath->rows, 1);

	window->subpath = input;
	window->path.pathkeys = NIL;
	window->path.parallel_safe = input->parallel_safe && input->parallel_workers > 0;
	window->path.parallel_workers = input->parallel_workers;
	window->path.rows = input->rows;
	window->path.startup_cost = input->startup_cost;
	window->path.total_cost =
		input->total_cost + share * (original->path.total_cost - original->subpath->total_cost);
	return &window->path;
}

/* NULL if it cannot be done. */
static Path *
stack_windows(PlannerInfo *root, RelOptInfo *rel, List *windows, Path *path)
{
	while (windows != NIL && path != NULL)
	{
		List *clauses = clauses_of(linitial_node(WindowAggPath, windows)->winclause);
		int key_count;
		int served = count_served(windows, &key_count);

		/* Without clauses, a sort only brings all rows to one process. */
		if (clauses != NIL || path->parallel_workers > 0)
			path = create_vector_sort_path(root, rel, path,
										   list_truncate(list_copy(clauses), key_count),
										   list_copy_tail(clauses, key_count));
		for (int i = 0; i < served && path != NULL; i++)
		{
			Path *on_vectors = create_path(root, list_nth(windows, i), path);

			path = on_vectors != NULL ? on_vectors : move_window(list_nth(windows, i), path);
		}
		windows = list_copy_tail(windows, served);
	}
	return path;
}

/*
 * The server keeps window functions out of workers, since two that computed one row might number it
 * differently.  Here each row is computed once, so only what they call has to be safe.
 */
static bool
windows_may_be_shared(PlannerInfo *root, List *windows)
{
	List *parts = NIL;
	ListCell *cell;

	foreach (cell, windows)
	{
		const WindowAggPath *window = lfirst(cell);

		parts = list_concat(
			parts, list_make3(window->path.pathtarget->exprs, window->winclause, window->qual));
	}
	return is_parallel_safe(root, window_functions_as_calls((Node *) parts));
}

/* False if it cannot be done. */
static bool
replace_paths(PlannerInfo *root, RelOptInfo *input_rel, RelOptInfo *rel, List *windows)
{
	Path *serial =
		windows != NIL ? stack_windows(root, rel, windows, input_rel->cheapest_total_path) : NULL;
	Path *partial = cheapest_partial_path(input_rel);

	if (serial == NULL)
		return false;
	rel->pathlist = list_make1(serial);
	if (partial == NULL || !windows_may_be_shared(root, windows))
		return true;
	rel->consider_parallel = true;

	/* Workers need a sort where one process does not, and no sort passes on a volatile column. */
	partial = stack_windows(root, rel, windows, partial);
	if (partial == NULL)
		return true;
	add_path(rel, (Path *) create_gather_path(root, rel, partial, partial->pathtarget, NULL,
											  &(double){serial->rows}));
	add_partial_path(rel, partial);
	return true;
}

/* DISTINCT ON keeps the rows whose row_number() is 1. */
static WindowAggPath *
window_of_first_rows(PlannerInfo *root, RelOptInfo *rel, Path *input)
{
	WindowAggPath *path = makeNode(WindowAggPath);
	WindowFunc *number = makeNode(WindowFunc);
	Const *one = makeConst(INT8OID, -1, InvalidOid, sizeof(int64), Int64GetDatum(1), false, true);
	ListCell *cell;

	number->winfnoid = F_ROW_NUMBER;
	number->wintype = INT8OID;
	path->path.parent = rel;
	path->path.pathtarget = input->pathtarget;
	path->subpath = input;
	path->topwindow = true;
	path->qual =
		list_make1(make_opclause(lookup_type_cache(INT8OID, TYPECACHE_EQ_OPR)->eq_opr, BOOLOID,
								 false, (Expr *) number, (Expr *) one, InvalidOid, InvalidOid));
	path->winclause = makeNode(WindowClause);
	path->winclause->frameOptions = FRAMEOPTION_DEFAULTS;
	path->winclause->partitionClause = root->parse->distinctClause;
	foreach (cell, root->parse->sortClause)
		if (get_sortgroupref_clause_noerr(lfirst_node(SortGroupClause, cell)->tleSortGroupRef,
										  root->parse->distinctClause) == NULL)
			path->winclause->orderClause = lappend(path->winclause->orderClause, lfirst(cell));
	return path;
}

/*
 * Is this a subquery in the FROM of a query that only aggregates its rows, in any order?  Other kinds
 * of subquery are planned before their parent has its rels.
 */
static bool
order_is_of_no_use(PlannerInfo *root)
{
	PlannerInfo *parent = root->parent_root;
	ListCell *cell;

	if (parent == NULL || parent->simple_rel_array == NULL ||
		(!parent->parse->hasAggs && parent->parse->groupClause == NIL) ||
		root->parse->limitCount != NULL || root->parse->limitOffset != NULL)
		return false;
	foreach (cell, pull_var_clause(
					   (Node *) list_make2(parent->processed_tlist, parent->parse->havingQual),
					   PVC_INCLUDE_AGGREGATES | PVC_RECURSE_WINDOWFUNCS | PVC_RECURSE_PLACEHOLDERS))
		if (IsA(lfirst(cell), Aggref) && !aggregate_ignores_order(lfirst(cell)))
			return false;
	return true;
}

static void
add_distinct_on_paths(PlannerInfo *root, RelOptInfo *input_rel, RelOptInfo *rel)
{
	WindowAggPath *window = window_of_first_rows(root, rel, input_rel->cheapest_total_path);
	bool needs_order = !order_is_of_no_use(root);

	/*
	 * Under a grouping even a few rows are ours.  The server would gather them first, and the grouping
	 * for a subquery cannot drop the error of a worker below it.
	 */
	if (needs_order && !has_enough_rows_to_sort(input_rel))
		return;

	/* The server's WindowAgg could not stand in here, as no target has the function. */
	if (describe_window(window, window->subpath) == NULL)
		return;
	window->path.rows = ((Path *) linitial(rel->pathlist))->rows;

	/* ORDER BY has chosen the rows by now.  The step that would sort them may also compute columns. */
	if (replace_paths(root, input_rel, rel, list_make1(window)) && !needs_order &&
		root->upper_targets[UPPERREL_DISTINCT] == root->upper_targets[UPPERREL_FINAL])
		root->parse->sortClause = NIL;
}

/* Under a limit on row_number() OVER (), the server's node leaves the rest of the files unread. */
static bool
ends_scan_early(List *windows)
{
	return windows != NIL && clauses_of(linitial_node(WindowAggPath, windows)->winclause) == NIL &&
		   conditions_of(llast(windows)) != NIL;
}

static void
add_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input_rel, RelOptInfo *rel,
				void *extra)
{
	if (stage == UPPERREL_WINDOW && sorts_are_allowed(root) && has_enough_rows_to_sort(rel) &&
		!ends_scan_early(windows_of(rel)))
		replace_paths(root, input_rel, rel, windows_of(rel));
	else if (stage == UPPERREL_DISTINCT && root->parse->hasDistinctOn && sorts_are_allowed(root))
		add_distinct_on_paths(root, input_rel, rel);
	if (next_upper_paths != NULL)
		next_upper_paths(root, stage, input_rel, rel, extra);
}

void
window_paths_install(void)
{
	next_upper_paths = create_upper_paths_hook;
	create_upper_paths_hook = add_upper_paths;
}
