/*
 * column_statistics.h
 *		What a sample of pieces says of one column, in the terms of pg_statistic.
 */
#ifndef FDW_PLAN_COLUMN_STATISTICS_H
#define FDW_PLAN_COLUMN_STATISTICS_H

#include "access/htup.h"

#include "scan/sample.h"

/* A row for pg_statistic, of a table with so many rows.  The column must have been read. */
extern HeapTuple column_statistics(const RowSample *sample, int column, Oid collation,
								   double table_rows);

/* One that says only how many values there are. */
extern HeapTuple distinct_count_statistics(double count);

#endif
