/*
 * operator_path.h
 *		What the paths of all operators have in common.
 */
#ifndef FDW_PLAN_OPERATOR_PATH_H
#define FDW_PLAN_OPERATOR_PATH_H

#include "nodes/pathnodes.h"

#include "fdw/plan/operator_plan.h"

typedef struct OperatorPath OperatorPath;

/* Makes the node of a path that has been chosen.  Few are, so the work is left until then. */
typedef CustomScan *(*OperatorPlanner)(PlannerInfo *root, const OperatorPath *path, List *inputs,
									   List *tlist);

struct OperatorPath
{
	CustomPath custom;
	OperatorPlanner planner;
	const void *details; /* the planner's own */
	TopOrder top;
};

/* The work of one process, beyond that of its inputs. */
typedef struct OperatorCost
{
	Cost startup; /* with all of the inputs that it needs before its first row */
	Cost run;     /* with the rest of them */
	double rows;  /* of all processes together */
} OperatorCost;

/* The details of an operator whose one input is to compute expressions for it. */
typedef struct OperatorChoice
{
	OperatorPlan plan;
	List *inputs;
	List *qual; /* on the operator's rows */
} OperatorChoice;

/* Do any of the rel's rows come from our files, through whatever subqueries and parents? */
extern bool rel_reads_files(PlannerInfo *root, const RelOptInfo *rel);
extern bool query_reads_files(PlannerInfo *root);

/* The query of a base rel that is a subquery or a WITH query, once that is planned; else NULL. */
extern PlannerInfo *root_within(PlannerInfo *root, const RelOptInfo *rel);

/* By the setting, and by what the query level's columns are. */
extern bool operators_are_allowed(PlannerInfo *root);

/*
 * The planner finds an operator's columns in a target list by their looks.  That fails for a key of
 * grouping sets that is a constant or looks like another, since a set may have made it NULL.
 */
extern bool sets_have_ambiguous_keys(PlannerInfo *root);

/* What an operator pays for all of an input's rows, which it may take as vectors. */
extern Cost cost_as_input(const Path *input);

/* What it costs to do so many simple things to so many rows on vectors. */
extern Cost vector_cost(double steps, double rows);

/* If the first input is partial, so is the path; and parallel-aware, if the last is too. */
extern OperatorPath *operator_path_create(PlannerInfo *root, RelOptInfo *rel, PathTarget *target,
										  List *inputs, OperatorCost cost, TopOrder top,
										  OperatorPlanner planner, const void *details);

/* NULL if the rel has none. */
static inline Path *
cheapest_partial_path(const RelOptInfo *rel)
{
	return rel->partial_pathlist != NIL ? linitial(rel->partial_pathlist) : NULL;
}

/* Into how many shares the processes of a scan's or a join's path divide its work. */
extern double path_divisor(const Path *path);

/* The planner for details that are an OperatorPlan, whose columns are those of its one input. */
extern CustomScan *plan_passing_columns(PlannerInfo *root, const OperatorPath *path, List *inputs,
										List *tlist);

/* The planner for an OperatorChoice. */
extern CustomScan *plan_of_choice(PlannerInfo *root, const OperatorPath *path, List *inputs,
								  List *tlist);

/* Of the first that is equal to it; -1 if there is none. */
extern int place_in(List *expressions, const void *expr);

/* The input, made to give these expressions. */
extern Plan *input_with_columns(PlannerInfo *root, Plan *input, List *expressions);

#endif
