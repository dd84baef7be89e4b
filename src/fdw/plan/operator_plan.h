/*
 * operator_plan.h
 *		What the planner hands to the executor in the CustomScan node of an operator.
 */
#ifndef FDW_PLAN_OPERATOR_PLAN_H
#define FDW_PLAN_OPERATOR_PLAN_H

#include "nodes/parsenodes.h"
#include "nodes/plannodes.h"

#include "query/top_n.h"

typedef enum OperatorKind
{
	OPERATOR_GROUPING,
	OPERATOR_GROUP_LOOKUP, /* a grouping without keys, in a correlated subquery */
	OPERATOR_LOOKUP,
	OPERATOR_JOIN,
	OPERATOR_FIRST_ROWS,
	OPERATOR_WINDOW,
	OPERATOR_SORT
} OperatorKind;

#define OPERATOR_KIND_COUNT (OPERATOR_SORT + 1)

/* The names under which the nodes are registered, and that EXPLAIN shows. */
extern const char *const operator_names[OPERATOR_KIND_COUNT];

/* For fdw/operator/speculation.c */
#define GROUPING_IS_SPECULATIVE 0x01

/* The keys are the first columns of each input.  The operators' own headers say more. */
typedef struct OperatorPlan
{
	OperatorKind kind;
	List *operators;
	List *collations;
	double expected_rows; /* of the input; for a join, of its build side */
	double expected_keys;

	List *sets;    /* of a grouping */
	List *outputs; /* of a grouping or a window; of a join, what its build side is reduced to */
	WindowClause *window;
	int flags;    /* of a join, its JOIN_ flags; of a grouping, GROUPING_IS_SPECULATIVE */
	List *orders; /* SortGroupClauses: of a sort, and the one of first rows */
	int bound;    /* of first rows */

	/* These are on the operator's columns. */
	List *columns; /* what each stands for in the query */
	List *
		shown_keys; /* for EXPLAIN: keys and what is sorted by; a join's equalities; window functions */
	List *conditions; /* of a join; for a lookup, the outer sides of its keys */
	TopOrder top;
} OperatorPlan;

/* The qual is applied to the operator's rows.  Its inputs must have their target lists. */
extern CustomScan *operator_plan_pack(const OperatorPlan *plan, List *inputs, List *tlist,
									  List *qual);
extern OperatorPlan operator_plan_unpack(const CustomScan *node);

/* Each becomes a plain call, with its FILTER as one more argument.  It is only to be looked at. */
extern Node *window_functions_as_calls(Node *node);

/* Marks the grouping whose rows the plan gives, if it is ours.  False if it is not. */
extern bool make_grouping_speculative(Plan *plan);

extern bool is_operator_plan(const Plan *plan);

#endif
