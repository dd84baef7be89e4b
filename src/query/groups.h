/*
 * groups.h
 *		The hash table that finds each row's group.
 */
#ifndef QUERY_GROUPS_H
#define QUERY_GROUPS_H

#include "values/vector.h"

typedef struct GroupTable GroupTable;

/*
 * The table lives in the current context, and goes with it.  Each group has state_size bytes of
 * state, which start as zeros.  Without keys, all rows are in one group.
 */
extern GroupTable *groups_create(int key_count, const Oid *key_types, Size state_size);

/* Adds the groups that the rows need and, unless there are no keys, sets states[row] for each. */
extern void groups_find(GroupTable *table, const ValueVector *const *keys, const Selection *rows,
						char **states);

/* The memory that the next batch would add, by making the table grow. */
extern Size groups_next_growth(const GroupTable *table);

/*
 * For a table that is full: keeps the groups that it has.  From then on, the others must be dropped
 * after each batch.
 */
extern void groups_keep(GroupTable *table);
extern void groups_drop_others(GroupTable *table);

/* Groups are numbered from 0, in the order of their first rows. */
extern int groups_count(const GroupTable *table);
extern char *groups_state(const GroupTable *table, int group);

/* One passed by reference may be newly allocated. */
extern Datum groups_key(const GroupTable *table, int group, int key, bool *isnull);

#endif
