/*
 * membership.c
 *		IN and NOT IN with a subquery that has not become a join.
 *
 * The server hashes such a subquery if it expects that to fit in memory, and otherwise goes through
 * its rows once for each outer row.  Here they are put in a lookup, which may outgrow memory.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "query/keyed_rows.h"
#include "query/membership.h"
#include "query/records/group_table.h"
#include "query/row_collector.h"

/* The subquery's values, but for most repeats, which would make some buckets long. */
typedef struct Members
{
	Source source;
	Source *all;
	Keys *keys;
	const RecordLayout *layout;
	GroupTable *recent; /* NULL before the first batch */
	MemoryContext recent_memory;
	Size allowance; /* for that */
	bool has_rows;
	bool has_nulls;
} Members;

struct Membership
{
	PlanState *subquery;
	bool null_is_false; /* as for an EXISTS that the server has made an IN */
	bool is_negated;    /* as for ALL */
	Members members;
	KeyedRows *kept;
};

static Node *
without_relabelling(Node *node)
{
	return IsA(node, RelabelType) ? (Node *) ((RelabelType *) node)->arg : node;
}

/* One for each of the subquery's columns.  "<> ALL" is the opposite of an IN, and gives that one's. */
static List *
comparisons_of(const SubPlan *call)
{
	Node *test = call->subLinkType == ALL_SUBLINK ? negate_clause(call->testexpr) : call->testexpr;

	return make_ands_implicit((Expr *) test);
}

/* An inlined operator may have turned its operands round. */
static bool
is_hashable_with(const OpExpr *test, int param_id)
{
	const Param *right = IsA(test, OpExpr) && list_length(test->args) == 2
							 ? (Param *) without_relabelling(lsecond(test->args))
							 : NULL;

	return right != NULL && IsA(right, Param) && right->paramkind == PARAM_EXEC &&
		   right->paramid == param_id && !has_executor_params(linitial(test->args)) &&
		   op_hashjoinable(test->opno, exprType(linitial(test->args))) && op_strict(test->opno);
}

/* The server too would run it only once, which matters if it is volatile. */
List *
membership_operands(const SubPlan *call, const Plan *plan)
{
	List *operands = NIL;
	ListCell *test;
	ListCell *param;

	if ((call->subLinkType != ANY_SUBLINK && call->subLinkType != ALL_SUBLINK) ||
		call->parParam != NIL || !(call->useHashTable || IsA(plan, Material)) ||
		list_length(comparisons_of(call)) != list_length(call->paramIds))
		return NIL;

	/* For rows that are undecided, the executor would run it again to fill its own table. */
	if (call->useHashTable && list_length(call->paramIds) > 1)
		return NIL;
	forboth (test, comparisons_of(call), param, call->paramIds)
	{
		if (!is_hashable_with(lfirst(test), lfirst_int(param)))
			return NIL;
		operands = lappend(operands, linitial(lfirst_node(OpExpr, test)->args));
	}
	return operands;
}

static Selection *
next_members(Source *source)
{
	Members *members = (Members *) source;
	Selection *rows = source_next(members->all);
	const ValueVector *const *values;
	uint64 hashes[MAX_BATCH_ROWS];
	char *groups[MAX_BATCH_ROWS];
	Selection room;
	int kept = 0;

	if (rows == NULL)
		return NULL;
	if (members->recent == NULL ||
		MemoryContextMemAllocated(members->recent_memory, true) > members->allowance)
	{
		MemoryContextReset(members->recent_memory);
		members->recent = groups_create(members->keys, members->layout, 0, members->recent_memory);
	}
	values = source_first_columns(members->all, keys_count(members->keys));
	keys_hash(members->keys, KEYS_KEPT, values, rows, hashes);
	groups_find(members->recent, values, hashes, rows, groups);
	members->has_rows = true;
	members->has_nulls |= rows_with_keys(members->keys, values, rows, &room)->count < rows->count;
	for (int i = 0; i < rows->count; i++)
	{
		int row = rows->rows[i];
		bool *is_seen = (bool *) (groups[row] + members->layout->state_at);

		rows->rows[kept] = (uint16) row;
		kept += !*is_seen;
		*is_seen = true;
	}
	rows->count = kept;
	return rows;
}

