/*
 * separator.c
 *		Recognises the separator of a file where no header settles it, and names the unusual ones.
 *
 * libcsv parses the head under each candidate.  The one under which most records have the same
 * width wins, and with a table, that must be a width that the table can take.
 */
#include "postgres.h"

#include "csv/recognize.h"
#include "layout/messages.h"
#include "layout/separator.h"
#include "layout/spaces.h"
#include "layout/table_start.h"

/* Separators that we do not recognise, but can suggest.  The rare ones are in no ordinary name. */
#define RARE_SEPARATORS "^~\x1f"
#define UNUSUAL_SEPARATORS RARE_SEPARATORS ":#!"
#define ALL_SEPARATORS ",;\t|\x01" UNUSUAL_SEPARATORS

/* The table can take the width, and most records have it. */
#define CONVINCING_SCORE 1.5
#define FULL_SCORE 2

typedef struct Candidate
{
	Mark sep;
	const HeadRecord *first;
	double score;
} Candidate;

static char *
separator_hint(const Settings *settings, char sep, const char *purpose)
{
	if (sep == '\t')
		return option_hint(settings, "sep", "\\t", purpose);
	return option_hint(settings, "sep", psprintf(sep < ' ' ? "\\u%04x" : "%c", sep), purpose);
}

static void
raise_dialect_fault(const Head *head, const HeadRecord *record, const char *problem,
					const char *detail, const char *hint)
{
	raise_file_fault(head->window->file, record ? head->window->line + record->lines_before : 0,
					 ERRCODE_BAD_COPY_FILE_FORMAT, problem, detail,
					 with_spark_advice(head_settings(head), hint));
}

static int
width_under(Mark record, char sep)
{
	int width = 1;

	for (size_t i = 0; i < record.len; i++)
		width += record.text[i] == sep;
	return width;
}

char *
separator_suggest(const Settings *settings, Mark record, int width)
{
	for (const char *sep = ALL_SEPARATORS; *sep != '\0'; sep++)
	{
		if (width_under(record, *sep) == width)
			return separator_hint(settings, *sep, "if that is the file's separator");
	}
	return NULL;
}

static bool
takes_record(const ExpectedColumns *expected, const HeadRecord *record)
{
	return record != NULL && record->oddity == CSV_OTHER_WIDTH && record->count > 1 &&
		   (expected_width_allowed(expected, record->count) ||
			(expected != NULL && record->filled_width <= expected->width &&
			 record->count > expected->width));
}

/* From 0 to 1 for the share of records that agree; 1 more if the table can take their width. */
static double
score(Head *head, const ExpectedColumns *expected, const Candidate *candidate)
{
	CsvInput view = head_view(head);
	CsvSeparatorFit fit = csv_separator_fit(&head->shape.dialect, candidate->sep.text[0],
											view.text + head->remarks.end,
											view.len - head->remarks.end, view.ends_file);
	double share;

	/* A first record that is longer than the head is all that there is to go by. */
	if (fit.records == 0)
		return takes_record(expected, candidate->first) ? 1 : 0;
	if (fit.width < 2)
		return 0;

	share = (double) Max(fit.records_of_width - fit.broken_records, 0) / fit.records;
	if (expected_width_allowed(expected, fit.width))
		return 1 + share;
	return share / 2;
}

/* A spreadsheet that does not know a file's separator adds its own at the end of each line. */
static bool
only_ends_lines(Head *head, const Candidate *candidate)
{
	return candidate->first != NULL && candidate->first->count > 1 &&
		   candidate->first->filled_width == 1 &&
		   excerpt_read(head, candidate->sep, FEW_LINES)->filled_width == 1;
}

static bool
reads_as_data(const ExpectedColumns *expected, const Candidate *candidate)
{
	return expected != NULL && candidate->first != NULL &&
		   expected_columns_likeness(expected, NULL, candidate->first->fields,
									 candidate->first->count) == LIKE_DATA;
}

static const char *
separator_name(Mark sep)
{
	if (sep.text[0] < ' ')
		return sep.text[0] == '\t' ? "a tab" : "the byte 0x01";
	return psprintf("\"%c\"", sep.text[0]);
}

/* The share of the body's columns that hold numbers or dates; 0 if no two lines agree. */
static double
share_of_values(Head *head, Mark sep)
{
	const Excerpt *excerpt = excerpt_read(head, sep, EXCERPT_MAX_LINES);
	const Body *body = excerpt_body(excerpt, 0, excerpt->count);

	if (body->count < 2 || body->width < 2)
		return 0;
	return (double) body_value_columns(body) / body->width;
}

