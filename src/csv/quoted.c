/*
 * quoted.c
 *		Reads one quoted field: strictly, or with Spark's ways of going on after a stray quote.
 *
 * The oddities are Spark's own.  Its recorded cases and test/csv/test_spark_oddities.c pin them.
 */
#include "csv/parser.h"

typedef struct QuotedField
{
	const char *start;       /* after the opening quote */
	bool has_strayed;        /* it went on after a stray quote with text right behind it */
	const char *stray_text;  /* that text, for the last such quote */
	bool loses_prefixes;     /* see loses_lone_prefixes */
	uint32_t recut;          /* so much of the value is known to hold no separator */
	const char *first_break; /* its first line end, or NULL */
	uint32_t first_line_len; /* of the value up to there */
} QuotedField;

/* Whether to go as far as Spark does, where it loses or invents a character. */
static bool
follows_spark(const Parser *parser)
{
	return !parser->quoting->unclosed_is_malformed;
}

static void
note_line_break(Parser *parser)
{
	if (parser->first_break != NULL)
		return;
	parser->first_break = parser->at;
	parser->first_break_field = parser->reading.field_count;
}

static void
note_unescaped(Parser *parser)
{
	if (parser->reading.first_unescaped < 0)
		parser->reading.first_unescaped = parser->reading.field_count;
}

/* Moves over len bytes that stand for themselves. */
static void
take_text(Parser *parser, size_t len)
{
	append_text(parser, parser->at, parser->at + len);
	parser->at += len;
}

/* Moves over a prefix and the mark that it makes text, if they are here. */
static bool
take_escaped(Parser *parser, Mark prefix, Mark mark)
{
	if (!at_mark(parser, parser->at, prefix) || !at_mark(parser, parser->at + prefix.len, mark))
		return false;
	parser->at += prefix.len;
	take_text(parser, mark.len);
	note_unescaped(parser);
	return true;
}

/* False if the record cannot go on past this line end. */
static bool
take_line_break(Parser *parser, QuotedField *field, size_t len)
{
	int max_width = parser->syntax->shape.max_width;

	if (parser->dialect->lines == LINES_CUT_IN_QUOTES)
		return false;
	note_line_break(parser);
	if (field->first_break == NULL)
	{
		field->first_break = parser->at;
		field->first_line_len = parser->value.len;
	}
	if (max_width > 0 && parser->reading.field_count >= max_width)
		return false;

	if (parser->syntax->one_kind_of_ending && *parser->at == '\r')
	{
		csv_append_copy(parser, "\n", 1);
		parser->at += len;
	}
	else
		take_text(parser, len);
	return true;
}

/*
 * Spark drops a charToEscapeQuoteEscaping that escapes nothing, except from a field that is simple
 * enough for it to copy whole: on one line, with no escape at work, and with text after it.
 */
static bool
loses_lone_prefixes(Parser *parser)
{
	const Quoting *quoting = parser->quoting;
	Mark quote = parser->dialect->quote;
	const char *at = parser->at;

	for (; !at_mark(parser, at, quote); at++)
	{
		if (at_limit(parser, at) || ending_at(parser, at, false) > 0)
			return true;
		if (at_mark(parser, at, quoting->escape) &&
			(at_mark(parser, at + quoting->escape.len, quote) ||
			 at_mark(parser, at + quoting->escape.len, quoting->escape_escape)))
			return true;
	}
	at += quote.len;
	return !at_mark(parser, at, parser->dialect->sep) &&
		   !(parser->dialect->lines != LINES_CUT_IN_QUOTES && at_mark(parser, at, CSV_MARK("\n")));
}

static bool
at_input_end(Parser *parser, const char *at)
{
	return parser->dialect->lines == LINES_CUT_IN_QUOTES ? at_record_end(parser, at)
														 : at_limit(parser, at);
}

/* Moves over a byte of CLASS_IN_QUOTED that escapes nothing, and is no quote or line end. */
static void
take_lone_byte(Parser *parser, const QuotedField *field)
{
	const Quoting *quoting = parser->quoting;

	if (at_mark(parser, parser->at, quoting->escape))
	{
		parser->reading.lone_escape = true;
		if (at_input_end(parser, parser->at + quoting->escape.len))
		{
			parser->at += quoting->escape.len;
			return;
		}
	}
	if (field->loses_prefixes && at_mark(parser, parser->at, quoting->escape_escape))
		parser->at += quoting->escape_escape.len;
	else
		take_text(parser, 1);
}

