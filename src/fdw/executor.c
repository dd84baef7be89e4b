/*
 * executor.c
 *		Runs a ForeignScan node.
 *
 * Each batch of the reader passes the conditions one by one, then the key filters of joins, then
 * top-N, and only the rows that are left have their other columns converted.  They are then returned
 * one by one, or taken as a batch by an operator of ours.
 * A scan that runs many times comes to take its batches from rows that it has kept (rescan.c).
 * Nothing is listed or opened before the first fetch, or before the work is shared among workers.
 */
#include "postgres.h"

#include "access/table.h"
#include "executor/execExpr.h"
#include "executor/executor.h"
#include "foreign/fdwapi.h"
#include "miscadmin.h"
#include "optimizer/clauses.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "errors/catch.h"
#include "fdw/executor.h"
#include "fdw/shared_listings.h"
#include "query/deferred_error.h"
#include "query/join/key_filter.h"
#include "scan/tally.h"

/* A parallel scan's shared memory.  The reader's part follows, if the files could be listed. */
typedef struct SharedScan
{
	SharedProgress progress;
	bool is_unlisted;
	pg_atomic_flag sole_claim;
} SharedScan;

#define READER_OFFSET MAXALIGN(sizeof(SharedScan))

/* The arguments of filter_apply. */
typedef struct FilterCall
{
	Filter *filter;
	const Batch *batch;
	Selection *rows;
} FilterCall;

static Selection *next_batch(Source *source);
static const ValueVector *batch_column(Source *source, int column);
static bool take_key_filter(Source *source, const KeyFilter *filter, List *columns);

static const SourceMethods scan_methods = {next_batch, batch_column, take_key_filter};

static void
prepare_conditions(ScanExecution *scan)
{
	ListCell *cell;

	scan->conditions = palloc(list_length(scan->plan.conditions) * sizeof(ScanCondition));
	foreach (cell, scan->plan.conditions)
	{
		scan->conditions[foreach_current_index(cell)] = (ScanCondition){
			.filter = filter_create(lfirst(cell), scan->plan.vectorize, &scan->scope),
			.columns = columns_of(lfirst(cell)),
		};
		if (scan->cheap_condition_count == foreach_current_index(cell) &&
			!contain_subplans(lfirst(cell)))
			scan->cheap_condition_count++;
	}
}

static List *
column_types(const Table *table, TupleDesc desc)
{
	List *types = NIL;

	for (int i = 0; i < table->column_count; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(desc, i);

		types = lappend_oid(types, attribute->attisdropped ? InvalidOid
														   : getBaseType(attribute->atttypid));
	}
	return types;
}

static bool
may_select_directly(Oid table_id)
{
	return pg_class_aclcheck(table_id, GetUserId(), ACL_SELECT) == ACLCHECK_OK ||
		   pg_attribute_aclcheck_all(table_id, GetUserId(), ACL_SELECT, ACLMASK_ANY) == ACLCHECK_OK;
}

/*
 * An SQL function can alter a table and then run a plan that it made before.  The server would notice
 * at the first row of these expressions, but on vectors it never runs them.
 */
static void
check_planned_types(ForeignScanState *node)
{
	PlanState *state = &node->ss.ps;
	ExprState *compiled[] = {state->ps_ProjInfo != NULL ? &state->ps_ProjInfo->pi_state : NULL,
							 state->qual, node->fdw_recheck_quals};

	state->ps_ExprContext->ecxt_scantuple = node->ss.ss_ScanTupleSlot;
	for (size_t i = 0; i < lengthof(compiled); i++)
		if (compiled[i] != NULL)
			CheckExprStillValid(compiled[i], state->ps_ExprContext);
}

