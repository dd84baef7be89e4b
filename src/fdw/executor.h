/*
 * executor.h
 *		Runs a ForeignScan node.
 */
#ifndef FDW_EXECUTOR_H
#define FDW_EXECUTOR_H

#include "access/parallel.h"
#include "nodes/execnodes.h"

#include "fdw/call_scan.h"
#include "fdw/plan/plan.h"
#include "scan/progress.h"
#include "fdw/prune.h"
#include "fdw/rescan.h"
#include "fdw/row_output.h"
#include "query/expression.h"

typedef struct ScanCondition
{
	Filter *filter;
	Bitmapset *columns;
} ScanCondition;

typedef enum ScanPhase
{
	SCAN_IDLE,   /* the next fetch starts the reader */
	SCAN_SHARED, /* the work is laid out for parallel processes; this one has fetched nothing */
	SCAN_READING,
	SCAN_SPECULATING, /* it reads for all runs at once, so only the fixed conditions apply */
	SCAN_LOOKING_UP,
	SCAN_FINISHED
} ScanPhase;

/* The fdw_state of a ForeignScanState. */
typedef struct ScanExecution
{
	Source batches; /* has the table's columns; first, for its methods' sake */
	RowOutput output;
	bool forms_rows;       /* a call's whole row is used, which the server cannot form */
	ErrorData *held_error; /* of a condition, for the row after the batch's last */

	ScanPlan plan;
	CallScan *call;    /* NULL for a foreign table */
	Table *table;      /* of a call, blank until its reader is open */
	bool shows_counts; /* they reveal rows and files that a view or a policy may hide */
	ExprScope scope;
	ScanCondition *conditions;
	int cheap_condition_count; /* those before the first with a subquery */
	List *key_filters;         /* KeyFilterUses, of the joins above, for this run */
	TopN *top_n;               /* NULL if there is none, as is the next */
	Bitmapset *top_columns;
	FilePruner *pruner;
	ScanProgress progress;
	ScanPhase phase;
	Rescan rescan;
	Source *found; /* the kept rows that this run has looked up */
	uint64 rows_given;

	/* Of a call's earlier readers, which had other arguments */
	ReaderCounts earlier_counts;

	/* In a parallel scan whose listing failed, the process that sets this flag scans alone. */
	pg_atomic_flag *sole_claim;
	bool is_unlisted;

	/* These are NULL until they are first needed. */
	MemoryContext context; /* holds the others, and so all buffers and handles */
	FileSource *source;
	Reader *reader;
	FileList *listing; /* in a worker, only if it scans alone */
} ScanExecution;

extern void scan_begin(ForeignScanState *node, int eflags);
extern TupleTableSlot *scan_iterate(ForeignScanState *node);
extern bool scan_recheck(ForeignScanState *node, TupleTableSlot *slot);
extern void scan_rescan(ForeignScanState *node);
extern void scan_shutdown(ForeignScanState *node);
extern void scan_end(ForeignScanState *node);

/* NULL for any other node than a scan of ours. */
extern ScanExecution *scan_execution_of(PlanState *node);

/* Do its runs differ only in their keys, and give their rows as vectors?  False for NULL. */
extern bool scan_depends_on_keys_alone(const ScanExecution *scan);

/* Would one pass for all runs now pay? */
extern bool scan_should_speculate(ScanExecution *scan);

/*
 * Between runs, lets consume take from the scan's batches all the rows that pass its fixed
 * conditions.  Returns the error that ended this, if the scan itself can go on; else NULL.
 */
extern ErrorData *scan_speculate(ScanExecution *scan, void (*consume)(void *arg), void *arg);

/* After an error that is survived, ends the run for all processes. */
extern void scan_abandon(ScanExecution *scan);

extern Size scan_estimate_shared(ForeignScanState *node, ParallelContext *parallel);
extern void scan_share(ForeignScanState *node, ParallelContext *parallel, void *shared);
extern void scan_attach(ForeignScanState *node, shm_toc *toc, void *shared);

#endif