static void
prepend_quote(Parser *parser)
{
	Mark quote = parser->dialect->quote;
	const RecordText *source = parser->source;
	Span *value = &parser->value;
	char *copy;

	if (!(value->flags & SPAN_COPIED) && value->offset >= quote.len &&
		starts_with_mark(source->text + value->offset - quote.len, source->limit, quote))
	{
		value->offset -= quote.len;
		value->len += quote.len;
		return;
	}
	csv_append_copy(parser, quote.text, quote.len);
	copy = (char *) source->store->copies.data + value->offset;
	memmove(copy + quote.len, copy, value->len - quote.len);
	memcpy(copy, quote.text, quote.len);
}

/*
 * After a stray quote, spaces, one character and another quote, Spark takes that quote for an
 * opening one if the field then runs to the end of its input, and puts it back there.
 */
static bool
gains_quote(Parser *parser, const QuotedField *field, const char *after_spaces)
{
	const char *second = after_spaces + 1;

	while (second < parser->at && ((uint8_t) *second & 0xC0) == 0x80)
		second++;
	return !field->has_strayed && follows_spark(parser) && at_input_end(parser, parser->at) &&
		   starts_with_mark(second, parser->at, parser->dialect->quote) &&
		   !starts_with_mark(after_spaces, parser->at, parser->dialect->quote);
}

/* STOP_AT_DELIMITER: the field keeps its quotes, and ends as an unquoted one does. */
static void
stop_at_delimiter(Parser *parser, const QuotedField *field, const char *stray)
{
	const char *after_spaces = parser->at;

	csv_skip_unquoted(parser, true);
	if (gains_quote(parser, field, after_spaces))
	{
		append_text(parser, stray, parser->at);
		append_text(parser, stray, stray + parser->dialect->quote.len);
	}
	else
		append_text(parser, stray,
					parser->dialect->trim_trailing ? trim_spaces(stray, parser->at) : parser->at);
	prepend_quote(parser);
}

/* BACK_TO_DELIMITER: the separators in the value so far turn out to have ended fields. */
static void
recut_value(Parser *parser, QuotedField *field)
{
	Mark sep = parser->dialect->sep;
	Span *value = &parser->value;
	const char *text = span_text(parser->source->store, parser->source->text, *value);
	uint32_t len = field->recut;

	while (len + sep.len <= value->len)
	{
		if (!starts_with_mark(text + len, text + value->len, sep))
		{
			len++;
			continue;
		}
		csv_add_field(parser, (Span){value->offset, len, value->flags});
		len += sep.len;
		text += len;
		value->offset += len;
		value->len -= len;
		len = 0;
	}
	field->recut = len;
}

/*
 * Goes on after a stray quote and the spaces behind it, as the dialect says.  False if that ended
 * the field.  Only the strict rule is ever used without a store.
 */
static bool
pass_stray_quote(Parser *parser, QuotedField *field, const char *stray)
{
	StrayQuoteRule rule = parser->quoting->stray_quotes;
	bool has_spaces = parser->at > stray + parser->dialect->quote.len;

	field->has_strayed |= !has_spaces;
	if (rule == STRAY_STOP_AT_CLOSING_QUOTE)
	{
		append_text(parser, stray, parser->at);
		field->stray_text = has_spaces ? NULL : parser->at;
		return true;
	}
	if (rule == STRAY_BACK_TO_DELIMITER && !has_spaces)
	{
		/* A line end in the value turns out to have ended the record. */
		if (field->first_break != NULL)
		{
			parser->at = field->first_break;
			parser->value.len = field->first_line_len;
		}
		recut_value(parser, field);
		field->stray_text = parser->at;
		return field->first_break == NULL;
	}
	if (rule == STRAY_SKIP_VALUE)
	{
		csv_skip_unquoted(parser, true);
		parser->value = (Span){.flags = CSV_FIELD_ABSENT};
	}
	else
		stop_at_delimiter(parser, field, stray);
	return false;
}

/* One quote or escape of run_past_escape, given the one before it that is still pending. */
static const char *
pair_with_pending(Parser *parser, const char *pending, Mark mark, int *owed)
{
	Mark quote = parser->dialect->quote;
	bool after_quote = pending != NULL && at_mark(parser, pending, quote);
	const char *at = parser->at;

	parser->at += mark.len;
	if (pending == NULL)
		return at;
	if (after_quote)
	{
		append_text(parser, pending, pending + quote.len);
		if (marks_equal(mark, quote))
			return at;
		++*owed;
	}
	append_text(parser, at, parser->at);
	return NULL;
}

/*
 * An escape right behind a stray quote makes Spark read on to the next separator or line end, with
 * escapes at work, and lose that.  It loses one more for each such pair that it meets on the way.
 */
