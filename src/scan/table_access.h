/*
 * table_access.h
 *		Which servers and tables are ours, and who may use the tools on them.
 */
#ifndef SCAN_TABLE_ACCESS_H
#define SCAN_TABLE_ACCESS_H

#include "files/files.h"
#include "scan/table.h"

extern bool is_our_server(Oid server_id);
extern bool is_our_table(Oid relation_id);

/* The server of this name, which must be ours, and on which the current user must have USAGE. */
extern Oid usable_server(const char *name);

/* Any relation, with a lock that only keeps it in place.  Checks no right. */
extern Relation open_existing(Oid table_id);

/*
 * Each opens a table, with a lock that only keeps it in place, if the current user has the right.
 */
extern Table *open_source(Oid table_id);     /* one of ours, which the user may read */
extern Table *open_own_source(Oid table_id); /* one of ours, which the user owns */
extern Relation open_target(Oid table_id);   /* a table into which the user may insert */

/* With its owner's rights.  If whole_files, damage is an error even under ignoreCorruptFiles. */
extern FileSource *open_files_of(const Table *table, bool whole_files);

/* Quoted for SQL, with its schema. */
extern char *qualified_table_name(Oid table_id);

#endif
