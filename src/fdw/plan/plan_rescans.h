/*
 * plan_rescans.h
 *		Which scans will be run many times, and what keeps a plan from reading files for each.
 */
#ifndef FDW_PLAN_PLAN_RESCANS_H
#define FDW_PLAN_PLAN_RESCANS_H

#include "nodes/pathnodes.h"

/* In units of cpu_tuple_cost. */
#define LOOKUP_START_COST 15

/* Is this query level in a correlated or LATERAL subquery, or in the recursive term of a WITH? */
extern bool level_is_repeated(const PlannerInfo *root);

/* ParamPathInfos: the sets of other rels by whose values the rel's rows could be looked up. */
extern List *lookup_parameterizations(PlannerInfo *root, RelOptInfo *rel);

/* What it costs to get so many rows from those that a scan has kept.  params may be NULL. */
extern Cost lookup_cost(PlannerInfo *root, RelOptInfo *rel, ParamPathInfo *params, double rows);

/*
 * If the rel is a repeated scan that depends on the outer row by equalities alone, about how many
 * values their inner sides have.  Otherwise 0.
 */
extern double count_lookup_groups(PlannerInfo *root, RelOptInfo *rel);

/*
 * The plans for vector_expr_is_supported_with.  None where the query may end early: a subquery that
 * is run for a whole batch might fail for a row that is never asked for.
 */
extern List *subplans_for_batches(const PlannerInfo *root);

extern void plan_rescans_install(void);

#endif
