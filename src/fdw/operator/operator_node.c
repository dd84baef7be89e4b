/*
 * operator_node.c
 *		Runs an operator as a CustomScan node.
 *
 * The operator's batches pass the node's qual and top-N while they are still vectors.  Then they are
 * returned row by row, or taken as they are by the operator above.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/extensible.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"

#include "fdw/operator/node_source.h"
#include "fdw/operator/operator_explain.h"
#include "fdw/operator/operator_node.h"
#include "fdw/operator/operator_state.h"
#include "fdw/operator/speculation.h"
#include "query/expression.h"
#include "query/group/first_rows.h"
#include "query/group/grouping.h"
#include "query/join/null_aware_join.h"
#include "query/projection.h"
#include "query/replay.h"
#include "query/row_lookup.h"
#include "query/row_program.h"
#include "query/sort/sorter.h"
#include "query/window/windower.h"

static List *
correlations_of(const OperatorPlan *plan)
{
	Correlation *keys = palloc(list_length(plan->operators) * sizeof(Correlation));
	List *list = NIL;

	for (int i = 0; i < list_length(plan->operators); i++)
	{
		keys[i] =
			(Correlation){list_nth(plan->conditions, i), list_nth(plan->columns, i),
						  list_nth_oid(plan->operators, i), list_nth_oid(plan->collations, i)};
		list = lappend(list, &keys[i]);
	}
	return list;
}

static Source *
create_join(OperatorState *state)
{
	const OperatorPlan *plan = &state->plan;
	Source *probe = linitial(state->inputs);
	Source *build = lsecond(state->inputs);
	JoinPlan join = {plan->flags & ~JOIN_IS_NULL_AWARE, plan->operators, plan->collations,
					 plan->conditions, plan->expected_rows};

	if (plan->outputs != NIL)
		build = grouping_create(build, &(GroupingPlan){.outputs = plan->outputs}, state->workspace,
								&state->scope);
	if (plan->flags & JOIN_IS_NULL_AWARE)
		return null_aware_join_create(probe, build, &join, state->workspace, &state->scope);
	return join_create(probe, build, &join, state->workspace, &state->scope);
}

/* The server too keeps a hash table's groups, but computes other aggregates anew, volatile or not. */
static Source *
create_grouping(OperatorState *state, const GroupingPlan *plan)
{
	Source *input = linitial(state->inputs);
	Source *groups = grouping_create(input, plan, state->workspace, &state->scope);

	if (state->plan.flags & GROUPING_IS_SPECULATIVE)
		return speculation_create(state, groups);
	if (state->plan.operators == NIL || state->plan.sets != NIL ||
		state->node.ss.ps.plan->parallel_aware)
		return groups;
	state->kept = keyed_rows_create(NIL, state->scope.node);
	return replay_create(groups, input, state->kept);
}

static Source *
create_operator(OperatorState *state)
{
	const OperatorPlan *plan = &state->plan;
	Source *input = linitial(state->inputs);
	GroupingPlan grouping = {plan->operators, plan->collations,    plan->sets,
							 plan->outputs,   plan->expected_rows, plan->expected_keys};

	switch (plan->kind)
	{
		case OPERATOR_GROUPING:
			return create_grouping(state, &grouping);
		case OPERATOR_GROUP_LOOKUP:
			state->lookup = group_lookup_create(&state->node, input, &grouping, state->workspace,
												&state->scope);
			return group_lookup_source(state->lookup);
		case OPERATOR_LOOKUP:
			state->kept = keyed_rows_create(correlations_of(plan), state->scope.node);
			return row_lookup_create(input, state->kept, plan->expected_rows);
		case OPERATOR_JOIN:
			return create_join(state);
		case OPERATOR_FIRST_ROWS:
			return first_rows_create(input,
									 &(FirstRowsPlan){plan->operators, plan->collations,
													  linitial(plan->orders), plan->bound,
													  plan->expected_keys},
									 state->workspace);
		case OPERATOR_WINDOW:
			return windower_create(
				input,
				&(WindowPlan){plan->window, plan->operators, plan->collations, plan->outputs},
				state->workspace, &state->scope);
		case OPERATOR_SORT:
			return sorter_create(
				input,
				&(SortPlan){plan->operators, plan->orders, plan->collations, plan->expected_rows},
				state->workspace);
	}
	pg_unreachable();
}

static Source *
narrowed(OperatorState *state, Source *rows)
{
	Projection narrowing = {.conditions = state->node.ss.ps.plan->qual, .top = state->plan.top};
	ListCell *cell;

	if (state->has_row_qual || (narrowing.conditions == NIL && narrowing.top.keys == NIL))
		return rows;
	foreach (cell, state->plan.columns)
		narrowing.columns = lappend(narrowing.columns,
									column_var(foreach_current_index(cell), exprType(lfirst(cell)),
											   exprCollation(lfirst(cell))));
	return projection_create(rows, &narrowing, &state->scope);
}

