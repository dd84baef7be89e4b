/*
 * group_table.h
 *		The hash table that finds each row's group.
 */
#ifndef QUERY_RECORDS_GROUP_TABLE_H
#define QUERY_RECORDS_GROUP_TABLE_H

#include "query/records/keys.h"

typedef struct GroupTable GroupTable;

/* Where a walk through the groups stands.  It starts as zeros. */
typedef struct GroupCursor
{
	int block;
	Size offset;
} GroupCursor;

/*
 * A group is a record of the keys, whose state starts as zeros.  The table lives in the given context,
 * and goes with it.  It starts with room for the expected number of groups.
 */
extern GroupTable *groups_create(Keys *keys, const RecordLayout *layout, int64 expected,
								 MemoryContext context);

/* Adds the groups that the rows need, and sets groups[row] for each.  May leak memory. */
extern void groups_find(GroupTable *table, const ValueVector *const *keys, const uint64 *hashes,
						const Selection *rows, char **groups);

/* The memory that the next batch would add, by making the table grow. */
extern Size groups_next_growth(const GroupTable *table);

extern int64 groups_count(const GroupTable *table);

/* Gives the next batch of groups, in the order of their first rows.  Returns how many. */
extern int groups_walk(const GroupTable *table, GroupCursor *cursor, char **groups);

#endif
