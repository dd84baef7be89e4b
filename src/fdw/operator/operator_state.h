/*
 * operator_state.h
 *		The executor's state of an operator's node.
 */
#ifndef FDW_OPERATOR_OPERATOR_STATE_H
#define FDW_OPERATOR_OPERATOR_STATE_H

#include "fdw/operator/group_lookup.h"
#include "fdw/plan/operator_plan.h"
#include "fdw/row_output.h"
#include "query/records/workspace.h"

typedef struct OperatorState
{
	CustomScanState node;
	OperatorPlan plan;
	ExprScope scope;
	Workspace *workspace;
	List *inputs;      /* Sources, one for each of the node's children */
	Source *batches;   /* has the operator's columns; NULL if the plan is only explained */
	bool has_row_qual; /* the node's qual cannot run on vectors, and is left to ExecQual */
	RowOutput output;
	GroupLookup *lookup; /* NULL for any other operator */
	KeyedRows *kept;     /* of a lookup of rows, or a grouping that may be replayed; else NULL */
} OperatorState;

#endif
