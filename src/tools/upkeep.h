/*
 * upkeep.h
 *		Keeps the ledger true to what happens to a target between loads.
 */
#ifndef TOOLS_UPKEEP_H
#define TOOLS_UPKEEP_H

#include "nodes/pg_list.h"

/* Gives each of these tables, unless it has it, the trigger that reports its truncation. */
extern void watch_for_truncation(List *table_ids, Oid ledger_id);

#endif
