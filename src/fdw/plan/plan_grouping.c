/*
 * plan_grouping.c
 *		Paths on vectors for GROUP BY, DISTINCT and aggregates.
 *
 * The operator copes with any number of groups, so wherever it can do the work, its paths replace the
 * server's: no estimate can then lead to a slow plan.  Each process finishes some of the groups, so
 * the path is a partial path of the grouped rel itself, with nothing above the Gather.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planner.h"
#include "optimizer/tlist.h"
#include "rewrite/rewriteManip.h"
#include "utils/fmgroids.h"
#include "utils/selfuncs.h"

#include "compat.h"
#include "fdw/plan/operator_path.h"
#include "fdw/plan/plan_grouping.h"
#include "fdw/plan/plan_rescans.h"
#include "fdw/plan/plan_sort.h"
#include "fdw/plan/plan_top_n.h"
#include "fdw/plan/scan_info.h"
#include "query/correlation.h"
#include "query/group/aggregates.h"
#include "query/projection.h"

/* The finest groups are added to each set in turn, where the server can share one sort among many. */
#define MAX_SETS 256

/* For each row or group, in steps on vectors */
#define HASHING_STEPS 4
#define SPOOLING_STEPS 12
#define GROUP_BYTES 64

/* The server's guess that a third of the groups pass would keep most such queries from a Gather. */
#define HAVING_DISCOUNT 0.1

static create_upper_paths_hook_type next_upper_paths = NULL;

static Expr *
var_for_input(OperatorChoice *choice, Expr *expr)
{
	choice->inputs = list_append_unique(choice->inputs, expr);
	return column_var(place_in(choice->inputs, expr), exprType((Node *) expr),
					  exprCollation((Node *) expr));
}

static void
add_key(PlannerInfo *root, OperatorChoice *choice, Expr *expr, Oid equality)
{
	OperatorPlan *plan = &choice->plan;

	plan->outputs =
		lappend(plan->outputs, column_var(list_length(choice->inputs), exprType((Node *) expr),
										  exprCollation((Node *) expr)));
	plan->columns = lappend(plan->columns, expr);
	plan->shown_keys = lappend(plan->shown_keys, expr);
	plan->operators = lappend_oid(plan->operators, equality);
	plan->collations = lappend_oid(plan->collations, exprCollation((Node *) expr));
	choice->inputs = lappend(choice->inputs, compat_before_grouping(root, (Node *) expr));
}

static bool
add_keys(PlannerInfo *root, OperatorChoice *choice, List *clauses)
{
	ListCell *cell;

	foreach (cell, clauses)
	{
		SortGroupClause *clause = lfirst_node(SortGroupClause, cell);
		Node *key = get_sortgroupclause_expr(clause, root->processed_tlist);

		if (!clause->hashable)
			return false;
		add_key(root, choice, (Expr *) key, clause->eqop);
	}
	return true;
}

/* Collects the aggregates, GROUPING calls and columns that are not within a key. */
static bool
collect_beyond_keys(Node *node, void *context)
{
	List **found = context;

	if (node == NULL || list_member(*found, node))
		return false;
	if (!IsA(node, Aggref) && !IsA(node, GroupingFunc) && !IsA(node, Var) &&
		!IsA(node, PlaceHolderVar))
		return expression_tree_walker(node, collect_beyond_keys, context);
	*found = lappend(*found, node);
	return false;
}

/*
 * A column may be neither grouped nor aggregated because its table's primary key is grouped.  But it
 * may also be what is left of a key in a simplified result, as k is where NOT (k > 5) became k <= 5.
 * Nor does a primary key hold across inheritance children.
 */
static bool
is_decided_by_keys(PlannerInfo *root, List *keys, const Var *column)
{
	const RangeTblEntry *table = IsA(column, Var) ? root->simple_rte_array[column->varno] : NULL;

	return table != NULL && (!table->inh || table->relkind == RELKIND_PARTITIONED_TABLE) &&
		   !list_member(pull_var_clause((Node *) keys, PVC_RECURSE_PLACEHOLDERS), column);
}

