/*
 * header.h
 *		Finds a file's separator and its header.
 */
#ifndef LAYOUT_HEADER_H
#define LAYOUT_HEADER_H

#include "layout/head.h"
#include "layout/expected_columns.h"

typedef struct HeaderChoice
{
	const HeadRecord *record; /* the header, else the first sound record; NULL in an empty file */
	bool is_header;
	bool is_certain; /* any file that starts with the same text has this header */
} HeaderChoice;

/* The separator is recognised unless the head's shape has one.  Without a table, expected is NULL. */
extern HeaderChoice header_find(Head *head, const ExpectedColumns *expected);

/* Fails because the lines above this record may or may not be titles.  other_way ends the hint. */
extern void header_raise_unclear_titles(const Head *head, const HeadRecord *header,
										const char *detail, const char *other_way);

#endif
