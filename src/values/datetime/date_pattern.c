/*
 * date_pattern.c
 *		Compiles a Java date pattern into steps, and refuses the ones that cannot be meant.
 */
#include "postgres.h"

#include "values/datetime/date_pattern.h"

/* What Java allows a number of no fixed width. */
#define MAX_NUMBER_DIGITS 19

typedef struct Compiler
{
	const char *option;
	const char *source;
	DatePattern *pattern;
	int open_sections[MAX_PATTERN_LENGTH];
	int depth;
	PatternStep *leading_number; /* the first of the adjacent numbers that the steps end with */
} Compiler;

/* The greatest run of each letter that has a meaning. */
static const struct
{
	char letter;
	int max_count;
	StepKind kind;
	Part part;
	HourClock clock;
} letters[] = {
	{'G', 4, STEP_NAME, PART_ERA},
	{'y', 6, STEP_NUMBER, PART_YEAR},
	{'u', 6, STEP_NUMBER, PART_YEAR},
	{'M', 4, STEP_NUMBER, PART_MONTH},
	{'L', 4, STEP_NUMBER, PART_MONTH},
	{'d', 2, STEP_NUMBER, PART_DAY},
	{'D', 3, STEP_NUMBER, PART_DAY_OF_YEAR},
	{'E', 4, STEP_NAME, PART_WEEKDAY},
	{'a', 1, STEP_NAME, PART_MERIDIEM},
	{'H', 2, STEP_NUMBER, PART_HOUR, CLOCK_0_TO_23},
	{'k', 2, STEP_NUMBER, PART_HOUR, CLOCK_1_TO_24},
	{'K', 2, STEP_NUMBER, PART_HOUR, CLOCK_0_TO_11},
	{'h', 2, STEP_NUMBER, PART_HOUR, CLOCK_1_TO_12},
	{'m', 2, STEP_NUMBER, PART_MINUTE},
	{'s', 2, STEP_NUMBER, PART_SECOND},
	{'S', 9, STEP_FRACTION, PART_FRACTION},
	{'V', 2, STEP_ZONE_ID, PART_ZONE},
	{'z', 4, STEP_ZONE_NAME, PART_ZONE},
	{'O', 4, STEP_GMT_OFFSET, PART_OFFSET_HOUR},
	{'X', 5, STEP_OFFSET, PART_OFFSET_HOUR},
	{'x', 5, STEP_OFFSET, PART_OFFSET_HOUR},
	{'Z', 5, STEP_OFFSET, PART_OFFSET_HOUR},
};

static __attribute__((noreturn)) void
refuse(const Compiler *compiler, const char *detail, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid value for option \"%s\": \"%s\"", compiler->option,
				   text_for_server(compiler->source, strlen(compiler->source))),
			errdetail("%s", detail), errhint("%s", hint));
}

/*
 * Spark fails only on a pattern that its older versions took.  Under any other faulty one, every
 * value is malformed (datetime/invalid-pattern-makes-every-value-malformed).
 */
static void
refuse_unless_spark(Compiler *compiler, const char *detail, const char *hint)
{
	if (!compiler->pattern->java_spellings)
		refuse(compiler, detail, hint);
	compiler->pattern->matches_nothing = true;
}

static PatternStep *
add_step(Compiler *compiler, PatternStep step)
{
	DatePattern *pattern = compiler->pattern;

	pattern->steps[pattern->step_count] = step;
	return &pattern->steps[pattern->step_count++];
}

static void
add_text(Compiler *compiler, const char *text, int len)
{
	for (int i = 0; i < len; i++)
		compiler->pattern->has_digit_text |= is_ascii_digit(text[i]);
	if (len > 0)
		add_step(compiler, (PatternStep){.kind = STEP_TEXT, .count = len, .text = text});
	compiler->leading_number = NULL;
}

/* From the opening quote.  Returns what follows the closing one. */
static const char *
add_quoted_text(Compiler *compiler, const char *start)
{
	if (start[1] == '\'' && start[2] != '\'')
	{
		add_text(compiler, start, 1);
		return start + 2;
	}
	for (const char *p = start + 1;;)
	{
		const char *quote = strchr(p, '\'');

		if (quote == NULL)
		{
			refuse_unless_spark(compiler, "A quote is not closed.",
								"Write two quotes for an apostrophe.");
			return p + strlen(p);
		}

		bool is_doubled = quote[1] == '\'';

		add_text(compiler, p, (int) (quote - p) + is_doubled);
		p = quote + 1 + is_doubled;
		if (!is_doubled)
			return p;
	}
}

