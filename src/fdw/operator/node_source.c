/*
 * node_source.c
 *		Any plan node as a source of batches.
 *
 * Our own scans and operators hand on their vectors, and their target lists are computed on those.  So
 * are those of the server's nodes that only project, filter or concatenate, which then never run
 * themselves.  Of every other node, the rows are collected.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "optimizer/tlist.h"

#include "fdw/executor.h"
#include "fdw/operator/node_source.h"
#include "fdw/operator/operator_state.h"
#include "query/row_collector.h"
#include "query/projection.h"

/* Does for a node what ExecProcNode would: rescan it when that is due, and count its rows. */
typedef struct NodeSource
{
	Source source;
	PlanState *node;
	ExprScope scope;
	Source *rows;
	bool is_collected;
	bool is_used; /* since the last rescan */
	bool must_rescan;
} NodeSource;

typedef struct AppendSource
{
	Source source;
	AppendState *node;
	List *members; /* Sources */
	bool has_ended;
} AppendSource;

/* The batches from which one of our own nodes makes its rows; NULL for any other. */
static Source *
own_batches(PlanState *node)
{
	if (is_operator_plan(node->plan))
		return ((OperatorState *) node)->batches;
	return scan_execution_of(node) != NULL ? &scan_execution_of(node)->batches : NULL;
}

/*
 * To recheck a row that was changed meanwhile, UPDATE and its kin run their plan with one row in place
 * of each table.  Only a node that is asked for rows gives that one.
 */
static bool
is_rechecked(const PlanState *node)
{
	const EPQState *recheck = node->state->es_epq_active;

	return recheck != NULL && bms_is_member(recheck->epqParam, node->plan->extParam);
}

/* The child of a node that only projects and filters that child's rows; NULL for any other. */
static PlanState *
projected_child(PlanState *node)
{
	if (IsA(node, SubqueryScanState))
		return ((SubqueryScanState *) node)->subplan;
	if (IsA(node, ResultState) && ((Result *) node->plan)->resconstantqual == NULL)
		return outerPlanState(node);
	return NULL;
}

/* Unless it is to have them wholly, some members of an Append may be collected. */
static bool
has_vectors(PlanState *node, List *columns, bool wholly)
{
	PlanState *child = projected_child(node);

	check_stack_depth();
	if (is_rechecked(node))
		return false;
	if (IsA(node, AppendState))
	{
		const AppendState *append = (AppendState *) node;
		int count = 0;

		for (int i = 0; append->as_nasyncplans == 0 && i < append->as_nplans; i++)
			count += has_vectors(append->appendplans[i], append->appendplans[i]->plan->targetlist,
								 wholly);
		return count > 0 && (!wholly || count == append->as_nplans);
	}
	if (own_batches(node) == NULL &&
		(child == NULL || !has_vectors(child, child->plan->targetlist, wholly)))
		return false;

	/* A call's whole row is formed only in its slot. */
	if (scan_execution_of(node) != NULL && scan_execution_of(node)->forms_rows)
		return false;
	return vector_expr_is_supported_with((Expr *) list_make2(columns, node->plan->qual),
										 node->state->es_plannedstmt->subplans);
}

bool
node_is_all_vectors(PlanState *node, List *columns)
{
	return has_vectors(node, columns, true);
}

static Selection *
next_of_members(Source *source)
{
	AppendSource *append = (AppendSource *) source;
	AppendState *node = append->node;

	MemoryContextSwitchTo(node->ps.state->es_query_cxt);
	while (!append->has_ended)
	{
		Selection *rows =
			node->as_begun ? source_next(list_nth(append->members, node->as_whichplan)) : NULL;

		if (rows != NULL)
			return rows;

		/* This prunes partitions at run time, and shares the members among workers. */
		append->has_ended = !node->choose_next_subplan(node);
		node->as_begun = true;
	}
	return NULL;
}

static const ValueVector *
column_of_member(Source *source, int column)
{
	AppendSource *append = (AppendSource *) source;

	return source_column(list_nth(append->members, append->node->as_whichplan), column);
}

static bool
offer_to_members(Source *source, const struct KeyFilter *filter, List *columns)
{
	bool all_take = true;
	ListCell *cell;

	foreach (cell, ((AppendSource *) source)->members)
		all_take &= source_offer_filter(lfirst(cell), filter, columns);
	return all_take;
}

