/*
 * survey.c
 *		What a file's head and tail say of the lines that are not data, for inference and for hints.
 *
 * A scan finds titles and the header again in each file.  Units and footers can look like rows, so
 * it leaves them out only where an option says so, and this is where those options come from.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "csv/recognize.h"
#include "layout/footer_pattern.h"
#include "layout/header.h"
#include "layout/messages.h"
#include "layout/preamble.h"
#include "layout/seams.h"
#include "layout/separator.h"
#include "layout/spaces.h"
#include "layout/survey.h"
#include "layout/table_doubt.h"
#include "layout/table_rows.h"

#define MAX_LABEL_LEN 40

#define FOOTER_ADVICE "Set the option footer if it is not data, or skipFooter '0' if it is."

/* A scan looks for the names among no more titles than this. */
#define MAX_FOUND_TITLES 40

/* A malformed record further down is neither a title nor a header. */
#define MAX_ADVISED_LINE 1000

/* The middle of a file is read up to this size, and so many odd places in it are looked at. */
#define MAX_MIDDLE_SIZE (4 * 1024 * 1024)
#define MAX_ODD_PLACES 12

typedef struct Surveyor
{
	Head head;
	const Settings *settings;
	bool raises; /* at a doubt; otherwise the likelier reading is taken */
	bool reads_middle;
	Excerpt *excerpt;
	FirstRows rows;
	RowWidths widths;
	int64 subtotal_line;           /* among the rows that were seen; 0 if there is none */
	int next_table;                /* the index of its header in the excerpt, or -1 */
	const HeadRecord *sure_footer; /* its first line, if there is no doubt of it */
	Survey survey;
} Surveyor;

static int64
line_number(const Surveyor *surveyor, int at)
{
	return head_line_of(&surveyor->head, surveyor->excerpt->lines[at].record);
}

/* A long file's lines are counted only for an error, since that means reading all of it. */
static int64
line_for_error(const Surveyor *surveyor, const HeadRecord *record)
{
	const Window *other = surveyor->head.window;
	Window window;

	if (!surveyor->head.is_tail)
		return head_line_of(&surveyor->head, record);
	window_init(&window, other->source);
	window_open_again(&window, other);
	while (window.offset < other->offset && window_view(&window, 1).len > 0)
		window_skip_lines(&window, 1);
	window_close(&window);
	return window.line + record->lines_before;
}

static void
survey_titles(Surveyor *surveyor, int header)
{
	const Excerpt *excerpt = surveyor->excerpt;
	const HeadRecord *names = excerpt->lines[header].record;
	Survey *survey = &surveyor->survey;
	int fitting_remarks = 0;

	for (int i = 0; i < header; i++)
	{
		bool could_be_row = header_title_could_be_row(excerpt->lines[i].record, names);

		if (i < excerpt->remarks)
			fitting_remarks += could_be_row;
		else
			survey->titles_could_be_rows |= could_be_row;
	}
	survey->titles_could_be_rows |=
		(fitting_remarks > 0 && fitting_remarks == Min(excerpt->remarks, header)) ||
		header > MAX_FOUND_TITLES;
	if (header > 0)
		survey->title_lines = survey->first_line - 1;
}

static void
raise_unclear_labels(const Surveyor *surveyor, int at, int64 lines)
{
	raise_file_fault(surveyor->head.window->file, line_number(surveyor, at),
					 ERRCODE_BAD_COPY_FILE_FORMAT, "unclear line under the header",
					 "It has words where the rows have values, so it may be a row or hold units.",
					 option_hint(surveyor->settings, "skipRowsAfterHeader",
								 psprintf(INT64_FORMAT, lines),
								 "if it is not data, or '0' if it is"));
}