static const ValueVector *
member_values(Source *source, int column)
{
	return source_column(((Members *) source)->all, column);
}

static void
reset_members(Source *source)
{
	Members *members = (Members *) source;

	source_reset(members->all);
	MemoryContextReset(members->recent_memory);
	members->recent = NULL;
}

static void
keep_members(Membership *membership)
{
	MemoryContext caller = MemoryContextSwitchTo(membership->subquery->state->es_query_cxt);
	const Plan *plan = membership->subquery->plan;

	keyed_rows_clear(membership->kept);
	ExecReScan(membership->subquery);
	membership->members.has_rows = membership->members.has_nulls = false;
	keyed_rows_fill(membership->kept, &membership->members.source,
					plan->plan_rows * (plan->plan_width + (double) sizeof(Datum)));
	MemoryContextSwitchTo(caller);
}

/* A value that is not found might be the same as a NULL, on either side, if there is any row. */
void
membership_test(Membership *membership, const ValueVector *const *operands, const Selection *rows,
				ValueVector *result, Selection *undecided)
{
	const Members *members = &membership->members;
	int width = keys_count(members->keys);
	char *records[MAX_BATCH_ROWS];

	if (membership->kept->lookup == NULL || membership->subquery->chgParam != NULL)
		keep_members(membership);
	lookup_find_first(membership->kept->lookup, operands, rows, NULL, records);
	result->has_nulls = false;
	undecided->count = 0;
	for (int i = 0; i < rows->count; i++)
	{
		int row = rows->rows[i];
		bool meets_null = members->has_nulls;

		for (int key = 0; key < width; key++)
			meets_null |= operands[key]->nulls[row];
		result->nulls[row] =
			records[row] == NULL && meets_null && members->has_rows && !membership->null_is_false;
		result->integers[row] =
			!result->nulls[row] && (records[row] != NULL) != membership->is_negated;
		result->has_nulls |= result->nulls[row];
		if (width > 1 && result->nulls[row])
			undecided->rows[undecided->count++] = (uint16) row;
	}
}

static void
forget_members(Datum membership)
{
	keyed_rows_clear(((Membership *) DatumGetPointer(membership))->kept);
}

static Membership *
create_membership(const SubPlan *call, PlanState *subquery, ExprScope *scope)
{
	static const SourceMethods methods = {next_members, member_values, NULL, reset_members};
	Membership *membership = palloc0(sizeof(Membership));
	Members *members = &membership->members;
	List *keys = NIL;
	ListCell *cell;

	foreach (cell, comparisons_of(call))
	{
		const OpExpr *test = lfirst(cell);
		Correlation *key = palloc(sizeof(Correlation));

		/* The values come as vectors, so only the type of the outer side matters. */
		*key = (Correlation){(Expr *) makeNullConst(exprType(linitial(test->args)), -1, InvalidOid),
							 NULL, test->opno, test->inputcollid};
		keys = lappend(keys, key);
	}
	membership->is_negated = call->subLinkType == ALL_SUBLINK;
	membership->null_is_false = call->unknownEqFalse && !membership->is_negated;
	membership->subquery = subquery;
	membership->kept = keyed_rows_create(keys, scope->node);
	RegisterExprContextCallback(membership->kept->econtext, forget_members,
								PointerGetDatum(membership));

	members->all = row_collector_create(subquery);
	source_init(&members->source, &methods,
				list_truncate(list_copy(members->all->types), list_length(keys)));
	members->keys = keys_by_bytes(members->source.types);
	members->layout = record_layout_create(members->source.types, sizeof(bool));
	members->recent_memory =
		AllocSetContextCreate(CurrentMemoryContext, "CSV subquery values", ALLOCSET_DEFAULT_SIZES);
	members->allowance = membership->kept->workspace->limit / 4;
	return membership;
}

/* A condition may be compiled more than once. */
Membership *
membership_for(const SubPlan *call, PlanState *subquery, ExprScope *scope)
{
	ListCell *cell;

	foreach (cell, scope->memberships)
	{
		if (((Membership *) lfirst(cell))->subquery == subquery)
			return lfirst(cell);
	}
	scope->memberships = lappend(scope->memberships, create_membership(call, subquery, scope));
	return llast(scope->memberships);
}
