/*
 * record_start.c
 *		Guesses where a record starts in text from the middle of a file.
 *
 * The first line end is either outside quotes or inside them.  Inside, the next quote that is not
 * escaped must close a field, which it seldom does by chance; where it does, the widths of the
 * lines before it decide.
 */
#include "csv/scalar.h"
#include "csv/splitter.h"

/* A lead of so many lines of the usual width, or of another, settles it. */
#define CLEAR_LEAD 8

/* The lead that it takes to believe in an inch mark or a broken record, not a closing quote. */
#define LEAD_OVER_QUOTE 2

/* Whether the quote that ends just before this offset could as well open a field. */
static bool
may_open_field(const RecordText *source, const char *after_quote)
{
	const Dialect *dialect = &source->syntax->shape.dialect;
	const char *quote = after_quote - dialect->quote.len;

	return quote == source->start ||
		   (source->syntax->classes[(uint8_t) quote[-1]] & CLASS_LINE_END) ||
		   ((size_t) (quote - source->start) >= dialect->sep.len &&
			starts_with_mark(quote - dialect->sep.len, quote, dialect->sep));
}

/* Whether the text reads better as records than as a quoted field that ends at field_end. */
static bool
reads_as_records(RecordText source, const Quoting *quoting, const char *field_end)
{
	const CsvShape *shape = &source.syntax->shape;
	int lead = 0;

	while (lead > -CLEAR_LEAD && lead < CLEAR_LEAD)
	{
		Reading reading = csv_read_record(&source, quoting);
		bool is_usual =
			reading.oddity == CSV_OTHER_WIDTH && csv_is_usual_width(shape, reading.field_count);

		if (reading.next >= field_end)
			return lead >= (is_usual && may_open_field(&source, field_end) ? 0 : LEAD_OVER_QUOTE);

		/* Any line of prose is as good as a record of one field. */
		if (!reading.is_comment && reading.oddity != CSV_BLANK && !(is_usual && shape->width == 1))
			lead += is_usual ? 1 : -1;
		source.start = reading.next;
	}
	return lead > 0;
}

/* The end of the record that the source starts inside quotes of; NULL if it does not seem to. */
static const char *
find_end_from_quotes(const RecordText *source)
{
	const Syntax *syntax = source->syntax;
	Quoting quoting = csv_strict_quoting(syntax->quoting);
	const char *field_end;
	Reading rest = csv_read_from_quotes(source, &quoting, &field_end);

	/* Until the convention is settled, either may be what closes the field. */
	if (rest.oddity != CSV_OTHER_WIDTH && rest.met_escape && !syntax->is_settled)
	{
		quoting = csv_strict_quoting(
			csv_convention_quoting(&syntax->shape.dialect, CSV_ESCAPE_BACKSLASH));
		rest = csv_read_from_quotes(source, &quoting, &field_end);
	}
	if (rest.oddity != CSV_OTHER_WIDTH || reads_as_records(*source, &quoting, field_end))
		return NULL;
	return rest.next;
}

size_t
csv_guess_record_start(const CsvShape *shape, const char *text, size_t len)
{
	const Dialect *dialect = &shape->dialect;
	Syntax syntax;
	RecordText source = {.syntax = &syntax, .text = text, .start = text, .limit = text + len};
	const char *end;
	Reading line;

	csv_prepare_syntax(&syntax, shape);
	line = csv_skip_line(&source);
	if (line.is_cut)
		return len;
	source.start = line.next;
	if (dialect->lines == LINES_CUT_IN_QUOTES || dialect->quote.len == 0 ||
		memchr(source.start, dialect->quote.text[0], source.limit - source.start) == NULL)
		return source.start - text;

	end = find_end_from_quotes(&source);
	return (end != NULL ? end : source.start) - text;
}
