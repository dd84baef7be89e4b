/*
 * table_start.c
 *		Where the table starts in a file's head, told from the lines alone.
 *
 * Going down, lines that are too slight to head the body are passed over, and so is a block that a
 * blank line sets off from a header.  They are titles only if a header follows, and if they are
 * neither rows nor a table of their own.
 */
#include "postgres.h"

#include "layout/preamble.h"
#include "layout/seams.h"
#include "layout/table_start.h"

/* A longer block of lines as full as rows is no title. */
#define MAX_FULL_TITLES 30

/* Titles of another width that start with a value, as a station's number or a date does. */
#define MAX_VALUE_LED_TITLES 2

/* Fewer lines of words above two columns may be a header and its units. */
#define MIN_LABEL_BLOCK 3

/* Lines of a short time series that may lack a date, since they are its footer. */
#define MAX_ODD_DATES 2

/* How far above the first row a header of another shape is sought. */
#define MAX_ODD_ROWS 20

static LineFit
fit_at(const Excerpt *excerpt, int at)
{
	return line_fit(&excerpt->lines[at], excerpt_body(excerpt, at + 1, excerpt->count));
}

static bool
is_slight(const Excerpt *excerpt, int at)
{
	const ExcerptLine *line = &excerpt->lines[at];
	int filled = line->record->filled;

	return !excerpt_fits(excerpt, line) || line->is_rule || filled * 2 <= excerpt->usual_filled ||
		   (filled == 2 && excerpt->usual_filled > 2 && line->record->filled_width == 2);
}

static int
next_full_line(const Excerpt *excerpt, int at)
{
	while (at < excerpt->count && is_slight(excerpt, at))
		at++;
	return at;
}

static bool
has_gap_within(const Excerpt *excerpt, int above, int below)
{
	while (below > above && !excerpt_has_gap(excerpt, below))
		below--;
	return below > above;
}

/* Has it a space after each of its commas, as a sentence has, while the other line has not? */
static bool
is_sentence_beside(const ExcerptLine *line, const ExcerptLine *other)
{
	return line->record->count > 1 && line->record->spaced == line->record->count - 1 &&
		   other->record->spaced == 0;
}

/* Of a line's first words, those that none before them equals. */
static int
count_different(const ExcerptLine *line)
{
	int different = 0;

	for (int field = 0; field < Min(line->record->count, FEW_LINES); field++)
	{
		int earlier = 0;

		while (!cells_equal(&line->cells[earlier], &line->cells[field]))
			earlier++;
		different += earlier == field && line->cells[field].kind == CELL_WORDS;
	}
	return different;
}

/* Does this line show that it is no header, although it is full and names stand right below it? */
static bool
gives_way(const Excerpt *excerpt, int at, int below)
{
	const ExcerptLine *line = &excerpt->lines[at];
	const ExcerptLine *next = &excerpt->lines[below];
	LineFit fit;

	if (next->values > 0)
		return false;
	if (cell_is_label(line_cell(line, 0)) || line_remark_mark(line) != line_remark_mark(next))
		return line_remark_mark(next) == '\0';
	if (fit_is_units(fit_at(excerpt, below)))
		return false;

	/* Headings of groups, and units, are too few to tell the columns apart. */
	if (line->values == 0)
		return is_sentence_beside(line, next) ||
			   count_different(next) > count_different(line) * 3 / 2 + 1 ||
			   (excerpt->width == 2 && line->words == 2 && next->words == 2 &&
				cell_is_name(next->cells) && !cell_is_name(line->cells) &&
				fit_at(excerpt, below).misfits == 2 && fit_at(excerpt, below).units == 0);
	fit = line_fit(line, excerpt_body(excerpt, below + 1, excerpt->count));
	return !fit.has_numbers_as_names || fit.role != ROLE_NAMES;
}