/* A column that has one value in each group may be one more key. */
static bool
add_dependent_key(PlannerInfo *root, OperatorChoice *choice, Expr *column)
{
	const SortGroupClause *equality = usual_equality(exprType((Node *) column));

	if (root->parse->groupingSets != NIL || equality == NULL ||
		!is_decided_by_keys(root, choice->plan.columns, (Var *) column))
		return false;
	add_key(root, choice, column, equality->eqop);
	return true;
}

/* count(DISTINCT (a, b)) need not form the rows: it counts a value that is distinct along with a and b. */
static void
spread_counted_row(Aggref *aggregate)
{
	TargetEntry *argument = linitial_node(TargetEntry, aggregate->args);
	List *fields = IsA(argument->expr, RowExpr) ? ((RowExpr *) argument->expr)->args : NIL;
	List *clauses = list_make1(usual_equality(BOOLOID));
	ListCell *cell;

	foreach (cell, fields)
		clauses = lappend(clauses, usual_equality(exprType(lfirst(cell))));
	if (fields == NIL || list_member_ptr(clauses, NULL))
		return;
	foreach (cell, fields)
	{
		Expr *field = aggregate->aggfilter ? case_when(aggregate->aggfilter, lfirst(cell), NULL)
										   : lfirst(cell);

		aggregate->aggdirectargs = lappend(aggregate->aggdirectargs, field);
	}
	aggregate->aggdistinct = clauses;
	argument->expr = (Expr *) makeBoolConst(true, false);
}

static Expr *
aggregate_over_inputs(OperatorChoice *choice, const Aggref *original)
{
	Aggref *aggregate = copyObjectImpl(original);
	ListCell *cell;

	if (aggregate->aggfnoid == F_COUNT_ANY && aggregate->aggdistinct != NIL)
		spread_counted_row(aggregate);
	if (!aggregate_is_supported(aggregate))
		return NULL;
	move_filter_into_arguments(aggregate);
	foreach (cell, aggregate->args)
		if (foreach_current_index(cell) == 0 || !IsA(lfirst_node(TargetEntry, cell)->expr, Const))
			lfirst_node(TargetEntry, cell)->expr =
				var_for_input(choice, lfirst_node(TargetEntry, cell)->expr);
	foreach (cell, aggregate->aggdistinct != NIL ? aggregate->aggdirectargs : NIL)
		lfirst(cell) = var_for_input(choice, lfirst(cell));
	return (Expr *) aggregate;
}

static int
key_of_reference(PlannerInfo *root, Index reference)
{
	List *clauses = root->parse->groupClause;

	return place_in(clauses, get_sortgroupref_clause(reference, clauses));
}

static Expr *
grouping_over_inputs(PlannerInfo *root, const OperatorChoice *choice, const GroupingFunc *original)
{
	GroupingFunc *function = makeNode(GroupingFunc);
	ListCell *cell;

	/* Without sets, no key is ever left out, and the planner may have dropped some. */
	foreach (cell, choice->plan.sets != NIL ? original->refs : NIL)
		function->args =
			lappend(function->args,
					list_nth(choice->plan.outputs, key_of_reference(root, lfirst_int(cell))));
	return (Expr *) function;
}

/* By now the planner has spelled them out, as lists of references. */
static List *
sets_of_keys(PlannerInfo *root)
{
	List *sets = NIL;
	ListCell *set;

	foreach (set, root->parse->groupingSets)
	{
		List *keys = NIL;
		ListCell *cell;

		foreach (cell, (List *) lfirst(set))
			keys = lappend_int(keys, key_of_reference(root, lfirst_int(cell)));
		sets = lappend(sets, keys);
	}
	return sets;
}

