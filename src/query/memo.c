/*
 * memo.c
 *		Computes a function once for each distinct input, for as long as inputs repeat.
 *
 * What people group by, such as the month of a date or a name in lower case, has few distinct
 * inputs, and finding one in a table of groups takes a small part of the time of a call.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "query/memo.h"
#include "query/records/group_table.h"
#include "query/source.h"

/* A plan node's memos get equal shares of its budget.  Too small a share would not hold one batch. */
#define NODE_BUDGET_BYTES ((Size) 8 * 1024 * 1024)
#define MAX_MEMOS_PER_NODE 32
#define MAX_MEMO_BYTES ((Size) 1024 * 1024)
#define MEMO_BLOCK_SIZE ((Size) 32 * 1024)

/* The share of rows with a new input beyond which it gives up: at any time, and when it is full. */
#define HOPELESS_SHARE 0.97
#define UNREWARDING_SHARE 0.5

/* A value as a vector holds it. */
typedef struct Answer
{
	union
	{
		int64 word;
		CsvField text;
	};
	uint8 scale;
	bool isnull;
	bool is_known;
} Answer;

struct Memo
{
	const ExprScope *scope;
	MemoFunction function;
	void *argument;
	Keys *keys;
	const RecordLayout *layout;
	MemoryContext context;
	GroupTable *results; /* NULL while there are none */
	int64 rows;          /* that results has served */
	bool has_given_up;
};

Memo *
memo_create(MemoFunction function, void *argument, List *inputs, ExprScope *scope)
{
	Memo *memo;

	if (scope->memo_count == MAX_MEMOS_PER_NODE)
		return NULL;
	scope->memo_count++;

	memo = palloc0(sizeof(Memo));
	memo->scope = scope;
	memo->function = function;
	memo->argument = argument;
	memo->layout = record_layout_create(base_types_of(inputs), sizeof(Answer));
	memo->keys = keys_by_bytes(memo->layout->types);
	memo->context = AllocSetContextCreate(CurrentMemoryContext, "csv memo", ALLOCSET_SMALL_MINSIZE,
										  ALLOCSET_SMALL_INITSIZE, MEMO_BLOCK_SIZE);
	return memo;
}

void
memo_forget(Memo *memo)
{
	MemoryContextReset(memo->context);
	memo->results = NULL;
	memo->rows = 0;
}

static void
review(Memo *memo)
{
	Size allowance = Min(NODE_BUDGET_BYTES / memo->scope->memo_count, MAX_MEMO_BYTES);
	bool is_full = MemoryContextMemAllocated(memo->context, false) > allowance;
	double new_share = (double) groups_count(memo->results) / (double) memo->rows;

	memo->has_given_up = is_full ? new_share > UNREWARDING_SHARE
								 : new_share > HOPELESS_SHARE && memo->rows >= MAX_BATCH_ROWS;
	if (is_full || memo->has_given_up)
		memo_forget(memo);
}

static void
compute_new_results(Memo *memo, const Selection *rows, char *const *results, ValueVector *out)
{
	Selection fresh;

	fresh.count = 0;
	for (int i = 0; i < rows->count; i++)
	{
		Answer *result = (Answer *) results[rows->rows[i]];

		if (unlikely(!result->is_known))
		{
			result->is_known = true;
			fresh.rows[fresh.count++] = rows->rows[i];
		}
	}

	memo->function(memo->argument, &fresh);
	for (int i = 0; i < fresh.count; i++)
	{
		int row = fresh.rows[i];
		Answer *result = (Answer *) results[row];

		result->isnull = out->nulls[row];
		if (out->kind == VECTOR_TEXT)
			result->text = out->texts[row];
		else
			result->word = out->integers[row];
		if (out->kind == VECTOR_DECIMAL)
			result->scale = out->scales[row];
	}
}

static void
copy_results(char *const *results, const Selection *rows, ValueVector *out)
{
	ValueVector filled = *out;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		const Answer *result = (const Answer *) results[row];

		filled.nulls[row] = result->isnull;
		filled.has_nulls |= result->isnull;
		if (filled.kind == VECTOR_TEXT)
			filled.texts[row] = result->text;
		else
			filled.integers[row] = result->word;
		if (filled.kind == VECTOR_DECIMAL)
			filled.scales[row] = result->scale;
	}
	out->has_nulls = filled.has_nulls;
	out->common_scale = SCALE_MIXED;
}

void
memo_run(Memo *memo, const ValueVector *const *inputs, const Selection *rows, ValueVector *out)
{
	char *results[MAX_BATCH_ROWS];
	uint64 hashes[MAX_BATCH_ROWS];
	MemoryContext caller;

	if (memo->results)
		review(memo);
	if (memo->has_given_up)
	{
		memo->function(memo->argument, rows);
		return;
	}

	caller = MemoryContextSwitchTo(memo->context);
	if (memo->results == NULL)
		memo->results = groups_create(memo->keys, memo->layout, 0, memo->context);
	keys_hash(memo->keys, KEYS_SOUGHT, inputs, rows, hashes);
	groups_find(memo->results, inputs, hashes, rows, results);
	for (int i = 0; i < rows->count; i++)
		results[rows->rows[i]] += memo->layout->state_at;
	compute_new_results(memo, rows, results, out);
	copy_results(results, rows, out);
	memo->rows += rows->count;
	MemoryContextSwitchTo(caller);
}
