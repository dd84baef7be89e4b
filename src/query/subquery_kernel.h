/*
 * subquery_kernel.h
 *		How a subquery is answered for a batch of outer rows at once.
 */
#ifndef QUERY_SUBQUERY_KERNEL_H
#define QUERY_SUBQUERY_KERNEL_H

#include "query/batch.h"

/* The CustomScans that can, as a subquery's topmost node.  Nothing in them is volatile. */
#define GROUP_LOOKUP_NAME "Vector Group Lookup"
#define ROW_LOOKUP_NAME "Vector Row Lookup"

typedef struct SubqueryKernel SubqueryKernel;

struct SubqueryKernel
{
	/* The batch has the call's arguments.  NULL if the executor must run it for these rows. */
	const ValueVector *(*run)(SubqueryKernel *kernel, const Batch *arguments,
							  const Selection *rows);
};

/* How the state of such a node starts. */
typedef struct KernelMakerState
{
	CustomScanState node;

	/* NULL if the call has no vector form. */
	SubqueryKernel *(*make_kernel)(CustomScanState *node, const SubPlan *call, ExprScope *scope);
} KernelMakerState;

#endif