void
scan_begin(ForeignScanState *node, int eflags)
{
	ScanExecution *scan = palloc0(sizeof(ScanExecution));
	PlanState *parent = &node->ss.ps;

	node->fdw_state = scan;
	scan->plan = scan_plan_unpack(castNode(ForeignScan, parent->plan));
	check_planned_types(node);

	if (scan->plan.call != NULL)
	{
		scan->call = call_scan_begin(scan->plan.call, scan->plan.call_columns, parent);
		scan->table = call_scan_blank_table(scan->call);
		scan->forms_rows =
			node->ss.ss_ScanTupleSlot->tts_tupleDescriptor->natts > scan->table->column_count;
	}
	else
		scan->table = table_describe(table_open(scan->plan.table_id, AccessShareLock));
	scan->shows_counts = scan->call != NULL || may_select_directly(scan->plan.table_id);
	scan->scope.node = parent;
	source_init(&scan->batches, &scan_methods,
				column_types(scan->table, node->ss.ss_ScanTupleSlot->tts_tupleDescriptor));
	prepare_conditions(scan);
	rescan_init(&scan->rescan, &scan->plan, &scan->scope);
	if (eflags & EXEC_FLAG_EXPLAIN_ONLY)
		return;

	scan->pruner = pruner_create(&scan->plan, parent);
	if (scan->plan.top.keys != NIL)
	{
		scan->top_n = top_n_create(&scan->plan.top, &scan->scope);
		scan->top_columns = columns_of((Node *) scan->plan.top.keys);
	}

	for (int i = 0; i < scan->table->column_count; i++)
		if (scan->table->columns[i].role == COLUMN_UNUSED)
			scan->plan.outputs = bms_del_member(scan->plan.outputs, i);
	row_output_init(&scan->output, &scan->batches, scan->plan.outputs, node->ss.ss_ScanTupleSlot);
	scan->context = AllocSetContextCreate(CurrentMemoryContext, "CSV scan", ALLOCSET_DEFAULT_SIZES);
}

static Oid
reading_user(const ScanExecution *scan)
{
	return OidIsValid(scan->plan.check_as_user) ? scan->plan.check_as_user : GetUserId();
}

static void
open_reader(ScanExecution *scan)
{
	ReaderRequest *request = palloc0(sizeof(ReaderRequest));

	if (scan->call != NULL)
	{
		ReadInput input = call_scan_open(scan->call);

		scan->table = input.table;
		scan->source = input.source;
	}
	else
		scan->source = file_source_open(
			scan->table->settings, scan->table->relation->rd_rel->relowner, reading_user(scan));
	pruner_set_table(scan->pruner, scan->table);
	request->table = scan->table;
	request->source = scan->source;
	request->needed = scan->plan.needed;
	request->viewer_id = GetUserId();
	scan->reader = reader_create(request);
}

/* The next fetch opens another, with the values that the call's arguments then have. */
static void
close_reader_of_call(ScanExecution *scan)
{
	counts_add(&scan->earlier_counts, reader_counts(scan->reader));
	rescan_forget(&scan->rescan);
	reader_end(scan->reader);
	scan->reader = NULL;
	scan->listing = NULL;
	scan->table = call_scan_blank_table(scan->call);
	MemoryContextReset(scan->context);
}

/* Lists the files once; rescans see the same ones. */
static void
ensure_listing_by(ScanExecution *scan, FileList *(*list)(FilePruner *pruner, FileSource *source))
{
	ListingKey key = {scan->scope.node->state, scan->plan.table_id, NIL, reading_user(scan),
					  scan->plan.file_conditions};
	bool may_share;

	if (scan->listing != NULL)
		return;
	may_share = scan->call == NULL || (key.call = call_scan_identity(scan->call)) != NIL;
	if (scan->reader == NULL)
		open_reader(scan);
	if (may_share && (scan->listing = shared_listing_copy(key)) != NULL)
		return;
	scan->listing = list(scan->pruner, scan->source);
	if (may_share && scan->listing != NULL)
		shared_listing_offer(key, scan->listing, pruner_counts(scan->pruner).folders > 0);
}

static void
ensure_listing(ScanExecution *scan)
{
	ensure_listing_by(scan, pruner_list);
}

