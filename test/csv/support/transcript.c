/*
 * transcript.c
 *		Splits a whole file as a reader would, and writes down everything that it learns.
 */
#include <stdio.h>
#include <stdlib.h>

#include "support/transcript.h"

static const char *const oddities[] = {"width", "blank",    "separators", "header",
									   "stray", "unclosed", "escape",     "columns",
									   "chars", "lost",     "backslash"};

typedef struct Transcriber
{
	CsvShape shape;
	SplitPlan plan;
	CsvSplitter *splitter;
	int64_t line;
	bool met_invalid;
	size_t first_invalid;
	Text out;
} Transcriber;

/* Reads the padding too, for a sanitizer to see. */
static void
write_field(Text *out, CsvField field)
{
	volatile char padding;

	padding = field.text[-CSV_PADDING];
	padding = field.text[field.len + CSV_PADDING - 1];
	(void) padding;
	text_repeat(out, "~", (field.flags & CSV_FIELD_ABSENT) != 0);
	text_repeat(out, "<", (field.flags & CSV_FIELD_QUOTED) != 0);
	text_add(out, field.text, field.len);
	text_repeat(out, ">", (field.flags & CSV_FIELD_QUOTED) != 0);
}

/* Fetches every field before it writes any, since all of them must last. */
static void
write_fields(Transcriber *transcriber, int record, int count)
{
	CsvField *fields = malloc((count + 1) * sizeof(CsvField));
	const uint16_t row = 0;

	for (int i = 0; i <= count; i++)
	{
		int field = transcriber->plan.is_backwards ? count - i : i;

		csv_fetch_fields(transcriber->splitter, field, record, &row, 1, &fields[field]);
	}
	for (int i = 0; i < count; i++)
	{
		text_repeat(&transcriber->out, "|", i > 0);
		write_field(&transcriber->out, fields[i]);
	}
	if (fields[count].flags != CSV_FIELD_ABSENT || fields[count].len != 0)
		abort();
	free(fields);
}

static void
write_record(Transcriber *transcriber, int record, const CsvOddRecord *odd)
{
	Text *out = &transcriber->out;

	text_printf(out,
				"%d:", (int) (transcriber->line + csv_record_line(transcriber->splitter, record)));
	write_fields(transcriber, record, odd != NULL ? odd->field_count : transcriber->shape.width);
	if (odd != NULL)
		text_printf(out, odd->faulty_field < 0 ? " !%s" : " !%s@%d", oddities[odd->oddity],
					odd->faulty_field);
	if (transcriber->plan.has_raw_text)
	{
		text_add_mark(out, mark(" raw "));
		write_field(out, csv_record_text(transcriber->splitter, record));
	}
	text_add_mark(out, mark(";"));
}

static void
write_block(Transcriber *transcriber, const CsvBlock *block, const char *text, size_t offset)
{
	int odd = 0;

	for (int record = 0; record < block->record_count; record++)
	{
		bool is_odd = odd < block->odd_count && block->odd[odd].record == record;

		write_record(transcriber, record, is_odd ? &block->odd[odd++] : NULL);
	}
	for (size_t i = 0; i < block->consumed && block->is_ascii; i++)
	{
		if (text[i] & 0x80)
			abort();
	}
	if (!transcriber->met_invalid)
		transcriber->first_invalid = offset + block->first_invalid;
	transcriber->met_invalid |= block->first_invalid < block->consumed;
	transcriber->line += block->lines;
	transcriber->shape.hints = block->hints;
}

static void
follow_stop(Transcriber *transcriber, CsvStop stop)
{
	if (stop == CSV_STOP_SAW_DOUBLED || stop == CSV_STOP_SAW_BACKSLASH)
	{
		transcriber->shape.escape =
			stop == CSV_STOP_SAW_DOUBLED ? CSV_ESCAPE_DOUBLED : CSV_ESCAPE_BACKSLASH;
		text_printf(&transcriber->out, stop == CSV_STOP_SAW_DOUBLED ? "(doubled)" : "(backslash)");
	}
	else if (stop == CSV_STOP_TWO_READINGS)
	{
		transcriber->shape.escape = CSV_ESCAPE_SEEKING;
		text_printf(&transcriber->out, "(two readings)");
	}
	else if (stop == CSV_STOP_TOO_LONG)
		text_printf(&transcriber->out, "(too long)");
}

