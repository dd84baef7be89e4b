/*
 * file_layouts.c
 *		The options that say where the table is, from a survey of the files.
 *
 * A stored option must never cost a later file a row.  So the footer is a pattern, and the counts
 * of lines to skip come with skipOnlyLabels.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"

#include "infer/file_layouts.h"
#include "layout/footer.h"
#include "layout/messages.h"
#include "stream/member_file.h"

/* Of more files, so many are surveyed, evenly spread. */
#define MAX_SURVEYED_FILES 32

typedef struct FileSurvey
{
	const SourceFile *file;
	Survey survey;
} FileSurvey;

static const SourceFile *
surveyed_file(const void *order, int place)
{
	const ColumnSearch *search = order;
	int last = Min(search->file_count, MAX_SURVEYED_FILES) - 1;

	return search->files[last > 0 ? (int64) place * (search->file_count - 1) / last : 0];
}

/* Of the files that are not empty. */
static List *
survey_files(ColumnSearch *search, Choice header)
{
	int count = Min(search->file_count, MAX_SURVEYED_FILES);
	List *surveys = NIL;

	column_search_start(search, header);
	for (int i = 0; i < count; i++)
	{
		FileSurvey *entry = palloc(sizeof(FileSurvey));

		CHECK_FOR_INTERRUPTS();
		source_files_prefetch(&search->source, surveyed_file, search, i + 1, count,
							  &search->prefetched);
		entry->file = surveyed_file(search, i);
		entry->survey = records_survey(search->scan, entry->file, i == 0);
		if (entry->survey.first_line > 0)
			surveys = lappend(surveys, entry);
	}
	return surveys;
}

static const FileSurvey *
first_with_role(List *surveys, LineRole role)
{
	ListCell *cell;

	foreach (cell, surveys)
	{
		if (((FileSurvey *) lfirst(cell))->survey.role == role)
			return lfirst(cell);
	}
	return NULL;
}

/* A header that shows in one file is there in all, and so is the lack of one. */
static List *
settle_header(ColumnSearch *search)
{
	List *surveys = survey_files(search, search->settings.header);
	const FileSurvey *unclear = first_with_role(surveys, ROLE_UNCLEAR);
	bool has_rows_first = first_with_role(surveys, ROLE_ROW) != NULL;
	Choice header = first_with_role(surveys, ROLE_NAMES) != NULL ? CHOICE_TRUE : CHOICE_FALSE;

	if (surveys == NIL)
		return NIL;
	if (header == CHOICE_FALSE && !has_rows_first)
		raise_file_fault(unclear->file, unclear->survey.first_line, ERRCODE_BAD_COPY_FILE_FORMAT,
						 "unclear whether there is a header",
						 "Nothing shows that this line is a row, or that it names the columns.",
						 unclear->survey.leans_to_names
							 ? option_hint(&search->settings, "header", "true",
										   "if it names them, or 'false' if it is data")
							 : option_hint(&search->settings, "header", "false",
										   "if it is data, or 'true' if it names the columns"));
	if (unclear != NULL || (header == CHOICE_TRUE && has_rows_first))
		surveys = survey_files(search, header);
	search->settings.header = header;
	return surveys;
}

/* The first file whose last lines the pattern does not find whole; else NULL. */
static const FileSurvey *
first_without_footer(const Settings *settings, List *surveys, const char *pattern, bool counts)
{
	ListCell *cell;

	foreach (cell, surveys)
	{
		const Survey *survey = &((FileSurvey *) lfirst(cell))->survey;
		Footer found;

		if (survey->footer != NULL && strcmp(survey->footer, pattern) == 0)
			continue;
		if (counts || survey->ending == NULL ||
			!footer_find(pattern, &settings->dialect,
						 (Mark){survey->ending, strlen(survey->ending)}, &found) ||
			found.start > 0)
			return lfirst(cell);
	}
	return NULL;
}

/*
 * A file without the footer would fail, and one with it would gain a row.  A long file's rows are
 * not counted, and a very short one's show no sums, so one file's pattern may serve for the others.
 */
static char *
common_footer(const Settings *settings, List *surveys)
{
	const FileSurvey *with = NULL;
	const FileSurvey *without = NULL;
	ListCell *cell;

	foreach (cell, surveys)
	{
		const Survey *survey = &((FileSurvey *) lfirst(cell))->survey;

		if (survey->footer == NULL)
			continue;
		with = lfirst(cell);
		if ((without = first_without_footer(settings, surveys, survey->footer, true)) == NULL)
			return survey->footer;
		if (survey->uncounted_footer != NULL &&
			(without = first_without_footer(settings, surveys, survey->uncounted_footer, false)) ==
				NULL)
			return survey->uncounted_footer;
	}
	if (with != NULL)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("files \"%s\" and \"%s\" do not end alike", file_name(with->file),
					   file_name(without->file)),
				errdetail("\"%s\" has a footer that matches %s.", file_name(with->file),
						  quote_literal_cstr(with->survey.footer)),
				errhint("Make a table for each layout, or set footer to a pattern that every file "
						"has, or skipFooter '0' if all lines are data."));
	return NULL;
}

