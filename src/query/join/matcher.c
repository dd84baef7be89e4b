/*
 * matcher.c
 *		Joins a source's rows to those of one table in memory.
 *
 * A probe batch is matched in rounds.  Each collects up to a batch of pairs with equal hashes, and
 * keeps those whose keys are equal and that meet the other conditions.  After the last round come
 * the batch's rows that found no partner, and after the last batch those of the table.
 */
#include "postgres.h"

#include "query/expression.h"
#include "query/join/matcher.h"
#include "query/join/range_index.h"
#include "query/selection.h"

typedef struct JoinCondition
{
	Filter *filter;
	Bitmapset *columns;
} JoinCondition;

typedef struct Matcher
{
	Source source;
	int flags;
	Keys *keys;
	const RecordLayout *layout;
	int probe_width;
	JoinCondition *conditions;
	int condition_count;
	RangeBounds *bounds; /* NULL if the conditions have none */
	char *null_record;
	const ValueVector **probe_nulls; /* by column, if build rows may be given alone */

	Source *probe; /* NULL once it has ended */
	JoinTable *table;
	bool *marks;       /* by entry: it has a partner */
	uint32 last_entry; /* that has been looked at for the misses */

	/* The probe batch, by its rows */
	Selection seeking; /* those that are not at the end of their chain */
	int round;
	bool has_misses_to_give;
	uint64 hashes[MAX_BATCH_ROWS];
	uint32 *links[MAX_BATCH_ROWS]; /* where the number of the next entry to look at stands */
	uint32 firsts[MAX_BATCH_ROWS]; /* of its candidates, if the table has ranges; as is the next */
	uint32 lasts[MAX_BATCH_ROWS];
	bool has_partner[MAX_BATCH_ROWS];

	/* The batch that is given, by its rows */
	Selection rows;
	bool is_in_place; /* each is where its probe row is, so the probe's vectors serve as they are */
	uint16 probe_rows[MAX_BATCH_ROWS];
	uint32 entries[MAX_BATCH_ROWS];
	char *records[MAX_BATCH_ROWS];
} Matcher;

static void
seek_in_ranges(Matcher *matcher)
{
	Selection *seeking = &matcher->seeking;
	int kept = 0;

	range_index_search(matcher->bounds, matcher->table, matcher->probe, seeking, matcher->hashes,
					   matcher->firsts, matcher->lasts);
	for (int i = 0, count = seeking->count; i < count; i++)
	{
		uint16 row = seeking->rows[i];

		matcher->links[row] = &matcher->firsts[row];
		seeking->rows[kept] = row;
		kept += matcher->firsts[row] <= matcher->lasts[row];
	}
	seeking->count = kept;
}

static void
start_probe_batch(Matcher *matcher)
{
	const JoinTable table = *matcher->table;
	const ValueVector *const *keys =
		source_first_columns(matcher->probe, keys_count(matcher->keys));
	Selection *seeking = &matcher->seeking;
	int kept = 0;

	copy_selection(seeking, matcher->probe->rows);
	rows_with_keys(matcher->keys, keys, seeking, seeking);
	keys_hash(matcher->keys, KEYS_SOUGHT, keys, seeking, matcher->hashes);

	/* The loads of one loop do not depend on each other, so their cache misses overlap. */
	for (int i = 0, count = seeking->count; i < count; i++)
	{
		uint16 row = seeking->rows[i];
		uint32 *head = join_table_head(&table, matcher->hashes[row]);

		matcher->links[row] = head;
		__builtin_prefetch(&table.entries[*head]);
		seeking->rows[kept] = row;
		kept += *head != 0;
	}
	seeking->count = kept;
	if (table.ranges != NULL)
		seek_in_ranges(matcher);
	matcher->round = 0;
	matcher->has_misses_to_give = matcher->flags & JOIN_GIVES_PROBE_MISSES;
	memset(matcher->has_partner, false, sizeof(matcher->has_partner));
}

/* The end of a chain is 0, which wraps around. */
static inline bool
is_candidate(uint32 entry, uint32 last)
{
	return entry - 1 < last;
}

