/*
 * ledger_upkeep.h
 *		Keeps the ledger true to what happens to a target between loads.
 */
#ifndef LOAD_LEDGER_UPKEEP_H
#define LOAD_LEDGER_UPKEEP_H

#include "nodes/pg_list.h"

#include "load/ledger.h"

/* Removes the entries that DROP had to leave, unless that would wait or fail. */
extern void purge_dropped_targets(Oid ledger_id);

/*
 * As ledger_open, for a target that consists of these tables.  Fails if it has kept its rows but
 * lost its entries, and takes it for truncated if it has lost its rows while its trigger was off.
 */
extern Ledger *open_reconciled_ledger(Oid ledger_id, Relation target, List *table_ids);

#endif
