/*
 * cursor.c
 *		Moves through one file a block of records at a time, and settles its escape convention.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "layout/messages.h"
#include "scan/cursor.h"
#include "scan/tuning.h"

/* With its index, a block stays in the second-level cache. */
#define BLOCK_SIZE 131072

/* How far a single hint at the escape convention waits for something to contradict it. */
#define HINT_REACH (16 * 1024 * 1024)

#define MIN_OVERHANG 2048
#define MAX_OVERHANG 65536

static void *
resize_in_context(void *context, void *memory, size_t size)
{
	if (size > 0)
		return memory ? repalloc_huge(memory, size) : MemoryContextAllocHuge(context, size);
	if (memory != NULL)
		pfree(memory);
	return NULL;
}

static void
check_interrupts(void)
{
	CHECK_FOR_INTERRUPTS();
}

CsvAllocator
allocator_for(MemoryContext context)
{
	return (CsvAllocator){resize_in_context, context, check_interrupts};
}

Cursor *
cursor_create(FileSource *source)
{
	Cursor *cursor = palloc0(sizeof(Cursor));

	window_init(&cursor->window, source);
	cursor->splitter = csv_splitter_create(allocator_for(CurrentMemoryContext), scan_simd);
	cursor->stream_context =
		AllocSetContextCreate(CurrentMemoryContext, "csv_spark_fdw stream", ALLOCSET_DEFAULT_SIZES);
	cursor->overhang = MIN_OVERHANG;
	return cursor;
}

void
cursor_close(Cursor *cursor)
{
	cursor->block = NULL;
	cursor->layout = NULL;
	window_close(&cursor->window);
	MemoryContextReset(cursor->stream_context);
}

/* Closes the cursor's file, and switches to the context of its next.  Returns the caller's. */
static MemoryContext
start_file(Cursor *cursor)
{
	cursor_close(cursor);
	cursor->end = PG_INT64_MAX;
	return MemoryContextSwitchTo(cursor->stream_context);
}

bool
cursor_open(Cursor *cursor, const SourceFile *file, int64 read_ahead_end)
{
	MemoryContext caller = start_file(cursor);
	bool found = window_open(&cursor->window, file, read_ahead_end);

	MemoryContextSwitchTo(caller);
	return found;
}

void
cursor_open_twin(Cursor *cursor, const Cursor *other, Boundary start)
{
	MemoryContext caller = start_file(cursor);

	window_open_again(&cursor->window, &other->window);
	cursor->layout = palloc(sizeof(Layout));
	MemoryContextSwitchTo(caller);

	*cursor->layout = *other->layout;
	cursor->layout->shape.escape = start.escape;
	window_move(&cursor->window, start.offset, start.line);
	window_seek_footer(&cursor->window);
}

/* Where the window will stand after the current block. */
static Boundary
block_end(const Cursor *cursor)
{
	return (Boundary){cursor->window.offset + (int64) cursor->block->consumed,
					  cursor->window.line + cursor->block->lines, cursor->layout->shape.escape};
}

/* What the records that start before end show: their first evidence, or else their hints. */
static CsvEscape
seek_escape_until(Cursor *seeker, int64 end)
{
	CsvShape *shape = &seeker->layout->shape;

	seeker->end = end;
	while (shape->escape == CSV_ESCAPE_SEEKING && cursor_next_block(seeker))
		shape->hints = seeker->block->hints;
	if (shape->escape != CSV_ESCAPE_SEEKING || shape->hints.lead == 0)
		return shape->escape;
	return shape->hints.lead > 0 ? CSV_ESCAPE_DOUBLED : CSV_ESCAPE_BACKSLASH;
}

/* The likelier convention comes first, and Spark's files are known by their names. */
static char *
escape_hint(const Settings *settings, const SourceFile *file)
{
	Mark quote = settings->dialect.quote;

	if (strstr(file->entry.path, "/part-") != NULL)
		return option_hint(
			settings, "escape", "\\",
			"if the file was written by Spark, or escape '\"' if backslashes are plain text");
	return option_hint(
		settings, "escape", pnstrdup(quote.text, quote.len),
		"if backslashes are plain text, or escape '\\' if the file was written by Spark");
}

