/*
 * test_escape.c
 *		Recognising doubled quotes or backslash: examples, round trips and damage.
 */
#include <stdio.h>
#include <stdlib.h>

#include "support/check.h"
#include "support/generate.h"
#include "support/transcript.h"

TEST(a_record_that_only_one_convention_reads_is_evidence)
{
	CHECK_TEXT(split_string(safe_shape(1), "a\n\"b\"\"c\"\n"), "1:a;(doubled)2:<b\"c>;");
	CHECK_TEXT(split_string(safe_shape(1), "a\n\"\\\"b\\\"\\n\"\n"),
			   "1:a;(backslash)2:<\"b\"\\n>;");
}

TEST(what_damage_would_explain_is_only_a_hint)
{
	CHECK_TEXT(split_string(safe_shape(2), "\"a\\\",b\n"), "(two readings)1:<a\\>|b;(hints 1)");
	CHECK_TEXT(split_string(safe_shape(1), "\"a\\\"b\"\n\"c\\\"d\"\n"),
			   "(two readings)1:<a\"b>;(backslash)2:<c\"d>;");
}

TEST(lone_backslashes_in_quotes_are_evidence_for_doubled_quotes)
{
	CHECK_TEXT(split_string(safe_shape(1), "a\\b\n\"\\\\a\\b\\c\"\n"),
			   "1:a\\b;(doubled)2:<\\\\a\\b\\c>;");
}

TEST(the_width_decides_between_two_well_formed_readings)
{
	CHECK_TEXT(split_string(safe_shape(1), "\"a\\\",b\"\n"), "(two readings)1:<a\",b>;(hints -1)");
	CHECK_TEXT(split_string(safe_shape(2), "\"a\\\",b\"\n"), "(two readings)1:<a\\>|b\";(hints 1)");
}

TEST(a_doubled_backslash_alone_has_two_readings)
{
	CHECK_TEXT(split_string(safe_shape(1), "\"a\\\\b\"\n"), "(two readings)1:<a\\\\b>;");
}

TEST(after_readings_that_end_apart_only_the_one_followed_can_be_refuted)
{
	/* Under backslash the third line is a record of its own, whose backslash is plain text. */
	CHECK_TEXT(split_string(safe_shape(1), "\"a\\\"\n\"\nb\\c\\d\n\"\ne\"\n"),
			   "(two readings)1:<a\\>;2:<\nb\\c\\d\n>;5:e\";");
	CHECK_TEXT(split_string(safe_shape(1), "\"a\\\"\n\"\n\"\n\"\\\"b\\\"\"\n"),
			   "(two readings)1:<a\\>;2:<\n>;(backslash)4:<\"b\">;");
}

TEST(a_sound_record_is_not_too_long_because_its_other_reading_is)
{
	CsvShape shape = safe_shape(1);
	Text file = {0};

	shape.escape = CSV_ESCAPE_DOUBLED;
	shape.dialect.stray_quotes = STRAY_STOP_AT_DELIMITER;
	shape.dialect.max_record_size = 10;
	text_repeat(&file, "\"a\\\"\n", 1);
	text_repeat(&file, "b\n", 500);
	CHECK(strncmp(split_string(shape, file.data), "1:<a\\>;2:b;", 11) == 0);
	text_free(&file);
}

TEST(a_malformed_record_is_no_evidence)
{
	CHECK_TEXT(split_string(safe_shape(2), "\"a\"\"b\"\n\"c\\d\"e,f\n"),
			   "1:<a\"b> !width;2: !stray@0;");
}

TEST(a_record_of_the_other_convention_is_told_from_a_malformed_one)
{
	CHECK_TEXT(split_string(safe_shape(1), "\"a\"\"b\"\n\"\\\"c\\\" d\"\n\"e\\\"f\"\n"),
			   "(doubled)1:<a\"b>;2:<\"c\" d> !escape@0;3: !stray@0;");
}

TEST(a_final_backslash_is_judged_without_reading_the_whole_file)
{
	CsvShape shape = safe_shape(1);
	Text file = {0};
	Text transcript;

	shape.dialect.max_record_size = 1200000;
	text_repeat(&file, "\"a\\\"\n", 1);
	text_repeat(&file, "a line of forty bytes, with no quote...\n", 40000);
	transcript = transcribe(shape, file.data, file.len, (SplitPlan){CSV_SIMD_AUTO});
	CHECK(strncmp(transcript.data, "(two readings)1:<a\\>;2:", 23) == 0);
	text_free(&transcript);
	text_free(&file);
}

/* As the reader settles it.  Seeking, if the file needs a convention and shows none. */
static CsvEscape
recognize(CsvShape shape, const Text *file)
{
	Text transcript = transcribe(shape, file->data, file->len, (SplitPlan){CSV_SIMD_AUTO});
	CsvEscape escape = CSV_ESCAPE_UNSETTLED;

	if (strstr(transcript.data, "(doubled)") != NULL ||
		strstr(transcript.data, "(hints 1)") != NULL)
		escape = CSV_ESCAPE_DOUBLED;
	else if (strstr(transcript.data, "(backslash)") != NULL ||
			 strstr(transcript.data, "(hints -1)") != NULL)
		escape = CSV_ESCAPE_BACKSLASH;
	else if (strstr(transcript.data, "(two readings)") != NULL)
		escape = CSV_ESCAPE_SEEKING;
	text_free(&transcript);
	return escape;
}