/* A header further down, for which the full lines from here on can be titles; else -1. */
static int
header_below_block(const Excerpt *excerpt, int at)
{
	const ExcerptLine *first = &excerpt->lines[at];
	int below = next_full_line(excerpt, at + 1);
	bool is_plain;
	const Body *body;

	while (below < excerpt->count && line_remark_mark(first) &&
		   line_remark_mark(&excerpt->lines[below]))
		below = next_full_line(excerpt, below + 1);
	is_plain = below < excerpt->count && gives_way(excerpt, at, below);
	while (!is_plain && below < excerpt->count && !has_gap_within(excerpt, at, below))
		below = next_full_line(excerpt, below + 1);
	if (below == excerpt->count || below - at > MAX_FULL_TITLES ||
		!fit_is_surely_names(fit_at(excerpt, below)))
		return -1;

	body = excerpt_body(excerpt, below + 1, excerpt->count);
	for (int i = at; i < below; i++)
	{
		const ExcerptLine *line = &excerpt->lines[i];

		if (!is_slight(excerpt, i) && !cell_is_label(line_cell(line, 0)) &&
			line_fit(line, body).role == ROLE_ROW)
			return -1;
	}

	/* A header may be set off from its units, or from a first row that is odd. */
	if (!is_plain && below == at + 1 && first->values == 0 &&
		(line_fit(first, body).for_names >= fit_at(excerpt, below).for_names ||
		 (first->record->filled > excerpt->lines[below].record->filled &&
		  excerpt->lines[below].cells[0].kind == CELL_EMPTY)))
		return -1;
	return below;
}

/* The doubt, if any, that the lines above a header are titles. */
static TableStart
check_titles(const Excerpt *excerpt, TableStart start)
{
	const Body *body = excerpt_body(excerpt, start.first + 1, excerpt->count);
	bool may_be_facts = column_holds_values(&body->columns[0]) && body->width > 2 &&
						cell_is_name(excerpt->lines[start.first].cells) &&
						!has_gap_within(excerpt, Max(start.first - 2, 0), start.first);
	int value_led = 0;

	for (int i = excerpt->remarks; i < start.first; i++)
	{
		const ExcerptLine *line = &excerpt->lines[i];

		if (heads_by_periods(excerpt, i, start.first) ||
			(starts_other_table(excerpt, i, start.first) &&
			 !(may_be_facts && line->record->count == body->width &&
			   !cell_is_value(line[1].cells) && !line_is_of_names(line))))
		{
			start.doubt = DOUBT_TABLE_ABOVE;
			start.other = i;
			break;
		}
		if (line->record->filled > 1 && cell_is_value(line_cell(line, 0)) &&
			(++value_led > MAX_VALUE_LED_TITLES ||
			 (excerpt_fits(excerpt, line) && line_fit(line, body).role != ROLE_NAMES)))
			start.doubt = DOUBT_TITLES;
	}
	return start;
}

/* R quotes text and the names of rows, even if those are numbers, but never a column of numbers. */
static bool
is_quoted_as_by_r(const ExcerptLine *row, int number)
{
	Mark text = row->record->text;
	int quotes = 0;

	for (size_t i = 0; i < text.len; i++)
		quotes += text.text[i] == '"';
	return text.text[0] == '"' &&
		   (quotes < 2 * row->record->count ||
			(row->cells[0].kind == CELL_NUMBER && row->cells[0].number == number));
}

bool
table_has_row_names(const Excerpt *excerpt, int header)
{
	const ExcerptLine *names = &excerpt->lines[header];
	int count = names->record->count;
	bool is_quoted = names->record->text.text[0] == '"';
	const Body *body;
	int quoted_rows = 0;
	int value_columns = 0;

	if (count == 0 || count + 1 != excerpt->width || excerpt->filled_width != excerpt->width ||
		names->record->filled < count || (count == 1 && !is_quoted))
		return false;
	body = excerpt_body(excerpt, header + 1, excerpt->count);
	for (int row = 0; row < body->count; row++)
		quoted_rows += is_quoted_as_by_r(body->rows[row], row + 1);
	for (int field = 1; field < body->width; field++)
		value_columns += column_holds_values(&body->columns[field]);

	/* The missing name may as well be the last, and then all columns would be shifted. */
	if (body->count == 0 || body->columns[0].distinct < body->columns[0].words)
		return false;
	if (body->columns[0].words > 0 && column_holds_values(&body->columns[1]) &&
		cell_share(&names->cells[0], WORDS_OF_NAMES) == SHARE_ALL && !is_quoted)
		return false;
	if (is_quoted && quoted_rows == body->count)
		return true;
	return body->count > 1 && body->columns[0].words == body->count && count > 1 &&
		   column_holds_values(&body->columns[1]) && value_columns * 2 > count &&
		   (is_quoted || strchr("\t ", names->record->sep.text[0]));
}