/* One search from the end of the cursor's block. */
static CsvEscape
seek_escape_from(const Cursor *cursor, CsvHints *hints)
{
	MemoryContext context = AllocSetContextCreate(cursor->stream_context, "csv_spark_fdw escape",
												  ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Cursor *seeker = cursor_create(cursor->window.source);
	Boundary start = block_end(cursor);
	CsvEscape found;

	start.escape = CSV_ESCAPE_SEEKING;
	cursor_open_twin(seeker, cursor, start);
	seeker->layout->shape.hints = *hints;
	found = seek_escape_until(seeker, start.offset + HINT_REACH);
	if (found == CSV_ESCAPE_SEEKING)
		found = seek_escape_until(seeker, PG_INT64_MAX);
	*hints = seeker->layout->shape.hints;
	cursor_close(seeker);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return found;
}

/* The next record needs the convention and does not settle it, so look further on. */
static CsvEscape
seek_escape(const Cursor *cursor)
{
	const Settings *settings = cursor->window.source->settings;
	CsvHints hints = {0};
	CsvEscape found = seek_escape_from(cursor, &hints);

	if (found == CSV_ESCAPE_SEEKING && hints.has_forked)
		found = seek_escape_from(cursor, &(CsvHints){.follows_backslash = true});
	if (found == CSV_ESCAPE_SEEKING)
		raise_file_fault(
			cursor->window.file, block_end(cursor).line, ERRCODE_BAD_COPY_FILE_FORMAT,
			"ambiguous backslash",
			"A backslash inside quotes can be an escape or plain text, and nothing in the file "
			"tells which.",
			with_spark_advice(settings, escape_hint(settings, cursor->window.file)));
	return found;
}

/* Splits what a view of this size shows, up to the records that start at limit. */
static void
split_view(Cursor *cursor, size_t size, size_t limit)
{
	CsvInput input = window_view(&cursor->window, size);

	input.start_limit = Min(limit, input.len);
	cursor->text = input.text;
	cursor->block = csv_split(cursor->splitter, &cursor->layout->shape, input);
	cursor->block_ends_file = input.ends_file && cursor->block->consumed == input.len;
}

/* Did the block stop at a question of escapes, which is now settled? */
static bool
settle_escape(Cursor *cursor)
{
	CsvEscape *escape = &cursor->layout->shape.escape;

	if (cursor->block->stop == CSV_STOP_SAW_DOUBLED)
		*escape = CSV_ESCAPE_DOUBLED;
	else if (cursor->block->stop == CSV_STOP_SAW_BACKSLASH)
		*escape = CSV_ESCAPE_BACKSLASH;
	else if (cursor->block->stop == CSV_STOP_TWO_READINGS && cursor->block->consumed == 0)
		*escape = seek_escape(cursor);
	else
		return false;
	return true;
}

/* The bytes from the window's place to the end of the unit, or of the file. */
static size_t
bytes_left(const Cursor *cursor)
{
	return (size_t) Max(cursor->end - cursor->window.offset, 0);
}

/* Splits until the block has consumed something, or the file has no more. */
static void
split_block(Cursor *cursor)
{
	size_t size = Min(BLOCK_SIZE, scan_work_unit_size);
	size_t limit = Min(size, bytes_left(cursor));

	size = Min(size, limit + cursor->overhang);
	for (;;)
	{
		CHECK_FOR_INTERRUPTS();
		split_view(cursor, size, limit);

		if (settle_escape(cursor))
			continue;
		if (cursor->block->consumed > 0)
			break;
		if (cursor->block->stop == CSV_STOP_TOO_LONG)
			window_raise_too_long(&cursor->window, cursor->window.line);
		if (!window_widen_for_record(&cursor->window, &size, &cursor->layout->shape, 0))
			break;
	}
	window_check_encoding(&cursor->window, cursor->text, cursor->block);
}

bool
cursor_next_block(Cursor *cursor)
{
	if (cursor->block != NULL)
	{
		window_advance(&cursor->window, cursor->block->consumed, cursor->block->lines);
		cursor->block = NULL;
		if (cursor->block_ends_file)
			return false;
	}
	if (bytes_left(cursor) == 0)
		return false;

	split_block(cursor);
	if (cursor->block->consumed == 0)
		cursor->block = NULL;
	return cursor->block != NULL;
}

/* Tries to split the rest of the unit as one block.  Raises no fault of the text. */
static bool
split_unit(Cursor *cursor)
{
	size_t limit = bytes_left(cursor);

	if (limit == 0)
		return false;
	split_view(cursor, limit + cursor->overhang, limit);
	if (cursor->block->stop == CSV_STOP_NEED_MORE)
		cursor->overhang = Min(cursor->overhang * 4, MAX_OVERHANG);
	return cursor->block->consumed >= limit || cursor->block_ends_file;
}

static void
move_to_guessed_start(Cursor *cursor, const WorkUnit *unit)
{
	Window *window = &cursor->window;
	int64 ending_len = (int64) Max(cursor->layout->shape.dialect.line_sep.len, 1);
	CsvInput view;

	/* A line end just before the unit lets a record start right at the unit's start. */
	window_move(window, Max(unit->start - ending_len, 0), 0);
	view = window_view(window, bytes_left(cursor) + cursor->overhang);
	window_advance(window, csv_guess_record_start(&cursor->layout->shape, view.text, view.len), 0);
}

/* For a unit that takes several blocks: goes through them to find its end, and then back. */
static Boundary
walk_unit(Cursor *cursor, Boundary start)
{
	Boundary end = start;

	cursor->block = NULL;
	while (cursor_next_block(cursor))
		end = block_end(cursor);
	window_move(&cursor->window, start.offset, start.line);
	return end;
}

/* Takes the unit's turn at decompressing, and sets its end.  False if the file has ended before it. */
static bool
decompress_unit(Cursor *cursor, const WorkUnit *unit)
{
	size_t size = unit->end - unit->start;
	size_t got;

	if (!relay_await_checkpoint(unit))
		return false;
	got = window_resume(&cursor->window, unit->number > 0 ? unit->checkpoint : NULL, unit->start,
						size);
	if (got == size)
		stream_save_checkpoint(cursor->window.stream, unit->checkpoint);
	else
		cursor->end = unit->start + (int64) got + 1; /* so that it meets any fault at the end */
	relay_pass_checkpoint(unit, got < size);
	return true;
}

bool
cursor_read_unit(Cursor *cursor, const WorkUnit *unit)
{
	Window *window = &cursor->window;
	Layout *layout = cursor->layout;
	Boundary start = {layout->data_offset, layout->data_line, layout->shape.escape};
	bool guessed_right = false;

	cursor->end = unit->end;
	if (unit->checkpoint != NULL && !decompress_unit(cursor, unit))
		return false;
	window->read_ahead_end = cursor->end + (int64) cursor->overhang;

	/* Splitting is quicker than decompressing, so a compressed unit has no need to guess. */
	if (unit->number > 0 && !relay_receive(unit, unit->checkpoint != NULL, &start))
	{
		move_to_guessed_start(cursor, unit);
		guessed_right = split_unit(cursor);
		relay_receive(unit, true, &start);
		guessed_right &= start.offset == window->offset && start.escape == layout->shape.escape;
	}

	layout->shape.escape = start.escape;
	if (start.offset >= cursor->end)
	{
		cursor->block = NULL;
		cursor->end = 0;
		relay_pass_on(unit, start);
		return true;
	}

	window_move(window, start.offset, start.line);
	if (guessed_right || split_unit(cursor))
	{
		window_check_encoding(window, cursor->text, cursor->block);
		relay_pass_on(unit, block_end(cursor));
	}
	else
		relay_pass_on(unit, walk_unit(cursor, start));
	return true;
}
