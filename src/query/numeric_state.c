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
#include "values/vector.h"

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

/* A sum that is NaN or infinite stands for one such value, which gives the same final result. */
static Datum
sum_state(int64 count, Datum sum, bool is_numeric)
{
	bytea *binary = DatumGetByteaPP(DirectFunctionCall1(numeric_send, sum));
	StringInfoData in = {.data = VARDATA_ANY(binary), .len = VARSIZE_ANY_EXHDR(binary)};
	Digits digits;

	digits.count = (int) pq_getmsgint(&in, sizeof(int16));
	digits.weight = (int16) pq_getmsgint(&in, sizeof(int16));
	digits.sign = (int) pq_getmsgint(&in, sizeof(int16));
	digits.scale = (int) pq_getmsgint(&in, sizeof(int16));
	digits.bytes = pq_getmsgbytes(&in, digits.count * (int) sizeof(int16));
	return write_state(count, &digits, is_numeric);
}

Datum
bigint_sum_state(int64 count, int128 sum)
{
	return sum_state(count, decimal_to_numeric(sum, 0), false);
}

Datum
decimal_sum_state(int64 count, int128 sum, int scale)
{
	return sum_state(count, decimal_to_numeric(sum, scale), true);
}

Datum
numeric_sum_state(int64 count, Datum sum)
{
	return sum_state(count, sum, true);
}