static bool
has_row_of_width(const Excerpt *excerpt, int header)
{
	const HeadRecord *names = excerpt->lines[header].record;
	bool has_rows = false;

	for (int i = header + 1; i < excerpt->count; i++)
	{
		const HeadRecord *record = excerpt->lines[i].record;

		if (record->count >= names->filled_width && record->filled_width <= names->count)
			return true;
		has_rows |= record->filled > 0 || record->oddity != CSV_OTHER_WIDTH;
	}
	return !has_rows;
}

static TableStart
header_at(const Excerpt *excerpt, int at)
{
	TableStart start = check_titles(excerpt, (TableStart){at, ROLE_NAMES});

	if (start.doubt == DOUBT_NONE && excerpt->lines[at].record->oddity == CSV_OTHER_WIDTH &&
		!has_row_of_width(excerpt, at) && !table_has_row_names(excerpt, at))
		start.doubt = DOUBT_HEADER_WIDTH;
	return start;
}

/* Are the lines above this one only phrases, or set off from it? */
static bool
has_plain_titles(const Excerpt *excerpt, int at)
{
	int i = at;

	while (i > excerpt->remarks && excerpt->lines[i - 1].record->filled <= 1)
		i--;
	return i == excerpt->remarks || has_gap_within(excerpt, i - 1, at);
}

/* A header that was passed over, since it has unnamed columns or another width; else -1. */
static int
slight_header_above(const Excerpt *excerpt, int at)
{
	for (int i = at - 1; i >= Max(excerpt->remarks, at - MAX_ODD_ROWS); i--)
	{
		const ExcerptLine *line = &excerpt->lines[i];
		LineFit fit = fit_at(excerpt, i);

		if (excerpt_has_gap(excerpt, i + 1))
			break;
		if (table_has_row_names(excerpt, i) && line->values == 0)
			return i;

		if (cell_is_label(line_cell(line, 0)) && line->record->filled == 2 &&
			excerpt->usual_filled > 2)
			continue;

		/* A lone phrase is a title, unless it names the column next to an unnamed index. */
		if (line->record->filled > 1
				? fit.role == ROLE_NAMES &&
					  (fit.misfits + fit.named > 0 || has_plain_titles(excerpt, i))
				: excerpt->width == 2 && line->record->filled_width == 2 && fit.role != ROLE_ROW)
			return i;
	}
	return -1;
}

/* "# time, volts" may name the columns, and "# Station 12, Oslo" does not. */
static bool
is_prose_remark(const Excerpt *excerpt, int at)
{
	const ExcerptLine *line = &excerpt->lines[at];
	const char *first = line->cells[0].text;

	return is_sentence_beside(line, &excerpt->lines[excerpt->remarks]) &&
		   strchr(first + strspn(first, "# "), ' ') != NULL && fit_at(excerpt, at).units == 0 &&
		   fit_at(excerpt, at).named == 0;
}

/* The last remark that is as wide as the rows, or the one above their units, if it names them. */
static int
header_among_remarks(const Excerpt *excerpt)
{
	for (int i = excerpt->remarks - 1; i >= 0 && excerpt->width > 1; i--)
	{
		const ExcerptLine *line = &excerpt->lines[i];

		/* A # that is a field of its own names the rows' numbers, whatever the line's width. */
		if (i == excerpt->remarks - 1 && line->cells[0].len == 1 && line->words > 2 &&
			line->values == 0 && fit_is_surely_names(fit_at(excerpt, i)))
			return i;
		if (!excerpt_fits(excerpt, line) || head_is_underline(line->record))
			continue;
		if (i > 0 && excerpt_fits(excerpt, line - 1) && !head_is_underline(line[-1].record) &&
			fit_is_units(fit_at(excerpt, i)) && fit_at(excerpt, i - 1).role == ROLE_NAMES &&
			!is_prose_remark(excerpt, i - 1))
			return i - 1;
		return fit_at(excerpt, i).role == ROLE_NAMES && !is_prose_remark(excerpt, i) ? i : -1;
	}
	return -1;
}

