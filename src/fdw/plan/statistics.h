/*
 * statistics.h
 *		Gives the planner the statistics that it lacks of our tables, and of subqueries over them.
 */
#ifndef FDW_PLAN_STATISTICS_H
#define FDW_PLAN_STATISTICS_H

#include "nodes/pathnodes.h"

#include "fdw/plan/scan_info.h"

/*
 * If the plan depends on it, samples the needed columns of the table, and corrects the estimate and
 * the rel's widths.  The server's estimators find the rest through hooks, from then on.
 */
extern void statistics_gather(PlannerInfo *root, RelOptInfo *rel, ScanInfo *info);

extern void statistics_install(void);

#endif
