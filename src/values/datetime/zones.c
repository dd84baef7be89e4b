/*
 * zones.c
 *		Time zones: the server's rules, under the names that ICU knows, with a cache of offsets.
 */
#include "postgres.h"

#include <unicode/ucal.h>
#include <unicode/ustring.h>

#include "datatype/timestamp.h"
#include "pgtime.h"
#include "utils/memutils.h"

#include "compat.h"
#include "values/datetime/zones.h"

#define MAX_ZONE_NAME 64

/* Offsets are cached for periods of 2^20 seconds, twelve days; the cache spans 34 years. */
#define PERIOD_BITS 20
#define CACHED_PERIODS 1024
#define NO_PERIOD PG_INT32_MIN

#define UNIX_TO_POSTGRES_SECONDS ((int64) (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY)

/* A stretch of time in which the offset changes at most once. */
typedef struct Period
{
	int32 number;
	int32 change; /* in UTC, counted from the period's start */
	int32 before;
	int32 after;
} Period;

struct Region
{
	pg_tz *rules;
	Region *next;
	Period periods[CACHED_PERIODS];
};

#define HOURS(h) ((int) ((h) *SECS_PER_HOUR))

/* Those in everyday use.  The server's own list gives one meaning to each, without a word. */
static const ZoneAbbreviation abbreviations[] = {
	{"Z", 0},
	{"UT", 0},
	{"UTC", 0},
	{"GMT", 0},
	{"WET", HOURS(0), "Atlantic/Canary"},
	{"WEST", HOURS(1), "Atlantic/Canary"},
	{"BST", HOURS(1), "Europe/London", true},
	{"CET", HOURS(1), "Europe/Paris"},
	{"CEST", HOURS(2), "Europe/Paris"},
	{"EET", HOURS(2), "Europe/Bucharest"},
	{"EEST", HOURS(3), "Europe/Bucharest"},
	{"MSK", HOURS(3), "Europe/Moscow", .has_moved = true},
	{"WAT", HOURS(1), "Africa/Lagos"},
	{"SAST", HOURS(2), "Africa/Johannesburg"},
	{"EAT", HOURS(3), "Africa/Nairobi"},
	{"PKT", HOURS(5), "Asia/Karachi"},
	{"IST", HOURS(5.5), "Asia/Kolkata", true},
	{"HKT", HOURS(8), "Asia/Hong_Kong"},
	{"SGT", HOURS(8), "Asia/Singapore", .has_moved = true},
	{"JST", HOURS(9), "Asia/Tokyo"},
	{"KST", HOURS(9), "Asia/Seoul", .has_moved = true},
	{"AWST", HOURS(8), "Australia/Perth"},
	{"ACST", HOURS(9.5), "Australia/Adelaide"},
	{"ACDT", HOURS(10.5), "Australia/Adelaide"},
	{"AEST", HOURS(10), "Australia/Sydney"},
	{"AEDT", HOURS(11), "Australia/Sydney"},
	{"NZST", HOURS(12), "Pacific/Auckland"},
	{"NZDT", HOURS(13), "Pacific/Auckland"},
	{"AST", HOURS(-4), "America/Halifax", true},
	{"ADT", HOURS(-3), "America/Halifax", true},
	{"EST", HOURS(-5), "America/New_York"},
	{"EDT", HOURS(-4), "America/New_York"},
	{"CST", HOURS(-6), "America/Chicago", true},
	{"CDT", HOURS(-5), "America/Chicago", true},
	{"MST", HOURS(-7), "America/Denver"},
	{"MDT", HOURS(-6), "America/Denver"},
	{"PST", HOURS(-8), "America/Los_Angeles"},
	{"PDT", HOURS(-7), "America/Los_Angeles"},
	{"AKST", HOURS(-9), "America/Juneau"},
	{"AKDT", HOURS(-8), "America/Juneau"},
	{"HST", HOURS(-10), "Pacific/Honolulu"},
};

const ZoneAbbreviation *
zone_abbreviation(const char *name, int len)
{
	for (size_t i = 0; i < lengthof(abbreviations); i++)
		if (strlen(abbreviations[i].name) == (size_t) len &&
			pg_strncasecmp(abbreviations[i].name, name, len) == 0)
			return &abbreviations[i];
	return NULL;
}

