/*
 * record_sort.c
 *		Sorts records in memory: by the number of their group, and then by some of their columns.
 *
 * Groups are brought together by counting.  Each is sorted by the words of the first column, and each
 * run of equal words by the next: those of a text's next bytes, or of the next column.  Records are
 * compared only where words cannot tell them apart.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "query/sort/record_sort.h"
#include "query/sort/word_sort.h"

/* Texts that agree in more bytes are compared. */
#define MAX_TEXT_WORDS 32

struct RecordSort
{
	RecordOrder order;
	uint32 count;
	bool *is_exact; /* by column, as are the words */

	/* By row.  After the last, there is room for a batch that is to be placed. */
	char **records;
	uint64 **words;
	uint32 *groups;
	SortEntry *room; /* for sort_by_words */
};

static pg_noinline int
compare_rows(const RecordSort *sort, uint32 first, uint32 second)
{
	const RecordOrder *order = &sort->order;
	int result = 0;

	for (int i = 0; result == 0 && i < order->count; i++)
	{
		if (sort->words[i][first] != sort->words[i][second])
			return sort->words[i][first] < sort->words[i][second] ? -1 : 1;
		if (!sort->is_exact[i])
			result = sort_key_compare(order->keys[i], order->layout, order->first_column + i,
									  sort->records[first], sort->records[second]);
	}
	return result;
}

static inline int
compare_entries(const SortEntry *first, const SortEntry *second, const RecordSort *sort)
{
	int result = compare_rows(sort, first->row, second->row);

	return result != 0 ? result : (first->row > second->row) - (first->row < second->row);
}

#define ST_SORT sort_by_comparing
#define ST_ELEMENT_TYPE SortEntry
#define ST_COMPARE(first, second, sort) compare_entries(first, second, sort)
#define ST_COMPARE_ARG_TYPE const RecordSort
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

uint64
record_sort_bytes(const RecordOrder *order, uint64 rows)
{
	return rows * (sizeof(char *) + order->count * sizeof(uint64) + 2 * sizeof(uint32) +
				   2 * sizeof(SortEntry));
}

static void *
allocate_array(Size count, Size size)
{
	return palloc_extended(count * size, MCXT_ALLOC_HUGE);
}

RecordSort *
record_sort_create(const RecordOrder *order, uint32 capacity)
{
	RecordSort *sort = palloc0(sizeof(RecordSort));

	sort->order = *order;
	sort->is_exact = memset(palloc(order->count), true, order->count);
	sort->records = allocate_array(capacity, sizeof(char *));
	sort->groups = allocate_array(capacity, sizeof(uint32));
	sort->words = palloc(order->count * sizeof(uint64 *));
	for (int i = 0; i < order->count; i++)
		sort->words[i] = allocate_array(capacity, sizeof(uint64));
	return sort;
}

/* Puts the records after the last one, without counting them. */
static void
append_records(RecordSort *sort, char *const *records, int count)
{
	const RecordOrder *order = &sort->order;

	memcpy(sort->records + sort->count, records, count * sizeof(char *));
	for (int i = 0; i < order->count; i++)
		sort->is_exact[i] &=
			sort_key_words_of_records(order->keys[i], order->layout, order->first_column + i,
									  records, count, 0, sort->words[i] + sort->count);
}

void
record_sort_add(RecordSort *sort, char *const *records, const uint32 *groups, int count)
{
	append_records(sort, records, count);
	for (int i = 0; i < count; i++)
		sort->groups[sort->count++] = groups != NULL ? groups[i] : 0;
}

/* Gives the entries their column's words from this one on, and returns whether those are exact. */
static pg_noinline bool
take_words(const RecordSort *sort, SortEntry *entries, uint32 count, int column, int depth)
{
	const RecordOrder *order = &sort->order;
	bool is_exact = true;

	for (uint32 i = 0; depth == 0 && i < count; i++)
		entries[i].word = sort->words[column][entries[i].row];
	for (uint32 done = 0; depth > 0 && done < count; done += MAX_BATCH_ROWS)
	{
		int taken = (int) Min(count - done, MAX_BATCH_ROWS);
		char *records[MAX_BATCH_ROWS];
		uint64 words[MAX_BATCH_ROWS];

		for (int i = 0; i < taken; i++)
			records[i] = sort->records[entries[done + i].row];
		is_exact &=
			sort_key_words_of_records(order->keys[column], order->layout,
									  order->first_column + column, records, taken, depth, words);
		for (int i = 0; i < taken; i++)
			entries[done + i].word = words[i];
	}
	return depth == 0 ? sort->is_exact[column] : is_exact;
}

/* The entries agree in all earlier columns, and in so many words of this one. */
static void
sort_entries(const RecordSort *sort, SortEntry *entries, uint32 count, int column, int depth)
{
	bool is_exact = take_words(sort, entries, count, column, depth);
	bool goes_deeper =
		depth + 1 < MAX_TEXT_WORDS && sort_key_has_deep_words(sort->order.keys[column]);

	check_stack_depth();
	sort_by_words(entries, count, sort->room);
	if (is_exact && column + 1 == sort->order.count)
		return;
	for (uint32 start = 0, end = 1; start < count; start = end++)
	{
		while (end < count && entries[end].word == entries[start].word)
			end++;
		if (end - start == 1)
			continue;
		if (is_exact)
			sort_entries(sort, entries + start, end - start, column + 1, 0);
		else if (goes_deeper)
			sort_entries(sort, entries + start, end - start, column, depth + 1);
		else
			sort_by_comparing(entries + start, end - start, sort);
	}
}

char **
record_sort_finish(RecordSort *sort, uint32 group_count)
{
	SortEntry *entries = allocate_array(sort->count, sizeof(SortEntry));
	uint32 *places = palloc_extended(((Size) group_count + 1) * sizeof(uint32),
									 MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	bool has_order = sort->order.count > 0;
	char **sorted = (char **) entries;

	for (uint32 row = 0; row < sort->count; row++)
		places[sort->groups[row] + 1]++;
	for (uint32 group = 0; group < group_count; group++)
		places[group + 1] += places[group];
	for (uint32 row = 0; row < sort->count; row++)
		entries[places[sort->groups[row]]++].row = row;
	sort->room = has_order ? allocate_array(sort->count, sizeof(SortEntry)) : NULL;

	/* Each group's place has moved on to its end. */
	for (uint32 group = 0, start = 0; has_order && group < group_count; start = places[group++])
		if (places[group] - start > 1)
			sort_entries(sort, entries + start, places[group] - start, 0, 0);

	/* A pointer is smaller than an entry, so this overwrites only those that it has read. */
	for (uint32 i = 0; i < sort->count; i++)
		sorted[i] = sort->records[entries[i].row];
	return sorted;
}

void
record_sort_place(RecordSort *bounds, char *const *records, int count, uint64 *places)
{
	const uint64 *words = bounds->words[0];

	append_records(bounds, records, count);
	for (int i = 0; i < count; i++)
	{
		uint32 row = bounds->count + i;
		uint32 low = 0;

		/* Finds the first bound that is not before the record; by words, without a branch. */
		for (uint32 size = bounds->count; size > 0; size /= 2)
		{
			uint32 middle = low + size / 2;
			bool is_before = words[middle] < words[row];

			if (unlikely(words[middle] == words[row]))
				is_before = compare_rows(bounds, middle, row) < 0;
			low += is_before * (size - size / 2);
		}
		places[i] = 2 * low + (low < bounds->count && words[low] == words[row] &&
							   compare_rows(bounds, low, row) == 0);
	}
}
