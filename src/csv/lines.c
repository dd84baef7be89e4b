/*
 * lines.c
 *		Physical lines, and a rough look for the one that ends a long record.
 */
#include "csv/recognize.h"
#include "csv/syntax.h"

/* Where the text's first LF, CRLF or CR is, and which; len and an empty mark if none is certain. */
static size_t
find_ending(const char *text, size_t len, bool ends_file, Mark *ending)
{
	size_t offset = 0;

	while (offset < len && text[offset] != '\n' && text[offset] != '\r')
		offset++;
	if (offset == len || (text[offset] == '\r' && offset + 1 == len && !ends_file))
		*ending = CSV_NO_MARK;
	else if (text[offset] == '\n')
		*ending = CSV_MARK("\n");
	else
		*ending = offset + 1 < len && text[offset + 1] == '\n' ? CSV_MARK("\r\n") : CSV_MARK("\r");
	return offset;
}

Mark
csv_first_ending(const char *text, size_t len, bool ends_file)
{
	Mark ending;

	find_ending(text, len, ends_file, &ending);
	return ending;
}

size_t
csv_next_line(const Dialect *dialect, const char *text, size_t len, bool ends_file)
{
	Mark ending = dialect->line_sep;
	size_t offset = 0;

	if (ending.len == 0)
	{
		offset = find_ending(text, len, ends_file, &ending);
		return ending.len > 0 ? offset + ending.len : 0;
	}
	for (; offset < len; offset++)
	{
		if (starts_with_mark(text + offset, text + len, ending))
			return offset + ending.len;
	}
	return 0;
}

size_t
csv_final_ending(const Dialect *dialect, const char *text, size_t len)
{
	Mark ending = dialect->line_sep.len > 0 ? dialect->line_sep : CSV_MARK("\r\n");

	if (len >= ending.len && starts_with_mark(text + len - ending.len, text + len, ending))
		return ending.len;
	return dialect->line_sep.len == 0 && len > 0 &&
		   (text[len - 1] == '\n' || text[len - 1] == '\r');
}

size_t
csv_last_line(const Dialect *dialect, const char *text, size_t len)
{
	Mark ending = dialect->line_sep;
	const char *lasts = ending.len > 0 ? ending.text + ending.len - 1 : "\r";
	const char *others = ending.len > 0 ? lasts : "\n";

	for (len -= csv_final_ending(dialect, text, len); len > 0; len--)
	{
		if ((text[len - 1] == *lasts || text[len - 1] == *others) &&
			csv_final_ending(dialect, text, len) > 0)
			break;
	}
	return len;
}

size_t
csv_partial_ending(const Dialect *dialect, const char *text, size_t len)
{
	if (csv_final_ending(dialect, text, len) > 0)
		return 0;
	for (size_t part = dialect->line_sep.len; part-- > 1;)
	{
		if (part <= len && memcmp(text + len - part, dialect->line_sep.text, part) == 0)
			return part;
	}
	return 0;
}

size_t
csv_leading_empty_lines(const Dialect *dialect, const char *text, size_t len)
{
	size_t offset = 0;

	while (starts_with_mark(text + offset, text + len, dialect->line_sep))
		offset += dialect->line_sep.len;
	while (dialect->line_sep.len == 0 && offset < len &&
		   (text[offset] == '\n' || text[offset] == '\r'))
		offset++;
	return offset;
}

size_t
csv_trailing_empty_lines(const Dialect *dialect, const char *text, size_t len)
{
	size_t start = len;
	size_t first_ending = 0;

	for (size_t ending; (ending = csv_final_ending(dialect, text, start)) > 0; start -= ending)
		first_ending = ending;

	/* The first ending belongs to the line before it, if there is one. */
	return start > 0 ? len - start - first_ending : len;
}

static bool
has_line_end(const Dialect *dialect, const char *text, size_t len)
{
	if (dialect->line_sep.len > 0)
		return memchr(text, dialect->line_sep.text[0], len) != NULL;
	return memchr(text, '\n', len) != NULL || memchr(text, '\r', len) != NULL;
}

/* Whether the quote at this offset opens or closes quotes.  Two together close and open them. */
static bool
turns_quotes(const CsvShape *shape, const char *text, size_t offset, bool in_quotes)
{
	const Dialect *dialect = &shape->dialect;
	Mark escape = dialect->escape;
	size_t start = offset;

	if (!in_quotes)
		return offset == 0 || text[offset - 1] == text[offset] ||
			   (dialect->trim_leading && is_space_byte(text[offset - 1])) ||
			   memchr(dialect->sep.text, text[offset - 1], dialect->sep.len) != NULL;

	if (dialect->recognize_escape)
		escape = shape->escape == CSV_ESCAPE_DOUBLED ? CSV_NO_MARK : CSV_MARK("\\");
	if (escape.len != 1 || escape.text[0] == text[offset])
		return true;
	while (start > 0 && text[start - 1] == escape.text[0])
		start--;
	return (offset - start) % 2 == 0;
}

bool
csv_skim_record(const CsvShape *shape, const char *text, size_t len, CsvSkim *skim)
{
	const Dialect *dialect = &shape->dialect;
	bool heeds_quotes = dialect->quote.len > 0 && dialect->lines != LINES_CUT_IN_QUOTES;

	if (heeds_quotes && dialect->quote.len > 1)
		return true;
	while (skim->offset < len)
	{
		const char *at = text + skim->offset;
		const char *quote =
			heeds_quotes ? memchr(at, dialect->quote.text[0], len - skim->offset) : NULL;
		size_t end = quote != NULL ? (size_t) (quote - text) : len;

		if (!skim->in_quotes && end > skim->offset && has_line_end(dialect, at, end - skim->offset))
			return true;
		if (quote != NULL)
			skim->in_quotes ^= turns_quotes(shape, text, end++, skim->in_quotes);
		skim->offset = end;
	}
	return false;
}
