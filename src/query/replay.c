/*
 * replay.c
 *		Keeps an operator's rows for the runs in which its input is the same.
 *
 * Most operators run once, so the rows are only kept as they are made for the second time.
 */
#include "postgres.h"

#include "query/replay.h"

typedef struct Replay
{
	Source source;
	Source *rows;
	const Source *input;
	KeyedRows *kept;
	Source *current; /* NULL until a run starts */
	bool is_repeat;  /* an earlier run has had this input */
	bool is_kept;
} Replay;

static Selection *
next_rows(Source *source)
{
	Replay *replay = (Replay *) source;

	if (replay->is_repeat && !replay->is_kept)
	{
		keyed_rows_fill(replay->kept, replay->rows, 0);
		replay->is_kept = true;
	}
	if (replay->current == NULL)
		replay->current = replay->is_kept ? keyed_rows_find(replay->kept) : replay->rows;
	return source_next(replay->current);
}

static const ValueVector *
current_column(Source *source, int column)
{
	return source_column(((Replay *) source)->current, column);
}

/* Rows that are kept must serve later runs, whose filters are others. */
static bool
pass_filter_on(Source *source, const struct KeyFilter *filter, List *columns)
{
	Replay *replay = (Replay *) source;

	return !replay->is_repeat && source_offer_filter(replay->rows, filter, columns);
}

static void
reset_replay(Source *source)
{
	Replay *replay = (Replay *) source;

	replay->is_repeat = replay->input->is_unchanged && (replay->is_repeat || replay->current);
	replay->is_kept &= replay->is_repeat;
	replay->current = NULL;
	if (replay->is_kept)
		return;
	if (replay->kept->lookup != NULL)
		keyed_rows_clear(replay->kept);
	source_reset(replay->rows);
}

Source *
replay_create(Source *rows, const Source *input, KeyedRows *kept)
{
	static const SourceMethods methods = {next_rows, current_column, pass_filter_on, reset_replay};
	Replay *replay = palloc(sizeof(Replay));

	*replay = (Replay){.rows = rows, .input = input, .kept = kept};
	source_init(&replay->source, &methods, rows->types);
	return &replay->source;
}
