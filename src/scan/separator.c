/*
 * separator.c
 *		Judges the separator of a file where no header settles it.
 *
 * libcsv parses the head under each candidate.  The one under which most records have the same
 * width wins, and with a table, that must be a width that the table can take.
 */
#include "postgres.h"

#include "csv/recognize.h"
#include "scan/messages.h"
#include "scan/separator.h"

/* Separators that we do not recognise, but can suggest. */
#define UNUSUAL_SEPARATORS "^~\x01\x1f:#! "

typedef struct Candidate
{
	Mark sep;
	const HeadRecord *first;
	double score;
} Candidate;

static char *
separator_hint(const Settings *settings, char sep, const char *purpose)
{
	return with_spark_advice(
		settings, option_hint(settings, "sep", sep == '\t' ? "\\t" : psprintf("%c", sep), purpose));
}

static bool
takes_width(const Roster *roster, int width)
{
	if (roster == NULL || roster->width == 0)
		return width > 1;
	if (roster->has_positions)
		return width >= Max(roster->min_width, 2);
	return (width >= roster->min_width && width <= roster->width) || width == roster->count;
}

static bool
takes_record(const Roster *roster, const HeadRecord *record)
{
	return record != NULL && record->oddity == CSV_OTHER_WIDTH && record->count > 1 &&
		   (takes_width(roster, record->count) ||
			(roster != NULL && record->filled_width <= roster->width &&
			 record->count > roster->width));
}

/* From 0 to 1 for the share of records that agree; 1 more if the table can take their width. */
static double
score(Head *head, const Roster *roster, const Candidate *candidate)
{
	CsvInput view = head_view(head);
	CsvSeparatorFit fit = csv_judge_separator(&head->shape.dialect, candidate->sep.text[0],
											  view.text, view.len, view.ends_file);
	double share;

	/* A first record that is longer than the head is all that there is to go by. */
	if (fit.records == 0)
		return takes_record(roster, candidate->first) ? 1 : 0;
	if (fit.width < 2)
		return 0;

	share = (double) Max(fit.records_of_width - fit.broken_records, 0) / fit.records;
	if (takes_width(roster, fit.width))
		return 1 + share;
	return share / 2;
}

static bool
reads_as_data(const Roster *roster, const Candidate *candidate)
{
	return roster != NULL && candidate->first != NULL &&
		   roster_reads_as_data(roster, candidate->first->fields, candidate->first->count);
}

static const char *
separator_name(Mark sep)
{
	return sep.text[0] == '\t' ? "a tab" : psprintf("\"%c\"", sep.text[0]);
}

/* Of two that fit equally, the one under which the first record has the table's types. */
static const Candidate *
break_tie(const Head *head, const Roster *roster, const Candidate *one, const Candidate *other)
{
	bool one_reads = reads_as_data(roster, one);

	if (one_reads == reads_as_data(roster, other))
		raise_file_fault(head->window->file, 0, ERRCODE_BAD_COPY_FILE_FORMAT, "ambiguous separator",
						 psprintf("Both %s and %s cut the records into equal numbers of fields.",
								  separator_name(one->sep), separator_name(other->sep)),
						 separator_hint(head->window->source->settings, other->sep.text[0],
										"or name the other separator"));
	return one_reads ? one : other;
}

/* A file in which no usual separator occurs, while another would give the table's width. */
static void
refuse_unusual_separator(const Head *head, const Roster *roster, const HeadRecord *first)
{
	if (roster == NULL || roster->min_width < 2 || first == NULL || first->count > 1)
		return;

	for (const char *sep = UNUSUAL_SEPARATORS; *sep != '\0'; sep++)
	{
		int width = 1;

		for (size_t i = 0; i < first->text.len; i++)
			width += first->text.text[i] == *sep;
		if (takes_width(roster, width))
			raise_file_fault(head->window->file, head->window->line + first->lines_before,
							 ERRCODE_BAD_COPY_FILE_FORMAT, "unrecognized separator",
							 "No comma, semicolon, tab or pipe separates the fields.",
							 separator_hint(head->window->source->settings, *sep,
											"if that is the file's separator"));
	}
}

Mark
separator_judge(Head *head, const Roster *roster)
{
	Candidate candidates[CSV_SEPARATOR_COUNT];
	const Candidate *best = NULL;
	const Candidate *taken = NULL;
	int taken_count = 0;
	int count = 0;

	/* The one column of a file without a header may hold any character but a comma. */
	if (roster != NULL && roster->count == 1 && !roster->has_positions &&
		head->window->source->settings->header != CHOICE_TRUE)
		return csv_separators[0];

	for (int i = 0; i < CSV_SEPARATOR_COUNT; i++)
	{
		Candidate *candidate = &candidates[count];

		if (!head_contains(head, csv_separators[i]))
			continue;
		count++;
		candidate->sep = csv_separators[i];
		candidate->first = head_next_record(head, candidate->sep, NULL);
		if (takes_record(roster, candidate->first))
		{
			taken = candidate;
			taken_count++;
		}
	}

	/* With thousands of small files, it pays not to parse a head that leaves no doubt. */
	if (taken_count == 1 && (count == 1 || (roster != NULL && !roster->has_positions)))
		return taken->sep;

	for (int i = 0; i < count; i++)
	{
		candidates[i].score = score(head, roster, &candidates[i]);
		if (candidates[i].score > 0 && (best == NULL || candidates[i].score > best->score))
			best = &candidates[i];
	}
	for (int i = 0; best != NULL && best->score >= 1 && i < count; i++)
	{
		if (&candidates[i] > best && candidates[i].score == best->score)
			best = break_tie(head, roster, best, &candidates[i]);
	}

	if (best != NULL || taken_count == 1)
		return best ? best->sep : taken->sep;
	refuse_unusual_separator(head, roster, head_next_record(head, csv_separators[0], NULL));
	return csv_separators[0];
}
