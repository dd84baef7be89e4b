/*
 * join.c
 *		The operator for hash joins of every kind.
 *
 * The build side goes to a spool.  If all of it fits in memory, each process makes a table of it, and
 * the probe side streams past.  If not, the probe side is spooled too, and processes claim pairs of
 * partitions.  Either way, the probe side is first given a filter on the build side's keys.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "query/join/join.h"
#include "query/join/matcher.h"

/* Shares of the workspace */
#define FILTER_SHARE(limit) ((limit) / 8)
#define BUILD_SPOOL_SHARE(limit) ((limit) / 2)
#define PROBE_SPOOL_SHARE(limit) ((limit) / 4)
#define PARTITION_SHARE(limit) ((limit) / 2)

typedef enum JoinPhase
{
	JOIN_UNSTARTED,
	JOIN_IN_ONE_TABLE,
	JOIN_BY_PARTITIONS
} JoinPhase;

typedef struct Joiner
{
	Source source;
	Source *probe;
	Source *build;
	int flags;
	Keys *keys;
	List *key_columns;
	Workspace *workspace;
	Source *matcher;
	Spool *build_spool; /* while partitions are split, the innermost; as is the next */
	Spool *probe_spool;

	JoinPhase phase;
	MemoryContext table_memory;
	JoinTable *whole_table; /* NULL until it is made, and if there are partitions */
	MemoryContext filter_memory;
	KeyFilter *filter;      /* NULL if there is none */
	bool is_build_filtered; /* by a join above, for this run only */
} Joiner;

static bool
fits_in_one_table(const Joiner *join, SpoolSize size)
{
	/* Only a process that sees all probe rows of a key knows which build rows have no partner. */
	if (join->workspace->shared != NULL && (join->flags & JOIN_MARKS_BUILD_ROWS))
		return false;
	return join->key_columns == NIL ||
		   size.bytes_in_files + size.bytes_in_memory / join->workspace->participant_count +
				   join_table_bytes(size.rows) +
				   MemoryContextMemAllocated(join->filter_memory, false) <=
			   join->workspace->limit;
}

static void
create_filter(Joiner *join, uint64 key_count)
{
	MemoryContext caller = MemoryContextSwitchTo(join->filter_memory);

	/* A filter runs before conditions that may be there to hide rows. */
	if (join->key_columns != NIL && !(join->flags & JOIN_GIVES_PROBE_MISSES) &&
		keys_are_leakproof(join->keys))
		join->filter =
			key_filter_create(join->keys, key_count, FILTER_SHARE(join->workspace->limit));
	MemoryContextSwitchTo(caller);
}

/* A NULL key that a filter lets pass, or that is added to it, does no harm. */
static void
fill_filter(Joiner *join)
{
	Source *rows = spool_read(join->build_spool, ALL_PARTITIONS, NULL);
	uint64 hashes[MAX_BATCH_ROWS];

	while (source_next(rows))
	{
		const ValueVector *const *keys = source_first_columns(rows, keys_count(join->keys));
		MemoryContext caller = MemoryContextSwitchTo(rows->batch.memory);

		keys_hash(join->keys, KEYS_KEPT, keys, rows->rows, hashes);
		key_filter_add(join->filter, hashes, rows->rows);
		MemoryContextSwitchTo(caller);
	}
}

/* For a process that has entered the spool.  The filter, if any, is applied here. */
static void
spool_side(Joiner *join, Source *side, Spool *spool, bool gives_misses, const KeyFilter *filter)
{
	KeyFilterUse use = {.filter = filter};

	while (source_next(side))
	{
		const ValueVector *const *keys = source_first_columns(side, keys_count(join->keys));
		MemoryContext caller = MemoryContextSwitchTo(side->batch.memory);

		if (!gives_misses)
			rows_with_keys(join->keys, keys, side->rows, side->rows);
		if (filter != NULL && key_filter_is_due(&use))
			key_filter_apply(&use, keys, side->rows);
		MemoryContextSwitchTo(caller);
		if (side->rows->count > 0)
			spool_add_batch(spool, side);
	}
}

