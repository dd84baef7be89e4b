/*
 * reduction.c
 *		Reduces the rows of each key, for any number of keys and in parallel.
 *
 * Rows go to the reducer until its memory is full.  What it has made of them then goes to a spool,
 * and it starts afresh; or, if that was hardly less than it took in, the next rows go straight to
 * the spool.  At the end, processes claim the spool's partitions and reduce each on its own.  One
 * that is still too large is split.  None of this relies on an estimate.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "query/group/reduction.h"
#include "query/selection.h"

/* Reducing early pays if it leaves at most this share.  If not, it is tried again much later. */
#define MAX_REMAINING_SHARE 0.5
#define ROWS_PASSED_PER_ROW_TRIED 32

/* So many first rows with hardly a key twice are taken for a sign that the table would not pay. */
#define FIRST_LOOK_ROWS 4096
#define FIRST_LOOK_KEY_SHARE 0.98

/* What a key takes in a table beyond its record, on average. */
#define SLOT_BYTES 24

struct Reduction
{
	Source results;
	Reducer *reducer;
	Workspace *workspace;
	Size table_limit; /* the rest of the workspace is the spool's */
	bool expects_few_keys;
	MemoryContext scratch;
	Spool *spool; /* while partitions are split, the innermost */

	bool has_spooled;
	bool has_looked;
	int64 rows_taken; /* by the reducer since it was last emptied */
	int64 rows_kept;  /* of those, under EARLY_SCREEN */
	int64 rows_to_pass;
	int64 last_key_count; /* of the partition before, to size the next table by */
	bool has_results;     /* the reducer is giving them */
};

static void
empty_reducer(Reduction *reduction)
{
	Reducer *reducer = reduction->reducer;

	if (reducer->table == NULL)
		return;
	workspace_note_memory(reduction->workspace);
	MemoryContextReset(reducer->memory);
	reducer->table = NULL;
	reducer->promised_size = 0;
	source_reset(&reducer->results);
	reduction->rows_taken = reduction->rows_kept = 0;
}

static void
give_to_reducer(Reduction *reduction, const ValueVector *const *columns, const uint64 *hashes,
				Selection *rows)
{
	Reducer *reducer = reduction->reducer;

	if (reducer->table == NULL)
		reducer->table = groups_create(reducer->keys, reducer->layout, reduction->last_key_count,
									   reducer->memory);
	reduction->rows_taken += rows->count;
	reducer->add(reducer, columns, hashes, rows);
	reduction->rows_kept += rows->count;
}

static bool
is_full(const Reduction *reduction)
{
	const Reducer *reducer = reduction->reducer;

	return MemoryContextMemAllocated(reducer->memory, false) + reducer->promised_size +
			   groups_next_growth(reducer->table) >
		   reduction->table_limit;
}

/* Spools what the reducer holds, unless the rows themselves are there already. */
static void
flush_reducer(Reduction *reduction)
{
	Reducer *reducer = reduction->reducer;
	int64 remaining = reduction->rows_kept;

	if (reducer->table == NULL)
		return;
	if (reducer->early_work == EARLY_MERGE)
	{
		remaining = groups_count(reducer->table);
		while (source_next(&reducer->results))
			spool_add_batch(reduction->spool, &reducer->results);
	}
	if ((double) remaining > MAX_REMAINING_SHARE * (double) reduction->rows_taken)
		reduction->rows_to_pass = ROWS_PASSED_PER_ROW_TRIED * reduction->rows_taken;
	reduction->has_spooled = true;
	empty_reducer(reduction);
}

/*
 * In a parallel plan every key goes to the spool anyway, and a short input is over before a full table
 * has shown that it is useless.  Keys may just come in cycles, so only one table's worth of rows is passed.
 * Even that is a loss for a long input.
 */
static void
take_first_look(Reduction *reduction)
{
	const Reducer *reducer = reduction->reducer;

	reduction->has_looked = true;
	if (reduction->workspace->shared == NULL || !reduction->expects_few_keys ||
		reducer->early_work != EARLY_MERGE ||
		(double) groups_count(reducer->table) <
			FIRST_LOOK_KEY_SHARE * (double) reduction->rows_taken)
		return;
	flush_reducer(reduction);
	reduction->rows_to_pass =
		(int64) (reduction->table_limit / (reducer->layout->width + SLOT_BYTES));
}

bool
reduction_enter(Reduction *reduction)
{
	return spool_enter(reduction->spool);
}

