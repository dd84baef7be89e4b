/*
 * calendar.c
 *		Kernels for dates, timestamps and intervals.
 *
 * Most take three steps, each over the whole batch: from the argument's type to local times in
 * microseconds, the work itself, and from there to the result's type.  Infinities and years before
 * the first are left to the server.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "parser/scansup.h"
#include "utils/datetime.h"
#include "utils/fmgroids.h"
#include "utils/timestamp.h"

#include "query/function_kernels.h"
#include "query/local_times.h"

#define UNIX_EPOCH_DAY ((int64) UNIX_EPOCH_JDATE - POSTGRES_EPOCH_JDATE)
#define MICROSECOND_SCALE 6
#define NO_UNIT (-1)

/* An interval within these limits cannot make an ordinary time overflow. */
#define MAX_MONTHS 120000
#define MAX_DAYS 3650000

static ZoneDays *
days_in_zone(KernelCall *call, pg_tz *zone)
{
	return call->state = zone_days_for(zone, call->state, call->memory);
}

/* In microseconds, with no regard to a zone.  False unless all are ordinary. */
static bool
read_times(const ValueVector *in, const Selection *rows, int64 *times)
{
	const int64 *values = in->integers;
	bool is_date = in->type == DATEOID;
	bool all = true;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];

		all &= is_date ? is_ordinary_day(values[row]) : is_ordinary_time(values[row]);
		times[row] = (int64) ((uint64) values[row] * (is_date ? USECS_PER_DAY : 1));
	}
	return all;
}

static bool
read_local_times(KernelCall *call, const ValueVector *in, const Selection *rows, int64 *times)
{
	return read_times(in, rows, times) &&
		   (in->type != TIMESTAMPTZOID ||
			instants_to_local(days_in_zone(call, session_timezone), rows, times));
}

/* Turns the local times in a vector into values of its type. */
static bool
finish_local_times(KernelCall *call, const Selection *rows, ValueVector *out)
{
	int64 *times = out->integers;

	if (out->type == DATEOID)
		for (int i = 0, count = rows->count; i < count; i++)
			times[rows->rows[i]] = day_of(times[rows->rows[i]]);
	return out->type != TIMESTAMPTZOID ||
		   local_to_instants(days_in_zone(call, session_timezone), rows, times);
}

static bool
cast_moments(KernelCall *call, const Selection *rows, ValueVector *out)
{
	return read_local_times(call, call->args[0], rows, out->integers) &&
		   finish_local_times(call, rows, out);
}

/* The first argument, which names a unit or a zone.  NULL if it differs from row to row. */
static char *
constant_name(const KernelCall *call, const Selection *rows)
{
	CsvField name = call->args[0]->texts[rows->rows[0]];

	return call->is_constant[0] && name.len < NAMEDATALEN ? pnstrdup(name.text, name.len) : NULL;
}

/* AT TIME ZONE.  A name without a slash may be an abbreviation, which has rules of its own. */
static bool
shift_to_zone(KernelCall *call, const Selection *rows, ValueVector *out)
{
	char *name = constant_name(call, rows);
	pg_tz *zone = name && strchr(name, '/') ? pg_tzset(name) : NULL;

	if (zone == NULL || !pg_tz_acceptable(zone) || !read_times(call->args[1], rows, out->integers))
		return false;
	return out->type == TIMESTAMPOID
			   ? instants_to_local(days_in_zone(call, zone), rows, out->integers)
			   : local_to_instants(days_in_zone(call, zone), rows, out->integers);
}

/* One of the server's DTK_ codes, or NO_UNIT.  Only extract knows the special words, such as dow. */
static int
unit_of(const KernelCall *call, const Selection *rows, bool allow_special)
{
	char *name = constant_name(call, rows);
	int unit;
	int type;

	if (name == NULL)
		return NO_UNIT;
	name = downcase_truncate_identifier(name, (int) strlen(name), false);
	type = DecodeUnits(0, name, &unit);
	if (type == UNKNOWN_FIELD && allow_special)
		type = DecodeSpecial(0, name, &unit);
	return type == UNITS || (type == RESERV && unit == DTK_EPOCH) ? unit : NO_UNIT;
}

typedef struct CivilDate
{
	int year;
	int month;
	int day;
} CivilDate;

