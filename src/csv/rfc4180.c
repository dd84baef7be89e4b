/*
 * rfc4180.c
 *		Has libcsv check a file's quoting a line at a time, and adds the rules about records.
 */
#include <inttypes.h>
#include <stdio.h>

#include "csv/rfc4180.h"
#include "csv/strict.h"

struct CsvRfcChecker
{
	CsvAllocator allocator;
	StrictParser parser;
	CsvBreach breach; /* none while its line is 0 */
	int64_t width;    /* of the first record; 0 before it */
	int64_t line;
	int64_t record_line; /* where the current record starts */
	bool has_text;       /* whether that record has begun */
	bool after_cr;
};

static int
is_line_end(unsigned char byte)
{
	return byte == '\n' || byte == '\r';
}

static void
start_record(CsvRfcChecker *checker)
{
	csv_strict_start(&checker->parser, ',', '"', is_line_end);
	checker->record_line = checker->line;
	checker->has_text = false;
}

CsvRfcChecker *
csv_rfc4180_create(CsvAllocator allocator)
{
	CsvRfcChecker *checker = allocator.resize(allocator.arg, NULL, sizeof(CsvRfcChecker));

	*checker = (CsvRfcChecker){.allocator = allocator, .line = 1};
	start_record(checker);
	return checker;
}

void
csv_rfc4180_free(CsvRfcChecker *checker)
{
	checker->allocator.resize(checker->allocator.arg, checker, 0);
}

static void
report(CsvRfcChecker *checker, int64_t line, const char *reason)
{
	checker->breach.line = line;
	snprintf(checker->breach.reason, sizeof(checker->breach.reason), "%s", reason);
}

static void
check_width(CsvRfcChecker *checker)
{
	int64_t fields = checker->parser.fields;

	/* In a file of one column, an empty line is an empty field. */
	if (fields == 0 && checker->width != 1)
		report(checker, checker->record_line, "blank line");
	else if (checker->width == 0)
		checker->width = fields;
	else if (fields != 0 && fields != checker->width)
	{
		checker->breach.line = checker->record_line;
		snprintf(checker->breach.reason, sizeof(checker->breach.reason),
				 "%" PRId64 " field%s where the first record has %" PRId64, fields,
				 fields == 1 ? "" : "s", checker->width);
	}
}

/* Takes text up to its first CR or LF, and returns how much that was. */
static size_t
check_line(CsvRfcChecker *checker, const char *text, size_t len)
{
	size_t end = 0;
	size_t taken;

	while (end < len - 1 && !is_line_end(text[end]))
		end++;
	taken = csv_strict_feed(&checker->parser, text, end + 1);
	checker->has_text = true;
	if (taken <= end)
	{
		report(checker, checker->line,
			   text[taken] == '"' ? "quote inside an unquoted field"
								  : "text after a closing quote");
		return taken;
	}
	checker->after_cr = text[end] == '\r';
	checker->line += is_line_end(text[end]);
	if (checker->parser.has_ended)
	{
		check_width(checker);
		start_record(checker);
	}
	return taken;
}

/* Takes what follows a CR, if that is an LF, and returns how much it took. */
static size_t
check_after_cr(CsvRfcChecker *checker, bool is_lf)
{
	checker->after_cr = false;
	if (!is_lf && !checker->has_text)
		report(checker, checker->line - 1, "line ends in a carriage return alone");
	return is_lf;
}

static void
check_file_end(CsvRfcChecker *checker)
{
	if (checker->after_cr)
		check_after_cr(checker, false);
	if (!checker->has_text)
		return;

	/* The last record needs no line end of its own. */
	check_line(checker, "\n", 1);
	if (checker->has_text)
		report(checker, checker->record_line, "quote is never closed");
}

const CsvBreach *
csv_rfc4180_feed(CsvRfcChecker *checker, const char *text, size_t len, bool ends_file)
{
	size_t offset = 0;

	while (offset < len && checker->breach.line == 0)
	{
		if (checker->after_cr)
			offset += check_after_cr(checker, text[offset] == '\n');
		else
			offset += check_line(checker, text + offset, len - offset);
	}
	if (ends_file && checker->breach.line == 0)
		check_file_end(checker);
	return checker->breach.line > 0 ? &checker->breach : NULL;
}
