/*
 * epoch.c
 *		Times that are written as a count of seconds, or of their parts, since 1970 in UTC.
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

static const EpochUnit units[] = {
	{"epochSeconds", 0}, {"epochMillis", 3}, {"epochMicros", 6}, {"epochNanos", 9}};

const EpochUnit *
epoch_unit_named(const char *name)
{
	for (size_t i = 0; i < lengthof(units); i++)
		if (pg_strcasecmp(name, units[i].name) == 0)
			return &units[i];
	return NULL;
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

static pg_attribute_always_inline bool
read_count(const EpochUnit *unit, CsvField field, const MomentTarget *target, int64 *result)
{
	PlainNumber number = read_plain_number(field.text, field.len, '.');
	int excess = unit->places + (int) number.scale - MICROSECOND_DIGITS;
	uint64 magnitude = number.magnitude;
	int64 time;

	if (excess > MAX_INTEGER_POWER)
		return false;
	if (excess > 0)
		magnitude /= powers_of_ten[excess];
	else if (__builtin_mul_overflow(magnitude, powers_of_ten[-excess], &magnitude))
		return false;
	if (!number.valid || magnitude >= (uint64) (number.negative ? -FIRST_MICROS : END_MICROS))
		return false;

	time = with_sign(magnitude, number.negative) - SERVER_EPOCH_MICROS;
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