static NameSet
names_of_step(const PatternStep *step)
{
	bool is_full = step->count == 4;

	switch (step->letter)
	{
		case 'M':
			return is_full ? NAMES_MONTHS : NAMES_SHORT_MONTHS;
		case 'L':
			return is_full ? NAMES_STANDALONE_MONTHS : NAMES_SHORT_STANDALONE_MONTHS;
		case 'E':
			return is_full ? NAMES_WEEKDAYS : NAMES_SHORT_WEEKDAYS;
		case 'G':
			return is_full ? NAMES_ERAS : NAMES_SHORT_ERAS;
		default:
			return NAMES_MERIDIEMS;
	}
}

/* In yyyyMMdd, the year takes the digits that the month and day do not need. */
static void
add_number(Compiler *compiler, PatternStep step)
{
	step.min_digits = step.count;
	if (step.count == 1 || (step.part == PART_YEAR && step.count != 2))
		step.max_digits = MAX_NUMBER_DIGITS;
	else
		step.max_digits = step.part == PART_DAY_OF_YEAR ? 3 : step.count;

	PatternStep *added = add_step(compiler, step);

	if (compiler->leading_number && step.min_digits == step.max_digits)
		compiler->leading_number->reserved_digits += step.max_digits;
	else
		compiler->leading_number = added;
}

static void
add_field(Compiler *compiler, PatternStep step)
{
	if (step.part == PART_MONTH && step.count > 2)
		step.kind = STEP_NAME;
	if (step.letter == 'Z' && step.count == 4)
		step.kind = STEP_GMT_OFFSET;
	if (step.kind == STEP_NAME)
		step.names = names_of_step(&step);
	if (step.kind == STEP_NUMBER)
	{
		add_number(compiler, step);
		return;
	}
	if (step.kind == STEP_FRACTION && compiler->leading_number)
		compiler->leading_number->reserved_digits += step.count;
	compiler->leading_number = NULL;
	add_step(compiler, step);
}

static void
refuse_run(Compiler *compiler, char letter, int count)
{
	const char *detail = psprintf("A run of %d of the letter %c has no meaning.", count, letter);
	const char *hint = "A full pattern looks like 'EEE, dd MMM yyyy hh:mm:ss.SSS a XXX'.";

	if (strchr("VOXx", letter))
		refuse_unless_spark(compiler, detail, hint);
	else
		refuse(compiler, detail, hint);
}

static void
add_letters(Compiler *compiler, char letter, int count)
{
	if (letter == 'Y')
		refuse(compiler, "Y is the year that a week belongs to, which differs around New Year.",
			   "Write y for the year and d for the day, as in 'yyyy-MM-dd'.");
	if (strchr("wWF", letter))
		refuse(compiler, psprintf("The letter %c counts weeks, which cannot be read.", letter),
			   "Read the column as text, and convert it with to_date().");

	for (size_t i = 0; i < lengthof(letters); i++)
	{
		if (letters[i].letter != letter)
			continue;
		if (count > letters[i].max_count || (strchr("Vu", letter) && count == 1) ||
			(letter == 'O' && (count == 2 || count == 3)))
		{
			refuse_run(compiler, letter, count);
			return;
		}
		add_field(compiler, (PatternStep){.kind = letters[i].kind,
										  .letter = letter,
										  .count = count,
										  .part = letters[i].part,
										  .clock = letters[i].clock});
		return;
	}
	refuse_unless_spark(compiler, psprintf("The letter %c has no meaning in a pattern.", letter),
						"Put text in quotes, doubled in SQL: 'yyyy-MM-dd''T''HH:mm:ss'.");
}

static void
open_section(Compiler *compiler)
{
	compiler->open_sections[compiler->depth++] = compiler->pattern->step_count;
	add_step(compiler, (PatternStep){.kind = STEP_OPTIONAL});
	compiler->leading_number = NULL;
}

static void
close_section(Compiler *compiler)
{
	if (compiler->depth == 0)
		refuse(compiler, "A ] closes no optional section.", "Put it in quotes.");

	int start = compiler->open_sections[--compiler->depth];

	compiler->pattern->steps[start].count = compiler->pattern->step_count - start - 1;
	compiler->leading_number = NULL;
}

/* Returns what follows the element. */
static const char *
add_element(Compiler *compiler, const char *p)
{
	int len = 1;

	if (*p == '\'')
		return add_quoted_text(compiler, p);
	if (*p == '[')
		open_section(compiler);
	else if (*p == ']')
		close_section(compiler);
	else if (strchr("{}#", *p))
		refuse(compiler, psprintf("The character %c is reserved.", *p), "Put it in quotes.");
	else if (is_ascii_letter(*p))
	{
		while (p[len] == *p)
			len++;
		add_letters(compiler, *p, len);
	}
	else
	{
		while (p[len] && !is_ascii_letter(p[len]) && !strchr("'[]{}#", p[len]))
			len++;
		add_text(compiler, p, len);
	}
	return p + len;
}

