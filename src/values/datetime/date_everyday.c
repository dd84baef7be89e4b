/*
 * date_everyday.c
 *		Reads the everyday spellings of a date and time:
 *
 *			[weekday] date [time [AM|PM] [zone]] [AD|BC]
 *
 * The date is year-first (2025-03-04, 2025/3/4, 20250304), has its month's name (4 Mar 2025, March
 * 4th, 2025), or is year-last (04.03.2025, 3/4/2025).  As in C's ctime(), the year of a date that
 * starts with its month's name may follow the time.
 */
#include "postgres.h"

#include <limits.h>

#include "values/datetime/date_everyday.h"

#define MAX_YEAR_DIGITS 7

typedef struct Reading
{
	TextCursor cursor;
	DateNames *names;
	Moment *moment;
	Piece *parts; /* the moment's */
	DateDoubts *doubts;
} Reading;

/* Spreadsheets and recent locale data put no-break spaces in dates. */
static const char *const spaces[] = {" ", "\t", "\xc2\xa0", "\xe2\x80\xaf"};

static bool
take_space(TextCursor *cursor)
{
	for (size_t i = 0; i < lengthof(spaces); i++)
		if (cursor_take_text(cursor, spaces[i]))
			return true;
	return false;
}

static bool
take_spaces(TextCursor *cursor)
{
	bool found = false;

	while (take_space(cursor))
		found = true;
	return found;
}

static Piece
take_word(TextCursor *cursor)
{
	const char *start = cursor->at;

	while (is_ascii_letter(cursor_peek(cursor)) || IS_HIGHBIT_SET(cursor_peek(cursor)))
	{
		TextCursor rest = *cursor;

		if (take_space(&rest))
			break;
		cursor->at++;
	}
	return (Piece){start, (int) (cursor->at - start), 0};
}

/* Takes this word, unless it only begins a longer one. */
static bool
take_keyword(TextCursor *cursor, const char *word)
{
	TextCursor rest = *cursor;

	if (!cursor_take_text(&rest, word) || is_ascii_letter(cursor_peek(&rest)))
		return false;
	*cursor = rest;
	return true;
}

/* Takes a month's or a weekday's name, and the full stop that may shorten it. */
static bool
take_name(Reading *reading, Part part)
{
	TextCursor rest = reading->cursor;
	Piece word = take_word(&rest);

	if (word.len == 0 || !(date_names_find_word(reading->names, part, &word) ||
						   date_names_find_word(date_names_for(NULL), part, &word)))
		return false;
	cursor_take(&rest, '.');
	reading->cursor = rest;
	reading->parts[part] = word;
	return true;
}

/* What may stand between a month's name and its neighbours. */
static void
take_joint(TextCursor *cursor)
{
	if (cursor_peek(cursor) != '\0' && strchr("-/.,", cursor_peek(cursor)))
		cursor->at++;
	take_spaces(cursor);
	if (take_keyword(cursor, "of") || take_keyword(cursor, "de"))
		take_spaces(cursor);
}

static bool
take_whole_number(Reading *reading, int min, int max, Part part)
{
	int digits = cursor_count_digits(&reading->cursor);

	return digits <= max && cursor_take_number(&reading->cursor, min, max, &reading->parts[part]);
}

static bool
take_day(Reading *reading)
{
	static const char *const suffixes[] = {"st", "nd", "rd", "th"};

	if (!take_whole_number(reading, 1, 2, PART_DAY))
		return false;
	for (size_t i = 0; i < lengthof(suffixes); i++)
		if (take_keyword(&reading->cursor, suffixes[i]))
			break;
	return true;
}

static bool
take_last_year(Reading *reading)
{
	if (take_whole_number(reading, 4, 4, PART_YEAR))
		return true;
	if (!take_whole_number(reading, 2, 2, PART_YEAR))
		return false;
	reading->parts[PART_YEAR].value += 2000;
	reading->doubts->century = true;
	return true;
}

