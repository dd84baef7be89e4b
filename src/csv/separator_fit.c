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

const Mark csv_separators[CSV_SEPARATOR_COUNT] = {{",", 1}, {";", 1}, {"\t", 1}, {"|", 1}};

typedef struct Judge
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
} Judge;

/* Line ends are the dialect's to find, and reach libcsv as a byte that no text holds. */
static int
is_terminator(unsigned char byte)
{
	return byte == '\0';
}

static void
start_record(Judge *judge)
{
	csv_strict_start(&judge->parser, judge->sep, '"', is_terminator);
	judge->in_record = true;
	judge->has_foreign_quote = false;
}

static void
count_width(Judge *judge, int width)
{
	int i = 0;

	while (i < judge->width_count && judge->widths[i] != width)
		i++;
	if (i == MAX_WIDTHS)
		return;
	if (i == judge->width_count)
		judge->widths[judge->width_count++] = width;
	judge->records_of_width[i]++;
}

static void
end_record(Judge *judge, bool is_broken)
{
	judge->in_record = false;
	judge->fit.records++;
	if (is_broken || judge->has_foreign_quote)
		judge->fit.broken_records++;
	else
		count_width(judge, (int) judge->parser.fields);
}

static bool
feed_byte(Judge *judge, char byte)
{
	return csv_strict_feed(&judge->parser, &byte, 1) == 1;
}

/* libcsv refuses only a quote inside an unquoted field, which for us is text. */
static void
feed_quote(Judge *judge, const char *line, const char *at)
{
	if (feed_byte(judge, '"'))
		return;
	for (int i = 0; i < CSV_SEPARATOR_COUNT; i++)
		judge->has_foreign_quote |= at > line && at[-1] == csv_separators[i].text[0];
}

/* The end of the run that libcsv can take as it is. */
static const char *
find_special(const Judge *judge, const char *at, const char *end)
{
	char quote = judge->dialect->quote.len > 0 ? judge->dialect->quote.text[0] : '"';
	char escape = judge->escape.len > 0 ? judge->escape.text[0] : '"';

	while (at < end && *at != quote && *at != escape && *at != '"' && *at != '\0')
		at++;
	return at;
}

/* Feeds a line without its end.  False if its quoting is broken. */
static bool
feed_line(Judge *judge, const char *line, const char *end)
{
	Mark quote = judge->dialect->quote;
	const char *at = line;

	while (at < end)
	{
		const char *special = find_special(judge, at, end);

		if (special > at)
		{
			at += csv_strict_feed(&judge->parser, at, special - at);

			/* Spaces may follow a closing quote. */
			if (at < special && !is_space_byte(*at))
				return false;
			while (at < special && is_space_byte(*at) && *at != judge->sep)
				at++;
		}
		else if (starts_with_mark(at, end, quote))
		{
			feed_quote(judge, line, at);
			at += quote.len;
		}
		else
		{
			bool is_escape = starts_with_mark(at, end, judge->escape);

			at += is_escape ? judge->escape.len : 1;
			if (is_escape && starts_with_mark(at, end, quote))
				at += quote.len;
			else if (is_escape && starts_with_mark(at, end, judge->escape))
				at += judge->escape.len;
			if (!feed_byte(judge, 'x'))
				return false;
		}
	}
	return true;
}

static void
judge_line(Judge *judge, const char *line, const char *end)
{
	if (!judge->in_record)
	{
		const char *at = line;

		while (at < end && is_space_byte(*at))
			at++;
		if (at == end || starts_with_mark(line, end, judge->dialect->comment))
			return;
		start_record(judge);
	}
	if (!feed_line(judge, line, end))
		end_record(judge, true);
	else if (feed_byte(judge, '\0') && judge->parser.has_ended)
		end_record(judge, false);
	else if (judge->dialect->lines == LINES_CUT_IN_QUOTES)
		end_record(judge, true);
}

static CsvSeparatorFit
judge_head(const Dialect *dialect, char sep, Mark escape, const char *head, size_t len,
		   bool ends_file)
{
	Judge judge = {.dialect = dialect, .sep = sep, .escape = escape};
	size_t offset = 0;
	size_t line_len;

	while ((line_len = csv_next_line(dialect, head + offset, len - offset, ends_file)) > 0)
	{
		const char *line = head + offset;

		judge_line(&judge, line, line + line_len - csv_final_ending(dialect, line, line_len));
		offset += line_len;
	}
	if (ends_file)
	{
		judge_line(&judge, head + offset, head + len);
		if (judge.in_record)
			end_record(&judge, true);
	}
	for (int i = 0; i < judge.width_count; i++)
	{
		if (judge.records_of_width[i] > judge.fit.records_of_width)
		{
			judge.fit.width = judge.widths[i];
			judge.fit.records_of_width = judge.records_of_width[i];
		}
	}
	return judge.fit;
}

CsvSeparatorFit
csv_judge_separator(const Dialect *dialect, char sep, const char *head, size_t len, bool ends_file)
{
	bool doubles = dialect->recognize_escape || marks_equal(dialect->escape, dialect->quote);
	CsvSeparatorFit fit =
		judge_head(dialect, sep, doubles ? CSV_NO_MARK : dialect->escape, head, len, ends_file);

	if (dialect->recognize_escape && fit.records_of_width < fit.records + !ends_file &&
		memchr(head, '\\', len) != NULL)
	{
		CsvSeparatorFit other = judge_head(dialect, sep, CSV_MARK("\\"), head, len, ends_file);

		if (other.records_of_width > fit.records_of_width)
			return other;
	}
	return fit;
}
