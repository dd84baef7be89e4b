/*
 * conventions.c
 *		What a file's head shows of how its fields are written: backslashes, padding and quotes.
 *
 * Every file pays for these checks, so each gives up at the first sign that the file is ordinary.
 */
#include "postgres.h"

#include "csv/recognize.h"
#include "layout/conventions.h"

#define SAMPLE_RECORDS 50

static bool
is_edge(CsvInput view, const char *at, char sep)
{
	return at < view.text || at >= view.text + view.len || *at == sep || *at == '\n' || *at == '\r';
}

/* The tab or 0x01 that separates the fields, as in the dumps of databases; else 0. */
static char
dump_separator(const Head *head, CsvInput view)
{
	Mark sep = head->shape.dialect.sep;
	Mark where =
		sep.len > 0
			? sep
			: (Mark){view.text, csv_next_line(&head->shape.dialect, view.text, view.len, true)};

	if (where.len == 0)
		where.len = view.len;
	if (memchr(where.text, '\x01', where.len) != NULL)
		return '\x01';
	return memchr(where.text, '\t', where.len) != NULL ? '\t' : '\0';
}

/* A field that is \N, and no backslash that such a writer would not have put. */
static bool
shows_backslash_escapes(CsvInput view, char sep)
{
	const char *end = view.text + view.len;
	bool has_null = false;

	for (const char *at = view.text; at + 1 < end && (at = memchr(at, '\\', end - at - 1)) != NULL;
		 at += 2)
	{
		if (at[1] == 'N' && is_edge(view, at - 1, sep) && is_edge(view, at + 2, sep))
			has_null = true;
		else if (csv_unescape_byte(at[1]) < 0)
			return false;
	}
	return has_null;
}

static bool
has_null_marker(const ValueSettings *values)
{
	ListCell *cell;

	foreach (cell, values->null_values)
	{
		if (strcmp(lfirst(cell), "\\N") == 0)
			return true;
	}
	return false;
}

/* A table that names \N as its NULL has said what the backslash means. */
static bool
table_has_null_marker(const Settings *settings, const ExpectedColumns *expected)
{
	for (int i = 0; expected != NULL && i < expected->count; i++)
	{
		if (has_null_marker(expected->entries[i].values))
			return true;
	}
	return has_null_marker(&settings->values);
}

/* Is there a field that starts and ends with the quote?  One that spans lines proves less. */
static bool
has_quoted_field(CsvInput view, char sep, char quote)
{
	const char *end = view.text + view.len;
	const char *opened = NULL;
	int spanning = 0;

	for (const char *at = view.text; (at = memchr(at, quote, end - at)) != NULL; at++)
	{
		if (opened != NULL && is_edge(view, at + 1, sep))
		{
			if ((!memchr(opened, '\n', at - opened) && !memchr(opened, '\r', at - opened)) ||
				++spanning > 1)
				return true;
			opened = NULL;
		}
		else if (is_edge(view, at - 1, sep) || (at[-1] == ' ' && is_edge(view, at - 2, sep)))
			opened = at;
	}
	return false;
}

/* COPY and Hive write quotes as text.  MySQL's ENCLOSED BY shows in every line. */
static bool
encloses_fields(const Dialect *dialect, CsvInput view, char sep)
{
	int lines = 0;
	size_t len;

	for (; lines < SAMPLE_RECORDS && (len = csv_next_line(dialect, view.text, view.len, true)) > 0;
		 lines++)
	{
		if (!has_quoted_field((CsvInput){view.text, len}, sep, '"'))
			return false;
		view.text += len;
		view.len -= len;
	}
	return lines > 1;
}

/* Dumps have no header, so where a table is promised one, \N is text like any other. */
static bool
is_dump(const Head *head, const ExpectedColumns *expected, char sep)
{
	const Settings *settings = head_settings(head);
	CsvInput view = head_view(head);

	return sep != '\0' && head->shape.dialect.recognize_escape &&
		   (expected == NULL || settings->header != CHOICE_TRUE) &&
		   shows_backslash_escapes(view, sep) && !table_has_null_marker(settings, expected) &&
		   (!has_quoted_field(view, sep, '"') || memmem(view.text, view.len, "\"\"", 2) == NULL);
}

