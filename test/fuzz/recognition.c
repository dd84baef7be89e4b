/*
 * recognition.c
 *		What measures a file's head, finds its lines, guesses a record's start and checks RFC 4180.
 *
 * The input's first four bytes choose the dialect.
 */
#include <stdlib.h>

#include "csv/recognize.h"
#include "csv/rfc4180.h"
#include "harness/fuzz.h"
#include "support/generate.h"

static void
measure_separators(const Dialect *dialect, const char *text, size_t len, bool ends_file)
{
	for (int i = 0; i < CSV_SEPARATOR_COUNT; i++)
	{
		CsvSeparatorFit fit =
			csv_separator_fit(dialect, csv_separators[i].text[0], text, len, ends_file);

		require(fit.records_of_width + fit.broken_records <= fit.records);
		require((size_t) fit.records <= len && (size_t) fit.width <= len + 1);
	}
}

static CsvBreach
check_in_two_pieces(const char *text, size_t len, size_t cut)
{
	CsvRfcChecker *checker = csv_rfc4180_create(test_allocator);
	const CsvBreach *found;
	CsvBreach breach = {0};

	csv_rfc4180_feed(checker, text, cut, false);
	found = csv_rfc4180_feed(checker, text + cut, len - cut, true);
	if (found != NULL)
		breach = *found;
	csv_rfc4180_free(checker);
	return breach;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = (const char *) data + sizeof(uint32_t);
	uint32_t choices;
	CsvShape shape;
	CsvBreach whole;
	CsvBreach cut;

	if (size < sizeof(choices))
		return 0;
	size -= sizeof(choices);
	memcpy(&choices, data, sizeof(choices));
	seed_random(choices);
	shape = random_shape();
	finish_shape(&shape, text, size);

	measure_separators(&shape.dialect, text, size, one_in(2));
	require(csv_next_line(&shape.dialect, text, size, one_in(2)) <= size);
	require(size == 0 || csv_last_line(&shape.dialect, text, size) < size);
	require(csv_guess_record_start(&shape, text, size) <= size);

	whole = check_in_two_pieces(text, size, 0);
	cut = check_in_two_pieces(text, size, random_below((int) size + 1));
	require(whole.line == cut.line && strcmp(whole.reason, cut.reason) == 0);
	return 0;
}
