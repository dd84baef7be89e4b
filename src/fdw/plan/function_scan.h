/*
 * function_scan.h
 *		Describes a call in FROM for a scan that takes the place of the server's own.
 */
#ifndef FDW_PLAN_FUNCTION_SCAN_H
#define FDW_PLAN_FUNCTION_SCAN_H

#include "access/tupdesc.h"
#include "nodes/pathnodes.h"

#include "options/settings.h"

/* What the planner knows of a call that it scans. */
typedef struct CallInfo
{
	FuncExpr *expr;
	TupleDesc row_type;
	RangeTblFunction *columns; /* only the lists of columns; a dropped one has no type */
	List *scan_tlist;          /* the columns in order, then the ordinality or the whole row */

	/* For a foreign scan alone */
	const Settings *settings; /* as they will probably be; NULL if they are not known */
	bool varies;              /* the arguments may change between rescans */
	double rows;
} CallInfo;

/* NULL unless the entry is one call of a function. */
extern FuncExpr *sole_call(const RangeTblEntry *entry);

/* For the rel of such an entry.  NULL where the server's own scan has to run it. */
extern CallInfo *describe_call(PlannerInfo *root, RelOptInfo *rel);

/* What to offer the server in place of a ForeignPath of a call's rel. */
extern Path *function_scan_wrap_path(PlannerInfo *root, Path *scan);

#endif
