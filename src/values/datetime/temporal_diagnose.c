/*
 * temporal_diagnose.c
 *		Says why a date or timestamp was refused, and finds an option under which it is read.
 */
#include "postgres.h"

#include "values/datetime/temporal.h"
#include "values/datetime/temporal_reader.h"
#include "values/number/plain.h"
#include "values/text.h"

/* Most two-digit years in files are in the past, but some are due dates. */
#define LIKELY_CENTURY_START "1950"

/* From 1927 to 2173. */
#define SERIAL_DAY_DIGITS 5

static const char *
reason_for(const TemporalReader *reader, DateVerdict verdict)
{
	bool is_date = reader->target.type == DATEOID;

	switch (verdict)
	{
		case DATE_IMPOSSIBLE:
			return is_date ? "not a day that exists" : "not a day and time that exist";
		case DATE_LACKS_DAY:
			return "a month without a day";
		case DATE_LOSES_TIME:
			return "a date with a time of day, which type date would drop and type timestamp keeps";
		case DATE_LOSES_ZONE:
			return "a time with a zone, which the column's type would drop and type timestamptz keeps";
		case DATE_UNCLEAR_ABBREVIATION:
			return "a time with an abbreviation that stands for several zones (name the zone in timeZone, "
				   "and quote the abbreviation as text in timestampFormat)";
		case DATE_UNCLEAR_OFFSET:
			return "a time with an offset that is east of Greenwich to Java, but west to PostgreSQL";
		case DATE_NEEDS_ORDER:
		case DATE_UNCLEAR_ORDER:
			return "a date that may be day-first (d/M) or month-first (M/d), and nothing in the file "
				   "tells which";
		case DATE_UNCLEAR_CENTURY:
			return "a date with a two-digit year, whose place and century are unknown";
		case DATE_AGAINST_ORDER:
			return "a date whose day and month are in the other order than earlier in the file";
		default:
			if (!reader->reads_freely)
				return psprintf("not in the pattern of %s",
								temporal_pattern_option(reader->target.type));
			return is_date ? "not a valid date" : "not a valid timestamp";
	}
}

/* Would a reader with this pattern, and this fallback, take the field? */
static bool
would_read(const TemporalReader *reader, DatePattern *pattern, bool reads_freely, CsvField field)
{
	TemporalReader changed = *reader;
	Moment moment;
	int64 value;

	changed.pattern = pattern;
	changed.epoch = NULL;
	changed.reads_freely = reads_freely;
	return temporal_parse(&changed, field, SPELLING_NO_EVIDENCE, &moment, &value) == DATE_OK;
}

static bool
pattern_reads(const TemporalReader *reader, const char *source, CsvField field)
{
	/* Compiled by Spark's rules, under which nothing that we write can raise an error. */
	DatePattern *pattern = date_pattern_compile("", source, reader->names, true);

	pattern->java_spellings = reader->java_spellings;
	return would_read(reader, pattern, false, field);
}

/* For digits alone: 202503041015 is a date and time, though it is a count since 1970 too. */
static const char *
pattern_for_digits(const TemporalReader *reader, CsvField field)
{
	const char *compact = "yyyyMMddHHmmssSSS";
	const EpochUnit *unit = epoch_unit_likely_for(field);

	if (field.len >= strlen("yyyy") && field.len != SERIAL_DAY_DIGITS &&
		field.len <= strlen(compact) &&
		(strncmp(field.text, "19", 2) == 0 || strncmp(field.text, "20", 2) == 0) &&
		pattern_reads(reader, pnstrdup(compact, field.len), field))
		return pnstrdup(compact, field.len);
	return unit != NULL ? unit->name : NULL;
}

