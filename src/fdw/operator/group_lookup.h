/*
 * group_lookup.h
 *		Answers all runs of a correlated aggregate from one grouping.
 */
#ifndef FDW_OPERATOR_GROUP_LOOKUP_H
#define FDW_OPERATOR_GROUP_LOOKUP_H

#include "query/group/grouping.h"
#include "query/keyed_rows.h"

typedef struct GroupLookup GroupLookup;

/* input has the rows of the node's child.  The plan has no keys; what it expects is of all runs. */
extern GroupLookup *group_lookup_create(CustomScanState *node, Source *input,
										const GroupingPlan *plan, Workspace *workspace,
										ExprScope *scope);

/* Has the plan's outputs, in one row. */
extern Source *group_lookup_source(GroupLookup *lookup);

/* For EXPLAIN.  NULL unless it has made groups, and the user may know how many. */
extern const KeyedRows *group_lookup_groups(const GroupLookup *lookup);

extern void group_lookup_end(GroupLookup *lookup);

#endif
