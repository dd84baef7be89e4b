/*
 * dates.c
 *		Fuzzes date patterns and the reading of dates and times.
 *
 * An input is a byte of choices, a line with a pattern (or an empty one), and a value on each
 * further line.  No value may raise an error.  A reader that has learned shapes must agree with a
 * new one, also when a value's digits are changed.  A pattern that a hint offers must be accepted,
 * and read its value.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"

#include "harness/fuzz.h"
#include "values/datetime/temporal.h"

#define MAX_VALUES 8
#define VARIANTS 6

typedef struct Column
{
	Oid type;
	int32 typmod;
	ValueSettings settings;
	Spelling spelling;
} Column;

static void
set_pattern(Column *column, const char *pattern)
{
	column->settings.date_format = pattern;
	column->settings.timestamp_format = pattern;
	column->settings.timestamp_ntz_format = pattern;
}

static Column
choose_column(uint8 choices)
{
	static const Oid types[] = {DATEOID, TIMESTAMPOID, TIMESTAMPTZOID, TIMESTAMPTZOID};
	static const Spelling spellings[] = {SPELLING_UNSETTLED, SPELLING_NO_EVIDENCE,
										 SPELLING_DAY_FIRST, SPELLING_MONTH_FIRST};

	return (Column){
		.type = types[choices & 3],
		.typmod = (choices & 3) == 3 ? 2 : -1,
		.spelling = spellings[(choices >> 2) & 3],
		.settings = {.java_spellings = (choices & 0x10) != 0,
					 .datetime_fallback = choices & 0x20 ? CHOICE_TRUE : CHOICE_UNSET,
					 .locale = choices & 0x40 ? "fr-FR" : NULL,
					 .time_zone = choices & 0x80 ? "America/New_York" : "+05:30"},
	};
}

static ConvertStatus
read_afresh(const Column *column, CsvField field, int64 *value)
{
	TemporalReader *reader = temporal_create(column->type, column->typmod, &column->settings);

	return temporal_read(reader, field.text, field.len, column->spelling, value);
}

static void
check_hint(Column column, TemporalReader *reader, CsvField field)
{
	ConvertProblem problem = temporal_explain(reader, field, column.spelling);
	int64 value;

	if (problem.option == NULL || strstr(problem.option, "Format") == NULL)
		return;
	set_pattern(&column, problem.option_value);
	if (read_afresh(&column, field, &value) != CONVERT_OK)
		abort();
}

static void
check_value(const Column *column, TemporalReader *reader, CsvField field)
{
	static const Selection one_row = {1, {0}};
	ConvertInput input = {.fields = &field,
						  .selection = &one_row,
						  .spelling = column->spelling,
						  .simd = column->typmod < 0 ? CSV_SIMD_AUTO : CSV_SIMD_BASELINE};
	int64 expected;
	int64 value;
	bool declined;
	ConvertStatus status = read_afresh(column, field, &expected);

	temporal_read_rows(reader, &input, &value, &declined);
	if (declined != (status != CONVERT_OK) || (!declined && value != expected))
		abort();
	temporal_evidence(reader, field);
	if (declined)
		check_hint(*column, reader, field);
}

static void
check_variants(const Column *column, TemporalReader *reader, const char *line)
{
	uint32 len = (uint32) strlen(line);
	char *text = fuzz_copy(line, len, CSV_PADDING);
	uint32 random = len;

	for (int variant = 0; variant < VARIANTS; variant++)
	{
		check_value(column, reader, (CsvField){text, len});
		for (uint32 i = 0; i < len; i++)
		{
			random = random * 1103515245 + 12345 + (uint8) text[i];
			text[i] = line[i];
			if (line[i] >= '0' && line[i] <= '9' && (random >> 29) < 2)
				text[i] = (char) ('0' + (random >> 16) % 10);
		}
	}
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size == 0)
		return 0;

	Column column = choose_column(data[0]);
	char *rest = fuzz_string(data + 1, size - 1);
	char *pattern = strsep(&rest, "\n");

	/* Options reach us as valid text. */
	if (!pg_verify_mbstr(PG_UTF8, pattern, (int) strlen(pattern), true))
		return 0;
	set_pattern(&column, pattern[0] ? pattern : NULL);

	TemporalReader *reader = temporal_create(column.type, column.typmod, &column.settings);

	PG_TRY();
	{
		for (int i = 0; i < MAX_VALUES && rest != NULL; i++)
		{
			const char *line = strsep(&rest, "\n");

			if (line[0] != '\0')
				check_variants(&column, reader, line);
		}
	}
	PG_CATCH();
	{
		EmitErrorReport();
		abort();
	}
	PG_END_TRY();
	return 0;
}
