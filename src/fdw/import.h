/*
 * import.h
 *		IMPORT FOREIGN SCHEMA: a table for each file or folder in a path.
 */
#ifndef FDW_IMPORT_H
#define FDW_IMPORT_H

#include "nodes/parsenodes.h"

extern List *import_foreign_schema(ImportForeignSchemaStmt *statement, Oid server_id);

#endif
