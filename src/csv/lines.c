/*
 * lines.c
 *		Physical lines, which know nothing of quotes.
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
	len -= csv_final_ending(dialect, text, len);
	while (len > 0 && csv_final_ending(dialect, text, len) == 0)
		len--;
	return len;
}
