/*
 * test_rfc4180.c
 *		The first breach of RFC 4180, however the file is cut into pieces.
 */
#include <stdio.h>

#include "csv/rfc4180.h"
#include "support/check.h"
#include "support/text.h"

static void
check_breach(const char *file, const char *expected)
{
	size_t len = strlen(file);

	for (size_t piece = 1; piece <= len + 1; piece += 1 + piece / 8)
	{
		CsvRfcChecker *checker = csv_rfc4180_create(test_allocator);
		const CsvBreach *breach;
		char actual[128] = "none";

		for (size_t offset = 0; offset < len; offset += piece)
			csv_rfc4180_feed(checker, file + offset, len - offset < piece ? len - offset : piece,
							 false);
		breach = csv_rfc4180_feed(checker, NULL, 0, true);
		if (breach != NULL)
			snprintf(actual, sizeof(actual), "%d: %s", (int) breach->line, breach->reason);
		csv_rfc4180_free(checker);
		CHECK_TEXT(actual, expected);
	}
}

TEST(valid_files_breach_nothing)
{
	check_breach("", "none");
	check_breach("a, b\r\n\"c\"\"\r\n\rd\",\r\n,é", "none");
	check_breach("a,b\nc,d\n", "none");
	check_breach("a\r\n\r\nb\r\n", "none");
}

TEST(each_breach_has_its_line_and_reason)
{
	check_breach("\"a\r\nb\",c\r\n5\" pipe,d\r\n", "3: quote inside an unquoted field");
	check_breach("a\n\"b\\\"c\"\n", "2: text after a closing quote");
	check_breach("\"a\" ,b\n", "1: text after a closing quote");
	check_breach("a\n\"b\nc\n", "2: quote is never closed");
	check_breach("a,b\n\"c\nd\"\n", "2: 1 field where the first record has 2");
	check_breach("a,b\nc,d,", "2: 3 fields where the first record has 2");
	check_breach("a,b\r\n\r\nc,d\r\n", "2: blank line");
	check_breach("a\nb\rc\n", "2: line ends in a carriage return alone");
	check_breach("a\r", "1: line ends in a carriage return alone");
}

TEST(a_long_field_is_checked_in_fixed_memory)
{
	Text file = {0};

	text_repeat(&file, "\"", 1);
	text_repeat(&file, "ab\"\"", 20000);
	text_repeat(&file, "\"x", 1);
	check_breach(file.data, "1: text after a closing quote");
	text_free(&file);
}
