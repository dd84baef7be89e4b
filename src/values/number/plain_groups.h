/*
 * plain_groups.h
 *		Reads plainly spelled numbers of up to sixteen bytes, a register's group of them at a time.
 *
 * Each field has one 64-bit lane in each of two vectors: "near" holds its last eight bytes, and
 * "far" the eight before those.  A byte's place is its distance from the field's last byte.
 *
 * plain_avx2.c and plain_avx512.c compile it.  Each first defines GROUP, the number of lanes; the
 * type Register; WIDE, which names an intrinsic for it; and GROUP_INLINE.  It then defines the
 * primitives.
 */
#include "catalog/pg_type.h"

#include "values/converter.h"
#include "values/number/powers.h"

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

/* The ends of a batch's fields, side by side.  Fetching them apart keeps both loops short. */
typedef struct Tails
{
	uint64 lengths[MAX_BATCH_ROWS];
	uint64 near[MAX_BATCH_ROWS];
	uint64 far[MAX_BATCH_ROWS];
} Tails;

/* Eight bytes of each field. */
typedef struct Half
{
	Register digits; /* 0 outside the field, and for its sign and mark */
	Register minus;  /* all ones in the byte of a leading minus */
	Register marks;  /* MARK_FLAG plus the place, in the byte of each mark */
} Half;

/* A group of numbers, each magnitude / 10^scale.  The last two members are all ones or zero. */
typedef struct Numbers
{
	Register magnitude;
	Register scale;
	Register digit_count;
	Register positive;
	Register valid;
} Numbers;

typedef int8 SignedBytes __attribute__((vector_size(sizeof(Register))));
typedef double Doubles __attribute__((vector_size(sizeof(Register))));
typedef float Reals __attribute__((vector_size(sizeof(Register) / 2)));

/* Ten to the power of each lane's low three bits, in its low half. */
static GROUP_INLINE Register small_powers(Register exponents);

/* A bit for each lane, which is all ones or zero. */
static GROUP_INLINE int lane_bits(Register lanes);

#define LANES_OF(value) ((Register){0} + (value))
#define BYTES_OF(value) WIDE(set1_epi8)((char) (value))

static GROUP_INLINE Register
equal_bytes(Register left, Register right)
{
	return (Register) ((SignedBytes) left == (SignedBytes) right);
}

static GROUP_INLINE Register
greater_bytes(Register left, Register right)
{
	return (Register) ((SignedBytes) left > (SignedBytes) right);
}

static GROUP_INLINE Register
blend(Register if_clear, Register if_set, Register mask)
{
	return (if_clear & ~mask) | (if_set & mask);
}

static GROUP_INLINE Register
is_zero(Register lanes)
{
	return lanes == 0;
}

/* For lanes that are not negative. */
static GROUP_INLINE Register
exceeds(Register lanes, int64 limit)
{
	return lanes > limit;
}

/* Each lane's lowest byte, in all its bytes. */
static GROUP_INLINE Register
spread(Register lanes)
{
	Register picks;

#pragma GCC unroll 8
	for (int i = 0; i < GROUP; i++)
		picks[i] = i % 2 * INT64CONST(0x0808080808080808);
	return WIDE(shuffle_epi8)(lanes, picks);
}

static GROUP_INLINE Register
load_lanes(const uint64 *words)
{
	Register lanes;

	memcpy(&lanes, words, sizeof(lanes));
	return lanes;
}

/* Returns whether any field reaches into its far half.  If none does, that is not copied. */
static GROUP_INLINE bool
gather_tails(const FieldBatch *batch, Tails *tails)
{
	const CsvField *fields = batch->fields;
	const uint16 *rows = batch->rows;
	const size_t count = batch->count;
	uint64 longest = 0;

#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
	{
		CsvField field = fields[rows[i]];

		tails->lengths[i] = field.len;
		longest = Max(longest, field.len);
		memcpy(&tails->near[i], field.text + field.len - sizeof(uint64), sizeof(uint64));
	}
	if (longest <= sizeof(uint64))
		return false;
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
		memcpy(&tails->far[i], fields[rows[i]].text + tails->lengths[i] - MAX_LEN, sizeof(uint64));
	return true;
}