/* Returns the index of the first row. */
static int
survey_labels(Surveyor *surveyor, int header)
{
	const Excerpt *excerpt = surveyor->excerpt;
	Survey *survey = &surveyor->survey;
	int64 header_end = excerpt->lines[header].record->lines_through;
	bool is_given = settings_has_option(surveyor->settings, "skipRowsAfterHeader");
	int unclear = -1;
	int at = header + 1;

	for (; at < excerpt->count; at++)
	{
		int64 through = excerpt->lines[at].record->lines_through - header_end;
		LineRole role;

		if (is_given && through <= surveyor->settings->skip_after_header)
			continue;
		if (head_is_underline(excerpt->lines[at].record))
		{
			survey->unread_lines = through;
			continue;
		}
		if (is_given || at > header + MAX_LABEL_LINES ||
			(role = table_role_under_header(excerpt, at, survey->label_lines > 0)) == ROLE_ROW)
			break;
		if (role == ROLE_UNCLEAR && unclear < 0)
			unclear = at;
		survey->label_lines = survey->unread_lines = through;
	}

	/* Rows of text look like more header lines where another table follows, though one or two may be. */
	for (int i = header + 3; !is_given && i <= Min(at, excerpt->count - 1); i++)
	{
		if (is_seam(excerpt, header + 1, i))
		{
			survey->label_lines = survey->unread_lines = 0;
			return header + 1;
		}
	}
	if (unclear >= 0 && surveyor->raises)
		raise_unclear_labels(surveyor, unclear, survey->label_lines);
	return at;
}

static void
raise_commented_row(const Surveyor *surveyor, const HeadRecord *record, const char *problem,
					const char *purpose)
{
	const HeadRecord *header = surveyor->rows.header;

	/* The option would cost a header that starts with # too. */
	raise_file_fault(surveyor->head.window->file, line_for_error(surveyor, record),
					 ERRCODE_BAD_COPY_FILE_FORMAT, problem,
					 "This line starts with #, but has as many fields as the rows.",
					 header != NULL && header->fields[0][0] == '#'
						 ? "Declare the columns, and set comment '#' if such lines are not data."
						 : option_hint(surveyor->settings, "comment", "#", purpose));
}

/* A scan keeps remarks that its columns could take as rows, so then only an option settles it. */
static void
survey_remarks(Surveyor *surveyor)
{
	const Excerpt *excerpt = surveyor->excerpt;
	const Body *body = excerpt_body(excerpt, 0, excerpt->count);

	surveyor->survey.title_lines = line_number(surveyor, excerpt->remarks) - 1;
	if (!surveyor->raises ||
		(surveyor->settings->infer_schema && column_holds_values(&body->columns[0])))
		return;
	for (int i = 0; i < excerpt->remarks; i++)
	{
		const HeadRecord *remark = excerpt->lines[i].record;

		if (remark->count != excerpt->width || (remark->filled == 1 && excerpt->width > 1))
			return;
	}
	raise_commented_row(surveyor, excerpt->lines[0].record, "unclear start of the table",
						"if such lines are not data, or declare the columns");
}

static char *
hint_at_first_table(const Surveyor *surveyor, const Excerpt *excerpt, int next)
{
	const ExcerptLine *above = &excerpt->lines[next - 1];
	bool has_title = above->record->filled == 1 && above->values == 0;
	const HeadRecord *start = has_title ? above->record : excerpt->lines[next].record;
	char *pattern = excerpt->ends_file ? footer_pattern_for_table(&surveyor->head, start) : NULL;

	/* One line under words is more likely a label and its value than the table that is wanted. */
	bool is_slight = excerpt == surveyor->excerpt && next - surveyor->rows.from == 1 &&
					 excerpt->count - next > 2;

	if (surveyor->raises && (is_slight || pattern == NULL))
		return option_hint(
			surveyor->settings, "skipRows",
			psprintf(INT64_FORMAT, line_for_error(surveyor, excerpt->lines[next].record) - 1),
			pattern != NULL ? "to read the second, or set footer to end the first"
							: "to read the second, or split the file");
	if (pattern == NULL)
		return "Split the file, or set skipRows to read its last table.";
	return option_hint(surveyor->settings, "footer", pattern,
					   "to read the first table, or set skipRows to read a later one");
}

/* Fails at another table, unless the survey is only for a hint.  Its index; -1 if there is none. */
static int
seek_next_table(const Surveyor *surveyor, const Excerpt *excerpt, int from)
{
	int next;

	/* An option that ends the table has settled this. */
	if (surveyor->settings->footer != NULL ||
		(next = table_find_next(surveyor->rows, excerpt, from)) < 0)
		return -1;
	if (surveyor->raises)
		raise_several_tables(&surveyor->head, surveyor->survey.first_line,
							 line_for_error(surveyor, excerpt->lines[next].record),
							 hint_at_first_table(surveyor, excerpt, next));
	return next;
}