/* Of two that fit equally, the one that gives the table's types, or without a table more values. */
static const Candidate *
break_tie(Head *head, const ExpectedColumns *expected, const Candidate *one, const Candidate *other)
{
	bool one_reads = reads_as_data(expected, one);
	double lead =
		expected == NULL ? share_of_values(head, one->sep) - share_of_values(head, other->sep) : 0;

	/* No text has 0x01 in it, and a comma is in text and in numbers more often than the others. */
	if (other->sep.text[0] == '\x01' || lead < 0 ||
		(lead == 0 && expected == NULL && one->sep.text[0] == ',' &&
		 share_of_values(head, other->sep) > 0))
		return other;
	if (lead > 0 && one->sep.text[0] != ',')
		return one;
	if (one_reads == reads_as_data(expected, other))
		raise_dialect_fault(
			head, NULL, "ambiguous separator",
			psprintf("Both %s and %s cut the records into equal numbers of fields.",
					 separator_name(one->sep), separator_name(other->sep)),
			separator_hint(head_settings(head), other->sep.text[0], "or name the other separator"));
	return one_reads ? one : other;
}

/*
 * A file that no usual separator cuts, while another would give the table's width.  Without a
 * table, a rare one must give the first two records the same width.
 */
static void
refuse_unusual_separator(Head *head, const ExpectedColumns *expected)
{
	const HeadRecord *first = head_next_record(head, csv_separators[0], &head->remarks);

	if (first == NULL || first->count > 1 || (expected != NULL && expected->min_width < 2))
		return;

	for (const char *sep = expected ? UNUSUAL_SEPARATORS : RARE_SEPARATORS; *sep != '\0'; sep++)
	{
		int width = width_under(first->text, *sep);
		const HeadRecord *second;

		if (!expected_width_allowed(expected, width))
			continue;
		second = expected == NULL ? head_next_record(head, first->sep, first) : NULL;
		if (second == NULL || width_under(second->text, *sep) == width)
			raise_dialect_fault(
				head, first, "unrecognized separator",
				"None of the usual separators cuts the records.",
				separator_hint(head_settings(head), *sep, "if that is the file's separator"));
	}
}

/* Is this byte on both sides of every separator of the header? */
static bool
flanks_separators(const HeadRecord *header, char flank)
{
	for (int i = 1; i < header->filled_width; i++)
	{
		const char *before = header->fields[i - 1];

		if (header->fields[i][0] != flank || before[0] == '\0' ||
			before[strlen(before) - 1] != flank)
			return false;
	}
	return true;
}

/* Some programs quote only the names, and then nothing is lost. */
static bool
next_record_has(Head *head, const HeadRecord *header, char quote)
{
	const HeadRecord *next = head_next_record(head, header->sep, header);

	return next != NULL && memchr(next->text.text, quote, next->text.len) != NULL;
}

bool
separator_precedes_spaced_quote(const Dialect *dialect, Mark record)
{
	const char *end = record.text + record.len;

	for (const char *at = record.text; dialect->quote.len > 0 && !dialect->trim_leading &&
									   (at = memchr(at, dialect->quote.text[0], end - at)) != NULL;
		 at++)
	{
		if (at - record.text > 1 && at[-1] == ' ' &&
			at[-2] == dialect->sep.text[dialect->sep.len - 1])
			return true;
	}
	return false;
}

/* Names match whatever their punctuation, but text values would quietly keep it. */
void
separator_check_spaced_quotes(Head *head, const HeadRecord *header, const Dialect *dialect)
{
	const Settings *settings = head_settings(head);

	if (!dialect->sep_runs && separator_precedes_spaced_quote(dialect, header->text) &&
		!settings_has_option(settings, "quote") &&
		!settings_has_option(settings, "ignoreLeadingWhiteSpace") &&
		next_record_has(head, header, '"') &&
		separator_precedes_spaced_quote(dialect, head_next_record(head, header->sep, header)->text))
		raise_dialect_fault(head, header, "space before a quote",
							"The header has a space between a separator and a quoted name.",
							option_hint(settings, "ignoreLeadingWhiteSpace", "true",
										"if a quote after a space opens a quoted field"));
}

void
separator_check_header(Head *head, const HeadRecord *header)
{
	const Settings *settings = head_settings(head);
	const char *second = header->filled_width > 1 ? header->fields[1] : "";

	if (second[0] == '\0' || !strchr("'`~^*#", second[0]) || !flanks_separators(header, second[0]))
		return;
	if (header->fields[0][0] == second[0] && !settings_has_option(settings, "quote") &&
		next_record_has(head, header, second[0]))
		raise_dialect_fault(
			head, header, "unrecognized quote",
			psprintf("The fields of this line are enclosed in %c.", second[0]),
			option_hint(settings, "quote", pnstrdup(second, 1), "if that is the file's quote"));
	if (header->fields[0][0] != second[0] && !settings_has_option(settings, "sep"))
		raise_dialect_fault(
			head, header, "unrecognized separator",
			psprintf("The header has %c on both sides of each separator.", second[0]),
			option_hint(settings, "sep",
						psprintf("%c%c%c", second[0], header->sep.text[0], second[0]),
						"if that is the file's separator"));
}

