/*
 * separator.h
 *		Recognises the separator of a file where no header settles it, and names the unusual ones.
 */
#ifndef LAYOUT_SEPARATOR_H
#define LAYOUT_SEPARATOR_H

#include "layout/head.h"
#include "layout/expected_columns.h"

/* Fails if two separators fit equally.  Without a table, expected is NULL. */
extern Mark separator_recognize(Head *head, const ExpectedColumns *expected);

/* Fails if the names show quotes, or part of a separator, that the dialect leaves in the fields. */
extern void separator_check_header(Head *head, const HeadRecord *header);

/* Fails if the header and the next record have a space before a quote, which the dialect keeps. */
extern void separator_check_spaced_quotes(Head *head, const HeadRecord *header,
										  const Dialect *dialect);
extern bool separator_precedes_spaced_quote(const Dialect *dialect, Mark record);

/* For a record read as one field: a hint at a separator that gives it this width, or NULL. */
extern char *separator_suggest(const Settings *settings, Mark record, int width);

#endif
