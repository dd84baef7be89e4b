/*
 * function_support.c
 *		Plans a call of csv_spark_read or csv_spark_parse in FROM as a foreign scan.
 *
 * The server runs a function in FROM to its end, and hands it no conditions.  So when it asks the
 * function's support function for a row count, the rel is made one of this wrapper's, and a hook
 * then replaces its paths.  From there on, all that is done for a foreign table is done for it.
 *
 * Other calls of functions with that support function are at least streamed (streamed_call.c).
 */
#include "postgres.h"

#include "foreign/fdwapi.h"
#include "foreign/foreign.h"
#include "nodes/supportnodes.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "utils/lsyscache.h"

#include "fdw/call_scan.h"
#include "fdw/plan/function_support.h"
#include "fdw/plan/parallel_safety.h"
#include "fdw/plan/planner.h"
#include "fdw/streamed_call.h"
#include "inspect/read_function.h"
#include "options/call.h"
#include "scan/table_access.h"

PG_FUNCTION_INFO_V1(csv_spark_fdw_read_support);

static set_rel_pathlist_hook_type next_rel_pathlist = NULL;

/* The rel that is this call, if it is still to be sized. */
static RelOptInfo *
rel_of_call(PlannerInfo *root, Node *call)
{
	for (int i = 1; i < root->simple_rel_array_size; i++)
	{
		RelOptInfo *rel = root->simple_rel_array[i];

		if (rel != NULL && rel->fdwroutine == NULL &&
			(Node *) sole_call(root->simple_rte_array[i]) == call)
			return rel;
	}
	return NULL;
}

/* The settings as they will probably be, or NULL if no path is known before the query runs. */
static Settings *
estimate_settings(PlannerInfo *root, FuncExpr *expr, ReadForm form)
{
	NullableDatum *arguments = palloc(list_length(expr->args) * sizeof(NullableDatum));
	ListCell *cell;

	if (form == READ_NONE || form == READ_CONTENT_ARGUMENT)
		return NULL;
	foreach (cell, expr->args)
	{
		Const *value = (Const *) estimate_expression_value(root, lfirst(cell));

		if (!IsA(value, Const))
			return NULL;
		arguments[foreach_current_index(cell)] =
			(NullableDatum){value->constvalue, value->constisnull};
	}
	return read_settings(form, arguments);
}

/*
 * The functions are declared parallel restricted, since only a scan that shares the leader's
 * listing may run in a worker.  That listing is made once, so every process and every rescan must
 * have the same arguments.
 */
static bool
may_run_in_workers(PlannerInfo *root, RelOptInfo *rel, CallInfo *call)
{
	List *exprs = list_make3(call->expr->args, rel->baserestrictinfo, rel->reltarget->exprs);

	return root->glob->parallelModeOK && !call->varies &&
		   !contain_volatile_functions((Node *) call->expr->args) &&
		   is_parallel_safe(root, (Node *) exprs) && row_type_is_parallel_safe(call->row_type);
}

/* Returns false, and leaves the rel as it is, if the call cannot be a foreign scan. */
static bool
adopt_rel(PlannerInfo *root, RelOptInfo *rel)
{
	RangeTblEntry *entry = root->simple_rte_array[rel->relid];
	FuncExpr *expr = sole_call(entry);
	ReadForm form = read_form_of(expr->funcid);

	/* The executor finds a scan's callbacks through a server.  This one gives nothing else. */
	Oid server_id = get_foreign_server_oid(OPEN_SERVER_NAME, true);
	ScanInfo *info = palloc0(sizeof(ScanInfo));
	CallInfo *call;

	if (form == READ_NONE || entry->funcordinality || !OidIsValid(server_id) ||
		!is_our_server(server_id))
		return false;
	if ((call = info->call = describe_call(root, rel)) == NULL)
		return false;

	/* At the top query level, a Param is the result of a subquery that runs only once. */
	call->varies = !bms_is_empty(rel->lateral_relids) ||
				   (root->parent_root != NULL &&
					(pull_paramids((Expr *) expr) != NULL || contain_subplans((Node *) expr)));

	call->settings = estimate_settings(root, expr, form);
	info->read = estimate_read_of_call(call->row_type, call->settings);

	rel->serverid = server_id;
	rel->fdwroutine = GetFdwRoutineByServerId(server_id);
	rel->consider_parallel = call->settings != NULL && may_run_in_workers(root, rel, call);
	scan_set_size(root, rel, info);
	call->rows = rel->rows;
	return true;
}

/* For a call that runs as a function, as in MERGE, whose join still needs its size.  0 if unknown. */
static double
estimate_function_rows(PlannerInfo *root, RangeTblEntry *entry)
{
	FuncExpr *expr = sole_call(entry);
	TupleDesc row_type = call_row_type(expr, linitial(entry->functions));
	Settings *settings = estimate_settings(root, expr, read_form_of(expr->funcid));

	return row_type != NULL && settings != NULL ? estimate_read_of_call(row_type, settings).records
												: 0;
}

/* To be called also loads this library, in time for the hook. */
Datum
csv_spark_fdw_read_support(PG_FUNCTION_ARGS)
{
	SupportRequestRows *request = (SupportRequestRows *) PG_GETARG_POINTER(0);
	RelOptInfo *rel;

	if (!IsA(request, SupportRequestRows) || request->root == NULL)
		PG_RETURN_POINTER(NULL);
	rel = rel_of_call(request->root, request->node);
	if (rel == NULL)
		PG_RETURN_POINTER(NULL);
	if (adopt_rel(request->root, rel))
		request->rows = rel->tuples;
	else
		request->rows =
			estimate_function_rows(request->root, request->root->simple_rte_array[rel->relid]);
	PG_RETURN_POINTER(request->rows > 0 ? request : NULL);
}

static bool
has_our_support(Oid function)
{
	Oid support = get_func_support(function);
	FmgrInfo info;

	if (!OidIsValid(support))
		return false;
	fmgr_info(support, &info);
	return info.fn_addr == csv_spark_fdw_read_support;
}

static void
replace_paths(PlannerInfo *root, RelOptInfo *rel, Index relid, RangeTblEntry *entry)
{
	FuncExpr *expr = sole_call(entry);
	bool is_ours = expr != NULL && !IS_DUMMY_REL(rel) && has_our_support(expr->funcid);
	CallInfo *call;

	if (is_ours && rel->fdwroutine != NULL)
	{
		/* The server has sized the rel once more, after its own fashion. */
		rel->rows = ((ScanInfo *) rel->fdw_private)->call->rows;
		rel->pathlist = NIL;
		scan_add_paths(root, rel, InvalidOid);
	}
	else if (is_ours && (call = describe_call(root, rel)) != NULL)
		rel->pathlist = list_make1(streamed_call_path(linitial(rel->pathlist), call));
	if (next_rel_pathlist != NULL)
		next_rel_pathlist(root, rel, relid, entry);
}

void
function_support_install(void)
{
	streamed_call_install();
	next_rel_pathlist = set_rel_pathlist_hook;
	set_rel_pathlist_hook = replace_paths;
}
