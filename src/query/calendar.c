/*
 * calendar.c
 *		Finds the functions of a timestamp that depend only on its date.
 *
 * Timestamps seldom repeat and dates do.  So with the date as its input, which a kernel computes,
 * date_trunc('month', t) or extract(year FROM t) is called once for each day instead of each row.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

#include "query/calendar.h"

static const char *const date_units[] = {"day",   "dow",     "doy",     "isodow", "week",
										 "month", "quarter", "isoyear", "year"};

static bool
is_date_unit(Node *node)
{
	char *unit;

	if (!IsA(node, Const) || ((Const *) node)->constisnull)
		return false;
	unit = TextDatumGetCString(((Const *) node)->constvalue);
	for (size_t i = 0; i < lengthof(date_units); i++)
		if (pg_strcasecmp(unit, date_units[i]) == 0)
			return true;
	return false;
}

static Node *
make_cast(Oid function, Oid type, Node *argument)
{
	return (Node *) makeFuncExpr(function, type, list_make1(argument), InvalidOid, InvalidOid,
								 COERCE_EXPLICIT_CAST);
}

static void
pass_only_the_date(FuncExpr *call, Oid type, Oid to_date, Oid from_date)
{
	if (is_date_unit(linitial(call->args)) && IsA(lsecond(call->args), Var))
		lsecond(call->args) =
			make_cast(from_date, type, make_cast(to_date, DATEOID, lsecond(call->args)));
}

static Node *
prefer_dates(Node *node, void *context)
{
	node = expression_tree_mutator(node, prefer_dates, context);
	if (node == NULL || !IsA(node, FuncExpr))
		return node;

	switch (((FuncExpr *) node)->funcid)
	{
		case F_DATE_TRUNC_TEXT_TIMESTAMP:
		case F_DATE_PART_TEXT_TIMESTAMP:
		case F_EXTRACT_TEXT_TIMESTAMP:
			pass_only_the_date((FuncExpr *) node, TIMESTAMPOID, F_DATE_TIMESTAMP, F_TIMESTAMP_DATE);
			break;
		case F_DATE_TRUNC_TEXT_TIMESTAMPTZ:
		case F_DATE_PART_TEXT_TIMESTAMPTZ:
		case F_EXTRACT_TEXT_TIMESTAMPTZ:
			pass_only_the_date((FuncExpr *) node, TIMESTAMPTZOID, F_DATE_TIMESTAMPTZ,
							   F_TIMESTAMPTZ_DATE);
			break;
		default:
			break;
	}
	return node;
}

Expr *
calendar_prefer_dates(Expr *expr)
{
	return (Expr *) prefer_dates((Node *) expr, NULL);
}

bool
calendar_is_date_of_column(Node *node)
{
	FuncExpr *call = (FuncExpr *) node;

	return IsA(node, FuncExpr) &&
		   (call->funcid == F_DATE_TIMESTAMP || call->funcid == F_DATE_TIMESTAMPTZ) &&
		   IsA(linitial(call->args), Var);
}