static GROUP_INLINE Half
read_half(Register bytes, Register lengths, int64 places, int mark)
{
	Register digits = bytes ^ BYTES_OF('0');
	Register is_first = equal_bytes(lengths, WIDE(add_epi8)(LANES_OF(places), BYTES_OF(1)));
	Half half = {.minus = is_first & equal_bytes(bytes, BYTES_OF('-'))};

	half.digits = ~half.minus & digits & greater_bytes(lengths, LANES_OF(places));
	if (mark != NO_MARK)
	{
		Register is_mark = equal_bytes(half.digits, BYTES_OF(mark ^ '0'));

		half.digits &= ~is_mark;
		half.marks = is_mark & (LANES_OF(places) | BYTES_OF(MARK_FLAG));
	}
	return half;
}

/* Moves the digits before the mark one place on, and returns the mark's flag and place. */
static GROUP_INLINE Register
close_up_mark(Half *far, Half *near)
{
	Register marks = WIDE(sad_epu8)(WIDE(add_epi8)(far->marks, near->marks), BYTES_OF(0));
	Register staying = spread(marks ^ LANES_OF(MARK_FLAG)); /* without a mark, all places stay */
	Register near_moved = WIDE(slli_epi64)(near->digits, 8) | WIDE(srli_epi64)(far->digits, 56);

	near->digits = blend(near_moved, near->digits, greater_bytes(staying, LANES_OF(NEAR_PLACES)));
	far->digits = blend(WIDE(slli_epi64)(far->digits, 8), far->digits,
						greater_bytes(staying, LANES_OF(FAR_PLACES)));
	return marks;
}

static GROUP_INLINE Register
eight_digit_values(Register digits)
{
	Register fours = WIDE(madd_epi16)(WIDE(maddubs_epi16)(digits, WIDE(set1_epi16)(0x0100 + 10)),
									  WIDE(set1_epi32)(0x10000 + 100));

	return WIDE(mul_epu32)(fours, LANES_OF(10000)) + WIDE(srli_epi64)(fours, 32);
}

static GROUP_INLINE Numbers
read_numbers(const Tails *tails, size_t first, bool has_far, int mark)
{
	Register lengths = load_lanes(&tails->lengths[first]);
	Half far = has_far
				   ? read_half(load_lanes(&tails->far[first]), spread(lengths), FAR_PLACES, mark)
				   : (Half){0};
	Half near = read_half(load_lanes(&tails->near[first]), spread(lengths), NEAR_PLACES, mark);
	Register digits = has_far ? WIDE(max_epu8)(far.digits, near.digits) : near.digits;
	Register faults = WIDE(subs_epu8)(digits, BYTES_OF(9));
	Numbers numbers = {.positive = is_zero(far.minus | near.minus)};

	if (has_far)
		faults |= exceeds(lengths, MAX_LEN);
	numbers.digit_count = lengths + ~numbers.positive;
	if (mark != NO_MARK)
	{
		Register marks = close_up_mark(&far, &near);

		/* More than one mark, or one that no digit follows. */
		faults |= WIDE(srli_epi64)(marks, 6) | (marks == MARK_FLAG);
		numbers.scale = marks & LANES_OF(MAX_LEN - 1);
		numbers.digit_count -= WIDE(srli_epi64)(marks, 5);
	}
	numbers.magnitude = eight_digit_values(near.digits);
	if (has_far)
		numbers.magnitude += WIDE(mul_epu32)(eight_digit_values(far.digits), LANES_OF(100000000));
	numbers.valid = is_zero(faults | is_zero(numbers.digit_count));
	return numbers;
}

static GROUP_INLINE Register
signed_values(const Numbers *numbers)
{
	return numbers->positive - (numbers->magnitude ^ numbers->positive);
}

static GROUP_INLINE Doubles
exact_doubles(Register integers)
{
	return (Doubles) (integers | LANES_OF(EXACT_DOUBLE_BITS)) -
		   (Doubles) LANES_OF(EXACT_DOUBLE_BITS);
}

/* Both operands are exact, so the one division rounds correctly. */
static GROUP_INLINE Register
to_floats(Numbers *numbers, bool is_real)
{
	Register large_powers = blend(LANES_OF(1), LANES_OF(100000000), exceeds(numbers->scale, 7));
	Doubles values = exact_doubles(numbers->magnitude) /
					 exact_doubles(WIDE(mul_epu32)(small_powers(numbers->scale), large_powers));

	numbers->valid &= is_zero(WIDE(srli_epi64)(numbers->magnitude, 52));
	if (is_real)
	{
		numbers->valid &= ((Register) values & BITS_BEYOND_REAL) != HALFWAY_BETWEEN_REALS;
		values = __builtin_convertvector(__builtin_convertvector(values, Reals), Doubles);
	}
	return (Register) values | WIDE(slli_epi64)(~numbers->positive, 63);
}