static void
start_on_files(ScanExecution *scan, FileChoice choice)
{
	reader_start(scan->reader, scan->listing, choice.indexes, choice.count);
	if (scan->shows_counts)
		progress_start(&scan->progress, scan->plan.table_id, choice.bytes,
					   reader_counts(scan->reader));
}

static void
start_reader(ScanExecution *scan)
{
	FileChoice choice;

	ensure_listing(scan);
	choice = pruner_choose(scan->pruner, scan->listing);
	rescan_note_start(&scan->rescan, scan->table, choice);
	start_on_files(scan, choice);
}

static void
convert_columns(ScanExecution *scan, const Bitmapset *columns)
{
	for (int column = -1; (column = bms_next_member(columns, column)) >= 0;)
		scan->batches.batch.columns[column] = batch_column(&scan->batches, column);
}

static void
call_filter(void *arg)
{
	FilterCall *call = arg;

	filter_apply(call->filter, call->batch, call->rows);
}

static ErrorData *
try_condition(ForeignScanState *node, int i, Selection *rows)
{
	ScanExecution *scan = node->fdw_state;
	FilterCall call = {scan->conditions[i].filter, &scan->batches.batch, rows};

	return run_deferring_error(call_filter, &call, list_nth(scan->plan.conditions, i),
							   &node->ss.ps);
}

/*
 * A query may end, as under LIMIT, before the row for which a condition fails.  So the batch is cut
 * there, and the error is held until another row is asked for.
 */
static void
apply_condition(ForeignScanState *node, int i, Selection *rows)
{
	ScanExecution *scan = node->fdw_state;
	Selection offered = *rows;
	ErrorData *error = try_condition(node, i, rows);

	if (error == NULL)
		return;
	filter_restart(scan->conditions[i].filter);
	rows->count = 0;
	for (int place = 0; place < offered.count; place++)
	{
		Selection one = {.count = 1, .rows = {offered.rows[place]}};

		if ((scan->held_error = try_condition(node, i, &one)) != NULL)
			return;
		if (one.count > 0)
			rows->rows[rows->count++] = offered.rows[place];
	}

	/* No one row is to blame, so there is nothing to wait for. */
	ReThrowError(error);
}

static bool
take_key_filter(Source *source, const KeyFilter *filter, List *columns)
{
	ScanExecution *scan = (ScanExecution *) source;

	scan->key_filters = key_filter_uses_add(scan->key_filters, filter, columns, source->context);
	return true;
}

static void
apply_key_filter(ScanExecution *scan, KeyFilterUse *use, Selection *rows)
{
	const ValueVector **keys = palloc(list_length(use->columns) * sizeof(ValueVector *));
	ListCell *cell;

	foreach (cell, use->columns)
		keys[foreach_current_index(cell)] = batch_column(&scan->batches, lfirst_int(cell));
	key_filter_apply(use, keys, rows);
}

static bool
condition_applies(const ScanExecution *scan, int i)
{
	if (scan->phase == SCAN_READING)
		return true;
	return scan->rescan.stages[i] ==
		   (scan->phase == SCAN_SPECULATING ? CONDITION_FIXED : CONDITION_LATE);
}

static void
apply_conditions(ForeignScanState *node, int first, int end, Selection *rows)
{
	ScanExecution *scan = node->fdw_state;
	bool is_from_reader = scan->phase != SCAN_LOOKING_UP;

	for (int i = first; i < end && rows->count > 0; i++)
	{
		if (!condition_applies(scan, i))
			continue;
		if (is_from_reader)
			reader_begin_condition(scan->reader, scan->conditions[i].columns);
		convert_columns(scan, scan->conditions[i].columns);
		if (rows->count > 0)
			apply_condition(node, i, rows);
		if (is_from_reader)
			reader_end_condition(scan->reader);
	}
}