static void
reset_members(Source *source)
{
	AppendSource *append = (AppendSource *) source;
	ListCell *cell;

	foreach (cell, append->members)
		source_reset(lfirst(cell));
	append->has_ended = false;
}

static Source *
append_source_create(AppendState *node)
{
	static const SourceMethods methods = {next_of_members, column_of_member, offer_to_members,
										  reset_members};
	AppendSource *append = palloc0(sizeof(AppendSource));

	source_init(&append->source, &methods, base_types_of(node->ps.plan->targetlist));
	append->node = node;
	for (int i = 0; i < node->as_nplans; i++)
		append->members = lappend(append->members, node_source_create(node->appendplans[i]));
	return &append->source;
}

static void
start_using(NodeSource *wrapper)
{
	if (wrapper->must_rescan || wrapper->node->chgParam != NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(wrapper->node->state->es_query_cxt);

		ExecReScan(wrapper->node);
		source_reset(wrapper->rows);
		MemoryContextSwitchTo(caller);
	}
	wrapper->must_rescan = false;
	wrapper->is_used = true;
}

static Selection *
next_of_node(Source *source)
{
	NodeSource *wrapper = (NodeSource *) source;
	Instrumentation *instrument = wrapper->is_collected ? NULL : wrapper->node->instrument;
	Selection *rows;

	start_using(wrapper);
	if (instrument != NULL)
		InstrStartNode(instrument);
	rows = source_next(wrapper->rows);
	if (instrument != NULL)
		InstrStopNode(instrument, rows != NULL ? rows->count : 0);
	return rows;
}

static const ValueVector *
column_of_node(Source *source, int column)
{
	return source_column(((NodeSource *) source)->rows, column);
}

/* A filter is worth most to a scan whose rows are collected, for the subquery in its qual. */
static bool
offer_to_node(Source *source, const struct KeyFilter *filter, List *columns)
{
	NodeSource *wrapper = (NodeSource *) source;
	const Plan *plan = wrapper->node->plan;
	Source *batches = own_batches(wrapper->node);

	start_using(wrapper);
	if (!wrapper->is_collected)
		return source_offer_filter(wrapper->rows, filter, columns);
	return batches != NULL &&
		   !contain_volatile_functions((Node *) list_make2(plan->targetlist, plan->qual)) &&
		   offer_filter_through(batches, get_tlist_exprs(plan->targetlist, true), filter, columns);
}

static void
reset_node(Source *source)
{
	NodeSource *wrapper = (NodeSource *) source;

	wrapper->must_rescan |= wrapper->is_used;
	wrapper->is_used = false;
}

static Source *
vectors_of(PlanState *node, List *columns, ExprScope *scope)
{
	Projection projection = {.columns = columns};

	if (IsA(node, AppendState))
	{
		Source *members = append_source_create((AppendState *) node);

		return equal(columns, get_tlist_exprs(node->plan->targetlist, true))
				   ? members
				   : projection_create(members, &projection, scope);
	}

	/* An operator's batches have passed its qual, unless it would apply that to its rows. */
	if (!is_operator_plan(node->plan) || ((OperatorState *) node)->has_row_qual)
		projection.conditions = node->plan->qual;
	return projection_create(own_batches(node) ? own_batches(node)
											   : node_source_create(projected_child(node)),
							 &projection, scope);
}

Source *
node_source_of_columns(PlanState *node, List *columns)
{
	static const SourceMethods methods = {next_of_node, column_of_node, offer_to_node, reset_node};
	NodeSource *wrapper = palloc0(sizeof(NodeSource));

	wrapper->node = wrapper->scope.node = node;
	wrapper->is_collected = !has_vectors(node, columns, false);
	wrapper->rows = wrapper->is_collected ? row_collector_create(node)
										  : vectors_of(node, columns, &wrapper->scope);
	source_init(&wrapper->source, &methods, wrapper->rows->types);
	return &wrapper->source;
}

Source *
node_source_create(PlanState *node)
{
	return node_source_of_columns(node, get_tlist_exprs(node->plan->targetlist, true));
}
