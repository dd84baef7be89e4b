/*
 * top_n.c
 *		Drops the rows that cannot be among the first N of a sort.
 *
 * A heap holds the keys of the best N rows so far.  Its worst is the threshold, with which whole
 * batches are compared on vectors; only the few rows that beat it become Datums and enter the heap.
 * Rows that tie with the threshold are kept, so the Sort above breaks ties as it always does.
 */
#include "postgres.h"

#include "lib/binaryheap.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "query/compare.h"
#include "query/expression.h"
#include "query/selection.h"
#include "query/top_n.h"

/* With longer keys than fit in here, the threshold stops improving.  It stays a true one. */
#define MAX_HEAP_BYTES ((Size) 8 * 1024 * 1024)

#define MIN_ROUND_ROWS 16

typedef struct TopKey
{
	VectorExpr *expr;
	SortSupportData order;
	Comparison comparison; /* true where its left operand comes first */
	int16 type_length;
	bool type_by_value;
	const ValueVector *values; /* of the current batch */
	ValueVector *threshold;    /* one row */
} TopKey;

struct TopN
{
	TopKey *keys;
	int key_count;
	int bound;

	binaryheap *heap; /* of arrays of NullableDatum, one for each key; the worst on top */
	MemoryContext heap_memory;
	MemoryContext threshold_memory;
};

static int
compare_entries(Datum left_entry, Datum right_entry, void *arg)
{
	const NullableDatum *left = (NullableDatum *) DatumGetPointer(left_entry);
	const NullableDatum *right = (NullableDatum *) DatumGetPointer(right_entry);
	TopN *top = arg;
	int order = 0;

	for (int i = 0; order == 0 && i < top->key_count; i++)
		order = ApplySortComparator(left[i].value, left[i].isnull, right[i].value, right[i].isnull,
									&top->keys[i].order);
	return order;
}

static void
prepare_key(TopKey *key, Expr *expr, const SortGroupClause *clause, ExprScope *scope)
{
	Oid type = getBaseType(exprType((Node *) expr));

	key->expr = vector_expr_create(expr, scope);
	key->threshold = vector_create(type, 1);
	get_typlenbyval(type, &key->type_length, &key->type_by_value);

	key->order.ssup_cxt = CurrentMemoryContext;
	key->order.ssup_collation = exprCollation((Node *) expr);
	key->order.ssup_nulls_first = clause->nulls_first;
	PrepareSortSupportFromOrderingOp(clause->sortop, &key->order);

	if (key->threshold->kind == VECTOR_DATUM ||
		!comparison_for_function(get_opcode(clause->sortop), key->order.ssup_collation,
								 &key->comparison))
		key->comparison = (Comparison){
			.method = COMPARE_SORT_SUPPORT,
			.outcomes = key->order.ssup_reverse ? OUTCOME_GREATER : OUTCOME_LESS,
			.sort_support = &key->order,
		};
}

TopN *
top_n_create(const TopOrder *order, ExprScope *scope)
{
	TopN *top = palloc0(sizeof(TopN));

	top->key_count = list_length(order->keys);
	top->keys = palloc0(top->key_count * sizeof(TopKey));
	for (int i = 0; i < top->key_count; i++)
		prepare_key(&top->keys[i], list_nth(order->keys, i), list_nth(order->clauses, i), scope);

	top->bound = order->bound;
	top->heap = binaryheap_allocate(top->bound, compare_entries, top);
	top->heap_memory =
		AllocSetContextCreate(CurrentMemoryContext, "CSV top rows", ALLOCSET_SMALL_SIZES);
	top->threshold_memory =
		AllocSetContextCreate(CurrentMemoryContext, "CSV top threshold", ALLOCSET_SMALL_SIZES);
	return top;
}

void
top_n_restart(TopN *top)
{
	for (int i = 0; i < top->key_count; i++)
		vector_expr_restart(top->keys[i].expr);
	binaryheap_reset(top->heap);
	MemoryContextReset(top->heap_memory);
}

static bool
has_threshold(const TopN *top)
{
	return top->heap->bh_size == top->bound;
}

/* Narrows rows to all but those of part that are not in survivors. */
static void
keep_survivors(Selection *rows, Selection *part, const Selection *survivors)
{
	remove_rows(part, survivors);
	remove_rows(rows, part);
}

/* Keeps the rows whose key comes before the threshold's, those where it is equal, or both. */
static void
select_by_key(const TopKey *key, bool before, bool equal, Selection *rows)
{
	bool nulls_first = key->order.ssup_nulls_first;
	bool threshold_is_null = key->threshold->nulls[0];
	bool keeps_nulls = threshold_is_null ? equal : before && nulls_first;
	Selection with_values;
	Selection survivors;
	Selection *tested = rows;

	if (keeps_nulls && key->values->has_nulls)
	{
		rows_with_values(key->values, rows, &with_values);
		survivors = with_values;
		tested = &survivors;
	}
	else
		rows_with_values(key->values, rows, rows);

	if (!threshold_is_null)
		compare_select(&key->comparison,
					   (before ? key->comparison.outcomes : 0) | (equal ? OUTCOME_EQUAL : 0),
					   key->values, key->threshold, true, tested);
	else if (nulls_first || !before)
		tested->count = 0;

	if (tested != rows)
		keep_survivors(rows, &with_values, &survivors);
}

