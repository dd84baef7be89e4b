/*
 * ledger_target.h
 *		The type csv_spark_target, by which the ledger refers to a table.
 */
#ifndef LOAD_LEDGER_TARGET_H
#define LOAD_LEDGER_TARGET_H

#define TARGET_TYPE_NAME "csv_spark_target"

/* These sort by OID, and before all that are only names. */
extern Datum target_by_id(Oid table_id);

/* The value that arrived for this table before it existed. */
extern Datum target_by_name(Oid table_id);

/* InvalidOid if the value is only a name. */
extern Oid target_stored_id(Datum target);

#endif
