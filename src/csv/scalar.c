/*
 * scalar.c
 *		Reads one record: its fields, its end and what is wrong with it.
 */
#include "csv/parser.h"
#include "csv/scalar.h"

/* How near the file's end a field must start for ends_at_bare_lf. */
#define FILE_TAIL 1024

#define CHECKPOINT_DISTANCE (1024 * 1024)

static const char *
next_checkpoint(const RecordText *source, const char *at)
{
	return source->limit - at > CHECKPOINT_DISTANCE ? at + CHECKPOINT_DISTANCE : source->limit;
}

bool
csv_pass_checkpoint(Parser *parser, const char *at)
{
	const RecordText *source = parser->source;

	if (at >= source->limit)
	{
		parser->met_limit = true;
		return true;
	}
	if (source->check_interrupts != NULL)
		source->check_interrupts();
	parser->checkpoint = next_checkpoint(source, at);
	return false;
}

/* Member by member, since clearing the whole costs as much as reading a short record. */
static inline void
start_parser(Parser *parser, const RecordText *source, const Quoting *quoting)
{
	parser->source = source;
	parser->syntax = source->syntax;
	parser->dialect = &source->syntax->shape.dialect;
	parser->quoting = quoting;
	parser->at = source->start;
	parser->checkpoint = next_checkpoint(source, source->start);
	parser->met_limit = false;
	parser->value = (Span){0};
	parser->first_break = NULL;
	parser->first_break_field = 0;
	parser->bare_quote = NULL;
	parser->reading =
		(Reading){.oddity = CSV_OTHER_WIDTH, .faulty_field = -1, .first_unescaped = -1};
}

/* Ends the record where the parser is. */
static Reading
finish_record(Parser *parser)
{
	Reading *reading = &parser->reading;

	reading->end = parser->at;
	reading->next = parser->at + ending_at(parser, parser->at, true);
	if (reading->reached == NULL)
		reading->reached = reading->next;
	reading->spans_lines = parser->first_break != NULL && parser->first_break < reading->end;
	reading->is_cut = parser->met_limit && !parser->source->ends_file;
	return *reading;
}

void
csv_append_copy(Parser *parser, const char *text, size_t len)
{
	FieldStore *store = parser->source->store;
	Span *value = &parser->value;
	char *copies;

	if (store == NULL)
		return;
	copies = buffer_reserve(&store->copies, &store->allocator,
							(size_t) store->copies_end + value->len + len + CSV_PADDING);
	if (!(value->flags & SPAN_COPIED))
	{
		memcpy(copies + store->copies_end, parser->source->text + value->offset, value->len);
		value->offset = store->copies_end;
		value->flags |= SPAN_COPIED;
	}
	memcpy(copies + value->offset + value->len, text, len);
	value->len += len;
	store->copies_end = value->offset + value->len;
}

/* A broken limit fails the query in every mode, so nothing later hides it. */
static void
note_fault(Parser *parser, CsvOddity oddity, int field)
{
	Reading *reading = &parser->reading;

	if (reading->oddity == CSV_FIELD_TOO_LONG || reading->oddity == CSV_TOO_MANY_COLUMNS)
		return;
	reading->oddity = oddity;
	reading->faulty_field = field;
}

void
csv_add_field(Parser *parser, Span span)
{
	FieldStore *store = parser->source->store;
	int max_chars = parser->dialect->max_chars_per_column;
	Span *spans;

	if (parser->reading.field_count >= parser->syntax->max_columns)
	{
		note_fault(parser, CSV_TOO_MANY_COLUMNS, -1);
		return;
	}
	parser->reading.field_count++;
	if (store == NULL)
		return;

	spans =
		buffer_reserve(&store->spans, &store->allocator, (store->span_count + 1) * sizeof(Span));
	spans[store->span_count++] = span;
	if (max_chars >= 0 && span.len > (uint32_t) max_chars &&
		csv_count_utf16_units(span_text(store, parser->source->text, span), span.len) >
			(size_t) max_chars)
		note_fault(parser, CSV_FIELD_TOO_LONG, parser->reading.field_count - 1);
}

