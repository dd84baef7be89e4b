/*
 * test_safe_rules.c
 *		What is a record, and what is malformed, under our own defaults.
 *
 * Spark's ordinary rules are pinned by its recorded cases, which run through the server.
 */
#include "support/check.h"
#include "support/generate.h"
#include "support/transcript.h"

TEST(a_quote_inside_an_unquoted_field_is_text)
{
	CHECK_TEXT(split_string(safe_shape(2), "5\" pipe,3\n7\",a\"\"b\n"),
			   "1:5\" pipe|3;2:7\"|a\"\"b;");
}

TEST(spaces_may_follow_a_closing_quote)
{
	CHECK_TEXT(split_string(safe_shape(2), "\"a\" ,\"b\"\t\n"), "1:<a>|<b>;");
}

TEST(every_kind_of_line_end_counts_once_and_is_kept_in_quotes)
{
	CHECK_TEXT(split_string(safe_shape(1), "a\nb\r\nc\r\"d\r\ne\rf\ng\"\nh"),
			   "1:a;2:b;3:c;4:<d\r\ne\rf\ng>;8:h;");
}

TEST(only_line_sep_ends_lines_where_it_is_set)
{
	CsvShape shape = safe_shape(1);

	shape.dialect.line_sep = mark("!");
	CHECK_TEXT(split_string(shape, "a\nb!\"c!d\"!e!"), "1:a\nb;2:<c!d>;4:e;");
}

TEST(a_broken_record_on_one_line_runs_to_its_end)
{
	CHECK_TEXT(split_string(safe_shape(3), "1,\"a\"b,\"c\n2,d,e\n3,\"f"),
			   "1:1 !stray@1;2:2|d|e;3:3 !unclosed@1;");
}

TEST(a_record_that_spans_lines_is_given_up_at_an_invalid_quote)
{
	CHECK_TEXT(split_string(safe_shape(2), "1,\"a\n2,b\n3,\"c\"\n"),
			   "1:1 !unclosed@1;2:2|b;3:3|<c>;");
}

TEST(a_record_that_spans_lines_is_given_up_at_a_surplus_field)
{
	CHECK_TEXT(split_string(safe_shape(2), "1,\"a\n5\",b\n"), "1:1 !unclosed@1;2:5\"|b;");
	CHECK_TEXT(split_string(safe_shape(2), "1,a,\"b\n2,5\"\n"), "1:1|a !unclosed@2;2:2|5\";");
}

TEST(a_record_that_spans_lines_is_given_up_at_the_end_of_the_file)
{
	CHECK_TEXT(split_string(safe_shape(2), "1,\"a\n2,b\n"), "1:1 !unclosed@1;2:2|b;");
}

TEST(a_short_record_may_span_lines)
{
	CHECK_TEXT(split_string(safe_shape(3), "1,\"a\nb\"\n2,c,d\n"), "1:1|<a\nb> !width;3:2|c|d;");
}

TEST(a_set_escape_allows_no_other)
{
	CsvShape shape = safe_shape(1);

	shape.dialect.recognize_escape = false;
	CHECK_TEXT(split_string(shape, "\"a\\\"b\"\n\"a\"\"b\"\n"), "1:<a\"b>;2: !stray@0;");
	shape.dialect.escape = shape.dialect.quote;
	CHECK_TEXT(split_string(shape, "\"a\\\"b\"\n\"a\"\"b\"\n"), "1: !stray@0;2:<a\"b>;");
}

TEST(fillers_are_marked_and_comments_only_counted)
{
	CsvShape shape = safe_shape(2);

	shape.header_line = mark("\"a\",b");
	shape.dialect.comment = mark("#");
	CHECK_TEXT(
		split_string(shape, "\n \n,\n,,\n#x,\"y\n\"a\",b\n\xEF\xBB\xBF\"a\",b\n\"a\",bc\n"),
		"1: !blank;2:  !blank;3:| !separators;4:|| !separators;6:<a>|b !header;7:<a>|b !header;8:<a>|bc;");
}

TEST(a_cr_at_the_end_of_a_block_is_not_yet_a_line_end)
{
	CsvShape shape = safe_shape(1);
	char *text = padded_copy("a\rb\r", 4);

	for (CsvSimd simd = first_kernel(); simd <= CSV_SIMD_OFF; simd++)
	{
		CsvSplitter *splitter = csv_splitter_create(test_allocator, simd);
		const CsvBlock *block = csv_split(splitter, &shape, (CsvInput){text, 4, false, SIZE_MAX});

		CHECK(block->record_count == 1 && block->consumed == 2 &&
			  block->stop == CSV_STOP_NEED_MORE);
		csv_splitter_free(splitter);
	}
	padded_free(text);
}

TEST(a_split_keeps_to_its_start_and_record_limits)
{
	CsvShape shape = safe_shape(2);
	Text file = {0};
	char *text;

	text_repeat(&file, "a,b\n", 100);
	text = padded_copy(file.data, file.len);
	for (CsvSimd simd = first_kernel(); simd <= CSV_SIMD_OFF; simd++)
	{
		CsvSplitter *splitter = csv_splitter_create(test_allocator, simd);

		for (int limit = 1; limit <= 100; limit++)
		{
			CHECK(csv_split(splitter, &shape, (CsvInput){text, file.len, true, limit})
					  ->record_count == (limit + 3) / 4);
			CHECK(csv_split(splitter, &shape, (CsvInput){text, file.len, true, SIZE_MAX, limit})
					  ->record_count == limit);
		}
		csv_splitter_free(splitter);
	}
	padded_free(text);
	text_free(&file);
}
