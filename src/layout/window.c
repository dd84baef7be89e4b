/*
 * window.c
 *		The part of a file's text that is in memory, and the faults of that text as a whole.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "csv/recognize.h"
#include "layout/messages.h"
#include "layout/window.h"

/* A long record's view doubles up to this step, so that it overshoots the record by little. */
#define MAX_GROWTH_STEP ((size_t) 8 * 1024 * 1024)

/* The most that a view can hold before the record that needs it widened. */
#define MAX_LEAD_IN ((size_t) 16 * 1024 * 1024)

/* A longer run of empty lines is not kept in memory while its end is sought. */
#define MAX_EMPTY_RUN ((size_t) 1024 * 1024)

#define MAX_READ_SIZE ((size_t) 4 * 1024 * 1024)
#define CACHE_LINE 64
#define MIN_CAPACITY ((size_t) 65536)

void
window_init(Window *window, FileSource *source)
{
	*window = (Window){.source = source, .context = CurrentMemoryContext};
}

bool
window_open(Window *window, const SourceFile *file, int64 read_ahead_end)
{
	window->file = file;
	window->start = window->end = 0;
	window->offset = 0;
	window->line = 1;
	window->read_ahead_end = read_ahead_end;
	window->at_end = window->is_cut_short = window->trims_empty_lines = false;
	window->seeks_footer = window->footer.has_count = false;
	window->earliest_end = 0;
	window->latest_end = PG_INT64_MAX;
	window->held_back = 0;
	window->stream_context = CurrentMemoryContext;
	window->stream = stream_open(window->source, file);
	return window->stream != NULL;
}

void
window_open_again(Window *window, const Window *other)
{
	if (!window_open(window, other->file, PG_INT64_MAX))
		raise_file_fault(other->file, 0, ERRCODE_UNDEFINED_FILE, "unreadable data",
						 "The file was removed while it was being read.", NULL);

	/* Only the first read tells whether the stream can seek. */
	window_view(window, 1);
}

void
window_trim_empty_lines(Window *window)
{
	window->trims_empty_lines = true;
	window->earliest_end = 0;
}

void
window_seek_footer(Window *window)
{
	if (window->source->settings->footer == NULL)
		return;
	window->seeks_footer = true;
	window->earliest_end = 0;
	window->latest_end = PG_INT64_MAX;
}

void
window_close(Window *window)
{
	Stream *stream = window->stream;

	if (stream == NULL)
		return;
	if (window->scout != NULL)
		window_close(window->scout);
	window->bytes_of_closed_files += stream_bytes_fetched(stream);
	window->stream = NULL;
	stream_close(stream);
}

int64
window_bytes_fetched(const Window *window)
{
	return window->bytes_of_closed_files +
		   (window->stream ? stream_bytes_fetched(window->stream) : 0);
}

/* The line of a byte of the unread text. */
static int64
line_at(const Window *window, const char *byte)
{
	const Dialect *dialect = &window->source->settings->dialect;
	const char *text = window->buffer + window->start;
	int64 line = window->line;
	size_t len;

	/* The byte itself is no line end, but it makes a CR just before it certain. */
	while ((len = csv_next_line(dialect, text, byte - text + 1, false)) > 0 && text + len <= byte)
	{
		text += len;
		line++;
	}
	return line;
}

static void
meet_stream_fault(Window *window, const StreamFault *fault)
{
	int64 line = line_at(window, window->buffer + window->end);

	if (!fault->is_damage || !window->source->settings->ignore_corrupt_files)
		raise_file_fault(window->file, line, fault->sqlstate,
						 fault->is_damage ? "damaged data" : "unreadable data", fault->detail,
						 fault->hint);

	window->is_cut_short = true;
}

