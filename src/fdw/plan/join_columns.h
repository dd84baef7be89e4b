/*
 * join_columns.h
 *		Makes the node of a join that has been chosen: which columns each side gives, and in what order.
 */
#ifndef FDW_PLAN_JOIN_COLUMNS_H
#define FDW_PLAN_JOIN_COLUMNS_H

#include "fdw/plan/operator_path.h"

/* A join's clauses, as RestrictInfos in the order in which they are to run. */
typedef struct JoinClauses
{
	List *equalities; /* between the two sides, by hashable operators */
	bool is_not_in;   /* the one equality need only be not false, in an anti join */
	List *conditions; /* the others that decide who is a partner; all run on vectors */
	List *filters;    /* on the join's rows */

	/* Of a semi or anti join by one order alone: the right side's operand, and its extreme, which decides. */
	Expr *compared;
	Aggref *extreme;
} JoinClauses;

/* The details of a join's path, whose inputs are the probe side and the build side. */
typedef struct JoinChoice
{
	JoinClauses clauses;
	int flags;
	List *outputs;     /* the Vars and PlaceHolderVars that are needed above */
	List *provided[2]; /* by input, those that it has */
	Relids probe_relids;
	Var *failure; /* of a left join that stands for a subquery, the column that says so */
	double build_rows;
} JoinChoice;

/* The one of these that stands for the same column as the Var or PlaceHolderVar; or NULL. */
extern Node *find_same_column(List *columns, const Node *column);

extern CustomScan *plan_join(PlannerInfo *root, const OperatorPath *path, List *inputs,
							 List *tlist);

#endif
