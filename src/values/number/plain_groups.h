/*
 * plain_groups.h
 *		Reads plainly spelled numbers of up to 24 bytes, a register's group of them at a time.
 *
 * Each field has one 64-bit lane in each of up to three vectors, its parts: the first holds its last
 * eight bytes, the second the eight before those.  A byte's place is its distance from the field's
 * last byte.  A batch takes as many parts as its longest field.
 *
 * plain_avx2.c and plain_avx512.c compile it.  Each first defines GROUP, the number of lanes; the
 * type Register; WIDE, which names an intrinsic for it; and GROUP_INLINE.  It then defines the
 * primitives.
 */
#include <float.h>

#include "catalog/pg_type.h"

#include "values/converter.h"
#include "values/number/plain.h"

#define MAX_PARTS 3
#define PART_LEN ((int64) sizeof(uint64))
#define PLACES_OF(part) (INT64CONST(0x0001020304050607) + INT64CONST(0x0808080808080808) * (part))

#define TEN_TO_THE_EIGHT 100000000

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
	uint64 parts[MAX_PARTS][MAX_BATCH_ROWS];
	bool has_exponents; /* they are cut off, which is only done for floats */
	uint64 exponents[MAX_BATCH_ROWS];
} Tails;

/* Eight bytes of each field. */
typedef struct FieldPart
{
	Register digits; /* 0 outside the field, and for its sign and mark */
	Register minus;  /* all ones in the byte of a leading minus */
	Register marks;  /* MARK_FLAG plus the place, in the byte of each mark */
} FieldPart;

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
typedef uint64 UnsignedRegister __attribute__((vector_size(sizeof(Register))));
typedef double Doubles __attribute__((vector_size(sizeof(Register))));
typedef float Reals __attribute__((vector_size(sizeof(Register) / 2)));

/* Ten to the power of each lane's low three bits, in its low part. */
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
load_group(const uint64 *words)
{
	Register lanes;

	memcpy(&lanes, words, sizeof(lanes));
	return lanes;
}

/* Returns how many parts it has filled. */
static GROUP_INLINE int
gather_tails(const FieldBatch *batch, bool has_exponents, Tails *tails)
{
	const CsvField *fields = batch->fields;
	const uint16 *rows = batch->rows;
	const size_t count = batch->count;
	uint64 longest = has_exponents ? MAX_PARTS * PART_LEN : 0;
	int parts = 1;

	tails->has_exponents = has_exponents;
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
	{
		CsvField field = fields[rows[i]];

		if (has_exponents)
			tails->exponents[i] = cut_exponent(&field);
		tails->lengths[i] = field.len;
		longest = Max(longest, field.len);
		tails->parts[0][i] = load_word(field.text + field.len - PART_LEN);
	}
	for (; parts < MAX_PARTS && longest > (uint64) parts * PART_LEN; parts++)
#pragma GCC unroll 4
		for (size_t i = 0; i < count; i++)
			tails->parts[parts][i] =
				load_word(fields[rows[i]].text + tails->lengths[i] - (parts + 1) * PART_LEN);
	return parts;
}

static GROUP_INLINE FieldPart
read_part(Register bytes, Register lengths, int64 places, int mark)
{
	Register digits = bytes ^ BYTES_OF('0');
	Register is_first = equal_bytes(lengths, WIDE(add_epi8)(LANES_OF(places), BYTES_OF(1)));
	FieldPart part = {.minus = is_first & equal_bytes(bytes, BYTES_OF('-'))};

	part.digits = ~part.minus & digits & greater_bytes(lengths, LANES_OF(places));
	if (mark != NO_MARK)
	{
		Register is_mark = equal_bytes(part.digits, BYTES_OF(mark ^ '0'));

		part.digits &= ~is_mark;
		part.marks = is_mark & (LANES_OF(places) | BYTES_OF(MARK_FLAG));
	}
	return part;
}

/* Moves the digits before the mark one place on, and returns the mark's flag and place. */
static GROUP_INLINE Register
close_up_mark(FieldPart *parts, int count)
{
	Register marks = {0};
	Register staying;

#pragma GCC unroll 3
	for (int i = 0; i < count; i++)
		marks = WIDE(add_epi8)(marks, parts[i].marks);
	marks = WIDE(sad_epu8)(marks, BYTES_OF(0));
	staying = spread(marks ^ LANES_OF(MARK_FLAG)); /* without a mark, all places stay */

#pragma GCC unroll 3
	for (int i = 0; i < count; i++)
	{
		Register moved = WIDE(slli_epi64)(parts[i].digits, 8);

		if (i + 1 < count)
			moved |= WIDE(srli_epi64)(parts[i + 1].digits, 56);
		parts[i].digits =
			blend(moved, parts[i].digits, greater_bytes(staying, LANES_OF(PLACES_OF(i))));
	}
	return marks;
}

