/*
 * header.c
 *		Finds a file's separator and its header.
 *
 * The surest sign is a record that spells the table's column names, which settles both at once, and
 * makes the lines above it titles.  Failing that, the separator is told from the records' widths,
 * and the header from their shape.  Lines are only ever left out as titles on evidence.
 */
#include "postgres.h"

#include "csv/recognize.h"
#include "layout/header.h"
#include "layout/header_by_shape.h"
#include "layout/messages.h"
#include "layout/names.h"
#include "layout/separator.h"

/*
 * The search for the names ends after so many records in all, or so many that are wide enough to be
 * rows.  It is shorter where no header is promised, since every file without one pays for it.
 */
#define MAX_TITLE_RECORDS 1000
#define MAX_WIDE_TITLES 50
#define MAX_UNPROMISED_WIDE_TITLES 12

/* So many titles may look just like rows of text, with and without a blank line below them. */
#define MAX_ROWLIKE_TITLES_ABOVE_GAP 10
#define MAX_ROWLIKE_TITLES 5

/* A record that spells some of the table's names. */
typedef struct Sighting
{
	const HeadRecord *record;
	NameMatch match;
	int title_count; /* the records above it */
} Sighting;

static const Settings *
settings_of(const Head *head)
{
	return head->window->source->settings;
}

/* A title's unbalanced quote must not swallow the header, so it costs only its own line. */
static const HeadRecord *
next_line_or_record(Head *head, const HeadRecord *record)
{
	HeadRecord line = *record;

	if (record->lines_through - record->lines_before > 1)
	{
		CsvInput view = head_view(head);

		line.end = record->start + csv_next_line(&head->shape.dialect, view.text + record->start,
												 view.len - record->start, view.ends_file);
		line.lines_through = record->lines_before + 1;
	}
	return head_next_record(head, record->sep, line.end > record->start ? &line : record);
}

/* Enough names that this cannot be a title, or a row that happens to hold one of them. */
static bool
is_convincing(const ExpectedColumns *expected, NameMatch match)
{
	return match.is_complete || (match.matched >= 2 && match.matched * 2 > expected->named_count);
}

static bool
is_wide(const ExpectedColumns *expected, const HeadRecord *record)
{
	return record->count >= expected->min_width && record->filled >= Min(expected->min_width, 2);
}

/* The first convincing record under one separator, no later than the rival. */
static Sighting
sight_names(Head *head, const ExpectedColumns *expected, Mark sep, const HeadRecord *rival)
{
	bool is_promised = settings_of(head)->header == CHOICE_TRUE;
	const HeadRecord *record = head_next_record(head, sep, NULL);
	int wide_records = 0;

	for (int i = 0; record != NULL && i < MAX_TITLE_RECORDS; i++)
	{
		NameMatch match;

		if (rival != NULL && record->start > rival->start)
			break;

		match = expected_columns_match(expected, record->fields, record->count);
		if (record->oddity == CSV_OTHER_WIDTH && is_convincing(expected, match) &&
			(is_promised || wide_records == 0 || (match.is_complete && match.matched > 1)))
			return (Sighting){record, match, i};

		if (is_wide(expected, record))
		{
			/* A title starts with a word. */
			if (!is_promised && looks_like_value(record->fields[0]))
				break;
			if (++wide_records >= (is_promised ? MAX_WIDE_TITLES : MAX_UNPROMISED_WIDE_TITLES))
				break;
		}
		record = next_line_or_record(head, record);
	}
	return (Sighting){0};
}

static bool
is_better(const Sighting *one, const Sighting *other)
{
	if (one->record == NULL || other->record == NULL)
		return one->record != NULL;
	if (one->record->start != other->record->start)
		return one->record->start < other->record->start;
	return one->match.matched > other->match.matched;
}

/* How many titles may look like rows before the header is more likely to be among the rows. */
static int
rowlike_titles_allowed(const Head *head, const Sighting *sighting)
{
	if (sighting->record->follows_gap)
		return MAX_ROWLIKE_TITLES_ABOVE_GAP;
	if (settings_of(head)->header != CHOICE_TRUE)
		return 0;

	/* A single name may well be a value. */
	return sighting->match.matched > 1 ? MAX_ROWLIKE_TITLES : 1;
}

/* Sorting a file, or joining two, leaves rows above a header.  They must not be lost as titles. */
static void
refuse_rows_as_titles(Head *head, const ExpectedColumns *expected, const Sighting *sighting)
{
	const HeadRecord *header = sighting->record;
	const HeadRecord *title = NULL;
	int rowlike = 0;
	int typed = 0;
	int led_by_value = 0;

	for (int i = 0; i < sighting->title_count; i++)
	{
		Likeness likeness;

		title =
			i == 0 ? head_next_record(head, header->sep, NULL) : next_line_or_record(head, title);
		if (!is_wide(expected, title) ||
			(title->count != header->count && title->count != expected->width))
			continue;
		likeness = expected_columns_likeness(
			expected, title->count == header->count ? &sighting->match : NULL, title->fields,
			title->count);
		rowlike += likeness != LIKE_WORDS;
		typed += likeness == LIKE_DATA;
		led_by_value += likeness != LIKE_WORDS && looks_like_value(title->fields[0]);
	}

	if (rowlike > rowlike_titles_allowed(head, sighting) ||
		led_by_value * 2 > sighting->title_count ||
		(typed == sighting->title_count && !header->follows_gap))
		header_raise_unclear_titles(
			head, header, "This line spells the column names, but those above it read as data.",
			", or set header 'false' if all lines are data");
}

