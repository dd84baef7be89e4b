/*
 * correlated_join.c
 *		A correlated subquery as a left join to a grouping.
 *
 * Where a subquery depends on the outer row only through equalities, its aggregates for that row are
 * those of one group of a GROUP BY on their inner sides.  EXISTS asks whether there is such a group,
 * and the value of one row is the least value of a group of one.
 *
 * What the subquery does with the aggregates is done above the join, so that it fails only for the
 * keys that are asked for.  The subquery itself stays in the plan, and is run where the join has no
 * answer: for a key with several rows, whose error is the server's to raise, and for all keys if the
 * grouping fails (fdw/operator/speculation.c).
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_class.h"
#include "catalog/pg_operator_d.h"
#include "catalog/pg_type_d.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/tlist.h"
#include "parser/parse_func.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteManip.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "errors/survivable.h"
#include "fdw/plan/operator_path.h"
#include "fdw/plan/parallel_safety.h"
#include "fdw/plan/scan_info.h"
#include "fdw/subquery/subquery_join.h"
#include "fdw/subquery/unplanned.h"
#include "query/expression.h"
#include "query/group/aggregates.h"
#include "scan/table.h"

typedef struct Decorrelation
{
	const SubPlan *call;
	Query *query;
	bool has_failed;
} Decorrelation;

static Expr *
bigint_constant(int64 value)
{
	return (Expr *) makeConst(INT8OID, -1, InvalidOid, sizeof(int64), Int64GetDatum(value), false,
							  FLOAT8PASSBYVAL);
}

static Expr *
count_exceeds(Expr *count, int64 bound)
{
	Expr *test = make_opclause(Int8LessOperator, BOOLOID, false, bigint_constant(bound), count,
							   InvalidOid, InvalidOid);

	set_opfuncid((OpExpr *) test);
	return test;
}

/* The argument is NULL for count(*). */
static Aggref *
make_aggregate(Oid function, Expr *argument)
{
	Aggref *aggregate = makeNode(Aggref);

	aggregate->aggfnoid = function;
	aggregate->aggtype = argument != NULL ? exprType((Node *) argument) : INT8OID;
	aggregate->aggcollid = aggregate->inputcollid = exprCollation((Node *) argument);
	aggregate->aggstar = argument == NULL;
	aggregate->aggkind = AGGKIND_NORMAL;
	aggregate->location = -1;
	if (argument != NULL)
	{
		aggregate->args = list_make1(makeTargetEntry(argument, 1, NULL, false));
		aggregate->aggargtypes = list_make1_oid(aggregate->aggtype);
	}
	return aggregate;
}

/* Its value for an outer row, which may have no group. */
static Expr *
joined_aggregate(Decorrelation *state, const Aggref *original)
{
	Aggref *aggregate = copyObjectImpl(original);
	Oid function = aggregate->aggfnoid;
	TargetEntry *output = tlist_member((Expr *) aggregate, state->query->targetList);
	CoalesceExpr *or_zero = makeNode(CoalesceExpr);

	compat_forget_presorting(aggregate);
	state->has_failed |= !aggregate_is_supported(aggregate);
	if (output == NULL)
		output = add_output(state->query, (Expr *) aggregate, get_func_name(function));
	state->query->hasAggs = true;
	if (function != F_COUNT_ && function != F_COUNT_ANY && function != F_REGR_COUNT)
		return (Expr *) makeVarFromTargetEntry(JOINED_VARNO, output);
	or_zero->coalescetype = INT8OID;
	or_zero->args = list_make2(makeVarFromTargetEntry(JOINED_VARNO, output), bigint_constant(0));
	or_zero->location = -1;
	return (Expr *) or_zero;
}

/* Its value in a group of one row. */
static Expr *
joined_column(Decorrelation *state, Var *column)
{
	Oid type = column->vartype == VARCHAROID ? TEXTOID : column->vartype;
	List *name =
		list_make2(makeString("pg_catalog"), makeString(type == BOOLOID ? "bool_and" : "min"));
	Oid function = LookupFuncName(name, 1, &type, true);
	Expr *argument = canonicalize_ec_expression((Expr *) column, type, column->varcollid);

	if (!OidIsValid(function) || column->varattno <= 0)
	{
		state->has_failed = true;
		return (Expr *) column;
	}
	return (Expr *) applyRelabelType(
		(Node *) joined_aggregate(state, make_aggregate(function, argument)), column->vartype,
		column->vartypmod, column->varcollid, COERCE_IMPLICIT_CAST, -1, false);
}

/* Restates an expression of the subquery for the joined row. */
static Node *
over_joined_row(Node *node, void *context)
{
	Decorrelation *state = context;
	ListCell *id;
	ListCell *argument;

	if (node == NULL)
		return NULL;
	if (IsA(node, Aggref))
		return (Node *) joined_aggregate(state, (Aggref *) node);
	if (IsA(node, Var))
		return (Node *) joined_column(state, (Var *) node);
	if (!IsA(node, Param) || ((Param *) node)->paramkind != PARAM_EXEC)
		return expression_tree_mutator(node, over_joined_row, context);
	forboth (id, state->call->parParam, argument, state->call->args)
		if (lfirst_int(id) == ((Param *) node)->paramid)
			return copyObjectImpl(lfirst(argument));
	state->has_failed = true;
	return node;
}

