/*
 * scan_info.h
 *		What the planner knows of a rel that it reads from files.
 */
#ifndef FDW_PLAN_SCAN_INFO_H
#define FDW_PLAN_SCAN_INFO_H

#include "foreign/fdwapi.h"
#include "nodes/pathnodes.h"

#include "fdw/plan/costs.h"
#include "fdw/plan/function_scan.h"
#include "query/top_n.h"

/* Trusting in a single row, a join would go through its other side once for each real one. */
#define LEAST_EXPECTED_ROWS 2

/* The setting csv_spark_fdw.enable_pushdown. */
extern bool enable_pushdown;

/* The fdw_private of its RelOptInfo. */
typedef struct ScanInfo
{
	Oid table_id;   /* InvalidOid for a call */
	CallInfo *call; /* NULL for a foreign table */
	ReadEstimate read;
	Bitmapset *needed;  /* the columns that the query names, numbered from 0 */
	Bitmapset *outputs; /* those of them that are used other than in the table's conditions */
	TopOrder top;
	int processors; /* 0 until the system has been asked */

	/* Every condition runs inside the scan, so no row that it takes in is dropped later. */
	bool decides_rows;

	/* The scan is expected to run many times, and so to give rows that it has kept. */
	bool is_repeated;
} ScanInfo;

/* Each rel has a copy of its wrapper's callbacks, so it is by this one that ours are told. */
extern void scan_info_install(GetForeignRelSize_function callback);

extern bool is_our_rel(const RelOptInfo *rel);

/* NULL for a rel of any other kind, for one that has not been sized yet, and for NULL. */
extern ScanInfo *scan_info_of(const RelOptInfo *rel);

#endif
