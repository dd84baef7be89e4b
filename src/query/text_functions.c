/*
 * text_functions.c
 *		Kernels for text.  A part of a text is never copied.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/fmgroids.h"

#include "query/collations.h"
#include "query/function_kernels.h"
#include "query/text_words.h"
#include "values/text.h"

#define HIGH_BITS UINT64CONST(0x8080808080808080)

#define SHORT_SEARCH 128

/* In every encoding that a server can have, each byte of a longer character has its high bit set. */
static inline bool
starts_in_ascii(CsvField text, uint32 len)
{
	uint64 bits = load_text_word(text.text, len);

	for (uint32 at = sizeof(uint64); at < len; at += sizeof(uint64))
		bits |= load_text_word(text.text + at, len - at);
	return (bits & HIGH_BITS) == 0;
}

static inline int
character_count(CsvField text)
{
	int count = (int) text.len;

	if (starts_in_ascii(text, text.len))
		return count;
	if (GetDatabaseEncoding() != PG_UTF8)
		return pg_mbstrlen_with_len(text.text, count);

	/* Takes off the bytes of the form 10xxxxxx, eight at a time. */
	for (uint32 at = 0; at < text.len; at += sizeof(uint64))
	{
		uint64 word = load_text_word(text.text + at, text.len - at);

		count -= (int) ((((word & ~(word << 1) & HIGH_BITS) >> 7) * (HIGH_BITS >> 7)) >> 56);
	}
	return count;
}

/* The first so many characters: none if that is negative, all if there are fewer. */
static inline CsvField
head_of(CsvField text, int64 characters)
{
	uint32 len = Max(Min(characters, (int64) text.len), 0);

	if (unlikely(!starts_in_ascii(text, len)))
		len = pg_mbcharcliplen(text.text, (int) text.len, (int) len);
	return (CsvField){.text = text.text, .len = len};
}

static inline CsvField
after(CsvField text, uint32 bytes)
{
	return (CsvField){.text = text.text + bytes, .len = text.len - bytes};
}

static inline CsvField
without_leading_spaces(CsvField text)
{
	while (text.len > 0 && text.text[0] == ' ')
		text = after(text, 1);
	return text;
}

typedef enum TextPart
{
	PART_SUBSTRING,
	PART_LEFT,
	PART_RIGHT,
	PART_TRIM_LEFT,
	PART_TRIM_RIGHT,
	PART_TRIM_BOTH
} TextPart;

static pg_attribute_always_inline bool
part_loop(TextPart part, KernelCall *call, const Selection *rows, ValueVector *out)
{
	const CsvField *texts = call->args[0]->texts;
	const int64 *numbers = part <= PART_RIGHT ? call->args[1]->integers : NULL;
	const int64 *lengths = call->args[2] ? call->args[2]->integers : NULL;
	CsvField *results = out->texts;
	bool failed = false;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		CsvField text = texts[row];
		int64 n = numbers ? numbers[row] : 0;

		if (part == PART_SUBSTRING && lengths)
		{
			failed |= lengths[row] < 0;
			text = head_of(text, n - 1 + lengths[row]);
		}
		failed |= n == PG_INT32_MIN; /* which the server's right() cannot negate */
		if (part == PART_SUBSTRING)
			text = after(text, head_of(text, n - 1).len);
		if (part == PART_LEFT)
			text = head_of(text, n >= 0 ? n : character_count(text) + n);
		if (part == PART_RIGHT)
			text = after(text, head_of(text, n >= 0 ? character_count(text) - n : -n).len);
		if (part == PART_TRIM_LEFT || part == PART_TRIM_BOTH)
			text = without_leading_spaces(text);
		if (part == PART_TRIM_RIGHT || part == PART_TRIM_BOTH)
			text = text_without_fill(text);
		results[row] = text;
	}
	return !failed;
}

