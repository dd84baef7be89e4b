/*
 * row_kernel.h
 *		Answers EXISTS, or a subquery for one row's value, for a batch of outer rows at once.
 */
#ifndef FDW_OPERATOR_ROW_KERNEL_H
#define FDW_OPERATOR_ROW_KERNEL_H

#include "query/subquery_kernel.h"

/* The node's columns are those that its child gives.  NULL if the call has no vector form. */
extern SubqueryKernel *row_kernel_create(CustomScanState *node, const SubPlan *call,
										 ExprScope *scope);

#endif
