/*
 * speed.c
 *		Times the splitter alone, on blocks that are in the cache, as they are after a read.
 *
 * An argument chooses one of the files.
 */
#include <stdio.h>
#include <time.h>

#include "support/generate.h"
#include "support/transcript.h"

#define BLOCK_SIZE (128 * 1024)

/* Enough different blocks that the processor cannot learn their branches. */
#define BLOCKS 32
#define PASSES 10
#define BATCH_ROWS 1024

typedef struct Sample
{
	const char *name;
	void (*write_row)(Text *file, const struct Sample *sample);
	int width;
	const char *sep;
	const char *ending;
	const char *rare_word; /* in one row in a hundred, or in a word in ten of long text */
	bool quotes_all;
} Sample;

static void
write_mixed_row(Text *file, const Sample *sample)
{
	const char *quote = sample->quotes_all ? "\"" : "";

	for (int i = 0; i < sample->width; i++)
	{
		text_repeat(file, sample->sep, i > 0);
		if (i == 6 && one_in(2))
			text_printf(file, "\"%s, %s\"", PICK("Berg", "Lindqvist"), PICK("Ada", "Maximilian"));
		else if (i % 3 == 0)
			text_printf(file, "%s%s%s", quote,
						i == 9 && one_in(100) ? sample->rare_word
											  : PICK("north", "express", "by the back door"),
						quote);
		else if (i % 6 == 2)
			text_printf(file, "%s2025-03-%02d%s", quote, 1 + random_below(28), quote);
		else
			text_printf(file, "%s%d.%02d%s", quote, random_below(20000), random_below(100), quote);
	}
}

static void
write_text_row(Text *file, const Sample *sample)
{
	text_printf(file, "%d,\"", random_below(1000000));
	for (int words = 20 + random_below(150); words > 0; words--)
		text_repeat(file,
					one_in(10) ? sample->rare_word
							   : PICK("the ", "printer, ", "failed ", "again.\n", "we ", "called "),
					1);
	text_printf(file, "\",%d", random_below(100));
}

static void
write_wide_row(Text *file, const Sample *sample)
{
	for (int i = 0; i < sample->width; i++)
		text_printf(file, i > 0 ? ",%d" : "%d", random_below(12000));
}

static const Sample samples[] = {
	{"mixed", write_mixed_row, 13, ",", "\n", "x"},
	{"mixed, CRLF", write_mixed_row, 13, ",", "\r\n", "x"},
	{"mixed, all quoted", write_mixed_row, 13, ",", "\n", "x", true},
	{"mixed, ||", write_mixed_row, 13, "||", "\n", "x"},
	{"mixed, 1% inch marks", write_mixed_row, 13, ",", "\n", "5\" pipe"},
	{"mixed, 1% too wide", write_mixed_row, 13, ",", "\n", "a,b"},
	{"mixed, 1% unclosed", write_mixed_row, 13, ",", "\n", "\"a"},
	{"long text", write_text_row, 3, ",", "\n", "so "},
	{"long text, doubled", write_text_row, 3, ",", "\n", "\"\"so\"\" "},
	{"long text, not ASCII", write_text_row, 3, ",", "\n", "東京 é "},
	{"150 numbers", write_wide_row, 150, ",", "\n"},
};

typedef struct Timing
{
	double split; /* seconds in all */
	double fetch;
	double bytes;
	double fields;
} Timing;

static double
now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double) time.tv_sec + (double) time.tv_nsec / 1e9;
}

static double
fetch_columns(CsvSplitter *splitter, int records, int width, int step)
{
	static CsvField fields[BATCH_ROWS];
	static uint16_t rows[BATCH_ROWS];
	double count = 0;

	for (int row = 0; rows[BATCH_ROWS - 1] == 0; row++)
		rows[row] = row;
	for (int first = 0; first < records; first += BATCH_ROWS)
	{
		int batch = records - first < BATCH_ROWS ? records - first : BATCH_ROWS;

		for (int field = step - 1; field < width; field += step, count += batch)
			csv_fetch_fields(splitter, field, first, rows, batch, fields);
	}
	return count;
}

/* One pass over the file, fetching every step-th column. */
static Timing
time_pass(CsvSplitter *splitter, CsvShape shape, const Text *file, int step)
{
	static char buffer[BLOCK_SIZE + 2 * CSV_PADDING];
	CsvInput input = {buffer + CSV_PADDING, BLOCK_SIZE, false, SIZE_MAX};
	Timing timing = {0};

	for (size_t offset = 0; offset + BLOCK_SIZE <= file->len; offset = (size_t) timing.bytes)
	{
		const CsvBlock *block;
		double start;

		memcpy(buffer + CSV_PADDING, file->data + offset, BLOCK_SIZE);
		start = now();
		block = csv_split(splitter, &shape, input);
		timing.split += now() - start;
		start = now();
		timing.fields += fetch_columns(splitter, block->record_count, shape.width, step);
		timing.fetch += now() - start;
		timing.bytes += (double) block->consumed;
		if (block->stop == CSV_STOP_SAW_DOUBLED)
			shape.escape = CSV_ESCAPE_DOUBLED;
	}
	return timing;
}

static Timing
best_timing(CsvSimd simd, CsvShape shape, const Text *file, int step)
{
	CsvSplitter *splitter = csv_splitter_create(test_allocator, simd);
	Timing best = time_pass(splitter, shape, file, step);

	for (int pass = 1; pass < PASSES; pass++)
	{
		Timing timing = time_pass(splitter, shape, file, step);

		best.split = timing.split < best.split ? timing.split : best.split;
		best.fetch = timing.fetch < best.fetch ? timing.fetch : best.fetch;
	}
	csv_splitter_free(splitter);
	return best;
}

int
main(int argc, char **argv)
{
	printf("%-22s %-9s %10s %16s %16s\n", "file", "kernel", "split GB/s", "ns a field: all",
		   "two of a record");
	for (size_t i = 0; i < sizeof(samples) / sizeof(Sample); i++)
	{
		const Sample *sample = &samples[i];
		CsvShape shape = safe_shape(sample->width);
		Text file = {0};

		if (argc > 1 && strcmp(argv[1], sample->name) != 0)
			continue;
		shape.dialect.sep = mark(sample->sep);
		shape.header_line = mark("id,name,city");
		while (file.len < (size_t) BLOCKS * BLOCK_SIZE)
		{
			sample->write_row(&file, sample);
			text_repeat(&file, sample->ending, 1);
		}
		for (CsvSimd simd = first_kernel(); simd <= CSV_SIMD_OFF; simd++)
		{
			Timing all = best_timing(simd, shape, &file, 1);
			Timing few = best_timing(simd, shape, &file, sample->width / 3 + 1);

			printf("%-22s %-9s %10.1f %16.1f %16.1f\n", sample->name, csv_kernel_name(simd),
				   all.bytes / all.split / 1e9, all.fetch / all.fields * 1e9,
				   few.fetch / few.fields * 1e9);
		}
		text_free(&file);
	}
	return 0;
}