static bool
offer_own_filter(Joiner *join)
{
	return join->filter != NULL &&
		   source_offer_filter(join->probe, join->filter, join->key_columns);
}

static void
spool_probe_side(Joiner *join)
{
	if (spool_enter(join->probe_spool))
	{
		if (join->filter != NULL)
			fill_filter(join);
		spool_side(join, join->probe, join->probe_spool, join->flags & JOIN_GIVES_PROBE_MISSES,
				   offer_own_filter(join) ? NULL : join->filter);
	}
	spool_finish(join->probe_spool);
}

static JoinTable *
build_table(Joiner *join, int partition, KeyFilter *filter)
{
	MemoryContext caller = MemoryContextSwitchTo(join->table_memory);
	JoinTable *table = join_table_build(join->build_spool, partition, join->keys, filter);

	MemoryContextSwitchTo(caller);
	workspace_note_memory(join->workspace);
	return table;
}

static void
start_matching(Joiner *join, Source *probe, JoinTable *table)
{
	MemoryContext caller = MemoryContextSwitchTo(join->table_memory);

	matcher_start(join->matcher, probe, table);
	MemoryContextSwitchTo(caller);
}

/* Makes the one table if it can. */
static void
take_build_side(Joiner *join)
{
	SpoolSize size;

	if (spool_enter(join->build_spool))
		spool_side(join, join->build, join->build_spool, join->flags & JOIN_GIVES_BUILD_MISSES,
				   NULL);
	spool_finish(join->build_spool);
	size = spool_size(join->build_spool, ALL_PARTITIONS);
	create_filter(join, size.rows);
	if (size.rows > 0 && !fits_in_one_table(join, size))
		return;
	join->whole_table = build_table(join, ALL_PARTITIONS, join->filter);

	/* The table has its own copy of what was in a file, so a table that is kept holds none open. */
	if (size.bytes_in_memory == 0)
		spool_reset(join->build_spool);
}

static void
start_join(Joiner *join)
{
	if (join->whole_table == NULL)
		take_build_side(join);
	join->phase = join->whole_table != NULL ? JOIN_IN_ONE_TABLE : JOIN_BY_PARTITIONS;
	if (join->phase == JOIN_BY_PARTITIONS)
		spool_probe_side(join);
	else if (join->whole_table->count > 0 || (join->flags & JOIN_GIVES_PROBE_MISSES))
	{
		offer_own_filter(join);
		start_matching(join, join->probe, join->whole_table);
	}
}

static void
start_partition(Joiner *join, int partition)
{
	SpoolSize build = spool_size(join->build_spool, partition);

	if ((build.rows == 0 && !(join->flags & JOIN_GIVES_PROBE_MISSES)) ||
		(spool_size(join->probe_spool, partition).rows == 0 &&
		 !(join->flags & JOIN_GIVES_BUILD_MISSES)))
		return;

	/* As in the server's own join, the rows of one key are held together whatever they take. */
	if (build.bytes_in_files + join_table_bytes(build.rows) >
			PARTITION_SHARE(join->workspace->limit) &&
		spool_can_split(join->build_spool, partition))
	{
		join->build_spool = spool_split(join->build_spool, partition);
		join->probe_spool = spool_split(join->probe_spool, partition);
	}
	else
		start_matching(join, spool_read(join->probe_spool, partition, NULL),
					   build_table(join, partition, NULL));
}

/* False if none is left. */
static bool
take_next_partition(Joiner *join)
{
	int partition = spool_claim(join->build_spool);
	Spool *outer;

	matcher_start(join->matcher, NULL, NULL);
	MemoryContextReset(join->table_memory);
	if (partition >= 0)
		start_partition(join, partition);
	else if ((outer = spool_pop(join->build_spool)) != NULL)
	{
		join->build_spool = outer;
		join->probe_spool = spool_pop(join->probe_spool);
	}
	else
		return false;
	return true;
}

