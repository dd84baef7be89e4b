/*
 * dialect.h
 *		The options that say how text is cut into records and fields.
 *
 * Plain C, because csv/ builds without the server.
 */
#ifndef OPTIONS_DIALECT_H
#define OPTIONS_DIALECT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* UTF-8 text with a role in the syntax.  A length of zero turns the role off. */
typedef struct Mark
{
	const char *text;
	size_t len;
} Mark;

typedef enum LineRule
{
	LINES_CUT_IN_QUOTES,  /* every line end ends a record: multiLine 'false' */
	LINES_KEEP_IN_QUOTES, /* line ends inside quotes are data, kept as they are */
	LINES_FIRST_ENDING    /* Spark's multiLine: only the file's first kind of ending counts */
} LineRule;

/* The values of unescapedQuoteHandling, after our own. */
typedef enum StrayQuoteRule
{
	STRAY_IS_MALFORMED,
	STRAY_STOP_AT_DELIMITER,
	STRAY_STOP_AT_CLOSING_QUOTE,
	STRAY_BACK_TO_DELIMITER,
	STRAY_SKIP_VALUE,
	STRAY_RAISE_ERROR
} StrayQuoteRule;

typedef struct Dialect
{
	Mark sep; /* empty: to be recognised for each file */
	Mark quote;
	Mark escape;        /* ignored while recognize_escape is set */
	Mark escape_escape; /* charToEscapeQuoteEscaping; empty: the escape itself */
	Mark comment;
	Mark line_sep;         /* empty: LF, CRLF and CR */
	bool recognize_escape; /* doubled quotes or backslash, as the file shows */
	LineRule lines;
	StrayQuoteRule stray_quotes;
	bool unclosed_is_malformed; /* otherwise an unclosed field runs to the record's end */
	bool controls_are_blank;    /* Spark's blank line: nothing above U+0020, even separators */
	bool backslash_escapes;     /* a backslash escapes outside quotes too, and \N is NULL */
	bool unwraps_formulas;      /* Excel's ="007" is 007 */
	bool sep_runs;              /* sep is of spaces, and more of them anywhere separate nothing */
	bool trim_leading;
	bool trim_trailing;
	int max_columns;
	int max_chars_per_column; /* in UTF-16 units; -1: no limit */
	int64_t max_record_size;
} Dialect;

#endif
