/*
 * function_scan.c
 *		Describes a call in FROM for a scan that takes the place of the server's own.
 *
 * The plan of such a scan has no relation, and so names its columns in a target list.  They stand
 * there in order, so that a Var has the same number before and after it is made to refer to that.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"

#include "fdw/call_scan.h"
#include "fdw/plan/function_scan.h"

FuncExpr *
sole_call(const RangeTblEntry *entry)
{
	Node *expr;

	if (entry->rtekind != RTE_FUNCTION || list_length(entry->functions) != 1)
		return NULL;
	expr = linitial_node(RangeTblFunction, entry->functions)->funcexpr;
	return IsA(expr, FuncExpr) ? (FuncExpr *) expr : NULL;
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

static void
describe_columns(CallInfo *call, int varno)
{
	RangeTblFunction *columns = call->columns = makeNode(RangeTblFunction);

	for (int i = 0; i < call->row_type->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(call->row_type, i);

		columns->funccolnames =
			lappend(columns->funccolnames, makeString(pstrdup(NameStr(column->attname))));
		columns->funccoltypes = lappend_oid(columns->funccoltypes, column->atttypid);
		columns->funccoltypmods = lappend_int(columns->funccoltypmods, column->atttypmod);
		columns->funccolcollations = lappend_oid(columns->funccolcollations, column->attcollation);
		if (column->attisdropped)
			add_scan_column(call, makeNullConst(INT4OID, -1, InvalidOid));
		else
			add_scan_column(call, makeVar(varno, column->attnum, column->atttypid,
										  column->atttypmod, column->attcollation, 0));
	}
}

CallInfo *
describe_call(PlannerInfo *root, RelOptInfo *rel)
{
	RangeTblEntry *entry = root->simple_rte_array[rel->relid];
	CallInfo *call = palloc0(sizeof(CallInfo));
	int varno = (int) rel->relid;
	bool uses_whole_row = false;
	TupleDesc row_type;
	ListCell *cell;

	/* To recheck a concurrently updated row, the server must put a row back into each scan. */
	if (root->rowMarks != NIL)
		return NULL;

	/* The row type may have changed since the query was parsed, which the server will report. */
	call->expr = sole_call(entry);
	row_type = call->row_type = call_row_type(call->expr, linitial(entry->functions));
	if (row_type == NULL || row_type->natts + entry->funcordinality != rel->max_attr)
		return NULL;
	foreach (cell, used_vars(rel))
	{
		Var *var = lfirst(cell);

		if (var->varattno == InvalidAttrNumber)
			uses_whole_row = true;
		else if (var->varattno <= row_type->natts &&
				 var->vartype != TupleDescAttr(row_type, var->varattno - 1)->atttypid)
			return NULL;
	}

	/* Such a row is of a type that only the server's own scan makes. */
	if (uses_whole_row && entry->funcordinality)
		return NULL;

	describe_columns(call, varno);
	if (entry->funcordinality)
		add_scan_column(call, makeVar(varno, rel->max_attr, INT8OID, -1, InvalidOid, 0));
	if (uses_whole_row)
		add_scan_column(call, makeWholeRowVar(entry, varno, 0, false));
	if (row_type->tdtypeid != RECORDOID)
		root->glob->relationOids =
			lappend_oid(root->glob->relationOids, get_typ_typrelid(row_type->tdtypeid));
	return call;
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
