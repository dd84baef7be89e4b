/*
 * first_rows.c
 *		The operator that drops the rows that cannot be among the first N of their key.
 *
 * The server still sorts and numbers the rows that are left.  So it is enough to know each key's N
 * best values of the first sort column, and only roughly: as words that never contradict its order.
 * A row whose word is worse than the Nth is beaten by N others, whatever the later columns say.
 */
#include "postgres.h"

#include "query/group/first_rows.h"
#include "query/group/reduction.h"
#include "query/sort/sort_key.h"

typedef struct Screen
{
	Reducer reducer;
	int bound;
	SortKey *order;
} Screen;

typedef struct FirstRows
{
	Source source;
	Source *input;
	Reduction *reduction;
	bool is_fed;
} FirstRows;

/*
 * Keeps the rows that are as good as their key's Nth.  A state has the N best words, the worst first;
 * inverted, so that its zeros stand for the worst there is.
 */
static pg_attribute_always_inline void
screen_rows(Screen *screen, const ValueVector *const *columns, const uint64 *hashes,
			Selection *rows, bool competes)
{
	Size state_at = screen->reducer.layout->state_at;
	int bound = screen->bound;
	char *groups[MAX_BATCH_ROWS];
	uint64 words[MAX_BATCH_ROWS];
	int kept = 0;

	sort_key_words(screen->order, columns[keys_count(screen->reducer.keys)], rows, words);
	groups_find(screen->reducer.table, columns, hashes, rows, groups);
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		uint64 *best = (uint64 *) (groups[row] + state_at);
		uint64 merit = ~words[row];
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
	screen->order = sort_key_create(list_nth_oid(types, list_length(plan->operators)),
									llast_oid(plan->collations), plan->order);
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
