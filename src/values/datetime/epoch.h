/*
 * epoch.h
 *		Times that are written as a count of seconds, or of their parts, since 1970 in UTC; or of days,
 *		as a spreadsheet counts them.
 */
#ifndef VALUES_DATETIME_EPOCH_H
#define VALUES_DATETIME_EPOCH_H

#include "values/conversion.h"
#include "values/datetime/moment.h"

#define SERIAL_DAY_PATTERN "spreadsheetDays"

typedef struct EpochUnit
{
	const char *name;   /* which stands in place of a pattern */
	int places;         /* the unit is a second over ten to this power */
	bool is_serial_day; /* then the time is that of a clock, and has no zone */
} EpochUnit;

/* Both give NULL if there is none.  The second goes by the digits of a time in our age. */
extern const EpochUnit *epoch_unit_named(const char *name);
extern const EpochUnit *epoch_unit_likely_for(CsvField field);

/* False unless the field is a plain number, and a time in the years 1 to 9999. */
extern bool epoch_read(const EpochUnit *unit, CsvField field, const MomentTarget *target,
					   int64 *result);

/* As temporal_read_rows. */
extern bool epoch_read_rows(const EpochUnit *unit, const ConvertInput *input,
							const MomentTarget *target, int64 *results, bool *declined);

#endif
