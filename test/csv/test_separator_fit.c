/*
 * test_separator_fit.c
 *		How a head looks under a candidate separator.
 */
#include <stdio.h>

#include "csv/recognize.h"
#include "support/check.h"
#include "support/generate.h"

static const char *
fit_of(Dialect dialect, char sep, const char *head, bool ends_file)
{
	static char verdict[64];
	CsvSeparatorFit fit = csv_separator_fit(&dialect, sep, head, strlen(head), ends_file);

	snprintf(verdict, sizeof(verdict), "%d of %d have %d, %d broken", fit.records_of_width,
			 fit.records, fit.width, fit.broken_records);
	return verdict;
}

TEST(the_commonest_width_wins_and_the_first_on_a_tie)
{
	Dialect dialect = safe_shape(0).dialect;

	CHECK_TEXT(fit_of(dialect, ';', "title\r\na;b\r\n \r\nc;\"d\r\n;e\"", true),
			   "2 of 3 have 2, 0 broken");
	CHECK_TEXT(fit_of(dialect, ',', "a,b,c\nd,e\n", true), "1 of 2 have 3, 0 broken");
}

TEST(only_whole_records_are_measured)
{
	Dialect dialect = safe_shape(0).dialect;

	CHECK_TEXT(fit_of(dialect, ',', "a,b\nc,\"d\ne", false), "1 of 1 have 2, 0 broken");
	CHECK_TEXT(fit_of(dialect, ',', "a,b\nc,\"d\ne", true), "1 of 2 have 2, 1 broken");
}

TEST(quotes_tell_against_a_wrong_separator)
{
	Dialect dialect = safe_shape(0).dialect;
	const char *head = "\"a,b\";1\n2;\"c,d\"\n";

	CHECK_TEXT(fit_of(dialect, ',', head, true), "0 of 2 have 0, 2 broken");
	CHECK_TEXT(fit_of(dialect, ';', head, true), "2 of 2 have 2, 0 broken");
}

TEST(what_the_splitter_allows_is_not_broken)
{
	Dialect dialect = safe_shape(0).dialect;

	CHECK_TEXT(fit_of(dialect, '\t', "5\" pipe\t1\n\"a\" \t2\n\"b\"\"\\\"\t3\n", true),
			   "3 of 3 have 2, 0 broken");
	CHECK_TEXT(fit_of(dialect, ',', "\"a\\\"b,\\\\\",1\n", true), "1 of 1 have 2, 0 broken");
	dialect.quote = mark("'");
	dialect.comment = mark("#");
	dialect.line_sep = mark("!");
	CHECK_TEXT(fit_of(dialect, ',', "#a!'b,c',\"d!e\n,f!", true), "2 of 2 have 2, 0 broken");
}
