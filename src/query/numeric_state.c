/*
 * numeric_state.c
 *		The serialised transition states of sum and avg over bigint and numeric.
 *
 * The server's int8_avg_serialize and numeric_avg_serialize refuse to run outside an Agg node, and
 * their structs are private, so their output is written here.  In network byte order, it is
 *
 *		int64	the count of finite values
 *		int32	the sum's number of digits, weight, sign and scale
 *		int16	each of its digits, in base 10000
 *
 * and, for numeric only,
 *
 *		int32	the largest scale, which with the next serves only moving aggregates
 *		int64	the counts of values of that scale, of NaNs, of infinities, of negative infinities
 */
#include "postgres.h"

#include "libpq/pqformat.h"
#include "utils/fmgrprotos.h"

#include "compat.h"
#include "query/numeric_state.h"
#include "values/number/powers.h"

#define DIGIT_BASE 10000
#define DECIMALS_PER_DIGIT 4
#define MAX_INT128_DIGITS 11

/* The signs of numeric's binary format. */
#define SIGN_POSITIVE 0x0000
#define SIGN_NEGATIVE 0x4000
#define SIGN_NAN 0xC000
#define SIGN_INFINITY 0xD000
#define SIGN_NEGATIVE_INFINITY 0xF000

#define FIXED_STATE_BYTES (5 * sizeof(int64) + 5 * sizeof(int32))

typedef struct Digits
{
	int count;
	int weight;
	int sign;
	int scale;
	const char *bytes; /* two for each digit, in network order */
} Digits;

static Datum
write_state(int64 count, const Digits *sum, bool is_numeric)
{
	bool finite = sum->sign == SIGN_POSITIVE || sum->sign == SIGN_NEGATIVE;
	int digit_bytes = sum->count * (int) sizeof(int16);
	StringInfoData out = {.len = VARHDRSZ, .maxlen = VARHDRSZ + FIXED_STATE_BYTES + digit_bytes};

	out.data = palloc(out.maxlen);
	pq_writeint64(&out, finite ? count : 0);
	pq_writeint32(&out, sum->count);
	pq_writeint32(&out, sum->weight);
	pq_writeint32(&out, finite ? sum->sign : SIGN_POSITIVE);
	pq_writeint32(&out, sum->scale);
	memcpy(out.data + out.len, sum->bytes, digit_bytes);
	out.len += digit_bytes;
	if (is_numeric)
	{
		pq_writeint32(&out, sum->scale);
		pq_writeint64(&out, finite);
		pq_writeint64(&out, sum->sign == SIGN_NAN);
		pq_writeint64(&out, sum->sign == SIGN_INFINITY);
		pq_writeint64(&out, sum->sign == SIGN_NEGATIVE_INFINITY);
	}
	return PointerGetDatum(pq_endtypsend(&out));
}

/* Divides by a small divisor and gives the remainder.  128-bit division is slow, so it is rare. */
static inline uint32
take_digit(uint128 *magnitude, uint32 divisor)
{
	uint128 before = *magnitude;

	*magnitude = before <= PG_UINT64_MAX ? (uint64) before / divisor : before / divisor;
	return (uint32) (before - *magnitude * divisor);
}

static Datum
write_decimal_state(int64 count, int128 sum, int scale, bool is_numeric)
{
	uint128 magnitude = sum < 0 ? -(uint128) sum : (uint128) sum;
	int odd_decimals = scale % DECIMALS_PER_DIGIT;
	uint16 buffer[MAX_INT128_DIGITS];
	uint16 *first = buffer + lengthof(buffer);
	Digits digits = {.sign = sum < 0 ? SIGN_NEGATIVE : SIGN_POSITIVE, .scale = scale};

	/* Digits are aligned on the decimal point, so the last may be only partly filled. */
	if (odd_decimals > 0)
		*--first = pg_hton16(take_digit(&magnitude, powers_of_ten[odd_decimals]) *
							 powers_of_ten[DECIMALS_PER_DIGIT - odd_decimals]);
	while (magnitude > 0)
		*--first = pg_hton16(take_digit(&magnitude, DIGIT_BASE));

	digits.count = (int) (buffer + lengthof(buffer) - first);
	digits.weight = digits.count - 1 - (scale + DECIMALS_PER_DIGIT - 1) / DECIMALS_PER_DIGIT;
	digits.bytes = (const char *) first;
	return write_state(count, &digits, is_numeric);
}

Datum
bigint_sum_state(int64 count, int128 sum)
{
	return write_decimal_state(count, sum, 0, false);
}

Datum
decimal_sum_state(int64 count, int128 sum, int scale)
{
	return write_decimal_state(count, sum, scale, true);
}

/* A sum that is NaN or infinite stands for one such value, which gives the same final result. */
Datum
numeric_sum_state(int64 count, Datum sum)
{
	bytea *binary = DatumGetByteaPP(DirectFunctionCall1(numeric_send, sum));
	StringInfoData in = {.data = VARDATA_ANY(binary), .len = VARSIZE_ANY_EXHDR(binary)};
	Digits digits;

	digits.count = (int) pq_getmsgint(&in, sizeof(int16));
	digits.weight = (int16) pq_getmsgint(&in, sizeof(int16));
	digits.sign = (int) pq_getmsgint(&in, sizeof(int16));
	digits.scale = (int) pq_getmsgint(&in, sizeof(int16));
	digits.bytes = pq_getmsgbytes(&in, digits.count * (int) sizeof(int16));
	return write_state(count, &digits, true);
}