static bool
survey_head(Surveyor *surveyor, Mark sep, Choice header)
{
	Head *head = &surveyor->head;
	Survey *survey = &surveyor->survey;
	Excerpt *excerpt;
	TableStart start;
	const HeadRecord *first;

	head_find_remarks(head);
	spaces_settle_runs(head, NULL);
	excerpt = surveyor->excerpt =
		excerpt_read(head, sep.len > 0 ? sep : separator_recognize(head, NULL), EXCERPT_MAX_LINES);
	if (excerpt->count == excerpt->remarks)
		return false;

	start = table_start_find(excerpt, surveyor->settings, header == CHOICE_TRUE);
	if (header == CHOICE_FALSE && !start.has_titles)
		start = (TableStart){excerpt->remarks, ROLE_ROW};
	first = excerpt->lines[start.first].record;
	if (surveyor->raises)
	{
		table_start_check(head, excerpt, start);
		separator_check_header(head, first);
	}

	survey->first_line = line_number(surveyor, start.first);
	survey->header_lines = first->lines_through - first->lines_before;
	survey->role = start.role;
	survey->leans_to_names =
		start.role == ROLE_UNCLEAR && table_leans_to_names(excerpt, start.first);
	survey->backslash_escapes = head->shape.dialect.backslash_escapes;
	surveyor->rows = (FirstRows){excerpt, start.first, start.role == ROLE_NAMES ? first : NULL};
	if (start.role == ROLE_NAMES || start.doubt == DOUBT_TITLES || start.has_titles)
		survey_titles(surveyor, start.first);
	else if (excerpt->remarks > 0)
		survey_remarks(surveyor);
	survey->titles_could_be_rows |= start.has_titles;
	if (start.role == ROLE_NAMES)
		surveyor->rows.from = survey_labels(surveyor, start.first);

	/* Lines under a header that has not shown yet would pass for another table's. */
	surveyor->next_table = start.role == ROLE_UNCLEAR && surveyor->raises
							   ? -1
							   : seek_next_table(surveyor, excerpt, surveyor->rows.from + 1);
	return true;
}

/* Moves the head to the file's last lines, at what is most likely the start of a record. */
static Excerpt *
read_tail(Surveyor *surveyor)
{
	Head *head = &surveyor->head;
	Mark sep = surveyor->excerpt->lines[0].record->sep;
	CsvShape shape = head->shape;
	CsvInput view;
	size_t start;

	window_move_to_tail(head->window, FOOTER_MAX_SIZE);
	*head = (Head){.window = head->window,
				   .splitter = head->splitter,
				   .shape = shape,
				   .merges_spaces = head->merges_spaces,
				   .is_tail = true,
				   .allows_bad_bytes = true,
				   .size = FOOTER_MAX_SIZE + 1};
	view = head_view(head);
	start = view.len;
	for (int i = 0; i < 2 * FOOTER_MAX_LINES && start > 0; i++)
		start = csv_last_line(&shape.dialect, view.text, start);

	shape.width = surveyor->excerpt->width;
	window_advance(head->window,
				   start + csv_guess_record_start(&shape, view.text + start, view.len - start), 0);
	return excerpt_read(head, sep, EXCERPT_MAX_LINES);
}

static char *
footer_hint(const Surveyor *surveyor)
{
	return option_hint(surveyor->settings, "footer", surveyor->survey.footer,
					   "if it is not data, or skipFooter '0' if it is");
}