/* Bytes lie at the same place in a cache line as in the file, since a copy is quickest so. */
static void
make_room(Window *window, size_t size)
{
	size_t unread = window->end - window->start;
	size_t place = window->memory ? window->buffer + window->start - window->memory : 0;

	if (window->memory == NULL || size > window->capacity)
	{
		size_t capacity = Max(size, MIN_CAPACITY);
		size_t padded = CSV_PADDING + CACHE_LINE + capacity + CSV_PADDING;

		if (window->memory == NULL)
			window->memory = memset(MemoryContextAllocHuge(window->context, padded), 0,
									CSV_PADDING + CACHE_LINE);
		else
			window->memory = repalloc_huge(window->memory, padded);
		window->capacity = capacity;
	}
	window->buffer = window->memory + CSV_PADDING;
	window->buffer += ((uint64) window->offset - (uintptr_t) window->buffer) % CACHE_LINE;
	if (window->buffer != window->memory + place)
		memmove(window->buffer, window->memory + place, unread);
	window->start = 0;
	window->end = unread;
}

static void
fill(Window *window, size_t size)
{
	make_room(window, size);
	while (!window->at_end && window->end < size)
	{
		size_t wanted = Min(size - window->end, MAX_READ_SIZE);
		size_t got;

		CHECK_FOR_INTERRUPTS();
		got = stream_read(window->stream, window->buffer + window->end, wanted);
		window->end += got;
		window->at_end = got < wanted;
	}
	Assert(window->end <= window->capacity);
	memset(window->buffer + window->end, 0, CSV_PADDING);

	if (window->at_end && stream_fault(window->stream) != NULL)
		meet_stream_fault(window, stream_fault(window->stream));
}

static size_t
unread_len(const Window *window)
{
	return window->end - window->start;
}

/* Programs from the days of DOS end a file with Ctrl-Z. */
static size_t
without_end_mark(const Window *window, size_t len)
{
	return len - (window->source->settings->recognize_layout && len > 0 &&
				  window->buffer[window->start + len - 1] == '\x1A');
}

static Window *
open_scout(Window *window)
{
	if (window->scout == NULL)
	{
		window->scout = MemoryContextAlloc(window->context, sizeof(Window));
		*window->scout = (Window){.source = window->source, .context = window->context};
	}
	if (window->scout->stream == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(window->stream_context);

		window_open_again(window->scout, window);
		MemoryContextSwitchTo(caller);
	}
	return window->scout;
}

/* Finds out whether the text goes on after the run of empty lines that starts at an offset. */
static void
look_past_empty_lines(Window *window, int64 offset, int64 line)
{
	const Dialect *dialect = &window->source->settings->dialect;
	Window *scout = open_scout(window);

	window_move(scout, offset, line);
	for (;;)
	{
		CsvInput view = window_view(scout, MIN_CAPACITY);
		size_t empty = csv_leading_empty_lines(dialect, view.text, view.len);
		bool is_last = view.len < MIN_CAPACITY - 1;

		/* The window has to meet any damage itself, so that it is reported. */
		if (view.len - empty > (is_last ? 0 : dialect->line_sep.len) ||
			(is_last && scout->is_cut_short))
		{
			window->earliest_end = scout->offset + (int64) empty + 1;
			return;
		}
		if (is_last)
		{
			window->earliest_end = window->latest_end = offset;
			return;
		}
		window_advance(scout, empty, 0);
	}
}

/* How much of the unread text, which has len bytes so far, is surely not in the matching footer. */
static size_t
without_matching_footer(Window *window, size_t len)
{
	const Settings *settings = window->source->settings;
	const char *text = window->buffer + window->start;
	size_t skipped = len - Min(len, FOOTER_MAX_SIZE);

	/* A byte more is kept, to show whether the tail starts a line. */
	if (!window->at_end)
		return skipped - (skipped > 0);
	if (skipped > 0)
	{
		size_t rest =
			csv_next_line(&settings->dialect, text + skipped - 1, len - skipped + 1, true);

		skipped = rest > 0 ? skipped - 1 + rest : len;
	}
	if (footer_find(settings->footer, &settings->dialect, (Mark){text + skipped, len - skipped},
					&window->footer))
		return skipped + window->footer.start;
	if (!window->is_cut_short)
		footer_raise_missing(settings, window->file);
	return len;
}

/*
 * Reads beyond a view of this size, and narrows down where the text ends.  Each look goes back over
 * all that may be the footer, so it reads ahead in proportion, which keeps the total linear.
 */