/* With thousands of small files, it pays not to parse a head whose first records leave no doubt. */
static bool
leaves_no_doubt(Head *head, const ExpectedColumns *expected, const Candidate *taken)
{
	return expected != NULL && !expected->has_positions &&
		   takes_record(expected, head_next_record(head, taken->sep, taken->first));
}

static bool
shows_names_above_values(Head *head, Mark sep)
{
	const Excerpt *excerpt = excerpt_read(head, sep, FEW_LINES);
	TableStart start;

	if (excerpt->count == excerpt->remarks || excerpt->width < 2)
		return false;
	start = table_start_find(excerpt, head_settings(head), false);
	return start.role == ROLE_NAMES && start.doubt != DOUBT_HEADER_WIDTH &&
		   body_value_columns(excerpt_body(excerpt, start.first + 1, excerpt->count)) > 0;
}

/*
 * Where no separator cuts most lines alike, the table may be short and its titles long, or its
 * columns may be set apart by spaces.  Empty if neither is so.
 */
static Mark
recognize_by_values(Head *head, const ExpectedColumns *expected, const Candidate *candidates,
					int count, const Candidate *best)
{
	double most = best != NULL ? share_of_values(head, best->sep) : 0;
	Mark found = {0};

	if (best != NULL && most > 0)
		return best->sep;
	for (int i = 0; i < count; i++)
	{
		double share = share_of_values(head, candidates[i].sep);

		share += share > 0 && shows_names_above_values(head, candidates[i].sep);
		if (share > most || (share == most && share > 0))
		{
			most = share;
			found = candidates[i].sep;
		}
	}
	return found.len > 0 ? found : spaces_recognize(head, expected, best == NULL);
}

/* A decimal comma cuts the rows evenly, and their titles too, but it does not cut the header. */
static const Candidate *
prefer_header(Head *head, const Candidate *candidates, int count, const Candidate *best)
{
	if (count == 1 || best->score >= FULL_SCORE || shows_names_above_values(head, best->sep))
		return best;
	for (int i = 0; i < count; i++)
	{
		if (&candidates[i] != best && shows_names_above_values(head, candidates[i].sep))
			return &candidates[i];
	}
	return best;
}

Mark
separator_recognize(Head *head, const ExpectedColumns *expected)
{
	Candidate candidates[CSV_SEPARATOR_COUNT];
	const Candidate *best = NULL;
	const Candidate *taken = NULL;
	int taken_count = 0;
	int count = 0;

	/* The one column of a file without a header may hold any character but a comma. */
	if (expected != NULL && expected->count == 1 && !expected->has_positions &&
		head_settings(head)->header != CHOICE_TRUE)
		return csv_separators[0];

	for (int i = 0; i < CSV_SEPARATOR_COUNT; i++)
	{
		Candidate *candidate = &candidates[count];

		if (!head_contains(head, csv_separators[i]))
			continue;
		count++;
		candidate->sep = csv_separators[i];
		candidate->first = head_next_record(head, candidate->sep, &head->remarks);
		if (takes_record(expected, candidate->first))
		{
			taken = candidate;
			taken_count++;
		}
	}

	if (taken_count == 1 && (expected != NULL ? count == 1 || leaves_no_doubt(head, expected, taken)
											  : count == 1 && !head_contains(head, (Mark){" ", 1})))
		return taken->sep;

	for (int i = 0; i < count; i++)
	{
		if (count > 1 && only_ends_lines(head, &candidates[i]))
			candidates[i].score = 0;
		else
			candidates[i].score = score(head, expected, &candidates[i]);
		if (candidates[i].score > 0 && (best == NULL || candidates[i].score > best->score))
			best = &candidates[i];
	}
	for (int i = 0; best != NULL && best->score >= 1 && i < count; i++)
	{
		if (&candidates[i] > best && candidates[i].score == best->score)
			best = break_tie(head, expected, best, &candidates[i]);
	}
	if (best != NULL && expected == NULL)
		best = prefer_header(head, candidates, count, best);

	if (best == NULL || best->score < CONVINCING_SCORE)
	{
		Mark other = recognize_by_values(head, expected, candidates, count, best);

		if (other.len > 0)
			return other;
	}
	if (best != NULL || taken_count == 1)
		return best ? best->sep : taken->sep;
	refuse_unusual_separator(head, expected);
	return csv_separators[0];
}
