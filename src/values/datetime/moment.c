/*
 * moment.c
 *		Checks the parts of a date and time, and turns them into a value.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/datetime.h"

#include "values/datetime/moment.h"

/* Beyond the range of every part, and far from overflow. */
#define SATURATED_NUMBER 100000000

/* More digits than can change a double. */
#define MAX_FRACTION_DIGITS 40

int
cursor_count_digits(const TextCursor *cursor)
{
	const char *p = cursor->at;

	while (p < cursor->end && is_ascii_digit(*p))
		p++;
	return (int) (p - cursor->at);
}

bool
cursor_take_number(TextCursor *cursor, int min, int max, Piece *piece)
{
	Piece number = {cursor->at, 0, 0};
	int limit = (int) Min(max, cursor->end - cursor->at);

	for (; number.len < limit && is_ascii_digit(number.text[number.len]); number.len++)
		number.value = Min(number.value, SATURATED_NUMBER) * 10 + (number.text[number.len] - '0');
	if (number.len < min)
		return false;
	cursor->at += number.len;
	*piece = number;
	return true;
}

bool
cursor_take_fraction(TextCursor *cursor, int max, Piece *piece)
{
	int digits = cursor_count_digits(cursor);

	if (digits == 0)
		return false;
	*piece = (Piece){cursor->at, Min(digits, max), 0};
	for (int i = 0; i < MICROSECOND_DIGITS; i++)
		piece->value = piece->value * 10 + (i < piece->len ? piece->text[i] - '0' : 0);
	cursor->at += piece->len;
	return true;
}

bool
cursor_take_text(TextCursor *cursor, const char *text)
{
	const char *p = cursor->at;

	for (; *text; text++, p++)
		if (p == cursor->end || pg_ascii_tolower(*p) != pg_ascii_tolower(*text))
			return false;
	cursor->at = p;
	return true;
}

Piece
cursor_take_zone_name(TextCursor *cursor)
{
	const char *start = cursor->at;

	for (; !cursor_done(cursor); cursor->at++)
	{
		char c = *cursor->at;

		if (!is_ascii_letter(c) && !is_ascii_digit(c) && c != '/' && c != '_' && c != '+' &&
			c != '-')
			break;
	}
	return (Piece){start, (int) (cursor->at - start), 0};
}

void
moment_init(Moment *moment)
{
	memset(moment, 0, sizeof(Moment));
	moment->parts[PART_YEAR].value = 1970;
	moment->parts[PART_MONTH].value = 1;
	moment->parts[PART_DAY].value = 1;
	moment->parts[PART_ERA].value = ERA_AD;
}

int
moment_hour_of_day(const Moment *moment, int hour)
{
	int half = moment->parts[PART_MERIDIEM].value;
	bool from_one = moment->clock == CLOCK_1_TO_12 || moment->clock == CLOCK_1_TO_24;
	int hours = moment->clock == CLOCK_0_TO_11 || moment->clock == CLOCK_1_TO_12 ? 12 : 24;

	if (!moment_has(moment, PART_HOUR))
		return 12 * half;
	if (hour < from_one || hour >= hours + from_one)
		return -1;
	hour %= hours;
	if (hours == 12)
		return hour + 12 * half;
	return moment_has(moment, PART_MERIDIEM) && hour / 12 != half ? -1 : hour;
}

int
moment_offset(const Moment *moment)
{
	const Piece *parts = moment->parts;

	if (!moment_has(moment, PART_OFFSET_HOUR))
		return parts[PART_ZONE].value;

	int seconds = parts[PART_OFFSET_HOUR].value * SECS_PER_HOUR +
				  parts[PART_OFFSET_MINUTE].value * SECS_PER_MINUTE +
				  parts[PART_OFFSET_SECOND].value;

	return parts[PART_OFFSET_HOUR].text[-1] == '-' ? -seconds : seconds;
}

static bool
offset_is_valid(const Moment *moment)
{
	return moment->parts[PART_OFFSET_MINUTE].value < MINS_PER_HOUR &&
		   moment->parts[PART_OFFSET_SECOND].value < SECS_PER_MINUTE &&
		   abs(moment_offset(moment)) <= MAX_OFFSET_SECONDS;
}

