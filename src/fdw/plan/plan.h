/*
 * plan.h
 *		What the planner hands to the executor in a ForeignScan node.
 */
#ifndef FDW_PLAN_PLAN_H
#define FDW_PLAN_PLAN_H

#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"

#include "query/top_n.h"

/* The Vars in all these expressions are the table's, with its attribute numbers. */
typedef struct ScanPlan
{
	Oid table_id;      /* InvalidOid for a call */
	Oid check_as_user; /* whose credentials to use; InvalidOid for the current user's */
	double estimated_files;
	double estimated_bytes;
	Bitmapset *needed;  /* columns, numbered from 0 */
	Bitmapset *outputs; /* those that a returned row must hold */

	/* The call that the scan stands for, as in CallInfo; NULL for a foreign table */
	FuncExpr *call;
	RangeTblFunction *call_columns;
	bool call_varies;

	List *conditions; /* to run in this order, before the node's own qual */
	bool vectorize;

	/* Conditions that may rule out whole files, should their columns come from the listing. */
	List *file_conditions;
	Bitmapset *varying; /* the positions of those that may change between rescans */

	TopOrder top;
} ScanPlan;

extern ForeignScan *scan_plan_create(PlannerInfo *root, RelOptInfo *rel, Oid table_id,
									 ForeignPath *path, List *tlist, List *clauses,
									 Plan *outer_plan);

extern ScanPlan scan_plan_unpack(const ForeignScan *node);

#endif
