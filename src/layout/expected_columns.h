/*
 * expected_columns.h
 *		The columns that a table expects to find in each of its files.
 */
#ifndef LAYOUT_EXPECTED_COLUMNS_H
#define LAYOUT_EXPECTED_COLUMNS_H

#include "options/settings.h"

typedef struct ExpectedColumn
{
	int column;
	const char *column_name; /* in the table */
	Oid type;
	const ValueSettings *values;
	const char *name;  /* as a header would have it, in UTF-8 */
	const char *key;   /* its loose key */
	List *other_names; /* from the option columnNames, in UTF-8 */
	int position;      /* from the column's option; 0 if unset */
	bool optional;
	bool from_folder; /* a partition column: it takes no field, but the file may have one for it */
} ExpectedColumn;

typedef struct ExpectedColumns
{
	ExpectedColumn *entries; /* the data columns, in the table's order */
	int count;
	int width;       /* entries that take a field */
	int min_width;   /* fields that a file must have */
	int named_count; /* entries that take a field and have no position */
	bool has_positions;
} ExpectedColumns;

/* In a match: no field has the entry's name, or several do. */
#define FIELD_MISSING (-1)
#define FIELD_REPEATED (-2)

typedef struct NameMatch
{
	int *fields;      /* for each entry, by name alone */
	int matched;      /* of the named_count entries */
	bool is_complete; /* some name matched, and only optional ones did not */
} NameMatch;

/* Matches names exactly, else by their loose keys. */
extern NameMatch expected_columns_match(const ExpectedColumns *expected, char **names, int count);

typedef enum Likeness
{
	LIKE_WORDS,  /* some field cannot be of its column's type */
	LIKE_EITHER, /* no field tells, as in a table of text columns */
	LIKE_DATA    /* the fields are values of the table's types, at least one of them not text */
} Likeness;

/* The fields are taken where a header's match has them, or by position if that is NULL. */
extern Likeness expected_columns_likeness(const ExpectedColumns *expected, const NameMatch *match,
										  char **fields, int count);

#endif