static void
apply_top_n(ScanExecution *scan, Selection *rows)
{
	convert_columns(scan, scan->top_columns);
	top_n_screen(scan->top_n, &scan->batches.batch, rows);

	/* A row may push others out only once it is sure to reach the Sort, unless the query fails. */
	if (scan->table->mode == MODE_DROPMALFORMED && scan->phase == SCAN_READING)
		reader_complete_batch(scan->reader);
	top_n_absorb(scan->top_n, rows);
}

/* Removes the unwanted rows of a batch, and converts the rest. */
static void
narrow_batch(ForeignScanState *node, Selection *rows)
{
	ScanExecution *scan = node->fdw_state;
	bool is_for_one_run = scan->phase != SCAN_SPECULATING;
	int offered = rows->count;
	ListCell *cell;

	apply_conditions(node, 0, scan->cheap_condition_count, rows);
	foreach (cell, scan->key_filters)
		if (is_for_one_run && rows->count > 0 && key_filter_is_due(lfirst(cell)))
			apply_key_filter(scan, lfirst(cell), rows);
	apply_conditions(node, scan->cheap_condition_count, list_length(scan->plan.conditions), rows);
	if (is_for_one_run && scan->top_n != NULL && rows->count > 0)
		apply_top_n(scan, rows);
	if (scan->phase != SCAN_LOOKING_UP)
		reader_complete_batch(scan->reader);
	scan->rows_given += rows->count;

	/* The first of the two counters belongs to the node's own qual. */
	InstrCountFiltered2(node, offered - rows->count);
}

static void
restart_conditions(ScanExecution *scan)
{
	scan->held_error = NULL;
	for (int i = 0; i < list_length(scan->plan.conditions); i++)
		filter_restart(scan->conditions[i].filter);
}

ScanExecution *
scan_execution_of(PlanState *node)
{
	ForeignScanState *scan = (ForeignScanState *) node;

	return IsA(node, ForeignScanState) && scan->fdwroutine->IterateForeignScan == scan_iterate
			   ? scan->fdw_state
			   : NULL;
}

bool
scan_depends_on_keys_alone(const ScanExecution *scan)
{
	return scan != NULL && scan->rescan.correlations != NIL && !scan->rescan.has_late_conditions &&
		   !scan->plan.call_varies && !scan->forms_rows && scan->scope.node->plan->qual == NIL &&
		   vector_expr_is_supported((Expr *) scan->scope.node->plan->targetlist);
}

bool
scan_should_speculate(ScanExecution *scan)
{
	MemoryContext caller = MemoryContextSwitchTo(scan->context);
	bool pays;

	ensure_listing(scan);
	pays = rescan_is_due(&scan->rescan, scan->pruner, scan->listing, reader_counts(scan->reader));
	MemoryContextSwitchTo(caller);
	return pays;
}

ErrorData *
scan_speculate(ScanExecution *scan, void (*consume)(void *arg), void *arg)
{
	MemoryContext caller = MemoryContextSwitchTo(scan->context);
	ErrorData *error;

	ensure_listing(scan);
	start_on_files(scan, pruner_choose_for_all_runs(scan->pruner, scan->listing));
	scan->phase = SCAN_SPECULATING;
	error = catch_error(consume, arg);
	if (error != NULL &&
		!(speculation_may_drop(error) && rescan_can_recover(&scan->rescan, scan->table)))
		ReThrowError(error);
	restart_conditions(scan);
	scan->phase = SCAN_IDLE;
	MemoryContextSwitchTo(caller);
	return error;
}

static void
keep_rows(void *arg)
{
	ScanExecution *scan = arg;

	rescan_keep(&scan->rescan, scan->table, &scan->batches);
}

static void
start_run(ScanExecution *scan)
{
	Rescan *rescan = &scan->rescan;

	if (!rescan_has_rows(rescan) && rescan->passes.failure == NULL && scan_should_speculate(scan))
	{
		rescan->passes.failure = scan_speculate(scan, keep_rows, scan);
		if (rescan->passes.failure != NULL)
			keyed_rows_clear(rescan->kept);
		source_forget_batch(&scan->batches);
	}
	if (rescan_has_rows(rescan))
		scan->found = keyed_rows_find(rescan->kept);
	else
		start_reader(scan);
	scan->phase = rescan_has_rows(rescan) ? SCAN_LOOKING_UP : SCAN_READING;
}