/* Of the lines above this one: ROLE_ROW for sparse or damaged rows, ROLE_NAMES if some are no rows. */
static LineRole
role_of_lines_above(const Excerpt *excerpt, int at)
{
	const Body *body = excerpt_body(excerpt, at, excerpt->count);
	LineRole role = ROLE_ROW;

	for (int i = excerpt->remarks; i < at; i++)
	{
		const ExcerptLine *line = &excerpt->lines[i];
		LineFit fit = line_fit(line, body);

		if (line->record->oddity != CSV_OTHER_WIDTH ||
			(fit.role == ROLE_ROW && !cell_is_label(line->cells)))
			continue;
		if (cell_is_label(line->cells) || fit.misfits > 0 || line->record->filled < 2 ||
			!excerpt_fits(excerpt, line))
			return ROLE_NAMES;
		role = ROLE_UNCLEAR;
	}
	return has_gap_within(excerpt, excerpt->remarks, at) ? ROLE_NAMES : role;
}

static bool
starts_with_label(const ExcerptLine *line)
{
	const Cell *label = line_cell(line, 0);

	return label->kind == CELL_WORDS && !isdigit((unsigned char) label->text[0]);
}

/* Among labels, a line is the header if it is set apart from them or starts with a word of names. */
static bool
stands_out_as_names(const Excerpt *excerpt, int at)
{
	const ExcerptLine *line = &excerpt->lines[at];

	return line->words == 2 && !cell_is_label(line->cells) && !excerpt_has_gap(excerpt, at + 1) &&
		   (excerpt_has_gap(excerpt, at) || line[-1].record->filled == 1 ||
			cell_is_name(line->cells));
}

/*
 * Above two columns, labels and their values are as wide as the rows.  They show by words in both
 * columns, where the rows have none.  If there is no such block, the start's first line is -1.
 */
static TableStart
start_below_labels(const Excerpt *excerpt)
{
	const ExcerptLine *top = &excerpt->lines[excerpt->remarks];
	int row = excerpt->remarks;
	int with_words = 0;
	int with_values = 0;
	const Body *body;
	int last;

	for (; row < excerpt->count && starts_with_label(&excerpt->lines[row]); row++)
	{
		with_words += excerpt->lines[row].words > 1;
		with_values += excerpt->lines[row].values > 0;
	}
	if (excerpt->usual_filled != 2 || row - excerpt->remarks < MIN_LABEL_BLOCK || with_words < 2 ||
		(cell_is_label(top[1].cells) && !cell_is_label(top->cells)))
		return (TableStart){-1};
	body = excerpt_body(excerpt, row, excerpt->count);
	if (body->columns[1].numbers == 0 || body->columns[1].words > 0 ||
		body->columns[0].traits[TRAIT_DIGIT] < body->columns[0].words)
		return (TableStart){-1};

	last = row - 1 - fit_is_units(line_fit(&excerpt->lines[row - 1], body));
	if (last > excerpt->remarks + 1 && stands_out_as_names(excerpt, last))
		return header_at(excerpt, last);
	if (with_values == 0 || last - excerpt->remarks < MIN_LABEL_BLOCK)
		return (TableStart){-1};
	return excerpt->lines[last].words == 2 ? (TableStart){last, ROLE_NAMES, DOUBT_TITLES}
										   : (TableStart){row, ROLE_ROW, DOUBT_TITLES};
}

/* Could it name the columns, or is it as full as a row? */
static bool
is_more_than_title(const Excerpt *excerpt, int at, const Body *body)
{
	const ExcerptLine *line = &excerpt->lines[at];

	if (line->record->oddity != CSV_OTHER_WIDTH)
		return true;
	if (line->record->filled > 1)
		return !cell_is_label(line->cells) &&
			   (line->values == 0 ? line->record->filled * 2 > excerpt->usual_filled
								  : !is_slight(excerpt, at));

	/* A header may have other separators than the rows, and 1,5 may be one value under its name. */
	if (line + 1 != body->rows[0] || excerpt_has_gap(excerpt, at + 1) ||
		cell_has_trait(line->cells, TRAIT_DIGIT))
		return false;
	return strpbrk(line->cells[0].text, ",;|\t") != NULL ||
		   (at == excerpt->remarks && (excerpt->width == 2 || cell_is_name(line->cells)));
}

