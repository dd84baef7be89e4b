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

#define MAX_READ_SIZE ((size_t) 4 * 1024 * 1024)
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
	window->stream = stream_open(window->source, file);
	return window->stream != NULL;
}

void
window_close(Window *window)
{
	Stream *stream = window->stream;

	if (stream == NULL)
		return;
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

static void
make_room(Window *window, size_t size)
{
	size_t unread = window->end - window->start;

	if (window->start > 0)
		memmove(window->buffer, window->buffer + window->start, unread);
	window->start = 0;
	window->end = unread;

	if (size > window->capacity)
	{
		size_t capacity = Max(size, MIN_CAPACITY);
		size_t padded = CSV_PADDING + capacity + CSV_PADDING;
		char *memory = window->buffer ? repalloc_huge(window->buffer - CSV_PADDING, padded)
									  : MemoryContextAllocHuge(window->context, padded);

		memset(memory, 0, CSV_PADDING);
		window->buffer = memory + CSV_PADDING;
		window->capacity = capacity;
	}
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
	memset(window->buffer + window->end, 0, CSV_PADDING);

	if (window->at_end && stream_fault(window->stream) != NULL)
		meet_stream_fault(window, stream_fault(window->stream));
}

static bool
is_empty_line(const Dialect *dialect, const char *line, size_t len)
{
	if (dialect->line_sep.len > 0)
		return len == dialect->line_sep.len && memcmp(line, dialect->line_sep.text, len) == 0;
	return line[0] == '\n' || line[0] == '\r';
}

static size_t
without_footer(const Window *window, const char *text, size_t len)
{
	const Settings *settings = window->source->settings;

	/* Programs from the days of DOS end a file with Ctrl-Z. */
	if (settings->recognize_layout && len > 0 && text[len - 1] == '\x1A')
		len--;

	for (int64 line = 0; line < settings->skip_footer && len > 0; line++)
		len = csv_last_line(&settings->dialect, text, len);

	while (window->trims_empty_lines && len > 0)
	{
		size_t last = csv_last_line(&settings->dialect, text, len);

		if (!is_empty_line(&settings->dialect, text + last, len - last))
			break;
		len = last;
	}
	return len;
}

static bool
shows_all(const Window *window, size_t size)
{
	return window->at_end && window->end - window->start < size;
}

CsvInput
window_view(Window *window, size_t size)
{
	CsvInput view = {0};

	if (!window->at_end && window->end - window->start < size)
		fill(window, size);

	/* A view that is exactly full never ends the file, whatever has been read beyond it. */
	view.text = window->buffer + window->start;
	view.len = without_footer(window, view.text, Min(size, window->end - window->start));
	view.ends_file = shows_all(window, size) && !window->is_cut_short;
	view.start_limit = view.len;
	return view;
}

bool
window_widen(Window *window, size_t *size)
{
	if (shows_all(window, *size))
		return false;
	if (*size > window->source->settings->dialect.max_record_size + MAX_LEAD_IN)
		window_raise_too_long(window, window->line);

	*size += Max(Min(*size, MAX_GROWTH_STEP), *size / 8);
	return true;
}

void
window_advance(Window *window, size_t bytes, int64 lines)
{
	window->start += bytes;
	window->offset += (int64) bytes;
	window->line += lines;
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
	else if (line <= 2 && (offset < 2 || byte[2] == '\0' || byte[-1] == '\n' || byte[1] == '\n'))
		hint = encoding_hint(settings, offset % 2 == 1 ? "UTF-16LE" : "UTF-16BE");

	raise_file_fault(window->file, line, ERRCODE_CHARACTER_NOT_IN_REPERTOIRE,
					 psprintf("invalid byte 0x%02x", (unsigned char) *byte), detail, hint);
}

void
window_raise_too_long(const Window *window, int64 line)
{
	const Settings *settings = window->source->settings;
	int64 limit = settings->dialect.max_record_size;
	int64 larger_megabytes = Min(limit * 4 / (1024 * 1024) + 1, 1000);

	raise_file_fault(
		window->file, line, ERRCODE_PROGRAM_LIMIT_EXCEEDED, "record too long",
		psprintf("The record is longer than maxRecordSize, which is %lld bytes. A quote "
				 "that is never closed can cause this.",
				 (long long) limit),
		option_hint(settings, "maxRecordSize", psprintf("%lldMB", (long long) larger_megabytes),
					"to allow longer records"));
}
