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
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/tlist.h"

#include "compat.h"
#include "fdw/plan/operator_plan.h"

const char *const operator_names[] = {
	[OPERATOR_GROUPING] = "Vector Aggregate", [OPERATOR_GROUP_LOOKUP] = "Vector Group Lookup",
	[OPERATOR_JOIN] = "Vector Hash Join",     [OPERATOR_FIRST_ROWS] = "Vector First Rows",
	[OPERATOR_SORT] = "Vector Sort",          [OPERATOR_LOOKUP] = "Vector Lookup",
	[OPERATOR_WINDOW] = "Vector Window",
};

/* The slots of custom_private. */
enum
{
	PRIVATE_NUMBERS, /* kind, flags, bound and top.bound */
	PRIVATE_OPERATORS,
	PRIVATE_COLLATIONS,
	PRIVATE_ROWS, /* Float */
	PRIVATE_KEYS, /* Float */
	PRIVATE_SETS,
	PRIVATE_OUTPUTS,
	PRIVATE_ORDERS,
	PRIVATE_TOP_CLAUSES,
	PRIVATE_WINDOW
};

static List *
pack_private(const OperatorPlan *plan)
{
	List *slots = list_make3(list_make4_int(plan->kind, plan->flags, plan->bound, plan->top.bound),
							 plan->operators, plan->collations);

	slots = lappend(slots, makeFloat(psprintf("%.1f", plan->expected_rows)));
	slots = lappend(slots, makeFloat(psprintf("%.1f", plan->expected_keys)));
	return list_concat(slots, list_make5(plan->sets, plan->outputs, plan->orders, plan->top.clauses,
										 plan->window));
}

static Node *
replace_window_functions(Node *node, void *context)
{
	if (node != NULL && IsA(node, WindowFunc))
	{
		const WindowFunc *function = (const WindowFunc *) node;
		List *arguments = list_copy(function->args);

		if (function->aggfilter != NULL)
			arguments = lappend(arguments, function->aggfilter);
		node =
			(Node *) makeFuncExpr(function->winfnoid, function->wintype, arguments,
								  function->wincollid, function->inputcollid, COERCE_EXPLICIT_CALL);
	}
	return expression_tree_mutator(node, replace_window_functions, context);
}

Node *
window_functions_as_calls(Node *node)
{
	return replace_window_functions(node, NULL);
}

/*
 * The planner's last step needs the window functions among the columns, and no hook of ours is sure to
 * run after it.  So where EXPLAIN would fail for them, their stand-ins take over only here.  That
 * changes a plan that may be cached, but allocates nothing, and comes to the same each time.
 */
static void
put_in_stand_ins(const CustomScan *node, List *stand_ins)
{
	ListCell *entry;
	ListCell *stand_in;

	forboth (entry, node->custom_scan_tlist, stand_in, stand_ins)
		lfirst_node(TargetEntry, entry)->expr = lfirst(stand_in);
}

CustomScan *
operator_plan_pack(const OperatorPlan *plan, List *inputs, List *tlist, List *qual)
{
	CustomScan *node = makeNode(CustomScan);
	RowExpr *carrier = makeNode(RowExpr);

	carrier->row_typeid = RECORDOID;
	carrier->args = list_make2(plan->shown_keys, NIL);
	if (!CAN_EXPLAIN_PASSED_WINDOW_FUNCTIONS && contain_window_function((Node *) plan->columns))
		carrier->args = (List *) window_functions_as_calls(
			(Node *) list_make2(plan->shown_keys, plan->columns));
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
	List *carried = castNode(RowExpr, llast_node(TargetEntry, node->custom_scan_tlist)->expr)->args;

	put_in_stand_ins(node, lsecond(carried));
	return (OperatorPlan){
		.kind = linitial_int(numbers),
		.operators = list_nth(slots, PRIVATE_OPERATORS),
		.collations = list_nth(slots, PRIVATE_COLLATIONS),
		.expected_rows = floatVal(list_nth(slots, PRIVATE_ROWS)),
		.expected_keys = floatVal(list_nth(slots, PRIVATE_KEYS)),
		.sets = list_nth(slots, PRIVATE_SETS),
		.outputs = list_nth(slots, PRIVATE_OUTPUTS),
		.window = list_nth(slots, PRIVATE_WINDOW),
		.flags = lsecond_int(numbers),
		.orders = list_nth(slots, PRIVATE_ORDERS),
		.bound = lthird_int(numbers),
		.columns = list_delete_last(get_tlist_exprs(node->custom_scan_tlist, true)),
		.shown_keys = linitial(carried),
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

bool
make_grouping_speculative(Plan *plan)
{
	List *numbers;

	/* A condition would drop the row that tells of a failure. */
	if (plan->qual != NIL)
		return false;
	if (IsA(plan, SubqueryScan))
		return make_grouping_speculative(((SubqueryScan *) plan)->subplan);
	if (IsA(plan, Gather) || IsA(plan, Result))
		return plan->lefttree != NULL && make_grouping_speculative(plan->lefttree);
	if (!is_operator_plan(plan))
		return false;
	numbers = list_nth(((CustomScan *) plan)->custom_private, PRIVATE_NUMBERS);
	if (linitial_int(numbers) != OPERATOR_GROUPING)
		return false;
	lsecond_int(numbers) |= GROUPING_IS_SPECULATIVE;
	return true;
}
