/*
 * backslash.c
 *		Reads a field in the text format of COPY, MySQL and Hive, where any backslash escapes.
 */
#include <ctype.h>

#include "csv/parser.h"
#include "csv/recognize.h"

int
csv_unescape_byte(char byte)
{
	static const char letters[] = "bfnrtvZ";
	const char *letter = memchr(letters, byte, sizeof(letters) - 1);

	if (letter != NULL)
		return "\b\f\n\r\t\v\x1A"[letter - letters];

	/* No writer escapes other letters.  \0 and the like could make text that is not UTF-8. */
	return (uint8_t) byte < 0x80 && isalnum((uint8_t) byte) ? -1 : (uint8_t) byte;
}

/* Takes a line end as text. */
static void
take_ending(Parser *parser, size_t len)
{
	if (parser->first_break == NULL)
	{
		parser->first_break = parser->at;
		parser->first_break_field = parser->reading.field_count;
	}
	append_text(parser, parser->at, parser->at + len);
	parser->at += len;
}

/* From after a backslash.  False if what follows cannot be escaped. */
static bool
take_escape(Parser *parser)
{
	size_t ending = ending_at(parser, parser->at, true);
	int byte = at_limit(parser, parser->at) ? -1 : csv_unescape_byte(*parser->at);
	char decoded = (char) byte;

	if (ending > 0)
		take_ending(parser, ending);
	else if (byte >= 0)
	{
		csv_append_copy(parser, &decoded, 1);
		parser->at++;
	}
	return byte >= 0;
}

QuotedEnd
csv_parse_escaped(Parser *parser)
{
	const Dialect *dialect = parser->dialect;
	bool in_quotes = parser->value.flags & CSV_FIELD_QUOTED;

	if (!in_quotes && at_mark(parser, parser->at, CSV_MARK("\\N")) &&
		at_field_end(parser, parser->at + 2))
	{
		parser->at += 2;
		parser->value.flags = CSV_FIELD_NULL;
		return QUOTED_COMPLETE;
	}
	for (;;)
	{
		const char *start = parser->at;

		parser->at = find_class(parser->syntax, start, parser->source->limit,
								in_quotes ? CLASS_IN_QUOTED : CLASS_IN_UNQUOTED);
		if (!in_quotes && at_field_end(parser, parser->at))
		{
			append_text(parser, start,
						dialect->trim_trailing ? trim_spaces(start, parser->at) : parser->at);
			return QUOTED_COMPLETE;
		}
		append_text(parser, start, parser->at);
		if (at_limit(parser, parser->at))
			return QUOTED_UNCLOSED;

		if (*parser->at == '\\')
		{
			parser->at++;
			if (!take_escape(parser))
				return QUOTED_BAD_ESCAPE;
		}
		else if (in_quotes && at_mark(parser, parser->at, dialect->quote))
		{
			parser->at += dialect->quote.len;
			return at_field_end(parser, parser->at) ? QUOTED_COMPLETE : QUOTED_STRAY;
		}
		else if (in_quotes && ending_at(parser, parser->at, true) > 0)
		{
			if (dialect->lines == LINES_CUT_IN_QUOTES)
				return QUOTED_UNCLOSED;
			take_ending(parser, ending_at(parser, parser->at, true));
		}
		else
		{
			append_text(parser, parser->at, parser->at + 1);
			parser->at++;
		}
	}
}
