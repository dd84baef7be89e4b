/*
 * test_spark_oddities.c
 *		Where Spark loses or invents a character after a stray quote, and our defaults do not.
 *
 * The fields expected of Spark are those that its parser, univocity 2.9.1, gave, unless noted.
 */
#include "support/check.h"
#include "support/generate.h"
#include "support/transcript.h"

static const char *
split_under(CsvShape shape, StrayQuoteRule rule, const char *file)
{
	shape.dialect.stray_quotes = rule;
	shape.first_ending = mark("\n");
	return split_string(shape, file);
}

TEST(only_spark_adds_a_quote_at_the_end_of_the_line)
{
	CHECK_TEXT(split_under(spark_shape(1), STRAY_STOP_AT_DELIMITER, "\"aa\" b\"\n"),
			   "1:<\"aa\" b\"\">;");
	CHECK_TEXT(split_under(safe_shape(1), STRAY_STOP_AT_DELIMITER, "\"aa\" b\""),
			   "1:<\"aa\" b\">;");
}

TEST(only_spark_loses_a_separator_after_a_quote_and_an_escape)
{
	CHECK_TEXT(split_under(spark_shape(1), STRAY_STOP_AT_DELIMITER, "\"a\"\\b,c\n"),
			   "1:<a\"\\bc>;");
	CHECK_TEXT(split_under(safe_shape(2), STRAY_STOP_AT_DELIMITER, "\"a\"\\b,c\n"),
			   "1:<\"a\"\\b>|c;");
}

TEST(spark_ends_a_strayed_field_at_an_escape)
{
	CHECK_TEXT(split_under(spark_shape(2), STRAY_STOP_AT_CLOSING_QUOTE, "\"\"a\\,\n"), "1:<\"a>|;");
}

/* Here Spark also ends the first record at its line end, but runs the other two together. */
TEST(back_to_delimiter_gives_back_the_lines_of_an_unclosed_quote)
{
	CsvShape shape = spark_shape(2);

	shape.dialect.lines = LINES_FIRST_ENDING;
	CHECK_TEXT(split_under(shape, STRAY_BACK_TO_DELIMITER, "1,\"a\n2,b\n3,\"c\"\n"),
			   "1:1|<a>;2:2|b;3:3|<c>;");
}