static void
look_for_footer(Window *window, size_t size)
{
	const Settings *settings = window->source->settings;
	const Dialect *dialect = &settings->dialect;
	size_t held = window->held_back;
	size_t reach = size + held + Max(Min(8 * held, MAX_GROWTH_STEP), held / 4) + 1;
	const char *text;
	size_t before_footer;
	size_t len;

	if (!window->at_end && unread_len(window) < reach)
		fill(window, reach);
	text = window->buffer + window->start;
	len = without_end_mark(window, unread_len(window));
	if (!window->at_end)
		len -= csv_partial_ending(dialect, text, len);
	for (int64 line = 0; line < settings->skip_footer && len > 0; line++)
		len = csv_last_line(dialect, text, len);
	if (window->seeks_footer)
		len = without_matching_footer(window, len);
	before_footer = len;
	if (window->trims_empty_lines)
		len -= csv_trailing_empty_lines(dialect, text, len);

	/* If nothing is left, the window may stand well inside the footer. */
	if (len > 0)
		window->earliest_end = Max(window->earliest_end, window->offset + (int64) len);
	window->held_back = unread_len(window) - len;
	if (window->at_end)
		window->latest_end = window->offset + (int64) len;
	else if (before_footer - len > MAX_EMPTY_RUN && !window->seeks_footer)
	{
		window->held_back = unread_len(window) - before_footer;
		look_past_empty_lines(window, window->offset + (int64) len, window->line);
	}
	else if (len < size && window->held_back > dialect->max_record_size + MAX_LEAD_IN)
		window_raise_too_long(window, line_at(window, text + len));
}

/* How much of the next size bytes is text.  Reads them. */
static size_t
text_within(Window *window, size_t size)
{
	bool may_have_footer = window->source->settings->skip_footer > 0 || window->trims_empty_lines ||
						   window->seeks_footer;

	while (may_have_footer && window->earliest_end < window->offset + (int64) size &&
		   Max(window->earliest_end, window->offset) < window->latest_end)
	{
		CHECK_FOR_INTERRUPTS();
		look_for_footer(window, size);
	}
	if (!window->at_end && unread_len(window) < size)
		fill(window, size);
	return Min(Min(size, unread_len(window)), (size_t) Max(window->latest_end - window->offset, 0));
}

CsvInput
window_view(Window *window, size_t size)
{
	CsvInput view = {.len = text_within(window, size)};

	/* A view that is exactly full never ends the file, whatever has been read beyond it. */
	view.ends_file = view.len < size && !window->is_cut_short;
	if (window->earliest_end < window->offset + (int64) view.len)
		view.len = without_end_mark(window, view.len);
	view.text = window->buffer + window->start;
	view.start_limit = view.len;

	Assert(window->start + view.len <= window->end);
	Assert(GetMemoryChunkSpace(window->memory) >= window->end + 2 * CSV_PADDING);
	return view;
}

bool
window_widen(Window *window, size_t *size)
{
	if (text_within(window, *size) < *size)
		return false;
	if (*size > window->source->settings->dialect.max_record_size + MAX_LEAD_IN)
		window_raise_too_long(window, window->line);

	*size += Max(Min(*size, MAX_GROWTH_STEP), *size / 8);
	return true;
}

bool
window_widen_for_record(Window *window, size_t *size, const CsvShape *shape, size_t start)
{
	CsvSkim skim = {0};

	if (!window_widen(window, size))
		return false;
	while (*size <= (size_t) shape->dialect.max_record_size)
	{
		CsvInput view = window_view(window, *size);

		if (csv_skim_record(shape, view.text + start, view.len - start, &skim) ||
			!window_widen(window, size))
			break;
	}
	return true;
}

void
window_advance(Window *window, size_t bytes, int64 lines)
{
	Assert(bytes <= unread_len(window));
	window->start += bytes;
	window->offset += (int64) bytes;
	window->line += lines;
}

size_t
window_resume(Window *window, const void *checkpoint, int64 offset, size_t size)
{
	stream_resume(window->stream, checkpoint);
	window->start = window->end = 0;
	window->offset = offset;
	window->at_end = false;
	make_room(window, size);
	window->end = stream_read(window->stream, window->buffer, size);
	return window->end;
}