/* The server never frees a zone's rules either, and there are only a few hundred. */
static Zone
zone_with_rules(pg_tz *rules)
{
	static Region *regions;
	Region *region = regions;
	long fixed_offset;

	while (region && region->rules != rules)
		region = region->next;
	if (region)
		return (Zone){region, 0};
	if (pg_get_timezone_offset(rules, &fixed_offset))
		return (Zone){NULL, (int) fixed_offset};

	region = MemoryContextAlloc(TopMemoryContext, sizeof(Region));
	region->rules = rules;
	for (int i = 0; i < CACHED_PERIODS; i++)
		region->periods[i].number = NO_PERIOD;
	region->next = regions;
	regions = region;
	return (Zone){region, 0};
}

pg_tz *
zone_rules(Zone zone)
{
	return zone.region ? zone.region->rules : pg_tzset_offset(-zone.offset);
}

/* The zone's main name, if ICU knows this name for it, in this letter case. */
static bool
main_name(const char *name, char found_name[MAX_ZONE_NAME])
{
	UChar given[MAX_ZONE_NAME];
	UChar found[MAX_ZONE_NAME];
	UErrorCode status = U_ZERO_ERROR;
	UBool is_known = false;

	u_uastrcpy(given, name);
	ucal_getCanonicalTimeZoneID(given, -1, found, MAX_ZONE_NAME - 1, &is_known, &status);
	if (status != U_ZERO_ERROR || !is_known)
		return false;
	compat_icu_zone_name(given, found, MAX_ZONE_NAME - 1, &status);
	if (status != U_ZERO_ERROR)
		return false;
	u_austrcpy(found_name, found);
	return true;
}

bool
zone_by_name(const char *text, int len, int flags, Zone *zone)
{
	char name[MAX_ZONE_NAME] = {0};
	char found_name[MAX_ZONE_NAME];

	if (len < 1 || len >= MAX_ZONE_NAME)
		return false;
	for (int i = 0; i < len; i++)
	{
		if (text[i] <= ' ' || text[i] > 'z' || text[i] == '.')
			return false;
		name[i] = text[i];
	}

	/*
	 * The server would take any word with a number for a POSIX rule, and searches its folders for
	 * every other.  So of the names that ICU lacks, it is asked only about Area/Place.
	 */
	bool is_known = main_name(name, found_name);

	if (!is_known && (!strchr(name, '/') || strpbrk(name, "0123456789")))
		return false;

	pg_tz *rules = pg_tzset(name);

	if (rules == NULL && is_known && (len > 3 || (flags & ZONE_SHORT_IDS)))
		rules = pg_tzset(found_name);
	if (rules == NULL || !pg_tz_acceptable(rules))
		return false;
	if (!is_known && (flags & ZONE_EXACT_CASE) && strcmp(name, pg_get_timezone_name(rules)) != 0)
		return false;
	*zone = zone_with_rules(rules);
	return true;
}

/* Reads what follows an offset's sign. */
static bool
read_offset(const char *text, int len, int *seconds)
{
	static const char *const forms[] = {"9",    "99",   "9999",  "999999",  "9:9",
										"9:99", "99:9", "99:99", "9:99:99", "99:99:99"};

	for (size_t i = 0; i < lengthof(forms); i++)
	{
		const char *form = forms[i];
		int parts[3] = {0};
		int part = 0;
		int at = 0;

		if (strlen(form) != (size_t) len)
			continue;
		for (; at < len; at++)
		{
			if (form[at] == ':' ? text[at] != ':' : text[at] < '0' || text[at] > '9')
				break;
			if (form[at] == ':' || (at > 0 && at % 2 == 0 && !strchr(form, ':')))
				part++;
			if (form[at] != ':')
				parts[part] = parts[part] * 10 + (text[at] - '0');
		}
		*seconds = parts[0] * SECS_PER_HOUR + parts[1] * SECS_PER_MINUTE + parts[2];
		if (at == len)
			return parts[1] < MINS_PER_HOUR && parts[2] < SECS_PER_MINUTE &&
				   *seconds <= MAX_OFFSET_SECONDS;
	}
	return false;
}

