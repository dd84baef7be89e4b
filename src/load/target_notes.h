/*
 * target_notes.h
 *		The trigger that a load leaves on its target, and the notes in that trigger's comment.
 */
#ifndef LOAD_TARGET_NOTES_H
#define LOAD_TARGET_NOTES_H

#include "load/ledger.h"

/* The trigger's comment is made of these. */
#define LOADED_NOTE "csv_spark_load has filled this table"
#define TRUNCATED_NOTE " (truncated, which the ledger does not show yet)"

/* Gives each of these tables, unless it has it, the trigger that reports its truncation. */
extern void watch_for_truncation(List *table_ids, Oid ledger_id);

/* Would that trigger have seen any TRUNCATE since it was added? */
extern bool has_been_watched(Relation target);

extern bool has_note(Oid table_id, const char *note);
extern void set_notes(Oid table_id, bool is_loaded, bool is_truncated);

/* Records on the target itself whether the ledger now has entries for it. */
extern void note_whether_loaded(const Ledger *ledger);

#endif
