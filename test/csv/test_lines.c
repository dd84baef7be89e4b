/*
 * test_lines.c
 *		Physical lines, and guesses at where a record starts.
 */
#include "csv/recognize.h"
#include "support/check.h"
#include "support/generate.h"

TEST(a_final_cr_is_a_line_end_only_at_the_end_of_the_file)
{
	Dialect dialect = safe_shape(0).dialect;

	CHECK(csv_first_ending("a\r", 2, false).len == 0 && csv_first_ending("a\r", 2, true).len == 1);
	CHECK(csv_first_ending("a\r\nb\n", 5, false).len == 2);
	CHECK(csv_next_line(&dialect, "a\r", 2, false) == 0 &&
		  csv_next_line(&dialect, "a\r", 2, true) == 2);
	CHECK(csv_next_line(&dialect, "a\r\nb", 4, false) == 3 &&
		  csv_next_line(&dialect, "ab", 2, true) == 0);
}

TEST(the_last_line_owns_a_final_line_end)
{
	Dialect dialect = safe_shape(0).dialect;

	CHECK(csv_last_line(&dialect, "a\r\nb\r\n", 6) == 3 && csv_last_line(&dialect, "a\rb", 3) == 2);
	CHECK(csv_last_line(&dialect, "a\n\n", 3) == 2 && csv_last_line(&dialect, "a\n", 2) == 0);
	dialect.line_sep = mark("!~");
	CHECK(csv_last_line(&dialect, "a!~b\nc!~", 8) == 3 &&
		  csv_next_line(&dialect, "a\n!!~b", 6, false) == 5);
}

/* The share of right guesses, in percent, from every offset of a file of such records. */
static int
percent_right(CsvShape shape, void (*write)(Text *file))
{
	enum
	{
		RECORDS = 20000 /* a few long ones weigh much, so that fewer give no steady share */
	};
	size_t starts[RECORDS + 1] = {0};
	Text file = {0};
	size_t right = 0;
	size_t offset = 0;

	for (int i = 1; i <= RECORDS; i++)
	{
		write(&file);
		starts[i] = file.len;
	}
	for (int i = 1; i < RECORDS - 10; i++)
	{
		for (; offset < starts[i]; offset++)
			right +=
				offset + csv_guess_record_start(&shape, file.data + offset, file.len - offset) ==
				starts[i];
	}
	text_free(&file);
	return (int) (100 * right / offset);
}

static void
write_prose(Text *file)
{
	text_repeat(file, "17,\"", 1);
	for (int i = random_below(40); i >= 0; i--)
		text_repeat(
			file,
			PICK("some ", "words ", "of prose ", "and more ", "so, ", "\"\"so\"\" ", "end.\n"), 1);
	text_repeat(file, "\",5\n", 1);
}

static void
write_inch_marks(Text *file)
{
	text_repeat(
		file,
		one_in(100) ? "17,5\",3\n" : PICK("17,bolt,3\n", "17,\"\",3\n", "\"a,b\",5\" pipe,3\n"), 1);
}

static void
write_with_backslashes(Text *file)
{
	write_record(file, &(Style){mark(","), mark("\""), mark("\\"), mark("\r\n"), true}, 3, true,
				 NULL);
}

TEST(a_record_start_is_nearly_always_guessed)
{
	CHECK(percent_right(safe_shape(3), write_prose) >= 95);
	CHECK(percent_right(safe_shape(3), write_inch_marks) >= 95);
	CHECK(percent_right(safe_shape(3), write_with_backslashes) >= 95);
}

/* The length at which a skim of the growing text first sees the record end; 0 if it never does. */
static size_t
skimmed_length(CsvEscape escape, const char *text)
{
	CsvShape shape = safe_shape(2);
	CsvSkim skim = {0};

	shape.escape = escape;
	for (size_t len = 1; len <= strlen(text); len++)
	{
		if (csv_skim_record(&shape, text, len, &skim))
			return len;
		CHECK(skim.offset == len);
	}
	return 0;
}

TEST(a_skim_goes_on_where_it_stopped_and_ends_with_the_record)
{
	CHECK(skimmed_length(CSV_ESCAPE_DOUBLED, "1,\"a\n\"\"b\n\"\n2\n") == 11);
	CHECK(skimmed_length(CSV_ESCAPE_DOUBLED, "1,\"a\\\"\n2\n") == 7);
	CHECK(skimmed_length(CSV_ESCAPE_BACKSLASH, "1,\"a\\\"\n\\\\\"\n2\n") == 11);
	CHECK(skimmed_length(CSV_ESCAPE_UNSETTLED, "1,3\" nut\n2\n") == 9);
	CHECK(skimmed_length(CSV_ESCAPE_UNSETTLED, "1,\"a\nb\n") == 0);
}
