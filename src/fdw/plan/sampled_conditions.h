/*
 * sampled_conditions.h
 *		Tries on the sample those conditions whose selectivity the server could only guess.
 */
#ifndef FDW_PLAN_SAMPLED_CONDITIONS_H
#define FDW_PLAN_SAMPLED_CONDITIONS_H

#include "nodes/pathnodes.h"

#include "fdw/plan/table_statistics.h"

/* Which of the table's conditions are worth it, and safe to try.  table_id may be InvalidOid. */
extern List *conditions_to_try(const RelOptInfo *rel, Oid table_id);

/* Leaves what it finds where the server keeps each condition's selectivity.  Raises no error of theirs. */
extern void try_conditions(PlannerInfo *root, List *trials, const TableStatistics *statistics);

#endif
