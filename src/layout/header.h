/*
 * header.h
 *		Finds a file's separator and its header.
 */
#ifndef LAYOUT_HEADER_H
#define LAYOUT_HEADER_H

#include "layout/expected_columns.h"
#include "layout/head.h"

typedef struct HeaderChoice
{
	const HeadRecord *record; /* the header, else the first sound record; NULL in an empty file */
	bool is_header;
	bool is_certain; /* any file that starts with the same text has this header */
} HeaderChoice;

/* The separator is recognised unless the head's shape has one.  Without a table, expected is NULL. */
extern HeaderChoice header_find(Head *head, const ExpectedColumns *expected);

/* Could this line be a row under that header, if all the columns were text? */
extern bool header_title_could_be_row(const HeadRecord *title, const HeadRecord *header);

#endif