static bool
at_time(const TextCursor *cursor)
{
	int digits = cursor_count_digits(cursor);

	return digits > 0 && digits <= 2 && digits < cursor->end - cursor->at &&
		   cursor->at[digits] == ':';
}

/* After the name: " 4, 2025", " 2025", or just " 4" if a time comes before the year. */
static bool
take_date_after_month(Reading *reading)
{
	take_joint(&reading->cursor);
	if (!take_day(reading))
		return take_last_year(reading);

	TextCursor after_day = reading->cursor;

	take_joint(&reading->cursor);
	if (!at_time(&reading->cursor))
		return take_last_year(reading);
	reading->cursor = after_day;
	return true;
}

/* Takes the mark between the numbers of a date.  Returns it, or NUL. */
static char
take_mark(TextCursor *cursor)
{
	char mark = cursor_peek(cursor);

	if (mark != '-' && mark != '/' && mark != '.')
		return '\0';
	cursor->at++;
	if (mark == '.')
		cursor_take(cursor, ' ');
	return mark;
}

/* Where each number of a date is an ordinal, as in Hungary or Serbia, the last has a point too. */
static bool
take_final_point(TextCursor *cursor, char mark)
{
	TextCursor rest = *cursor;

	if (mark == '.' && cursor_take(&rest, '.') && (cursor_done(&rest) || cursor_peek(&rest) == ' '))
		cursor->at++;
	return true;
}

static bool
take_year_first_date(Reading *reading)
{
	TextCursor *cursor = &reading->cursor;

	if (!take_whole_number(reading, 4, MAX_YEAR_DIGITS, PART_YEAR))
		return false;
	if (cursor_take_text(cursor, "年"))
		return take_whole_number(reading, 1, 2, PART_MONTH) && cursor_take_text(cursor, "月") &&
			   take_whole_number(reading, 1, 2, PART_DAY) && cursor_take_text(cursor, "日");

	char mark = take_mark(cursor);

	if (mark && take_whole_number(reading, 1, 2, PART_MONTH))
		return cursor_done(cursor) ||
			   (take_mark(cursor) == mark && take_whole_number(reading, 1, 2, PART_DAY) &&
				take_final_point(cursor, mark));
	take_spaces(cursor);
	if (!take_name(reading, PART_MONTH))
		return false;
	take_joint(cursor);
	return take_day(reading);
}

static bool
take_year_last_date(Reading *reading)
{
	TextCursor *cursor = &reading->cursor;

	if (!take_day(reading))
		return false;

	TextCursor after_day = *cursor;
	char mark = take_mark(cursor);

	if (mark && is_ascii_digit(after_day.at[-1]) && take_whole_number(reading, 1, 2, PART_MONTH))
	{
		reading->doubts->order = mark != '.';
		return take_mark(cursor) == mark && take_last_year(reading) &&
			   take_final_point(cursor, mark);
	}
	*cursor = after_day;
	take_joint(cursor);
	if (!take_name(reading, PART_MONTH))
		return false;
	take_joint(cursor);
	return take_last_year(reading);
}

static bool
take_date(Reading *reading)
{
	TextCursor *cursor = &reading->cursor;
	int digits = cursor_count_digits(cursor);

	if (digits == 0)
		return take_name(reading, PART_MONTH) && take_date_after_month(reading);
	if (digits <= 2)
		return take_year_last_date(reading);
	if (digits != 8 && digits != 14)
		return take_year_first_date(reading);
	return cursor_take_number(cursor, 4, 4, &reading->parts[PART_YEAR]) &&
		   cursor_take_number(cursor, 2, 2, &reading->parts[PART_MONTH]) &&
		   cursor_take_number(cursor, 2, 2, &reading->parts[PART_DAY]);
}