/* The pattern of the field's own shape, in its likeliest reading; NULL unless that reads it. */
static const char *
fitting_pattern(const TemporalReader *reader, CsvField field, Spelling spelling)
{
	TextCursor text = cursor_over(text_trim(field));
	Moment moment;
	int64 value;

	if (reader->pattern && reader->pattern->order != SPELLING_UNSETTLED)
		spelling = reader->pattern->order;
	else if (spelling == SPELLING_UNSETTLED)
		spelling = SPELLING_NO_EVIDENCE;

	DateVerdict verdict = temporal_parse_everyday(reader, text, spelling, &moment, &value);

	if (verdict == DATE_UNREADABLE)
		return pattern_for_digits(reader, text_trim(field));

	/* 12.25.2025 is no dotted date as they are usually meant. */
	if (verdict == DATE_IMPOSSIBLE && moment.parts[PART_YEAR].text > moment.parts[PART_DAY].text)
		swap_day_and_month(&moment);

	char *source = date_pattern_of(text, &moment, reader->names);

	if (source == NULL || strlen(source) > MAX_PATTERN_LENGTH)
		return NULL;
	return pattern_reads(reader, source, field) ? source : NULL;
}

static bool
is_serial_day(CsvField field)
{
	PlainNumber number = read_plain_number(field.text, field.len, '.');

	return number.valid && !number.negative && field.text[0] != '0' &&
		   field.len - number.scale - (number.scale > 0) == SERIAL_DAY_DIGITS;
}

/* It has no zone, and its fraction is a time of day. */
static void
explain_serial_day(const TemporalReader *reader, CsvField field, ConvertProblem *problem)
{
	Oid type = reader->target.type;

	problem->reason = "a number, perhaps a spreadsheet's count of days";
	problem->sqlstate = ERRCODE_INVALID_DATETIME_FORMAT;
	if (type == TIMESTAMPTZOID || (type == DATEOID && field.len > SERIAL_DAY_DIGITS))
		problem->type = "timestamp";
	else
	{
		problem->option = temporal_pattern_option(type);
		problem->option_value = SERIAL_DAY_PATTERN;
	}
}

/* The type that keeps what the column's would drop. */
static const char *
fuller_type(const Moment *moment)
{
	return moment_has_zone(moment) ? "timestamptz" : "timestamp";
}

ConvertProblem
temporal_explain(TemporalReader *reader, CsvField field, Spelling spelling)
{
	Moment moment;
	int64 value;
	DateVerdict verdict = temporal_parse(reader, field, spelling, &moment, &value);
	ConvertProblem problem = {
		.sqlstate = verdict == DATE_IMPOSSIBLE ? ERRCODE_DATETIME_FIELD_OVERFLOW
											   : ERRCODE_INVALID_DATETIME_FORMAT,
		.reason = reason_for(reader, verdict),
	};

	if (verdict == DATE_LOSES_TIME || verdict == DATE_LOSES_ZONE)
	{
		problem.type = fuller_type(&moment);
		return problem;
	}
	if (verdict == DATE_AGAINST_ORDER)
	{
		problem.advice =
			psprintf(MIXED_VALUES_ADVICE, temporal_pattern_option(reader->target.type));
		return problem;
	}

	/* Another pattern would turn away the values that this one takes. */
	if (!reader->reads_freely && !(reader->java_spellings && reader->target.type == TIMESTAMPOID) &&
		would_read(reader, reader->pattern, true, field))
	{
		problem.option = "enableDateTimeParsingFallback";
		problem.option_value = "true";
		return problem;
	}

	const char *pattern = fitting_pattern(reader, field, spelling);

	if (pattern)
	{
		problem.option = temporal_pattern_option(reader->target.type);
		problem.option_value = text_for_server(pattern, strlen(pattern));
		if (strstr(pattern, "yy") && !strstr(pattern, "yyyy") && reader->century_start == 0)
			problem.century_start = LIKELY_CENTURY_START;
		problem.guesses_order = verdict == DATE_UNCLEAR_ORDER || verdict == DATE_UNCLEAR_CENTURY;
	}
	else if (is_serial_day(text_trim(field)))
		explain_serial_day(reader, text_trim(field), &problem);
	else if (verdict == DATE_UNREADABLE && reader->pattern == NULL)
		problem.advice = psprintf("Set %s if the column is written in a pattern of its own.",
								  temporal_pattern_option(reader->target.type));
	return problem;
}
