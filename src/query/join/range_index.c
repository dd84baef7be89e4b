/*
 * range_index.c
 *		Narrows a join's candidates by two conditions that bound the build side from both ends.
 *
 * Each build row has a start, which must not lie above some value of the probe row, and an end, which
 * must not lie below another.  BETWEEN is of this form, whichever side has the range.  A key's entries
 * are sorted by start, and each is given the greatest end so far, its reach.  As both then rise, two
 * binary searches find the candidates.  Values are compared as words, which may tell too few apart.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/typcache.h"

#include "errors/survivable.h"
#include "query/compare.h"
#include "query/correlation.h"
#include "query/deferred_error.h"
#include "query/expression.h"
#include "query/join/range_index.h"
#include "query/selection.h"
#include "query/sort/ordinal.h"
#include "query/sort/sort_key.h"
#include "query/sort/word_sort.h"

/* Trying so many entries takes about as long as the searches. */
#define MAX_UNINDEXED_CHAIN 8

typedef struct BoundOperand
{
	Expr *expr; /* NULL until a condition has it */
	VectorExpr *values;
	Bitmapset *columns;
	SortKey *key;
	bool is_lesser;
	bool counts_days; /* and is compared with a timestamp */
	int64 slack;      /* by how much a time zone may move it */
} BoundOperand;

struct RangeBounds
{
	BoundOperand start; /* of the build side, as is the next */
	BoundOperand end;
	BoundOperand above_start; /* of the probe side, as is the next */
	BoundOperand below_end;
	int probe_width;
	const RecordLayout *layout;
	Bitmapset *build_columns;
	ValueVector **vectors; /* for those */
	PlanState *node;
};

typedef struct Evaluation
{
	const BoundOperand *operand;
	const Batch *batch;
	const Selection *rows;
	const ValueVector *values;
} Evaluation;

static bool
find_comparison(Expr *condition, Comparison *comparison)
{
	return is_opclause(condition) &&
		   comparison_for_function(get_opcode(((OpExpr *) condition)->opno),
								   ((OpExpr *) condition)->inputcollid, comparison);
}

int
lesser_operand_of(Expr *condition)
{
	Comparison comparison;
	int order;
	ListCell *cell;

	/* Operands are computed for rows that may have no partner, and a table may outlast a parameter. */
	if (!find_comparison(condition, &comparison) || comparison.method == COMPARE_COLLATED ||
		expression_may_hold_resources((Node *) condition) ||
		has_executor_params((Node *) condition))
		return -1;
	foreach (cell, ((OpExpr *) condition)->args)
		if (vector_kind_of(getBaseType(exprType(lfirst(cell)))) == VECTOR_DATUM)
			return -1;
	order = comparison.outcomes & ~OUTCOME_EQUAL;
	return order == OUTCOME_LESS ? 0 : order == OUTCOME_GREATER ? 1 : -1;
}

static BoundOperand
prepare_operand(const OpExpr *condition, int place, bool is_lesser, ExprScope *scope)
{
	Expr *expr = list_nth(condition->args, place);
	Oid type = getBaseType(exprType((Node *) expr));
	Oid other_type = getBaseType(exprType(list_nth(condition->args, !place)));

	/* A NULL meets no bound, so it goes where it has the fewest candidates. */
	SortGroupClause order = {.sortop = lookup_type_cache(type, TYPECACHE_LT_OPR)->lt_opr,
							 .nulls_first = !is_lesser};

	return (BoundOperand){
		.expr = expr,
		.values = vector_expr_create(expr, scope),
		.columns = columns_of((Node *) expr),
		.key = sort_key_create(type, condition->inputcollid, &order),
		.is_lesser = is_lesser,
		.counts_days = type == DATEOID && other_type != DATEOID,
		.slack = type != TIMESTAMPTZOID && other_type == TIMESTAMPTZOID
					 ? MAX_ZONE_SHIFT_DAYS * USECS_PER_DAY
					 : 0,
	};
}

static bool
has_only_columns(const OpExpr *condition, int place, int first, int last)
{
	Bitmapset *columns = columns_of(list_nth(condition->args, place));

	return !bms_is_empty(columns) && bms_is_subset(columns, bms_add_range(NULL, first, last));
}

