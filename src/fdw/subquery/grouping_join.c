/*
 * grouping_join.c
 *		A subquery as a join to a grouping of its rows.
 *
 * Where a subquery depends on the outer row only through equalities, its aggregates for that row are
 * those of one group of a GROUP BY on their inner sides.  The subquery itself stays in the plan as a
 * fallback, which is run for all keys if the grouping fails (fdw/operator/speculation.c).
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "errors/survivable.h"
#include "fdw/plan/operator_path.h"
#include "fdw/plan/parallel_safety.h"
#include "fdw/plan/scan_info.h"
#include "fdw/subquery/failures.h"
#include "fdw/subquery/joined_value.h"
#include "fdw/subquery/subquery_rows.h"
#include "query/expression.h"
#include "query/group/aggregates.h"

/* False if some key cannot be hashed. */
static bool
group_by_keys(UnplannedQuery *unplanned, SubqueryJoin *join)
{
	Query *query = unplanned->query;
	ListCell *cell;

	foreach (cell, unplanned->keys)
	{
		const Correlation *key = lfirst(cell);
		TargetEntry *output = add_key(query, key->own, key->collation);
		SortGroupClause *clause = clause_for_key(query, output, key->operator_id);

		if (clause == NULL)
			return false;
		query->groupClause = lappend(query->groupClause, clause);
		join->conditions = lappend(
			join->conditions,
			correlation_between(key, (Expr *) with_arguments(unplanned, (Node *) key->outer),
								(Expr *) makeVarFromTargetEntry(JOINED_VARNO, output)));
	}
	return true;
}

/* A run that a key=value folder or a file's name decides reads far less than the grouping would. */
static bool
chooses_files(const UnplannedQuery *unplanned, const Var *column)
{
	const ScanInfo *scan = scan_info_of(unplanned->root->simple_rel_array[column->varno]);
	const char *name;

	if (scan == NULL || scan->read.files <= 1 || scan->read.sample_path == NULL)
		return false;
	name =
		get_rte_attribute_name(planner_rt_fetch(column->varno, unplanned->root), column->varattno);
	return strncmp(name, "_file_", strlen("_file_")) == 0 ||
		   strcasestr(scan->read.sample_path, psprintf("/%s=", name)) != NULL;
}

/* Keys of two tables would have the grouping pair all rows of the one with all of the other. */
static bool
keys_suit_grouping(const UnplannedQuery *unplanned)
{
	Relids tables = NULL;
	ListCell *key;
	ListCell *cell;

	foreach (key, unplanned->keys)
		foreach (cell, pull_var_clause((Node *) ((Correlation *) lfirst(key))->own, 0))
		{
			if (chooses_files(unplanned, lfirst(cell)))
				return false;
			tables = bms_add_member(tables, lfirst_node(Var, cell)->varno);
		}
	return bms_membership(tables) == BMS_SINGLETON;
}

/*
 * The grouping must either survive its errors, which it can over files and without user code, or
 * have none of its own, over WITH queries.
 */
static bool
errors_stay_the_same(const UnplannedQuery *unplanned)
{
	Node *computed = expressions_of(unplanned);
	bool are_files = true;
	bool are_ctes = true;
	ListCell *cell;

	foreach (cell, unplanned->tables)
	{
		are_files &= scan_info_of(lfirst(cell)) != NULL;
		are_ctes &= ((RelOptInfo *) lfirst(cell))->rtekind == RTE_CTE;
	}
	if (has_executor_params(computed))
		return false;
	return are_files ? !expression_may_hold_resources(computed)
					 : are_ctes && !query_may_fail(unplanned);
}

/* The server says no for any subquery with Params, though a worker sets these itself. */
static bool
may_run_in_workers(const UnplannedQuery *unplanned)
{
	ListCell *cell;

	foreach (cell, unplanned->tables)
	{
		RelOptInfo *rel = lfirst(cell);
		RangeTblEntry *entry = planner_rt_fetch(rel->relid, unplanned->root);

		if (entry->rtekind != RTE_RELATION ||
			get_rel_persistence(entry->relid) == RELPERSISTENCE_TEMP ||
			!scan_is_parallel_safe(unplanned->root, rel, entry))
			return false;
	}
	return true;
}

static SubPlan *
make_fallback(const SubPlan *call, bool is_parallel_safe)
{
	SubPlan *fallback = copyObjectImpl(call);

	fallback->plan_name = psprintf(FALLBACK_PREFIX "%s", call->plan_name);
	fallback->parallel_safe = is_parallel_safe;
	fallback->startup_cost = 0;
	fallback->per_call_cost = cpu_operator_cost;
	return fallback;
}

/* EXISTS stops at its first row, where a join would pair each outer value with all within its bound. */
static bool
make_rows_depend_on_keys(UnplannedQuery *unplanned, const OuterTable *outer)
{
	SubLinkType kind = unplanned->call->subLinkType;

	if (unplanned->bounds != NIL &&
		(outer == NULL || kind != EXPR_SUBLINK || !join_outer_values(unplanned, outer)))
		return false;
	return unplanned->query->limitCount == NULL ||
		   (kind == EXPR_SUBLINK && keep_first_rows(unplanned));
}

static void
add_fallback(SubqueryJoin *join, const UnplannedQuery *unplanned, Expr *is_void)
{
	Expr *failed = (Expr *) makeVarFromTargetEntry(
		JOINED_VARNO, add_output(join->query, (Expr *) makeBoolConst(false, false), "failed"));

	join->fallback = make_fallback(unplanned->call, may_run_in_workers(unplanned));
	join->value = case_when(is_void != NULL ? make_orclause(list_make2(failed, is_void)) : failed,
							(Expr *) join->fallback, join->value);
}

SubqueryJoin *
grouping_join(PlannerInfo *root, const SubPlan *call, const OuterTable *outer)
{
	UnplannedQuery *unplanned =
		enable_hashagg && !subplan_is_fallback(call) &&
				query_reads_files(list_nth(root->glob->subroots, call->plan_id - 1))
			? unplanned_query(root, call)
			: NULL;
	bool is_correlated = call->parParam != NIL;
	SubqueryJoin *join = palloc0(sizeof(SubqueryJoin));
	JoinedValue result;
	Query written;

	if (unplanned == NULL)
		return NULL;

	/* Every run for a value reads all of a WITH query, but the others stop at the row that decides. */
	join->may_fail = inputs_may_fail(unplanned);
	if ((join->may_fail && call->subLinkType != EXPR_SUBLINK) ||
		unplanned->query->groupClause != NIL ||
		(unplanned->query->distinctClause != NIL && call->subLinkType == EXPR_SUBLINK) ||
		(is_correlated && !keys_suit_grouping(unplanned)) ||
		!make_rows_depend_on_keys(unplanned, outer))
		return NULL;
	join->type = is_correlated ? JOIN_LEFT : JOIN_INNER;
	join->query = unplanned->query;
	written = *join->query;
	join->query->targetList = join->query->sortClause = join->query->distinctClause = NIL;
	join->query->havingQual = NULL;
	if (!group_by_keys(unplanned, join))
		return NULL;
	result = joined_value(unplanned, &written);

	/* An uncorrelated ANY or ALL has no fallback. */
	if (result.value == NULL ||
		(is_correlated ? !errors_stay_the_same(unplanned) : query_may_fail(unplanned)))
		return NULL;
	join->value = result.value;
	if (is_correlated)
		add_fallback(join, unplanned, result.is_void);
	return join;
}