/*
 * With no header to end them, lines are titles only above rows that all start with a value, since
 * that is how a scan will tell them apart.
 */
static bool
has_only_titles_above(const Excerpt *excerpt, int at, const ValueSettings *values)
{
	const Body *body = excerpt_body(excerpt, at, Min(at + MAX_ODD_ROWS, excerpt->count));
	bool are_labels =
		start_below_labels(excerpt).first == at && excerpt->lines[at - 1].record->filled == 1;

	if (excerpt->width < 2 || body->count < 2 ||
		(!are_labels && !column_holds_values(&body->columns[0])) ||
		!preamble_may_be_row(excerpt->lines[at].record->text, values))
		return false;
	for (int i = excerpt->remarks; i < at; i++)
	{
		if (preamble_may_be_row(excerpt->lines[i].record->text, values) ||
			(!are_labels &&
			 (is_more_than_title(excerpt, i, body) || starts_other_table(excerpt, i, at))))
			return false;
	}
	return true;
}

/* Facts about each column may stand between this line and the header, down to rows of values. */
static int
header_below_facts(const Excerpt *excerpt, int at)
{
	int last = at;
	const ExcerptLine *line;
	LineFit fit;

	while (last + 1 < excerpt->count && !cell_is_value(line_cell(&excerpt->lines[last + 1], 0)))
		last++;
	line = &excerpt->lines[last];
	if (last < at + 2 || last > at + MAX_FULL_TITLES || line->values > 0 ||
		is_slight(excerpt, last) || !cell_is_name(line->cells) || cell_is_label(line->cells) ||
		(at <= excerpt->remarks + 1 && !has_gap_within(excerpt, at, last)) ||
		(line[-1].values == 0 && !is_slight(excerpt, last - 1)) ||
		excerpt->lines[at].cells[0].kind != CELL_WORDS)
		return at;
	fit = fit_at(excerpt, last);
	return fit.misfits == line->words && !fit_is_units(fit) ? last : at;
}

/* skipRows '0' says that there are no titles. */
static bool
may_have_titles(const Settings *settings)
{
	return settings->skip_rows > 0 || !settings_has_option(settings, "skipRows");
}

static int
first_candidate(const Excerpt *excerpt, const Settings *settings)
{
	int at = next_full_line(excerpt, excerpt->remarks);
	int below;

	if (at == excerpt->count || !may_have_titles(settings))
		return excerpt->remarks;
	while ((below = header_below_block(excerpt, at)) >= 0)
		at = below;
	return excerpt->width > 2 ? header_below_facts(excerpt, at) : at;
}

static TableStart
find_start(const Excerpt *excerpt, const Settings *settings, bool is_promised)
{
	int top = excerpt->remarks;
	int at = first_candidate(excerpt, settings);
	LineFit fit = fit_at(excerpt, at);
	bool is_set_off = at == top || has_plain_titles(excerpt, at);
	TableStart labelled = start_below_labels(excerpt);
	LineRole above;
	int other;

	/* A header that was found right above the rows stands, and so does one that is promised. */
	if (labelled.first > at + fit_is_surely_names(fit) && may_have_titles(settings) &&
		(labelled.role == ROLE_NAMES || !is_promised))
		return labelled;

	/* Under pandas' name for a series, a first value that is text is no header. */
	if (excerpt->width == 2 && at == top + 1 && excerpt->lines[top].record->filled == 1 &&
		!cell_is_name(excerpt->lines[at].cells) && slight_header_above(excerpt, at) == top)
		return header_at(excerpt, top);

	/* A row of text may merely look unlike the others, while a remark has words of names. */
	if (fit.misfits + fit.named == 0 && (other = header_among_remarks(excerpt)) >= 0 &&
		fit_at(excerpt, other).named > 0)
		return header_at(excerpt, other);
	if (fit_is_surely_names(fit) || (fit.role == ROLE_NAMES && is_set_off))
		return header_at(excerpt, at);
	if ((other = slight_header_above(excerpt, at)) >= 0 ||
		(other = header_among_remarks(excerpt)) >= 0)
		return header_at(excerpt, other);

	if (is_promised)
	{
		const HeadRecord *first = excerpt->lines[top].record;

		if (at > top && is_set_off && first->filled == 1 &&
			!cell_is_value(line_cell(&excerpt->lines[at], 0)) &&
			(has_gap_within(excerpt, top, at) || (excerpt->width > 2 && fit.role != ROLE_ROW)))
			return header_at(excerpt, at);
		if (at == top || first->count > 1 || first->oddity != CSV_OTHER_WIDTH)
			return header_at(excerpt, top);
		return (TableStart){at, ROLE_NAMES, DOUBT_TITLES};
	}
	above = role_of_lines_above(excerpt, at);
	if (at == top || (fit.role == ROLE_ROW && above == ROLE_ROW))
		return (TableStart){at, fit.role};
	if (above != ROLE_NAMES && excerpt_fits(excerpt, &excerpt->lines[top]))
		return (TableStart){top, ROLE_UNCLEAR};
	if (excerpt->lines[top].record->oddity != CSV_OTHER_WIDTH && at == top + 1)
		return (TableStart){at, ROLE_UNCLEAR};
	return (TableStart){at, fit.role, DOUBT_TITLES};
}

