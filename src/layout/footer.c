/*
 * footer.c
 *		The option "footer": finds the line that matches it, and checks the count that it states.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "regex/regex.h"
#include "utils/builtins.h"

#include "csv/recognize.h"
#include "layout/footer.h"
#include "layout/messages.h"

#define PATTERN_FLAGS (REG_ADVANCED | REG_NEWLINE)

/* More digits than this would overflow. */
#define MAX_COUNT INT64CONST(100000000000000000)

bool
footer_pattern_counts(const char *pattern)
{
	return RE_compile_and_cache(cstring_to_text(pattern), PATTERN_FLAGS, DEFAULT_COLLATION_OID)
			   ->re_nsub > 0;
}

/* Counts come padded with zeros or spaces, and with their digits grouped. */
static int64
parse_count(const char *subject, regmatch_t group)
{
	int64 count = -1;

	for (regoff_t i = 0; i < group.rm_eo; i++, subject += pg_mblen(subject))
	{
		if (i < group.rm_so || strchr(" ,.'\"", *subject))
			continue;
		if (!isdigit((unsigned char) *subject) || count > MAX_COUNT)
			return -1;
		count = Max(count, 0) * 10 + (*subject - '0');
	}
	return count;
}

/* The match must start in the subject's first line, which has line_len bytes. */
static bool
matches(text *pattern, char *subject, int len, int line_len, Footer *footer)
{
	regmatch_t groups[2];

	if (!RE_compile_and_execute(pattern, subject, len, PATTERN_FLAGS, DEFAULT_COLLATION_OID,
								lengthof(groups), groups) ||
		groups[0].rm_so > pg_mbstrlen_with_len(subject, line_len))
		return false;
	footer->has_count = groups[1].rm_so >= 0;
	footer->count = parse_count(subject, groups[1]);
	return true;
}

bool
footer_find(const char *pattern, const Dialect *dialect, Mark tail, Footer *footer)
{
	size_t pattern_len = strlen(pattern);
	bool reaches_end = pattern_len >= 2 && strcmp(pattern + pattern_len - 2, "\\Z") == 0;
	text *compiled = cstring_to_text(pattern);
	size_t starts[FOOTER_MAX_LINES + 1];
	int offsets[FOOTER_MAX_LINES + 1];
	int first = FOOTER_MAX_LINES;
	StringInfoData lines;
	bool found = false;

	starts[first] = tail.len - csv_trailing_empty_lines(dialect, tail.text, tail.len);
	for (; first > 0 && starts[first] > 0; first--)
		starts[first - 1] = csv_last_line(dialect, tail.text, starts[first]);

	/* The pattern sees the server's encoding, and LF for any line end. */
	initStringInfo(&lines);
	for (int i = first; i < FOOTER_MAX_LINES; i++)
	{
		const char *line = tail.text + starts[i];
		size_t len = starts[i + 1] - starts[i];
		char *converted = text_for_server(line, len - csv_final_ending(dialect, line, len));

		offsets[i] = lines.len;
		appendStringInfo(&lines, "%s\n", converted);
		pfree(converted);
	}
	offsets[FOOTER_MAX_LINES] = lines.len;

	for (int i = first; i < FOOTER_MAX_LINES && !found; i++)
	{
		int line_len = offsets[i + 1] - offsets[i] - 1;

		footer->start = starts[i];
		found = matches(compiled, lines.data + offsets[i],
						reaches_end ? lines.len - offsets[i] - 1 : line_len, line_len, footer);
	}
	pfree(lines.data);
	pfree(compiled);
	return found;
}

void
footer_raise_missing(const Settings *settings, const SourceFile *file)
{
	raise_file_fault(
		file, 0, ERRCODE_BAD_COPY_FILE_FORMAT, "missing footer",
		psprintf("None of the last %d lines matches the option footer, which is %s.",
				 FOOTER_MAX_LINES, quote_literal_cstr(settings->footer)),
		"The file may have been cut short. If it is whole, change or drop the option.");
}

void
footer_check_count(const SourceFile *file, const Footer *footer, int64 records)
{
	if (!footer->has_count || footer->count == records)
		return;
	if (footer->count < 0)
		raise_file_fault(file, 0, ERRCODE_BAD_COPY_FILE_FORMAT, "invalid record count",
						 "The first capture group of the option footer is not a whole number.",
						 "Write (?:...) for a group that is not the number of records.");
	raise_file_fault(file, 0, ERRCODE_BAD_COPY_FILE_FORMAT, "wrong number of records",
					 psprintf("The footer says %lld, but the file has %lld.",
							  (long long) footer->count, (long long) records),
					 "Have the file sent again. If the footer counts something else, take the "
					 "capture group out of the option footer.");
}
