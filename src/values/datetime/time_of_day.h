/*
 * time_of_day.h
 *		Reads a time of day in its plainest spellings, with the result of the input function.
 */
#ifndef VALUES_DATETIME_TIME_OF_DAY_H
#define VALUES_DATETIME_TIME_OF_DAY_H

#include "datatype/timestamp.h"

#include "values/datetime/moment.h"
#include "values/number/plain.h"

/* Bytes of a word, as they stand in "HH:MM:SS". */
#define CLOCK_ZEROS UINT64CONST(0x30303A30303A3030)
#define CLOCK_HEADROOM UINT64CONST(0x767A7F767A7F767D)
#define CLOCK_TOP_BITS UINT64CONST(0x8080808080808080)
#define CLOCK_WITHOUT_SECONDS UINT64CONST(0x000000FFFFFFFFFF)
#define SHORT_CLOCK_LEN 5
#define CLOCK_LEN 8

/* Takes [H]H:MM, perhaps with :SS and then up to six digits of a fraction, and " AM" or " PM". */
static inline bool
read_plain_time(const char *text, uint32 len, int64 *result)
{
	const char *end = text + len;
	bool is_pm = (end[-2] | 0x20) == 'p';
	bool has_meridiem = len > SHORT_CLOCK_LEN && (end[-1] | 0x20) == 'm' && end[-3] == ' ' &&
						(is_pm || (end[-2] | 0x20) == 'a');
	bool is_padded = text[1] != ':';
	uint64 digits = (is_padded ? load_word(text) : load_word(text) << 8 | '0') ^ CLOCK_ZEROS;
	uint32 padded_len = len + !is_padded - has_meridiem * strlen(" AM");
	bool valid = padded_len == SHORT_CLOCK_LEN || padded_len == CLOCK_LEN;
	int64 fraction = 0;
	uint64 pairs;
	int64 hour;

	if (padded_len > CLOCK_LEN + 1 && padded_len <= CLOCK_LEN + 1 + MICROSECOND_DIGITS)
	{
		const char *point = text + CLOCK_LEN - !is_padded;
		uint32 places = padded_len - CLOCK_LEN - 1;
		PlainNumber number = read_lanes(point + 1 + places, places, NO_MARK);

		valid = *point == '.' && number.valid;
		fraction = (int64) (number.magnitude * powers_of_ten[MICROSECOND_DIGITS - places]);
	}
	if (padded_len == SHORT_CLOCK_LEN)
		digits &= CLOCK_WITHOUT_SECONDS;

	/* A byte that is greater than its place allows reaches the top bit. */
	valid &= ((digits | (digits + CLOCK_HEADROOM)) & CLOCK_TOP_BITS) == 0;
	pairs = digits * 10 + (digits >> 8);
	hour = (uint8) pairs;
	valid &= has_meridiem ? hour >= 1 && hour <= HOURS_PER_DAY / 2 : hour < HOURS_PER_DAY;
	if (has_meridiem)
		hour = hour % (HOURS_PER_DAY / 2) + is_pm * (HOURS_PER_DAY / 2);
	*result = hour * USECS_PER_HOUR + (uint8) (pairs >> 24) * USECS_PER_MINUTE +
			  (uint8) (pairs >> 48) * USECS_PER_SEC + fraction;
	return valid;
}

#endif