/* Both of these leave a context current that lasts until their next call, as a held error must. */
static Selection *
next_found_batch(ScanExecution *scan)
{
	MemoryContextSwitchTo(scan->found->batch.memory);
	return source_next(scan->found);
}

static Selection *
next_read_batch(ScanExecution *scan)
{
	Selection *rows = reader_next_batch(scan->reader);

	if (rows != NULL)
	{
		progress_update(&scan->progress, reader_counts(scan->reader));
		MemoryContextSwitchTo(reader_batch_context(scan->reader));
		return rows;
	}
	if (scan->phase == SCAN_READING)
		rescan_note_end(&scan->rescan);
	progress_end(&scan->progress);
	reader_rest(scan->reader);
	return NULL;
}

static Selection *
next_batch(Source *source)
{
	ScanExecution *scan = (ScanExecution *) source;
	Selection *rows;

	if (scan->phase == SCAN_SHARED && !scan->is_unlisted)
		scan->phase = SCAN_READING;
	else if (scan->phase == SCAN_SHARED)
		scan->phase = pg_atomic_test_set_flag(scan->sole_claim) ? SCAN_IDLE : SCAN_FINISHED;
	if (scan->phase == SCAN_FINISHED)
		return NULL;
	if (scan->held_error != NULL)
		ReThrowError(scan->held_error);

	MemoryContextSwitchTo(scan->context);
	if (scan->phase == SCAN_IDLE)
		start_run(scan);
	rows = scan->phase == SCAN_LOOKING_UP ? next_found_batch(scan) : next_read_batch(scan);
	if (rows != NULL)
		narrow_batch((ForeignScanState *) scan->scope.node, rows);
	else
		scan->phase = SCAN_FINISHED;
	return rows;
}

static const ValueVector *
batch_column(Source *source, int column)
{
	ScanExecution *scan = (ScanExecution *) source;

	if (scan->phase == SCAN_LOOKING_UP)
		return source_column(scan->found, scan->rescan.places[column]);
	return reader_column(scan->reader, column);
}

TupleTableSlot *
scan_iterate(ForeignScanState *node)
{
	ScanExecution *scan = node->fdw_state;
	TupleTableSlot *slot = ExecClearTuple(node->ss.ss_ScanTupleSlot);

	if (!row_output_next(&scan->output, slot))
		return slot;
	if (unlikely(scan->forms_rows))
		call_scan_form_row(scan->call, slot);
	return ExecStoreVirtualTuple(slot);
}

/*
 * While they recheck a concurrently updated row, releases from before November 2025 call this in
 * place of scan_iterate for a scan without a relation, even one in a subquery.
 */
bool
scan_recheck(ForeignScanState *node, TupleTableSlot *slot)
{
	MemoryContext caller = MemoryContextSwitchTo(node->ss.ps.ps_ExprContext->ecxt_per_tuple_memory);

	if (((Scan *) node->ss.ps.plan)->scanrelid == 0)
		scan_iterate(node);
	MemoryContextSwitchTo(caller);
	return true;
}

void
scan_rescan(ForeignScanState *node)
{
	ScanExecution *scan = node->fdw_state;

	/* A Gather may lay out the work afresh before this call, as well as after it. */
	if (scan->phase != SCAN_SHARED)
		scan->phase = SCAN_IDLE;
	row_output_restart(&scan->output);
	scan->key_filters = key_filter_uses_clear(scan->key_filters);
	if (scan->plan.call_varies && scan->reader != NULL && call_scan_is_outdated(scan->call))
		close_reader_of_call(scan);

	restart_conditions(scan);
	if (scan->top_n != NULL)
		top_n_restart(scan->top_n);
}

