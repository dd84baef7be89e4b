/*
 * text.c
 *		Growing strings, and the memory that the splitter is given.
 */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/text.h"

size_t allocated_bytes;
size_t peak_allocated_bytes;
size_t interrupt_checks;

static void *
must_resize(void *memory, size_t size)
{
	memory = realloc(memory, size);
	if (memory == NULL)
		abort();
	return memory;
}

void
text_add(Text *text, const char *bytes, size_t len)
{
	if (text->len + len >= text->size)
	{
		text->size = 2 * (text->len + len) + 64;
		text->data = must_resize(text->data, text->size);
	}
	if (len > 0)
		memcpy(text->data + text->len, bytes, len);
	text->len += len;
	text->data[text->len] = '\0';
}

void
text_repeat(Text *text, const char *string, size_t times)
{
	Mark repeated = mark(string);

	while (times-- > 0)
		text_add_mark(text, repeated);
}

void
text_printf(Text *text, const char *format, ...)
{
	char line[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	text_add_mark(text, mark(line));
}

void
text_free(Text *text)
{
	free(text->data);
	*text = (Text){0};
}

char *
padded_copy(const char *bytes, size_t len)
{
	static const char syntax[] = "\n\",\\\r|\x80";
	char *copy = (char *) must_resize(NULL, len + 2 * CSV_PADDING) + CSV_PADDING;

	for (int i = 0; i < CSV_PADDING; i++)
		copy[-1 - i] = copy[len + i] = syntax[(len + i) % (sizeof(syntax) - 1)];
	if (len > 0)
		memcpy(copy, bytes, len);
	return copy;
}

void
padded_free(char *copy)
{
	free(copy - CSV_PADDING);
}

static void *
resize_counting(void *arg, void *memory, size_t size)
{
	size_t *header = memory != NULL ? (size_t *) memory - 1 : NULL;

	allocated_bytes += size - (header != NULL ? *header : 0);
	if (allocated_bytes > peak_allocated_bytes)
		peak_allocated_bytes = allocated_bytes;
	if (size == 0)
	{
		free(header);
		return NULL;
	}
	header = must_resize(header, sizeof(size_t) + size);
	*header = size;
	return header + 1;
}

static void
count_check(void)
{
	interrupt_checks++;
}

const CsvAllocator test_allocator = {resize_counting, NULL, count_check};