TableStart
table_start_find(const Excerpt *excerpt, const Settings *settings, bool is_promised)
{
	TableStart start = find_start(excerpt, settings, is_promised);

	if (start.role == ROLE_ROW && start.first > excerpt->remarks &&
		!settings_has_option(settings, "skipRows") &&
		has_only_titles_above(excerpt, start.first, &settings->values))
		return (TableStart){start.first, ROLE_ROW, .has_titles = true};
	return start;
}

/*
 * A time series has a date in every row.  Lines without one describe the series, whatever values
 * they have, as far down as each has a label of its own and some hold what the columns do not.
 */
static bool
describes_series(const Excerpt *excerpt, int at, bool follows_labels)
{
	int row = at;
	int unlike_rows = follows_labels;
	const Body *body;

	while (row < Min(at + MAX_LABEL_LINES, excerpt->count - 1) &&
		   !cell_is_value(line_cell(&excerpt->lines[row], 0)))
		row++;
	body = excerpt_body(excerpt, row, excerpt->count);
	if (body->columns[0].stamps == 0 || body->columns[0].stamps < body->count - MAX_ODD_DATES)
		return false;
	for (const ExcerptLine *line = &excerpt->lines[at]; line < &excerpt->lines[row]; line++)
	{
		const Cell *label = line_cell(line, 0);

		if (label->kind != CELL_WORDS)
			continue;
		if (cells_equal(label, line_cell(line + 1, 0)))
			break;
		unlike_rows += line_fit(line, body).misfits > 1;
	}
	return unlike_rows > 1;
}

LineRole
table_role_under_header(const Excerpt *excerpt, int at, bool follows_labels)
{
	const ExcerptLine *line = &excerpt->lines[at];
	bool is_remark = line_cell(line, 0)->text[0] == '#';
	int from = at;
	const Body *body;

	if (at < excerpt->remarks || describes_series(excerpt, at, follows_labels))
		return ROLE_NAMES;

	/* More such lines may follow, and must not count as rows. */
	while (from < Min(at + MAX_LABEL_LINES, excerpt->count - 1) && excerpt->lines[from].values == 0)
		from++;
	body = excerpt_body(excerpt, Max(from, at + 1), excerpt->count);
	if (at > 0 && !follows_labels && line_repeats_name(line, line - 1, body))
		return ROLE_NAMES;
	if (excerpt_fits(excerpt, line) || (line->record->filled > 1 && !is_remark))
		return line_fit_under_header(line, body, follows_labels && at > 1);

	/* A phrase of another width is a remark, unless it may be the start of a row. */
	return line->values == 0 && line->words > 0 && body->count > 0 &&
				   !line_starts_as_row(line, body) &&
				   (is_remark || column_holds_values(&body->columns[0]))
			   ? ROLE_NAMES
			   : ROLE_ROW;
}

bool
table_leans_to_names(const Excerpt *excerpt, int at)
{
	LineFit fit = fit_at(excerpt, at);

	if (fit.stamps > 0 && fit.stamps >= fit.misfits)
		return false;
	return fit.misfits > 0 || excerpt->lines[at].values > 0 || fit.for_names > fit.for_row;
}