/* Among rows, a line that starts with # is as valid as they are, so only an option settles it. */
static void
survey_rows(Surveyor *surveyor, const Excerpt *excerpt, int from, int to)
{
	const FirstRows *rows = &surveyor->rows;
	bool has_comment = settings_has_option(surveyor->settings, "comment");
	bool may_skip_remarks =
		!has_comment && (rows->header == NULL || rows->header->text.text[0] != '#');
	const Body *body;

	row_widths_add(&surveyor->widths, *rows, excerpt, from, to);
	if (!surveyor->raises)
		return;
	body = excerpt_body(rows->excerpt, rows->from, rows->excerpt->count);
	for (int at = from; at < to; at++)
	{
		const ExcerptLine *line = &excerpt->lines[at];

		if (excerpt_fits(rows->excerpt, line))
			surveyor->survey.filled_width =
				Max(surveyor->survey.filled_width, line->record->filled_width);
		if (surveyor->subtotal_line == 0 && line_is_surely_total(line, body))
			surveyor->subtotal_line = line_for_error(surveyor, line->record);
		if (may_skip_remarks && line_is_remark(line, body))
			surveyor->survey.has_remarks = true;
		else if (!has_comment && excerpt_fits(rows->excerpt, line) &&
				 line_is_commented_out(line, body))
			raise_commented_row(surveyor, line->record, "unclear line among the rows",
								"if such lines are not data, or '' if they are");
	}
}

static void
survey_middle(Surveyor *surveyor)
{
	Head *head = &surveyor->head;
	const Excerpt *seen = surveyor->excerpt;

	head->size = Max(head->size, MAX_MIDDLE_SIZE);
	head->allows_bad_bytes = true;
	for (int i = 0; i < MAX_ODD_PLACES && seen->count > 1; i++)
	{
		/* The last line that was seen may be the header of what follows. */
		seen = table_seek_odd_lines(
			head, surveyor->rows, seen->lines[seen->count - 2].record,
			Max(surveyor->survey.filled_width, surveyor->excerpt->filled_width));
		if (seen == NULL || seen->count < FEW_LINES)
			return;
		seek_next_table(surveyor, seen, 1);
		survey_rows(surveyor, seen, 1, seen->count);
	}
}

/* Leaving out only the last of several totals would hide that a sum counts some rows twice. */
static void
refuse_subtotals(const Surveyor *surveyor, const Excerpt *tail, TableEnd end)
{
	const FirstRows *rows = &surveyor->rows;
	int64 line = end.subtotal >= 0 ? line_number(surveyor, end.subtotal) : 0;

	if (line == 0 && surveyor->subtotal_line > 0 && end.footer >= 0 &&
		line_is_surely_total(&tail->lines[end.footer],
							 excerpt_body(rows->excerpt, rows->from, rows->excerpt->count)))
		line = surveyor->subtotal_line;
	if (line > 0 && surveyor->raises)
		raise_file_fault(
			surveyor->head.window->file, line, ERRCODE_BAD_COPY_FILE_FORMAT,
			"subtotals among the rows",
			"This line is a total too, so a sum would count some rows twice.",
			option_hint(surveyor->settings, "skipFooter", "0",
						"to read every line, and leave out the totals in your queries"));
}

static void
survey_tail(Surveyor *surveyor)
{
	bool is_whole = surveyor->excerpt->ends_file;
	Excerpt *tail = surveyor->excerpt;
	Survey *survey = &surveyor->survey;
	const HeadRecord *record;
	TableEnd end;

	if (!is_whole)
	{
		survey_rows(surveyor, tail, surveyor->rows.from, tail->count);
		if (surveyor->reads_middle)
			survey_middle(surveyor);
		tail = read_tail(surveyor);
		seek_next_table(surveyor, tail, 1);
	}
	end = table_end_find(surveyor->rows, tail);
	survey_rows(surveyor, tail, is_whole ? surveyor->rows.from : 0,
				end.footer >= 0 ? end.footer : tail->count);
	survey->min_fields = row_widths_minimum(surveyor->widths);
	refuse_subtotals(surveyor, tail, end);
	if (tail->count == 0)
		return;

	record = tail->lines[end.footer >= 0 ? end.footer : tail->count - 1].record;
	survey->ending = pnstrdup(head_view(&surveyor->head).text + record->start,
							  head_view(&surveyor->head).len - record->start);
	if (end.footer < 0)
		return;

	survey->uncounted_footer = footer_pattern_for(&surveyor->head, record, -1);
	surveyor->sure_footer = end.is_unclear || tail->lines[end.footer].is_rule ? NULL : record;
	survey->footer = footer_pattern_for(&surveyor->head, record,
										is_whole ? end.footer - surveyor->rows.from : -1);
	survey->footer_line = is_whole ? line_number(surveyor, end.footer) : 0;
	for (CsvInput view = head_view(&surveyor->head); view.len > record->start;
		 survey->footer_lines++)
		view.len = csv_last_line(&surveyor->head.shape.dialect, view.text, view.len);

	if (surveyor->raises && (end.is_unclear || survey->footer == NULL))
		raise_file_fault(surveyor->head.window->file, line_for_error(surveyor, record),
						 ERRCODE_BAD_COPY_FILE_FORMAT, "unclear end of the table",
						 psprintf("This line may be a row, or the start of a footer: %s",
								  clip_text(record->text.text, record->text.len)),
						 survey->footer != NULL ? footer_hint(surveyor) : FOOTER_ADVICE);
}

