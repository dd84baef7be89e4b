/*
 * test_utf8.c
 *		Finding a block's first NUL or invalid byte, against a decoder written from the definition.
 */
#include "support/check.h"
#include "support/generate.h"
#include "support/transcript.h"

static size_t
valid_prefix(const Text *text)
{
	static const uint32_t least_code[] = {1, 0, 0x80, 0x800, 0x10000};
	const uint8_t *bytes = (const uint8_t *) text->data;
	size_t offset = 0;

	while (offset < text->len)
	{
		int ones = __builtin_clz(~((uint32_t) bytes[offset] << 24));
		uint32_t code = bytes[offset] & (0x7F >> ones);

		if (ones == 1 || ones > 4)
			break;
		for (int i = 1; i < ones; i++)
		{
			if ((bytes[offset + i] & 0xC0) != 0x80)
				return offset;
			code = code << 6 | (bytes[offset + i] & 0x3F);
		}
		if (code < least_code[ones] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
			break;
		offset += ones > 0 ? ones : 1;
	}
	return offset;
}

static void
add_valid_text(Text *text, bool is_ascii)
{
	for (int i = random_below(one_in(4) ? 400 : 70); i > 0; i--)
		text_repeat(text,
					is_ascii || !one_in(8) ? "a"
										   : PICK("é", "東", "🙂", "\xE0\xA0\x80", "\xED\x9F\xBF",
												  "\xF4\x8F\xBF\xBF"),
					1);
}

TEST(the_first_invalid_byte_is_found_at_any_offset)
{
	static const char edges[] =
		"\x00\x7F\x80\x8F\x90\x9F\xA0\xBF\xC0\xC1\xC2\xDF\xE0\xED\xEF\xF0\xF4\xF5\xFF";
	CsvShape shape = safe_shape(1);

	for (int round = rounds(40000); round > 0; round--)
	{
		Text file = {0};
		bool is_ascii = true;
		char *text;

		text_add(&file, "", 0);
		add_valid_text(&file, one_in(2));
		for (int i = random_below(5), last = i; i > 0; i--)
			text_add(&file,
					 &edges[i == last ? random_below(lengthof(edges) - 1) : 2 + random_below(6)],
					 1);
		add_valid_text(&file, one_in(2));
		for (size_t i = 0; i < file.len; i++)
			is_ascii &= (uint8_t) (file.data[i] - 1) < 127;

		text = padded_copy(file.data, file.len);
		for (CsvSimd simd = first_kernel(); simd <= CSV_SIMD_OFF; simd++)
		{
			CsvSplitter *splitter = csv_splitter_create(test_allocator, simd);
			const CsvBlock *block =
				csv_split(splitter, &shape, (CsvInput){text, file.len, true, SIZE_MAX});

			CHECK(block->first_invalid == valid_prefix(&file) && block->is_ascii == is_ascii);
			csv_splitter_free(splitter);
		}
		padded_free(text);
		text_free(&file);
	}
}