/* Keeps the rows that beat the threshold, or tie with it, by the keys from this one on. */
static void
select_by_keys(const TopN *top, int first_key, bool keep_ties, Selection *rows)
{
	const TopKey *key = &top->keys[first_key];
	bool is_last = first_key == top->key_count - 1;
	Selection ties;
	Selection survivors;

	select_by_key(key, true, keep_ties || !is_last, rows);
	if (is_last || rows->count == 0)
		return;

	ties = *rows;
	select_by_key(key, false, true, &ties);
	survivors = ties;
	select_by_keys(top, first_key + 1, keep_ties, &survivors);
	keep_survivors(rows, &ties, &survivors);
}

static void
drop_beaten_rows(const TopN *top, bool keep_ties, Selection *rows)
{
	if (has_threshold(top) && rows->count > 0)
		select_by_keys(top, 0, keep_ties, rows);
}

/* The row's keys, in the current context. */
static Datum
entry_of_row(const TopN *top, int row)
{
	NullableDatum *entry = palloc0(top->key_count * sizeof(NullableDatum));

	for (int i = 0; i < top->key_count; i++)
	{
		const ValueVector *values = top->keys[i].values;

		entry[i].isnull = values->has_nulls && values->nulls[row];
		if (!entry[i].isnull)
			entry[i].value = vector_datum(values, row);
	}
	return PointerGetDatum(entry);
}

static Datum
keep_entry(const TopN *top, Datum original)
{
	MemoryContext caller = MemoryContextSwitchTo(top->heap_memory);
	NullableDatum *entry = palloc(top->key_count * sizeof(NullableDatum));

	memcpy(entry, DatumGetPointer(original), top->key_count * sizeof(NullableDatum));
	for (int i = 0; i < top->key_count; i++)
	{
		if (!entry[i].isnull)
			entry[i].value =
				datumCopy(entry[i].value, top->keys[i].type_by_value, top->keys[i].type_length);
	}
	MemoryContextSwitchTo(caller);
	return PointerGetDatum(entry);
}

static void
free_entry(const TopN *top, Datum kept)
{
	NullableDatum *entry = (NullableDatum *) DatumGetPointer(kept);

	for (int i = 0; i < top->key_count; i++)
	{
		if (!entry[i].isnull && !top->keys[i].type_by_value)
			pfree(DatumGetPointer(entry[i].value));
	}
	pfree(entry);
}

static void
offer_row(TopN *top, int row)
{
	Datum entry = entry_of_row(top, row);

	if (!has_threshold(top))
		binaryheap_add(top->heap, keep_entry(top, entry));
	else if (compare_entries(entry, binaryheap_first(top->heap), top) < 0)
	{
		Datum worst = binaryheap_first(top->heap);

		binaryheap_replace_first(top->heap, keep_entry(top, entry));
		free_entry(top, worst);
	}
}

static void
load_threshold(TopN *top)
{
	const NullableDatum *worst = (NullableDatum *) DatumGetPointer(binaryheap_first(top->heap));
	MemoryContext caller = MemoryContextSwitchTo(top->threshold_memory);

	MemoryContextReset(top->threshold_memory);
	for (int i = 0; i < top->key_count; i++)
		vector_store(top->keys[i].threshold, 0, worst[i].value, worst[i].isnull);
	MemoryContextSwitchTo(caller);
}

/* Offers, and removes, up to so many rows from one end of the candidates. */
static void
offer_round(TopN *top, Selection *candidates, int count, bool from_end)
{
	count = Min(count, candidates->count);
	for (int i = 0; i < count; i++)
		offer_row(top, candidates->rows[from_end ? candidates->count - 1 - i : i]);
	load_threshold(top);

	candidates->count -= count;
	if (!from_end)
		memmove(candidates->rows, candidates->rows + count, candidates->count * sizeof(uint16));
}

/*
 * Files are often sorted, and "the latest ten" then means that every row beats all before it.  So
 * start from the batch's better end, and after each round let the new threshold weed out the rest.
 */
static void
absorb_rows(TopN *top, const Selection *rows)
{
	Selection candidates;
	bool from_end;

	if (rows->count == 0 || MemoryContextMemAllocated(top->heap_memory, false) > MAX_HEAP_BYTES)
		return;
	candidates = *rows;
	drop_beaten_rows(top, false, &candidates);
	if (candidates.count == 0)
		return;

	from_end = compare_entries(entry_of_row(top, candidates.rows[candidates.count - 1]),
							   entry_of_row(top, candidates.rows[0]), top) < 0;
	for (int count = Max(top->bound, MIN_ROUND_ROWS); candidates.count > 0; count *= 2)
	{
		offer_round(top, &candidates, count, from_end);
		drop_beaten_rows(top, false, &candidates);
	}
}

void
top_n_screen(TopN *top, const Batch *batch, Selection *rows)
{
	for (int i = 0; i < top->key_count; i++)
		top->keys[i].values = vector_expr_evaluate(top->keys[i].expr, batch, rows);
	drop_beaten_rows(top, true, rows);
}

void
top_n_absorb(TopN *top, Selection *rows)
{
	absorb_rows(top, rows);
	drop_beaten_rows(top, true, rows);
}