/* After the keys, the inputs are the aggregates' arguments, and the columns the aggregates and GROUPING calls. */
static bool
describe_grouping(PlannerInfo *root, OperatorChoice *choice, List *clauses, PathTarget *target)
{
	OperatorPlan *plan = &choice->plan;
	List *others;
	ListCell *cell;

	if (sets_have_ambiguous_keys(root) || !add_keys(root, choice, clauses) ||
		list_length(root->parse->groupingSets) > MAX_SETS)
		return false;
	plan->sets = sets_of_keys(root);
	others = list_copy(plan->columns);
	collect_beyond_keys((Node *) list_make2(target->exprs, choice->qual), &others);
	others = list_copy_tail(others, list_length(plan->columns));

	foreach (cell, others)
		if (!IsA(lfirst(cell), Aggref) && !IsA(lfirst(cell), GroupingFunc))
		{
			if (!add_dependent_key(root, choice, lfirst(cell)))
				return false;
			others = foreach_delete_current(others, cell);
		}
	foreach (cell, others)
		plan->outputs =
			lappend(plan->outputs, IsA(lfirst(cell), Aggref)
									   ? aggregate_over_inputs(choice, lfirst(cell))
									   : grouping_over_inputs(root, choice, lfirst(cell)));
	plan->columns = list_concat(plan->columns, others);

	/* Columns that look alike are computed once, which must come to the same. */
	return !list_member_ptr(plan->outputs, NULL) &&
		   !contain_volatile_functions((Node *) plan->columns) &&
		   !expression_returns_set((Node *) choice->inputs);
}

static double
count_groups(PlannerInfo *root, const OperatorChoice *choice, double rows)
{
	List *keys = list_truncate(list_copy(choice->inputs), list_length(choice->plan.operators));
	double groups = 0;
	ListCell *cell;

	if (choice->plan.sets == NIL)
		return estimate_num_groups(root, keys, rows, NULL, NULL);
	foreach (cell, choice->plan.sets)
		groups += estimate_num_groups(root, keys, rows, (List **) &lfirst(cell), NULL);
	return groups;
}

static int
count_distinct_aggregates(const OperatorPlan *plan)
{
	int count = 0;
	ListCell *cell;

	foreach (cell, plan->outputs)
		count += IsA(lfirst(cell), Aggref) && lfirst_node(Aggref, cell)->aggdistinct != NIL;
	return count;
}

static Path *
create_path(PlannerInfo *root, RelOptInfo *rel, PathTarget *target, Path *input,
			const OperatorChoice *choice, TopOrder top)
{
	const OperatorPlan *plan = &choice->plan;
	double groups = plan->expected_keys;
	bool spills = groups * GROUP_BYTES > (double) get_hash_memory_limit();
	double steps = list_length(plan->outputs) + HASHING_STEPS * list_length(plan->operators) +
				   SPOOLING_STEPS * (spills + count_distinct_aggregates(plan));
	OperatorCost cost = {.rows = groups};
	QualCost arguments;

	cost_qual_eval(&arguments, list_copy_tail(choice->inputs, list_length(plan->operators)), root);
	cost.startup =
		cost_as_input(input) + arguments.startup +
		vector_cost(steps + arguments.per_tuple / Max(cpu_operator_cost, 1e-9), input->rows);
	cost.run =
		vector_cost(SPOOLING_STEPS + list_length(plan->outputs), groups / path_divisor(input));
	if (plan->kind == OPERATOR_GROUP_LOOKUP)
		cost = (OperatorCost){.run = LOOKUP_START_COST * cpu_tuple_cost, .rows = 1};
	if (choice->qual != NIL)
		cost.rows *=
			HAVING_DISCOUNT * clauselist_selectivity(root, choice->qual, 0, JOIN_INNER, NULL);
	return (Path *) operator_path_create(root, rel, target, list_make1(input), cost, top,
										 plan_of_choice, choice);
}

static bool
is_gathered(const Path *path)
{
	if (IsA(path, ProjectionPath))
		return is_gathered(((const ProjectionPath *) path)->subpath);
	if (IsA(path, SubqueryScanPath))
		return is_gathered(((const SubqueryScanPath *) path)->subpath);
	return IsA(path, GatherPath);
}