/* Of an ordinary day.  Years are counted from March here, so that a leap day comes last. */
static inline CivilDate
civil_date(int64 day)
{
	const uint32 days_from_march_to_january = 306;
	uint32 quarters = 4 * (uint32) (day - FIRST_ORDINARY_DAY + days_from_march_to_january) + 3;
	uint32 century = quarters / 146097; /* days in 400 years */
	uint32 in_century = quarters % 146097 | 3;
	uint32 in_year = in_century % 1461 / 4; /* days in 4 years */
	uint32 month = (5 * in_year + 2) / 153; /* days in 5 months */
	uint32 is_next_year = in_year >= days_from_march_to_january;

	return (CivilDate){(int) (100 * century + in_century / 1461 + is_next_year),
					   (int) (month + 3 - MONTHS_PER_YEAR * is_next_year),
					   (int) (in_year - (153 * month + 2) / 5 + 1)};
}

static inline int64
day_number(int year, int month, int day)
{
	return date2j(year, month, day) - POSTGRES_EPOCH_JDATE;
}

/* The first ordinary day is a Monday. */
static inline int
days_since_monday(int64 day)
{
	return (int) ((uint32) (day - FIRST_ORDINARY_DAY) % 7);
}

/* The length of a unit that is shorter than a day; otherwise 0. */
static int64
clock_unit_length(int unit)
{
	return unit == DTK_HOUR     ? USECS_PER_HOUR
		   : unit == DTK_MINUTE ? USECS_PER_MINUTE
		   : unit == DTK_SECOND ? USECS_PER_SEC
								: 0;
}

static inline int64
first_day_of(int unit, int64 day)
{
	CivilDate date;

	if (unit == DTK_DAY)
		return day;
	if (unit == DTK_WEEK)
		return day - days_since_monday(day);
	date = civil_date(day);
	if (unit == DTK_MONTH)
		return day - date.day + 1;
	return day_number(date.year, unit == DTK_YEAR ? 1 : (date.month - 1) / 3 * 3 + 1, 1);
}

static pg_attribute_always_inline void
truncate_to_days(int unit, const Selection *rows, int64 *times)
{
	for (int i = 0, count = rows->count; i < count; i++)
		times[rows->rows[i]] = first_day_of(unit, day_of(times[rows->rows[i]])) * USECS_PER_DAY;
}

static bool
truncate_moments(KernelCall *call, const Selection *rows, ValueVector *out)
{
	int unit = unit_of(call, rows, false);
	int64 length = clock_unit_length(unit);
	int64 *times = out->integers;

	if ((length == 0 && unit != DTK_DAY && unit != DTK_WEEK && unit != DTK_MONTH &&
		 unit != DTK_QUARTER && unit != DTK_YEAR) ||
		!read_local_times(call, call->args[1], rows, times))
		return false;

	if (length > 0)
	{
		/* Within a day, the server keeps the offset that the value had. */
		for (int i = 0, count = rows->count; i < count; i++)
		{
			int row = rows->rows[i];

			times[row] = call->args[1]->integers[row] - time_of_day(times[row]) % length;
		}
		return true;
	}
	if (unit == DTK_MONTH)
		truncate_to_days(DTK_MONTH, rows, times);
	else
		truncate_to_days(unit, rows, times);
	return finish_local_times(call, rows, out);
}

/* Seconds and the epoch are in microseconds.  False for a unit that is left to the server. */
static pg_attribute_always_inline bool
field_of(int unit, int64 time, int64 *field)
{
	int64 day = day_of(time);
	int64 thursday = day - days_since_monday(day) + 3; /* whose year a week belongs to */

	switch (unit)
	{
		case DTK_YEAR:
			*field = civil_date(day).year;
			return true;
		case DTK_QUARTER:
			*field = (civil_date(day).month + 2) / 3;
			return true;
		case DTK_MONTH:
			*field = civil_date(day).month;
			return true;
		case DTK_DAY:
			*field = civil_date(day).day;
			return true;
		case DTK_DOY:
			*field = day - first_day_of(DTK_YEAR, day) + 1;
			return true;
		case DTK_DOW:
			*field = days_since_monday(day + 1);
			return true;
		case DTK_ISODOW:
			*field = days_since_monday(day) + 1;
			return true;
		case DTK_WEEK:
			*field = (thursday - first_day_of(DTK_YEAR, thursday)) / 7 + 1;
			return true;
		case DTK_ISOYEAR:
			*field = civil_date(thursday).year;
			return true;
		case DTK_HOUR:
			*field = time_of_day(time) / USECS_PER_HOUR;
			return true;
		case DTK_MINUTE:
			*field = time_of_day(time) / USECS_PER_MINUTE % MINS_PER_HOUR;
			return true;
		case DTK_SECOND:
			*field = time_of_day(time) % USECS_PER_MINUTE;
			return true;
		case DTK_EPOCH:
			*field = time - UNIX_EPOCH_DAY * USECS_PER_DAY;
			return true;
		default:
			return false;
	}
}

