/*
 * header_choice.h
 *		The outcome of a search for the header, whichever way it went.
 */
#ifndef LAYOUT_HEADER_CHOICE_H
#define LAYOUT_HEADER_CHOICE_H

#include "layout/head.h"

typedef struct HeaderChoice
{
	const HeadRecord *record; /* the header, else the first sound record; NULL in an empty file */
	bool is_header;
	bool is_certain; /* any file that starts with the same text has this header */
} HeaderChoice;

/* Fails because the lines above this record may or may not be titles.  other_way ends the hint. */
extern void header_raise_unclear_titles(const Head *head, const HeadRecord *header,
										const char *detail, const char *other_way);

#endif
