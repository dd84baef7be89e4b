/*
 * rescan.h
 *		Spares a scan that runs many times from reading its files each time.
 */
#ifndef FDW_RESCAN_H
#define FDW_RESCAN_H

#include "fdw/plan/plan.h"
#include "fdw/prune.h"
#include "query/keyed_rows.h"

/* When a condition of the scan is applied to rows that are kept. */
typedef enum ConditionStage
{
	CONDITION_FIXED, /* before they are kept */
	CONDITION_KEY,   /* by looking them up */
	CONDITION_LATE   /* after that */
} ConditionStage;

/* The passes over one listing of the files. */
typedef struct PassHistory
{
	int64 count;
	double finished_cost; /* in bytes, of those that ran to their end */
	double current_cost;  /* what the last one will have cost, if it does */
	double whole_cost;    /* of a pass that ignores the varying conditions; 0 until it is known */
	ErrorData *failure;   /* of the attempt to keep the rows */
} PassHistory;

typedef struct Rescan
{
	const ScanPlan *plan;
	ExprScope *scope;
	ConditionStage *stages; /* for each of the plan's conditions */
	List *correlations;     /* those of CONDITION_KEY */
	bool has_late_conditions;
	PassHistory passes;

	/* All NULL until rows are first kept */
	KeyedRows *kept;
	Source *to_keep; /* the keys, then the other columns */
	int *places;     /* of each of the table's columns, among those */
} Rescan;

extern void rescan_init(Rescan *rescan, const ScanPlan *plan, ExprScope *scope);

extern void rescan_note_start(Rescan *rescan, const Table *table, FileChoice choice);
extern void rescan_note_end(Rescan *rescan);

/* Would one more pass over the files be one too many? */
extern bool rescan_is_due(Rescan *rescan, FilePruner *pruner, const FileList *listing,
						  const ReaderCounts *counts);

/* rows has the table's columns, and the rows that pass the fixed conditions. */
extern void rescan_keep(Rescan *rescan, const Table *table, Source *rows);

/* If a pass that is made on speculation fails, can the query go on?  Not after user code. */
extern bool rescan_can_recover(const Rescan *rescan, const Table *table);

/* The part of that which depends on the table: its types, constraints and generated columns. */
extern bool table_may_run_user_code(const Table *table);

/* Might the query not have failed so, without the speculation? */
extern bool speculation_may_drop(const ErrorData *error);

static inline bool
rescan_has_rows(const Rescan *rescan)
{
	return rescan->kept != NULL && rescan->kept->lookup != NULL;
}

/* Frees the rows, and forgets the passes. */
extern void rescan_forget(Rescan *rescan);

#endif
