/*
 * plain.h
 *		Branch-free readers for numbers and UUIDs in their plainest spellings.
 *
 * Each looks at sixteen bytes at once, and so relies on the padding around a field.  Whatever one
 * declines goes to the general readers, which give the same value for whatever it takes.
 */
#ifndef VALUES_NUMBER_PLAIN_H
#define VALUES_NUMBER_PLAIN_H

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "values/number/powers.h"
#include "values/number/number_syntax.h"

#define LANES 16

typedef uint8 Bytes8 __attribute__((vector_size(8)));
typedef uint8 Bytes16 __attribute__((vector_size(16)));
typedef uint16 Pairs8 __attribute__((vector_size(16)));
typedef uint64 Words2 __attribute__((vector_size(16)));

/* magnitude / 10^scale.  Only valid is meaningful unless it is true. */
typedef struct PlainNumber
{
	uint64 magnitude;
	uint32 scale;
	bool negative;
	bool valid;
} PlainNumber;

static inline Bytes16
load_lanes(const void *text)
{
	Bytes16 lanes;

	memcpy(&lanes, text, sizeof(lanes));
	return lanes;
}

/* All ones in the last count lanes, for a count of at most LANES. */
static inline Bytes16
last_lanes(uint32 count)
{
	static const uint64 ramp[4] pg_attribute_aligned(32) = {0, 0, PG_UINT64_MAX, PG_UINT64_MAX};

	return load_lanes((const char *) ramp + count);
}

#ifdef __SSE2__

/* A bit for each lane that is above 9. */
static inline uint32
non_digit_bits(Bytes16 digits)
{
	return _mm_movemask_epi8(_mm_adds_epu8((__m128i) digits, _mm_set1_epi8(0x76)));
}

/* The number whose decimal digits are the lanes. */
static inline uint64
digits_value(Bytes16 digits)
{
	__m128i twos = _mm_srli_epi16(_mm_mullo_epi16((__m128i) digits, _mm_set1_epi16(0x0A01)), 8);
	__m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32(0x00010000 + 100));
	__m128i eights =
		_mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(0x00010000 + 10000));
	uint64 halves = ((Words2) eights)[0];

	return (halves & PG_UINT32_MAX) * 100000000 + (halves >> 32);
}

#else

static inline uint32
non_digit_bits(Bytes16 digits)
{
	Words2 flags = (Words2) ((Bytes16) (digits > 9) & 1);
	const uint64 gather = UINT64CONST(0x0102040810204080);

	return (flags[0] * gather >> 56) | (flags[1] * gather >> 56) << 8;
}

static inline uint64
eight_digits_value(uint64 digits)
{
	uint64 twos = (digits * 0x0A01 >> 8) & UINT64CONST(0x00FF00FF00FF00FF);
	uint64 fours = (twos * 0x00640001 >> 16) & UINT64CONST(0x0000FFFF0000FFFF);

	return fours * UINT64CONST(0x271000000001) >> 32;
}

static inline uint64
digits_value(Bytes16 digits)
{
	return eight_digits_value(((Words2) digits)[0]) * 100000000 +
		   eight_digits_value(((Words2) digits)[1]);
}

#endif

/* The len bytes before end, at most LANES, as digits and perhaps a mark that a digit follows. */
static pg_attribute_always_inline PlainNumber
read_lanes(const char *end, uint32 len, int mark)
{
	Bytes16 digits = (load_lanes(end - LANES) ^ '0') & last_lanes(len);
	uint32 others = non_digit_bits(digits);
	PlainNumber number = {.valid = (others == 0)};

	/* Loops for integers are compiled without this. */
	if (!__builtin_constant_p(mark) || mark != NO_MARK)
	{
		/* Without a mark, this finds lane -1, and every digit stays where it is. */
		uint32 after = __builtin_clz(others << 1 | 1) - (31 - LANES);
		uint32 has_mark = (others != 0);
		Bytes16 stay = last_lanes(after);
		Bytes16 moved = (load_lanes(end - LANES - 1) ^ '0') & last_lanes(len - has_mark);

		digits = (digits & stay) | (moved & ~stay);
		number.scale = after & (LANES - 1);
		number.valid |= (others == (0x8000U >> after)) & (after != 0) &
						((uint8) end[-1 - (ptrdiff_t) after] == mark);
	}
	number.magnitude = digits_value(digits);
	return number;
}