bool
zone_by_id(const char *id, int len, int flags, Zone *zone)
{
	static const char *const prefixes[] = {"", "UTC", "GMT", "UT", "Z"};

	*zone = (Zone){NULL, 0};
	for (size_t i = 0; i < lengthof(prefixes) && len > 0; i++)
	{
		const char *prefix = prefixes[i];
		int at = (int) strlen(prefix);

		if (at > len || ((flags & ZONE_EXACT_CASE) ? strncmp(id, prefix, at)
												   : pg_strncasecmp(id, prefix, at)) != 0)
			continue;
		if (at == len)
			return true;
		if (prefix[0] == 'Z' || (id[at] != '+' && id[at] != '-'))
			continue;
		if (!read_offset(id + at + 1, len - at - 1, &zone->offset))
			return false;
		if (id[at] == '-')
			zone->offset = -zone->offset;
		return true;
	}
	return zone_by_name(id, len, flags, zone);
}

Zone
zone_of_settings(const ValueSettings *settings)
{
	const char *id = settings->time_zone;
	Zone zone;

	if (id == NULL)
		return zone_with_rules(session_timezone);

	int len = (int) strlen(id);
	const ZoneAbbreviation *abbreviation = zone_abbreviation(id, len);
	bool is_ambiguous = abbreviation && abbreviation->is_ambiguous;

	/* Java has meanings of its own for short names: to it, BST is Bangladesh. */
	bool takes_short_id = settings->java_spellings || (abbreviation && !is_ambiguous);

	if (!zone_by_id(id, len, takes_short_id ? ZONE_SHORT_IDS : 0, &zone))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid value for option \"timeZone\": \"%s\"", id),
			is_ambiguous ? errdetail("This abbreviation stands for several zones.") : 0,
			errhint("Use a region such as '%s', or an offset such as '+02:00'.",
					abbreviation && abbreviation->region ? abbreviation->region : "Europe/Paris"));
	return zone;
}

bool
zone_of_abbreviation(const ZoneAbbreviation *abbreviation, bool by_region, Zone *zone)
{
	const char *region = abbreviation->region;

	*zone = (Zone){NULL, abbreviation->offset};
	if (region == NULL || !(by_region || abbreviation->has_moved))
		return true;
	return zone_by_name(region, (int) strlen(region), 0, zone);
}

/* The first change after a time in UTC, or PG_INT64_MAX.  Sets the period's two offsets. */
static int64
next_change(const Region *region, int64 from, Period *period)
{
	pg_time_t time = from + UNIX_TO_POSTGRES_SECONDS;
	pg_time_t change;
	long before = 0;
	long after = 0;
	int is_summer;
	bool found = pg_next_dst_boundary(&time, &before, &is_summer, &change, &after, &is_summer,
									  region->rules) > 0;

	period->before = (int32) before;
	period->after = (int32) (found ? after : before);
	return found ? change - UNIX_TO_POSTGRES_SECONDS : PG_INT64_MAX;
}

/* No offset reaches a day, so changes further than that from the period do not concern it. */
static pg_noinline void
load_period(const Region *region, int64 local_seconds, Period *period)
{
	int32 number = (int32) (local_seconds >> PERIOD_BITS);
	int64 start = (int64) number * (1 << PERIOD_BITS);
	int64 horizon = start + (1 << PERIOD_BITS) + SECS_PER_DAY;
	int64 change = next_change(region, start - SECS_PER_DAY, period);
	Period following;

	period->number = number;
	if (change <= horizon && next_change(region, change, &following) <= horizon)
	{
		/* Two changes in one period: answer for this time alone. */
		period->number = NO_PERIOD;
		change = next_change(region, local_seconds - SECS_PER_DAY, period);
	}
	if (change > horizon)
		period->after = period->before;
	period->change = (int32) (Min(change, horizon) - start);
}

int
region_offset(Region *region, int64 local_seconds, bool earlier_in_overlap)
{
	int64 number = local_seconds >> PERIOD_BITS;
	Period *period = &region->periods[number & (CACHED_PERIODS - 1)];

	if (unlikely(period->number != number))
		load_period(region, local_seconds, period);

	int64 within = local_seconds & ((1 << PERIOD_BITS) - 1);
	int shift = earlier_in_overlap ? Max(period->before, period->after) : period->after;

	return within < period->change + shift ? period->before : period->after;
}
