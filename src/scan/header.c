/*
 * header.c
 *		Finds a file's separator and its header.
 *
 * The surest sign is a record that spells the table's column names, which settles both at once, and
 * makes the lines above it titles.  Failing that, the separator is judged from the records' widths,
 * and the header from their look.  Lines are only ever left out as titles on evidence.
 */
#include "postgres.h"

#include "csv/recognize.h"
#include "scan/header.h"
#include "scan/messages.h"
#include "scan/separator.h"

/* How many records are looked at for a header by its names, and by its look. */
#define MAX_TITLE_RECORDS 1000
#define SAMPLE_RECORDS 50

/* A record that spells some of the table's names. */
typedef struct Sighting
{
	const HeadRecord *record;
	RosterMatch match;
	bool titles_are_data; /* every record above it reads as a row of the table */
} Sighting;

static const Settings *
settings_of(const Head *head)
{
	return head->window->source->settings;
}

static int64
line_of(const Head *head, const HeadRecord *record)
{
	return head->window->line + record->lines_before;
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
is_convincing(const Roster *roster, RosterMatch match)
{
	return match.is_complete || (match.matched >= 2 && match.matched * 2 > roster->named_count);
}

/* The first convincing record under one separator, no later than the rival. */
static Sighting
sight_names(Head *head, const Roster *roster, Mark sep, const HeadRecord *rival)
{
	bool is_promised = settings_of(head)->header == CHOICE_TRUE;
	const HeadRecord *record = head_next_record(head, sep, NULL);
	Sighting sighting = {0};
	bool titles_are_data = true;
	int wide_records = 0;

	for (int i = 0; record != NULL && i < MAX_TITLE_RECORDS; i++)
	{
		if (rival != NULL && record->start > rival->start)
			break;

		sighting.match = roster_match(roster, record->fields, record->count);
		if (record->oddity == CSV_OTHER_WIDTH && is_convincing(roster, sighting.match))
		{
			sighting.record = record;
			sighting.titles_are_data = i > 0 && titles_are_data && !record->follows_gap;
			break;
		}

		/* Where no header is promised, a record that could be a row is one. */
		wide_records +=
			record->count >= roster->min_width && record->filled >= Min(roster->min_width, 2);
		if (wide_records >= (is_promised ? SAMPLE_RECORDS : 1))
			break;

		titles_are_data = titles_are_data && record->count == roster->width &&
						  roster_reads_as_data(roster, record->fields, record->count);
		record = next_line_or_record(head, record);
	}
	return sighting;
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

static void
raise_unclear_titles(const Head *head, const HeadRecord *header, const char *detail,
					 const char *other_way)
{
	int64 line = line_of(head, header);
	char *hint = option_hint(settings_of(head), "skipRows", psprintf("%lld", (long long) line - 1),
							 psprintf("if the lines above this one are titles%s", other_way));

	raise_file_fault(head->window->file, line, ERRCODE_BAD_COPY_FILE_FORMAT,
					 "unclear place of the header", detail,
					 with_spark_advice(settings_of(head), hint));
}

static const HeadRecord *
find_by_names(Head *head, const Roster *roster, Mark known_sep)
{
	Sighting best = {0};

	for (int i = 0; i < (known_sep.len > 0 ? 1 : CSV_SEPARATOR_COUNT); i++)
	{
		Mark sep = known_sep.len > 0 ? known_sep : csv_separators[i];
		Sighting sighting;

		if (i > 0 && !head_contains(head, sep))
			continue;
		sighting = sight_names(head, roster, sep, best.record);
		if (is_better(&sighting, &best))
			best = sighting;
		if (best.record != NULL && best.record->start == 0 &&
			best.match.matched == roster->named_count)
			break;
	}

	if (best.titles_are_data)
		raise_unclear_titles(head, best.record,
							 "This line spells the column names, but those above it read as data.",
							 "");
	return best.record;
}

/* Digits first and last, as numbers, dates and times have. */
static bool
looks_typed(const char *field)
{
	size_t end;

	field += strspn(field, " +-.");
	if (!isdigit((unsigned char) field[0]))
		return false;
	for (end = strlen(field); field[end - 1] == ' ' || field[end - 1] == 'Z';)
		end--;
	return isdigit((unsigned char) field[end - 1]);
}

static bool
is_words(const HeadRecord *record)
{
	for (int i = 0; i < record->count; i++)
	{
		if (looks_typed(record->fields[i]))
			return false;
	}
	return record->filled > 0;
}

/* Is sample[at] a row of words, with a column of numbers or dates below one of them? */
static bool
is_words_above_values(const HeadRecord **sample, int count, int at)
{
	for (int field = 0; is_words(sample[at]) && field < sample[at]->count; field++)
	{
		int balance = 0;

		for (int i = at + 1; i < count; i++)
		{
			if (field < sample[i]->count && sample[i]->fields[field][0] != '\0')
				balance += looks_typed(sample[i]->fields[field]) ? 1 : -1;
		}
		if (balance > 0 && sample[at]->fields[field][0] != '\0')
			return true;
	}
	return false;
}

/* The commonest number of fields; the earliest on a tie. */
static int
common_width(const HeadRecord **sample, int count)
{
	int best_width = 0;
	int best_votes = 0;

	for (int i = 0; i < count; i++)
	{
		int votes = 0;

		for (int other = i; other < count; other++)
			votes += sample[other]->count == sample[i]->count && sample[other]->filled > 1;
		if (votes > best_votes)
		{
			best_width = sample[i]->count;
			best_votes = votes;
		}
	}
	return best_width;
}

/* The first record that is neither a lone phrase nor narrower than most; else the very first. */
static int
first_full_record(const HeadRecord **sample, int count)
{
	int width = common_width(sample, count);
	int wide_records = 0;

	for (int i = 0; i < count; i++)
		wide_records += sample[i]->count == width;

	for (int i = 0; i < count; i++)
	{
		bool is_phrase = sample[i]->filled_width == 1;
		bool is_narrow = sample[i]->count < width && i + 1 < count &&
						 sample[i]->count < sample[i + 1]->filled_width;

		if (!is_phrase && !is_narrow && sample[i]->count > 1)
			return wide_records * 2 > count - i ? i : 0;
	}
	return 0;
}

/* Where no names are known to look for. */
static HeaderChoice
find_by_look(Head *head, const Roster *roster, const HeadRecord *first)
{
	bool is_promised = settings_of(head)->header == CHOICE_TRUE;
	const HeadRecord *sample[SAMPLE_RECORDS] = {first};
	int count = 1;
	int full;

	while (count < SAMPLE_RECORDS &&
		   (sample[count] = head_next_record(head, first->sep, sample[count - 1])) != NULL)
		count++;

	full = first_full_record(sample, count);
	if (is_words_above_values(sample, count, full))
		return (HeaderChoice){sample[full], true};
	if (full == 0 || (roster != NULL && roster->width == first->count && first->filled > 1))
		return (HeaderChoice){first, is_promised};

	/* Words above words: a gap, or a phrase above a wide table, must speak for titles. */
	if (is_promised && is_words(sample[full]) &&
		(sample[full]->follows_gap ||
		 (sample[full]->filled > 2 && first->filled == 1 && strchr(first->fields[0], ' '))))
		return (HeaderChoice){sample[full], true};
	if (first->count > 1)
		return (HeaderChoice){first, is_promised};

	raise_unclear_titles(
		head, sample[full],
		psprintf("The first line has one field, while this one has %d.", sample[full]->count),
		", or set sep to a character that does not occur if the file has one column");
	pg_unreachable();
}

/* Without a header option, a record that spells a few of the names is neither header nor data. */
static void
refuse_partial_header(const Head *head, const Roster *roster, const HeadRecord *record)
{
	RosterMatch match = roster_match(roster, record->fields, record->count);
	const Settings *settings = settings_of(head);

	if (match.matched == 0 || match.is_complete)
		return;
	for (int i = 0; i < roster->count; i++)
	{
		const RosterEntry *entry = &roster->entries[i];

		if (match.fields[i] != FIELD_MISSING || entry->optional || entry->from_folder ||
			entry->position > 0)
			continue;
		raise_file_fault(
			head->window->file, line_of(head, record), ERRCODE_BAD_COPY_FILE_FORMAT,
			"unclear whether there is a header",
			psprintf("The first record spells %d of the column names, but not \"%s\".",
					 match.matched, roster->table->columns[entry->column].name),
			with_spark_advice(settings,
							  option_hint(settings, "header", "false",
										  "if the record is data, or 'true' if it is a header")));
	}
}

static HeaderChoice
recognize(Head *head, const Roster *roster)
{
	Choice header = settings_of(head)->header;
	bool has_names = roster != NULL && roster->named_count > 0;
	Mark sep = head->shape.dialect.sep;
	const HeadRecord *record = NULL;
	HeaderChoice choice;

	if (has_names && header != CHOICE_FALSE)
		record = find_by_names(head, roster, sep);
	if (record != NULL)
	{
		if (header == CHOICE_UNSET)
			refuse_partial_header(head, roster, record);
		return (HeaderChoice){record, true, true};
	}

	record = head_next_record(head, sep.len > 0 ? sep : separator_judge(head, roster), NULL);
	if (record == NULL || header == CHOICE_FALSE)
		return (HeaderChoice){record, false};
	if (has_names && header == CHOICE_UNSET)
	{
		refuse_partial_header(head, roster, record);
		return (HeaderChoice){record, false};
	}
	if (roster != NULL && header == CHOICE_UNSET)
		return (HeaderChoice){record, false};
	choice = find_by_look(head, roster, record);

	/* The table that is inferred from this header will know it by its names in any other file. */
	choice.is_certain = roster == NULL && choice.is_header && choice.record->filled > 1;
	return choice;
}

HeaderChoice
header_find(Head *head, const Roster *roster)
{
	const Settings *settings = settings_of(head);
	HeaderChoice choice;

	if (settings->recognize_layout)
		return recognize(head, roster);

	choice.record = head_next_record(head, head->shape.dialect.sep, NULL);
	choice.is_header = choice.is_certain = choice.record != NULL && settings->header == CHOICE_TRUE;
	return choice;
}