static const HeadRecord *
find_by_names(Head *head, const ExpectedColumns *expected, Mark known_sep)
{
	Sighting best = {0};

	for (int i = 0; i < (known_sep.len > 0 ? 1 : CSV_SEPARATOR_COUNT); i++)
	{
		Mark sep = known_sep.len > 0 ? known_sep : csv_separators[i];
		Sighting sighting;

		if (i > 0 && !head_contains(head, sep))
			continue;
		sighting = sight_names(head, expected, sep, best.record);
		if (is_better(&sighting, &best))
			best = sighting;
		if (best.record != NULL && best.record->start == 0 &&
			best.match.matched == expected->named_count)
			break;
	}

	if (best.title_count > 0)
		refuse_rows_as_titles(head, expected, &best);
	return best.record;
}

/* Without a header option, a record that spells a few of the names is neither header nor data. */
static void
refuse_partial_header(const Head *head, const ExpectedColumns *expected, const HeadRecord *record)
{
	NameMatch match = expected_columns_match(expected, record->fields, record->count);
	const Settings *settings = settings_of(head);

	if (match.matched == 0 || match.is_complete)
		return;
	for (int i = 0; i < expected->count; i++)
	{
		const ExpectedColumn *entry = &expected->entries[i];

		if (match.fields[i] != FIELD_MISSING || entry->optional || entry->from_folder ||
			entry->position > 0)
			continue;
		raise_file_fault(
			head->window->file, head_line_of(head, record), ERRCODE_BAD_COPY_FILE_FORMAT,
			"unclear whether there is a header",
			psprintf("The first record spells %d of the column names, but not \"%s\".",
					 match.matched, entry->column_name),
			with_spark_advice(settings,
							  option_hint(settings, "header", "false",
										  "if the record is data, or 'true' if it is a header")));
	}
}

static HeaderChoice
recognize(Head *head, const ExpectedColumns *expected)
{
	Choice header = settings_of(head)->header;
	bool has_names = expected != NULL && expected->named_count > 0;
	Mark sep = head->shape.dialect.sep;
	const HeadRecord *record = NULL;
	HeaderChoice choice;

	if (has_names && header != CHOICE_FALSE)
		record = find_by_names(head, expected, sep);
	if (record != NULL)
	{
		if (header == CHOICE_UNSET)
			refuse_partial_header(head, expected, record);
		return (HeaderChoice){record, true, true};
	}

	record = head_next_record(head, sep.len > 0 ? sep : separator_recognize(head, expected), NULL);
	if (record == NULL || header == CHOICE_FALSE)
		return (HeaderChoice){record, false};
	if (has_names && header == CHOICE_UNSET)
	{
		refuse_partial_header(head, expected, record);
		return (HeaderChoice){record, false};
	}
	if (expected != NULL && header == CHOICE_UNSET)
		return (HeaderChoice){record, false};
	choice = header_by_shape(head, expected, record);

	/* The table that is inferred from this header will know it by its names in any other file. */
	choice.is_certain = expected == NULL && choice.is_header && choice.record->filled > 1;
	return choice;
}

static bool
has_broken_quoting(const Head *head, const HeadRecord *record)
{
	return settings_of(head)->dialect.stray_quotes == STRAY_IS_MALFORMED &&
		   (record->oddity == CSV_UNCLOSED_QUOTE || record->oddity == CSV_STRAY_QUOTE);
}

/* No mode can leave out a header, so its damage is a fault of the file. */
static void
check_header(Head *head, const HeadRecord *header)
{
	if (has_broken_quoting(head, header))
		raise_file_fault(
			head->window->file, head_line_of(head, header), ERRCODE_BAD_COPY_FILE_FORMAT,
			"malformed header", "A quote is not closed, or not escaped.",
			with_spark_advice(
				settings_of(head),
				option_hint(settings_of(head), "quote", "",
							"if quotes are plain text, or set skipRows if this line is a title")));
	separator_check_header(head, header);
}

/* A damaged record does not show how wide the others are. */
static const HeadRecord *
first_sound_record(Head *head, const HeadRecord *first)
{
	const HeadRecord *record = first;

	for (int i = 0; record != NULL && i < MAX_TITLE_RECORDS; i++)
	{
		if (!has_broken_quoting(head, record))
			return record;
		record = next_line_or_record(head, record);
	}
	return first;
}

HeaderChoice
header_find(Head *head, const ExpectedColumns *expected)
{
	const Settings *settings = settings_of(head);
	HeaderChoice choice;

	if (settings->recognize_layout)
	{
		choice = recognize(head, expected);
		if (choice.is_header)
			check_header(head, choice.record);
		else
			choice.record = first_sound_record(head, choice.record);
		return choice;
	}

	choice.record = head_next_record(head, head->shape.dialect.sep, NULL);
	choice.is_header = choice.is_certain = choice.record != NULL && settings->header == CHOICE_TRUE;
	return choice;
}