/* Takes the values that need no rounding, and at most seven more zeros. */
static GROUP_INLINE void
to_declared_scale(Numbers *numbers, DecimalShape shape)
{
	Register zeros = LANES_OF(shape.scale) - numbers->scale;
	Register factors = small_powers(zeros);
	Register high = WIDE(mul_epu32)(WIDE(srli_epi64)(numbers->magnitude, 32), factors);

	numbers->valid &=
		is_zero(WIDE(srli_epi64)(zeros, 3) |
				exceeds(numbers->digit_count + zeros, Min(shape.precision, MAX_DECIMAL_SCALE)));
	numbers->magnitude = WIDE(mul_epu32)(numbers->magnitude, factors) + WIDE(slli_epi64)(high, 32);
}

static GROUP_INLINE Register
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
decline(const FieldBatch *batch, const uint16 *rows, int first, int valid_bits, uint16 *left)
{
	int count = 0;

	for (int i = first; i < GROUP; i++)
	{
		bool declined = !(valid_bits >> i & 1);

		batch->declined[rows[i]] = declined;
		left[count] = rows[i];
		count += declined & (batch->fields[rows[i]].len > 0);
	}
	return count;
}

static GROUP_INLINE bool
take_groups(const Converter *converter, FieldBatch *batch, const Tails *tails, bool has_far,
			Target target, int mark, ValueVector *vector, uint16 *left)
{
	const uint16 *const first = batch->rows;
	const uint16 *rows = batch->rows;
	const uint16 *end = rows + batch->count;
	int64 max_integer = converter->max_integer;
	DecimalShape shape = converter->shape;
	int64 *out = vector->integers;
	uint8 *scales = vector->scales;
	int left_count = 0;
	bool all = true;

	memset(batch->declined + rows[0], false, end[-1] - rows[0] + 1);
	for (const uint16 *next = rows; next < end; next += GROUP)
	{
		/* The last group may overlap the one before it. */
		rows = Min(next, end - GROUP);

		Numbers numbers = read_numbers(tails, rows - first, has_far, mark);
		Register values = to_values(&numbers, target, max_integer, shape);
		int valid_bits = lane_bits(numbers.valid);

		if (likely(rows[GROUP - 1] - rows[0] == GROUP - 1))
			memcpy(&out[rows[0]], &values, sizeof(values));
		else
#pragma GCC unroll 8
			for (int i = 0; i < GROUP; i++)
				out[rows[i]] = values[i];
		if (target == TARGET_FREE_DECIMAL)
#pragma GCC unroll 8
			for (int i = 0; i < GROUP; i++)
				scales[rows[i]] = numbers.scale[i];
		if (unlikely(valid_bits != (1 << GROUP) - 1))
		{
			left_count += decline(batch, rows, (int) (next - rows), valid_bits, left + left_count);
			all = false;
		}
	}

	batch->rows = left;
	batch->count = left_count;
	return all;
}

static GROUP_INLINE bool
take_as_type(const Converter *converter, FieldBatch *batch, const Tails *tails, bool has_far,
			 int mark, ValueVector *out, uint16 *left)
{
	if (converter->family == FAMILY_INTEGER)
		return take_groups(converter, batch, tails, has_far, TARGET_INTEGER, NO_MARK, out, left);
	if (converter->type == FLOAT8OID)
		return take_groups(converter, batch, tails, has_far, TARGET_DOUBLE, mark, out, left);
	if (converter->type == FLOAT4OID)
		return take_groups(converter, batch, tails, has_far, TARGET_REAL, mark, out, left);
	if (converter->shape.typmod < 0)
		return take_groups(converter, batch, tails, has_far, TARGET_FREE_DECIMAL, mark, out, left);
	return take_groups(converter, batch, tails, has_far, TARGET_SCALED_DECIMAL, mark, out, left);
}

/* As doubles that are written in full are.  A pass over those would take next to none. */
static inline bool
starts_with_long_fields(const FieldBatch *batch)
{
	size_t total = 0;

	for (int i = 0; i < GROUP; i++)
		total += batch->fields[batch->rows[i]].len;
	return total > (size_t) GROUP * (MAX_LEN + 1);
}

static GROUP_INLINE bool
take_numbers_in_groups(const Converter *converter, FieldBatch *batch, int mark, ValueVector *out,
					   uint16 *left)
{
	Tails tails;

	if (batch->count < GROUP || starts_with_long_fields(batch))
		return true;
	if (gather_tails(batch, &tails))
		return take_as_type(converter, batch, &tails, true, mark, out, left);
	return take_as_type(converter, batch, &tails, false, mark, out, left);
}