Survey
survey_file(Window *window, CsvSplitter *splitter, bool reads_middle)
{
	Surveyor surveyor = {.settings = window->source->settings,
						 .raises = true,
						 .reads_middle =
							 reads_middle && window->file->entry.size <= MAX_MIDDLE_SIZE};

	preamble_pass(&surveyor.head, window, splitter, NULL);
	if (survey_head(&surveyor, surveyor.head.shape.dialect.sep, surveyor.settings->header) &&
		surveyor.survey.role != ROLE_UNCLEAR && surveyor.settings->footer == NULL &&
		!settings_has_option(surveyor.settings, "skipFooter"))
		survey_tail(&surveyor);
	return surveyor.survey;
}

Survey
survey_copy(Survey survey)
{
	char **texts[] = {&survey.footer, &survey.uncounted_footer, &survey.ending};

	for (size_t i = 0; i < lengthof(texts); i++)
		*texts[i] = *texts[i] != NULL ? pstrdup(*texts[i]) : NULL;
	return survey;
}

static char *
advice_on_head(const Settings *settings, const Survey *survey, bool has_header, int64 line)
{
	if (has_header)
		return line < survey->first_line + survey->header_lines + survey->label_lines &&
					   line > survey->first_line
				   ? option_hint(settings, "skipRowsAfterHeader",
								 psprintf(INT64_FORMAT, survey->label_lines),
								 "if the lines under the header are not data")
				   : NULL;
	if (survey->role == ROLE_NAMES && line <= survey->first_line)
		return option_hint(settings, "header", "true",
						   psprintf("if line %lld is a header", (long long) survey->first_line));
	if (line > survey->title_lines)
		return NULL;

	/* Skipping the titles would make a row of the header, with nothing to show it. */
	if (survey->role == ROLE_UNCLEAR)
		return option_hint(settings, "header", "true",
						   psprintf("if line %lld is a header, or else skipRows '%lld'",
									(long long) survey->first_line,
									(long long) survey->title_lines));
	return option_hint(settings, "skipRows", psprintf(INT64_FORMAT, survey->title_lines),
					   "if the lines up to there are titles");
}

static char *
advice_on_rest(Surveyor *surveyor, FaultyLine line)
{
	const Survey *survey = &surveyor->survey;
	int next = surveyor->next_table;
	int min_fields;

	/* The malformed line may be the other table's title. */
	if (next >= 0 && line.number >= line_number(surveyor, next - 1) &&
		(line.number >= line_number(surveyor, next) ||
		 surveyor->excerpt->lines[next - 1].values == 0))
		return psprintf("Another table seems to start at line %lld. %s",
						(long long) line_number(surveyor, next),
						line.lines_to_end > 0
							? hint_at_first_table(surveyor, surveyor->excerpt, next)
							: "Split the file.");
	surveyor->reads_middle = line.is_short;
	if (line.lines_to_end > 0 ||
		(line.is_short && surveyor->head.window->file->entry.size <= MAX_MIDDLE_SIZE))
		survey_tail(surveyor);
	else
		survey_rows(surveyor, surveyor->excerpt, surveyor->rows.from, surveyor->excerpt->count);
	if (survey->footer != NULL && line.lines_to_end > 0 &&
		line.lines_to_end <= survey->footer_lines)
		return option_hint(surveyor->settings, "footer", survey->footer,
						   "if the file ends in a footer");

	/* The header shows the full width, though no row may have it. */
	surveyor->widths.full++;
	min_fields = row_widths_minimum(surveyor->widths);
	return line.is_short && min_fields > 0 && min_fields != surveyor->settings->min_fields
			   ? short_rows_hint(surveyor->settings, min_fields, "")
			   : NULL;
}

