/*
 * epoch.c
 *		Times that are written as a count of seconds, or of their parts, since 1970 in UTC; or of days,
 *		as a spreadsheet counts them.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "values/datetime/epoch.h"
#include "values/number/plain.h"

/* Years 1 and 10000.  Beyond them, a number is far likelier to be in a smaller unit. */
#define FIRST_MICROS (INT64CONST(-62135596800) * USECS_PER_SEC)
#define END_MICROS (INT64CONST(253402300800) * USECS_PER_SEC)

#define SERVER_EPOCH_MICROS ((POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * USECS_PER_DAY)

/* Of the seconds from 2001 to 2286; from 1973 on they have one fewer. */
#define SECOND_DIGITS 10

/* Spreadsheets agree from 1900-03-01 on, since Excel takes 1900 for a leap year. */
#define FIRST_SERIAL_DAY 61
#define SERIAL_DAY_OF_1970 25569
#define END_SERIAL_DAY (SERIAL_DAY_OF_1970 + END_MICROS / USECS_PER_DAY)
#define USECS_PER_MILLI 1000

static const EpochUnit units[] = {
	{"epochSeconds", 0}, {"epochMillis", 3}, {"epochMicros", 6}, {"epochNanos", 9}};
static const EpochUnit serial_day = {SERIAL_DAY_PATTERN, .is_serial_day = true};

const EpochUnit *
epoch_unit_named(const char *name)
{
	for (size_t i = 0; i < lengthof(units); i++)
		if (pg_strcasecmp(name, units[i].name) == 0)
			return &units[i];
	return pg_strcasecmp(name, serial_day.name) == 0 ? &serial_day : NULL;
}

const EpochUnit *
epoch_unit_likely_for(CsvField field)
{
	PlainNumber number = read_plain_number(field.text, field.len, '.');
	int digits = (int) (field.len - number.negative - number.scale) - (number.scale > 0);

	for (size_t i = 0; i < lengthof(units) && number.valid; i++)
		if (digits - units[i].places == SECOND_DIGITS ||
			digits - units[i].places == SECOND_DIGITS - 1)
			return &units[i];
	return NULL;
}

/* Both give microseconds since 1970.  A spreadsheet keeps milliseconds; the rest is rounding. */
static bool
micros_of_serial_day(PlainNumber number, int64 *micros)
{
	uint64 one_day = powers_of_ten[Min(number.scale, MAX_INTEGER_POWER)];
	uint64 day = number.magnitude / one_day;
	uint128 rest = (uint128) (number.magnitude % one_day) * (USECS_PER_DAY / USECS_PER_MILLI);

	if (number.negative || number.scale > MAX_INTEGER_POWER || day < FIRST_SERIAL_DAY ||
		day >= END_SERIAL_DAY)
		return false;
	*micros = ((int64) day - SERIAL_DAY_OF_1970) * USECS_PER_DAY +
			  (int64) ((rest + one_day / 2) / one_day) * USECS_PER_MILLI;
	return true;
}

static pg_attribute_always_inline bool
micros_of_count(const EpochUnit *unit, PlainNumber number, int64 *micros)
{
	int excess = unit->places + (int) number.scale - MICROSECOND_DIGITS;
	uint64 magnitude = number.magnitude;

	if (excess > MAX_INTEGER_POWER)
		return false;
	if (excess > 0)
		magnitude /= powers_of_ten[excess];
	else if (__builtin_mul_overflow(magnitude, powers_of_ten[-excess], &magnitude))
		return false;
	*micros = with_sign(magnitude, number.negative);
	return magnitude < (uint64) (number.negative ? -FIRST_MICROS : END_MICROS);
}

static pg_attribute_always_inline bool
read_count(const EpochUnit *unit, CsvField field, const MomentTarget *target, int64 *result)
{
	PlainNumber number = read_plain_number(field.text, field.len, '.');
	int64 time;

	if (!number.valid || (unit->is_serial_day && target->type == TIMESTAMPTZOID) ||
		!(unit->is_serial_day ? micros_of_serial_day(number, &time)
							  : micros_of_count(unit, number, &time)))
		return false;

	time -= SERVER_EPOCH_MICROS;
	if (target->type == DATEOID)
		*result = time / USECS_PER_DAY - (time % USECS_PER_DAY < 0);
	else
		*result = unlikely(target->precision > 1) ? round_timestamp(time, target->precision) : time;
	return true;
}

bool
epoch_read(const EpochUnit *unit, CsvField field, const MomentTarget *target, int64 *result)
{
	return read_count(unit, field, target, result);
}

bool
epoch_read_rows(const EpochUnit *unit, const ConvertInput *input, const MomentTarget *target,
				int64 *results, bool *declined)
{
	bool all = true;

	for (int i = 0; i < input->selection->count; i++)
	{
		int row = input->selection->rows[i];

		declined[row] = !read_count(unit, input->fields[row], target, &results[row]);
		all &= !declined[row];
	}
	return all;
}
