/*
 * text.h
 *		Trims, repairs and re-encodes the UTF-8 text of fields.
 *
 * Each result is padded as a field is, and is the argument itself wherever that will do.
 */
#ifndef VALUES_TEXT_H
#define VALUES_TEXT_H

#include "nodes/pg_list.h"

#include "csv/splitter.h"

extern CsvField empty_field(void);
extern CsvField padded_field(const char *text, size_t len);

/* Room for len bytes of text, with padding on both sides. */
extern char *allocate_padded(size_t len);

/* Without the white space around it, no-break spaces included. */
extern CsvField text_trim(CsvField field);

extern bool text_is_ascii(CsvField field);

/* With ASCII in place of the full-width forms of East Asian text. */
extern CsvField text_narrow(CsvField field);

/* With U+FFFD for NULs and invalid bytes. */
extern CsvField text_repair(CsvField field);

/* Is all valid UTF-8 valid in the server's encoding as it stands? */
extern bool server_takes_utf8(void);

/* Valid UTF-8 to the server's encoding; false if that lacks one of the characters. */
extern bool text_to_server(CsvField *field);

/* UTF-8 text, perhaps invalid, as a valid C string in the server's encoding.  Never fails. */
extern char *text_for_server(const char *text, size_t len);

/* Cuts text in the server's encoding to so many characters; false if more than spaces would go. */
extern bool text_fit(CsvField *field, int max_chars);

/* Adds spaces to text in the server's encoding, up to so many characters. */
extern CsvField text_fill(CsvField field, int chars);

/* C strings in the server's encoding, as the literal of a text array. */
extern char *text_array_literal(List *strings);

/* A quick part of text_trim, for loops. */
static inline CsvField
text_trim_ascii_spaces(CsvField field)
{
	for (; field.len > 0 && field.text[0] == ' '; field.len--)
		field.text++;
	while (field.len > 0 && field.text[field.len - 1] == ' ')
		field.len--;
	return field;
}

static inline bool
is_ascii_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool
is_ascii_upper(char c)
{
	return c >= 'A' && c <= 'Z';
}

static inline bool
is_ascii_lower(char c)
{
	return c >= 'a' && c <= 'z';
}

static inline bool
is_ascii_letter(char c)
{
	return is_ascii_lower(c) || is_ascii_upper(c);
}

/* A letter, or a byte of any character outside ASCII. */
static inline bool
is_word_byte(char c)
{
	return is_ascii_letter(c) || IS_HIGHBIT_SET(c);
}

static inline bool
text_equals(CsvField field, const char *word)
{
	return field.len == strlen(word) && memcmp(field.text, word, field.len) == 0;
}

static inline bool
text_equals_any_case(CsvField field, const char *word)
{
	return field.len == strlen(word) && pg_strncasecmp(field.text, word, field.len) == 0;
}

#endif