void
window_move(Window *window, int64 offset, int64 line)
{
	int64 buffered_end = window->offset + (int64) (window->end - window->start);

	if (offset < window->offset && window->offset - offset <= (int64) window->start)
	{
		window->start -= window->offset - offset;
		window->offset = offset;
	}
	else if ((offset < window->offset || offset > buffered_end) && stream_can_seek(window->stream))
	{
		stream_seek(window->stream, offset, window->read_ahead_end);
		window->start = window->end = 0;
		window->offset = offset;
		window->at_end = false;
	}
	else if (offset < window->offset && stream_rewind(window->stream, &window->offset))
	{
		window->start = window->end = 0;
		window->at_end = false;
	}

	while (window->offset < offset)
	{
		if (window->start == window->end && !window->at_end)
			fill(window, MIN_CAPACITY);
		if (window->start == window->end)
			break;
		window_advance(window, Min((size_t) (offset - window->offset), window->end - window->start),
					   0);
	}
	window->line = line;
}

void
window_skip_lines(Window *window, int64 count)
{
	const Dialect *dialect = &window->source->settings->dialect;
	size_t size = HEAD_SIZE;

	while (count > 0)
	{
		CsvInput view = window_view(window, size);
		size_t skipped = 0;
		int64 lines = 0;
		size_t len;

		while (lines < count && (len = csv_next_line(dialect, view.text + skipped,
													 view.len - skipped, view.ends_file)) > 0)
		{
			skipped += len;
			lines++;
		}
		if (lines == 0 && !window_widen(window, &size))
		{
			window_advance(window, view.len, 0);
			return;
		}
		window_advance(window, skipped, lines);
		count -= lines;
	}
}

void
window_move_to_tail(Window *window, size_t size)
{
	int64 offset = window->file->entry.size - (int64) size;

	if (stream_can_seek(window->stream) && offset > window->offset)
		window_move(window, offset, window->line);
	while (window_view(window, 16 * size).len == 16 * size)
		window_advance(window, 15 * size, 0);
	window_advance(window, Max(window_view(window, 16 * size).len, size) - size, 0);
}

static const char *
encoding_hint(const Settings *settings, const char *likely)
{
	return with_spark_advice(settings,
							 option_hint(settings, "encoding", likely,
										 "if that is the file's encoding, or name another"));
}

void
window_check_encoding(const Window *window, const char *text, const CsvBlock *block)
{
	const Settings *settings = window->source->settings;
	const char *byte = text + block->first_invalid;
	int64 offset = window->offset + (byte - (window->buffer + window->start));
	const char *detail = "The text has a zero byte, so it is damaged or in another encoding.";
	const char *hint = "Have the file written again.";
	int64 line;

	if (block->first_invalid == block->consumed || settings->replace_invalid_bytes)
		return;

	/* In UTF-16, the first line end at the latest has a zero byte. */
	line = line_at(window, byte);
	if (*byte != '\0')
	{
		detail = "The text is not valid UTF-8.";
		hint = encoding_hint(settings, "windows-1252");
	}
	else if (line == 1 ? offset < 2 || byte[2] == '\0' || byte[1] == '\n'
					   : line == 2 && byte[-1] == '\n')
		hint = encoding_hint(settings, offset % 2 == 1 ? "UTF-16LE" : "UTF-16BE");

	raise_file_fault(window->file, line, ERRCODE_CHARACTER_NOT_IN_REPERTOIRE,
					 psprintf("invalid byte 0x%02x", (unsigned char) *byte), detail, hint);
}

void
window_raise_too_long(const Window *window, int64 line)
{
	const Settings *settings = window->source->settings;
	int64 limit = settings->dialect.max_record_size;
	const int64 megabyte = INT64CONST(1024) * 1024;
	int64 larger = Min(limit * 4 + megabyte, MAX_RECORD_SIZE_LIMIT);

	raise_file_fault(
		window->file, line, ERRCODE_PROGRAM_LIMIT_EXCEEDED, "record too long",
		psprintf("The record is longer than maxRecordSize, which is %lld bytes. A quote "
				 "that is never closed can cause this.",
				 (long long) limit),
		larger > limit
			? option_hint(settings, "maxRecordSize", psprintf(INT64_FORMAT "MB", larger / megabyte),
						  "to allow longer records")
			: NULL);
}
