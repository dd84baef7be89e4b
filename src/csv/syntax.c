/*
 * syntax.c
 *		Digests a shape.  This runs for every split, so it has to be cheap.
 */
#include "csv/syntax.h"

/* Whatever maxColumns says, so that one line of separators cannot fill memory with fields. */
#define MOST_COLUMNS (1 << 20)

static Quoting
make_quoting(const Dialect *dialect, Mark escape)
{
	Quoting quoting = {
		.doubles = marks_equal(escape, dialect->quote),
		.escape = escape,
		.escape_escape = dialect->escape_escape.len > 0 ? dialect->escape_escape : escape,
		.stray_quotes = dialect->stray_quotes,
		.unclosed_is_malformed = dialect->unclosed_is_malformed,
	};

	if (escape.len == 0 || marks_equal(quoting.escape_escape, dialect->quote))
		quoting.escape_escape = CSV_NO_MARK;
	return quoting;
}

Quoting
csv_convention_quoting(const Dialect *dialect, CsvEscape convention)
{
	return make_quoting(dialect,
						convention == CSV_ESCAPE_BACKSLASH ? CSV_MARK("\\") : dialect->quote);
}

Quoting
csv_strict_quoting(Quoting quoting)
{
	quoting.stray_quotes = STRAY_IS_MALFORMED;
	quoting.unclosed_is_malformed = true;
	return quoting;
}

bool
csv_is_usual_width(const CsvShape *shape, int field_count)
{
	if (shape->width == 0 || field_count == shape->width)
		return true;
	if (field_count < shape->width)
		return shape->min_width > 0 && field_count >= shape->min_width;
	return field_count <= shape->max_width;
}

size_t
csv_count_utf16_units(const char *text, size_t len)
{
	size_t units = 0;

	for (size_t i = 0; i < len; i++)
		units += (((uint8_t) text[i] & 0xC0) != 0x80) + ((uint8_t) text[i] >= 0xF0);
	return units;
}

static void
classify(Syntax *syntax, Mark mark, int classes)
{
	if (mark.len > 0)
		syntax->classes[(uint8_t) mark.text[0]] |= classes;
}

static void
classify_bytes(Syntax *syntax)
{
	const Dialect *dialect = &syntax->shape.dialect;
	const int everywhere = CLASS_LINE_END | CLASS_IN_UNQUOTED | CLASS_IN_QUOTED;

	memset(syntax->classes, 0, sizeof(syntax->classes));

	if (dialect->line_sep.len > 0)
		classify(syntax, dialect->line_sep, everywhere);
	else
	{
		classify(syntax, CSV_MARK("\n"), everywhere);
		classify(syntax, CSV_MARK("\r"), everywhere);
	}
	if (syntax->lf_ends_at_edges)
		classify(syntax, CSV_MARK("\n"), everywhere);
	classify(syntax, dialect->sep, CLASS_IN_UNQUOTED);
	classify(syntax, dialect->quote, CLASS_IN_QUOTED);
	classify(syntax, dialect->recognize_escape ? CSV_MARK("\\") : dialect->escape, CLASS_IN_QUOTED);
	if (dialect->backslash_escapes)
		classify(syntax, CSV_MARK("\\"), CLASS_IN_UNQUOTED | CLASS_IN_QUOTED);
	classify(syntax, dialect->escape_escape, CLASS_IN_QUOTED);
}

void
csv_prepare_syntax(Syntax *syntax, const CsvShape *shape)
{
	const Dialect *dialect = &shape->dialect;

	syntax->shape = *shape;
	syntax->quoting = dialect->recognize_escape ? csv_convention_quoting(dialect, shape->escape)
												: make_quoting(dialect, dialect->escape);
	syntax->is_settled = !dialect->recognize_escape || shape->escape == CSV_ESCAPE_DOUBLED ||
						 shape->escape == CSV_ESCAPE_BACKSLASH;
	syntax->one_kind_of_ending = dialect->lines == LINES_FIRST_ENDING &&
								 dialect->line_sep.len == 0 && shape->first_ending.len > 0;
	syntax->ending = syntax->one_kind_of_ending ? shape->first_ending : dialect->line_sep;
	syntax->lf_ends_at_edges =
		dialect->lines == LINES_FIRST_ENDING &&
		csv_count_utf16_units(dialect->line_sep.text, dialect->line_sep.len) != 1;
	syntax->max_columns = dialect->max_columns < MOST_COLUMNS ? dialect->max_columns : MOST_COLUMNS;
	classify_bytes(syntax);
}