static void
consider_bound(RangeBounds *bounds, const OpExpr *condition, int lesser, ExprScope *scope)
{
	int width = bounds->probe_width + bounds->layout->column_count;

	for (int place = 0; place < 2; place++)
	{
		bool is_start = place == lesser;
		BoundOperand *of_build = is_start ? &bounds->start : &bounds->end;
		BoundOperand *of_probe = is_start ? &bounds->above_start : &bounds->below_end;

		if (of_build->expr == NULL &&
			has_only_columns(condition, place, bounds->probe_width, width - 1) &&
			has_only_columns(condition, !place, 0, bounds->probe_width - 1))
		{
			*of_build = prepare_operand(condition, place, is_start, scope);
			*of_probe = prepare_operand(condition, !place, !is_start, scope);
		}
	}
}

RangeBounds *
range_bounds_create(List *conditions, int probe_width, const RecordLayout *build_layout,
					ExprScope *scope)
{
	RangeBounds *bounds = palloc(sizeof(RangeBounds));
	ListCell *cell;

	*bounds =
		(RangeBounds){.probe_width = probe_width, .layout = build_layout, .node = scope->node};
	foreach (cell, conditions)
	{
		int lesser = lesser_operand_of(lfirst(cell));

		if (lesser >= 0)
			consider_bound(bounds, lfirst(cell), lesser, scope);
	}
	if (bounds->start.expr == NULL || bounds->end.expr == NULL)
		return NULL;

	bounds->build_columns = bms_union(bounds->start.columns, bounds->end.columns);
	bounds->vectors = palloc0((probe_width + build_layout->column_count) * sizeof(ValueVector *));
	for (int column = -1; (column = bms_next_member(bounds->build_columns, column)) >= 0;)
		bounds->vectors[column] =
			vector_create(list_nth_oid(build_layout->types, column - probe_width), MAX_BATCH_ROWS);
	return bounds;
}

static void
evaluate_operand(void *arg)
{
	Evaluation *work = arg;

	work->values = vector_expr_evaluate(work->operand->values, work->batch, work->rows);
}

/* Infinite dates, and those beyond all timestamps, end up with the infinite timestamps. */
static inline uint64
word_among_timestamps(const BoundOperand *operand, uint64 word)
{
	int128 moment = (int128) integer_of_ordinal(word) * (operand->counts_days ? USECS_PER_DAY : 1) +
					(operand->is_lesser ? -operand->slack : operand->slack);

	return ordinal_of_integer((int64) Max(Min(moment, PG_INT64_MAX), PG_INT64_MIN));
}

/* If the operand fails, it rules nothing out, and the condition fails for a pair that reaches it. */
static void
compute_words(const RangeBounds *bounds, const BoundOperand *operand, const Batch *batch,
			  const Selection *rows, uint64 *words)
{
	Evaluation work = {operand, batch, rows};

	if (run_deferring_error(evaluate_operand, &work, operand->expr, bounds->node) != NULL)
	{
		memset(words, operand->is_lesser ? 0 : 0xFF, MAX_BATCH_ROWS * sizeof(uint64));
		return;
	}
	sort_key_words(operand->key, work.values, rows, words);
	for (int i = 0; (operand->counts_days || operand->slack > 0) && i < rows->count; i++)
		words[rows->rows[i]] = word_among_timestamps(operand, words[rows->rows[i]]);
}

/* As a probe row finds them, whose key is as common as it is in the table. */
static bool
has_long_chains(const JoinTable *table)
{
	uint64 steps = 0;

	for (uint64 head = 0; head < UINT64CONST(1) << (64 - table->shift); head++)
	{
		uint64 length = 0;

		for (uint32 entry = table->heads[head]; entry != 0; entry = table->entries[entry].next)
			length++;
		steps += length * length;
	}
	return steps > (uint64) MAX_UNINDEXED_CHAIN * table->count;
}

