/*
 * file_columns.h
 *		Columns that have one value for a whole file: partition columns and _file_*.
 */
#ifndef SCAN_FILE_COLUMNS_H
#define SCAN_FILE_COLUMNS_H

#include "files/files.h"
#include "scan/table.h"

/* Which of these partitions fills the column; -1 if none does. */
extern int file_column_partition(const TableColumn *column, const PartitionValue *partitions,
								 int count);

/* Is the column one of the _file_* ones? */
extern bool file_column_is_metadata(const TableColumn *column);

/* How the values in folder names are read, for a column or table with these settings. */
extern ValueSettings partition_value_settings(const ValueSettings *values);

typedef struct FileColumn FileColumn;

extern FileColumn *file_column_create(const Table *table, int column);

/* Both allocate in the current context.  A folder's value of the wrong type is an error. */
extern Datum file_column_from_partition(FileColumn *column, const PartitionValue *partition,
										bool *isnull);
extern Datum file_column_from_entry(FileColumn *column, const StoreEntry *entry, bool *isnull);

/* A size or a line number, in the column's integer type. */
extern Datum file_column_count(const TableColumn *column, int64 count);

#endif
