/*
 * test_libcsv.c
 *		Valid RFC 4180 gives the fields that libcsv finds in it.
 */
#include <csv.h>

#include "csv/rfc4180.h"
#include "support/check.h"
#include "support/generate.h"
#include "support/transcript.h"

static int
is_never_space(unsigned char byte)
{
	return 0;
}

static void
add_field(void *field, size_t len, void *fields)
{
	text_add(fields, field, len);
	text_repeat(fields, "\x1F", 1);
}

static void
end_record(int terminator, void *fields)
{
	text_repeat(fields, "\x1E", 1);
}

static Text
fields_of_libcsv(const Text *file)
{
	struct csv_parser parser;
	Text fields = {0};

	csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
	csv_set_space_func(&parser, is_never_space);
	CHECK(csv_parse(&parser, file->data, file->len, add_field, end_record, &fields) == file->len);
	CHECK(csv_fini(&parser, add_field, end_record, &fields) == 0);
	csv_free(&parser);
	return fields;
}

static Text
fields_of_splitter(const Text *file, const CsvShape *shape, CsvSimd simd)
{
	CsvSplitter *splitter = csv_splitter_create(test_allocator, simd);
	char *text = padded_copy(file->data, file->len);
	const CsvBlock *block = csv_split(splitter, shape, (CsvInput){text, file->len, true, SIZE_MAX});
	Text fields = {0};

	CHECK(block->odd_count == 0);
	for (int record = 0; record < block->record_count; record++)
	{
		for (int i = 0; i < shape->width; i++)
		{
			CsvField field;

			csv_fetch_fields(splitter, i, record, &(uint16_t){0}, 1, &field);
			add_field((char *) field.text, field.len, &fields);
		}
		end_record(0, &fields);
	}
	csv_splitter_free(splitter);
	padded_free(text);
	return fields;
}

TEST(valid_rfc_4180_gives_the_fields_of_libcsv)
{
	for (int round = rounds(3000); round > 0; round--)
	{
		Style style = {mark(","), mark("\""), mark("\""), mark(PICK("\r\n", "\n")), one_in(3)};
		CsvShape shape = safe_shape(1 + random_below(12));
		CsvRfcChecker *checker = csv_rfc4180_create(test_allocator);
		Text file = {0};
		Text expected;

		shape.escape = CSV_ESCAPE_DOUBLED;
		for (int i = 0; i < 10; i++)
			write_record(&file, &style, shape.width, true, NULL);
		file.len -= one_in(2) ? style.ending.len : 0;
		CHECK(csv_rfc4180_feed(checker, file.data, file.len, true) == NULL);

		expected = fields_of_libcsv(&file);
		for (CsvSimd simd = first_kernel(); simd <= CSV_SIMD_OFF; simd++)
		{
			Text actual = fields_of_splitter(&file, &shape, simd);

			CHECK_TEXT(actual.data, expected.data);
			text_free(&actual);
		}
		csv_rfc4180_free(checker);
		text_free(&expected);
		text_free(&file);
	}
}