/* A row takes at most so many entries.  Marked ones leave their chains, if they are to be retired. */
static pg_attribute_always_inline void
collect_pairs(Matcher *matcher, int quota, bool retires)
{
	JoinEntry *entries = matcher->table->entries;
	Selection *seeking = &matcher->seeking;
	bool is_first_round = matcher->round == 0;
	bool has_ranges = matcher->table->ranges != NULL;
	int place = 0;
	int displaced = 0;
	int pairs = 0;
	int kept = 0;

	for (int i = 0, count = seeking->count; i < count; i++)
	{
		int row = seeking->rows[i];
		uint32 hash = matcher->hashes[row] >> 32;
		uint32 *link = matcher->links[row];
		uint32 last = has_ranges ? matcher->lasts[row] : PG_UINT32_MAX;
		int end;

		place = is_first_round ? Max(place, row) : place;
		end = Min(place + quota, MAX_BATCH_ROWS);
		while (is_candidate(*link, last) && place < end)
		{
			JoinEntry *entry = &entries[*link];

			if (retires && matcher->marks[*link])
			{
				*link = entry->next;
				continue;
			}
			if (entry->hash == hash)
			{
				__builtin_prefetch(entry->record);
				matcher->probe_rows[place] = row;
				matcher->entries[place] = *link;
				matcher->records[place] = entry->record;
				displaced |= place ^ row;
				matcher->rows.rows[pairs++] = place++;
			}
			link = &entry->next;
		}
		matcher->links[row] = link;
		seeking->rows[kept] = row;
		kept += is_candidate(*link, last);
	}
	seeking->count = kept;
	matcher->rows.count = pairs;
	matcher->is_in_place = displaced == 0;
}

/* Notes who has found a partner, and drops the pairs of those who needed only one. */
static void
mark_partners(Matcher *matcher)
{
	bool probe_once = matcher->flags & JOIN_PROBE_ROW_ONCE;
	bool build_once = matcher->flags & JOIN_BUILD_ROW_ONCE;
	Selection *rows = &matcher->rows;
	int kept = 0;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		uint16 pair = rows->rows[i];
		bool *has_partner = &matcher->has_partner[matcher->probe_rows[pair]];
		bool is_spare = probe_once && *has_partner;

		*has_partner = true;
		if (matcher->marks != NULL)
		{
			is_spare |= build_once && matcher->marks[matcher->entries[pair]];
			matcher->marks[matcher->entries[pair]] = true;
		}
		rows->rows[kept] = pair;
		kept += !is_spare;
	}
	rows->count = matcher->flags & JOIN_GIVES_PAIRS ? kept : 0;
	if (probe_once)
		select_marked(&matcher->seeking, matcher->has_partner, false, &matcher->seeking);
}

static Selection *
next_pairs(Matcher *matcher)
{
	Source *source = &matcher->source;
	Selection *rows = source->rows = &matcher->rows;
	Selection others;

	/* A row that needs one partner tries one entry, then two, then four. */
	if (matcher->flags & JOIN_BUILD_ROW_ONCE)
		collect_pairs(matcher, MAX_BATCH_ROWS, true);
	else if (matcher->flags & JOIN_PROBE_ROW_ONCE)
		collect_pairs(matcher, 1 << Min(matcher->round, 10), false);
	else
		collect_pairs(matcher, MAX_BATCH_ROWS, false);
	matcher->round++;
	if (rows->count == 0)
		return rows;

	keys_match(matcher->keys, source_first_columns(source, keys_count(matcher->keys)),
			   matcher->layout, matcher->records, rows, &others);
	for (int i = 0; i < matcher->condition_count && rows->count > 0; i++)
		filter_apply(matcher->conditions[i].filter,
					 source_fill(source, matcher->conditions[i].columns), rows);
	if (matcher->flags != JOIN_GIVES_PAIRS)
		mark_partners(matcher);

	/* The probe's further columns need not be made for rows that will not be seen again. */
	if (matcher->is_in_place && matcher->seeking.count == 0 && !matcher->has_misses_to_give)
	{
		copy_selection(matcher->probe->rows, rows);
		return matcher->probe->rows;
	}
	return rows;
}