/* extract gives a numeric, and date_part a double, which is rounded just as the server rounds it. */
static inline void
store_field(ValueVector *out, int row, int64 whole, int64 microseconds, int scale)
{
	if (out->kind == VECTOR_FLOAT)
		out->floats[row] = (double) whole + (scale > 0 ? (double) microseconds / USECS_PER_SEC : 0);
	else
	{
		out->integers[row] = scale > 0 ? whole * USECS_PER_SEC + microseconds : whole;
		out->scales[row] = scale;
	}
}

static pg_attribute_always_inline bool
store_fields(int unit, int scale, const int64 *times, const Selection *rows, ValueVector results)
{
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		int64 field;

		if (!field_of(unit, times[row], &field))
			return false;
		if (unit == DTK_EPOCH && scale > 0)
			store_field(&results, row, 0, field, scale);
		else if (unit == DTK_EPOCH || unit == DTK_SECOND)
			store_field(&results, row, field / USECS_PER_SEC, field % USECS_PER_SEC, scale);
		else
			store_field(&results, row, field, 0, 0);
	}
	return true;
}

static bool
extract_fields(KernelCall *call, const Selection *rows, ValueVector *out)
{
	const ValueVector *in = call->args[1];
	int unit = unit_of(call, rows, true);
	int scale =
		unit == DTK_SECOND || (unit == DTK_EPOCH && in->type != DATEOID) ? MICROSECOND_SCALE : 0;
	int64 times[MAX_BATCH_ROWS];

	if ((in->type == DATEOID && clock_unit_length(unit) > 0) ||
		!(unit == DTK_EPOCH ? read_times(in, rows, times)
							: read_local_times(call, in, rows, times)))
		return false;
	out->common_scale = scale;

	/* The commonest have loops of their own. */
	if (unit == DTK_YEAR)
		return store_fields(DTK_YEAR, 0, times, rows, *out);
	if (unit == DTK_MONTH)
		return store_fields(DTK_MONTH, 0, times, rows, *out);
	if (unit == DTK_HOUR)
		return store_fields(DTK_HOUR, 0, times, rows, *out);
	return store_fields(unit, scale, times, rows, *out);
}

static inline bool
is_ordinary_interval(const Interval *interval)
{
	return interval->month >= -MAX_MONTHS && interval->month <= MAX_MONTHS &&
		   interval->day >= -MAX_DAYS && interval->day <= MAX_DAYS &&
		   interval->time >= -MAX_DAYS * USECS_PER_DAY &&
		   interval->time <= MAX_DAYS * USECS_PER_DAY;
}

/* Only the days or the epoch, of intervals without months, as the difference of two times is. */
static bool
extract_from_intervals(KernelCall *call, const Selection *rows, ValueVector *out)
{
	int unit = unit_of(call, rows, true);

	if (unit != DTK_EPOCH && unit != DTK_DAY)
		return false;
	out->common_scale = unit == DTK_EPOCH ? MICROSECOND_SCALE : 0;
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		const Interval *interval = DatumGetIntervalP(call->args[1]->datums[row]);

		if (interval->month != 0 || !is_ordinary_interval(interval))
			return false;
		store_field(out, row, (int64) interval->day * (unit == DTK_EPOCH ? SECS_PER_DAY : 1),
					interval->time, out->common_scale);
	}
	return true;
}

/* Past the end of a shorter month, it stops at the last day.  The result need not be ordinary. */
static inline int64
add_months(int64 time, int months)
{
	CivilDate date = civil_date(day_of(time));
	int total = date.year * MONTHS_PER_YEAR + date.month - 1 + months;
	int year = total / MONTHS_PER_YEAR;
	int month = total % MONTHS_PER_YEAR;

	if (year < 1)
		return DT_NOBEGIN;
	return day_number(year, month + 1, Min(date.day, day_tab[isleap(year)][month])) *
			   USECS_PER_DAY +
		   time_of_day(time);
}

