/*
 * local_times.c
 *		Between instants and what a zone's clocks show, a batch at a time.
 *
 * Far from a change of the clocks, the two differ by an offset that is looked up once for the day.
 * Near one, each value is put to the server's own functions, which settle gaps and overlaps.
 */
#include "postgres.h"

#include "utils/datetime.h"
#include "utils/timestamp.h"

#include "query/local_times.h"

#define CACHED_DAYS 8192
#define MARGIN_DAYS 2
#define UNSTEADY PG_INT32_MAX

typedef struct DayOffset
{
	uint32 tag;   /* the day, counted so that none is 0 */
	int32 offset; /* in seconds east of Greenwich, or UNSTEADY */
} DayOffset;

struct ZoneDays
{
	pg_tz *zone;
	bool is_fixed;
	long fixed_offset;
	DayOffset *offsets; /* unless it is fixed */
};

ZoneDays *
zone_days_for(pg_tz *zone, ZoneDays *previous, MemoryContext memory)
{
	ZoneDays *days = previous ? previous : MemoryContextAllocZero(memory, sizeof(ZoneDays));

	if (days->zone == zone)
		return days;
	if (days->offsets)
		pfree(days->offsets);
	*days = (ZoneDays){.zone = NULL};
	days->is_fixed = pg_get_timezone_offset(zone, &days->fixed_offset);
	if (!days->is_fixed)
		days->offsets = MemoryContextAllocZero(memory, CACHED_DAYS * sizeof(DayOffset));
	days->zone = zone;
	return days;
}

static pg_time_t
unix_seconds(int64 time)
{
	return (day_of(time) + POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY +
		   time_of_day(time) / USECS_PER_SEC;
}

static long
offset_at(pg_tz *zone, pg_time_t moment)
{
	return pg_localtime(&moment, zone)->tm_gmtoff;
}

/* The offset, if it is the same throughout the day and the margin on both sides. */
static pg_noinline int32
find_steady_offset(pg_tz *zone, int64 day)
{
	pg_time_t start = unix_seconds(day * USECS_PER_DAY) - (pg_time_t) MARGIN_DAYS * SECS_PER_DAY;
	pg_time_t end = start + (pg_time_t) (2 * MARGIN_DAYS + 1) * SECS_PER_DAY;
	pg_time_t change;
	long before;
	long after;
	int is_summer;
	int changes =
		pg_next_dst_boundary(&start, &before, &is_summer, &change, &after, &is_summer, zone);

	if (changes < 0 || (changes > 0 && change <= end) || labs(before) >= SECS_PER_DAY ||
		before != offset_at(zone, start) || before != offset_at(zone, end))
		return UNSTEADY;
	return (int32) before;
}

static inline int64
steady_offset(ZoneDays *days, int64 time)
{
	uint32 tag;
	DayOffset *cached;

	if (days->is_fixed)
		return days->fixed_offset;
	tag = day_of(time) - FIRST_ORDINARY_DAY + 1;
	cached = &days->offsets[tag % CACHED_DAYS];
	if (unlikely(cached->tag != tag))
		*cached = (DayOffset){tag, find_steady_offset(days->zone, day_of(time))};
	return cached->offset;
}

bool
instants_to_local(ZoneDays *days, const Selection *rows, int64 *times)
{
	bool all = true;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int64 *time = &times[rows->rows[i]];
		int64 offset = steady_offset(days, *time);

		if (unlikely(offset == UNSTEADY))
			offset = offset_at(days->zone, unix_seconds(*time));
		*time += offset * USECS_PER_SEC;
		all &= is_ordinary_time(*time);
	}
	return all;
}

bool
local_to_instants(ZoneDays *days, const Selection *rows, int64 *times)
{
	bool all = true;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int64 *time = &times[rows->rows[i]];
		int64 offset = steady_offset(days, *time);

		if (unlikely(offset == UNSTEADY))
		{
			struct pg_tm parts;
			fsec_t fraction;

			timestamp2tm(*time, NULL, &parts, &fraction, NULL, NULL);
			offset = -DetermineTimeZoneOffset(&parts, days->zone);
		}
		*time -= offset * USECS_PER_SEC;
		all &= is_ordinary_time(*time);
	}
	return all;
}