/* In some languages a word is short for both a month and a weekday, so the month is tried first. */
static bool
take_weekday_and_date(Reading *reading)
{
	TextCursor start = reading->cursor;

	if (take_date(reading))
		return true;
	moment_init(reading->moment);
	*reading->doubts = (DateDoubts){0};
	reading->cursor = start;
	if (!take_name(reading, PART_WEEKDAY))
		return false;
	cursor_take(&reading->cursor, ',');
	take_spaces(&reading->cursor);
	return take_date(reading);
}

/* Takes one of a pair of words, after any spaces.  Its value is its place in the pair. */
static bool
take_either(Reading *reading, Part part, const char *first, const char *second)
{
	TextCursor rest = reading->cursor;

	take_spaces(&rest);

	const char *start = rest.at;
	bool is_first = take_keyword(&rest, first);

	if (!is_first && !take_keyword(&rest, second))
		return false;
	reading->parts[part] = (Piece){start, (int) (rest.at - start), !is_first};
	reading->cursor = rest;
	return true;
}

static bool
take_meridiem(Reading *reading)
{
	if (!take_either(reading, PART_MERIDIEM, "AM", "PM") &&
		!take_either(reading, PART_MERIDIEM, "a.m.", "p.m."))
		return false;
	reading->moment->clock = reading->parts[PART_HOUR].value == 0 ? CLOCK_0_TO_11 : CLOCK_1_TO_12;
	return true;
}

/* 10:15[:00[.5]], 10 AM, or ISO's basic form 1015[00[.5]]. */
static bool
take_time(Reading *reading, bool may_be_basic)
{
	TextCursor *cursor = &reading->cursor;
	Piece *parts = reading->parts;
	int digits = cursor_count_digits(cursor);

	if (may_be_basic && (digits == 4 || digits == 6))
	{
		for (Part part = PART_HOUR; part <= PART_SECOND; part++)
			cursor_take_number(cursor, 2, 2, &parts[part]);
	}
	else if (!take_whole_number(reading, 1, 2, PART_HOUR))
		return false;
	else if (!cursor_take(cursor, ':'))
		return take_meridiem(reading);
	else if (!take_whole_number(reading, 1, 2, PART_MINUTE) ||
			 (cursor_take(cursor, ':') && !take_whole_number(reading, 1, 2, PART_SECOND)))
		return false;

	if (moment_has(reading->moment, PART_SECOND) &&
		(cursor_take(cursor, '.') || cursor_take(cursor, ',')) &&
		!cursor_take_fraction(cursor, INT_MAX, &parts[PART_FRACTION]))
		return false;
	take_meridiem(reading);
	return true;
}

/* +2, +02, +0230, +2:30 or +02:30:15. */
static bool
take_offset(Reading *reading)
{
	TextCursor *cursor = &reading->cursor;

	if (!cursor_take(cursor, '+') && !cursor_take(cursor, '-'))
		return false;
	if (cursor_count_digits(cursor) == 4)
		return cursor_take_number(cursor, 2, 2, &reading->parts[PART_OFFSET_HOUR]) &&
			   cursor_take_number(cursor, 2, 2, &reading->parts[PART_OFFSET_MINUTE]);
	if (!take_whole_number(reading, 1, 2, PART_OFFSET_HOUR))
		return false;
	for (Part part = PART_OFFSET_MINUTE; part <= PART_OFFSET_SECOND; part++)
		if (cursor_take(cursor, ':') && !take_whole_number(reading, 2, 2, part))
			return false;
	return true;
}

/* Java's [Europe/Paris], JavaScript's (Central European Time) and Go's CET restate an offset. */
static void
take_remark(Reading *reading)
{
	TextCursor rest = reading->cursor;

	take_spaces(&rest);

	char opening = cursor_peek(&rest);

	if (opening == '[' || opening == '(')
	{
		if (rest.end[-1] != (opening == '[' ? ']' : ')'))
			return;
		rest.at = rest.end;
	}
	else
	{
		Piece word = take_word(&rest);

		if (!zone_abbreviation(word.text, word.len))
			return;
	}
	reading->parts[PART_IGNORED] =
		(Piece){reading->cursor.at, (int) (rest.at - reading->cursor.at), 0};
	reading->cursor = rest;
}