void
csv_skip_unquoted(Parser *parser, bool at_edge)
{
	const char *at = parser->at;

	for (;; at++)
	{
		at = find_class(parser->syntax, at, parser->source->limit, CLASS_IN_UNQUOTED);
		if (at_limit(parser, at) || ending_at(parser, at, at_edge) > 0 ||
			at_mark(parser, at, parser->dialect->sep))
			break;
	}
	parser->at = at;
}

static void
skip_to_line_end(Parser *parser)
{
	for (;; parser->at++)
	{
		parser->at = find_class(parser->syntax, parser->at, parser->source->limit, CLASS_LINE_END);
		if (at_record_end(parser, parser->at))
			break;
	}
}

/*
 * Spark does take a bare LF for an ending in an unquoted field that nothing else would end, and in
 * every one if the separator has several characters.
 */
static bool
ends_at_bare_lf(Parser *parser, const char *start)
{
	return parser->syntax->lf_ends_at_edges && parser->at == parser->source->limit &&
		   parser->at - start <= FILE_TAIL;
}

static bool
is_digit(char byte)
{
	return byte >= '0' && byte <= '9';
}

/*
 * In 3.25"nut, flat" the separator inside the quotes makes up for the lost one, so the width does
 * not show the damage.  12" pipe,3" is two inch marks.
 */
static void
check_bare_quotes(Parser *parser, const char *start, const char *opened)
{
	char quote = parser->dialect->quote.text[0];
	const char *end = parser->at;
	const char *first = memchr(start, quote, end - start);
	bool is_odd = false;

	for (const char *at = first; at != NULL && at < end; at++)
		is_odd ^= *at == quote;
	if (!is_odd)
		return;
	if (opened != NULL && end[-1] == quote && !(opened[1] == ' ' && is_digit(end[-2])))
		note_fault(parser, CSV_LOST_SEPARATOR, parser->reading.field_count - 1);
	else if (first < end - 1)
		parser->bare_quote = first;
}

static void
parse_unquoted(Parser *parser, const char *bare_quote)
{
	const char *start = parser->at;
	Mark sep = parser->dialect->sep;

	if (at_record_end(parser, start))
		return;
	csv_skip_unquoted(parser, parser->syntax->lf_ends_at_edges &&
								  csv_count_utf16_units(sep.text, sep.len) > 1);
	if (ends_at_bare_lf(parser, start))
	{
		parser->at = start;
		csv_skip_unquoted(parser, true);
	}
	append_text(parser, start,
				parser->dialect->trim_trailing ? trim_spaces(start, parser->at) : parser->at);
	if (parser->syntax->shape.quotes_fields)
		check_bare_quotes(parser, start, bare_quote);
}

/* Takes ="007", which is how a file keeps Excel from dropping the zeros.  Other formulas are text. */
static bool
parse_formula(Parser *parser)
{
	const char *start = parser->at + 2;
	const char *end = start;

	if (!at_mark(parser, parser->at, CSV_MARK("=\"")) ||
		!marks_equal(parser->dialect->quote, CSV_MARK("\"")))
		return false;
	while (!at_record_end(parser, end) && *end != '"')
		end++;
	if (at_record_end(parser, end) || !at_field_end(parser, end + 1))
		return false;
	parser->value.flags = CSV_FIELD_QUOTED;
	append_text(parser, start, end);
	parser->at = end + 1;
	return true;
}

/* Under sep_runs, moves past the spaces that start here. */
static const char *
skip_run(Parser *parser, const char *at)
{
	while (parser->dialect->sep_runs && !at_limit(parser, at) && *at == ' ')
		at++;
	return at;
}

/* Makes the first line of a record that spans lines a malformed record of its own. */
static void
give_up(Parser *parser)
{
	Reading *reading = &parser->reading;
	FieldStore *store = parser->source->store;

	if (store != NULL)
		store->span_count -= reading->field_count - parser->first_break_field;
	reading->field_count = parser->first_break_field;
	if (reading->faulty_field < 0 || reading->faulty_field >= reading->field_count)
	{
		reading->oddity = CSV_UNCLOSED_QUOTE;
		reading->faulty_field = reading->field_count;
	}
	reading->reached = parser->at;
	parser->at = parser->first_break;
}

