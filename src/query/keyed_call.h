/*
 * keyed_call.h
 *		The expressions of a correlated subquery, restated for a batch of outer rows.
 */
#ifndef QUERY_KEYED_CALL_H
#define QUERY_KEYED_CALL_H

#include "query/expression.h"

typedef struct KeyedCall
{
	Batch batch;         /* has the columns of the subquery's node, and then the call's arguments */
	ValueVector **found; /* the first of those, for the caller to fill */
	VectorExpr *result;  /* the node's first output, on that batch; NULL if it has none */

	int found_count;
	List *params; /* the ids of the arguments */
	List *keys;   /* VectorExprs */
	const ValueVector **key_values;
} KeyedCall;

/* types are those of the node's columns.  NULL if the call has no vector form. */
extern KeyedCall *keyed_call_create(const SubPlan *subplan, const Plan *node, List *types,
									List *correlations, ExprScope *scope);

/* Takes the arguments into the batch, and returns the outer sides of the correlations. */
extern const ValueVector *const *keyed_call_keys(KeyedCall *call, const Batch *arguments,
												 const Selection *rows);

#endif
