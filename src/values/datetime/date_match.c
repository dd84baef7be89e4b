/*
 * date_match.c
 *		Matches text against a compiled pattern, as Java's strict, case-blind parser does.
 *
 * Nothing is tried twice: each step takes what it can, and an optional section that fails is
 * passed over.
 */
#include "postgres.h"

#include "values/datetime/date_pattern.h"

typedef struct Match
{
	const DatePattern *pattern;
	TextCursor cursor;
	Moment *moment;
} Match;

/* A part that a pattern has twice must have one value. */
static bool
set_part(Match *match, Part part, Piece piece)
{
	Moment *moment = match->moment;

	if (moment_has(moment, part))
	{
		moment->depends_on_digits = true;
		if (moment->parts[part].value != piece.value)
			return false;
	}
	moment->parts[part] = piece;
	return true;
}

/* A year of four letters or more needs a plus if it has more digits, and only then. */
static bool
sign_fits(const PatternStep *step, char sign, Piece number)
{
	bool plus_marks_excess = step->part == PART_YEAR && step->count >= 4;

	if (sign == '-')
		return step->part == PART_YEAR && step->count != 2 && number.value != 0;
	if (!plus_marks_excess)
		return sign == '\0';
	return (sign == '+') == (number.len > step->count);
}

static int
full_year(Match *match, int two_digits)
{
	int start = match->moment->century_start = match->pattern->century_start;

	return start + (two_digits + 100 - start % 100) % 100;
}

static bool
match_number(Match *match, const PatternStep *step)
{
	TextCursor *cursor = &match->cursor;
	char sign = '\0';
	Piece number;

	if (cursor_at_sign(cursor))
		sign = *cursor->at++;

	int available = cursor_count_digits(cursor) - step->reserved_digits;
	int digits = Max(Min(available, step->max_digits), step->min_digits);

	if (!cursor_take_number(cursor, digits, digits, &number))
		return false;
	match->moment->depends_on_digits |= sign != '\0' && step->part == PART_YEAR;
	if (!sign_fits(step, sign, number))
		return false;
	if (sign == '-')
		number.value = -number.value;

	if (step->part == PART_HOUR)
		match->moment->clock = step->clock;
	if (step->part == PART_YEAR && step->count == 2)
		number.value = full_year(match, number.value);
	else if (step->part == PART_YEAR && number.len <= 2 && !match->pattern->java_spellings)
		return false; /* Java reads the 25 of 4/3/25 as the year 25 */
	return set_part(match, step->part, number);
}

/* Takes two digits, after a colon if one is wanted. */
static bool
take_offset_part(Match *match, bool colon, Part part)
{
	TextCursor rest = match->cursor;

	if ((colon && !cursor_take(&rest, ':')) ||
		!cursor_take_number(&rest, 2, 2, &match->moment->parts[part]))
		return false;
	match->cursor = rest;
	return true;
}

/* The five forms of X and x, by their count: +02[30], +0230, +02:30, +0230[15], +02:30[:15]. */
static bool
take_offset(Match *match, int form, int min_hour_digits)
{
	bool colon = form == 3 || form == 5;
	TextCursor *cursor = &match->cursor;

	if (!(cursor_take(cursor, '+') || cursor_take(cursor, '-')) ||
		!cursor_take_number(cursor, min_hour_digits, 2, &match->moment->parts[PART_OFFSET_HOUR]))
		return false;
	if (!take_offset_part(match, colon, PART_OFFSET_MINUTE))
		return form == 1 || min_hour_digits == 1;
	if (form >= 4)
		take_offset_part(match, colon, PART_OFFSET_SECOND);
	return true;
}

static bool
take_utc_name(Match *match, const char *name)
{
	const char *start = match->cursor.at;

	if (!cursor_take_text(&match->cursor, name))
		return false;
	match->moment->parts[PART_ZONE] = (Piece){start, (int) (match->cursor.at - start), 0};
	return true;
}

static bool
match_offset(Match *match, const PatternStep *step)
{
	int form = step->letter == 'Z' && step->count < 5 ? 2 : step->count;
	bool takes_z = step->letter == 'X' || (step->letter == 'Z' && form == 5);

	/* Java is content with x's own spelling of zero, though more digits follow, as in +0030. */
	if (step->letter == 'x' && match->pattern->java_spellings && (form == 1 || form >= 4))
	{
		match->moment->depends_on_digits = true;
		if (take_utc_name(match, form == 1 ? "+00" : form == 4 ? "+0000" : "+00:00"))
			return true;
	}
	return (takes_z && take_utc_name(match, "Z")) || take_offset(match, form, 2);
}

