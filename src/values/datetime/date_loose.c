/*
 * date_loose.c
 *		Spark's loose parsing: ISO order, with later parts left out at will.
 *
 * The cases datetime/date-default-* and datetime/timestamp-default-* pin these rules.
 */
#include "postgres.h"

#include <limits.h>

#include "values/datetime/date_loose.h"

#define MAX_DATE_YEAR_DIGITS 7
#define MAX_TIMESTAMP_YEAR_DIGITS 6

static bool
is_padding(char c)
{
	return (unsigned char) c <= ' ' || c == '\x7f';
}

static TextCursor
without_padding(TextCursor text)
{
	while (!cursor_done(&text) && is_padding(*text.at))
		text.at++;
	while (!cursor_done(&text) && is_padding(text.end[-1]))
		text.end--;
	return text;
}

/* Takes a whole run of one or two digits. */
static bool
take_short_number(TextCursor *cursor, Piece *piece)
{
	return cursor_take_number(cursor, 1, 2, piece) && !is_ascii_digit(cursor_peek(cursor));
}

/* yyyy[-M[-d]], with a sign if it likes. */
static bool
take_date(TextCursor *cursor, int max_year_digits, Moment *moment)
{
	Piece *parts = moment->parts;
	bool is_negative = cursor_take(cursor, '-');

	if (!is_negative)
		cursor_take(cursor, '+');
	if (!cursor_take_number(cursor, 4, max_year_digits, &parts[PART_YEAR]))
		return false;
	if (is_negative)
	{
		parts[PART_YEAR].value = -parts[PART_YEAR].value;
		moment->depends_on_digits = true;
	}
	if (cursor_done(cursor))
		return true;
	if (!cursor_take(cursor, '-') || !take_short_number(cursor, &parts[PART_MONTH]))
		return false;
	return cursor_done(cursor) ||
		   (cursor_take(cursor, '-') && take_short_number(cursor, &parts[PART_DAY]));
}

bool
date_loose_date(TextCursor text, Moment *moment)
{
	TextCursor cursor = without_padding(text);

	moment_init(moment);
	if (!take_date(&cursor, MAX_DATE_YEAR_DIGITS, moment))
		return false;
	moment->parts[PART_IGNORED] = (Piece){cursor.at, (int) (cursor.end - cursor.at), 0};
	return cursor_done(&cursor) || *cursor.at == ' ' || *cursor.at == 'T';
}

static bool
read_zone(TextCursor text, Moment *moment)
{
	Piece *parts = moment->parts;
	int len = (int) (text.end - text.at);
	Zone zone;

	if (!zone_by_id(text.at, len, ZONE_EXACT_CASE | ZONE_SHORT_IDS, &zone))
		return false;
	parts[PART_ZONE] = (Piece){text.at, len, zone.offset};
	moment->region = zone.region;

	/* Noting where an offset's digits stand lets the value's shape be learned. */
	if (cursor_take(&text, '+') || cursor_take(&text, '-'))
		for (Part part = PART_OFFSET_HOUR; part <= PART_OFFSET_SECOND; part++)
		{
			cursor_take_number(&text, 1, 2, &parts[part]);
			cursor_take(&text, ':');
		}
	return true;
}

/* H[:m[:s[.fraction][zone]]], to the end of the text. */
static bool
read_time(TextCursor cursor, Moment *moment)
{
	for (Part part = PART_HOUR; part <= PART_SECOND; part++)
	{
		if ((part != PART_HOUR && !cursor_take(&cursor, ':')) ||
			!take_short_number(&cursor, &moment->parts[part]))
			return false;
		if (cursor_done(&cursor))
			return true;
	}
	if (cursor_take(&cursor, '.'))
		cursor_take_fraction(&cursor, INT_MAX, &moment->parts[PART_FRACTION]);
	return cursor_done(&cursor) || read_zone(without_padding(cursor), moment);
}

bool
date_loose_timestamp(TextCursor text, Moment *moment)
{
	TextCursor cursor = without_padding(text);
	int digits = cursor_count_digits(&cursor);

	moment_init(moment);

	/* Spark looks for a leading T before it trims. */
	if ((cursor.at == text.at && cursor_take(&cursor, 'T')) ||
		(digits < cursor.end - cursor.at && cursor.at[digits] == ':'))
		return read_time(cursor, moment);
	if (!take_date(&cursor, MAX_TIMESTAMP_YEAR_DIGITS, moment))
		return false;
	return cursor_done(&cursor) ||
		   ((cursor_take(&cursor, ' ') || cursor_take(&cursor, 'T')) && read_time(cursor, moment));
}
