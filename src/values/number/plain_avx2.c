/*
 * plain_avx2.c
 *		Reads plainly spelled numbers of up to sixteen bytes, four at a time.
 *
 * Each field has one 64-bit lane in each of two vectors: "near" holds its last eight bytes, and
 * "far" the eight before those.  A byte's place is its distance from the field's last byte.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "values/avx2.h"
#include "values/converter.h"
#include "values/number/powers.h"

#ifdef __x86_64__

#define GROUP 4
#define MAX_LEN 16
#define NEAR_PLACES INT64CONST(0x0001020304050607)
#define FAR_PLACES INT64CONST(0x08090A0B0C0D0E0F)

/* Added to the place of each decimal mark, so that the sum shows how many marks there are. */
#define MARK_FLAG 32

/* 2^52 as a double: a smaller integer, put into its low bits, is added to it. */
#define EXACT_DOUBLE_BITS INT64CONST(0x4330000000000000)

typedef enum Target
{
	TARGET_INTEGER,
	TARGET_REAL,
	TARGET_DOUBLE,
	TARGET_SCALED_DECIMAL,
	TARGET_FREE_DECIMAL
} Target;

/* Eight bytes of each field. */
typedef struct Half
{
	__m256i digits; /* 0 outside the field, and for its sign and mark */
	__m256i minus;  /* all ones in the byte of a leading minus */
	__m256i marks;  /* MARK_FLAG plus the place, in the byte of each mark */
} Half;

/* Four numbers, each magnitude / 10^scale.  The last two members are all ones or zero. */
typedef struct Numbers
{
	__m256i magnitude;
	__m256i scale;
	__m256i digit_count;
	__m256i positive;
	__m256i valid;
} Numbers;

#define LANES_OF(value) _mm256_set1_epi64x(value)
#define BYTES_OF(value) _mm256_set1_epi8((char) (value))

static AVX2_INLINE __m256i
is_zero(__m256i lanes)
{
	return _mm256_cmpeq_epi64(lanes, _mm256_setzero_si256());
}

/* For lanes that are not negative. */
static AVX2_INLINE __m256i
exceeds(__m256i lanes, int64 limit)
{
	return _mm256_cmpgt_epi64(lanes, LANES_OF(limit));
}

/* Each lane's lowest byte, in all its bytes. */
static AVX2_INLINE __m256i
spread(__m256i lanes)
{
	const int64 second = INT64CONST(0x0808080808080808);

	return _mm256_shuffle_epi8(lanes, _mm256_setr_epi64x(0, second, 0, second));
}

static AVX2_INLINE __m256i
load_pair(const void *first, const void *second)
{
	return _mm256_loadu2_m128i(second, first);
}

static AVX2_INLINE const char *
last_bytes(const CsvField *field)
{
	return field->text + field->len - MAX_LEN;
}

static AVX2_INLINE Half
read_half(__m256i bytes, __m256i lengths, int64 places, int mark)
{
	__m256i digits = bytes ^ BYTES_OF('0');
	__m256i is_first = _mm256_cmpeq_epi8(lengths, _mm256_add_epi8(LANES_OF(places), BYTES_OF(1)));
	Half half = {.minus = is_first & _mm256_cmpeq_epi8(bytes, BYTES_OF('-'))};

	half.digits = ~half.minus & digits & _mm256_cmpgt_epi8(lengths, LANES_OF(places));
	if (mark != NO_MARK)
	{
		__m256i is_mark = _mm256_cmpeq_epi8(half.digits, BYTES_OF(mark ^ '0'));

		half.digits &= ~is_mark;
		half.marks = is_mark & (LANES_OF(places) | BYTES_OF(MARK_FLAG));
	}
	return half;
}

/* Moves the digits before the mark one place on, and returns the mark's flag and place. */
static AVX2_INLINE __m256i
close_up_mark(Half *far, Half *near)
{
	__m256i marks = _mm256_sad_epu8(_mm256_add_epi8(far->marks, near->marks), BYTES_OF(0));
	__m256i staying = spread(marks ^ LANES_OF(MARK_FLAG)); /* without a mark, all places stay */
	__m256i near_moved = _mm256_slli_epi64(near->digits, 8) | _mm256_srli_epi64(far->digits, 56);

	near->digits = _mm256_blendv_epi8(near_moved, near->digits,
									  _mm256_cmpgt_epi8(staying, LANES_OF(NEAR_PLACES)));
	far->digits = _mm256_blendv_epi8(_mm256_slli_epi64(far->digits, 8), far->digits,
									 _mm256_cmpgt_epi8(staying, LANES_OF(FAR_PLACES)));
	return marks;
}