void
scan_abandon(ScanExecution *scan)
{
	if (scan->reader != NULL)
		reader_abandon(scan->reader);
	progress_end(&scan->progress);
}

/* Also called after each FETCH from a cursor, so the reader must stay as it is. */
void
scan_shutdown(ForeignScanState *node)
{
	ScanExecution *scan = node->fdw_state;

	if (scan->reader != NULL)
		reader_detach(scan->reader);
	progress_detach(&scan->progress);
	if (scan->phase == SCAN_SHARED)
		scan->phase = SCAN_FINISHED;
}

void
scan_end(ForeignScanState *node)
{
	ScanExecution *scan = node->fdw_state;

	progress_end(&scan->progress);
	rescan_forget(&scan->rescan);
	if (scan->reader != NULL)
		reader_end(scan->reader);
	if (scan->call == NULL)
		table_close(scan->table->relation, NoLock);
	if (scan->context != NULL)
		MemoryContextDelete(scan->context);
}

/*
 * The size depends on the listing alone, so it also suits a rescan that chooses other files.
 *
 * This is called for scans that will never run too, such as those of partitions that are pruned at
 * run time.  So if listing fails, it is left to the first process that asks for a row to try again.
 */
Size
scan_estimate_shared(ForeignScanState *node, ParallelContext *parallel)
{
	ScanExecution *scan = node->fdw_state;
	MemoryContext caller = MemoryContextSwitchTo(scan->context);
	Size size = READER_OFFSET;

	ensure_listing_by(scan, pruner_try_list);
	scan->is_unlisted = scan->listing == NULL;
	if (!scan->is_unlisted)
	{
		reader_start(scan->reader, scan->listing, NULL, 0);
		size = add_size(size, reader_shared_size(scan->reader));
	}
	reader_rest(scan->reader);
	MemoryContextSwitchTo(caller);
	return size;
}

/* Lays out the work for a first run and for a rescan alike. */
void
scan_share(ForeignScanState *node, ParallelContext *parallel, void *shared)
{
	ScanExecution *scan = node->fdw_state;
	MemoryContext caller = MemoryContextSwitchTo(scan->context);
	SharedScan *head = shared;

	head->is_unlisted = scan->is_unlisted;
	scan->sole_claim = &head->sole_claim;
	pg_atomic_init_flag(scan->sole_claim);
	if (!scan->is_unlisted)
	{
		reader_detach(scan->reader);
		start_reader(scan);
		reader_share(scan->reader, (char *) shared + READER_OFFSET);
	}
	progress_share(&scan->progress, &head->progress);
	scan->phase = SCAN_SHARED;
	MemoryContextSwitchTo(caller);
}

/* Is the worker nearly done when this scan is: does the scan drive its plan, which gives few rows? */
static bool
ends_worker(const ForeignScanState *node)
{
	const Plan *plan = node->ss.ps.state->es_plannedstmt->planTree;

	if (plan->plan_rows > MAX_BATCH_ROWS)
		return false;
	while (plan != NULL && plan != node->ss.ps.plan)
		plan = IsA(plan, CustomScan) && ((const CustomScan *) plan)->custom_plans != NIL
				   ? linitial(((const CustomScan *) plan)->custom_plans)
				   : outerPlan(plan);
	return plan != NULL;
}

void
scan_attach(ForeignScanState *node, shm_toc *toc, void *shared)
{
	ScanExecution *scan = node->fdw_state;
	MemoryContext caller = MemoryContextSwitchTo(scan->context);
	SharedScan *head = shared;

	scan->is_unlisted = head->is_unlisted;
	scan->sole_claim = &head->sole_claim;
	open_reader(scan);
	if (!scan->is_unlisted)
		reader_attach(scan->reader, (char *) shared + READER_OFFSET, ends_worker(node));
	reader_rest(scan->reader);
	progress_attach(&scan->progress, &head->progress);
	scan->phase = SCAN_SHARED;
	MemoryContextSwitchTo(caller);
}
