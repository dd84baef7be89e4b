/*
 * first_rows.c
 *		The operator that drops the rows that cannot be among the first N of their key.
 *
 * The server still sorts and numbers the rows that are left.  So it is enough to know each key's N
 * best values of the first sort column, and only roughly: as words that never contradict its order.
 * A row whose word is worse than the Nth is beaten by N others, whatever the later columns say.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"

#include "query/arithmetic.h"
#include "query/compare.h"
#include "query/group/first_rows.h"
#include "query/group/ordinal.h"
#include "query/group/reduction.h"
#include "query/text_words.h"

/* Decimals are cut to this scale. */
#define WORD_SCALE 6

typedef struct Screen
{
	Reducer reducer;
	int bound;
	bool is_descending;
	bool has_nulls_first;
} Screen;

typedef struct FirstRows
{
	Source source;
	Source *input;
	Reduction *reduction;
	bool is_fed;
} FirstRows;

bool
first_rows_can_order(Expr *value, const SortGroupClause *order)
{
	Comparison comparison;

	if (!OidIsValid(order->sortop) ||
		!comparison_for_function(get_opcode(order->sortop), exprCollation((Node *) value),
								 &comparison))
		return false;

	/* A collation's order cannot be told from a text's first bytes. */
	return comparison.method == COMPARE_INTEGERS || comparison.method == COMPARE_FLOATS ||
		   comparison.method == COMPARE_DECIMALS ||
		   (comparison.method == COMPARE_BYTES &&
			vector_kind_of(getBaseType(exprType((Node *) value))) == VECTOR_TEXT);
}

/* Cut towards zero, and held within the range of an int64. */
static pg_noinline int64
boxed_to_word_scale(Datum numeric)
{
	Datum limit = decimal_to_numeric(PG_INT64_MAX, WORD_SCALE);
	Datum scaled;

	numeric = DirectFunctionCall2(numeric_smaller, numeric, limit);
	numeric =
		DirectFunctionCall2(numeric_larger, numeric, DirectFunctionCall1(numeric_uminus, limit));
	scaled =
		DirectFunctionCall2(numeric_mul, numeric, decimal_to_numeric(ten_to_the(WORD_SCALE), 0));
	return DatumGetInt64(DirectFunctionCall1(
		numeric_int8, DirectFunctionCall2(numeric_trunc, scaled, Int32GetDatum(0))));
}

static inline int64
decimal_to_word_scale(const ValueVector *values, int row)
{
	int64 value = values->integers[row];
	int scale = values->scales[row];
	int128 scaled;

	if (unlikely(scale == SCALE_BOXED))
		return boxed_to_word_scale(values->datums[row]);
	if (scale > WORD_SCALE)
		return value / ten_to_the(scale - WORD_SCALE);
	scaled = (int128) value * ten_to_the(WORD_SCALE - scale);
	return (int64) Max(Min(scaled, PG_INT64_MAX), -PG_INT64_MAX);
}

/* The greater the word, the earlier the row; so a state of zeros holds only the worst. */
static inline uint64
merit_of(const Screen *screen, const ValueVector *values, int row)
{
	uint64 ordinal;

	if (values->nulls[row])
		return screen->has_nulls_first ? PG_UINT64_MAX : 0;
	if (values->kind == VECTOR_FLOAT)
		ordinal = ordinal_of_float(values->floats[row] + 0.0);
	else if (values->kind == VECTOR_DECIMAL)
		ordinal = ordinal_of_integer(decimal_to_word_scale(values, row));
	else if (values->kind == VECTOR_TEXT)
		ordinal = text_prefix(values->texts[row].text, values->texts[row].len);
	else
		ordinal = ordinal_of_integer(values->integers[row]);
	return screen->is_descending ? ordinal : ~ordinal;
}

