/*
 * test_limits.c
 *		The dialect's limits, and bounded memory and work on hostile input.
 */
#include "support/check.h"
#include "support/generate.h"
#include "support/transcript.h"

#define MEGABYTE ((size_t) 1 << 20)

TEST(limits_on_columns_characters_and_bytes_are_exact)
{
	CsvShape shape = safe_shape(2);

	shape.dialect.max_columns = 2;
	CHECK_TEXT(split_string(shape, "a,b\na,b,\nc,d\n"), "1:a|b;2:a|b !columns;3:c|d;");
	shape.dialect.max_chars_per_column = 2;
	CHECK_TEXT(split_string(shape, "éé,🙂\na,🙂b\n"), "1:éé|🙂;2:a|🙂b !chars@1;");
	shape.dialect.max_record_size = 4;
	CHECK_TEXT(split_string(shape, "a,bc\r\nab,cd\r\n"), "1:a|bc;(too long)");
}

typedef struct Totals
{
	size_t records;
	size_t splits;
	size_t peak_bytes;
} Totals;

/* Splits prefix, count times piece and suffix as one block, which a long record can force. */
static Totals
split_repeated(CsvShape shape, const char *prefix, const char *piece, size_t count,
			   const char *suffix)
{
	CsvSplitter *splitter = csv_splitter_create(test_allocator, CSV_SIMD_AUTO);
	size_t bytes_before = allocated_bytes;
	Totals totals = {0};
	Text file = {0};
	char *text;

	text_repeat(&file, prefix, 1);
	text_repeat(&file, piece, count);
	text_repeat(&file, suffix, 1);
	text = padded_copy(file.data, file.len);
	peak_allocated_bytes = bytes_before;
	for (size_t offset = 0; offset < file.len; totals.splits++)
	{
		const CsvBlock *block = csv_split(
			splitter, &shape, (CsvInput){text + offset, file.len - offset, true, SIZE_MAX});

		CHECK(block->consumed > 0 &&
			  (block->stop == CSV_STOP_DONE || block->stop == CSV_STOP_FULL));
		totals.records += block->record_count;
		offset += block->consumed;
	}
	totals.peak_bytes = peak_allocated_bytes - bytes_before;
	csv_splitter_free(splitter);
	padded_free(text);
	text_free(&file);
	return totals;
}

TEST(a_huge_record_needs_no_huge_index)
{
	Totals field = split_repeated(safe_shape(2), "1,\"", "a line of thirty-two bytes, so.\n",
								  MEGABYTE / 2, "\"\n2,b\n");
	Totals commas = split_repeated(safe_shape(2), "1", ",,,,,,,,,,,,,,,,", MEGABYTE, "\n2,b\n");

	CHECK(field.records == 2 && field.peak_bytes < 3 * MEGABYTE);
	CHECK(commas.records == 2 && commas.peak_bytes < 3 * MEGABYTE);
}

TEST(a_huge_record_can_be_interrupted)
{
	static const char *const pieces[] = {"\"\"\"\"", "\n\n\n\n", "    "};
	CsvShape shape = safe_shape(1);

	shape.escape = CSV_ESCAPE_DOUBLED;
	for (int i = 0; i < lengthof(pieces); i++)
	{
		interrupt_checks = 0;
		split_repeated(shape, i < 2 ? "\"" : "", pieces[i], 2 * MEGABYTE, "x\"\n");
		CHECK(interrupt_checks >= 7);
	}
}

TEST(many_tiny_records_are_split_in_bounded_memory)
{
	Totals blank = split_repeated(safe_shape(2), "", "\n", MEGABYTE, "");
	Totals broken = split_repeated(safe_shape(2), "", "\"a\n", MEGABYTE / 2, "");
	Totals wide =
		split_repeated(safe_shape(2), "", "a,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,\n", MEGABYTE / 16, "");

	CHECK(blank.records == MEGABYTE && blank.peak_bytes < 12 * MEGABYTE);
	CHECK(broken.records == MEGABYTE / 2 && broken.peak_bytes < 12 * MEGABYTE);
	CHECK(wide.records == MEGABYTE / 16 && wide.peak_bytes < 12 * MEGABYTE);
}

/* Each of these lines closes the quote of the one before, and opens one, up to a surplus field. */
TEST(a_split_that_rereads_much_returns_to_its_caller)
{
	Totals totals =
		split_repeated(safe_shape(1000), "", "a\",\"some more text to read again\n", 1500, "");

	CHECK(totals.records == 1500 && totals.splits > 1);
}

/* To the kernel, these lines are one endless record.  Seeking its end for each is a hang. */
TEST(lines_that_reopen_their_quotes_take_linear_time)
{
	CHECK(split_repeated(safe_shape(2), "", "a\",\"\n", MEGABYTE / 4, "").records == MEGABYTE / 4);
}

TEST(a_splitter_gives_back_all_its_memory)
{
	size_t bytes_before = allocated_bytes;

	split_string(safe_shape(2), "\"a\"\"b\",c\n\"d\"\"\"\n");
	CHECK(allocated_bytes == bytes_before);
}