/* The first step that reads this part, or NULL. */
static const PatternStep *
find_part(const DatePattern *pattern, Part part)
{
	for (int i = 0; i < pattern->step_count; i++)
		if (pattern->steps[i].letter && pattern->steps[i].part == part)
			return &pattern->steps[i];
	return NULL;
}

/* HH:MM, where the minutes should be. */
static bool
has_month_after_hour(const DatePattern *pattern)
{
	const PatternStep *hour = find_part(pattern, PART_HOUR);
	const PatternStep *end = pattern->steps + pattern->step_count;

	if (hour == NULL || find_part(pattern, PART_MINUTE))
		return false;

	const PatternStep *next = hour + 1;

	if (next < end && next->kind == STEP_TEXT && next->count == 1 && strchr(":.", next->text[0]))
		next++;
	return next < end && next->kind == STEP_NUMBER && next->part == PART_MONTH;
}

/* Each of these would give wrong values without a word, or fit only by chance. */
static void
refuse_slips(const Compiler *compiler)
{
	const DatePattern *pattern = compiler->pattern;
	const PatternStep *hour = find_part(pattern, PART_HOUR);
	bool has_minute = find_part(pattern, PART_MINUTE) != NULL;
	bool has_month = find_part(pattern, PART_MONTH) != NULL;

	if (has_minute && !hour)
		refuse(compiler, "The pattern has minutes (mm) but no hour.", "Write MM for the month.");
	if (has_minute && !has_month && find_part(pattern, PART_DAY) && find_part(pattern, PART_YEAR))
		refuse(compiler, "The pattern has a year, a day and minutes (mm), but no month.",
			   "Write MM for the month.");
	if (has_month_after_hour(pattern))
		refuse(compiler, "The pattern has a month (MM) where the minutes belong.",
			   "Write mm for the minutes.");
	if (hour && (hour->letter == 'h' || hour->letter == 'K') && !find_part(pattern, PART_MERIDIEM))
		refuse(compiler, "The pattern has an hour of the 12-hour clock (hh) but no AM or PM (a).",
			   "Write HH for the 24-hour clock, or add a.");
	if (has_month && find_part(pattern, PART_DAY_OF_YEAR) && !find_part(pattern, PART_DAY))
		refuse(compiler, "The pattern has a month and the day of the year (DD).",
			   "Write dd for the day of the month.");
	if (find_part(pattern, PART_FRACTION) && !find_part(pattern, PART_SECOND))
		refuse(compiler, "The pattern has a fraction of a second (SS) but no seconds.",
			   "Write ss for the seconds.");
	if (!has_month && !hour && !find_part(pattern, PART_YEAR))
		refuse(compiler, "The pattern has no year, month or hour.",
			   "Use Java's letters, as in 'yyyy-MM-dd HH:mm:ss'.");
}

static Spelling
order_of_day_and_month(const DatePattern *pattern)
{
	const PatternStep *day = find_part(pattern, PART_DAY);
	const PatternStep *month = find_part(pattern, PART_MONTH);
	const PatternStep *year = find_part(pattern, PART_YEAR);

	if (!day || !month || !year || month->kind != STEP_NUMBER || year < day || year < month)
		return SPELLING_UNSETTLED;
	return day < month ? SPELLING_DAY_FIRST : SPELLING_MONTH_FIRST;
}

DatePattern *
date_pattern_compile(const char *option, const char *source, DateNames *names, bool java_spellings)
{
	size_t len = strlen(source);
	DatePattern *pattern = palloc0(sizeof(DatePattern));
	Compiler compiler = {.option = option, .source = pstrdup(source), .pattern = pattern};

	if (len > MAX_PATTERN_LENGTH)
		refuse(&compiler, psprintf("A pattern has at most %d bytes.", MAX_PATTERN_LENGTH),
			   "Shorten it.");
	if (strstr(source, "%Y") || (!java_spellings && strstr(source, "%d")))
		refuse(&compiler, "The pattern is written for strftime.",
			   "Use Java's letters, as in 'yyyy-MM-dd HH:mm:ss'.");

	pattern->steps = palloc(sizeof(PatternStep) * len);
	pattern->names = names;
	pattern->century_start = DEFAULT_CENTURY_START;
	pattern->java_spellings = java_spellings;
	for (const char *p = compiler.source; *p;)
		p = add_element(&compiler, p);
	while (compiler.depth > 0)
		close_section(&compiler);

	if (!java_spellings)
		refuse_slips(&compiler);
	pattern->order = order_of_day_and_month(pattern);
	pattern->ends_with_quoted_z = len > 3 && strcmp(source + len - 3, "'Z'") == 0;
	return pattern;
}
