/*
 * table_statistics.h
 *		Statistics from a sample of a table's files, kept for as long as those and the table stay.
 */
#ifndef FDW_PLAN_TABLE_STATISTICS_H
#define FDW_PLAN_TABLE_STATISTICS_H

#include "access/htup.h"
#include "nodes/bitmapset.h"

#include "fdw/plan/costs.h"
#include "scan/sample.h"

typedef struct TableStatistics
{
	double records;
	int column_count;
	HeapTuple *columns; /* rows for pg_statistic; NULL for a column of which nothing is known */

	/* Some of the sample's rows, without the widest columns.  They last only until the next call. */
	const SampleColumn *rows;
	int row_count;
	bool is_spread;
} TableStatistics;

/*
 * Of the wanted columns, numbered from 0, in the current context.  NULL, and no error, if the files
 * cannot be read.  user_id gives credentials.
 */
extern TableStatistics *table_statistics(const Table *table, Oid user_id, const Bitmapset *wanted,
										 const ReadEstimate *read);

#endif