DEFINE_KERNEL(take_substrings, part_loop, PART_SUBSTRING)
DEFINE_KERNEL(take_left, part_loop, PART_LEFT)
DEFINE_KERNEL(take_right, part_loop, PART_RIGHT)
DEFINE_KERNEL(trim_left, part_loop, PART_TRIM_LEFT)
DEFINE_KERNEL(trim_right, part_loop, PART_TRIM_RIGHT)
DEFINE_KERNEL(trim_both, part_loop, PART_TRIM_BOTH)

typedef enum TextMeasure
{
	MEASURE_BYTES,
	MEASURE_CHARACTERS,
	MEASURE_WITHOUT_FILL
} TextMeasure;

static pg_attribute_always_inline bool
length_loop(TextMeasure measure, KernelCall *call, const Selection *rows, ValueVector *out)
{
	const CsvField *texts = call->args[0]->texts;
	int64 *results = out->integers;

	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		CsvField text =
			measure == MEASURE_WITHOUT_FILL ? text_without_fill(texts[row]) : texts[row];

		results[row] = measure == MEASURE_BYTES ? (int) text.len : character_count(text);
	}
	return true;
}

DEFINE_KERNEL(count_bytes, length_loop, MEASURE_BYTES)
DEFINE_KERNEL(count_characters, length_loop, MEASURE_CHARACTERS)
DEFINE_KERNEL(count_without_fill, length_loop, MEASURE_WITHOUT_FILL)

/* NULL if it is not there. */
static inline const char *
find_text(CsvField text, CsvField wanted)
{
	const char *end = text.text + text.len;

	/* memmem prepares tables, which only a long text repays. */
	if (text.len > SHORT_SEARCH || wanted.len == 0)
		return memmem(text.text, text.len, wanted.text, wanted.len);
	for (const char *at = text.text; (at = memchr(at, wanted.text[0], end - at)) != NULL; at++)
	{
		if (wanted.len == 1 || (wanted.len <= end - at && memcmp(at, wanted.text, wanted.len) == 0))
			return at;
	}
	return NULL;
}

static bool
find_positions(KernelCall *call, const Selection *rows, ValueVector *out)
{
	if (!collation_finds_by_bytes(call->collation))
		return false;
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		CsvField text = call->args[0]->texts[row];
		const char *found = find_text(text, call->args[1]->texts[row]);

		out->integers[row] =
			found ? 1 + character_count((CsvField){.text = text.text, .len = found - text.text})
				  : 0;
	}
	return true;
}

static inline int
count_matches(CsvField text, CsvField wanted)
{
	int count = 0;

	for (const char *found; (found = find_text(text, wanted)) != NULL; count++)
		text = after(text, found - text.text + wanted.len);
	return count;
}

static bool
split_parts(KernelCall *call, const Selection *rows, ValueVector *out)
{
	if (!collation_finds_by_bytes(call->collation))
		return false;
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		CsvField text = call->args[0]->texts[row];
		CsvField separator = call->args[1]->texts[row];
		int64 number = call->args[2]->integers[row];
		const char *end = find_text(text, separator);

		if (number == 0 || separator.len == 0)
			return false;
		if (number < 0)
			number += count_matches(text, separator) + 2;
		for (; number > 1 && end != NULL; number--)
		{
			text = after(text, end - text.text + separator.len);
			end = find_text(text, separator);
		}
		if (end != NULL)
			text.len = end - text.text;
		out->texts[row] = number != 1 ? empty_field() : text;
	}
	return true;
}

static bool
test_starts(KernelCall *call, const Selection *rows, ValueVector *out)
{
	if (!collation_finds_by_bytes(call->collation))
		return false;
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		CsvField text = call->args[0]->texts[row];
		CsvField start = call->args[1]->texts[row];

		text.len = Min(text.len, start.len);
		out->integers[row] = texts_start_alike(text, start);
		if (start.len > sizeof(TextHead) && out->integers[row])
			out->integers[row] = memcmp(text.text, start.text, start.len) == 0;
	}
	return true;
}