void
reduction_add(Reduction *reduction, const ValueVector *const *columns, const Selection *rows)
{
	Reducer *reducer = reduction->reducer;
	MemoryContext caller = MemoryContextSwitchTo(reduction->scratch);
	bool passes = reduction->rows_to_pass > 0;
	uint64 hashes[MAX_BATCH_ROWS];
	Selection kept;

	copy_selection(&kept, rows);
	keys_hash(reducer->keys, KEYS_SOUGHT, columns, rows, hashes);
	reducer->has_all_rows = false;
	if (passes)
		reduction->rows_to_pass -= rows->count;
	else
		give_to_reducer(reduction, columns, hashes, &kept);
	if (passes || reducer->early_work == EARLY_SCREEN)
	{
		spool_add(reduction->spool, columns, hashes, &kept);
		reduction->has_spooled = true;
	}
	if (!passes && is_full(reduction))
		flush_reducer(reduction);
	else if (!reduction->has_looked && reduction->rows_taken >= FIRST_LOOK_ROWS)
		take_first_look(reduction);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(reduction->scratch);
}

void
reduction_finish(Reduction *reduction)
{
	if (reduction->has_spooled || reduction->workspace->shared != NULL ||
		reduction->reducer->end_pass != NULL)
	{
		flush_reducer(reduction);
		reduction->has_spooled = spool_finish_or_leave(reduction->spool);
	}
	reduction->has_results = reduction->reducer->table != NULL;
}

/* One pass over a partition.  False if it is given up for lack of memory. */
static bool
take_partition(Reduction *reduction, int partition, bool may_give_up)
{
	Source *input = spool_read(reduction->spool, partition, NULL);
	uint64 hashes[MAX_BATCH_ROWS];

	while (source_next(input))
	{
		const ValueVector *const *columns = source_first_columns(input, list_length(input->types));
		MemoryContext caller = MemoryContextSwitchTo(input->batch.memory);

		keys_hash(reduction->reducer->keys, KEYS_SOUGHT, columns, input->rows, hashes);
		give_to_reducer(reduction, columns, hashes, input->rows);
		MemoryContextSwitchTo(caller);
		if (may_give_up && groups_count(reduction->reducer->table) > 1 && is_full(reduction))
			return false;
	}
	return true;
}

static void
reduce_partition(Reduction *reduction, int partition)
{
	Reducer *reducer = reduction->reducer;

	reducer->has_all_rows = true;
	if (!take_partition(reduction, partition, spool_can_split(reduction->spool, partition)))
	{
		empty_reducer(reduction);
		reduction->last_key_count = 0;
		reduction->spool = spool_split(reduction->spool, partition);
		return;
	}
	if (reducer->table == NULL)
		return;
	while (reducer->end_pass && reducer->end_pass(reducer, reduction->table_limit))
	{
		workspace_note_memory(reduction->workspace);
		take_partition(reduction, partition, false);
	}
	reducer->rows = spool_read(reduction->spool, partition, NULL);
	reduction->last_key_count = groups_count(reducer->table);
	reduction->has_results = true;
}

static Selection *
next_results(Source *source)
{
	Reduction *reduction = (Reduction *) source;

	for (;;)
	{
		Selection *rows = reduction->has_results ? source_next(&reduction->reducer->results) : NULL;
		int partition;
		Spool *outer;

		if (rows != NULL)
			return rows;
		reduction->has_results = false;
		empty_reducer(reduction);
		if (!reduction->has_spooled)
			return NULL;
		if ((partition = spool_claim(reduction->spool)) >= 0)
			reduce_partition(reduction, partition);
		else if ((outer = spool_pop(reduction->spool)) != NULL)
			reduction->spool = outer;
		else
		{
			spool_reset(reduction->spool);
			reduction->has_spooled = false;
		}
	}
}

static const ValueVector *
result_column(Source *source, int column)
{
	return source_column(&((Reduction *) source)->reducer->results, column);
}

static void
reset_reduction(Source *source)
{
	Reduction *reduction = (Reduction *) source;

	empty_reducer(reduction);
	reduction->spool = spool_unwind(reduction->spool);
	reduction->has_spooled = reduction->has_looked = reduction->has_results = false;
	reduction->rows_to_pass = reduction->last_key_count = 0;
}

Reduction *
reduction_create(Reducer *reducer, Workspace *workspace, double expected_keys)
{
	static const SourceMethods methods = {next_results, result_column, NULL, reset_reduction};
	Reduction *reduction = palloc0(sizeof(Reduction));
	SpoolShape shape = {
		.layout = record_layout_create(reducer->results.types, 0),
		.keys = reducer->keys,
		.expected_bytes = expected_keys * (double) (reducer->layout->width + SLOT_BYTES),
		.allowance = workspace->limit / 4,
	};

	source_init(&reduction->results, &methods, reducer->results.types);
	reduction->reducer = reducer;
	reduction->workspace = workspace;
	reduction->table_limit = workspace->limit - shape.allowance;
	reduction->expects_few_keys = shape.expected_bytes < (double) reduction->table_limit;
	reduction->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "CSV reduction", ALLOCSET_DEFAULT_SIZES);
	reduction->spool = spool_create(workspace, &shape);

	/* Small blocks, so that what is allocated is close to what is used. */
	reducer->memory = AllocSetContextCreate(workspace->memory, "CSV groups", 0, 8192, 65536);
	return reduction;
}

Source *
reduction_results(Reduction *reduction)
{
	return &reduction->results;
}