static AVX2_INLINE __m256i
four_digit_values(__m256i digits)
{
	return _mm256_madd_epi16(_mm256_maddubs_epi16(digits, _mm256_set1_epi16(0x0100 + 10)),
							 _mm256_set1_epi32(0x10000 + 100));
}

static AVX2_INLINE __m256i
magnitude_of(Half far, Half near)
{
	__m256i fours =
		_mm256_packus_epi32(four_digit_values(far.digits), four_digit_values(near.digits));
	__m256i eights = _mm256_shuffle_epi32(
		_mm256_madd_epi16(fours, _mm256_set1_epi32(0x10000 + 10000)), _MM_SHUFFLE(3, 1, 2, 0));

	return _mm256_mul_epu32(eights, LANES_OF(100000000)) + _mm256_srli_epi64(eights, 32);
}

static AVX2_INLINE Numbers
read_numbers(const CsvField *fields, const uint16 *rows, int mark)
{
	const CsvField *group[GROUP] = {&fields[rows[0]], &fields[rows[1]], &fields[rows[2]],
									&fields[rows[3]]};
	__m256i even = load_pair(last_bytes(group[0]), last_bytes(group[2]));
	__m256i odd = load_pair(last_bytes(group[1]), last_bytes(group[3]));
	__m256i lengths =
		_mm256_unpackhi_epi64(load_pair(group[0], group[2]), load_pair(group[1], group[3])) &
		LANES_OF(PG_UINT32_MAX);
	Half far = read_half(_mm256_unpacklo_epi64(even, odd), spread(lengths), FAR_PLACES, mark);
	Half near = read_half(_mm256_unpackhi_epi64(even, odd), spread(lengths), NEAR_PLACES, mark);
	__m256i faults = _mm256_subs_epu8(_mm256_max_epu8(far.digits, near.digits), BYTES_OF(9)) |
					 exceeds(lengths, MAX_LEN);
	Numbers numbers = {.positive = is_zero(far.minus | near.minus)};

	StaticAssertStmt(sizeof(CsvField) == 16 && offsetof(CsvField, len) == 8,
					 "lengths are loaded with their fields");
	numbers.digit_count = lengths + ~numbers.positive;
	if (mark != NO_MARK)
	{
		__m256i marks = close_up_mark(&far, &near);

		/* More than one mark, or one that no digit follows. */
		faults |= _mm256_srli_epi64(marks, 6) | _mm256_cmpeq_epi64(marks, LANES_OF(MARK_FLAG));
		numbers.scale = marks & LANES_OF(MAX_LEN - 1);
		numbers.digit_count -= _mm256_srli_epi64(marks, 5);
	}
	numbers.magnitude = magnitude_of(far, near);
	numbers.valid = is_zero(faults | is_zero(numbers.digit_count));
	return numbers;
}

static AVX2_INLINE __m256i
signed_values(const Numbers *numbers)
{
	return numbers->positive - (numbers->magnitude ^ numbers->positive);
}

/* Ten to the power of each lane's low three bits, in its low half. */
static AVX2_INLINE __m256i
small_powers(__m256i exponents)
{
	return _mm256_permutevar8x32_epi32(
		_mm256_setr_epi32(1, 10, 100, 1000, 10000, 100000, 1000000, 10000000), exponents);
}

static AVX2_INLINE __m256d
exact_doubles(__m256i integers)
{
	return (__m256d) (integers | LANES_OF(EXACT_DOUBLE_BITS)) -
		   (__m256d) LANES_OF(EXACT_DOUBLE_BITS);
}

/* Both operands are exact, so the one division rounds correctly. */
static AVX2_INLINE __m256i
to_floats(Numbers *numbers, bool is_real)
{
	__m256i large_powers =
		_mm256_blendv_epi8(LANES_OF(1), LANES_OF(100000000), exceeds(numbers->scale, 7));
	__m256d values = exact_doubles(numbers->magnitude) /
					 exact_doubles(_mm256_mul_epu32(small_powers(numbers->scale), large_powers));

	numbers->valid &= is_zero(_mm256_srli_epi64(numbers->magnitude, 52));
	if (is_real)
	{
		numbers->valid &= ~_mm256_cmpeq_epi64((__m256i) values & LANES_OF(BITS_BEYOND_REAL),
											  LANES_OF(HALFWAY_BETWEEN_REALS));
		values = _mm256_cvtps_pd(_mm256_cvtpd_ps(values));
	}
	return (__m256i) values | _mm256_slli_epi64(~numbers->positive, 63);
}

