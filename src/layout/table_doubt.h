/*
 * table_doubt.h
 *		The errors and hints for a file in which it is unclear where the table is.
 */
#ifndef LAYOUT_TABLE_DOUBT_H
#define LAYOUT_TABLE_DOUBT_H

#include "layout/table_start.h"

/* Fails if there is a doubt. */
extern void table_start_check(const Head *head, const Excerpt *excerpt, TableStart start);

/* Fails because the lines above this record may or may not be titles.  other_way ends the hint. */
extern void raise_unclear_titles(const Head *head, const HeadRecord *header, const char *detail,
								 const char *other_way) __attribute__((noreturn));

/* Fails because tables start at both lines. */
extern void raise_several_tables(const Head *head, int64 line, int64 other_line, const char *hint)
	__attribute__((noreturn));

/* Offers the option minFields.  other_way ends the hint. */
extern char *short_rows_hint(const Settings *settings, int fields, const char *other_way);

#endif
