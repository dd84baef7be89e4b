/*
 * sorter.c
 *		The operator that brings the rows of each key together, and sorts them.
 *
 * All rows go to a spool, by the hash of their keys, and each partition is sorted in memory.  One that
 * is too large is split until its parts fit: by more bits of the hash; where that fails, into one key
 * and the rest; and the rows of one key by ranges of their order, with bounds from a sample.  The parts
 * are given one after another, so nothing is ever merged.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "query/records/group_table.h"
#include "query/records/spool.h"
#include "query/selection.h"
#include "query/sort/record_sort.h"
#include "query/sort/sorter.h"

/* Shares of the workspace */
#define SPOOL_SHARE(limit) ((limit) / 4)
#define SORT_SHARE(limit) ((limit) -SPOOL_SHARE(limit))
#define SAMPLE_SHARE(limit) ((limit) / 4)

#define SAMPLE_ROWS 4096

/* What a key takes in a table beyond its record, at most. */
#define SLOT_BYTES 32

typedef struct Sorter
{
	Source source;
	Source *input;
	Workspace *workspace;
	Keys *keys;
	const RecordLayout *key_layout; /* its state is the key's number, from 1 on */
	RecordOrder order;
	Spool *spool;     /* while partitions are split, the innermost */
	int range_levels; /* so many of the innermost spools are split by ranges */
	MemoryContext memory;
	bool is_fed;

	/* The partition that is being given: as it is read, or else sorted */
	Source *unsorted;
	char **sorted;
	uint64 sorted_left;

	Selection rows;
	char *const *records;
} Sorter;

static uint64
bytes_to_sort(const Sorter *sorter, SpoolSize size)
{
	return size.bytes_in_files + record_sort_bytes(&sorter->order, size.rows) +
		   (keys_count(sorter->keys) > 0 ? size.rows * (sorter->key_layout->width + SLOT_BYTES)
										 : 0);
}

static void
number_keys(Sorter *sorter, GroupTable *table, Source *rows, uint32 *numbers)
{
	const ValueVector *const *keys = source_first_columns(rows, keys_count(sorter->keys));
	MemoryContext caller = MemoryContextSwitchTo(rows->batch.memory);
	uint32 count = groups_count(table);
	uint64 hashes[MAX_BATCH_ROWS];
	char *groups[MAX_BATCH_ROWS];

	keys_hash(sorter->keys, KEYS_SOUGHT, keys, rows->rows, hashes);
	groups_find(table, keys, hashes, rows->rows, groups);
	for (int row = 0; row < rows->rows->count; row++)
	{
		uint32 *number = (uint32 *) (groups[row] + sorter->key_layout->state_at);

		count += *number == 0;
		*number = *number == 0 ? count : *number;
		numbers[row] = *number - 1;
	}
	MemoryContextSwitchTo(caller);
}

static GroupTable *
create_key_table(Sorter *sorter)
{
	return groups_create(sorter->keys, sorter->key_layout, 0, sorter->memory);
}

static void
sort_in_memory(Sorter *sorter, int partition, uint32 row_count, bool has_one_key)
{
	Source *rows = spool_read(sorter->spool, partition, sorter->memory);
	GroupTable *table = has_one_key ? NULL : create_key_table(sorter);
	RecordSort *sort = record_sort_create(&sorter->order, row_count);
	uint32 numbers[MAX_BATCH_ROWS];

	while (source_next(rows))
	{
		if (table != NULL)
			number_keys(sorter, table, rows, numbers);
		record_sort_add(sort, spool_records(sorter->spool), table ? numbers : NULL,
						rows->rows->count);
	}
	sorter->sorted = record_sort_finish(sort, table ? groups_count(table) : 1);
	sorter->sorted_left = row_count;
}

static bool
holds_one_key(Sorter *sorter, int partition)
{
	Source *rows = spool_read(sorter->spool, partition, NULL);
	GroupTable *table = create_key_table(sorter);
	uint32 numbers[MAX_BATCH_ROWS];

	while (groups_count(table) <= 1 && source_next(rows))
		number_keys(sorter, table, rows, numbers);
	return groups_count(table) == 1;
}

