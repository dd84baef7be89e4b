/*
 * function_scan.c
 *		Plans a call of csv_spark_read or csv_spark_parse in FROM as a foreign scan.
 *
 * The server runs a function in FROM to its end, and hands it no conditions.  So when it asks the
 * function's support function for a row count, the rel is made one of this wrapper's, and a hook
 * then replaces its paths.  From there on, all that is done for a foreign table is done for it.
 * The plan is a ForeignScan without a relation, whose fdw_scan_tlist has the columns in order.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "catalog/pg_type_d.h"
#include "foreign/fdwapi.h"
#include "foreign/foreign.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/supportnodes.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"

#include "fdw/call_scan.h"
#include "fdw/plan/function_scan.h"
#include "fdw/plan/parallel_safety.h"
#include "fdw/plan/planner.h"
#include "inspect/read_function.h"
#include "options/call.h"
#include "scan/table_access.h"

PG_FUNCTION_INFO_V1(csv_spark_fdw_read_support);

static set_rel_pathlist_hook_type next_rel_pathlist = NULL;

/* The rel that is this call and nothing more, if it is still to be sized. */
static RelOptInfo *
rel_of_call(PlannerInfo *root, Node *call)
{
	for (int i = 1; i < root->simple_rel_array_size; i++)
	{
		RangeTblEntry *entry = root->simple_rte_array[i];
		RelOptInfo *rel = root->simple_rel_array[i];

		if (rel != NULL && rel->fdwroutine == NULL && entry->rtekind == RTE_FUNCTION &&
			!entry->funcordinality && list_length(entry->functions) == 1 &&
			linitial_node(RangeTblFunction, entry->functions)->funcexpr == call)
			return rel;
	}
	return NULL;
}

/* The Vars that the query has of the rel, in its conditions and above it. */
static List *
used_vars(RelOptInfo *rel)
{
	List *conditions =
		extract_actual_clauses(list_concat_copy(rel->baserestrictinfo, rel->joininfo), false);
	List *vars = NIL;
	ListCell *cell;

	foreach (cell, pull_var_clause((Node *) list_make2(rel->reltarget->exprs, conditions),
								   PVC_RECURSE_PLACEHOLDERS))
	{
		if (lfirst_node(Var, cell)->varno == (int) rel->relid)
			vars = lappend(vars, lfirst(cell));
	}
	return vars;
}

static void
add_scan_column(CallInfo *call, void *expr)
{
	AttrNumber number = (AttrNumber) (list_length(call->scan_tlist) + 1);

	call->scan_tlist = lappend(call->scan_tlist, makeTargetEntry(expr, number, NULL, false));
}

/* False if the row type has changed since the query was parsed, which the server will report. */
static bool
describe_columns(CallInfo *call, RelOptInfo *rel, RangeTblEntry *entry)
{
	TupleDesc row_type = call->row_type;
	RangeTblFunction *columns = call->columns = makeNode(RangeTblFunction);
	bool uses_whole_row = false;
	ListCell *cell;

	if (row_type->natts != rel->max_attr)
		return false;
	foreach (cell, used_vars(rel))
	{
		Var *var = lfirst(cell);

		if (var->varattno == InvalidAttrNumber)
			uses_whole_row = true;
		else if (var->vartype != TupleDescAttr(row_type, var->varattno - 1)->atttypid)
			return false;
	}

	for (int i = 0; i < row_type->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(row_type, i);

		columns->funccolnames =
			lappend(columns->funccolnames, makeString(pstrdup(NameStr(column->attname))));
		columns->funccoltypes = lappend_oid(columns->funccoltypes, column->atttypid);
		columns->funccoltypmods = lappend_int(columns->funccoltypmods, column->atttypmod);
		columns->funccolcollations = lappend_oid(columns->funccolcollations, column->attcollation);
		if (column->attisdropped)
			add_scan_column(call, makeNullConst(INT4OID, -1, InvalidOid));
		else
			add_scan_column(call, makeVar((int) rel->relid, column->attnum, column->atttypid,
										  column->atttypmod, column->attcollation, 0));
	}
	if (uses_whole_row)
		add_scan_column(call, makeWholeRowVar(entry, (int) rel->relid, 0, false));
	return true;
}