/* Takes off any of the characters of the second argument, which must be one ASCII text for all. */
static pg_attribute_always_inline bool
strip_loop(TextPart part, KernelCall *call, const Selection *rows, ValueVector *out)
{
	CsvField characters = call->args[1]->texts[rows->rows[0]];
	bool is_stripped[256] = {0};

	if (!call->is_constant[1] || !text_is_ascii(characters))
		return false;
	for (uint32 i = 0; i < characters.len; i++)
		is_stripped[(uint8) characters.text[i]] = true;
	for (int i = 0, count = rows->count; i < count; i++)
	{
		CsvField text = call->args[0]->texts[rows->rows[i]];

		while (part != PART_TRIM_RIGHT && text.len > 0 && is_stripped[(uint8) text.text[0]])
			text = after(text, 1);
		while (part != PART_TRIM_LEFT && text.len > 0 &&
			   is_stripped[(uint8) text.text[text.len - 1]])
			text.len--;
		out->texts[rows->rows[i]] = text;
	}
	return true;
}

DEFINE_KERNEL(strip_left, strip_loop, PART_TRIM_LEFT)
DEFINE_KERNEL(strip_right, strip_loop, PART_TRIM_RIGHT)
DEFINE_KERNEL(strip_both, strip_loop, PART_TRIM_BOTH)

static size_t
total_length(const ValueVector *texts, const Selection *rows)
{
	size_t total = 0;

	for (int i = 0, count = rows->count; i < count; i++)
		total += texts->texts[rows->rows[i]].len;
	return total;
}

/* Copies in blocks, which the padding of both sides allows. */
static inline char *
append_text(char *end, CsvField text)
{
	const uint32 block = 32;

	memcpy(end, text.text, block);
	if (text.len > block)
		memcpy(end, text.text, text.len);
	return end + text.len;
}

static bool
concatenate(KernelCall *call, const Selection *rows, ValueVector *out)
{
	size_t total = total_length(call->args[0], rows) + total_length(call->args[1], rows);
	char *end;

	if (total > MAX_BATCH_BYTES)
		return false;
	end = allocate_padded(total);
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		char *start = end;

		end = append_text(append_text(start, call->args[0]->texts[row]), call->args[1]->texts[row]);
		out->texts[row] = (CsvField){.text = start, .len = end - start};
	}
	return true;
}

static bool
replace_matches(KernelCall *call, const Selection *rows, ValueVector *out)
{
	CsvField old = call->args[1]->texts[rows->rows[0]];
	CsvField new = call->args[2]->texts[rows->rows[0]];
	size_t total = total_length(call->args[0], rows);
	char *end;

	if (!call->is_constant[1] || !call->is_constant[2] || old.len == 0 || total > MAX_BATCH_BYTES ||
		!collation_finds_by_bytes(call->collation))
		return false;
	total += new.len > old.len ? total / old.len *(new.len - old.len) : 0;
	if (total > MAX_BATCH_BYTES)
		return false;

	end = allocate_padded(total);
	for (int i = 0, count = rows->count; i < count; i++)
	{
		CsvField text = call->args[0]->texts[rows->rows[i]];
		char *start = end;

		for (const char *found; (found = find_text(text, old)) != NULL;)
		{
			end = append_text(end, (CsvField){.text = text.text, .len = found - text.text});
			end = append_text(end, new);
			text = after(text, found - text.text + old.len);
		}
		end = append_text(end, text);
		out->texts[rows->rows[i]] = (CsvField){.text = start, .len = end - start};
	}
	return true;
}

/* To one width, with one character of one byte. */
static pg_attribute_always_inline bool
pad_loop(bool on_left, KernelCall *call, const Selection *rows, ValueVector *out)
{
	int64 width = Max(call->args[1]->integers[rows->rows[0]], 0);
	CsvField filler = call->args[2]->texts[rows->rows[0]];
	size_t total = total_length(call->args[0], rows) + rows->count * width;
	char *end;

	if (!call->is_constant[1] || !call->is_constant[2] || filler.len != 1 ||
		total > MAX_BATCH_BYTES)
		return false;
	end = allocate_padded(total);
	for (int i = 0, count = rows->count; i < count; i++)
	{
		CsvField text = head_of(call->args[0]->texts[rows->rows[i]], width);
		size_t missing = width - character_count(text);

		if (on_left)
			append_text((char *) memset(end, filler.text[0], missing) + missing, text);
		else
			memset(append_text(end, text), filler.text[0], missing);
		out->texts[rows->rows[i]] = (CsvField){.text = end, .len = text.len + missing};
		end += text.len + missing;
	}
	return true;
}

