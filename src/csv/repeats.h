/*
 * repeats.h
 *		Passes over comments and fillers that repeat a pattern.
 */
#ifndef CSV_REPEATS_H
#define CSV_REPEATS_H

#include "csv/block.h"

/* A place in a block, with what was counted before it. */
typedef struct BlockPlace
{
	size_t offset;
	int64_t lines;
	int records; /* listed or dropped */
} BlockPlace;

/* The latest stretch of a block that has only comments and fillers.  All zeros at first. */
typedef struct Pattern
{
	BlockPlace start;
	size_t end;
} Pattern;

static inline BlockPlace
current_place(const CsvBlock *block)
{
	return (BlockPlace){block->consumed, block->lines,
						block->record_count + block->dropped_records};
}

/*
 * The block has just taken a comment or filler that began at start.  Consumes and counts the copies
 * that follow of it, or of the stretch that it ends.
 */
extern void csv_drop_repeats(Pattern *pattern, const CsvInput *input, CsvBlock *block,
							 BlockPlace start);

#endif