/* The aggregates of a correlated subquery, if they can be computed for all outer rows at once. */
static void
consider_lookup(PlannerInfo *root, RelOptInfo *input_rel, OperatorChoice *choice)
{
	OperatorPlan *plan = &choice->plan;
	double groups = count_lookup_groups(root, input_rel);

	if (groups == 0 || plan->operators != NIL || plan->sets != NIL || plan->columns == NIL ||
		has_executor_params((Node *) plan->columns))
		return;
	plan->kind = OPERATOR_GROUP_LOOKUP;
	plan->expected_rows = input_rel->tuples;
	plan->expected_keys = groups;
}

/* False if the operator cannot do the work. */
static bool
replace_paths(PlannerInfo *root, RelOptInfo *input_rel, RelOptInfo *rel, PathTarget *target,
			  List *clauses, List *having, bool is_last_step)
{
	OperatorChoice *choice = palloc0(sizeof(OperatorChoice));
	TopOrder top = is_last_step ? top_n_of_query(root) : (TopOrder){0};
	bool can_share = rel->consider_parallel && input_rel->partial_pathlist != NIL &&
					 is_parallel_safe(root, (Node *) target->exprs);
	Path *partial;
	double gathered;

	choice->plan.kind = OPERATOR_GROUPING;
	choice->qual = having;
	if (!describe_grouping(root, choice, clauses, target))
		return false;
	choice->plan.expected_rows = input_rel->rows;
	choice->plan.expected_keys = count_groups(root, choice, input_rel->rows);
	consider_lookup(root, input_rel, choice);

	rel->pathlist = rel->partial_pathlist = NIL;

	/* To gather the rows and group them in one process is slow, should they be more than expected. */
	if (!can_share || !is_gathered(input_rel->cheapest_total_path))
		add_path(rel, create_path(root, rel, target, input_rel->cheapest_total_path, choice, top));
	if (!can_share)
		return true;
	partial = create_path(root, rel, target, linitial(input_rel->partial_pathlist), choice, top);
	gathered = Min(partial->rows * path_divisor(linitial(input_rel->partial_pathlist)),
				   choice->plan.expected_keys);
	add_path(rel, (Path *) create_gather_path(root, rel, partial, target, NULL,
											  &(double){clamp_row_est(gathered)}));
	add_partial_path(rel, partial);
	return true;
}

static void
add_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input_rel, RelOptInfo *rel,
				void *extra)
{
	Query *query = root->parse;

	/* The input of DISTINCT is such a rel only if nothing was grouped or numbered before it. */
	if ((stage == UPPERREL_GROUP_AGG ||
		 (stage == UPPERREL_DISTINCT && !query->hasDistinctOn && !query->hasTargetSRFs)) &&
		operators_are_allowed(root) && enable_hashagg &&
		(input_rel->reloptkind == RELOPT_BASEREL || input_rel->reloptkind == RELOPT_JOINREL) &&
		!IS_DUMMY_REL(input_rel) && rel_reads_files(root, input_rel))
	{
		List *having =
			stage == UPPERREL_GROUP_AGG ? (List *) ((GroupPathExtraData *) extra)->havingQual : NIL;

		if (stage == UPPERREL_DISTINCT)
			replace_paths(root, input_rel, rel, root->upper_targets[UPPERREL_DISTINCT],
						  query->distinctClause, NIL, true);
		else if (!replace_paths(root, input_rel, rel, rel->reltarget, query->groupClause, having,
								!query->hasWindowFuncs && query->distinctClause == NIL))
			add_sorted_grouping_paths(root, input_rel, rel, having);
	}
	if (next_upper_paths != NULL)
		next_upper_paths(root, stage, input_rel, rel, extra);
}

void
grouping_paths_install(void)
{
	next_upper_paths = create_upper_paths_hook;
	create_upper_paths_hook = add_upper_paths;
}