/* Surveys the head of a file that a scan has open, through a window that the caller closes. */
static bool
survey_again(Surveyor *surveyor, Window *window, const Window *other, CsvSplitter *splitter,
			 Mark sep, bool has_header)
{
	*surveyor = (Surveyor){.settings = other->source->settings};
	window_init(window, other->source);
	window_open_again(window, other);
	preamble_pass(&surveyor->head, window, splitter, NULL);
	return survey_head(surveyor, sep, has_header ? CHOICE_TRUE : CHOICE_UNSET);
}

char *
survey_advise(const Window *other, CsvSplitter *splitter, Mark sep, bool has_header,
			  FaultyLine line)
{
	Surveyor surveyor;
	Window window;
	char *hint = NULL;

	if (!other->source->settings->recognize_layout || other->is_cut_short ||
		(line.number > MAX_ADVISED_LINE && line.lines_to_end == 0 && !line.is_short))
		return NULL;
	if (survey_again(&surveyor, &window, other, splitter, sep, has_header))
	{
		hint = advice_on_head(surveyor.settings, &surveyor.survey, has_header, line.number);
		if (hint == NULL)
			hint = advice_on_rest(&surveyor, line);
	}
	window_close(&window);
	return hint;
}

/* Are its first words a short label of totals, or has it none and no first field? */
static bool
starts_as_total(CsvField record, char sep)
{
	uint32 start = 0;
	uint32 end;

	while (start < record.len && !isalpha((unsigned char) record.text[start]) &&
		   !IS_HIGHBIT_SET(record.text[start]))
		start++;
	if (start == record.len)
		return record.len > 0 && record.text[0] == sep;
	for (end = start; end < Min(record.len, start + MAX_LABEL_LEN) && record.text[end] != sep;)
		end++;
	return end < start + MAX_LABEL_LEN && vocabulary_share(WORDS_OF_TOTALS, record.text + start,
														   (int) (end - start)) != SHARE_NONE;
}

static bool
is_valid_row(const HeadRecord *record, const Layout *layout, const ExpectedColumns *expected)
{
	NameMatch match = {0};

	if (layout->has_header)
		match = expected_columns_match(expected, layout->names, layout->field_count);
	return record->count >= layout->min_fields &&
		   expected_columns_likeness(expected, match.matched > 0 ? &match : NULL, record->fields,
									 record->count) != LIKE_WORDS;
}

bool
survey_may_end_in_totals(const Window *window, const Layout *layout, CsvField before, CsvField last)
{
	const Settings *settings = window->source->settings;
	char sep = layout->shape.dialect.sep.text[0];

	return settings->recognize_layout && settings->footer == NULL && !window->is_cut_short &&
		   starts_as_total(last, sep) && !starts_as_total(before, sep) &&
		   !settings_has_option(settings, "skipFooter");
}

void
survey_refuse_totals(const Window *other, CsvSplitter *splitter, const Layout *layout,
					 const ExpectedColumns *expected)
{
	const Settings *settings = other->source->settings;
	Surveyor surveyor;
	Window window;

	if (survey_again(&surveyor, &window, other, splitter, layout->shape.dialect.sep,
					 layout->has_header))
		survey_tail(&surveyor);
	if (surveyor.sure_footer != NULL && is_valid_row(surveyor.sure_footer, layout, expected))
		raise_file_fault(other->file, line_for_error(&surveyor, surveyor.sure_footer),
						 ERRCODE_BAD_COPY_FILE_FORMAT, "line of totals",
						 "This line is a valid row, but adds up those above it.",
						 surveyor.survey.footer != NULL &&
								 may_see_records(settings->table_id, GetUserId())
							 ? footer_hint(&surveyor)
							 : FOOTER_ADVICE);
	window_close(&window);
}