/* What the files need between them. */
static Survey
merge_surveys(const Settings *settings, List *surveys)
{
	Survey merged = {.footer = common_footer(settings, surveys)};
	ListCell *cell;

	foreach (cell, surveys)
	{
		const Survey *survey = &((FileSurvey *) lfirst(cell))->survey;

		if (survey->titles_could_be_rows)
			merged.title_lines = Max(merged.title_lines, survey->title_lines);
		merged.label_lines = Max(merged.label_lines, survey->label_lines);
		if (survey->min_fields > 0 &&
			(merged.min_fields == 0 || survey->min_fields < merged.min_fields))
			merged.min_fields = survey->min_fields;
		merged.filled_width = Max(merged.filled_width, survey->filled_width);
		merged.has_remarks |= survey->has_remarks;
		merged.backslash_escapes |= survey->backslash_escapes;
	}
	return merged;
}

static void
append_lines(StringInfo text, int64 first, int64 count, const char *place)
{
	if (count <= 0)
		return;
	appendStringInfo(text, "%sline%s " INT64_FORMAT, text->len > 0 ? ", " : "",
					 count > 1 ? "s" : "", first);
	if (count > 1)
		appendStringInfo(text, " to " INT64_FORMAT, first + count - 1);
	appendStringInfo(text, " (%s)", place);
}

static void
report_left_out_lines(const Settings *settings, List *surveys)
{
	StringInfoData text;
	ListCell *cell;

	initStringInfo(&text);
	foreach (cell, surveys)
	{
		const FileSurvey *entry = lfirst(cell);
		const Survey *survey = &entry->survey;

		append_lines(&text, settings->skip_rows + 1, survey->title_lines - settings->skip_rows,
					 "above the table");
		append_lines(&text, survey->first_line + survey->header_lines, survey->unread_lines,
					 "under the header");
		if (survey->footer != NULL && survey->footer_line > 0)
			append_lines(&text, survey->footer_line, survey->footer_lines, "a footer");
		else if (survey->footer != NULL)
			appendStringInfo(&text, "%sthe last " INT64_FORMAT " line%s (a footer)",
							 text.len > 0 ? ", " : "", survey->footer_lines,
							 survey->footer_lines > 1 ? "s" : "");
		if (survey->has_remarks)
			appendStringInfo(&text, "%sthe lines that start with #", text.len > 0 ? ", " : "");
		if (text.len == 0)
			continue;
		ereport(NOTICE, errmsg("left out %s of file \"%s\"", text.data, file_name(entry->file)),
				list_length(surveys) > 1
					? errdetail("Such lines are left out of the other files too.")
					: 0);
		return;
	}
}

static void
store_option(FoundTable *table, char *name, char *value)
{
	table->layout_options =
		lappend(table->layout_options, makeDefElem(name, (Node *) makeString(value), -1));
}

void
settle_file_layouts(ColumnSearch *search)
{
	FoundTable *table = search->table;
	Settings *settings = &search->settings;
	List *surveys = settle_header(search);
	Survey merged;
	bool skips_titles;

	if (surveys == NIL)
		return;
	merged = merge_surveys(settings, surveys);
	report_left_out_lines(settings, surveys);
	search->filled_width = merged.filled_width;

	/* Other titles need no option, since a scan finds the header by its names. */
	skips_titles = merged.title_lines > 0 && !settings_has_option(settings, "skipRows");
	if (skips_titles && settings->header == CHOICE_FALSE)
	{
		settings->skip_rows = merged.title_lines;
		if (table->settings->header == CHOICE_UNSET)
			store_option(table, "header", "false");
	}
	if (skips_titles)
		store_option(table, "skiprows", psprintf(INT64_FORMAT, merged.title_lines));
	if (merged.label_lines > 0)
	{
		settings->skip_after_header = merged.label_lines;
		store_option(table, "skiprowsafterheader", psprintf(INT64_FORMAT, merged.label_lines));
	}

	/* A count that the user gave is to be taken at its word. */
	if ((skips_titles || merged.label_lines > 0) &&
		!settings_has_option(settings, "skipOnlyLabels") && table->settings->skip_rows == 0 &&
		table->settings->skip_after_header == 0)
	{
		settings->skip_only_labels = true;
		store_option(table, "skiponlylabels", "true");
	}
	if (merged.footer != NULL)
	{
		settings->footer = merged.footer;
		store_option(table, "footer", merged.footer);
	}
	if (merged.min_fields > 0 && settings->min_fields == 0 && settings->mode == MODE_UNSET)
	{
		settings->min_fields = merged.min_fields;
		store_option(table, "minfields", psprintf("%d", merged.min_fields));
		ereport(NOTICE, errmsg("rows may end after %d fields, and the rest are then NULL",
							   merged.min_fields));
	}

	/* The space spares a later row that starts with #N/A. */
	if (merged.has_remarks)
	{
		settings->dialect.comment = (Mark){"# ", 2};
		store_option(table, "comment", "# ");
	}
	if (merged.backslash_escapes && settings->backslash_escapes == CHOICE_UNSET)
	{
		settings->backslash_escapes = CHOICE_TRUE;
		store_option(table, "backslashescapes", "true");
	}
}
