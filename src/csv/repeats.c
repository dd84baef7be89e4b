/*
 * repeats.c
 *		Passes over comments and fillers that repeat a pattern.
 *
 * The same text reads the same in every dialect, so copies need only be compared.  How a record is
 * read can depend on what follows it, so the last ones are left to the splitter.
 */
#include "csv/kernel.h"
#include "csv/repeats.h"

/* The longest stretch of several records that is tried as a pattern. */
#define MAX_PATTERN 1024

/* Beyond one more copy, so much must still match: enough for any line end. */
#define MARGIN 16

void
csv_drop_repeats(Pattern *pattern, const CsvInput *input, CsvBlock *block, BlockPlace start)
{
	size_t limit = input->len < input->start_limit ? input->len : input->start_limit;
	size_t end = block->consumed;
	size_t period;
	int copies;

	if (pattern->end != start.offset || end - pattern->start.offset > MAX_PATTERN)
		pattern->start = start;
	pattern->end = end;
	period = end - pattern->start.offset;

	if (limit > CSV_MAX_SPLIT_SIZE)
		limit = CSV_MAX_SPLIT_SIZE;
	while (end + sizeof(uint64_t) <= limit &&
		   load_word(input->text + end) == load_word(input->text + end - period))
		end += sizeof(uint64_t);
	if (end - block->consumed < 2 * period + MARGIN)
		return;

	copies = (int) ((end - block->consumed - MARGIN) / period) - 1;
	block->dropped_records += copies * (current_place(block).records - pattern->start.records);
	block->lines += copies * (block->lines - pattern->start.lines);
	block->consumed += copies * period;
}
