/*
 * footer_pattern.c
 *		A value for the option "footer", made from the line that it is to find.
 *
 * It has to find the footer of tomorrow's file, whose dates and sums differ, and never a row.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "csv/recognize.h"
#include "layout/footer_pattern.h"
#include "layout/vocabulary.h"
#include "values/text.h"

#define MAX_PATTERN_WORDS 2
#define MAX_PATTERN_BYTES 40

static void
append_literal(StringInfo pattern, const char *text, size_t len)
{
	for (size_t i = 0; i < len; i++)
	{
		if ((unsigned char) text[i] < ' ')
			appendStringInfo(pattern, text[i] == '\t' ? "\\t" : "\\u%04x", text[i]);
		else
			appendStringInfo(pattern, strchr("\\^$.|?*+()[]{}", text[i]) ? "\\%c" : "%c", text[i]);
	}
}

/* The separator that ends the line's first empty field; else the line's start. */
static const char *
first_blank(Mark text, Mark sep)
{
	bool is_blank = true;

	for (const char *at = text.text; at < text.text + text.len; at++)
	{
		if (*at == sep.text[0] && is_blank)
			return at;
		is_blank = *at == sep.text[0] || (is_blank && strchr("\" ", *at));
	}
	return text.text;
}

/* The line up to its first words.  If it has none, only an empty field tells it from a row. */
static void
append_start(StringInfo pattern, Mark text, Mark sep, int64 count)
{
	const char *end = text.text + text.len;
	const char *at = text.text;
	const char *first_letter = at;
	const char *blank = first_blank(text, sep);
	int words = 0;

	while (first_letter < end && !is_word_byte(*first_letter))
		first_letter++;
	while (at < end && at - text.text < MAX_PATTERN_BYTES && *at != '\r' && *at != '\n')
	{
		const char *start = at;
		bool is_after_words = at > first_letter;
		int64 number = 0;

		if ((is_after_words || (first_letter == end && at > blank)) && count < 0 &&
			isdigit((unsigned char) at[*at == '-' && at + 1 < end]))
			return;
		for (; at < end && isdigit((unsigned char) *at); at++)
			number = Min(number, PG_INT32_MAX) * 10 + (*at - '0');
		if (at > start)
		{
			appendStringInfoString(pattern, number == count ? "(\\d+)" : "\\d+");
			if (is_after_words)
				return;
			count = -1;
			continue;
		}
		if (*at == ' ' && is_after_words && count < 0 && ++words == MAX_PATTERN_WORDS)
			return;
		at += Min(pg_utf_mblen((const unsigned char *) at), end - at);
		append_literal(pattern, start, at - start);
		if (is_after_words && count < 0 && *start == sep.text[0])
			return;
	}
}

/* The pattern in the server's encoding, if the first line that it finds is this one. */
static char *
if_it_finds(const Head *head, const HeadRecord *record, const char *pattern)
{
	CsvInput view = head_view(head);
	Mark below_remarks = {view.text + head->remarks.end, view.len - head->remarks.end};
	char *converted = text_for_server(pattern, strlen(pattern));
	Footer found;

	return footer_find(converted, &head->shape.dialect, below_remarks, &found) &&
				   head->remarks.end + found.start == record->start
			   ? converted
			   : NULL;
}

char *
footer_pattern_for(const Head *head, const HeadRecord *record, int64 rows)
{
	const Dialect *dialect = &head->shape.dialect;
	CsvInput view = head_view(head);
	Mark text = record->text;
	size_t end = view.len - csv_trailing_empty_lines(dialect, view.text, view.len);
	bool counts = vocabulary_share(WORDS_OF_COUNTS, text.text, (int) text.len) != SHARE_NONE;
	int lines_below = 0;
	StringInfoData start;
	char *found;

	while (end > record->start && (end = csv_last_line(dialect, view.text, end)) > record->start)
		lines_below++;
	if (lines_below >= FOOTER_MAX_LINES || IS_HIGHBIT_SET(record->sep.text[0]))
		return NULL;

	initStringInfo(&start);
	appendStringInfoChar(&start, '^');
	append_start(&start, text, record->sep, counts ? rows : -1);

	/* "(1 row affected)" will be "(2 rows affected)" tomorrow. */
	if ((found = strstr(start.data, "d+) row")) != NULL)
		found[strlen("d+) row")] = '\0';

	/* No row may ever match: either the line has no separator, or it stands in just this place. */
	if (memchr(text.text, record->sep.text[0], text.len) == NULL)
	{
		StringInfoData anywhere;

		initStringInfo(&anywhere);
		appendStringInfo(&anywhere, "%s[^", start.data);
		append_literal(&anywhere, record->sep.text, 1);
		appendStringInfoString(&anywhere, "]*$");
		if ((found = if_it_finds(head, record, anywhere.data)) != NULL)
			return found;
	}
	return if_it_finds(head, record,
					   lines_below > 0 ? psprintf("%s.*(?:\\n.*){%d}\\Z", start.data, lines_below)
									   : psprintf("%s.*\\Z", start.data));
}

char *
footer_pattern_for_table(const Head *head, const HeadRecord *record)
{
	StringInfoData pattern;

	initStringInfo(&pattern);
	appendStringInfoChar(&pattern, '^');
	append_literal(&pattern, record->text.text, record->text.len);
	return if_it_finds(head, record, pattern.data);
}
