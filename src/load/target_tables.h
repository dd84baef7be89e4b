/*
 * target_tables.h
 *		The tables that a target consists of: itself and its partitions.
 */
#ifndef LOAD_TARGET_TABLES_H
#define LOAD_TARGET_TABLES_H

#include "nodes/pg_list.h"
#include "utils/relcache.h"

/* The target, which must be locked, comes first.  All are locked, so that none can be truncated. */
extern List *tables_of_target(Oid target_id);

extern void require_logged_tables(List *table_ids);
extern bool any_has_rows(List *table_ids);

/* The caller has locked them. */
extern bool any_table(List *table_ids, bool (*test)(Relation table));

#endif
