/*
 * rejects_table.h
 *		The table to which a load sends malformed records.
 */
#ifndef LOAD_REJECTS_TABLE_H
#define LOAD_REJECTS_TABLE_H

#include "executor/spi.h"

#include "scan/reader_request.h"

#define REJECT_PATH_COLUMN "file_path"

typedef struct RejectsTable
{
	Oid table_id;
	bool has_paths; /* by which a file's rejects can be found again */
	SPIPlanPtr plan;
	EphemeralNamedRelationData records; /* those of the current file */
	MemoryContext file_context;
} RejectsTable;

/* The caller is connected to SPI for as long as it uses the result. */
extern RejectsTable *rejects_table_open(Oid table_id, const Table *source, Relation target);

/* Around each file.  Its records are kept in the memory context that is current at the beginning. */
extern void rejects_table_begin_file(RejectsTable *rejects);
extern void rejects_table_end_file(RejectsTable *rejects);

/* A reader's on_malformed. */
extern void rejects_table_add(void *arg, const MalformedRecord *record);

#endif
