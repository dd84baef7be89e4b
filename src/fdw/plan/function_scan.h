/*
 * function_scan.h
 *		Plans a call of csv_spark_read or csv_spark_parse in FROM as a foreign scan.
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
	const Settings *settings;  /* as they will probably be; NULL if they are not known */
	RangeTblFunction *columns; /* only the lists of columns; a dropped one has no type */
	List *scan_tlist;          /* the columns in order, then the whole row if that is used */
	bool varies;               /* the arguments may change between rescans */
	double rows;
} CallInfo;

extern void function_scan_install(void);

/* What to offer the server in place of a ForeignPath of a call's rel. */
extern Path *function_scan_wrap_path(PlannerInfo *root, Path *scan);

#endif