void
convention_settle_backslashes(Head *head, const ExpectedColumns *expected)
{
	const Settings *settings = head_settings(head);
	Dialect *dialect = &head->shape.dialect;
	CsvInput view = head_view(head);
	char sep;

	if (settings->backslash_escapes == CHOICE_FALSE)
		return;
	if (settings->backslash_escapes == CHOICE_TRUE && dialect->sep.len == 0 && expected != NULL &&
		expected->count == 1 && !expected->has_positions && settings->header != CHOICE_TRUE)
		dialect->sep = (Mark){"\t", 1};
	sep = dump_separator(head, view);
	if (settings->backslash_escapes == CHOICE_UNSET && !is_dump(head, expected, sep))
		return;

	dialect->backslash_escapes = true;
	dialect->recognize_escape = false;
	dialect->escape = (Mark){"\\", 1};
	dialect->escape_escape.len = 0;
	if (sep != '\0' && !settings_has_option(settings, "quote") &&
		!encloses_fields(dialect, view, sep))
		dialect->quote.len = 0;
}

typedef struct Padding
{
	int before; /* separators with a space before them */
	int after;
	int bare; /* with none, and not before a quote, which some writers never pad */
} Padding;

static void
count_padding(const HeadRecord *record, Mark quote, Padding *padding)
{
	const char *text = record->text.text;
	size_t len = record->text.len;
	char sep = record->sep.text[0];
	bool in_quotes = false;

	for (size_t i = 0; i < len && padding->bare == 0; i++)
	{
		bool before;
		bool after;

		in_quotes ^= quote.len > 0 && text[i] == quote.text[0];
		if (text[i] != sep || in_quotes)
			continue;
		before = i > 0 && text[i - 1] == ' ';
		after = i + 1 < len && text[i + 1] == ' ';
		padding->before += before;
		padding->after += after;
		padding->bare += !before && !after && i > 0 && i + 1 < len && text[i + 1] != sep &&
						 (padding->after == 0 || quote.len == 0 || text[i + 1] != quote.text[0]);
	}
}

/* Only runs need the scalar splitter, so single spaces are read as any other separator. */
static bool
has_runs_of_spaces(const Head *head, const HeadRecord *first)
{
	CsvInput view = head_view(head);

	for (size_t i = first->start; i < view.len; i++)
	{
		if (view.text[i] == ' ' &&
			(is_edge(view, view.text + i - 1, ' ') || is_edge(view, view.text + i + 1, ' ')))
			return true;
	}
	return head_is_remark(head, first) || head_settings(head)->dialect.trim_leading;
}

void
convention_settle_padding(Head *head, const HeadRecord *first, Dialect *dialect)
{
	const Settings *settings = head_settings(head);
	const HeadRecord *record = first;
	Padding padding = {0};
	bool pads_before = false;
	int records = 0;

	if (first->merges_spaces)
	{
		dialect->sep_runs = has_runs_of_spaces(head, first);
		dialect->trim_trailing |= dialect->sep_runs;
		return;
	}
	if (first->sep.len != 1 || first->sep.text[0] == ' ')
		return;
	for (; record != NULL && records < SAMPLE_RECORDS;
		 record = head_next_record(head, first->sep, record))
	{
		if (head_is_underline(record) || record->count != first->count)
			continue;
		count_padding(record, dialect->quote, &padding);
		if (padding.bare > 0 || padding.before + padding.after == 0)
			return;
		pads_before |= records++ == 0 && padding.before > 0;
	}

	if (!settings_has_option(settings, "ignoreLeadingWhiteSpace"))
		dialect->trim_leading = padding.after > 0;
	if (!settings_has_option(settings, "ignoreTrailingWhiteSpace"))
		dialect->trim_trailing = pads_before || padding.before * 2 > padding.after;
}

bool
convention_quotes_fields(const Head *head, size_t start, const Dialect *dialect)
{
	CsvInput view = head_view(head);

	view.text += start;
	view.len -= start;
	return dialect->quote.len == 1 && dialect->sep.len == 1 &&
		   has_quoted_field(view, dialect->sep.text[0], dialect->quote.text[0]);
}

bool
convention_may_be_stray_pair(const CsvShape *shape, CsvField record)
{
	char sep = shape->dialect.sep.text[0];
	int fields = 1;
	int quotes = 0;
	int breaks = 0;

	for (uint32 i = 0; i < record.len; i++)
	{
		char byte = record.text[i];

		/* Prose has a space after its commas. */
		if (byte == sep && i + 1 < record.len && record.text[i + 1] == ' ' &&
			!shape->dialect.trim_leading)
			return false;
		fields += byte == sep;
		quotes += byte == shape->dialect.quote.text[0];
		if (byte != '\n' && (byte != '\r' || record.text[i + 1] == '\n'))
			continue;
		if (fields != shape->width)
			return false;
		fields = 1;
		breaks++;
	}
	return fields == shape->width && quotes == 2 && breaks > 0;
}