static GROUP_INLINE Register
eight_digit_values(Register digits)
{
	Register fours = WIDE(madd_epi16)(WIDE(maddubs_epi16)(digits, WIDE(set1_epi16)(0x0100 + 10)),
									  WIDE(set1_epi32)(0x10000 + 100));

	return WIDE(mul_epu32)(fours, LANES_OF(10000)) + WIDE(srli_epi64)(fours, 32);
}

/* Marks the lanes whose magnitude might not fit a word without a sign. */
static GROUP_INLINE Register
join_parts(const FieldPart *parts, int count, Register *faults)
{
	Register magnitude = eight_digit_values(parts[0].digits);

	if (count > 1)
		magnitude +=
			WIDE(mul_epu32)(eight_digit_values(parts[1].digits), LANES_OF(TEN_TO_THE_EIGHT));
	if (count > 2)
	{
		const uint64 weight = (uint64) TEN_TO_THE_EIGHT * TEN_TO_THE_EIGHT;
		Register top = eight_digit_values(parts[2].digits);

		*faults |= exceeds(top, PG_UINT64_MAX / weight - 1);
		return (Register) ((UnsignedRegister) magnitude + (UnsignedRegister) top * weight);
	}
	return magnitude;
}

static GROUP_INLINE Numbers
read_numbers(const Tails *tails, size_t first, int part_count, int mark)
{
	Register lengths = load_group(&tails->lengths[first]);
	FieldPart parts[MAX_PARTS];
	Register digits = {0};
	Register minus = {0};
	Register faults;
	Numbers numbers = {0};

#pragma GCC unroll 3
	for (int i = 0; i < part_count; i++)
	{
		parts[i] =
			read_part(load_group(&tails->parts[i][first]), spread(lengths), PLACES_OF(i), mark);
		digits = i == 0 ? parts[i].digits : WIDE(max_epu8)(digits, parts[i].digits);
		minus |= parts[i].minus;
	}
	faults = WIDE(subs_epu8)(digits, BYTES_OF(9));
	if (part_count == MAX_PARTS)
		faults |= exceeds(lengths, MAX_PARTS * PART_LEN);
	numbers.positive = is_zero(minus);
	numbers.digit_count = lengths + ~numbers.positive;
	if (mark != NO_MARK)
	{
		Register marks = close_up_mark(parts, part_count);

		/* More than one mark, or one that no digit follows. */
		faults |= WIDE(srli_epi64)(marks, 6) | (marks == MARK_FLAG);
		numbers.scale = marks & LANES_OF(MARK_FLAG - 1);
		numbers.digit_count -= WIDE(srli_epi64)(marks, 5);
	}
	numbers.magnitude = join_parts(parts, part_count, &faults);
	if (part_count == MAX_PARTS && tails->has_exponents)
		numbers.scale -= load_group(&tails->exponents[first]);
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

/* Exact up to MAX_DOUBLE_POWER.  Fewer parts cannot have a scale above 15. */
static GROUP_INLINE Doubles
double_powers(Register exponents, int part_count)
{
	Register eights = blend(LANES_OF(1), LANES_OF(TEN_TO_THE_EIGHT), exceeds(exponents, 7));
	Register sixteens = blend(LANES_OF(1), LANES_OF(TEN_TO_THE_EIGHT), exceeds(exponents, 15));
	Doubles powers = exact_doubles(WIDE(mul_epu32)(small_powers(exponents), eights));

	return part_count == MAX_PARTS ? powers * exact_doubles(sixteens) : powers;
}

/*
 * For any magnitude, and a scale of either sign.  A first result is corrected by its error, which is
 * known to nearly all of its own bits.  Where those last bits could tip the rounding, it declines.
 */
static GROUP_INLINE Doubles
nearest_doubles(Numbers *numbers)
{
	const double doubt = 0x1p-40;
	Register grows = numbers->scale < 0;
	Register exponents = blend(numbers->scale, -numbers->scale, grows);
	Doubles powers = double_powers(exponents, MAX_PARTS);
	Doubles high = exact_doubles(WIDE(srli_epi64)(numbers->magnitude, 32)) * 0x1p32;
	Doubles low = exact_doubles(numbers->magnitude & PG_UINT32_MAX);
	Doubles rounded = high + low;
	Doubles lost = low - (rounded - high);
	Doubles values = rounded / powers;
	Doubles errors = (WIDE(fnmadd_pd)(values, powers, rounded) + lost) / powers;

	if (lane_bits(grows) != 0)
	{
		Doubles products = rounded * powers;
		Doubles product_errors = WIDE(fmsub_pd)(rounded, powers, products) + lost * powers;

		values = (Doubles) blend((Register) values, (Register) products, grows);
		errors = (Doubles) blend((Register) errors, (Register) product_errors, grows);
	}
	numbers->valid &= ~exceeds(exponents, MAX_DOUBLE_POWER) &
					  (values + errors * (1 - doubt) == values + errors * (1 + doubt));
	return values + errors;
}

/* Both operands are exact, so the one division rounds correctly. */
static GROUP_INLINE Doubles
exact_quotients(Numbers *numbers)
{
	numbers->valid &= is_zero(WIDE(srli_epi64)(numbers->magnitude, 52));
	return exact_doubles(numbers->magnitude) / double_powers(numbers->scale, MAX_PARTS - 1);
}

static GROUP_INLINE Register
to_floats(Numbers *numbers, int part_count, bool is_real)
{
	Doubles values = part_count == MAX_PARTS ? nearest_doubles(numbers) : exact_quotients(numbers);

	if (is_real)
	{
		numbers->valid &= ((Register) values & BITS_BEYOND_REAL) != HALFWAY_BETWEEN_REALS;
		if (part_count == MAX_PARTS)
			numbers->valid &= values <= FLT_MAX;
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
to_values(Numbers *numbers, int part_count, Target target, int64 max_integer, DecimalShape shape)
{
	if (target == TARGET_REAL || target == TARGET_DOUBLE)
		return to_floats(numbers, part_count, target == TARGET_REAL);
	if (part_count == MAX_PARTS)
	{
		numbers->valid &= (numbers->magnitude >= 0) & ~exceeds(numbers->scale, MAX_DECIMAL_SCALE);
		numbers->magnitude &= numbers->valid;
	}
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
take_groups(const Converter *converter, FieldBatch *batch, const Tails *tails, int part_count,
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

		Numbers numbers = read_numbers(tails, rows - first, part_count, mark);
		Register values = to_values(&numbers, part_count, target, max_integer, shape);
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
take_as_type(const Converter *converter, FieldBatch *batch, const Tails *tails, int part_count,
			 int mark, ValueVector *out, uint16 *left)
{
	if (converter->family == FAMILY_INTEGER)
		return take_groups(converter, batch, tails, part_count, TARGET_INTEGER, NO_MARK, out, left);
	if (converter->type == FLOAT8OID)
		return take_groups(converter, batch, tails, part_count, TARGET_DOUBLE, mark, out, left);
	if (converter->type == FLOAT4OID)
		return take_groups(converter, batch, tails, part_count, TARGET_REAL, mark, out, left);
	if (converter->shape.typmod < 0)
		return take_groups(converter, batch, tails, part_count, TARGET_FREE_DECIMAL, mark, out,
						   left);
	return take_groups(converter, batch, tails, part_count, TARGET_SCALED_DECIMAL, mark, out, left);
}

/* A pass over such fields would take next to none. */
static inline bool
starts_with_long_fields(const FieldBatch *batch)
{
	size_t total = 0;

	for (int i = 0; i < GROUP; i++)
		total += batch->fields[batch->rows[i]].len;
	return total > GROUP * (MAX_PARTS * PART_LEN + strlen("e+00"));
}

static inline bool
starts_with_exponents(const FieldBatch *batch)
{
	int count = 0;

	for (int i = 0; i < GROUP; i++)
	{
		CsvField field = batch->fields[batch->rows[i]];

		cut_exponent(&field);
		count += field.len < batch->fields[batch->rows[i]].len;
	}
	return count > GROUP / 2;
}

static GROUP_INLINE bool
take_numbers_in_groups(const Converter *converter, FieldBatch *batch, int mark, ValueVector *out,
					   uint16 *left)
{
	Tails tails;
	bool has_exponents;
	int part_count;

	if (batch->count < GROUP || starts_with_long_fields(batch))
		return true;

	/* Only floats take an exponent here. */
	has_exponents = starts_with_exponents(batch);
	if (has_exponents && converter->family != FAMILY_FLOAT)
		return true;
	part_count =
		has_exponents ? gather_tails(batch, true, &tails) : gather_tails(batch, false, &tails);
	if (part_count == 1)
		return take_as_type(converter, batch, &tails, 1, mark, out, left);
	if (part_count == 2)
		return take_as_type(converter, batch, &tails, 2, mark, out, left);
	return take_as_type(converter, batch, &tails, MAX_PARTS, mark, out, left);
}
