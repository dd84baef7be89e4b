/*
 * header_by_shape.c
 *		Finds a header by its shape, where no column names are known to search for.
 *
 * A header is a row of words, as wide as the records below it.  It need not be the first record,
 * but then each record above it must show that it is a title and no row.
 */
#include "postgres.h"

#include "layout/header_by_shape.h"
#include "layout/names.h"
#include "values/convert.h"

#define SAMPLE_RECORDS 50

/* More records than this, led by a row of words, may be a table rather than titles. */
#define MAX_LOOSE_TITLES 2

typedef struct Sample
{
	const Settings *settings;
	const HeadRecord *records[SAMPLE_RECORDS];
	int count;
} Sample;

static bool
is_words(const HeadRecord *record)
{
	for (int i = 0; i < record->count; i++)
	{
		if (looks_like_value(record->fields[i]))
			return false;
	}
	return record->filled > 0;
}

static bool
is_missing_value(const Sample *sample, const char *field)
{
	ListCell *cell;

	foreach (cell, sample->settings->values.null_values)
	{
		if (strcmp(field, lfirst(cell)) == 0)
			return true;
	}
	return field[0] == '\0' || looks_like_missing_value((CsvField){field, strlen(field)});
}

/* Is this field mostly a number or a date in the records after that one? */
static bool
has_values_below(const Sample *sample, int at, int field)
{
	int balance = 0;

	for (int i = at + 1; i < sample->count; i++)
	{
		const HeadRecord *record = sample->records[i];

		if (field >= record->count)
			continue;
		if (looks_like_value(record->fields[field]))
			balance++;
		else if (!is_missing_value(sample, record->fields[field]))
			balance--;
	}
	return balance > 0;
}

static bool
is_words_above_values(const Sample *sample, int at)
{
	const HeadRecord *record = sample->records[at];

	if (!is_words(record))
		return false;
	for (int field = 0; field < record->count; field++)
	{
		if (!is_missing_value(sample, record->fields[field]) && has_values_below(sample, at, field))
			return true;
	}
	return false;
}

/* Are most of the records after it as wide as this one, but for empty fields at the end? */
static bool
spans_records_below(const Sample *sample, int at)
{
	const HeadRecord *header = sample->records[at];
	int balance = 0;

	for (int i = at + 1; i < sample->count; i++)
	{
		const HeadRecord *record = sample->records[i];

		balance +=
			record->count >= header->filled_width && record->filled_width <= header->count ? 1 : -1;
	}
	return balance >= 0 && at + 1 < sample->count;
}

/* Does the record have a number or a date where the records below the header have them? */
static bool
shares_values(const Sample *sample, const HeadRecord *record, int header)
{
	for (int field = 0; field < record->count; field++)
	{
		if (looks_like_value(record->fields[field]) && has_values_below(sample, header, field))
			return true;
	}
	return false;
}

/*
 * Another shape than the header's, or a remark's "# ", speaks for a title.  So does a blank line in
 * between, unless the whole file is double-spaced.  A value in its column speaks for a row.
 */
static bool
has_only_titles_above(const Sample *sample, int at)
{
	const HeadRecord *header = sample->records[at];
	bool gaps_count = at + 1 == sample->count || !sample->records[at + 1]->follows_gap;
	bool has_gap = false;

	for (int i = at - 1; i >= 0; i--)
	{
		const HeadRecord *record = sample->records[i];
		bool is_lone = record->filled == 1;
		bool is_unlike =
			record->count != header->count || record->filled_width < header->filled_width ||
			(is_lone && header->filled > 2) || strncmp(record->fields[0], "# ", 2) == 0;

		has_gap |= gaps_count && sample->records[i + 1]->follows_gap;
		if (!is_unlike && !has_gap)
			return false;
		if (is_lone)
			continue;
		if (looks_like_value(record->fields[0]) ||
			(!(is_unlike && has_gap) && shares_values(sample, record, at)))
			return false;
	}
	return true;
}

/* Are the records above this one a table of their own, with words above values? */
static bool
has_table_above(const Sample *sample, int at)
{
	Sample above = *sample;

	above.count = at;
	return at > MAX_LOOSE_TITLES && above.records[0]->filled > 1 &&
		   is_words_above_values(&above, 0);
}

/* The last row of words above values that has only titles above it, or -1. */
static int
find_words_above_values(const Sample *sample)
{
	for (int at = sample->count - 1; at > 0; at--)
	{
		if (sample->records[at]->filled > 1 && has_only_titles_above(sample, at) &&
			is_words_above_values(sample, at) && spans_records_below(sample, at) &&
			!has_table_above(sample, at))
			return at;
	}
	return -1;
}

/* The first record that is no lone phrase, if it spans those below it; else the very first. */
static int
first_full_record(const Sample *sample)
{
	for (int at = 0; at < sample->count; at++)
	{
		if (sample->records[at]->filled_width > 1)
			return spans_records_below(sample, at) ? at : 0;
	}
	return 0;
}

/* For a promised header that its words do not give away: a gap, or a phrase above a wide table. */
static int
find_names_below_titles(const Sample *sample)
{
	const HeadRecord *first = sample->records[0];
	bool starts_with_phrase = first->filled == 1 && strchr(first->fields[0], ' ') != NULL;
	int last = first->filled > 1 && is_words(first) ? MAX_LOOSE_TITLES : SAMPLE_RECORDS;

	for (int at = 1; at < sample->count && at <= last; at++)
	{
		const HeadRecord *record = sample->records[at];
		bool is_set_off = record->follows_gap
							  ? !looks_like_value(record->fields[0])
							  : starts_with_phrase && record->filled > 2 && is_words(record);

		if (record->filled < 2 || !spans_records_below(sample, at))
			continue;
		if (is_set_off && sample->records[at - 1]->filled_width < record->filled_width &&
			has_only_titles_above(sample, at))
			return at;

		/* A record that could head the rest is not passed over. */
		break;
	}
	return -1;
}

/* The header, if there are titles above it; else -1.  skipRows '0' says that there are none. */
static int
find_below_titles(const Sample *sample)
{
	int at;

	if (sample->settings->skip_rows == 0 && settings_has_option(sample->settings, "skipRows"))
		return -1;
	at = find_words_above_values(sample);
	if (at < 0 && sample->settings->header == CHOICE_TRUE &&
		(sample->records[0]->filled == 1 || !spans_records_below(sample, 0)))
		at = find_names_below_titles(sample);
	return at;
}

HeaderChoice
header_by_shape(Head *head, const ExpectedColumns *expected, const HeadRecord *first)
{
	Sample sample = {head->window->source->settings, {first}, 1};
	bool is_promised = sample.settings->header == CHOICE_TRUE;
	const HeadRecord *record = first;
	int at;

	while (sample.count < SAMPLE_RECORDS &&
		   (record = head_next_record(head, first->sep, record)) != NULL)
		sample.records[sample.count++] = record;

	at = find_below_titles(&sample);
	if (at > 0)
		return (HeaderChoice){sample.records[at], true};

	at = first_full_record(&sample);
	if (at > 0 && first->count == 1 && (expected == NULL || expected->width > 1))
		header_raise_unclear_titles(
			head, sample.records[at],
			psprintf("The first line has one field, while this one has %d.",
					 sample.records[at]->count),
			", or set sep to a character that does not occur if the file has one column");
	return (HeaderChoice){first, is_promised || (at == 0 && is_words_above_values(&sample, 0))};
}