static void
end_broken_record(Parser *parser, QuotedEnd end)
{
	bool raises = end == QUOTED_STRAY && parser->quoting->stray_quotes == STRAY_RAISE_ERROR;

	if (end == QUOTED_BAD_ESCAPE)
	{
		note_fault(parser, CSV_BAD_ESCAPE, parser->reading.field_count);
		skip_to_line_end(parser);
		return;
	}
	if (parser->first_break != NULL && !raises)
	{
		give_up(parser);
		return;
	}
	note_fault(parser, end == QUOTED_STRAY ? CSV_STRAY_QUOTE : CSV_UNCLOSED_QUOTE,
			   parser->reading.field_count);
	skip_to_line_end(parser);
}

static bool
spans_lines_with_surplus(const Parser *parser)
{
	int max_width = parser->syntax->shape.max_width;

	return parser->first_break != NULL && max_width > 0 && parser->reading.field_count >= max_width;
}

/* Adds the field that was just parsed, and moves to the next.  False if the record is over. */
static bool
end_field(Parser *parser, QuotedEnd end)
{
	if (end != QUOTED_COMPLETE)
	{
		end_broken_record(parser, end);
		return false;
	}
	csv_add_field(parser, parser->value);
	parser->at = skip_run(parser, parser->at);
	if (parser->reading.field_count >= parser->syntax->max_columns &&
		!at_record_end(parser, parser->at))
	{
		note_fault(parser, CSV_TOO_MANY_COLUMNS, -1);
		skip_to_line_end(parser);
	}
	if (at_record_end(parser, parser->at))
		return false;
	if (spans_lines_with_surplus(parser))
	{
		give_up(parser);
		return false;
	}
	if (!parser->dialect->sep_runs)
		parser->at += parser->dialect->sep.len;
	return true;
}

static QuotedEnd
parse_field(Parser *parser)
{
	const Dialect *dialect = parser->dialect;
	const char *bare_quote = parser->bare_quote;

	parser->value = (Span){0};
	parser->bare_quote = NULL;
	if (dialect->trim_leading)
		parser->at = skip_spaces(parser, parser->at);
	if (at_mark(parser, parser->at, dialect->quote) && !at_field_end(parser, parser->at))
	{
		parser->at += dialect->quote.len;
		parser->value.flags = CSV_FIELD_QUOTED;
	}
	if (dialect->backslash_escapes)
		return csv_parse_escaped(parser);
	if (parser->value.flags & CSV_FIELD_QUOTED)
		return csv_parse_quoted(parser);
	if (!dialect->unwraps_formulas || !parse_formula(parser))
		parse_unquoted(parser, bare_quote);
	return QUOTED_COMPLETE;
}

static void
parse_fields(Parser *parser)
{
	parser->at = skip_run(parser, parser->at);
	while (end_field(parser, parse_field(parser)))
		;
}

/* Whether a blank line starts at the parser, and if so where it ends. */
static bool
find_blank_end(Parser *parser, const char **end)
{
	const Dialect *dialect = parser->dialect;
	const char *at = skip_run(parser, parser->at);

	if (dialect->lines != LINES_FIRST_ENDING && dialect->controls_are_blank)
	{
		while (!at_record_end(parser, at) && is_space_byte(*at))
			at++;
	}
	else if (dialect->lines != LINES_FIRST_ENDING || dialect->trim_leading)
		at = skip_spaces(parser, at);

	/* Under multiLine, Spark makes a row of the spaces that a file ends with. */
	if (dialect->lines == LINES_FIRST_ENDING && at > parser->at && at_limit(parser, at))
		return false;
	*end = at;
	return at_record_end(parser, at);
}