/* Returns the join's conditions. */
static List *
group_by_keys(Decorrelation *state, List *keys)
{
	Query *query = state->query;
	List *conditions = NIL;
	ListCell *cell;

	foreach (cell, keys)
	{
		const Correlation *key = lfirst(cell);
		Expr *own =
			canonicalize_ec_expression(key->own, exprType((Node *) key->own), key->collation);
		TargetEntry *output = add_output(query, own, "key");
		SortGroupClause *clause = clause_for_key(query, output, key->operator_id);
		Expr *equality = make_opclause(
			key->operator_id, BOOLOID, false, (Expr *) over_joined_row((Node *) key->outer, state),
			(Expr *) makeVarFromTargetEntry(JOINED_VARNO, output), InvalidOid, key->collation);

		set_opfuncid((OpExpr *) equality);
		state->has_failed |= clause == NULL;
		query->groupClause = lappend(query->groupClause, clause);
		conditions = lappend(conditions, equality);
	}
	return conditions;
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

static bool
may_fail(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Aggref))
		return may_fail((Node *) ((Aggref *) node)->args, NULL) ||
			   may_fail((Node *) ((Aggref *) node)->aggfilter, NULL);
	if (IsA(node, List) || IsA(node, TargetEntry) || IsA(node, FromExpr) || IsA(node, JoinExpr) ||
		IsA(node, RangeTblRef))
		return expression_tree_walker(node, may_fail, context);
	return contain_leaked_vars(node);
}

/*
 * The grouping must either survive its errors, which it can over files and without user code, or
 * have none that a run would not have: every run reads all of a WITH query.
 */
static bool
errors_stay_the_same(const UnplannedQuery *unplanned)
{
	Node *computed = (Node *) list_make2(unplanned->query->jointree, unplanned->query->targetList);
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
					 : are_ctes && query_reads_files(unplanned->root) && !may_fail(computed, NULL);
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

/* Sets *has_no_answer to a further condition under which the subquery itself must run, or to NULL. */
static Expr *
value_of_subquery(Decorrelation *state, const Query *original, Expr **has_no_answer)
{
	Expr *count;
	Node *value;

	*has_no_answer = NULL;
	if (state->call->subLinkType == EXISTS_SUBLINK)
	{
		NullTest *is_found = makeNode(NullTest);

		is_found->arg =
			(Expr *) makeVarFromTargetEntry(JOINED_VARNO, linitial(state->query->targetList));
		is_found->nulltesttype = IS_NOT_NULL;
		is_found->location = -1;
		state->has_failed |= original->hasAggs || original->havingQual != NULL;
		return (Expr *) is_found;
	}
	value = over_joined_row((Node *) linitial_node(TargetEntry, original->targetList)->expr, state);
	if (original->havingQual != NULL)
		value = (Node *) case_when((Expr *) over_joined_row(original->havingQual, state),
								   (Expr *) value, NULL);
	if (original->hasAggs || original->havingQual != NULL)
		return (Expr *) value;
	count = joined_aggregate(state, make_aggregate(F_COUNT_, NULL));
	*has_no_answer = count_exceeds(count, 1);
	return case_when(count_exceeds(copyObjectImpl(count), 0), (Expr *) value, NULL);
}

SubqueryJoin *
correlated_join(PlannerInfo *root, const SubPlan *call)
{
	Decorrelation state = {call};
	UnplannedQuery *unplanned;
	SubqueryJoin *join;
	Query original;
	Expr *has_no_answer;
	Expr *failed;

	if ((call->subLinkType != EXPR_SUBLINK && call->subLinkType != EXISTS_SUBLINK) ||
		subplan_is_fallback(call) || !enable_hashagg ||
		(unplanned = unplanned_query(root, call)) == NULL || !keys_suit_grouping(unplanned))
		return NULL;
	state.query = unplanned->query;
	original = *state.query;
	if (original.groupClause != NIL || original.distinctClause != NIL || original.sortClause != NIL)
		return NULL;
	state.query->targetList = NIL;
	state.query->havingQual = NULL;

	join = palloc(sizeof(SubqueryJoin));
	*join = (SubqueryJoin){JOIN_LEFT, state.query, group_by_keys(&state, unplanned->keys)};
	join->value = value_of_subquery(&state, &original, &has_no_answer);
	if (state.has_failed || !errors_stay_the_same(unplanned))
		return NULL;

	failed = (Expr *) makeVarFromTargetEntry(
		JOINED_VARNO, add_output(state.query, (Expr *) makeBoolConst(false, false), "failed"));
	join->fallback = make_fallback(call, may_run_in_workers(unplanned));
	join->value =
		case_when(has_no_answer ? make_orclause(list_make2(failed, has_no_answer)) : failed,
				  (Expr *) join->fallback, join->value);
	return join;
}