/* Takes the values that need no rounding, and at most seven more zeros. */
static AVX2_INLINE void
to_declared_scale(Numbers *numbers, DecimalShape shape)
{
	__m256i zeros = LANES_OF(shape.scale) - numbers->scale;
	__m256i factors = small_powers(zeros);
	__m256i high = _mm256_mul_epu32(_mm256_srli_epi64(numbers->magnitude, 32), factors);

	numbers->valid &=
		is_zero(_mm256_srli_epi64(zeros, 3) |
				exceeds(numbers->digit_count + zeros, Min(shape.precision, MAX_DECIMAL_SCALE)));
	numbers->magnitude =
		_mm256_mul_epu32(numbers->magnitude, factors) + _mm256_slli_epi64(high, 32);
}

static AVX2_INLINE __m256i
to_values(Numbers *numbers, Target target, int64 max_integer, DecimalShape shape)
{
	if (target == TARGET_REAL || target == TARGET_DOUBLE)
		return to_floats(numbers, target == TARGET_REAL);
	if (target == TARGET_INTEGER)
		numbers->valid &= ~exceeds(numbers->magnitude, max_integer);
	else if (target == TARGET_SCALED_DECIMAL)
		to_declared_scale(numbers, shape);
	return signed_values(numbers);
}

/* Lists the rows of a group that it declined, but for the empty ones, which no loop would take. */
static inline int
decline(const FieldBatch *batch, const uint16 *rows, int valid_bits, uint16 *left)
{
	int count = 0;

	for (int i = 0; i < GROUP; i++)
	{
		bool declined = !(valid_bits >> i & 1);

		batch->declined[rows[i]] = declined;
		left[count] = rows[i];
		count += declined & (batch->fields[rows[i]].len > 0);
	}
	return count;
}

static AVX2_INLINE bool
take_groups(const Converter *converter, FieldBatch *batch, Target target, int mark,
			ValueVector *vector, uint16 *left)
{
	const CsvField *fields = batch->fields;
	const uint16 *rows = batch->rows;
	const uint16 *end = rows + batch->count;
	int64 max_integer = converter->max_integer;
	DecimalShape shape = converter->shape;
	int64 *out = vector->integers;
	uint8 *scales = vector->scales;
	int left_count = 0;
	bool all = true;

	memset(batch->declined + rows[0], false, end[-1] - rows[0] + 1);
	for (; rows + GROUP <= end; rows += GROUP)
	{
		Numbers numbers = read_numbers(fields, rows, mark);
		__m256i values = to_values(&numbers, target, max_integer, shape);
		int valid_bits = _mm256_movemask_pd((__m256d) numbers.valid);

		if (likely(rows[GROUP - 1] - rows[0] == GROUP - 1))
			_mm256_storeu_si256((__m256i *) &out[rows[0]], values);
		else
#pragma GCC unroll 4
			for (int i = 0; i < GROUP; i++)
				out[rows[i]] = values[i];
		if (target == TARGET_FREE_DECIMAL)
#pragma GCC unroll 4
			for (int i = 0; i < GROUP; i++)
				scales[rows[i]] = numbers.scale[i];
		if (unlikely(valid_bits != (1 << GROUP) - 1))
		{
			left_count += decline(batch, rows, valid_bits, left + left_count);
			all = false;
		}
	}
	while (rows < end)
		left[left_count++] = *rows++;

	batch->rows = left;
	batch->count = left_count;
	return all;
}

static AVX2 bool
take_with_avx2(const Converter *converter, FieldBatch *batch, int mark, ValueVector *out,
			   uint16 *left)
{
	if (converter->family == FAMILY_INTEGER)
		return take_groups(converter, batch, TARGET_INTEGER, NO_MARK, out, left);
	if (converter->type == FLOAT8OID)
		return take_groups(converter, batch, TARGET_DOUBLE, mark, out, left);
	if (converter->type == FLOAT4OID)
		return take_groups(converter, batch, TARGET_REAL, mark, out, left);
	if (converter->shape.typmod < 0)
		return take_groups(converter, batch, TARGET_FREE_DECIMAL, mark, out, left);
	return take_groups(converter, batch, TARGET_SCALED_DECIMAL, mark, out, left);
}

#endif

bool
take_short_numbers(const Converter *converter, FieldBatch *batch, int mark, CsvSimd simd,
				   ValueVector *out, uint16 *left)
{
#ifdef __x86_64__
	if (may_use_avx2(simd))
		return take_with_avx2(converter, batch, mark, out, left);
#endif
	return true;
}