Text
transcribe(CsvShape shape, const char *file, size_t len, SplitPlan plan)
{
	Transcriber transcriber = {shape, plan, csv_splitter_create(test_allocator, plan.simd), 1};
	size_t filled = plan.first_block > 0 && plan.first_block < len ? plan.first_block : len;
	size_t offset = 0;
	CsvStop stop;

	text_add(&transcriber.out, "", 0);
	do
	{
		char *text = padded_copy(file + offset, filled - offset);
		CsvInput input = {text, filled - offset, filled == len,
						  plan.start_limit > 0 ? plan.start_limit : SIZE_MAX, plan.record_limit};
		const CsvBlock *block = csv_split(transcriber.splitter, &transcriber.shape, input);

		write_block(&transcriber, block, text, offset);
		offset += block->consumed;
		stop = block->stop;
		follow_stop(&transcriber, stop);
		if (stop == CSV_STOP_NEED_MORE)
			filled = plan.later_blocks > 0 && filled + plan.later_blocks < len
						 ? filled + plan.later_blocks
						 : len;
		padded_free(text);
	} while (offset < len && stop != CSV_STOP_TOO_LONG);

	if (transcriber.shape.escape == CSV_ESCAPE_SEEKING &&
		transcriber.shape.hints.lead != shape.hints.lead)
		text_printf(&transcriber.out, "(hints %d)", transcriber.shape.hints.lead);
	if (plan.has_raw_text)
		text_printf(&transcriber.out, "(%d lines, valid to %zu)", (int) transcriber.line,
					transcriber.first_invalid);
	csv_splitter_free(transcriber.splitter);
	return transcriber.out;
}

static void
print_bytes(const char *label, const char *bytes, size_t len)
{
	printf("%s \"", label);
	for (size_t i = 0; i < len; i++)
		printf(bytes[i] >= ' ' && bytes[i] <= '~' ? "%c" : "{%02x}", (unsigned char) bytes[i]);
	printf("\"\n");
}

static void
print_case(const CsvShape *shape, SplitPlan plan)
{
	const Dialect *dialect = &shape->dialect;

	printf("%s, blocks %zu and %zu: width %d to %d, lines %d, strays %d, trim %d%d, escape %d%d\n",
		   csv_kernel_name(plan.simd), plan.first_block, plan.later_blocks, shape->width,
		   shape->max_width, dialect->lines, dialect->stray_quotes, dialect->trim_leading,
		   dialect->trim_trailing, dialect->recognize_escape, shape->escape);
	print_bytes("sep", dialect->sep.text, dialect->sep.len);
	print_bytes("quote", dialect->quote.text, dialect->quote.len);
	print_bytes("escape", dialect->escape.text, dialect->escape.len);
	print_bytes("lineSep", dialect->line_sep.text, dialect->line_sep.len);
}

bool
agrees_with_scalar(CsvShape shape, const char *file, size_t len, SplitPlan plan)
{
	Text expected = transcribe(shape, file, len, (SplitPlan){CSV_SIMD_OFF, .has_raw_text = true});
	Text actual;
	bool agrees;

	plan.has_raw_text = true;
	actual = transcribe(shape, file, len, plan);
	agrees = actual.len == expected.len && memcmp(actual.data, expected.data, actual.len) == 0;
	if (!agrees)
	{
		print_case(&shape, plan);
		print_bytes("file", file, len);
		print_bytes("expected", expected.data, expected.len);
		print_bytes("  actual", actual.data, actual.len);
		fflush(stdout);
	}
	text_free(&expected);
	text_free(&actual);
	return agrees;
}

const char *
split_string(CsvShape shape, const char *file)
{
	static Text transcript;

	for (CsvSimd simd = first_kernel(); simd < CSV_SIMD_OFF; simd++)
	{
		if (!agrees_with_scalar(shape, file, strlen(file), (SplitPlan){simd}))
			abort();
	}
	text_free(&transcript);
	transcript = transcribe(shape, file, strlen(file), (SplitPlan){CSV_SIMD_OFF});
	return transcript.data;
}

CsvSimd
first_kernel(void)
{
	CsvSimd simd = CSV_SIMD_AVX512;

	while (strcmp(csv_kernel_name(simd), csv_kernel_name(simd + 1)) == 0)
		simd++;
	return simd;
}