/* The arguments as they will probably be, or NULL if one is not known before the query runs. */
static NullableDatum *
estimate_arguments(PlannerInfo *root, FuncExpr *expr)
{
	NullableDatum *arguments = palloc(list_length(expr->args) * sizeof(NullableDatum));
	ListCell *cell;

	foreach (cell, expr->args)
	{
		Const *value = (Const *) estimate_expression_value(root, lfirst(cell));

		if (!IsA(value, Const))
			return NULL;
		arguments[foreach_current_index(cell)] =
			(NullableDatum){value->constvalue, value->constisnull};
	}
	return arguments;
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

/* Returns false, and leaves the rel as it is, where the function has to run as any other. */
static bool
adopt_rel(PlannerInfo *root, RelOptInfo *rel)
{
	RangeTblEntry *entry = root->simple_rte_array[rel->relid];
	RangeTblFunction *function = linitial(entry->functions);
	FuncExpr *expr = castNode(FuncExpr, function->funcexpr);
	ReadForm form = read_form_of(expr->funcid);

	/* The executor finds a scan's callbacks through a server.  This one gives nothing else. */
	Oid server_id = get_foreign_server_oid(OPEN_SERVER_NAME, true);
	ScanInfo *info = palloc0(sizeof(ScanInfo));
	CallInfo *call = info->call = palloc0(sizeof(CallInfo));
	NullableDatum *arguments;
	TupleDesc row_type;

	/* To recheck a concurrently updated row, the server must put a row back into each scan. */
	if (root->rowMarks != NIL || form == READ_NONE || !OidIsValid(server_id) ||
		!is_our_server(server_id))
		return false;
	row_type = call->row_type = call_row_type(expr, function);
	if (row_type == NULL || !describe_columns(call, rel, entry))
		return false;
	if (row_type->tdtypeid != RECORDOID)
		root->glob->relationOids =
			lappend_oid(root->glob->relationOids, get_typ_typrelid(row_type->tdtypeid));

	/* At the top query level, a Param is the result of a subquery that runs only once. */
	call->expr = expr;
	call->varies = !bms_is_empty(rel->lateral_relids) ||
				   (root->parent_root != NULL &&
					(pull_paramids((Expr *) expr) != NULL || contain_subplans((Node *) expr)));

	arguments = form != READ_CONTENT_ARGUMENT ? estimate_arguments(root, expr) : NULL;
	if (arguments != NULL)
		call->settings = read_settings(form, arguments);
	info->read = estimate_read_of_call(row_type, call->settings);

	rel->serverid = server_id;
	rel->fdwroutine = GetFdwRoutineByServerId(server_id);
	rel->consider_parallel = call->settings != NULL && may_run_in_workers(root, rel, call);
	scan_set_size(root, rel, info);
	call->rows = rel->rows;

	/* In an aggregating scan, the server would not see which Params a subquery depends on. */
	info->decides_rows &= !contain_subplans((Node *) expr);
	return true;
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
	if (rel == NULL || !adopt_rel(request->root, rel))
		PG_RETURN_POINTER(NULL);
	request->rows = rel->tuples;
	PG_RETURN_POINTER(request);
}

/*
 * The server insists that a ForeignPath's rel is a table or has no range table entry, and that a
 * rel's paths have it for their parent.  So the scan gets a stand-in of the second kind, under a
 * projection that has nothing to do and leaves no node in the plan.
 */
Path *
function_scan_wrap_path(PlannerInfo *root, Path *scan)
{
	RelOptInfo *rel = scan->parent;
	ProjectionPath *wrapper = create_projection_path(root, rel, scan, rel->reltarget);

	wrapper->path.param_info = scan->param_info;
	scan->parent = memcpy(palloc(sizeof(RelOptInfo)), rel, sizeof(RelOptInfo));
	scan->parent->relid = 0;
	scan->parent->rtekind = RTE_JOIN;
	return &wrapper->path;
}

static void
replace_paths(PlannerInfo *root, RelOptInfo *rel, Index relid, RangeTblEntry *entry)
{
	if (entry->rtekind == RTE_FUNCTION && rel->fdwroutine != NULL &&
		rel->fdwroutine->GetForeignPaths == scan_add_paths)
	{
		/* The server has sized the rel once more, after its own fashion. */
		rel->rows = ((ScanInfo *) rel->fdw_private)->call->rows;
		rel->pathlist = NIL;
		scan_add_paths(root, rel, InvalidOid);
	}
	if (next_rel_pathlist != NULL)
		next_rel_pathlist(root, rel, relid, entry);
}

void
function_scan_install(void)
{
	next_rel_pathlist = set_rel_pathlist_hook;
	set_rel_pathlist_hook = replace_paths;
}
