/*
 * recognize.h
 *		What the head of a file says about its dialect, and physical lines.
 */
#ifndef CSV_RECOGNIZE_H
#define CSV_RECOGNIZE_H

#include "csv/splitter.h"

#define CSV_SEPARATOR_COUNT 5

/* Comma, semicolon, tab, pipe and Hive's 0x01. */
extern const Mark csv_separators[CSV_SEPARATOR_COUNT];

/* How a head's whole records look under one separator.  Blank and comment lines don't count. */
typedef struct CsvSeparatorFit
{
	int records;
	int width; /* the commonest number of fields; the first record's on a tie */
	int records_of_width;
	int broken_records; /* with quotes that are invalid under this separator; of no width */
} CsvSeparatorFit;

/* Has libcsv parse the head with a one-byte separator, under either escape convention. */
extern CsvSeparatorFit csv_separator_fit(const Dialect *dialect, char sep, const char *head,
										 size_t len, bool ends_file);

/* Under backslash_escapes, what this byte stands for after a backslash; -1 if nothing. */
extern int csv_unescape_byte(char byte);

/* The first LF, CRLF or CR of the text; empty if it has none that is certain. */
extern Mark csv_first_ending(const char *text, size_t len, bool ends_file);

/* The offset after the first physical line's end; 0 if the text has no certain line end. */
extern size_t csv_next_line(const Dialect *dialect, const char *text, size_t len, bool ends_file);

/* The length of the line end that the text finishes with, or 0. */
extern size_t csv_final_ending(const Dialect *dialect, const char *text, size_t len);

/* Where the text's last physical line starts.  A final line end belongs to that line. */
extern size_t csv_last_line(const Dialect *dialect, const char *text, size_t len);

/* The length of what the text ends with, if more text could make a lineSep of it. */
extern size_t csv_partial_ending(const Dialect *dialect, const char *text, size_t len);

/* The bytes of the empty lines at either end of a text that starts a line. */
extern size_t csv_leading_empty_lines(const Dialect *dialect, const char *text, size_t len);
extern size_t csv_trailing_empty_lines(const Dialect *dialect, const char *text, size_t len);

/* How far a long record has been skimmed.  All zeros at its start. */
typedef struct CsvSkim
{
	size_t offset;
	bool in_quotes;
} CsvSkim;

/*
 * Whether the record that the text starts with seems to end in it.  Unlike a split, this can go on
 * when the text has grown.  It is only a guess, of when to split.
 */
extern bool csv_skim_record(const CsvShape *shape, const char *text, size_t len, CsvSkim *skim);

#endif
