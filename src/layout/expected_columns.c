/*
 * expected_columns.c
 *		The columns that a table expects, and how well a record spells their names.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "layout/expected_columns.h"
#include "layout/names.h"
#include "values/convert.h"
#include "values/text.h"

/* A header field, for a sorted look-up. */
typedef struct Label
{
	const char *text;
	int field;
} Label;

static int
compare_labels(const void *left, const void *right)
{
	return strcmp(((const Label *) left)->text, ((const Label *) right)->text);
}

static int
find_label(const Label *labels, int count, const char *text)
{
	Label wanted = {text, 0};
	const Label *found = bsearch(&wanted, labels, count, sizeof(Label), compare_labels);

	if (found == NULL || text[0] == '\0')
		return FIELD_MISSING;
	if ((found > labels && compare_labels(found - 1, found) == 0) ||
		(found + 1 < labels + count && compare_labels(found + 1, found) == 0))
		return FIELD_REPEATED;
	return found->field;
}

/* Matches the entries that are still missing with the fields that are still free. */
static void
match_loosely(const ExpectedColumns *expected, char **names, int count, int *fields)
{
	Label *labels = palloc(count * sizeof(Label));
	bool *taken = palloc0(count * sizeof(bool));
	int free_count = 0;

	for (int i = 0; i < expected->count; i++)
	{
		int field =
			expected->entries[i].position > 0 ? expected->entries[i].position - 1 : fields[i];

		if (field >= 0 && field < count)
			taken[field] = true;
	}
	for (int field = 0; field < count; field++)
	{
		if (!taken[field])
			labels[free_count++] = (Label){name_loose_key(names[field]), field};
	}
	qsort(labels, free_count, sizeof(Label), compare_labels);

	for (int i = 0; i < expected->count; i++)
	{
		if (fields[i] != FIELD_MISSING || expected->entries[i].position > 0)
			continue;
		fields[i] = find_label(labels, free_count, expected->entries[i].key);

		/* Two columns whose names differ only in punctuation cannot share a field. */
		for (int earlier = 0; fields[i] >= 0 && taken[fields[i]] && earlier < i; earlier++)
		{
			if (fields[earlier] == fields[i] &&
				strcmp(expected->entries[earlier].name, expected->entries[i].name) != 0)
				fields[earlier] = fields[i] = FIELD_MISSING;
		}
		if (fields[i] >= 0)
			taken[fields[i]] = true;
	}
}

static bool
is_taken_by_another(const ExpectedColumns *expected, const int *fields, int entry, int field)
{
	for (int i = 0; i < expected->count; i++)
	{
		int position = expected->entries[i].position;

		if (i != entry && field == (position > 0 ? position - 1 : fields[i]))
			return true;
	}
	return false;
}

/* Adds what an entry's columnNames find to what its own name has found. */
static void
match_other_names(const ExpectedColumns *expected, int entry, char **names, const Label *labels,
				  int count, int *fields)
{
	ListCell *cell;

	/* Its own name may have become that of another column. */
	if (fields[entry] >= 0 && is_taken_by_another(expected, fields, entry, fields[entry]))
		fields[entry] = FIELD_MISSING;

	foreach (cell, expected->entries[entry].other_names)
	{
		int exact = find_label(labels, count, lfirst(cell));
		const char *key = name_loose_key(lfirst(cell));

		if (exact != FIELD_MISSING && exact != fields[entry])
			fields[entry] = fields[entry] == FIELD_MISSING ? exact : FIELD_REPEATED;
		for (int field = 0; exact == FIELD_MISSING && key[0] != '\0' && field < count; field++)
		{
			char *field_key = name_loose_key(names[field]);

			if (field != fields[entry] && strcmp(field_key, key) == 0 &&
				!is_taken_by_another(expected, fields, entry, field))
				fields[entry] = fields[entry] == FIELD_MISSING ? field : FIELD_REPEATED;
			pfree(field_key);
		}
	}
}

NameMatch
expected_columns_match(const ExpectedColumns *expected, char **names, int count)
{
	NameMatch match = {.fields = palloc(expected->count * sizeof(int)), .is_complete = true};
	Label *labels = palloc(count * sizeof(Label));
	bool all_exact = true;

	for (int field = 0; field < count; field++)
		labels[field] = (Label){names[field], field};
	qsort(labels, count, sizeof(Label), compare_labels);

	for (int i = 0; i < expected->count; i++)
	{
		match.fields[i] = find_label(labels, count, expected->entries[i].name);
		all_exact &= match.fields[i] != FIELD_MISSING;
	}
	if (!all_exact)
		match_loosely(expected, names, count, match.fields);
	for (int i = 0; i < expected->count; i++)
	{
		if (expected->entries[i].other_names != NIL)
			match_other_names(expected, i, names, labels, count, match.fields);
	}

	for (int i = 0; i < expected->count; i++)
	{
		const ExpectedColumn *entry = &expected->entries[i];

		if (entry->from_folder || entry->position > 0)
			continue;
		if (match.fields[i] != FIELD_MISSING)
			match.matched++;
		else if (!entry->optional)
			match.is_complete = false;
	}
	match.is_complete &= match.matched > 0;
	return match;
}

/* Ambiguous spellings are still values. */
static Likeness
field_likeness(const ExpectedColumn *entry, const char *text)
{
	Oid base_type = getBaseType(entry->type);
	VectorKind kind = vector_kind_of(base_type);
	CsvField field = padded_field(text, strlen(text));

	if (field.len == 0 || kind == VECTOR_TEXT || looks_like_missing_value(field))
		return LIKE_EITHER;

	/* The input functions of other types might throw on a name. */
	if (kind == VECTOR_DATUM && base_type != UUIDOID)
		return looks_like_value(text) ? LIKE_DATA : LIKE_EITHER;
	if (convert_one(converter_create(base_type, -1, entry->values), field, SPELLING_NO_EVIDENCE,
					vector_create(base_type, 1)) == CONVERT_MALFORMED)
		return LIKE_WORDS;
	return LIKE_DATA;
}

Likeness
expected_columns_likeness(const ExpectedColumns *expected, const NameMatch *match, char **fields,
						  int count)
{
	Likeness likeness = LIKE_EITHER;
	int next_field = 0;

	for (int i = 0; i < expected->count && likeness != LIKE_WORDS; i++)
	{
		const ExpectedColumn *entry = &expected->entries[i];
		int field = match != NULL ? match->fields[i] : next_field;
		Likeness shown;

		if (entry->from_folder)
			continue;
		next_field++;
		if (entry->position > 0)
			field = entry->position - 1;
		if (field < 0 || field >= count)
			continue;
		shown = field_likeness(entry, fields[field]);
		if (shown != LIKE_EITHER)
			likeness = shown;
	}
	return likeness;
}
