/*
 * header.c
 *		Finds a file's separator and its header.
 *
 * The surest sign is a record that spells the table's column names, which settles both at once, and
 * makes the lines above it titles.  Failing that, the separator is told from the records' widths,
 * and the header from how the lines fit each other.  A line that could be a row is never a title.
 */
#include "postgres.h"

#include "csv/recognize.h"
#include "layout/header.h"
#include "layout/messages.h"
#include "layout/names.h"
#include "layout/separator.h"
#include "layout/spaces.h"
#include "layout/table_doubt.h"

/*
 * The search for the names ends after so many records in all, or so many that are wide enough to be
 * rows.  It is shorter where no header is promised, since every file without one pays for it.
 */
#define MAX_TITLE_RECORDS 1000
#define MAX_WIDE_TITLES 50
#define MAX_UNPROMISED_WIDE_TITLES 12

/* header 'true' says that a file starts with its header, so that a little text above it is titles. */
#define MAX_PROMISED_TEXT_TITLES 2

/* A record that spells some of the table's names. */
typedef struct Sighting
{
	const HeadRecord *record;
	NameMatch match;
} Sighting;

/* A title's unbalanced quote must not swallow the header, so it costs only its own line. */
static const HeadRecord *
next_line_or_record(Head *head, const HeadRecord *record)
{
	HeadRecord line = *record;

	/* Only the first and the last of very many remarks are looked at. */
	if (record->lines_through > MAX_TITLE_RECORDS && record->end < head->before_last_remarks.end)
		return head_next_record(head, record->sep, &head->before_last_remarks);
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

/* Under skipOnlyLabels, skipRows says how many lines may be titles. */
static bool
may_be_skipped(const Head *head, const HeadRecord *record)
{
	return head_settings(head)->skip_only_labels &&
		   head_line_of(head, record) <= head_settings(head)->skip_rows;
}

/* The first convincing record under one separator, no later than the rival. */
static Sighting
sight_names(Head *head, const ExpectedColumns *expected, Mark sep, const HeadRecord *rival)
{
	bool is_promised = head_settings(head)->header == CHOICE_TRUE;
	const HeadRecord *record = head_next_record(head, sep, NULL);
	Sighting in_remark = {0};
	Sighting partial = {0};
	int wide_records = 0;
	int records = 0;

	for (; record != NULL && records < MAX_TITLE_RECORDS;
		 record = next_line_or_record(head, record))
	{
		NameMatch match;
		bool has_names;

		if (rival != NULL && record->start > rival->start)
			break;

		match = expected_columns_match(expected, record->fields, record->count);
		has_names = record->oddity == CSV_OTHER_WIDTH && is_convincing(expected, match) &&
					(is_promised || wide_records == 0 || (match.is_complete && match.matched > 1));

		/* A remark that lists the names is the header only if no other follows. */
		if (head_is_remark(head, record))
		{
			if (has_names && match.matched >= in_remark.match.matched)
				in_remark = (Sighting){record, match};
			continue;
		}
		if (has_names && match.is_complete)
			return (Sighting){record, match};

		/* Some of the names may head an empty table, above the one that has them all. */
		if (partial.record != NULL && (header_title_could_be_row(record, partial.record) ||
									   looks_like_value(record->fields[0])))
			break;
		if (has_names && partial.record == NULL)
			partial = (Sighting){record, match};
		if (in_remark.record != NULL)
			break;
		if (may_be_skipped(head, record))
			continue;

		records++;
		if (!is_wide(expected, record))
			continue;

		/* A title starts with a word. */
		if ((!is_promised && looks_like_value(record->fields[0])) ||
			++wide_records >= (is_promised ? MAX_WIDE_TITLES : MAX_UNPROMISED_WIDE_TITLES))
			break;
	}
	return partial.record != NULL ? partial : in_remark;
}

static bool
is_better(const Sighting *one, const Sighting *other)
{
	if (one->record == NULL || other->record == NULL)
		return one->record != NULL;
	if (one->record->start != other->record->start)
		return one->record->start < other->record->start;
	if (one->match.matched != other->match.matched)
		return one->match.matched > other->match.matched;

	/* Under a comma, the tab before a lone name passes for padding. */
	return other->record->count == 1 && one->record->count > 1 && one->record->sep.text[0] == '\t';
}

/* A lone phrase is a title even where a spreadsheet has padded it with separators. */
static bool
is_lone_phrase(const HeadRecord *title, int width)
{
	return title->filled == 1 && width > 1 &&
		   !looks_like_value(title->fields[title->filled_width - 1]);
}

bool
header_title_could_be_row(const HeadRecord *title, const HeadRecord *header)
{
	return title->oddity == CSV_OTHER_WIDTH && title->count >= header->filled_width &&
		   title->filled_width <= header->count && !is_lone_phrase(title, header->filled_width);
}

/* As a row under the header, or as one of a file that has none.  LIKE_WORDS if it cannot be one. */
static Likeness
likeness_to_row(const ExpectedColumns *expected, const Sighting *sighting, const HeadRecord *title)
{
	bool has_width = title->count == expected->width ||
					 (sighting == NULL && title->count >= expected->min_width &&
					  (title->count <= expected->count || expected->has_positions));

	if (sighting != NULL && header_title_could_be_row(title, sighting->record))
		return expected_columns_likeness(expected, &sighting->match, title->fields, title->count);
	if (title->oddity != CSV_OTHER_WIDTH || !has_width || is_lone_phrase(title, expected->width))
		return LIKE_WORDS;
	return expected_columns_likeness(expected, NULL, title->fields, title->count);
}

/* Lines that start with # are remarks only if some of them cannot be rows. */
static bool
remarks_could_be_rows(Head *head, const ExpectedColumns *expected, const Sighting *sighting,
					  Mark sep)
{
	size_t end = Min(head->remarks.end, sighting != NULL ? sighting->record->start : SIZE_MAX);

	for (const HeadRecord *record = head_next_record(head, sep, NULL);
		 record != NULL && record->start < end; record = next_line_or_record(head, record))
	{
		if (likeness_to_row(expected, sighting, record) == LIKE_WORDS)
			return false;
	}
	return true;
}

/* Sorting a file, or joining two, leaves rows above a header.  They must not be lost as titles. */
static void
refuse_rows_as_titles(Head *head, const ExpectedColumns *expected, const Sighting *sighting)
{
	const HeadRecord *header = sighting->record;
	bool checks_remarks = remarks_could_be_rows(head, expected, sighting, header->sep);
	int allowed = head_settings(head)->header == CHOICE_TRUE
					  ? Min(sighting->match.matched, MAX_PROMISED_TEXT_TITLES)
					  : 0;

	for (const HeadRecord *title =
			 head_next_record(head, header->sep, checks_remarks ? NULL : &head->remarks);
		 title != NULL && title->start < header->start; title = next_line_or_record(head, title))
	{
		Likeness likeness = likeness_to_row(expected, sighting, title);
		bool is_led_by_value = title->filled > 1 && looks_like_value(title->fields[0]);

		if (likeness == LIKE_WORDS || (may_be_skipped(head, title) && !is_led_by_value))
			continue;
		if (likeness == LIKE_DATA || is_led_by_value || allowed-- == 0)
			raise_unclear_titles(
				head, header,
				psprintf("This line spells the column names, but line %lld could be a row.",
						 (long long) head_line_of(head, title)),
				", or set header 'false' if all lines are data");
	}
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
			best.match.matched == expected->named_count &&
			best.record->count >= expected->min_width)
			break;
	}

	if (best.record != NULL && best.record->start > 0)
		refuse_rows_as_titles(head, expected, &best);
	return best.record;
}

