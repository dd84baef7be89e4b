/*
 * test_kernels.c
 *		Every kernel gives the scalar splitter's result, wherever the blocks end.
 */
#include "support/check.h"
#include "support/generate.h"
#include "support/transcript.h"

static void
check_every_kernel(CsvShape shape, const Text *file, SplitPlan plan)
{
	finish_shape(&shape, file->data, file->len);
	for (plan.simd = first_kernel(); plan.simd <= CSV_SIMD_OFF; plan.simd++)
		CHECK(agrees_with_scalar(shape, file->data, file->len, plan));
}

TEST(kernels_agree_on_dirty_files)
{
	for (int round = rounds(3000); round > 0; round--)
	{
		CsvShape shape = random_shape();
		Text file = dirty_file(&shape, one_in(50) ? 400 : 20);

		check_every_kernel(shape, &file, (SplitPlan){.is_backwards = one_in(2)});
		text_free(&file);
	}
}

TEST(kernels_agree_with_a_block_edge_at_every_offset)
{
	for (int round = rounds(150); round > 0; round--)
	{
		CsvShape shape = random_shape();
		Text file = dirty_file(&shape, shape.width > 5 ? 1 : 5);

		for (size_t edge = 1; edge < file.len; edge++)
			check_every_kernel(shape, &file, (SplitPlan){.first_block = edge});
		text_free(&file);
	}
}

TEST(kernels_agree_under_small_blocks_and_limits)
{
	for (int round = rounds(2000); round > 0; round--)
	{
		CsvShape shape = random_shape();
		Text file = dirty_file(&shape, 20);
		SplitPlan plan = {.first_block = 1 + random_below(200)};

		plan.later_blocks = 1 + random_below(200);
		plan.record_limit = random_below(4);
		plan.start_limit = one_in(2) ? random_below(100) : 0;
		check_every_kernel(shape, &file, plan);
		text_free(&file);
	}
}

enum
{
	RECORDS = 60
};

/* Some fields of some rows, a few columns of one batch at a time. */
static void
compare_fetches(CsvSplitter *const splitters[2], int width)
{
	int first = random_below(RECORDS);

	for (int columns = 1 + random_below(8); columns > 0; columns--)
	{
		int field = random_below(width + 2);
		int longest_step = 1 + random_below(3);
		CsvField fields[2][RECORDS];
		uint16_t rows[RECORDS];
		int count = 0;

		for (int row = random_below(3); first + row < RECORDS;
			 row += 1 + random_below(longest_step))
			rows[count++] = row;
		for (int i = 0; i < 2; i++)
			csv_fetch_fields(splitters[i], field, first, rows, count, fields[i]);
		while (count-- > 0)
		{
			CsvField a = fields[0][rows[count]];
			CsvField b = fields[1][rows[count]];

			CHECK(a.len == b.len && a.flags == b.flags && memcmp(a.text, b.text, a.len) == 0);
		}
	}
}

static void
check_fetches(CsvShape shape, const Text *file)
{
	char *text = padded_copy(file->data, file->len);
	CsvInput input = {text, file->len, true, SIZE_MAX};

	for (CsvSimd simd = first_kernel(); simd < CSV_SIMD_OFF; simd++)
	{
		CsvSplitter *splitters[] = {csv_splitter_create(test_allocator, simd),
									csv_splitter_create(test_allocator, CSV_SIMD_OFF)};

		for (int i = 0; i < 2; i++)
			CHECK(csv_split(splitters[i], &shape, input)->record_count == RECORDS);
		for (int round = 0; round < 20; round++)
			compare_fetches(splitters, shape.width);
		csv_splitter_free(splitters[0]);
		csv_splitter_free(splitters[1]);
	}
	padded_free(text);
}

TEST(kernels_fetch_any_rows_and_fields_in_any_order)
{
	for (int round = rounds(400); round > 0; round--)
	{
		CsvShape shape = safe_shape(3 + random_below(one_in(3) ? 70 : 8));
		Style style = {mark(","), mark("\""), mark("\""), mark(one_in(3) ? "\r\n" : "\n"), false};
		bool has_short_records = one_in(4);
		Text file = {0};

		shape.escape = CSV_ESCAPE_DOUBLED;
		for (int i = 0; i < RECORDS; i++)
			write_record(&file, &style, shape.width - (has_short_records && one_in(10)), true,
						 NULL);
		check_fetches(shape, &file);
		text_free(&file);
	}
}

TEST(kernels_fetch_from_chunks_of_little_but_separators)
{
	for (int round = rounds(100); round > 0; round--)
	{
		CsvShape shape = safe_shape(2 + random_below(200));
		int rarity = 1 + random_below(100);
		Text file = {0};

		for (int i = 0; i < RECORDS * shape.width; i++)
		{
			text_repeat(&file, one_in(2) ? "7" : "\"x\"", i % shape.width == 0 || one_in(rarity));
			text_add_mark(&file, mark((i + 1) % shape.width == 0 ? "\n" : ","));
		}
		check_fetches(shape, &file);
		text_free(&file);
	}
}