/* Splits by the order where there are bounds; otherwise by the number of the key, of which few share a hash. */
static void
split_without_hash(Sorter *sorter, int partition, Spool *finer, RecordSort *bounds)
{
	Source *rows = spool_read(sorter->spool, partition, NULL);
	GroupTable *table = bounds ? NULL : create_key_table(sorter);
	uint32 numbers[MAX_BATCH_ROWS];
	uint64 places[MAX_BATCH_ROWS];

	while (source_next(rows))
	{
		if (bounds != NULL)
			record_sort_place(bounds, spool_records(sorter->spool), rows->rows->count, places);
		else
			number_keys(sorter, table, rows, numbers);
		for (int row = 0; row < rows->rows->count; row++)
			places[row] = spool_hash_for_part(bounds != NULL ? places[row] : numbers[row]);
		spool_add(finer, source_first_columns(rows, list_length(rows->types)), places, rows->rows);
	}
	spool_finish(finer);
	sorter->spool = finer;
}

/* So many records at even distances in the order of a sample, with room to place others among them. */
static RecordSort *
choose_bounds(Sorter *sorter, int partition, SpoolSize size, int bound_count)
{
	uint64 step = Max(size.rows / SAMPLE_ROWS,
					  bytes_to_sort(sorter, size) / SAMPLE_SHARE(sorter->workspace->limit)) +
				  1;
	Source *rows = spool_read(sorter->spool, partition, NULL);
	RecordSort *sample = record_sort_create(&sorter->order, size.rows / step + 1);
	RecordSort *bounds = record_sort_create(&sorter->order, bound_count + MAX_BATCH_ROWS);
	uint64 sampled = 0;
	char **sorted;

	for (uint64 next = 0; source_next(rows); next -= rows->rows->count)
		for (; next < (uint64) rows->rows->count; next += step, sampled++)
		{
			const char *record = spool_records(sorter->spool)[next];
			Size length = record_size(sorter->order.layout, record);
			char *copy = memcpy(record_block_allocate(sorter->memory, length), record, length);

			record_sort_add(sample, &copy, NULL, 1);
		}
	sorted = record_sort_finish(sample, 1);
	for (int bound = 1; bound <= bound_count; bound++)
		record_sort_add(bounds, &sorted[bound * sampled / (bound_count + 1)], NULL, 1);
	return bounds;
}

static void
split_by_ranges(Sorter *sorter, int partition, SpoolSize size)
{
	/* Every other part is for the rows that are equal to a bound. */
	Spool *finer = spool_nest(sorter->spool, 2 * (double) bytes_to_sort(sorter, size));

	split_without_hash(
		sorter, partition, finer,
		choose_bounds(sorter, partition, size, spool_partition_count(finer) / 2 - 1));
	sorter->range_levels++;
}

static void
start_partition(Sorter *sorter, int partition)
{
	SpoolSize size = spool_size(sorter->spool, partition);
	bool has_one_key = keys_count(sorter->keys) == 0 || sorter->range_levels > 0;

	if (size.rows <= 1 || (sorter->range_levels > 0 && partition % 2 == 1))
		sorter->unsorted = spool_read(sorter->spool, partition, NULL);
	else if (bytes_to_sort(sorter, size) <= SORT_SHARE(sorter->workspace->limit))
		sort_in_memory(sorter, partition, size.rows, has_one_key);
	else if (has_one_key || holds_one_key(sorter, partition))
	{
		if (sorter->order.count > 0)
			split_by_ranges(sorter, partition, size);
		else
			sorter->unsorted = spool_read(sorter->spool, partition, NULL);
	}
	else if (spool_can_split(sorter->spool, partition))
		sorter->spool = spool_split(sorter->spool, partition);
	else
		split_without_hash(sorter, partition, spool_nest(sorter->spool, 0), NULL);
}

