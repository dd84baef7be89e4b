/*
 * insertion.h
 *		Runs an INSERT ... SELECT over rows that the load reads itself.
 */
#ifndef LOAD_INSERTION_H
#define LOAD_INSERTION_H

#include "load/source_rows.h"

/* What the statement selects from. */
#define ROWS_NAME "csv_spark_rows"

typedef struct Insertion Insertion;

/*
 * The rows have this descriptor, and key and screens are as in RowHandling.  The caller is connected
 * to SPI for as long as it uses the result, and prepares just one.
 */
extern Insertion *insertion_prepare(const char *sql, Oid target_id, TupleDesc descriptor, List *key,
									bool screens);

/* Inserts the rest of the current file.  Returns how many rows took the place of another. */
extern int64 insertion_run(Insertion *insertion, SourceRows *rows);

#endif