static void
run_past_escape(Parser *parser, const char *stray)
{
	Mark quote = parser->dialect->quote;
	Mark escape = parser->quoting->escape;
	const char *pending = stray;
	int owed = 0;

	do
	{
		if (at_field_end(parser, parser->at))
		{
			size_t ending = ending_at(parser, parser->at, true);

			if (at_input_end(parser, parser->at))
				return;
			if (ending > 0)
				note_line_break(parser);
			parser->at += ending > 0 ? ending : parser->dialect->sep.len;
			pending = NULL;
			owed--;
		}
		else if (at_mark(parser, parser->at, quote))
			pending = pair_with_pending(parser, pending, quote, &owed);
		else if (at_mark(parser, parser->at, escape))
			pending = pair_with_pending(parser, pending, escape, &owed);
		else
		{
			if (pending != NULL && at_mark(parser, pending, quote))
				append_text(parser, pending, pending + quote.len);
			pending = NULL;
			take_text(parser, 1);
		}
	} while (owed > 0);
}

/* Interprets a quote that no escape precedes.  False if the field is over, and then sets *end. */
static bool
take_quote(Parser *parser, QuotedField *field, QuotedEnd *end)
{
	StrayQuoteRule rule = parser->quoting->stray_quotes;
	Mark quote = parser->dialect->quote;
	const char *at = parser->at;

	if (at_mark(parser, at + quote.len, quote))
	{
		parser->reading.met_escape = true;
		if (rule != STRAY_IS_MALFORMED)
		{
			/* Spark keeps the first, and reads the second afresh. */
			take_text(parser, quote.len);
			return true;
		}
	}
	parser->at = skip_spaces(parser, at + quote.len);
	*end = QUOTED_COMPLETE;
	if (at_field_end(parser, parser->at))
		return false;
	if (rule == STRAY_IS_MALFORMED || rule == STRAY_RAISE_ERROR)
	{
		*end = QUOTED_STRAY;
		return false;
	}
	if (follows_spark(parser) && rule != STRAY_SKIP_VALUE && parser->at == at + quote.len &&
		at_mark(parser, parser->at, parser->quoting->escape))
	{
		run_past_escape(parser, at);
		return !(field->has_strayed && at_field_end(parser, parser->at));
	}
	return pass_stray_quote(parser, field, at);
}

static QuotedEnd
end_unclosed(Parser *parser, const QuotedField *field)
{
	if (parser->quoting->unclosed_is_malformed || !at_input_end(parser, parser->at))
		return QUOTED_UNCLOSED;

	/* A field that is only a quote stays one. */
	if (parser->at == field->start)
		append_text(parser, field->start - parser->dialect->quote.len, field->start);
	return QUOTED_COMPLETE;
}

/* Once a field has strayed, Spark ends it at an escape that no run of text leads up to. */
static bool
ends_at_escape(Parser *parser, const QuotedField *field, const char *run)
{
	Mark escape = parser->quoting->escape;
	size_t len = parser->at - run;

	return field->has_strayed && follows_spark(parser) && !parser->quoting->doubles &&
		   (len == 0 || (run == field->stray_text && csv_count_utf16_units(run, len) == 1)) &&
		   at_mark(parser, parser->at, escape) && at_field_end(parser, parser->at + escape.len);
}

QuotedEnd
csv_parse_quoted(Parser *parser)
{
	const Quoting *quoting = parser->quoting;
	Mark quote = parser->dialect->quote;
	bool has_own_prefix = follows_spark(parser) && quoting->escape_escape.len > 0 &&
						  !marks_equal(quoting->escape_escape, quoting->escape);
	QuotedField field = {.start = parser->at,
						 .loses_prefixes = has_own_prefix && loses_lone_prefixes(parser)};

	/* In a field that Spark copies whole, the prefix escapes nothing either. */
	Mark prefix = has_own_prefix && !field.loses_prefixes ? CSV_NO_MARK : quoting->escape_escape;
	QuotedEnd end;

	for (;;)
	{
		const char *run = parser->at;
		const char *at = find_class(parser->syntax, run, parser->source->limit, CLASS_IN_QUOTED);
		size_t ending = ending_at(parser, at, false);

		take_text(parser, at - parser->at);
		if (at_limit(parser, at) || (ending > 0 && !take_line_break(parser, &field, ending)))
			return end_unclosed(parser, &field);
		if (ending > 0)
			continue;

		parser->reading.met_escape |= *at == '\\';
		if (take_escaped(parser, prefix, quoting->escape) ||
			take_escaped(parser, quoting->escape, quote))
		{
			parser->reading.met_escape = true;
			if (field.has_strayed && at_field_end(parser, parser->at))
				return QUOTED_COMPLETE;
		}
		else if (ends_at_escape(parser, &field, run))
		{
			parser->at += quoting->escape.len;
			return QUOTED_COMPLETE;
		}
		else if (!at_mark(parser, at, quote))
			take_lone_byte(parser, &field);
		else if (!take_quote(parser, &field, &end))
			return end;
	}
}