static char *
partial_header_hint(Head *head, const HeadRecord *record, NameMatch match)
{
	const Excerpt *excerpt = excerpt_read(head, record->sep, FEW_LINES);

	if (match.matched > 1 ||
		table_start_find(excerpt, head_settings(head), false).role == ROLE_NAMES)
		return option_hint(head_settings(head), "header", "true",
						   "if the record is a header, or 'false' if it is data");
	return option_hint(head_settings(head), "header", "false",
					   "if the record is data, or 'true' if it is a header");
}

/* Without a header option, a record that spells a few of the names is neither header nor data. */
static void
refuse_partial_header(Head *head, const ExpectedColumns *expected, const HeadRecord *record)
{
	NameMatch match = expected_columns_match(expected, record->fields, record->count);
	const Settings *settings = head_settings(head);

	if (match.matched == 0 || match.is_complete)
		return;
	for (int i = 0; i < expected->count; i++)
	{
		const ExpectedColumn *entry = &expected->entries[i];

		if (match.fields[i] != FIELD_MISSING || entry->optional || entry->from_folder ||
			entry->position > 0)
			continue;
		raise_file_fault(head->window->file, head_line_of(head, record),
						 ERRCODE_BAD_COPY_FILE_FORMAT, "unclear whether there is a header",
						 psprintf("The first record spells %d of the column names, but not \"%s\".",
								  match.matched, entry->column_name),
						 with_spark_advice(settings, partial_header_hint(head, record, match)));
	}
}