/* Where the header's copy starts, after any byte order mark, or NULL. */
static const char *
find_header_copy(Parser *parser)
{
	const CsvShape *shape = &parser->syntax->shape;
	const char *at = parser->at;

	if (!shape->mark_fillers)
		return NULL;
	if (at_mark(parser, at, CSV_BYTE_ORDER_MARK))
		at += CSV_BYTE_ORDER_MARK.len;
	if (at_mark(parser, at, shape->header_line) &&
		at_record_end(parser, at + shape->header_line.len))
		return at;
	return NULL;
}

static bool
has_only_separators(const Parser *parser)
{
	int separators = parser->reading.field_count - 1;

	return parser->syntax->shape.mark_fillers && separators > 0 &&
		   !parser->dialect->backslash_escapes &&
		   (size_t) (parser->at - parser->source->start) == separators * parser->dialect->sep.len;
}

bool
csv_starts_no_data(const RecordText *source)
{
	Parser parser;
	const char *blank_end;

	start_parser(&parser, source, NULL);
	return at_mark(&parser, parser.at, parser.dialect->comment) ||
		   find_blank_end(&parser, &blank_end) || find_header_copy(&parser) || parser.met_limit;
}

Reading
csv_skip_line(const RecordText *source)
{
	Parser parser;

	start_parser(&parser, source, NULL);
	parser.reading.is_comment = true;
	skip_to_line_end(&parser);
	return finish_record(&parser);
}

Reading
csv_read_record(const RecordText *source, const Quoting *quoting)
{
	Parser parser;
	const char *blank_end;
	const char *header_copy;

	start_parser(&parser, source, quoting);
	if (at_mark(&parser, parser.at, parser.dialect->comment))
		return csv_skip_line(source);

	if (find_blank_end(&parser, &blank_end))
	{
		append_text(&parser, parser.at,
					parser.dialect->trim_leading || parser.dialect->trim_trailing ? parser.at
																				  : blank_end);
		csv_add_field(&parser, parser.value);
		parser.at = blank_end;
		parser.reading.oddity = CSV_BLANK;
	}
	else if ((header_copy = find_header_copy(&parser)) != NULL)
	{
		parser.at = header_copy;
		parse_fields(&parser);
		parser.at = header_copy + source->syntax->shape.header_line.len;
		parser.reading.oddity = CSV_HEADER_COPY;
		parser.reading.met_escape = false;
	}
	else
	{
		parse_fields(&parser);
		if (parser.reading.oddity == CSV_OTHER_WIDTH && has_only_separators(&parser))
			parser.reading.oddity = CSV_ONLY_SEPARATORS;
	}
	return finish_record(&parser);
}

Reading
csv_read_from_quotes(const RecordText *source, const Quoting *quoting, const char **field_end)
{
	Parser parser;
	QuotedEnd end;

	start_parser(&parser, source, quoting);
	parser.value.flags = CSV_FIELD_QUOTED;
	end =
		parser.dialect->backslash_escapes ? csv_parse_escaped(&parser) : csv_parse_quoted(&parser);
	*field_end = parser.at;
	if (end_field(&parser, end))
		parse_fields(&parser);
	return finish_record(&parser);
}

uint32_t
csv_count_lines(const RecordText *source, const Reading *reading)
{
	const Syntax *syntax = source->syntax;
	Mark line_sep = syntax->shape.dialect.line_sep;
	const char *at = source->start;
	uint32_t lines = 0;
	Parser parser;

	if (!reading->spans_lines && !syntax->lf_ends_at_edges)
		return reading->next > reading->end;

	/* CRLF counts at its LF, for Spark may end a record between the two. */
	start_parser(&parser, source, NULL);
	while ((at = find_class(syntax, at, reading->next, CLASS_LINE_END)) < reading->next &&
		   !at_limit(&parser, at))
	{
		bool is_line_sep = starts_with_mark(at, source->limit, line_sep);

		if (line_sep.len > 0)
			lines += is_line_sep;
		else
			lines += !starts_with_mark(at, source->limit, CSV_MARK("\r\n"));
		at += is_line_sep ? line_sep.len : 1;
	}
	return lines;
}