static Selection *
next_rows(Source *source)
{
	Joiner *join = (Joiner *) source;
	Selection *rows;

	if (join->phase == JOIN_UNSTARTED)
		start_join(join);
	while ((rows = source_next(join->matcher)) == NULL)
		if (join->phase != JOIN_BY_PARTITIONS || !take_next_partition(join))
			break;
	return rows;
}

static const ValueVector *
joined_column(Source *source, int column)
{
	return source_column(((Joiner *) source)->matcher, column);
}

/*
 * A filter on one side's columns may drop that side's rows, unless the other side's would then be
 * given without a partner, or with another partner than their first.
 */
static bool
pass_filter_on(Source *source, const KeyFilter *filter, List *columns)
{
	Joiner *join = (Joiner *) source;
	int probe_width = list_length(join->probe->types);
	List *of_build = NIL;
	ListCell *cell;

	foreach (cell, columns)
		if (lfirst_int(cell) >= probe_width)
			of_build = lappend_int(of_build, lfirst_int(cell) - probe_width);
	if (of_build == NIL)
		return !(join->flags & JOIN_MARKS_BUILD_ROWS) &&
			   source_offer_filter(join->probe, filter, columns);
	if (list_length(of_build) < list_length(columns) || join->whole_table != NULL ||
		(join->flags & (JOIN_GIVES_PROBE_MISSES | JOIN_PROBE_ROW_ONCE)) ||
		!source_offer_filter(join->build, filter, of_build))
		return false;
	join->is_build_filtered = true;
	return true;
}

static void
reset_joiner(Source *source)
{
	Joiner *join = (Joiner *) source;

	source_reset(join->matcher);
	source_reset(join->probe);
	join->probe_spool = spool_unwind(join->probe_spool);
	join->phase = JOIN_UNSTARTED;
	if (join->whole_table != NULL && join->build->is_unchanged && !join->is_build_filtered &&
		!(join->flags & JOIN_MARKS_BUILD_ROWS) && join->workspace->shared == NULL)
		return;

	source_reset(join->build);
	join->build_spool = spool_unwind(join->build_spool);
	MemoryContextReset(join->table_memory);
	MemoryContextReset(join->filter_memory);
	join->whole_table = NULL;
	join->filter = NULL;
	join->is_build_filtered = false;
}

Source *
join_create(Source *probe, Source *build, const JoinPlan *plan, Workspace *workspace,
			ExprScope *scope)
{
	static const SourceMethods methods = {next_rows, joined_column, pass_filter_on, reset_joiner};
	Joiner *join = palloc(sizeof(Joiner));
	Keys *keys = keys_create(plan->operators, plan->collations, probe->types, build->types);
	const RecordLayout *layout = record_layout_create(build->types, 0);
	double expected_bytes =
		plan->expected_build_rows * (double) (layout->width + sizeof(JoinEntry));

	*join = (Joiner){
		.probe = probe, .build = build, .flags = plan->flags, .keys = keys, .workspace = workspace};
	for (int key = 0; key < keys_count(keys); key++)
		join->key_columns = lappend_int(join->key_columns, key);
	join->matcher = matcher_create(probe->types, layout, keys, plan, scope);
	join->build_spool =
		spool_create(workspace, &(SpoolShape){layout, keys, KEYS_KEPT, expected_bytes,
											  BUILD_SPOOL_SHARE(workspace->limit)});
	join->probe_spool = spool_create(workspace, &(SpoolShape){record_layout_create(probe->types, 0),
															  keys, KEYS_SOUGHT, expected_bytes,
															  PROBE_SPOOL_SHARE(workspace->limit)});
	join->table_memory =
		AllocSetContextCreate(workspace->memory, "CSV join table", WORKSPACE_CONTEXT_SIZES(8192));
	join->filter_memory =
		AllocSetContextCreate(workspace->memory, "CSV key filter", WORKSPACE_CONTEXT_SIZES(8192));
	source_init(&join->source, &methods, join->matcher->types);
	return &join->source;
}
