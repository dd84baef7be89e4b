/*
 * text.h
 *		Growing strings, and the memory that the splitter is given.
 */
#ifndef TEST_TEXT_H
#define TEST_TEXT_H

#include <string.h>

#include "csv/splitter.h"

/* Always NUL-terminated once anything, even nothing, was added. */
typedef struct Text
{
	char *data;
	size_t len;
	size_t size;
} Text;

extern void text_add(Text *text, const char *bytes, size_t len);
extern void text_repeat(Text *text, const char *string, size_t times);
extern void text_printf(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
extern void text_free(Text *text);

/* A copy with exactly CSV_PADDING bytes round it, which look as much like syntax as they can. */
extern char *padded_copy(const char *bytes, size_t len);
extern void padded_free(char *copy);

/* Keeps count of what it holds. */
extern const CsvAllocator test_allocator;
extern size_t allocated_bytes;
extern size_t peak_allocated_bytes;
extern size_t interrupt_checks;

static inline Mark
mark(const char *string)
{
	return (Mark){string, string != NULL ? strlen(string) : 0};
}

static inline void
text_add_mark(Text *text, Mark added)
{
	text_add(text, added.text, added.len);
}

#endif
