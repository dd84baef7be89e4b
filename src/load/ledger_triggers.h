/*
 * ledger_triggers.h
 *		Keeps the ledger true to what happens to a target between loads.
 */
#ifndef LOAD_LEDGER_TRIGGERS_H
#define LOAD_LEDGER_TRIGGERS_H

#include "nodes/pg_list.h"

#include "load/ledger.h"

/* Gives each of these tables, unless it has it, the trigger that reports its truncation. */
extern void watch_for_truncation(List *table_ids, Oid ledger_id);

/* Records on the target itself whether the ledger now has entries for it. */
extern void note_whether_loaded(const Ledger *ledger);

/* Removes the entries that DROP had to leave, unless that would wait or fail. */
extern void purge_dropped_targets(Oid ledger_id);

/*
 * As ledger_open, for a target that consists of these tables.  Fails if it has kept its rows but
 * lost its entries, and takes it for truncated if it has lost its rows while its trigger was off.
 */
extern Ledger *open_reconciled_ledger(Oid ledger_id, Relation target, List *table_ids);

#endif