/* Replaces the month and day by those of a day of the year, which they must not contradict. */
static bool
apply_day_of_year(const Moment *moment, int year, int *month, int *day)
{
	const int *month_lengths = day_tab[isleap(year)];
	int found_month = 1;
	int found_day = moment->parts[PART_DAY_OF_YEAR].value;

	while (found_month < MONTHS_PER_YEAR && found_day > month_lengths[found_month - 1])
		found_day -= month_lengths[found_month++ - 1];
	if ((moment_has(moment, PART_MONTH) && *month != found_month) ||
		(moment_has(moment, PART_DAY) && *day != found_day))
		return false;
	*month = found_month;
	*day = found_day;
	return true;
}

bool
moment_day(const Moment *moment, int64 *result)
{
	int year = moment->parts[PART_YEAR].value;
	int month = moment->parts[PART_MONTH].value;
	int day = moment->parts[PART_DAY].value;

	/* Java's years count through zero, unless they come with an era. */
	if (year < 1 && (moment->as_postgres || moment_has(moment, PART_ERA)))
		return false;
	if (moment->parts[PART_ERA].value == ERA_BC && moment_has(moment, PART_YEAR))
		year = 1 - year;
	if (moment_has(moment, PART_DAY_OF_YEAR) && !apply_day_of_year(moment, year, &month, &day))
		return false;
	if (month < 1 || month > MONTHS_PER_YEAR || day < 1 || day > day_tab[isleap(year)][month - 1] ||
		!IS_VALID_JULIAN(year, month, day))
		return false;

	int julian = date2j(year, month, day);

	*result = julian - POSTGRES_EPOCH_JDATE;
	return IS_VALID_DATE(*result) && (!moment_has(moment, PART_WEEKDAY) ||
									  moment->parts[PART_WEEKDAY].value == j2day(julian));
}

/* Through a double, as the server's input function does, so that ties fall the same way. */
static int
rounded_microseconds(Piece fraction)
{
	char number[MAX_FRACTION_DIGITS + 2] = ".";

	memcpy(number + 1, fraction.text, Min(fraction.len, MAX_FRACTION_DIGITS));
	return (int) rint(strtod(number, NULL) * USECS_PER_SEC);
}

bool
moment_time(const Moment *moment, int64 *time)
{
	const Piece *parts = moment->parts;
	int hour = moment_hour_of_day(moment, parts[PART_HOUR].value);
	int minute = parts[PART_MINUTE].value;
	int second = parts[PART_SECOND].value;
	int micros = parts[PART_FRACTION].value;
	int last_second = 59;

	if (moment->as_postgres)
	{
		if (parts[PART_FRACTION].len > MICROSECOND_DIGITS)
			micros = rounded_microseconds(parts[PART_FRACTION]);
		if (parts[PART_HOUR].value == HOURS_PER_DAY && moment->clock == CLOCK_0_TO_23)
			hour = HOURS_PER_DAY;
		if (minute == 59)
			last_second = 60;
	}
	if (hour < 0 || minute < 0 || minute > 59 || second < 0 || second > last_second)
		return false;
	*time = hour * USECS_PER_HOUR + minute * USECS_PER_MINUTE + second * USECS_PER_SEC + micros;
	return *time <= USECS_PER_DAY;
}

bool
moment_value(const Moment *moment, const MomentTarget *target, int64 *result)
{
	int64 day;
	int64 time;

	if (!moment_day(moment, &day) || !moment_time(moment, &time) || !offset_is_valid(moment))
		return false;
	if (target->type == DATEOID)
	{
		*result = day;
		return true;
	}
	if (day > TIMESTAMP_END_JULIAN - POSTGRES_EPOCH_JDATE)
		return false;

	/* The offset is that of the second as written, even if its fraction rounds up. */
	int64 second = (time - moment->parts[PART_FRACTION].value) / USECS_PER_SEC;

	*result = timestamp_in_zone(day * SECS_PER_DAY + second, time - second * USECS_PER_SEC,
								moment_zone(moment, target), target);
	return IS_VALID_TIMESTAMP(*result);
}
