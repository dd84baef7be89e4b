/*
 * window.h
 *		The part of a file's text that is in memory.
 */
#ifndef LAYOUT_WINDOW_H
#define LAYOUT_WINDOW_H

#include "csv/splitter.h"
#include "layout/footer.h"
#include "stream/stream.h"

/* How much of a file is looked at to recognise its layout. */
#define HEAD_SIZE 65536

typedef struct Window
{
	FileSource *source;
	const SourceFile *file;
	Stream *stream;        /* NULL when no file is open */
	MemoryContext context; /* of the buffer, which serves file after file */
	char *memory;
	char *buffer; /* in that, with CSV_PADDING bytes on either side */
	size_t capacity;
	size_t start; /* buffer[start] to buffer[end] is unread text */
	size_t end;
	int64 offset; /* of buffer[start], in the stream */
	int64 line;   /* of buffer[start], from 1 */
	int64 read_ahead_end;
	bool at_end;            /* the stream has nothing more */
	bool is_cut_short;      /* by damage that ignoreCorruptFiles passes over */
	bool trims_empty_lines; /* those at the file's end are left out */
	bool seeks_footer;      /* the text ends at the line that matches the option */
	Footer footer;          /* that line, once it is found */
	int64 bytes_of_closed_files;

	/* The text ends, and the footer starts, somewhere from one of these offsets to the other. */
	int64 earliest_end;
	int64 latest_end;
	size_t held_back;             /* how much might have been the footer, at the last look */
	struct Window *scout;         /* looks beyond long runs of empty lines; made when needed */
	MemoryContext stream_context; /* in which the file was opened */
} Window;

extern void window_init(Window *window, FileSource *source);

/* False for a file that has vanished, under ignoreMissingFiles. */
extern bool window_open(Window *window, const SourceFile *file, int64 read_ahead_end);
extern void window_close(Window *window);

/* Opens the file that another window has open. */
extern void window_open_again(Window *window, const Window *other);

/* From now on, leaves out the empty lines at the file's end. */
extern void window_trim_empty_lines(Window *window);

/* From now on, leaves out what the option "footer" matches, if it is set.  Fails if nothing does. */
extern void window_seek_footer(Window *window);

/* Up to size bytes of the unread text, less the footer, which it reads ahead to find. */
extern CsvInput window_view(Window *window, size_t size);

/*
 * Enlarges *size for a view that was too small to hold a whole record.  False if the file has no
 * more text; fails at maxRecordSize.
 */
extern bool window_widen(Window *window, size_t *size);

/* The same, as often as it seems to take to hold the record that starts so far into the view. */
extern bool window_widen_for_record(Window *window, size_t *size, const CsvShape *shape,
									size_t start);

extern void window_advance(Window *window, size_t bytes, int64 lines);

extern void window_skip_lines(Window *window, int64 count);

/* Goes on until at most size bytes are left, and loses count of the lines. */
extern void window_move_to_tail(Window *window, size_t size);

/*
 * Starts afresh from a checkpoint of the stream, which is at that offset, and reads up to size bytes.
 * Returns how many there were.  A fault is left for the next view, when the line is known.
 */
extern size_t window_resume(Window *window, const void *checkpoint, int64 offset, size_t size);

/* Goes to an offset, which must lie ahead, or after where it resumed, unless the stream can seek. */
extern void window_move(Window *window, int64 offset, int64 line);

/* Fails, unless the options allow it, if the block that was split from text has invalid bytes. */
extern void window_check_encoding(const Window *window, const char *text, const CsvBlock *block);

extern void window_raise_too_long(const Window *window, int64 line) __attribute__((noreturn));

/* Of all the files so far. */
extern int64 window_bytes_fetched(const Window *window);

#endif
