/*
 * local_times.h
 *		Between instants and what a zone's clocks show, a batch at a time.
 */
#ifndef QUERY_LOCAL_TIMES_H
#define QUERY_LOCAL_TIMES_H

#include "datatype/timestamp.h"
#include "pgtime.h"

#include "values/vector.h"

/* The days that kernels work on: from the year 1 to about 100,000, counted as dates are. */
#define FIRST_ORDINARY_DAY INT64CONST(-730119)
#define END_OF_ORDINARY_DAYS INT64CONST(36000000)

static inline bool
is_ordinary_day(int64 day)
{
	return (day >= FIRST_ORDINARY_DAY) & (day < END_OF_ORDINARY_DAYS);
}

static inline bool
is_ordinary_time(int64 time)
{
	return (time >= FIRST_ORDINARY_DAY * USECS_PER_DAY) &
		   (time < END_OF_ORDINARY_DAYS * USECS_PER_DAY);
}

/* Of an ordinary time, as is the next. */
static inline int64
day_of(int64 time)
{
	return (int64) ((uint64) (time - FIRST_ORDINARY_DAY * USECS_PER_DAY) / USECS_PER_DAY) +
		   FIRST_ORDINARY_DAY;
}

static inline int64
time_of_day(int64 time)
{
	return time - day_of(time) * USECS_PER_DAY;
}

/* A zone's offsets, on the days that it has been asked about. */
typedef struct ZoneDays ZoneDays;

/* Takes the last result, or NULL, and keeps what that knows if the zone is the same. */
extern ZoneDays *zone_days_for(pg_tz *zone, ZoneDays *previous, MemoryContext memory);

/* Both change the given rows in place.  They take ordinary times, and say whether they give such. */
extern bool instants_to_local(ZoneDays *days, const Selection *rows, int64 *times);
extern bool local_to_instants(ZoneDays *days, const Selection *rows, int64 *times);

#endif
