/*
 * date_names.c
 *		The words in dates, from ICU.
 */
#include "postgres.h"

#include <unicode/ucal.h>
#include <unicode/uchar.h>
#include <unicode/udat.h>
#include <unicode/uloc.h>
#include <unicode/ustring.h>
#include <unicode/utf8.h>

#include "utils/memutils.h"

#include "values/datetime/date_names.h"

#define MAX_NAME_UNITS 64
#define MAX_NAME_BYTES (3 * MAX_NAME_UNITS)
#define MIN_ABBREVIATION 3

struct DateNames
{
	DateNames *next;
	char locale[ULOC_FULLNAME_CAPACITY];
	UDateFormat *format; /* NULL until the names are loaded; its pattern is a zone's full name */
	char *names[NAME_SET_COUNT][MONTHS_PER_YEAR]; /* UTF-8 */
	char gmt[MAX_NAME_BYTES + 1];
};

static const struct
{
	UDateFormatSymbolType symbols;
	int count;
	int first_index;
	int first_value;
} name_sets[NAME_SET_COUNT] = {
	[NAMES_SHORT_MONTHS] = {UDAT_SHORT_MONTHS, 12, 0, 1},
	[NAMES_MONTHS] = {UDAT_MONTHS, 12, 0, 1},
	[NAMES_SHORT_STANDALONE_MONTHS] = {UDAT_STANDALONE_SHORT_MONTHS, 12, 0, 1},
	[NAMES_STANDALONE_MONTHS] = {UDAT_STANDALONE_MONTHS, 12, 0, 1},
	[NAMES_SHORT_WEEKDAYS] = {UDAT_SHORT_WEEKDAYS, 7, UCAL_SUNDAY, 0},
	[NAMES_WEEKDAYS] = {UDAT_WEEKDAYS, 7, UCAL_SUNDAY, 0},
	[NAMES_SHORT_ERAS] = {UDAT_ERAS, 2, 0, ERA_BC},
	[NAMES_ERAS] = {UDAT_ERA_NAMES, 2, 0, ERA_BC},
	[NAMES_MERIDIEMS] = {UDAT_AM_PMS, 2, 0, 0},
};

static void
locale_of_tag(const char *tag, char locale[ULOC_FULLNAME_CAPACITY])
{
	UErrorCode status = U_ZERO_ERROR;
	int32_t parsed = 0;

	uloc_forLanguageTag(tag, locale, ULOC_FULLNAME_CAPACITY, &parsed, &status);
	if (status == U_ZERO_ERROR && tag[parsed] == '\0' && uloc_getISO3Language(locale)[0] != '\0')
	{
		/* Some locales default to another calendar, but the values are Gregorian in all. */
		uloc_setKeywordValue("calendar", "gregorian", locale, ULOC_FULLNAME_CAPACITY, &status);
		if (status == U_ZERO_ERROR)
			return;
	}
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid value for option \"locale\": \"%s\"", tag),
			errhint("Use a language tag with a hyphen, such as 'en-US' or 'de-DE'."));
}

DateNames *
date_names_for(const char *language_tag)
{
	static DateNames *known;
	char locale[ULOC_FULLNAME_CAPACITY] = "en_US";
	DateNames *names = known;

	if (language_tag)
		locale_of_tag(language_tag, locale);
	while (names && strcmp(names->locale, locale) != 0)
		names = names->next;
	if (names == NULL)
	{
		names = MemoryContextAllocZero(TopMemoryContext, sizeof(DateNames));
		strlcpy(names->locale, locale, sizeof(names->locale));
		names->next = known;
		known = names;
	}
	return names;
}

/* The format is in UTC, and has the pattern O. */
static void
load_gmt(DateNames *names, const UDateFormat *format, UErrorCode *status)
{
	UChar wide[MAX_NAME_UNITS];
	int32_t len = udat_format(format, 0, wide, MAX_NAME_UNITS, NULL, status);

	u_strToUTF8(names->gmt, MAX_NAME_BYTES, NULL, wide, len, status);
	names->gmt[strcspn(names->gmt, "+")] = '\0';
}

static void
load_names(DateNames *names)
{
	static const UChar gmt_pattern[] = {'O', 0};
	static const UChar zone_pattern[] = {'z', 'z', 'z', 'z', 0};
	static const UChar utc[] = {'U', 'T', 'C', 0};
	UErrorCode status = U_ZERO_ERROR;

	if (names->format)
		return;

	UDateFormat *format =
		udat_open(UDAT_PATTERN, UDAT_PATTERN, names->locale, utc, -1, gmt_pattern, -1, &status);

	load_gmt(names, format, &status);
	for (int set = 0; set < NAME_SET_COUNT; set++)
		for (int i = 0; i < name_sets[set].count && U_SUCCESS(status); i++)
		{
			UChar wide[MAX_NAME_UNITS];
			char utf8[MAX_NAME_BYTES + 1] = {0};
			int32_t len =
				udat_getSymbols(format, name_sets[set].symbols, name_sets[set].first_index + i,
								wide, MAX_NAME_UNITS, &status);

			u_strToUTF8(utf8, MAX_NAME_BYTES, NULL, wide, len, &status);
			names->names[set][i] = MemoryContextStrdup(TopMemoryContext, utf8);
		}
	if (U_FAILURE(status))
	{
		udat_close(format);
		ereport(ERROR, errcode(ERRCODE_SYSTEM_ERROR),
				errmsg("could not load the date names of locale \"%s\": %s", names->locale,
					   u_errorName(status)));
	}
	udat_applyPattern(format, false, zone_pattern, -1);
	names->format = format;
}

