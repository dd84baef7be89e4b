/*
 * parser.h
 *		The state of the scalar splitter within one record, shared by the readers of its fields.
 *
 * The parser takes its limit for the end of the file, and notes whenever that mattered.
 */
#ifndef CSV_PARSER_H
#define CSV_PARSER_H

#include "csv/reading.h"

typedef struct Parser
{
	const RecordText *source;
	const Syntax *syntax;
	const Dialect *dialect;
	const Quoting *quoting;
	const char *at;
	const char *checkpoint; /* the limit, or where interrupts are next checked */
	bool met_limit;
	Span value;              /* the field so far */
	const char *first_break; /* the first line end inside quotes, or NULL */
	int first_break_field;
	const char *bare_quote; /* one that the last field, which was unquoted, left open; or NULL */
	Reading reading;
} Parser;

typedef enum QuotedEnd
{
	QUOTED_COMPLETE, /* the parser is at a separator or the record's end */
	QUOTED_STRAY,
	QUOTED_UNCLOSED,
	QUOTED_BAD_ESCAPE
} QuotedEnd;

/* Reads a quoted field into value, from after its opening quote. */
extern QuotedEnd csv_parse_quoted(Parser *parser);

/* The same under backslash_escapes, for a field with or without quotes. */
extern QuotedEnd csv_parse_escaped(Parser *parser);

extern void csv_append_copy(Parser *parser, const char *text, size_t len);
extern void csv_add_field(Parser *parser, Span span);

/* Moves to the next separator or record end.  at_edge is as for ending_at. */
extern void csv_skip_unquoted(Parser *parser, bool at_edge);

/* The rest of at_limit. */
extern bool csv_pass_checkpoint(Parser *parser, const char *at);

/* Every loop over the text asks this, which makes it the place to notice interrupts. */
static inline bool
at_limit(Parser *parser, const char *at)
{
	return CSV_UNLIKELY(at >= parser->checkpoint) && csv_pass_checkpoint(parser, at);
}

static inline bool
at_mark(Parser *parser, const char *at, Mark mark)
{
	size_t room = parser->source->limit - at;

	if (CSV_UNLIKELY(room < mark.len) && memcmp(at, mark.text, room) == 0)
		parser->met_limit = true;
	return starts_with_mark(at, parser->source->limit, mark);
}

/* The length of the record ending that starts here, or 0.  at_edge: a field starts or ends here. */
static inline size_t
ending_at(Parser *parser, const char *at, bool at_edge)
{
	const Syntax *syntax = parser->syntax;

	if (at_limit(parser, at) || !(syntax->classes[(uint8_t) *at] & CLASS_LINE_END))
		return 0;
	if (parser->dialect->line_sep.len == 0)
	{
		/* Even where a CR alone ends the record, what follows it decides how lines count. */
		bool is_crlf = at_mark(parser, at, CSV_MARK("\r\n"));

		if (!syntax->one_kind_of_ending)
			return is_crlf ? 2 : 1;
	}
	if (at_mark(parser, at, syntax->ending))
		return syntax->ending.len;
	return at_edge && syntax->lf_ends_at_edges && *at == '\n';
}

static inline bool
at_record_end(Parser *parser, const char *at)
{
	return at_limit(parser, at) || ending_at(parser, at, true) > 0;
}

static inline bool
at_field_end(Parser *parser, const char *at)
{
	return at_record_end(parser, at) || at_mark(parser, at, parser->dialect->sep);
}

static inline const char *
skip_spaces(Parser *parser, const char *at)
{
	while (!at_limit(parser, at) && is_space_byte(*at) && !at_field_end(parser, at) &&
		   !at_mark(parser, at, parser->dialect->quote))
		at++;
	return at;
}

static inline const char *
trim_spaces(const char *start, const char *end)
{
	while (end > start && is_space_byte(end[-1]))
		end--;
	return end;
}

/* Adds a piece of the block to the value, which stays in place for as long as its pieces touch. */
static inline void
append_text(Parser *parser, const char *start, const char *end)
{
	Span *value = &parser->value;
	uint32_t offset = start - parser->source->text;

	if (start == end)
		return;
	if (!(value->flags & SPAN_COPIED))
	{
		if (value->len == 0)
			value->offset = offset;
		if (value->offset + value->len == offset)
		{
			value->len += end - start;
			return;
		}
	}
	csv_append_copy(parser, start, end - start);
}

#endif
