/*
 * text_functions.c
 *		Kernels for text.  A part of a text is never copied.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/fmgroids.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"

#include "query/function_kernels.h"
#include "query/text_words.h"
#include "values/text.h"

#define HIGH_BITS UINT64CONST(0x8080808080808080)

/* Longer results go to the server, so that a batch of them takes bounded memory here. */
#define MAX_BATCH_BYTES ((size_t) 64 * 1024 * 1024)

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

/* Is one text found in another just where its bytes are? */
static bool
can_search_bytes(const KernelCall *call)
{
	return (GetDatabaseEncoding() == PG_UTF8 || pg_database_encoding_max_length() == 1) &&
		   OidIsValid(call->collation) && get_collation_isdeterministic(call->collation);
}

/* NULL if it is not there. */
static inline const char *
find_text(CsvField text, CsvField wanted)
{
	return wanted.len == 1 ? memchr(text.text, wanted.text[0], text.len)
						   : memmem(text.text, text.len, wanted.text, wanted.len);
}

static bool
find_positions(KernelCall *call, const Selection *rows, ValueVector *out)
{
	if (!can_search_bytes(call))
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

static bool
split_parts(KernelCall *call, const Selection *rows, ValueVector *out)
{
	if (!can_search_bytes(call))
		return false;
	for (int i = 0, count = rows->count; i < count; i++)
	{
		int row = rows->rows[i];
		CsvField text = call->args[0]->texts[row];
		CsvField separator = call->args[1]->texts[row];
		int64 number = call->args[2]->integers[row];
		const char *end = find_text(text, separator);

		if (number <= 0 || separator.len == 0)
			return false;
		for (; number > 1 && end != NULL; number--)
		{
			text = after(text, end - text.text + separator.len);
			end = find_text(text, separator);
		}
		if (end != NULL)
			text.len = end - text.text;
		out->texts[row] = number > 1 ? empty_field() : text;
	}
	return true;
}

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

/* In some languages, I and i are not each other's case. */
static bool
has_ascii_cases(KernelCall *call)
{
	static const char lower[] = "abcdefghijklmnopqrstuvwxyz";
	static const char upper[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

	if (call->state == NULL && OidIsValid(call->collation))
	{
		bool agrees = strcmp(str_tolower(upper, strlen(upper), call->collation), lower) == 0 &&
					  strcmp(str_toupper(lower, strlen(lower), call->collation), upper) == 0;

		call->state = MemoryContextAlloc(call->memory, sizeof(bool));
		*(bool *) call->state = agrees;
	}
	return call->state != NULL && *(bool *) call->state;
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
		uint64 word;
		uint64 letters;

		memcpy(&word, at, sizeof(word));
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
	{count_bytes, {F_OCTET_LENGTH_TEXT, F_OCTET_LENGTH_BPCHAR}},
	{count_characters, {F_LENGTH_TEXT, F_CHAR_LENGTH_TEXT, F_CHARACTER_LENGTH_TEXT}},
	{count_without_fill, {F_LENGTH_BPCHAR, F_CHAR_LENGTH_BPCHAR, F_CHARACTER_LENGTH_BPCHAR}},
	{find_positions, {F_STRPOS, F_POSITION_TEXT_TEXT}},
	{split_parts, {F_SPLIT_PART}},
	{concatenate, {F_TEXTCAT}},
	{to_lower_case, {F_LOWER_TEXT}},
	{to_upper_case, {F_UPPER_TEXT}},
	{NULL},
};