const char *
date_names_gmt(DateNames *names)
{
	load_names(names);
	return names->gmt;
}

/* Moves both cursors past the characters that are the same but for their case.  Counts them. */
static int
skip_common_prefix(TextCursor *a, TextCursor *b)
{
	int count = 0;

	for (; !cursor_done(a) && !cursor_done(b); count++)
	{
		int32_t a_len = 0;
		int32_t b_len = 0;
		UChar32 from_a;
		UChar32 from_b;

		U8_NEXT(a->at, a_len, a->end - a->at, from_a);
		U8_NEXT(b->at, b_len, b->end - b->at, from_b);

		/* Java's comparison, under which Turkish dotted and dotless i match too. */
		if (from_a < 0 || from_b < 0 ||
			(from_a != from_b && u_tolower(u_toupper(from_a)) != u_tolower(u_toupper(from_b))))
			break;
		a->at += a_len;
		b->at += b_len;
	}
	return count;
}

bool
cursor_take_folded(TextCursor *cursor, const char *text, int len)
{
	TextCursor rest = *cursor;
	TextCursor wanted = {text, text + len};

	skip_common_prefix(&rest, &wanted);
	if (!cursor_done(&wanted))
		return false;
	*cursor = rest;
	return true;
}

bool
date_names_take(DateNames *names, NameSet set, TextCursor *cursor, Piece *piece)
{
	*piece = (Piece){cursor->at, 0, 0};
	load_names(names);
	for (int i = 0; i < name_sets[set].count; i++)
	{
		const char *name = names->names[set][i];
		TextCursor rest = *cursor;

		if (cursor_take_folded(&rest, name, (int) strlen(name)) &&
			rest.at - cursor->at > piece->len)
			*piece =
				(Piece){cursor->at, (int) (rest.at - cursor->at), name_sets[set].first_value + i};
	}
	cursor->at += piece->len;
	return piece->len > 0;
}

bool
date_names_find_word(DateNames *names, Part part, Piece *word)
{
	int first_set = part == PART_MONTH ? NAMES_SHORT_MONTHS : NAMES_SHORT_WEEKDAYS;
	int last_set = part == PART_MONTH ? NAMES_STANDALONE_MONTHS : NAMES_WEEKDAYS;
	int begun = -1;
	bool begins_several = false;

	load_names(names);
	for (int set = first_set; set <= last_set; set++)
		for (int i = 0; i < name_sets[set].count; i++)
		{
			const char *name = names->names[set][i];
			TextCursor given = {word->text, word->text + word->len};
			TextCursor rest = {name, name + strlen(name)};
			int common = skip_common_prefix(&given, &rest);
			int value = name_sets[set].first_value + i;

			if (!cursor_done(&given))
				continue;
			if (cursor_done(&rest) || strcmp(rest.at, ".") == 0)
			{
				word->value = value;
				return true;
			}
			if (common >= MIN_ABBREVIATION)
			{
				begins_several |= begun >= 0 && begun != value;
				begun = value;
			}
		}
	word->value = begun;
	return begun >= 0 && !begins_several;
}

bool
date_names_take_zone(DateNames *names, TextCursor *cursor, Zone *zone)
{
	UChar text[MAX_NAME_BYTES];
	UChar wide_id[MAX_NAME_UNITS];
	char id[MAX_NAME_BYTES];
	UErrorCode status = U_ZERO_ERROR;
	int32_t len = (int32_t) Min(cursor->end - cursor->at, MAX_NAME_BYTES);
	int32_t parsed = 0;
	int32_t id_len = 0;

	load_names(names);
	u_strFromUTF8(text, lengthof(text), &len, cursor->at, len, &status);

	UCalendar *calendar = ucal_clone(udat_getCalendar(names->format), &status);

	udat_parseCalendar(names->format, calendar, text, len, &parsed, &status);
	id_len = ucal_getTimeZoneID(calendar, wide_id, lengthof(wide_id), &status);
	ucal_close(calendar);
	u_strToUTF8(id, sizeof(id), &id_len, wide_id, id_len, &status);
	if (U_FAILURE(status) || !zone_by_name(id, id_len, 0, zone))
		return false;

	/* ICU also takes abbreviations here, and guesses at their meaning. */
	u_strToUTF8(id, sizeof(id), &len, text, parsed, &status);
	if (U_FAILURE(status) || (len <= 5 && !IS_HIGHBIT_SET(id[0])))
		return false;
	cursor->at += len;
	return true;
}