DEFINE_KERNEL(pad_left, pad_loop, true)
DEFINE_KERNEL(pad_right, pad_loop, false)

static bool
has_ascii_cases(KernelCall *call)
{
	if (call->state == NULL)
	{
		bool has_them = collation_has_ascii_cases(call->collation);

		call->state =
			memcpy(MemoryContextAlloc(call->memory, sizeof(bool)), &has_them, sizeof(bool));
	}
	return *(bool *) call->state;
}

/* Changes the case of the 26 letters from the first on.  Only the server knows it beyond ASCII. */
static pg_attribute_always_inline bool
case_loop(char first, KernelCall *call, const Selection *rows, ValueVector *out)
{
	const uint64 ones = HIGH_BITS >> 7;
	size_t total = total_length(call->args[0], rows);
	char *start;
	char *end;

	if (total > MAX_BATCH_BYTES || !has_ascii_cases(call))
		return false;
	start = end = allocate_padded(total);
	for (int i = 0, count = rows->count; i < count; i++)
	{
		CsvField text = call->args[0]->texts[rows->rows[i]];

		out->texts[rows->rows[i]] = (CsvField){.text = end, .len = text.len};
		end = append_text(end, text);
	}
	memset(end, 0, sizeof(uint64));
	for (char *at = start; at < end; at += sizeof(uint64))
	{
		uint64 word = load_word(at);
		uint64 letters;

		if (word & HIGH_BITS)
			return false;
		letters = (word + ones * (128 - first)) & ~(word + ones * (128 - first - 26)) & HIGH_BITS;
		word ^= letters >> 2;
		memcpy(at, &word, sizeof(word));
	}
	return true;
}

DEFINE_KERNEL(to_lower_case, case_loop, 'A')
DEFINE_KERNEL(to_upper_case, case_loop, 'a')

const KernelEntry text_kernels[] = {
	{take_substrings,
	 {F_SUBSTR_TEXT_INT4, F_SUBSTR_TEXT_INT4_INT4, F_SUBSTRING_TEXT_INT4,
	  F_SUBSTRING_TEXT_INT4_INT4}},
	{take_left, {F_LEFT}},
	{take_right, {F_RIGHT}},
	{trim_left, {F_LTRIM_TEXT}},
	{trim_right, {F_RTRIM_TEXT, F_TEXT_BPCHAR}},
	{trim_both, {F_BTRIM_TEXT}},
	{strip_left, {F_LTRIM_TEXT_TEXT}},
	{strip_right, {F_RTRIM_TEXT_TEXT}},
	{strip_both, {F_BTRIM_TEXT_TEXT}},
	{count_bytes, {F_OCTET_LENGTH_TEXT, F_OCTET_LENGTH_BPCHAR}},
	{count_characters, {F_LENGTH_TEXT, F_CHAR_LENGTH_TEXT, F_CHARACTER_LENGTH_TEXT}},
	{count_without_fill, {F_LENGTH_BPCHAR, F_CHAR_LENGTH_BPCHAR, F_CHARACTER_LENGTH_BPCHAR}},
	{find_positions, {F_STRPOS, F_POSITION_TEXT_TEXT}},
	{split_parts, {F_SPLIT_PART}},
	{test_starts, {F_STARTS_WITH}},
	{concatenate, {F_TEXTCAT}},
	{replace_matches, {F_REPLACE}},
	{pad_left, {F_LPAD_TEXT_INT4_TEXT}},
	{pad_right, {F_RPAD_TEXT_INT4_TEXT}},
	{to_lower_case, {F_LOWER_TEXT}},
	{to_upper_case, {F_UPPER_TEXT}},
	{NULL},
};