static bool
match_gmt_offset(Match *match, const PatternStep *step)
{
	return take_utc_name(match, date_names_gmt(match->pattern->names)) &&
		   (!cursor_at_sign(&match->cursor) || take_offset(match, 5, step->count == 1 ? 1 : 2));
}

/* Java takes an abbreviation for its region, so that the date decides, not the letters. */
static bool
read_abbreviation(const Match *match, Piece name, Zone *zone)
{
	const ZoneAbbreviation *found = zone_abbreviation(name.text, name.len);
	bool java = match->pattern->java_spellings;

	return found && (java || !found->is_ambiguous) && zone_of_abbreviation(found, java, zone);
}

static bool
take_named_zone(Match *match, const PatternStep *step, Zone *zone)
{
	bool is_name = step->kind == STEP_ZONE_NAME;

	if (is_name && step->count == 4 &&
		date_names_take_zone(match->pattern->names, &match->cursor, zone))
		return true;

	Piece name = cursor_take_zone_name(&match->cursor);

	if (is_name && step->count < 4 && read_abbreviation(match, name, zone))
		return true;
	*zone = (Zone){NULL, 0};
	return (name.len == 1 && pg_ascii_toupper(name.text[0]) == 'Z') ||
		   zone_by_name(name.text, name.len, 0, zone);
}

static bool
match_zone(Match *match, const PatternStep *step)
{
	const char *start = match->cursor.at;
	Zone zone;

	if (cursor_at_sign(&match->cursor))
		return take_offset(match, 5, 2);
	if (take_utc_name(match, "UTC") || take_utc_name(match, "UT") || take_utc_name(match, "GMT"))
		return !cursor_at_sign(&match->cursor) || take_offset(match, 5, 2);
	if (!take_named_zone(match, step, &zone))
		return false;
	match->moment->parts[PART_ZONE] = (Piece){start, (int) (match->cursor.at - start), zone.offset};
	match->moment->region = zone.region;
	return true;
}

static bool match_steps(Match *match, const PatternStep *step, int count);

static void
match_section(Match *match, const PatternStep *section)
{
	TextCursor start = match->cursor;
	Moment before = *match->moment;

	if (match_steps(match, section + 1, section->count))
		return;
	before.depends_on_digits = match->moment->depends_on_digits;
	*match->moment = before;
	match->cursor = start;
}

static bool
match_step(Match *match, const PatternStep *step)
{
	TextCursor *cursor = &match->cursor;
	Piece piece;

	switch (step->kind)
	{
		case STEP_TEXT:
			return cursor_take_folded(cursor, step->text, step->count);
		case STEP_NUMBER:
			return match_number(match, step);
		case STEP_FRACTION:
			return cursor_take_fraction(cursor, step->count, &piece) &&
				   set_part(match, step->part, piece);
		case STEP_NAME:
			/* Some locales number their months. */
			match->moment->depends_on_digits |= is_ascii_digit(cursor_peek(cursor));
			return date_names_take(match->pattern->names, step->names, cursor, &piece) &&
				   set_part(match, step->part, piece);
		case STEP_OFFSET:
			return match_offset(match, step);
		case STEP_GMT_OFFSET:
			return match_gmt_offset(match, step);
		case STEP_ZONE_ID:
		case STEP_ZONE_NAME:
			return match_zone(match, step);
		case STEP_OPTIONAL:
			match_section(match, step);
			return true;
	}
	pg_unreachable();
}

static bool
match_steps(Match *match, const PatternStep *step, int count)
{
	for (const PatternStep *end = step + count; step < end; step++)
	{
		if (!match_step(match, step))
			return false;
		if (step->kind == STEP_OPTIONAL)
			step += step->count;
	}
	return true;
}

bool
date_pattern_match(const DatePattern *pattern, TextCursor text, Moment *moment)
{
	Match match = {pattern, text, moment};

	moment_init(moment);
	moment->depends_on_digits = pattern->has_digit_text;
	if (pattern->matches_nothing || !match_steps(&match, pattern->steps, pattern->step_count) ||
		!cursor_done(&match.cursor))
		return false;

	/* An offset beside a region says which of a repeated hour is meant, but Spark ignores it. */
	if (!pattern->java_spellings && moment_has(moment, PART_OFFSET_HOUR))
		moment->region = NULL;
	return true;
}