static bool
take_zone_name(Reading *reading)
{
	Piece name = cursor_take_zone_name(&reading->cursor);
	const ZoneAbbreviation *abbreviation = zone_abbreviation(name.text, name.len);
	Zone zone;

	if (!(abbreviation ? zone_of_abbreviation(abbreviation, false, &zone)
					   : zone_by_name(name.text, name.len, 0, &zone)))
		return false;
	reading->doubts->abbreviation = abbreviation && abbreviation->is_ambiguous;
	name.value = zone.offset;
	reading->parts[PART_ZONE] = name;
	reading->moment->region = zone.region;
	return true;
}

static bool
take_zone(Reading *reading)
{
	TextCursor *cursor = &reading->cursor;
	TextCursor start = *cursor;
	bool has_prefix = cursor_take_text(cursor, "UTC") || cursor_take_text(cursor, "GMT");

	if (!cursor_at_sign(cursor))
	{
		*cursor = start;
		return take_zone_name(reading);
	}
	reading->parts[PART_ZONE] = (Piece){start.at, (int) (cursor->at - start.at), 0};

	const char *digits = cursor->at + 1;

	if (!take_offset(reading))
		return false;

	/* POSIX has no form like JavaScript's GMT+0200. */
	if (has_prefix && reading->parts[PART_OFFSET_MINUTE].text != digits + 2)
	{
		reading->doubts->offset_sign = moment_offset(reading->moment) != 0;
		reading->moment->depends_on_digits = true;
	}
	take_remark(reading);
	return true;
}

/* Takes what leads from a date to its time, and the time, if there is one. */
static bool
take_any_time(Reading *reading)
{
	TextCursor rest = reading->cursor;
	const Piece *parts = reading->parts;
	bool is_basic = parts[PART_MONTH].text == parts[PART_YEAR].text + 4 &&
					is_ascii_digit(parts[PART_MONTH].text[0]);
	bool has_t = cursor_take_text(&rest, "T");

	if (!has_t && !cursor_take(&rest, ':') && !cursor_take(&rest, '_'))
	{
		cursor_take(&rest, ',');
		take_spaces(&rest);
		if (take_keyword(&rest, "at"))
			take_spaces(&rest);
	}
	if (!is_ascii_digit(cursor_peek(&rest)))
		return true;
	reading->cursor = rest;
	return take_time(reading, is_basic || has_t);
}

static bool
take_any_zone(Reading *reading)
{
	TextCursor rest = reading->cursor;

	take_spaces(&rest);

	TextCursor era = rest;

	if (!(cursor_at_sign(&rest) || is_ascii_letter(cursor_peek(&rest))) ||
		take_keyword(&era, "BC") || take_keyword(&era, "AD"))
		return true;
	reading->cursor = rest;
	return take_zone(reading);
}

bool
date_everyday_read(TextCursor text, DateNames *names, Moment *moment, DateDoubts *doubts)
{
	Reading reading = {text, names, moment, moment->parts, doubts};

	moment_init(moment);
	*doubts = (DateDoubts){0};
	if (!take_weekday_and_date(&reading))
		return false;
	moment->as_postgres = true;
	if (!moment_has(moment, PART_YEAR))
	{
		take_joint(&reading.cursor);
		if (!take_time(&reading, false) || !take_any_zone(&reading) ||
			!take_spaces(&reading.cursor) || !take_last_year(&reading))
			return false;
	}
	else if (!take_any_time(&reading) ||
			 (moment_has(moment, PART_HOUR) && !take_any_zone(&reading)))
		return false;
	take_either(&reading, PART_ERA, "BC", "AD");
	return cursor_done(&reading.cursor);
}
