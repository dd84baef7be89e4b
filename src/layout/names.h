/*
 * names.h
 *		Comparing column names with those in headers and folders, and telling them from values.
 *
 * All text is UTF-8.
 */
#ifndef LAYOUT_NAMES_H
#define LAYOUT_NAMES_H

#include "nodes/pg_list.h"

/* A name from the catalogs, in UTF-8. */
extern const char *name_to_utf8(const char *name);

/* The name with its letter case folded. */
extern char *name_fold_case(const char *name);

/* The name with its case folded, and without spaces and punctuation. */
extern char *name_loose_key(const char *name);

/* In any letter case, is the text a column's name or one of its columnNames? */
extern bool is_among_names(const char *text, const char *name, const List *other_names);

/* Does a field look like a number, a date or a time, as no name does? */
extern bool looks_like_value(const char *field);

#endif
