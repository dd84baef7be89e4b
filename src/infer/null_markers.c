/*
 * null_markers.c
 *		Sets aside words such as NA, so that a column gets the type of its other values.
 */
#include "postgres.h"

#include "infer/null_markers.h"
#include "values/text.h"

/* Letter case makes for many spellings, and each is compared with each value. */
#define MAX_NULL_MARKERS 32

static inline bool
is_listed(const List *markers, CsvField field)
{
	ListCell *cell;

	foreach (cell, markers)
	{
		const CsvField *marker = lfirst(cell);

		if (marker->len == field.len && marker->text[0] == field.text[0] &&
			memcmp(marker->text, field.text, field.len) == 0)
			return true;
	}
	return false;
}

bool
null_markers_learn(TypeInference *inference, InferredType *inferred, const Sample *sample, int row)
{
	CsvField field = text_trim(sample->input.fields[row]);
	CsvField stored = field;
	MemoryContext caller;
	CsvField *marker;

	if (is_listed(inferred->markers, field))
		return true;

	/* No option applies to a folder's value, and none can hold what the database's encoding lacks. */
	if (inference->for_folders || !looks_like_missing_value(field) || !text_to_server(&stored) ||
		list_length(inferred->markers) == MAX_NULL_MARKERS)
		return false;

	caller = MemoryContextSwitchTo(inference->context);
	marker = palloc(sizeof(CsvField));
	*marker = padded_field(field.text, field.len);
	inferred->markers = lappend(inferred->markers, marker);
	if (inferred->first_marker == NULL)
		inferred->first_marker = type_inference_cite(inference, sample, row);
	MemoryContextSwitchTo(caller);
	return true;
}

void
null_markers_drop(const InferredType *inferred, const Sample *sample, Selection *kept)
{
	const Selection *rows = sample->input.selection;
	bool starts_marker[PG_UINT8_MAX + 1] = {0};
	int count = 0;
	ListCell *cell;

	foreach (cell, inferred->markers)
		starts_marker[(uint8) ((const CsvField *) lfirst(cell))->text[0]] = true;
	for (int i = 0; i < rows->count; i++)
	{
		CsvField field = sample->input.fields[rows->rows[i]];

		kept->rows[count] = rows->rows[i];
		count += !(starts_marker[(uint8) field.text[0]] && is_listed(inferred->markers, field));
	}
	kept->count = count;
}

bool
null_markers_have(const InferredType *inferred, const char *word_in_any_case)
{
	ListCell *cell;

	foreach (cell, inferred->markers)
		if (text_equals_any_case(*(const CsvField *) lfirst(cell), word_in_any_case))
			return true;
	return false;
}

bool
null_markers_take_nan(const ValueSettings *settings, InferredType *inferred)
{
	const char *given = settings->nan_value;
	int count = list_length(inferred->markers);
	ListCell *cell;

	foreach (cell, inferred->markers)
	{
		CsvField marker = *(const CsvField *) lfirst(cell);

		if (text_equals(marker, "NaN") || text_equals(marker, "nan") ||
			(given != NULL && text_equals(marker, given)))
			inferred->markers = foreach_delete_current(inferred->markers, cell);
	}
	return list_length(inferred->markers) < count;
}

char *
null_markers_option(const ValueSettings *settings, const InferredType *inferred)
{
	List *words = NIL;
	ListCell *cell;

	if (inferred->markers == NIL)
		return NULL;

	/* A column's list replaces the table's. */
	foreach (cell, settings->listed_null_values)
		words = lappend(words, text_for_server(lfirst(cell), strlen(lfirst(cell))));
	foreach (cell, inferred->markers)
	{
		const CsvField *marker = lfirst(cell);

		words = lappend(words, text_for_server(marker->text, marker->len));
	}
	return text_array_literal(words);
}
