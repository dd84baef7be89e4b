/*
 * cursor.h
 *		Moves through one file a block of records at a time.
 */
#ifndef SCAN_CURSOR_H
#define SCAN_CURSOR_H

#include "layout/layout.h"
#include "scan/work.h"

typedef struct Cursor
{
	Window window; /* stands at the block's start */
	CsvSplitter *splitter;
	MemoryContext stream_context; /* reset when the file is closed */
	Layout *layout;               /* its escape convention is settled along the way */
	const CsvBlock *block;        /* NULL before the first and after the last */
	const char *text;             /* that the block was split from */
	bool block_ends_file;
	int64 end;       /* records that start at or after this offset are another process's */
	size_t overhang; /* how much is read past a unit's end, to finish its last record */
} Cursor;

/* Gives csv/ its memory from this context. */
extern CsvAllocator allocator_for(MemoryContext context);

/* The cursor lives in the current memory context. */
extern Cursor *cursor_create(FileSource *source);

/* Leaves the window at the file's start.  False if the file has vanished and may be ignored. */
extern bool cursor_open(Cursor *cursor, const SourceFile *file, int64 read_ahead_end);
extern void cursor_close(Cursor *cursor);

/* Opens the file of another cursor, at a record's start, with a copy of its layout. */
extern void cursor_open_twin(Cursor *cursor, const Cursor *other, Boundary start);

/* Splits the block after the current one.  False at the end of the file or unit. */
extern bool cursor_next_block(Cursor *cursor);

/*
 * Limits the cursor to a unit of a shared file, and passes its end on.  May split its first block.
 * False if a compressed file has ended before the unit.
 */
extern bool cursor_read_unit(Cursor *cursor, const WorkUnit *unit);

/* Whether the layout allows a record of the block.  Records are asked about in order; *odd starts at 0. */
static inline bool
cursor_record_is_sound(const Cursor *cursor, int record, int *odd)
{
	const CsvBlock *block = cursor->block;

	return *odd == block->odd_count || block->odd[*odd].record != record ||
		   layout_allows(cursor->layout, &block->odd[(*odd)++]);
}

#endif
