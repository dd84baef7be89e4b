/*
 * range_index.h
 *		Narrows a join's candidates by two conditions that bound the build side from both ends.
 */
#ifndef QUERY_JOIN_RANGE_INDEX_H
#define QUERY_JOIN_RANGE_INDEX_H

#include "query/join/join_table.h"

typedef struct RangeBounds RangeBounds;

/* If the condition can be a bound, the operand that it wants to be the lesser: 0 or 1.  Otherwise -1. */
extern int lesser_operand_of(Expr *condition);

/* The conditions are over the probe side's columns, and then the build side's.  NULL without two bounds. */
extern RangeBounds *range_bounds_create(List *conditions, int probe_width,
										const RecordLayout *build_layout, ExprScope *scope);

/* If the table's chains are long, reorders its entries and sets its ranges, in the current context. */
extern void range_index_build(RangeBounds *bounds, JoinTable *table);

/*
 * For a table with ranges.  Sets the first and last entry that may be a partner of each of these rows of
 * the probe's batch; the conditions must still be tested.  Where there is none, the last is the lesser.
 */
extern void range_index_search(RangeBounds *bounds, const JoinTable *table, Source *probe,
							   const Selection *rows, const uint64 *hashes, uint32 *firsts,
							   uint32 *lasts);

#endif
