/*
 * date_advice.c
 *		Writes the Java pattern that fits a value, for hints and for inference.
 *
 * Between its parts, an everyday date has only marks and a few fixed words, so the pattern gives
 * away nothing of the value but its shape.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "values/datetime/date_everyday.h"

typedef struct Writer
{
	StringInfoData out;
	const Moment *moment;
	DateNames *names;
} Writer;

static bool
touches_number(const Moment *moment, Piece piece)
{
	for (Part part = PART_YEAR; part <= PART_SECOND; part++)
	{
		Piece other = moment->parts[part];

		if (other.len > 0 && is_ascii_digit(other.text[0]) &&
			(other.text + other.len == piece.text || piece.text + piece.len == other.text))
			return true;
	}
	return false;
}

/* One letter takes any number of digits, so the pattern also fits values that are not padded. */
static const char *
number_letters(const Writer *writer, Piece piece, bool is_padded, const char *two_letters)
{
	bool is_fixed = piece.len == 2 && (is_padded || touches_number(writer->moment, piece));

	return is_fixed ? two_letters : two_letters + 1;
}

/* The letters for the longer of a short and a full name.  Moves the cursor past it. */
static const char *
name_letters(const Writer *writer, TextCursor *rest, NameSet short_set, const char *four_letters)
{
	TextCursor as_short = *rest;
	TextCursor as_full = *rest;
	Piece name;

	date_names_take(writer->names, short_set, &as_short, &name);
	date_names_take(writer->names, short_set + 1, &as_full, &name);
	*rest = as_full.at > as_short.at ? as_full : as_short;
	return as_full.at > as_short.at ? four_letters : four_letters + 1;
}

static const char *
offset_letters(const Moment *moment, TextCursor *rest)
{
	const Piece *parts = moment->parts;
	Part last = PART_OFFSET_SECOND;

	while (!moment_has(moment, last))
		last--;
	rest->at = parts[last].text + parts[last].len;

	bool is_basic = parts[PART_OFFSET_MINUTE].text == parts[PART_OFFSET_HOUR].text + 2 &&
					parts[PART_OFFSET_HOUR].len == 2;

	if (!moment_has(moment, PART_ZONE))
		return last == PART_OFFSET_SECOND             ? "XXXXX"
			   : last == PART_OFFSET_HOUR || is_basic ? "X"
													  : "XXX";
	if (pg_ascii_toupper(parts[PART_ZONE].text[0]) == 'G')
		return is_basic ? "'GMT'X" : "O";
	return last == PART_OFFSET_HOUR || is_basic ? "'UTC'X" : "VV";
}

/* The letters for a part, which the cursor is at.  Moves the cursor past it. */
static const char *
part_letters(const Writer *writer, Part part, TextCursor *rest)
{
	const Moment *moment = writer->moment;
	Piece piece = moment->parts[part];

	if (part == PART_WEEKDAY)
		return name_letters(writer, rest, NAMES_SHORT_WEEKDAYS, "EEEE");
	if (part == PART_MONTH && !is_ascii_digit(piece.text[0]))
		return name_letters(writer, rest, NAMES_SHORT_MONTHS, "MMMM");
	if (part >= PART_ZONE && moment_has(moment, PART_OFFSET_HOUR))
		return offset_letters(moment, rest);

	rest->at += piece.len;
	switch (part)
	{
		case PART_YEAR:
			return piece.len == 2 ? "yy" : "yyyy";
		case PART_MONTH:
			return number_letters(writer, piece, false, "MM");
		case PART_DAY:
			return number_letters(writer, piece, false, "dd");
		case PART_HOUR:
			return number_letters(writer, piece, false,
								  moment_has(moment, PART_MERIDIEM) ? "hh" : "HH");
		case PART_MINUTE:
			return number_letters(writer, piece, true, "mm");
		case PART_SECOND:
			return number_letters(writer, piece, true, "ss");
		case PART_FRACTION:
			return piece.len <= MICROSECOND_DIGITS ? "SSSSSS" : "SSSSSSSSS";
		case PART_MERIDIEM:
			return "a";
		case PART_ERA:
			return "G";
		default:
			return piece.len == 1 ? "XXX" : "z";
	}
}

/* The part that starts here, an offset with its sign; or PART_IGNORED. */
static Part
part_at(const Moment *moment, const char *at)
{
	for (Part part = PART_YEAR; part <= PART_OFFSET_HOUR; part++)
		if (moment_has(moment, part) && moment->parts[part].text - (part == PART_OFFSET_HOUR) == at)
			return part;
	return PART_IGNORED;
}

/* Copies the text up to the next part, in quotes if it has letters. */
static void
write_text(Writer *writer, TextCursor *rest)
{
	const char *start = rest->at;
	bool has_letters = false;

	do
		has_letters |= is_ascii_letter(*rest->at++);
	while (!cursor_done(rest) && part_at(writer->moment, rest->at) == PART_IGNORED);

	appendStringInfo(&writer->out, has_letters ? "'%.*s'" : "%.*s", (int) (rest->at - start),
					 start);
}

char *
date_pattern_of(TextCursor text, const Moment *moment, DateNames *names)
{
	Writer writer = {.moment = moment, .names = names};
	const Piece *parts = moment->parts;

	if (moment_has(moment, PART_IGNORED))
		return NULL;
	initStringInfo(&writer.out);
	while (!cursor_done(&text))
	{
		Part part = part_at(moment, text.at);

		if (part == PART_IGNORED)
		{
			write_text(&writer, &text);
			continue;
		}
		appendStringInfoString(&writer.out, part_letters(&writer, part, &text));

		/* A name that the locale spells otherwise. */
		if (text.at < parts[part].text + parts[part].len)
			return NULL;
	}
	return writer.out.data;
}