/* Each entry's own start and end, from 0 on. */
static EntryRange *
ranges_of_entries(const RangeBounds *bounds, const JoinTable *table)
{
	EntryRange *ranges = palloc_extended(table->count * sizeof(EntryRange), MCXT_ALLOC_HUGE);
	Batch batch = {
		(const ValueVector **) bounds->vectors,
		AllocSetContextCreate(CurrentMemoryContext, "CSV bounds", ALLOCSET_DEFAULT_SIZES)};
	MemoryContext caller = MemoryContextSwitchTo(batch.memory);
	char *records[MAX_BATCH_ROWS];
	uint64 starts[MAX_BATCH_ROWS];
	uint64 ends[MAX_BATCH_ROWS];
	Selection rows;

	for (uint32 done = 0; done < table->count; done += rows.count)
	{
		CHECK_FOR_INTERRUPTS();
		select_first_rows(&rows, (int) Min(table->count - done, MAX_BATCH_ROWS));
		for (int row = 0; row < rows.count; row++)
			records[row] = table->entries[done + row + 1].record;
		for (int column = -1; (column = bms_next_member(bounds->build_columns, column)) >= 0;)
			records_read(bounds->layout, column - bounds->probe_width, records, &rows,
						 bounds->vectors[column]);
		compute_words(bounds, &bounds->start, &batch, &rows, starts);
		compute_words(bounds, &bounds->end, &batch, &rows, ends);
		for (int row = 0; row < rows.count; row++)
			ranges[done + row] = (EntryRange){starts[row], ends[row]};
		MemoryContextReset(batch.memory);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(batch.memory);
	return ranges;
}

void
range_index_build(RangeBounds *bounds, JoinTable *table)
{
	uint32 count = table->count;
	JoinEntry *unsorted = table->entries;
	EntryRange *own;
	SortEntry *order;

	if (table->ranges != NULL || !has_long_chains(table))
		return;
	own = ranges_of_entries(bounds, table);
	order = palloc_extended(2 * sizeof(SortEntry) * count, MCXT_ALLOC_HUGE);
	for (uint32 i = 0; i < count; i++)
		order[i] = (SortEntry){own[i].start, i};
	sort_by_words(order, count, order + count);
	for (uint32 i = 0; i < count; i++)
		order[i].word = unsorted[order[i].row + 1].hash;
	sort_by_words(order, count, order + count);

	table->entries = palloc_extended(((Size) count + 1) * sizeof(JoinEntry), MCXT_ALLOC_HUGE);
	table->ranges = palloc_extended(((Size) count + 1) * sizeof(EntryRange), MCXT_ALLOC_HUGE);
	for (uint32 number = 1; number <= count; number++)
	{
		JoinEntry entry = unsorted[order[number - 1].row + 1];
		EntryRange range = own[order[number - 1].row];

		if (number > 1 && table->entries[number - 1].hash == entry.hash)
			range.reach = Max(range.reach, table->ranges[number - 1].reach);
		entry.next = number < count ? number + 1 : 0;
		table->entries[number] = entry;
		table->ranges[number] = range;
	}
	pfree(unsorted);
	pfree(order);
	pfree(own);
}

/*
 * Counts the entries with a lesser hash, and those with the row's that start by its word, or that do
 * not reach it.  All rows take each step together, so that their cache misses overlap.
 */
static pg_attribute_always_inline void
count_entries_before(JoinTable table, bool by_start, const Selection *rows, const uint64 *hashes,
					 const uint64 *words, uint32 *counts)
{
	memset(counts, 0, MAX_BATCH_ROWS * sizeof(uint32));
	for (uint32 open = table.count + 1; open > 1; open -= open / 2)
		for (int i = 0, count = rows->count; i < count; i++)
		{
			int row = rows->rows[i];
			uint32 hash = hashes[row] >> 32;
			uint32 middle = counts[row] + open / 2;
			bool is_before = by_start ? table.ranges[middle].start <= words[row]
									  : table.ranges[middle].reach < words[row];

			counts[row] +=
				-((uint64) table.entries[middle].hash < (uint64) hash + is_before) & open / 2;
		}
}

void
range_index_search(RangeBounds *bounds, const JoinTable *table, Source *probe,
				   const Selection *rows, const uint64 *hashes, uint32 *firsts, uint32 *lasts)
{
	uint64 words[MAX_BATCH_ROWS];

	compute_words(bounds, &bounds->above_start, source_fill(probe, bounds->above_start.columns),
				  rows, words);
	count_entries_before(*table, true, rows, hashes, words, lasts);
	compute_words(bounds, &bounds->below_end, source_fill(probe, bounds->below_end.columns), rows,
				  words);
	count_entries_before(*table, false, rows, hashes, words, firsts);
	for (int i = 0; i < rows->count; i++)
		firsts[rows->rows[i]]++;
}