static void
end_partition(Sorter *sorter)
{
	MemoryContextReset(sorter->memory);
	sorter->unsorted = NULL;
	sorter->sorted_left = 0;
}

/* False if none is left. */
static bool
take_next_partition(Sorter *sorter)
{
	int partition = spool_claim(sorter->spool);
	Spool *outer;

	end_partition(sorter);
	if (partition >= 0)
	{
		MemoryContext caller = MemoryContextSwitchTo(sorter->memory);

		start_partition(sorter, partition);
		MemoryContextSwitchTo(caller);
		if (sorter->unsorted == NULL)
			workspace_note_memory(sorter->workspace);
		return true;
	}
	if ((outer = spool_pop(sorter->spool)) == NULL)
		return false;
	sorter->spool = outer;
	sorter->range_levels -= sorter->range_levels > 0;
	return true;
}

static Selection *
next_rows(Source *source)
{
	Sorter *sorter = (Sorter *) source;

	if (!sorter->is_fed)
	{
		bool is_in_time = spool_enter(sorter->spool);

		while (is_in_time && source_next(sorter->input))
			spool_add_batch(sorter->spool, sorter->input);
		spool_finish(sorter->spool);
		sorter->is_fed = true;
	}
	do
	{
		int count = (int) Min(sorter->sorted_left, MAX_BATCH_ROWS);

		if (count > 0)
		{
			sorter->records = sorter->sorted;
			sorter->sorted += count;
			sorter->sorted_left -= count;
			return select_first_rows(&sorter->rows, count);
		}
		sorter->records = spool_records(sorter->spool);
		if (sorter->unsorted != NULL && source_next(sorter->unsorted))
			return sorter->unsorted->rows;
	} while (take_next_partition(sorter));
	return NULL;
}

static const ValueVector *
sorted_column(Source *source, int column)
{
	Sorter *sorter = (Sorter *) source;

	records_read(sorter->order.layout, column, sorter->records, source->rows,
				 source_vector(source, column));
	return source_vector(source, column);
}

static void
reset_sorter(Source *source)
{
	Sorter *sorter = (Sorter *) source;

	end_partition(sorter);
	sorter->spool = spool_unwind(sorter->spool);
	sorter->range_levels = 0;
	sorter->is_fed = false;
	source_reset(sorter->input);
}

Source *
sorter_create(Source *input, const SortPlan *plan, Workspace *workspace)
{
	static const SourceMethods methods = {next_rows, sorted_column, NULL, reset_sorter};
	Sorter *sorter = palloc0(sizeof(Sorter));
	RecordOrder *order = &sorter->order;
	List *types = input->types;
	SpoolSize expected = {.rows = (uint64) Min(plan->expected_rows, (double) PG_UINT32_MAX)};

	source_init(&sorter->source, &methods, types);
	sorter->input = input;
	sorter->workspace = workspace;
	sorter->keys = keys_create(plan->operators, plan->collations, types, types);
	sorter->key_layout = record_layout_create(
		list_truncate(list_copy(types), list_length(plan->operators)), sizeof(uint32));
	*order = (RecordOrder){record_layout_create(types, 0), list_length(plan->operators),
						   list_length(plan->orders),
						   palloc(list_length(plan->orders) * sizeof(SortKey *))};
	for (int i = 0; i < order->count; i++)
		order->keys[i] = sort_key_create(list_nth_oid(types, order->first_column + i),
										 list_nth_oid(plan->collations, order->first_column + i),
										 list_nth(plan->orders, i));

	expected.bytes_in_files = expected.rows * order->layout->width;
	sorter->spool = spool_create(
		workspace, &(SpoolShape){order->layout, sorter->keys, KEYS_SOUGHT,
								 plan->operators ? (double) bytes_to_sort(sorter, expected) : 0,
								 SPOOL_SHARE(workspace->limit)});
	sorter->memory =
		AllocSetContextCreate(workspace->memory, "CSV sort", WORKSPACE_CONTEXT_SIZES(65536));
	return &sorter->source;
}
