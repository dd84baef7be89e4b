/*
 * zones.h
 *		Time zones by name, and their offsets.
 */
#ifndef VALUES_DATETIME_ZONES_H
#define VALUES_DATETIME_ZONES_H

#include "pgtime.h"

#include "options/settings.h"

#define MAX_OFFSET_SECONDS (18 * SECS_PER_HOUR)

/* A zone whose offset changes.  It lasts as long as the connection. */
typedef struct Region Region;

typedef struct Zone
{
	Region *region; /* NULL for a fixed offset */
	int offset;     /* seconds east of Greenwich */
} Zone;

typedef struct ZoneAbbreviation
{
	const char *name;
	int offset;
	const char *region; /* what Java's pattern letter z makes of it; NULL for the offset */
	bool is_ambiguous;
	bool has_moved; /* its offset has changed over the years, so only the region says what it was */
} ZoneAbbreviation;

/* For zone_by_name and zone_by_id. */
#define ZONE_EXACT_CASE 0x1
#define ZONE_SHORT_IDS 0x2 /* Java's three-letter names for regions, such as PST */

/* Finds a name of the time zone database, such as Europe/Paris.  Never throws. */
extern bool zone_by_name(const char *name, int len, int flags, Zone *zone);

/* Finds an abbreviation such as CEST, in any letter case.  NULL if it is not a common one. */
extern const ZoneAbbreviation *zone_abbreviation(const char *name, int len);

/* The zone that it stands for: its offset, or else (or if by_region) its region. */
extern bool zone_of_abbreviation(const ZoneAbbreviation *abbreviation, bool by_region, Zone *zone);

/* Reads one of Java's zone ids: Z, +02:00, GMT+2 (which is east), or a name.  Never throws. */
extern bool zone_by_id(const char *id, int len, int flags, Zone *zone);

/* The zone that the timeZone option names, else the connection's.  Fails on a bad one. */
extern Zone zone_of_settings(const ValueSettings *settings);

/* The zone as the server's own functions take it. */
extern pg_tz *zone_rules(Zone zone);

/*
 * The offset at a local time, in seconds since 2000.  A time that the clocks skipped has the offset
 * from before the change; one that they repeated has that only if earlier_in_overlap.
 */
extern int region_offset(Region *region, int64 local_seconds, bool earlier_in_overlap);

static inline int
zone_offset(Zone zone, int64 local_seconds, bool earlier_in_overlap)
{
	return zone.region ? region_offset(zone.region, local_seconds, earlier_in_overlap)
					   : zone.offset;
}

#endif
