/*
 * syntax.h
 *		A shape, digested into what the scalar splitter and the kernels look up.
 */
#ifndef CSV_SYNTAX_H
#define CSV_SYNTAX_H

#include <string.h>

#include "csv/block.h"

#define CSV_LIKELY(condition) __builtin_expect((condition) != 0, 1)
#define CSV_UNLIKELY(condition) __builtin_expect((condition) != 0, 0)

#define CSV_MARK(literal) ((Mark){literal, sizeof(literal) - 1})
#define CSV_NO_MARK CSV_MARK("")
#define CSV_BYTE_ORDER_MARK CSV_MARK("\xEF\xBB\xBF")

/* Bits of Syntax.classes.  A byte is in a class if a mark that matters there starts with it. */
#define CLASS_LINE_END 0x1
#define CLASS_IN_UNQUOTED 0x2
#define CLASS_IN_QUOTED 0x4

/* One way to read what is inside quotes. */
typedef struct Quoting
{
	bool doubles;       /* two quotes stand for one */
	Mark escape;        /* the quote itself if it doubles */
	Mark escape_escape; /* before the escape, makes it text */
	StrayQuoteRule stray_quotes;
	bool unclosed_is_malformed;
} Quoting;

typedef struct Syntax
{
	CsvShape shape;
	Quoting quoting; /* as set or settled; doubled quotes until then */
	bool is_settled; /* whether the escape is set or settled */
	Mark ending;     /* what ends a record; empty: LF, CRLF and CR */

	/* Spark's multiLine without lineSep: the ending becomes LF in quotes, and others are data. */
	bool one_kind_of_ending;
	/* Spark's multiLine, unless lineSep is one character: a bare LF ends a record at a field's
	 * edge. */
	bool lf_ends_at_edges;
	int max_columns;
	uint8_t classes[256];
} Syntax;

extern void csv_prepare_syntax(Syntax *syntax, const CsvShape *shape);

/* The dialect's quoting, under one of the two conventions that are recognised. */
extern Quoting csv_convention_quoting(const Dialect *dialect, CsvEscape convention);

/* The same, but with any broken quoting malformed. */
extern Quoting csv_strict_quoting(Quoting quoting);

/* Whether a record with so many fields looks like one of this file's. */
extern bool csv_is_usual_width(const CsvShape *shape, int field_count);

/* The length that Java gives UTF-8 text. */
extern size_t csv_count_utf16_units(const char *text, size_t len);

static inline bool
marks_equal(Mark a, Mark b)
{
	return a.len == b.len && (a.len == 0 || memcmp(a.text, b.text, a.len) == 0);
}

/* Never true of a mark that is off. */
static inline bool
starts_with_mark(const char *at, const char *limit, Mark mark)
{
	return mark.len > 0 && (size_t) (limit - at) >= mark.len && at[0] == mark.text[0] &&
		   (mark.len == 1 || memcmp(at, mark.text, mark.len) == 0);
}

/* Spark's white space. */
static inline bool
is_space_byte(char byte)
{
	return (unsigned char) byte <= ' ';
}

/* The first byte of that class, or limit. */
static inline const char *
find_class(const Syntax *syntax, const char *at, const char *limit, int class)
{
	const uint8_t *classes = syntax->classes;
	const uint8_t *byte = (const uint8_t *) at;
	const uint8_t *end = (const uint8_t *) limit;

	while (end - byte >= 4 &&
		   !((classes[byte[0]] | classes[byte[1]] | classes[byte[2]] | classes[byte[3]]) & class))
		byte += 4;
	while (byte < end && !(classes[*byte] & class))
		byte++;
	return (const char *) byte;
}

#endif