/* Months and days go by the local calendar. */
static bool
move_by_calendar(KernelCall *call, int months, int days, const Selection *rows, ValueVector *out)
{
	int64 *times = out->integers;
	bool all = true;

	if (months == 0 && days == 0)
		return true;
	if (!read_local_times(call, out, rows, times))
		return false;
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int64 *time = &times[rows->rows[i]];

		*time = months != 0 ? add_months(*time, months) : *time + days * USECS_PER_DAY;
		all &= is_ordinary_time(*time);
	}
	return all && finish_local_times(call, rows, out);
}

/* As in the server: first the months, then the days, then the time. */
static bool
interval_loop(int sign, KernelCall *call, const Selection *rows, ValueVector *out)
{
	const Interval *interval = DatumGetIntervalP(call->args[1]->datums[rows->rows[0]]);

	if (!call->is_constant[1] || !is_ordinary_interval(interval) ||
		!read_times(call->args[0], rows, out->integers) ||
		!move_by_calendar(call, sign * interval->month, 0, rows, out) ||
		!move_by_calendar(call, 0, sign * interval->day, rows, out))
		return false;
	for (int i = 0, count = rows->count; i < count; i++)
		out->integers[rows->rows[i]] += sign * interval->time;
	return read_times(out, rows, out->integers);
}

DEFINE_KERNEL(add_intervals, interval_loop, 1)
DEFINE_KERNEL(subtract_intervals, interval_loop, -1)

/* A date plus or minus days, or minus a date. */
static pg_attribute_always_inline bool
days_loop(int sign, KernelCall *call, const Selection *rows, ValueVector *out)
{
	const int64 *lefts = call->args[0]->integers;
	const int64 *rights = call->args[1]->integers;
	int64 *results = out->integers;
	const int64 *other_dates = out->type == DATEOID ? results : rights;
	bool all = true;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];

		results[row] = lefts[row] + sign * rights[row];
		all &= is_ordinary_day(lefts[row]) && is_ordinary_day(other_dates[row]);
	}
	return all;
}

DEFINE_KERNEL(add_days, days_loop, 1)
DEFINE_KERNEL(subtract_days, days_loop, -1)

static bool
subtract_moments(KernelCall *call, const Selection *rows, ValueVector *out)
{
	Interval *intervals = palloc(rows->count * sizeof(Interval));

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		int64 left = call->args[0]->integers[row];
		int64 right = call->args[1]->integers[row];

		if (!is_ordinary_time(left) || !is_ordinary_time(right))
			return false;
		intervals[i] = (Interval){.day = (int32) ((left - right) / USECS_PER_DAY),
								  .time = (left - right) % USECS_PER_DAY};
		out->datums[row] = IntervalPGetDatum(&intervals[i]);
	}
	return true;
}

const KernelEntry calendar_kernels[] = {
	{cast_moments,
	 {F_DATE_TIMESTAMP, F_DATE_TIMESTAMPTZ, F_TIMESTAMP_DATE, F_TIMESTAMP_TIMESTAMPTZ,
	  F_TIMESTAMPTZ_DATE, F_TIMESTAMPTZ_TIMESTAMP}},
	{shift_to_zone, {F_TIMEZONE_TEXT_TIMESTAMP, F_TIMEZONE_TEXT_TIMESTAMPTZ}},
	{truncate_moments, {F_DATE_TRUNC_TEXT_TIMESTAMP, F_DATE_TRUNC_TEXT_TIMESTAMPTZ}},
	{extract_fields,
	 {F_EXTRACT_TEXT_DATE, F_EXTRACT_TEXT_TIMESTAMP, F_EXTRACT_TEXT_TIMESTAMPTZ,
	  F_DATE_PART_TEXT_TIMESTAMP, F_DATE_PART_TEXT_TIMESTAMPTZ}},
	{extract_from_intervals, {F_EXTRACT_TEXT_INTERVAL, F_DATE_PART_TEXT_INTERVAL}},
	{add_intervals, {F_DATE_PL_INTERVAL, F_TIMESTAMP_PL_INTERVAL, F_TIMESTAMPTZ_PL_INTERVAL}},
	{subtract_intervals, {F_DATE_MI_INTERVAL, F_TIMESTAMP_MI_INTERVAL, F_TIMESTAMPTZ_MI_INTERVAL}},
	{add_days, {F_DATE_PLI}},
	{subtract_days, {F_DATE_MII, F_DATE_MI}},
	{subtract_moments, {F_TIMESTAMP_MI, F_TIMESTAMPTZ_MI}},
	{NULL},
};