static void
begin_operator(CustomScanState *node, EState *estate, int eflags)
{
	OperatorState *state = (OperatorState *) node;
	const CustomScan *plan = castNode(CustomScan, node->ss.ps.plan);
	List *qual = plan->scan.plan.qual;
	ListCell *cell;

	state->plan = operator_plan_unpack(plan);
	state->scope.node = &node->ss.ps;
	state->workspace = workspace_create();

	/* Top-N must see only the rows that will pass. */
	state->has_row_qual = !vector_expr_is_supported((Expr *) qual);
	if (state->has_row_qual || !vector_expr_is_supported((Expr *) state->plan.top.keys))
		state->plan.top.keys = NIL;
	foreach (cell, state->plan.outputs)
		if (IsA(lfirst(cell), Aggref))
			check_right_to_execute(lfirst_node(Aggref, cell)->aggfnoid, OBJECT_AGGREGATE);
		else if (IsA(lfirst(cell), WindowFunc))
			check_right_to_execute(lfirst_node(WindowFunc, cell)->winfnoid, OBJECT_FUNCTION);
	foreach (cell, plan->custom_plans)
		node->custom_ps =
			lappend(node->custom_ps, ExecInitNode(lfirst(cell), estate,
												  eflags & ~(EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK)));

	/* EXPLAIN shows a subquery by the first call that was set up, which must be in the plan's terms. */
	if (contain_subplans((Node *) state->plan.conditions))
		ExecInitExprList(state->plan.conditions, &node->ss.ps);
	if (eflags & EXEC_FLAG_EXPLAIN_ONLY)
		return;

	foreach (cell, node->custom_ps)
		state->inputs = lappend(state->inputs, node_source_create(lfirst(cell)));
	state->batches = narrowed(state, create_operator(state));
	row_output_init(&state->output, state->batches,
					columns_of((Node *) list_make2(plan->scan.plan.targetlist,
												   state->has_row_qual ? qual : NIL)),
					node->ss.ss_ScanTupleSlot);
}

/* Not ExecScan, which takes a scan without a relation for a join to be rechecked, even in a subquery. */
static TupleTableSlot *
next_row(CustomScanState *node)
{
	OperatorState *state = (OperatorState *) node;
	PlanState *plan = &node->ss.ps;
	TupleTableSlot *slot = node->ss.ss_ScanTupleSlot;

	for (;;)
	{
		ResetExprContext(plan->ps_ExprContext);
		if (!row_output_next(&state->output, ExecClearTuple(slot)))
			return NULL;
		plan->ps_ExprContext->ecxt_scantuple = ExecStoreVirtualTuple(slot);
		if (!state->has_row_qual || ExecQual(plan->qual, plan->ps_ExprContext))
			return plan->ps_ProjInfo != NULL ? ExecProject(plan->ps_ProjInfo) : slot;
		InstrCountFiltered1(node, 1);
	}
}

/* A join keeps its table if it is told that the build side is unchanged. */
static void
end_run(OperatorState *state, bool may_keep)
{
	ListCell *input;
	ListCell *child;

	forboth (input, state->inputs, child, state->node.custom_ps)
		((Source *) lfirst(input))->is_unchanged =
			may_keep && ((PlanState *) lfirst(child))->chgParam == NULL;
	if (state->batches != NULL)
		source_reset(state->batches);
	row_output_restart(&state->output);
}

static void
rescan_operator(CustomScanState *node)
{
	ListCell *cell;

	foreach (cell, node->custom_ps)
		if (node->ss.ps.chgParam != NULL)
			UpdateChangedParamSet(lfirst(cell), node->ss.ps.chgParam);
	end_run((OperatorState *) node, true);
}

/* Also called after each FETCH from a cursor, but a cursor's plan shares nothing. */
static void
shut_down_operator(CustomScanState *node)
{
	OperatorState *state = (OperatorState *) node;

	if (state->workspace->shared != NULL)
		end_run(state, false);
	workspace_detach(state->workspace);
}

static void
end_operator(CustomScanState *node)
{
	ListCell *cell;

	end_run((OperatorState *) node, false);
	if (((OperatorState *) node)->lookup != NULL)
		group_lookup_end(((OperatorState *) node)->lookup);
	foreach (cell, node->custom_ps)
		ExecEndNode(lfirst(cell));
}

static Size
estimate_shared(CustomScanState *node, ParallelContext *parallel)
{
	return workspace_shared_size(((OperatorState *) node)->workspace, parallel);
}

static void
share(CustomScanState *node, ParallelContext *parallel, void *shared)
{
	end_run((OperatorState *) node, false);
	workspace_share(((OperatorState *) node)->workspace, parallel, node->ss.ps.state->es_query_dsa,
					shared);
}

static void
share_again(CustomScanState *node, ParallelContext *parallel, void *shared)
{
	end_run((OperatorState *) node, false);
	workspace_share_again(((OperatorState *) node)->workspace);
}

static void
attach(CustomScanState *node, shm_toc *toc, void *shared)
{
	workspace_attach(((OperatorState *) node)->workspace, node->ss.ps.state->es_query_dsa, shared);
}

static Node *
create_state(CustomScan *plan)
{
	static const CustomExecMethods methods = {
		.CustomName = "Vector Operator",
		.BeginCustomScan = begin_operator,
		.ExecCustomScan = next_row,
		.EndCustomScan = end_operator,
		.ReScanCustomScan = rescan_operator,
		.EstimateDSMCustomScan = estimate_shared,
		.InitializeDSMCustomScan = share,
		.ReInitializeDSMCustomScan = share_again,
		.InitializeWorkerCustomScan = attach,
		.ShutdownCustomScan = shut_down_operator,
		.ExplainCustomScan = operator_explain,
	};
	OperatorState *state = palloc0(sizeof(OperatorState));

	NodeSetTag(state, T_CustomScanState);
	state->node.methods = &methods;
	return (Node *) state;
}

void
operator_nodes_register(void)
{
	static CustomScanMethods methods[OPERATOR_KIND_COUNT];

	for (int kind = 0; kind < OPERATOR_KIND_COUNT; kind++)
	{
		methods[kind] = (CustomScanMethods){operator_names[kind], create_state};
		RegisterCustomScanMethods(&methods[kind]);
	}
}
