/*
 * file_columns.h
 *		Columns that have one value for a whole file: partition columns, _file_*, and those that
 *		are generated from these alone.
 */
#ifndef SCAN_FILE_COLUMNS_H
#define SCAN_FILE_COLUMNS_H

#include "files/files.h"
#include "scan/table.h"

/* Which of these partitions fills the column; -1 if none does. */
extern int file_column_partition(const TableColumn *column, const PartitionValue *partitions,
								 int count);

/* Is the column's value known from the listing of this file, or of this folder? */
extern bool file_column_is_known(const Table *table, int column, const SourceFile *file,
								 int partition_count);

/* How the values in folder names are read, for a column or table with these settings. */
extern ValueSettings partition_value_settings(const ValueSettings *values);

typedef struct FileColumn FileColumn;

extern FileColumn *file_column_create(const Table *table, int column);

/*
 * The value of such a column, in the current context.  A folder's value of the wrong type is an
 * error, as is whatever a generated column's expression raises.
 */
extern Datum file_column_value(FileColumn *column, const SourceFile *file, int partition_count,
							   bool *isnull);

/* False if the column is filled by folders, and the value of one of these files does not fit it. */
extern bool file_column_takes_folders(const Table *table, int column, const FileList *listing);

/* A size or a line number, in the column's integer type. */
extern Datum file_column_count(const TableColumn *column, int64 count);

#endif
