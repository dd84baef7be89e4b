/*
 * test_repeats.c
 *		Dropping fillers in bulk saves the work of reading them, and changes nothing else.
 */
#include "support/check.h"
#include "support/generate.h"
#include "support/transcript.h"

/* The line, place and fields of each data record, and the totals. */
static Text
describe_data(const CsvShape *shape, CsvSimd simd, CsvInput input, int *scalar_records)
{
	CsvSplitter *splitter = csv_splitter_create(test_allocator, simd);
	const CsvBlock *block = csv_split(splitter, shape, input);
	Text out = {0};
	int odd = 0;

	for (int record = 0; record < block->record_count; record++)
	{
		bool is_odd = odd < block->odd_count && block->odd[odd].record == record;
		CsvOddity oddity = is_odd ? block->odd[odd++].oddity : CSV_OTHER_WIDTH;

		if (oddity == CSV_ONLY_SEPARATORS || oddity == CSV_HEADER_COPY ||
			(oddity == CSV_BLANK && !shape->blank_is_data))
			continue;
		text_printf(&out, "%d@%d", (int) csv_record_line(splitter, record),
					(int) (csv_record_text(splitter, record).text - input.text));
		for (int i = 0; i < shape->width; i++)
		{
			CsvField field = csv_fetch_field(splitter, i, record);

			text_printf(&out, "|%.*s", (int) field.len, field.text);
		}
		text_printf(&out, ";");
	}
	text_printf(&out, "%d records, %d lines, %zu bytes, stop %d",
				block->record_count + block->dropped_records, (int) block->lines, block->consumed,
				(int) block->stop);
	*scalar_records = block->scalar_records;
	csv_splitter_free(splitter);
	return out;
}

static void
add_filler(Text *text, const CsvShape *shape)
{
	const Dialect *dialect = &shape->dialect;
	int kind = random_below(6);

	for (int i = kind < 2 ? random_below(shape->width + 2) : 0; i > 0; i--)
		text_add_mark(text, dialect->sep);
	if (kind == 2)
		text_add_mark(text, one_in(2) ? dialect->comment : shape->header_line);
	text_repeat(text, " ", kind == 3);
	text_add_mark(text,
				  dialect->line_sep.len > 0 ? dialect->line_sep : mark(PICK("\n", "\r\n", "\r")));
}

static Text
file_with_runs(const CsvShape *shape)
{
	Text file = {0};

	for (int run = 0; run < 4; run++)
	{
		Text records = dirty_file(shape, 2);
		Text pattern = {0};

		text_add(&file, records.data, records.len);
		for (int i = random_below(3); i >= 0; i--)
			add_filler(&pattern, shape);
		for (int i = random_below(60); i > 0; i--)
			text_add(&file, pattern.data, pattern.len);
		text_free(&pattern);
		text_free(&records);
	}
	return file;
}

TEST(dropping_fillers_changes_no_data_line_or_count)
{
	for (int round = 0; round < rounds(4000); round++)
	{
		CsvShape shape = random_shape();
		Text file = file_with_runs(&shape);
		char *text = padded_copy(file.data, file.len);
		CsvInput input = {text, file.len, one_in(2),
						  one_in(2) ? SIZE_MAX : (size_t) random_below((int) file.len + 1)};
		int unused;

		finish_shape(&shape, text, file.len);
		shape.blank_is_data = shape.width == 1 && one_in(2);

		/* Each kernel is compared with itself, as one may need less text than another to be sure. */
		for (CsvSimd simd = first_kernel(); simd <= CSV_SIMD_OFF; simd++)
		{
			Text expected;
			Text actual;

			shape.drops_repeats = false;
			expected = describe_data(&shape, simd, input, &unused);
			shape.drops_repeats = true;
			actual = describe_data(&shape, simd, input, &unused);
			CHECK_TEXT(actual.data, expected.data);
			text_free(&actual);
			text_free(&expected);
		}
		padded_free(text);
		text_free(&file);
	}
}

static int
records_parsed(CsvShape shape, const char *pattern)
{
	Text file = {0};
	Text data;
	char *text;
	int count;

	text_repeat(&file, pattern, 10000);
	text = padded_copy(file.data, file.len);
	data = describe_data(&shape, CSV_SIMD_AUTO, (CsvInput){text, file.len, true, SIZE_MAX}, &count);
	text_free(&data);
	padded_free(text);
	text_free(&file);
	return count;
}

TEST(runs_of_fillers_are_not_parsed_one_by_one)
{
	static const char *const patterns[] = {"\n", "\r\n", ",,\n", "  \n", "\n,,\n", "1,2,3\n\n"};
	CsvShape shape = safe_shape(3);

	shape.drops_repeats = true;
	for (int i = 0; i < lengthof(patterns); i++)
		CHECK(records_parsed(shape, patterns[i]) < 50);

	shape = safe_shape(1);
	shape.blank_is_data = true;
	CHECK(records_parsed(shape, "\n") < 50);
}
