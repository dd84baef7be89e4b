/*
 * sampled_conditions.c
 *		Tries on the sample those conditions whose selectivity the server could only guess.
 *
 * Its statistics are of columns.  It takes extract(year FROM day) = 2024 to hold for one row in 200,
 * with or without ANALYZE, and would then build a join's table from the larger side.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "errors/catch.h"
#include "errors/survivable.h"
#include "fdw/plan/sampled_conditions.h"
#include "layout/messages.h"
#include "query/correlation.h"
#include "query/expression.h"

/* Fewer matches than this show only that a condition is rarely true. */
#define TELLING_MATCHES 2

typedef struct Trial
{
	RestrictInfo *restriction;
	Expr *condition;
	Bitmapset *columns;
	const TableStatistics *statistics;
	int matches;
} Trial;

/* Can the server judge it, as it can a comparison of a column with constants? */
static bool
suits_statistics(Expr *condition)
{
	Oid operator_id;
	List *operands;

	/*
	 * The server makes up an IS NOT NULL for the argument of each min and max, and trying that would
	 * compute it for the whole sample.  Its guess, nearly all rows, is seldom far off.
	 */
	if (IsA(condition, NullTest))
		return ((NullTest *) condition)->nulltesttype == IS_NOT_NULL ||
			   is_plain_column(((NullTest *) condition)->arg);
	if (IsA(condition, OpExpr))
	{
		operator_id = ((OpExpr *) condition)->opno;
		operands = ((OpExpr *) condition)->args;
	}
	else if (IsA(condition, ScalarArrayOpExpr))
	{
		operator_id = ((ScalarArrayOpExpr *) condition)->opno;
		operands = ((ScalarArrayOpExpr *) condition)->args;
	}
	else
		return is_plain_column(condition);

	switch (get_oprrest(operator_id))
	{
		case F_EQSEL:
		case F_NEQSEL:
		case F_SCALARLTSEL:
		case F_SCALARLESEL:
		case F_SCALARGTSEL:
		case F_SCALARGESEL:
			return (is_plain_column(linitial(operands)) && !contain_var_clause(llast(operands))) ||
				   (is_plain_column(llast(operands)) && !contain_var_clause(linitial(operands)));
		default:
			return false;
	}
}

static bool
has_param(Node *node, void *context)
{
	return node != NULL && (IsA(node, Param) || expression_tree_walker(node, has_param, context));
}

/* EXPLAIN would show what a condition found, even among rows that a view or a policy hides. */
static bool
may_see_columns(Oid table_id, const Bitmapset *columns)
{
	for (int column = -1; (column = bms_next_member(columns, column)) >= 0;)
	{
		if (!may_see_column(table_id, column, GetUserId()))
			return false;
	}
	return true;
}

List *
conditions_to_try(const RelOptInfo *rel, Oid table_id)
{
	List *trials = NIL;
	ListCell *cell;

	foreach (cell, rel->baserestrictinfo)
	{
		RestrictInfo *restriction = lfirst(cell);
		Node *condition = (Node *) restriction->clause;
		Trial *trial;

		if (restriction->norm_selec >= 0 || restriction->pseudoconstant ||
			suits_statistics(restriction->clause) ||
			!vector_expr_is_supported(restriction->clause) ||
			expression_may_hold_resources(condition))
			continue;
		if (has_param(condition, NULL) || !may_see_columns(table_id, columns_of(condition)))
			continue;
		trial = palloc(sizeof(Trial));
		*trial = (Trial){restriction, (Expr *) condition, columns_of(condition)};
		trials = lappend(trials, trial);
	}
	return trials;
}

static void
count_matches(void *arg)
{
	Trial *trial = arg;
	const TableStatistics *statistics = trial->statistics;
	TupleDesc desc = CreateTemplateTupleDesc(statistics->column_count);
	ExprContext *context = CreateStandaloneExprContext();
	TupleTableSlot *slot;
	ExprState *program;
	ListCell *cell;

	for (int column = 0; column < desc->natts; column++)
		TupleDescInitEntry(desc, (AttrNumber) (column + 1), NULL, INT4OID, -1, 0);
	foreach (cell, pull_var_clause((Node *) trial->condition, 0))
		TupleDescInitEntry(desc, lfirst_node(Var, cell)->varattno, NULL, exprType(lfirst(cell)), -1,
						   0);
	slot = context->ecxt_scantuple =
		ExecStoreAllNullTuple(MakeSingleTupleTableSlot(desc, &TTSOpsVirtual));
	fix_opfuncids((Node *) trial->condition);
	program = ExecInitQual(list_make1(trial->condition), NULL);
	for (int row = 0; row < statistics->row_count; row++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int column = -1; (column = bms_next_member(trial->columns, column)) >= 0;)
		{
			slot->tts_values[column] = statistics->rows[column].values[row];
			slot->tts_isnull[column] = statistics->rows[column].nulls[row];
		}
		trial->matches += ExecQualAndReset(program, context);
	}
	FreeExprContext(context, true);
}

static bool
has_columns_of(const TableStatistics *statistics, const Trial *trial)
{
	for (int column = -1; (column = bms_next_member(trial->columns, column)) >= 0;)
	{
		if (statistics->rows[column].values == NULL)
			return false;
	}
	return true;
}

void
try_conditions(PlannerInfo *root, List *trials, const TableStatistics *statistics)
{
	double rows = statistics->row_count;
	List *rare = NIL;
	ListCell *cell;

	foreach (cell, trials)
	{
		Trial *trial = lfirst(cell);

		/* One that fails may be guarded by another, and is left to the server's guess. */
		trial->statistics = statistics;
		if (!has_columns_of(statistics, trial) || catch_error(count_matches, trial) != NULL)
			continue;
		if (trial->matches >= TELLING_MATCHES)
			trial->restriction->norm_selec = trial->matches / rows;
		else if (statistics->is_spread)
			rare = lappend(rare, trial->restriction);
	}

	/* The server's estimators may run user code, after which the rows could be gone. */
	foreach (cell, rare)
		lfirst_node(RestrictInfo, cell)->norm_selec =
			Min(clause_selectivity(root, lfirst(cell), 0, JOIN_INNER, NULL), 1 / rows);
}
