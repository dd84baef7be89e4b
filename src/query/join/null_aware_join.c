/*
 * null_aware_join.c
 *		A left or anti join all of whose rows depend on whether its right side has a NULL key.
 *
 * It is an ordinary join between two sources: one that watches the right side's rows go in, and one
 * that amends what comes out.  No join gives a row without a partner before all processes have seen
 * all of the other side.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"

#include "query/join/null_aware_join.h"
#include "query/records/signals.h"
#include "query/selection.h"

#define SAW_ROW 0x01
#define SAW_NULL 0x02

typedef struct Watcher
{
	Source source;
	Source *right;
	bool is_anti;
	Signals seen;
} Watcher;

typedef struct NullAwareJoin
{
	Source source;
	Source *join;
	Watcher watcher;
	int left_key_column;
} NullAwareJoin;

static Selection *
next_watched(Source *source)
{
	Watcher *watcher = (Watcher *) source;
	Selection *rows = source_next(watcher->right);
	Selection room;

	if (rows == NULL)
		return NULL;
	signals_set(&watcher->seen, SAW_ROW);
	if (rows_with_values(source_column(watcher->right, 0), rows, &room)->count < rows->count)
		signals_set(&watcher->seen, SAW_NULL);
	return rows;
}

static const ValueVector *
watched_column(Source *source, int column)
{
	return source_column(((Watcher *) source)->right, column);
}

/* To NOT IN, it matters what the rows are that a filter would drop. */
static bool
offer_to_watched(Source *source, const struct KeyFilter *filter, List *columns)
{
	Watcher *watcher = (Watcher *) source;

	return !watcher->is_anti && source_offer_filter(watcher->right, filter, columns);
}

static void
reset_watcher(Source *source)
{
	Watcher *watcher = (Watcher *) source;

	source_reset(watcher->right);
	watcher->seen.own = 0;
}

/* A value that has no partner might be the same as a NULL, on either side, if there is any row. */
static Selection *
next_rows(Source *source)
{
	NullAwareJoin *aware = (NullAwareJoin *) source;
	Selection *rows = source_next(aware->join);
	uint32 seen = signals_get(&aware->watcher.seen);

	if (rows == NULL || !aware->watcher.is_anti || seen == 0)
		return rows;
	if (seen & SAW_NULL)
		return NULL;
	rows_with_values(source_column(aware->join, aware->left_key_column), rows, rows);
	return rows;
}

static const ValueVector *
amended_column(Source *source, int column)
{
	NullAwareJoin *aware = (NullAwareJoin *) source;
	ValueVector *alarm;

	if (column < list_length(aware->join->types))
		return source_column(aware->join, column);
	alarm = source_vector(source, column);
	vector_store(alarm, 0, BoolGetDatum(signals_get(&aware->watcher.seen) & SAW_NULL), false);
	vector_repeat(alarm, MAX_BATCH_ROWS, alarm, 0);
	return alarm;
}

static bool
offer_to_join(Source *source, const struct KeyFilter *filter, List *columns)
{
	return source_offer_filter(((NullAwareJoin *) source)->join, filter, columns);
}

static void
reset_join(Source *source)
{
	NullAwareJoin *aware = (NullAwareJoin *) source;

	aware->watcher.source.is_unchanged = aware->watcher.right->is_unchanged;
	source_reset(aware->join);
}

Source *
null_aware_join_create(Source *probe, Source *build, const JoinPlan *plan, Workspace *workspace,
					   ExprScope *scope)
{
	static const SourceMethods watching = {next_watched, watched_column, offer_to_watched,
										   reset_watcher};
	static const SourceMethods amending = {next_rows, amended_column, offer_to_join, reset_join};
	NullAwareJoin *aware = palloc0(sizeof(NullAwareJoin));
	Watcher *watcher = &aware->watcher;
	bool probes_left = plan->flags & JOIN_GIVES_PROBE_MISSES;

	watcher->right = probes_left ? build : probe;
	watcher->is_anti = !(plan->flags & JOIN_GIVES_PAIRS);
	watcher->seen = signals_create(workspace);
	source_init(&watcher->source, &watching, watcher->right->types);

	aware->join = probes_left ? join_create(probe, &watcher->source, plan, workspace, scope)
							  : join_create(&watcher->source, build, plan, workspace, scope);
	aware->left_key_column = probes_left ? 0 : list_length(probe->types);
	source_init(
		&aware->source, &amending,
		list_concat_copy(aware->join->types, watcher->is_anti ? NIL : list_make1_oid(BOOLOID)));
	return &aware->source;
}