/* Where no names are known, or the file has others. */
static HeaderChoice
find_by_fit(Head *head, const ExpectedColumns *expected, Mark sep)
{
	const Excerpt *excerpt = excerpt_read(head, sep, EXCERPT_MAX_LINES);
	const HeadRecord *header;
	TableStart start;

	if (excerpt->count == excerpt->remarks)
		return (HeaderChoice){NULL};
	start = table_start_find(excerpt, head_settings(head), true);

	/* A table has its own width, and its own ways to say that records lack it. */
	if (expected != NULL && (start.doubt == DOUBT_HEADER_WIDTH ||
							 (start.doubt == DOUBT_TITLES && expected->width == 1)))
		start = (TableStart){start.doubt == DOUBT_TITLES ? excerpt->remarks : start.first};
	table_start_check(head, excerpt, start);
	header = excerpt->lines[start.first].record;
	if (expected != NULL && header->start > 0)
	{
		Sighting sighting = {header, {.fields = palloc(expected->count * sizeof(int))}};

		for (int i = 0; i < expected->count; i++)
			sighting.match.fields[i] = i;
		refuse_rows_as_titles(head, expected, &sighting);
	}

	/*
	 * The table that is inferred from this header will know it by its names in any other file, and
	 * one that takes its columns by position allows no other header.
	 */
	return (HeaderChoice){header, true,
						  header->filled > 1 && (expected == NULL || !expected->has_positions)};
}

/* The first record of a file without a header. */
static const HeadRecord *
find_first_row(Head *head, const ExpectedColumns *expected, Mark sep)
{
	const HeadRecord *first;

	if (expected != NULL && head->remarks.end > 0 &&
		remarks_could_be_rows(head, expected, NULL, sep))
		head->remarks = head->before_last_remarks = (HeadRecord){0};
	first = head_next_record(head, sep, &head->remarks);

	/* Without a table, a first row that is damaged must not set the width. */
	if (expected == NULL && first != NULL)
	{
		const Excerpt *excerpt = excerpt_read(head, sep, FEW_LINES);

		for (int i = excerpt->remarks; i < excerpt->count; i++)
		{
			if (excerpt->lines[i].record->count == excerpt->width)
				return excerpt->lines[i].record;
		}
	}
	return first;
}

/* A few rows do not show that spaces separate them, but a line of nothing but the names does. */
static Mark
spaces_between_names(Head *head, const ExpectedColumns *expected)
{
	for (size_t len = 1; len <= 2 && head_contains(head, (Mark){" ", 1}); len++)
	{
		Mark sep = {len == 1 ? " " : "  ", len};
		Sighting sighting = sight_names(head, expected, sep, NULL);

		if (sighting.record != NULL && sighting.record->count > 1 &&
			sighting.match.matched == sighting.record->count)
			return sep;
	}
	return (Mark){0};
}

static HeaderChoice
recognize(Head *head, const ExpectedColumns *expected)
{
	const Settings *settings = head_settings(head);
	bool seeks_names =
		expected != NULL && expected->named_count > 0 && settings->header != CHOICE_FALSE;
	Mark sep = head->shape.dialect.sep;
	const HeadRecord *record;
	bool is_header;

	head_find_remarks(head);
	spaces_settle_runs(head, expected);
	record = seeks_names ? find_by_names(head, expected, sep) : NULL;
	if (record == NULL && sep.len == 0)
	{
		if (seeks_names && settings->header == CHOICE_TRUE)
			sep = spaces_between_names(head, expected);
		if (sep.len == 0)
			sep = separator_recognize(head, expected);
		if (seeks_names && sep.text[0] == ' ')
			record = find_by_names(head, expected, sep);
	}

	is_header = record != NULL;
	if (!is_header && seeks_names && settings->skip_only_labels && settings->skip_rows > 0 &&
		head_next_record(head, sep, NULL) != NULL)
		raise_file_fault(head->window->file, 0, ERRCODE_BAD_COPY_FILE_FORMAT, "missing header",
						 "No line spells the column names.",
						 "Narrow the path if the file is not meant to be read.");
	if (!is_header && settings->header == CHOICE_TRUE)
		return find_by_fit(head, expected, sep);
	if (!is_header)
		record = find_first_row(head, expected, sep);
	if (record != NULL && seeks_names && settings->header == CHOICE_UNSET)
		refuse_partial_header(head, expected, record);
	return (HeaderChoice){record, is_header, is_header};
}

static bool
has_broken_quoting(const Head *head, const HeadRecord *record)
{
	return head_settings(head)->dialect.stray_quotes == STRAY_IS_MALFORMED &&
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
				head_settings(head),
				option_hint(head_settings(head), "quote", "",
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
	const Settings *settings = head_settings(head);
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
