/*
 * footer.h
 *		The option "footer": finds the line that matches it, and checks the count that it states.
 */
#ifndef LAYOUT_FOOTER_H
#define LAYOUT_FOOTER_H

#include "files/files.h"

/* A footer starts within so many lines, and so many bytes, of its file's end. */
#define FOOTER_MAX_LINES 100
#define FOOTER_MAX_SIZE ((size_t) 65536)

typedef struct Footer
{
	size_t start;   /* in the text that was searched */
	bool has_count; /* the pattern's first group took part in the match */
	int64 count;    /* -1 if the group is no whole number */
} Footer;

/* Fails if the pattern is no regular expression.  Otherwise, does it have a capture group? */
extern bool footer_pattern_counts(const char *pattern);

/* Searches the last lines of a text, which starts a line and ends the file. */
extern bool footer_find(const char *pattern, const Dialect *dialect, Mark text, Footer *footer);

extern void footer_raise_missing(const Settings *settings, const SourceFile *file)
	__attribute__((noreturn));

/* Fails if the footer states another number of records. */
extern void footer_check_count(const SourceFile *file, const Footer *footer, int64 records);

#endif
