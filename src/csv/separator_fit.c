/*
 * separator_fit.c
 *		Has libcsv say how a file's head looks under a candidate separator.
 *
 * libcsv knows only RFC 4180, so what else the dialect allows is put to it as a plain letter.
 */
#include "csv/recognize.h"
#include "csv/strict.h"
#include "csv/syntax.h"

/* Records of further widths still count, but cannot be the commonest. */
#define MAX_WIDTHS 64

const Mark csv_separators[CSV_SEPARATOR_COUNT] = {
	{",", 1}, {";", 1}, {"\t", 1}, {"|", 1}, {"\x01", 1}};

typedef struct FitCounter
{
	const Dialect *dialect;
	char sep;
	Mark escape; /* empty for doubled quotes */
	StrictParser parser;
	bool in_record;
	bool has_foreign_quote; /* one that would open a field under another separator */
	CsvSeparatorFit fit;
	int width_count;
	int widths[MAX_WIDTHS];
	int records_of_width[MAX_WIDTHS];
} FitCounter;

/* Line ends are the dialect's to find, and reach libcsv as a byte that no text holds. */
static int
is_terminator(unsigned char byte)
{
	return byte == '\0';
}

static void
start_record(FitCounter *counter)
{
	csv_strict_start(&counter->parser, counter->sep, '"', is_terminator);
	counter->in_record = true;
	counter->has_foreign_quote = false;
}

static void
count_width(FitCounter *counter, int width)
{
	int i = 0;

	while (i < counter->width_count && counter->widths[i] != width)
		i++;
	if (i == MAX_WIDTHS)
		return;
	if (i == counter->width_count)
		counter->widths[counter->width_count++] = width;
	counter->records_of_width[i]++;
}

static void
end_record(FitCounter *counter, bool is_broken)
{
	counter->in_record = false;
	counter->fit.records++;
	if (is_broken || counter->has_foreign_quote)
		counter->fit.broken_records++;
	else
		count_width(counter, (int) counter->parser.fields);
}

static bool
feed_byte(FitCounter *counter, char byte)
{
	return csv_strict_feed(&counter->parser, &byte, 1) == 1;
}

/* libcsv refuses only a quote inside an unquoted field, which for us is text. */
static void
feed_quote(FitCounter *counter, const char *line, const char *at)
{
	if (feed_byte(counter, '"'))
		return;
	for (int i = 0; i < CSV_SEPARATOR_COUNT; i++)
		counter->has_foreign_quote |= at > line && at[-1] == csv_separators[i].text[0];
}

/* The end of the run that libcsv can take as it is. */
static const char *
find_special(const FitCounter *counter, const char *at, const char *end)
{
	char quote = counter->dialect->quote.len > 0 ? counter->dialect->quote.text[0] : '"';
	char escape = counter->escape.len > 0 ? counter->escape.text[0] : '"';

	while (at < end && *at != quote && *at != escape && *at != '"' && *at != '\0')
		at++;
	return at;
}

/* Feeds a line without its end.  False if its quoting is broken. */
static bool
feed_line(FitCounter *counter, const char *line, const char *end)
{
	Mark quote = counter->dialect->quote;
	const char *at = line;

	while (at < end)
	{
		const char *special = find_special(counter, at, end);

		if (special > at)
		{
			at += csv_strict_feed(&counter->parser, at, special - at);

			/* Spaces may follow a closing quote. */
			if (at < special && !is_space_byte(*at))
				return false;
			while (at < special && is_space_byte(*at) && *at != counter->sep)
				at++;
		}
		else if (starts_with_mark(at, end, quote))
		{
			feed_quote(counter, line, at);
			at += quote.len;
		}
		else
		{
			bool is_escape = starts_with_mark(at, end, counter->escape);

			at += is_escape ? counter->escape.len : 1;
			if (is_escape && starts_with_mark(at, end, quote))
				at += quote.len;
			else if (is_escape && starts_with_mark(at, end, counter->escape))
				at += counter->escape.len;
			if (!feed_byte(counter, 'x'))
				return false;
		}
	}
	return true;
}

static void
measure_line(FitCounter *counter, const char *line, const char *end)
{
	if (!counter->in_record)
	{
		const char *at = line;

		while (at < end && is_space_byte(*at))
			at++;
		if (at == end || starts_with_mark(line, end, counter->dialect->comment))
			return;
		start_record(counter);
	}
	if (!feed_line(counter, line, end))
		end_record(counter, true);
	else if (feed_byte(counter, '\0') && counter->parser.has_ended)
		end_record(counter, false);
	else if (counter->dialect->lines == LINES_CUT_IN_QUOTES)
		end_record(counter, true);
}

static CsvSeparatorFit
measure_head(const Dialect *dialect, char sep, Mark escape, const char *head, size_t len,
			 bool ends_file)
{
	FitCounter counter = {.dialect = dialect, .sep = sep, .escape = escape};
	size_t offset = 0;
	size_t line_len;

	while ((line_len = csv_next_line(dialect, head + offset, len - offset, ends_file)) > 0)
	{
		const char *line = head + offset;

		measure_line(&counter, line, line + line_len - csv_final_ending(dialect, line, line_len));
		offset += line_len;
	}
	if (ends_file)
	{
		measure_line(&counter, head + offset, head + len);
		if (counter.in_record)
			end_record(&counter, true);
	}
	for (int i = 0; i < counter.width_count; i++)
	{
		if (counter.records_of_width[i] > counter.fit.records_of_width)
		{
			counter.fit.width = counter.widths[i];
			counter.fit.records_of_width = counter.records_of_width[i];
		}
	}
	return counter.fit;
}

CsvSeparatorFit
csv_separator_fit(const Dialect *dialect, char sep, const char *head, size_t len, bool ends_file)
{
	bool doubles = dialect->recognize_escape || marks_equal(dialect->escape, dialect->quote);
	CsvSeparatorFit fit =
		measure_head(dialect, sep, doubles ? CSV_NO_MARK : dialect->escape, head, len, ends_file);

	if (dialect->recognize_escape && fit.records_of_width < fit.records + !ends_file &&
		memchr(head, '\\', len) != NULL)
	{
		CsvSeparatorFit other = measure_head(dialect, sep, CSV_MARK("\\"), head, len, ends_file);

		if (other.records_of_width > fit.records_of_width)
			return other;
	}
	return fit;
}
