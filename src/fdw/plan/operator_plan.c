/*
 * operator_plan.c
 *		What the planner hands to the executor in the CustomScan node of an operator.
 *
 * The operator's columns are the node's custom_scan_tlist, so the planner's last step makes the
 * target list, the qual and custom_exprs refer to them.  The keys to show ride in one more entry,
 * where that step leaves them as they are.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "nodes/extensible.h"
#include "nodes/makefuncs.h"
#include "optimizer/tlist.h"

#include "fdw/plan/operator_plan.h"
#include "query/subquery_kernel.h"

const char *const operator_names[] = {
	[OPERATOR_GROUPING] = "Vector Aggregate", [OPERATOR_GROUP_LOOKUP] = GROUP_LOOKUP_NAME,
	[OPERATOR_JOIN] = "Vector Hash Join",     [OPERATOR_FIRST_ROWS] = "Vector First Rows",
	[OPERATOR_SORT] = "Vector Sort",          [OPERATOR_ROW_LOOKUP] = ROW_LOOKUP_NAME,
	[OPERATOR_LOOKUP] = "Vector Lookup",
};

/* The slots of custom_private. */
enum
{
	PRIVATE_NUMBERS, /* kind, join_flags, bound and top.bound */
	PRIVATE_OPERATORS,
	PRIVATE_COLLATIONS,
	PRIVATE_ROWS, /* Float */
	PRIVATE_KEYS, /* Float */
	PRIVATE_SETS,
	PRIVATE_OUTPUTS,
	PRIVATE_ORDERS,
	PRIVATE_TOP_CLAUSES
};

static List *
pack_private(const OperatorPlan *plan)
{
	List *slots =
		list_make3(list_make4_int(plan->kind, plan->join_flags, plan->bound, plan->top.bound),
				   plan->operators, plan->collations);

	slots = lappend(slots, makeFloat(psprintf("%.1f", plan->expected_rows)));
	slots = lappend(slots, makeFloat(psprintf("%.1f", plan->expected_keys)));
	return list_concat(slots,
					   list_make4(plan->sets, plan->outputs, plan->orders, plan->top.clauses));
}

CustomScan *
operator_plan_pack(const OperatorPlan *plan, List *inputs, List *tlist, List *qual)
{
	CustomScan *node = makeNode(CustomScan);
	RowExpr *carrier = makeNode(RowExpr);

	carrier->row_typeid = RECORDOID;
	carrier->args = list_make1(plan->shown_keys);
	node->custom_scan_tlist = make_tlist_from_pathtarget(
		&(PathTarget){.exprs = lappend(list_copy(plan->columns), carrier)});
	node->scan.plan.targetlist = tlist;
	node->scan.plan.qual = qual;
	node->flags = CUSTOMPATH_SUPPORT_PROJECTION;
	node->methods = GetCustomScanMethods(operator_names[plan->kind], false);
	node->custom_plans = inputs;
	node->custom_exprs = list_make2(plan->conditions, plan->top.keys);
	node->custom_private = pack_private(plan);
	return node;
}

OperatorPlan
operator_plan_unpack(const CustomScan *node)
{
	List *slots = node->custom_private;
	List *numbers = list_nth(slots, PRIVATE_NUMBERS);
	List *columns = get_tlist_exprs(node->custom_scan_tlist, true);
	List *shown_keys = linitial(llast_node(RowExpr, columns)->args);

	return (OperatorPlan){
		.kind = linitial_int(numbers),
		.operators = list_nth(slots, PRIVATE_OPERATORS),
		.collations = list_nth(slots, PRIVATE_COLLATIONS),
		.expected_rows = floatVal(list_nth(slots, PRIVATE_ROWS)),
		.expected_keys = floatVal(list_nth(slots, PRIVATE_KEYS)),
		.sets = list_nth(slots, PRIVATE_SETS),
		.outputs = list_nth(slots, PRIVATE_OUTPUTS),
		.join_flags = lsecond_int(numbers),
		.orders = list_nth(slots, PRIVATE_ORDERS),
		.bound = lthird_int(numbers),
		.columns = list_delete_last(columns),
		.shown_keys = shown_keys,
		.conditions = linitial(node->custom_exprs),
		.top = {lsecond(node->custom_exprs), list_nth(slots, PRIVATE_TOP_CLAUSES),
				lfourth_int(numbers)},
	};
}

bool
is_operator_plan(const Plan *plan)
{
	for (int kind = 0; IsA(plan, CustomScan) && kind < OPERATOR_KIND_COUNT; kind++)
		if (((const CustomScan *) plan)->methods->CustomName == operator_names[kind])
			return true;
	return false;
}