/* Parallel workers meet a record with the convention settled or not. */
TEST(what_stops_no_unsettled_split_reads_alike_under_both_conventions)
{
	int compared = 0;

	for (int round = rounds(20000); round > 0; round--)
	{
		CsvShape shape = safe_shape(1 + random_below(3));
		Text file = {0};
		Text unsettled;

		for (int i = 1 + random_below(14); i > 0; i--)
			text_repeat(&file, PICK("\"", "\"", "\"", "\\", ",", "a", "\n"), 1);
		unsettled = transcribe(shape, file.data, file.len, (SplitPlan){CSV_SIMD_AUTO});
		for (shape.escape = CSV_ESCAPE_DOUBLED;
			 shape.escape <= CSV_ESCAPE_BACKSLASH && strchr(unsettled.data, '(') == NULL;
			 shape.escape++)
		{
			if (strcmp(split_string(shape, file.data), unsettled.data) != 0)
				printf("file: %s\n", file.data);
			CHECK_TEXT(split_string(shape, file.data), unsettled.data);
			compared++;
		}
		text_free(&unsettled);
		text_free(&file);
	}
	CHECK(compared > rounds(20000));
}

static int
count_lines(const Text *file)
{
	int lines = 0;

	for (size_t i = 0; i < file->len; i++)
		lines += file->data[i] == '\n' || (file->data[i] == '\r' && file->data[i + 1] != '\n');
	return lines;
}

static Style
random_style(bool quotes_all)
{
	return (Style){mark(PICK(",", ";", "\t", "|")), mark("\""), mark(PICK("\"", "\\")),
				   mark(PICK("\n", "\r\n", "\r")), quotes_all};
}

TEST(written_tables_come_back_with_no_option)
{
	int undecided = 0;

	for (int round = rounds(5000); round > 0; round--)
	{
		Style style = random_style(one_in(3));
		CsvShape shape = safe_shape(1 + random_below(5));
		Text file = {0};
		Text expected = {0};

		shape.dialect.sep = style.sep;
		for (int i = 0; i < 8; i++)
		{
			text_printf(&expected, "%d:", 1 + count_lines(&file));
			write_record(&file, &style, shape.width, true, &expected);
		}

		shape.escape = recognize(shape, &file);
		if (shape.escape == CSV_ESCAPE_SEEKING)
			undecided++;
		else
			CHECK_TEXT(split_string(shape, file.data), expected.data);
		text_free(&expected);
		text_free(&file);
	}
	CHECK(undecided <= rounds(5000) / 10);
}

/* Adds a quote or a separator, or removes one, within a record's text. */
static void
damage_record(Text *record, const Style *style)
{
	Mark piece = one_in(2) ? style->quote : style->sep;
	size_t at = random_below((int) (record->len - style->ending.len) + 1);
	const char *found = strchr(record->data + at, piece.text[0]);
	Text damaged = {0};

	if (found != NULL && one_in(2))
	{
		text_add(&damaged, record->data, found - record->data);
		text_add_mark(&damaged, mark(found + 1));
	}
	else
	{
		text_add(&damaged, record->data, at);
		text_add_mark(&damaged, piece);
		text_add_mark(&damaged, mark(record->data + at));
	}
	text_free(record);
	*record = damaged;
}

#define DAMAGED_RECORDS 8

typedef struct DamagedFile
{
	Text file;
	Text others; /* the file without its victim */
	Text expected[DAMAGED_RECORDS];
	int victim;
} DamagedFile;

static DamagedFile
write_damaged_file(const Style *style, int width)
{
	DamagedFile damaged = {.victim = random_below(DAMAGED_RECORDS)};

	for (int i = 0; i < DAMAGED_RECORDS; i++)
	{
		Text record = {0};

		text_printf(&damaged.expected[i], "%d:", i + 1);
		write_record(&record, style, width, false, &damaged.expected[i]);
		if (i == damaged.victim)
			damage_record(&record, style);
		else
			text_add(&damaged.others, record.data, record.len);
		text_add(&damaged.file, record.data, record.len);
		text_free(&record);
	}
	return damaged;
}

/* Where the others need a convention and only hint at it, the damage can weigh as much as they. */
static bool
others_stand_alone(CsvShape shape, const DamagedFile *damaged)
{
	const char *others = split_string(shape, damaged->others.data);

	return strchr(others, '(') == NULL || strstr(others, "(doubled)") != NULL ||
		   strstr(others, "(backslash)") != NULL;
}

TEST(one_damaged_record_costs_no_other)
{
	int checked = 0;

	for (int round = rounds(4000); round > 0; round--)
	{
		Style style = random_style(true);
		CsvShape shape = safe_shape(2 + random_below(4));
		DamagedFile damaged = write_damaged_file(&style, shape.width);

		shape.dialect.sep = style.sep;
		if (others_stand_alone(shape, &damaged))
		{
			const char *actual;

			shape.escape = recognize(shape, &damaged.file);
			actual = split_string(shape, damaged.file.data);
			CHECK(strstr(actual, "!escape") == NULL);
			for (int i = 0; i < DAMAGED_RECORDS; i++)
				CHECK(i == damaged.victim || strstr(actual, damaged.expected[i].data) != NULL);
			checked++;
		}
		for (int i = 0; i < DAMAGED_RECORDS; i++)
			text_free(&damaged.expected[i]);
		text_free(&damaged.others);
		text_free(&damaged.file);
	}
	CHECK(checked > rounds(4000) / 2);
}
