/*
 * test_vector_path.c
 *		Ordinary files stay on the vector path, and an irregular record takes no other off it.
 */
#include "support/check.h"
#include "support/generate.h"
#include "support/transcript.h"

#define WIDTH 5
#define RECORDS 400

typedef struct Sample
{
	CsvShape shape;
	Style style;
	bool has_line_breaks;
	const char *every_tenth; /* a further line */
} Sample;

static Sample
safe_sample(void)
{
	Sample sample = {safe_shape(WIDTH), {mark(","), mark("\""), mark("\""), mark("\n")}, true};

	sample.shape.escape = CSV_ESCAPE_DOUBLED;
	sample.shape.header_line = mark("a,b,c,d,e");
	return sample;
}

static Sample
spark_sample(void)
{
	return (Sample){spark_shape(WIDTH), {mark(","), mark("\""), mark("\\"), mark("\n")}};
}

/* The block's last record may be the scalar splitter's too, for lack of text to look ahead at. */
static void
check_scalar_records(Sample sample, int expected)
{
	Text file = {0};
	char *text;

	sample.shape.dialect.sep = sample.style.sep;
	sample.shape.first_ending = sample.style.ending;
	for (int i = 0; i < RECORDS; i++)
	{
		text_repeat(&file, sample.every_tenth, i % 10 == 0);
		write_record(&file, &sample.style, WIDTH, sample.has_line_breaks, NULL);
	}
	text = padded_copy(file.data, file.len);
	for (CsvSimd simd = first_kernel(); simd < CSV_SIMD_OFF; simd++)
	{
		CsvSplitter *splitter = csv_splitter_create(test_allocator, simd);
		const CsvBlock *block =
			csv_split(splitter, &sample.shape, (CsvInput){text, file.len, true, SIZE_MAX});

		CHECK(block->record_count >= RECORDS && block->consumed == file.len);
		CHECK(block->scalar_records == expected || block->scalar_records == expected + 1);
		csv_splitter_free(splitter);
	}
	padded_free(text);
	text_free(&file);
}

TEST(every_separator_line_end_and_escape_stays_on_the_vector_path)
{
	static const char *const seps[] = {",", "\t", "||", "|~|", "§"};
	static const char *const endings[] = {"\n", "\r\n", "\r"};

	for (int i = 0; i < lengthof(seps) * lengthof(endings) * 4; i++)
	{
		Sample sample = safe_sample();

		sample.style.quotes_all = i % 2;
		if (i / 2 % 2)
		{
			sample.style.escape = mark("\\");
			sample.shape.escape = CSV_ESCAPE_BACKSLASH;
		}
		sample.style.ending = mark(endings[i / 4 % lengthof(endings)]);
		sample.style.sep = mark(seps[i / 4 / lengthof(endings)]);
		check_scalar_records(sample, 0);
	}
}

TEST(sparks_defaults_stay_on_the_vector_path)
{
	Sample sample = spark_sample();

	check_scalar_records(sample, 0);
	sample.shape.dialect.lines = LINES_FIRST_ENDING;
	sample.has_line_breaks = true;
	check_scalar_records(sample, 0);
	sample.style.ending = mark("\r\n");
	check_scalar_records(sample, 0);
}

TEST(trimming_stays_on_the_vector_path)
{
	Sample sample = spark_sample();

	sample.shape.dialect.trim_leading = sample.shape.dialect.trim_trailing = true;
	sample.every_tenth = " a , \"b,c\" ,\"d\"  ,  ,e \n";
	check_scalar_records(sample, 0);
}

TEST(comments_and_inch_marks_stay_on_the_vector_path)
{
	Sample sample = safe_sample();

	sample.shape.dialect.comment = mark("%");
	sample.every_tenth = "% with,\"one quote\n";
	check_scalar_records(sample, 0);
	sample.every_tenth = "1,5\" pipe,7\",\"a,b\",x\"\"\n";
	check_scalar_records(sample, 0);
}

TEST(only_the_malformed_records_leave_the_vector_path)
{
	static const char *const lines[] = {"1,2\n", "1,\"a\"b,3,4,5\n", "1,2,3,4,5,\"a\n", "\n"};
	Sample sample = safe_sample();

	for (int i = 0; i < lengthof(lines); i++)
	{
		sample.every_tenth = lines[i];
		check_scalar_records(sample, RECORDS / 10);
	}
}

/* Kernels list and take short records in other ways than long ones.  A wrong end is only slow. */
static void
check_records_of_length(int least, int spread, const char *ending)
{
	CsvShape shape = safe_shape(1);
	Text file = {0};
	char *text;

	shape.escape = CSV_ESCAPE_DOUBLED;
	for (int i = 0; i < 10 * RECORDS; i++)
	{
		if (one_in(50))
			text_repeat(&file, "\"\n\"", 1);
		else
			text_repeat(&file, "7", least + random_below(spread + 1));
		text_repeat(&file, ending, 1);
	}
	text = padded_copy(file.data, file.len);
	for (CsvSimd simd = first_kernel(); simd < CSV_SIMD_OFF; simd++)
	{
		CsvSplitter *splitter = csv_splitter_create(test_allocator, simd);
		const CsvBlock *block =
			csv_split(splitter, &shape, (CsvInput){text, file.len, true, SIZE_MAX});

		CHECK(block->record_count == 10 * RECORDS && block->scalar_records == 0);
		CHECK(agrees_with_scalar(shape, file.data, file.len, (SplitPlan){.simd = simd}));
		csv_splitter_free(splitter);
	}
	padded_free(text);
	text_free(&file);
}

TEST(records_of_any_length_stay_on_the_vector_path)
{
	for (int least = 1; least <= 70; least += 1 + least / 8)
		check_records_of_length(least, one_in(2) ? 0 : random_below(least + 1), PICK("\n", "\r\n"));
}
