/*
 * date_formats.c
 *		Finds the calls of to_char that show only a timestamp's date.
 *
 * Timestamps seldom repeat and dates do.  So with the start of the day as its input, which a kernel
 * computes, to_char(t, 'YYYY-MM') is called once for each day instead of each row.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

#include "query/date_formats.h"

/* Each comes before those that it starts with.  No run of them spells a field of the time. */
static const char *const date_pieces[] = {
	"YYYY", "YY",    "IYYY",  "IW",  "WW", "Q",  "MM",      "Month", "MONTH",
	"Mon",  "MON",   "DD",    "Day", "Dy", "DY", "FMMonth", "FMDay", "FMMM",
	"FMDD", "\"Q\"", "\"W\"", "-",   "/",  ".",  ",",       " "};

static bool
shows_only_dates(Node *format)
{
	const char *rest;

	if (!IsA(format, Const) || ((Const *) format)->constisnull)
		return false;
	rest = TextDatumGetCString(((Const *) format)->constvalue);
	while (*rest != '\0')
	{
		size_t i = 0;

		while (strncmp(rest, date_pieces[i], strlen(date_pieces[i])) != 0)
			if (++i == lengthof(date_pieces))
				return false;
		rest += strlen(date_pieces[i]);
	}
	return true;
}

static Node *
make_cast(Oid function, Oid type, Node *argument)
{
	return (Node *) makeFuncExpr(function, type, list_make1(argument), InvalidOid, InvalidOid,
								 COERCE_EXPLICIT_CAST);
}

static Node *
drop_times(Node *node, void *context)
{
	FuncExpr *call = (FuncExpr *) expression_tree_mutator(node, drop_times, context);
	Oid to_date;

	if (call == NULL || !IsA(call, FuncExpr) ||
		(call->funcid != F_TO_CHAR_TIMESTAMP_TEXT && call->funcid != F_TO_CHAR_TIMESTAMPTZ_TEXT) ||
		!shows_only_dates(lsecond(call->args)))
		return (Node *) call;

	/* By way of the local date, since a zone's day need not start at midnight. */
	to_date = call->funcid == F_TO_CHAR_TIMESTAMP_TEXT ? F_DATE_TIMESTAMP : F_DATE_TIMESTAMPTZ;
	linitial(call->args) = make_cast(F_TIMESTAMP_DATE, TIMESTAMPOID,
									 make_cast(to_date, DATEOID, linitial(call->args)));
	call->funcid = F_TO_CHAR_TIMESTAMP_TEXT;
	return (Node *) call;
}

Expr *
date_formats_drop_times(Expr *expr)
{
	return (Expr *) drop_times((Node *) expr, NULL);
}