/* Keeps the rows that are as good as their key's Nth.  A state is the N best words, the worst first. */
static pg_attribute_always_inline void
screen_rows(Screen *screen, const ValueVector *const *columns, const uint64 *hashes,
			Selection *rows, bool competes)
{
	const ValueVector values = *columns[keys_count(screen->reducer.keys)];
	Size state_at = screen->reducer.layout->state_at;
	int bound = screen->bound;
	char *groups[MAX_BATCH_ROWS];
	int kept = 0;

	groups_find(screen->reducer.table, columns, hashes, rows, groups);
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		uint64 *best = (uint64 *) (groups[row] + state_at);
		uint64 merit = merit_of(screen, &values, row);
		int place = 0;

		rows->rows[kept] = row;
		kept += merit >= best[0];
		if (!competes)
			continue;
		for (; place + 1 < bound && best[place + 1] < merit; place++)
			best[place] = best[place + 1];
		best[place] = place > 0 ? merit : Max(best[0], merit);
	}
	rows->count = kept;
}

static void
add_rows(Reducer *reducer, const ValueVector *const *columns, const uint64 *hashes, Selection *rows)
{
	screen_rows((Screen *) reducer, columns, hashes, rows, true);
}

static Selection *
next_screened(Source *source)
{
	Reducer *reducer = (Reducer *) source;
	Selection *rows = source_next(reducer->rows);
	const ValueVector *const *columns;
	uint64 hashes[MAX_BATCH_ROWS];

	if (rows == NULL)
		return NULL;
	columns = source_first_columns(reducer->rows, keys_count(reducer->keys) + 1);
	keys_hash(reducer->keys, KEYS_SOUGHT, columns, rows, hashes);
	screen_rows((Screen *) reducer, columns, hashes, rows, false);
	return rows;
}

static const ValueVector *
screened_column(Source *source, int column)
{
	return source_column(((Reducer *) source)->rows, column);
}

static Reducer *
screen_create(List *types, const FirstRowsPlan *plan)
{
	static const SourceMethods methods = {next_screened, screened_column};
	Screen *screen = palloc0(sizeof(Screen));
	Reducer *reducer = &screen->reducer;

	source_init(&reducer->results, &methods, types);
	reducer->keys = keys_create(plan->operators, plan->collations, types, types);
	reducer->layout =
		record_layout_create(list_truncate(list_copy(types), list_length(plan->operators)),
							 plan->bound * sizeof(uint64));
	reducer->early_work = EARLY_SCREEN;
	reducer->add = add_rows;
	screen->bound = plan->bound;
	screen->has_nulls_first = plan->order->nulls_first;
	get_equality_op_for_ordering_op(plan->order->sortop, &screen->is_descending);
	return reducer;
}

static Selection *
next_rows(Source *source)
{
	FirstRows *first = (FirstRows *) source;
	Source *input = first->input;

	if (!first->is_fed)
	{
		bool is_in_time = reduction_enter(first->reduction);

		first->is_fed = true;
		while (is_in_time && source_next(input))
			reduction_add(first->reduction, source_first_columns(input, list_length(input->types)),
						  input->rows);
		reduction_finish(first->reduction);
	}
	return source_next(reduction_results(first->reduction));
}

static const ValueVector *
row_column(Source *source, int column)
{
	return source_column(reduction_results(((FirstRows *) source)->reduction), column);
}

static void
reset_first_rows(Source *source)
{
	FirstRows *first = (FirstRows *) source;

	source_reset(reduction_results(first->reduction));
	source_reset(first->input);
	first->is_fed = false;
}

Source *
first_rows_create(Source *input, const FirstRowsPlan *plan, Workspace *workspace)
{
	static const SourceMethods methods = {next_rows, row_column, NULL, reset_first_rows};
	FirstRows *first = palloc0(sizeof(FirstRows));

	source_init(&first->source, &methods, input->types);
	first->input = input;
	first->reduction =
		reduction_create(screen_create(input->types, plan), workspace, plan->expected_keys);
	return &first->source;
}