/* As read_lanes, for more than LANES bytes. */
static pg_attribute_always_inline PlainNumber
read_long_lanes(const char *end, uint32 len, int mark)
{
	PlainNumber head;
	PlainNumber tail;
	uint32 head_len = len - LANES;
	bool mark_between = ((uint8) end[-LANES - 1] == mark);
	bool mark_in_head;
	uint64 shifted;

	if (head_len > LANES)
		return (PlainNumber){.valid = false};
	head = read_lanes(end - LANES - mark_between, head_len - mark_between, mark);
	tail = read_lanes(end, LANES, mark);
	mark_in_head = mark_between | (head.scale != 0);

	tail.valid &= head.valid & (mark_between + (head.scale != 0) + (tail.scale != 0) <= 1);
	tail.valid &=
		!__builtin_mul_overflow(head.magnitude, powers_of_ten[LANES - (tail.scale != 0)], &shifted);
	tail.valid &= !__builtin_add_overflow(shifted, tail.magnitude, &tail.magnitude);
	tail.scale += mark_in_head ? head.scale + LANES : 0;
	return tail;
}

/* Takes a minus sign, digits, and one decimal mark.  The scale is below 3 * LANES in any case. */
static pg_attribute_always_inline PlainNumber
read_plain_number(const char *text, uint32 len, int mark)
{
	bool negative = (text[0] == '-');
	uint32 rest = len - negative;
	PlainNumber number = likely(rest <= LANES) ? read_lanes(text + len, rest, mark)
											   : read_long_lanes(text + len, rest, mark);

	number.negative = negative;
	number.valid &= (rest != 0);
	return number;
}

/* Cuts an exponent of the form e+12 off the field, and returns it; 0 if there is none. */
static inline int
cut_exponent(CsvField *field)
{
	const char *end = field->text + field->len;
	int exponent;

	if (field->len < 5 || (end[-4] | 0x20) != 'e' || (end[-3] != '-' && end[-3] != '+') ||
		(uint8) (end[-2] - '0') > 9 || (uint8) (end[-1] - '0') > 9)
		return 0;
	field->len -= 4;
	exponent = (end[-2] - '0') * 10 + (end[-1] - '0');
	return end[-3] == '-' ? -exponent : exponent;
}

static inline int64
with_sign(uint64 magnitude, bool negative)
{
	return (int64) ((magnitude ^ -(uint64) negative) + negative);
}

/* Sixteen hexadecimal digits to eight bytes; false if they are not. */
static inline bool
read_hex_lanes(uint64 first, uint64 second, unsigned char *out)
{
	Bytes16 text = (Bytes16) (Words2){first, second};
	Bytes16 digits = text - '0';
	Bytes16 letters = (text | 0x20) - 'a';
	Bytes16 is_digit = (Bytes16) (digits < 10);
	Words2 valid = (Words2) (is_digit | (Bytes16) (letters < 6));
	Pairs8 nibbles = (Pairs8) ((digits & is_digit) | ((letters + 10) & ~is_digit));
	Bytes8 bytes = __builtin_convertvector(nibbles << 4 | nibbles >> 8, Bytes8);

	memcpy(out, &bytes, sizeof(bytes));
	return (valid[0] & valid[1]) == PG_UINT64_MAX;
}

/* Takes the 36 characters of the standard form. */
static inline bool
read_plain_uuid(const char *text, uint32 len, unsigned char *out)
{
	uint64 second = (uint32) load_word(text + 9) | load_word(text + 14) << 32;
	uint64 third = (uint32) load_word(text + 19) | load_word(text + 24) << 32;
	bool valid =
		(len == 36) & (text[8] == '-') & (text[13] == '-') & (text[18] == '-') & (text[23] == '-');

	valid &= read_hex_lanes(load_word(text), second, out);
	valid &= read_hex_lanes(third, load_word(text + 28), out + 8);
	return valid;
}

#endif
