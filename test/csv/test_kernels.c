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

TEST(kernels_fetch_any_rows_and_fields_in_any_order)
{
	enum
	{
		WIDTH = 70,
		RECORDS = 50
	};
	CsvShape shape = safe_shape(WIDTH);
	Style style = {mark(","), mark("\""), mark("\""), mark("\r\n"), false};
	Text file = {0};
	char *text;

	shape.escape = CSV_ESCAPE_DOUBLED;
	for (int i = 0; i < RECORDS; i++)
		write_record(&file, &style, WIDTH - one_in(10), true, NULL);
	text = padded_copy(file.data, file.len);

	for (CsvSimd simd = first_kernel(); simd < CSV_SIMD_OFF; simd++)
	{
		CsvSplitter *splitters[] = {csv_splitter_create(test_allocator, simd),
									csv_splitter_create(test_allocator, CSV_SIMD_OFF)};

		for (int i = 0; i < 2; i++)
			CHECK(csv_split(splitters[i], &shape, (CsvInput){text, file.len, true, SIZE_MAX})
					  ->record_count == RECORDS);
		for (int round = rounds(2000); round > 0; round--)
		{
			int field = random_below(WIDTH + 2);
			int first = random_below(RECORDS);
			CsvField fields[2][RECORDS];
			uint16_t rows[RECORDS];
			int count = 0;

			for (int row = 0; first + row < RECORDS; row += 1 + random_below(3))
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
		csv_splitter_free(splitters[0]);
		csv_splitter_free(splitters[1]);
	}
	padded_free(text);
	text_free(&file);
}