static Selection *
probe_misses(Matcher *matcher)
{
	Selection *rows = matcher->probe->rows;

	select_marked(rows, matcher->has_partner, false, rows);
	for (int i = 0; i < rows->count; i++)
		matcher->records[rows->rows[i]] = matcher->null_record;
	matcher->is_in_place = true;
	matcher->has_misses_to_give = false;
	return rows;
}

static Selection *
build_misses(Matcher *matcher)
{
	int count = 0;

	while (count < MAX_BATCH_ROWS && matcher->last_entry < matcher->table->count)
	{
		matcher->records[count] = matcher->table->entries[++matcher->last_entry].record;
		count += !matcher->marks[matcher->last_entry];
	}
	return count > 0 ? select_first_rows(&matcher->rows, count) : NULL;
}

static Selection *
next_rows(Source *source)
{
	Matcher *matcher = (Matcher *) source;

	if (matcher->seeking.count > 0)
		return next_pairs(matcher);
	if (matcher->has_misses_to_give)
		return probe_misses(matcher);
	if (matcher->probe != NULL && source_next(matcher->probe))
	{
		start_probe_batch(matcher);
		return next_pairs(matcher);
	}
	matcher->probe = NULL;
	return matcher->table != NULL && (matcher->flags & JOIN_GIVES_BUILD_MISSES)
			   ? build_misses(matcher)
			   : NULL;
}

static const ValueVector *
joined_column(Source *source, int column)
{
	Matcher *matcher = (Matcher *) source;

	if (column >= matcher->probe_width)
		records_read(matcher->layout, column - matcher->probe_width, matcher->records, source->rows,
					 source_vector(source, column));
	else if (matcher->probe == NULL)
		return matcher->probe_nulls[column];
	else if (matcher->is_in_place)
		return source_column(matcher->probe, column);
	else
		vector_gather(source_vector(source, column), source_column(matcher->probe, column),
					  matcher->probe_rows, source->rows);
	return source_vector(source, column);
}

static void
reset_matcher(Source *source)
{
	Matcher *matcher = (Matcher *) source;

	for (int i = 0; i < matcher->condition_count; i++)
		filter_restart(matcher->conditions[i].filter);
	matcher_start(source, NULL, NULL);
}

Source *
matcher_create(List *probe_types, const RecordLayout *build_layout, Keys *keys,
			   const JoinPlan *plan, ExprScope *scope)
{
	static const SourceMethods methods = {next_rows, joined_column, NULL, reset_matcher};
	Matcher *matcher = palloc0(sizeof(Matcher));
	ListCell *cell;

	source_init(&matcher->source, &methods, list_concat_copy(probe_types, build_layout->types));
	matcher->flags = plan->flags;
	matcher->keys = keys;
	matcher->layout = build_layout;
	matcher->probe_width = list_length(probe_types);
	matcher->null_record = record_of_nulls(build_layout);
	matcher->conditions = palloc(list_length(plan->conditions) * sizeof(JoinCondition));
	foreach (cell, plan->conditions)
		matcher->conditions[matcher->condition_count++] =
			(JoinCondition){filter_create(lfirst(cell), true, scope), columns_of(lfirst(cell))};
	matcher->bounds =
		range_bounds_create(plan->conditions, matcher->probe_width, build_layout, scope);
	matcher->probe_nulls = palloc(matcher->probe_width * sizeof(ValueVector *));
	for (int i = 0; (plan->flags & JOIN_GIVES_BUILD_MISSES) && i < matcher->probe_width; i++)
		matcher->probe_nulls[i] = vector_of_nulls(list_nth_oid(probe_types, i));
	return &matcher->source;
}

void
matcher_start(Source *source, Source *probe, JoinTable *table)
{
	Matcher *matcher = (Matcher *) source;

	matcher->probe = probe;
	matcher->table = table;
	if (table != NULL && matcher->bounds != NULL)
		range_index_build(matcher->bounds, table);
	matcher->marks =
		table != NULL && (matcher->flags & JOIN_MARKS_BUILD_ROWS)
			? palloc_extended((Size) table->count + 1, MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO)
			: NULL;
	matcher->last_entry = 0;
	matcher->seeking.count = 0;
	matcher->has_misses_to_give = false;
}
