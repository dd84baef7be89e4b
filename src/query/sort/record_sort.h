/*
 * record_sort.h
 *		Sorts records in memory: by the number of their group, and then by some of their columns.
 */
#ifndef QUERY_SORT_RECORD_SORT_H
#define QUERY_SORT_RECORD_SORT_H

#include "query/sort/sort_key.h"

typedef struct RecordOrder
{
	const RecordLayout *layout;
	int first_column; /* the others follow it */
	int count;
	SortKey **keys;
} RecordOrder;

typedef struct RecordSort RecordSort;

/* The memory that a sort takes, beyond the records. */
extern uint64 record_sort_bytes(const RecordOrder *order, uint64 rows);

/* In the current context, with room for so many records. */
extern RecordSort *record_sort_create(const RecordOrder *order, uint32 capacity);

/* Takes up to a batch.  Groups are numbered from 0; without numbers, all are in one. */
extern void record_sort_add(RecordSort *sort, char *const *records, const uint32 *groups,
							int count);

/* Equal records stay in the order in which they came. */
extern char **record_sort_finish(RecordSort *sort, uint32 group_count);

/*
 * For a sort that has been given bounds, in their order.  Says where each of up to a batch of other
 * records belongs: at 0 before the first bound, at 1 if equal to it, at 2 before the second, and so on.
 */
extern void record_sort_place(RecordSort *bounds, char *const *records, int count, uint64 *places);

#endif
