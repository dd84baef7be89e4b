/*
 * temporal.c
 *		Reads dates and timestamps: by a known shape if it can, else by the column's pattern, else
 *		by Spark's loose rules or the everyday spellings.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/date.h"
#include "utils/datetime.h"

#include "values/datetime/date_loose.h"
#include "values/datetime/temporal.h"
#include "values/datetime/temporal_reader.h"
#include "values/number/powers.h"
#include "values/text.h"

#define ISO_DATE_PATTERN "yyyy-MM-dd"
#define FIRST_ROWS_TO_LEARN 4
#define MAX_CENTURY_START 9900

const char *
temporal_pattern_option(Oid type)
{
	if (type == DATEOID)
		return "dateFormat";
	return type == TIMESTAMPOID ? "timestampNTZFormat" : "timestampFormat";
}

const char *
temporal_given_pattern(Oid type, const ValueSettings *settings)
{
	if (type == DATEOID)
		return settings->date_format;
	if (type == TIMESTAMPOID)
		return settings->timestamp_ntz_format;
	return type == TIMESTAMPTZOID ? settings->timestamp_format : NULL;
}

static const char *
pattern_for_type(Oid type, const ValueSettings *settings)
{
	const char *given = temporal_given_pattern(type, settings);

	/* Spark then takes only full ISO dates: see the cases datetime/date-default-without-*. */
	if (given == NULL && type == DATEOID && settings->datetime_fallback == CHOICE_FALSE &&
		settings->prefer_date)
		return ISO_DATE_PATTERN;
	return given;
}

TemporalReader *
temporal_create(Oid type, int32 typmod, const ValueSettings *settings)
{
	TemporalReader *reader = palloc0(sizeof(TemporalReader));
	const char *pattern = pattern_for_type(type, settings);
	const char *locale = settings->locale;
	Zone zone = zone_of_settings(settings);
	bool java = settings->java_spellings;
	bool rounds = type != DATEOID && typmod >= 0 && typmod < MICROSECOND_DIGITS;
	bool falls_back = settings->datetime_fallback == CHOICE_UNSET
						  ? pattern == NULL
						  : settings->datetime_fallback == CHOICE_TRUE;

	/* Spark gives its reader of timestamps without a zone neither the fallback nor the locale. */
	if (java && type == TIMESTAMPOID)
	{
		falls_back = false;
		locale = NULL;
	}

	if (settings->century_start > MAX_CENTURY_START)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("option \"centuryStart\" must be at most %d", MAX_CENTURY_START));

	reader->shapes.context = CurrentMemoryContext;
	reader->target = (MomentTarget){
		.type = type,
		.precision = rounds ? (int64) powers_of_ten[MICROSECOND_DIGITS - typmod] : 1,
		.zone = type == TIMESTAMPTZOID ? zone : (Zone){0},
		.earlier_in_overlap = java,
	};
	reader->names = date_names_for(locale);
	reader->java_spellings = java;
	reader->reads_freely = pattern == NULL || falls_back;
	reader->deletes_gmt = java && falls_back;
	reader->century_start = settings->century_start;
	reader->epoch = pattern ? epoch_unit_named(pattern) : NULL;
	if (pattern && !reader->epoch)
	{
		reader->pattern =
			date_pattern_compile(temporal_pattern_option(type), pattern, reader->names, java);
		if (settings->century_start != 0)
			reader->pattern->century_start = settings->century_start;
		reader->z_means_utc = reader->pattern->ends_with_quoted_z && !java &&
							  type == TIMESTAMPTZOID && settings->time_zone == NULL;
	}
	return reader;
}

static DateVerdict
evaluate(const TemporalReader *reader, const Moment *moment, int64 *result)
{
	if (!moment_value(moment, &reader->target, result))
		return DATE_IMPOSSIBLE;
	return reader->target.type == TIMESTAMPOID && moment_has_zone(moment) ? DATE_LOSES_ZONE
																		  : DATE_OK;
}

/* Spark gives a time without a date today's, in the time's own zone. */
static void
set_date_to_today(const TemporalReader *reader, Moment *moment)
{
	Zone zone = moment_zone(moment, &reader->target);
	int64 seconds = GetCurrentStatementStartTimestamp() / USECS_PER_SEC;
	Piece *parts = moment->parts;

	seconds += zone_offset(zone, seconds + zone_offset(zone, seconds, true), true);
	j2date((int) (seconds / SECS_PER_DAY) + POSTGRES_EPOCH_JDATE, &parts[PART_YEAR].value,
		   &parts[PART_MONTH].value, &parts[PART_DAY].value);
	moment->depends_on_digits = true;
}

static DateVerdict
parse_loose(const TemporalReader *reader, TextCursor text, Moment *moment, int64 *result)
{
	Oid type = reader->target.type;

	if (!(type == DATEOID ? date_loose_date(text, moment) : date_loose_timestamp(text, moment)))
		return DATE_UNREADABLE;
	if (!moment_has(moment, PART_YEAR))
	{
		if (type == TIMESTAMPOID)
			return DATE_UNREADABLE;
		set_date_to_today(reader, moment);
	}
	return evaluate(reader, moment, result);
}

/* Spark's fallback deletes the first GMT, even where that names the zone. */
static DateVerdict
parse_as_spark(const TemporalReader *reader, TextCursor text, Moment *moment, int64 *result)
{
	size_t len = text.end - text.at;
	const char *gmt = reader->deletes_gmt ? memmem(text.at, len, "GMT", 3) : NULL;

	if (gmt == NULL || reader->pattern == NULL)
	{
		DateVerdict verdict = parse_loose(reader, text, moment, result);

		if (gmt == NULL || verdict == DATE_OK)
			return verdict;
	}

	char *rest = palloc(len);
	size_t before = gmt - text.at;

	memcpy(rest, text.at, before);
	memcpy(rest + before, gmt + 3, len - before - 3);

	DateVerdict verdict = parse_loose(reader, (TextCursor){rest, rest + len - 3}, moment, result);

	/* The moment pointed into the copy. */
	pfree(rest);
	moment_init(moment);
	moment->depends_on_digits = true;
	return verdict;
}

/* Which orders of its day and month make a date of a moment that has them day first? */
static void
try_both_orders(Moment *moment, bool *day_first, bool *month_first)
{
	int64 day;

	*day_first = moment_day(moment, &day);
	swap_day_and_month(moment);
	*month_first = moment_day(moment, &day);
	swap_day_and_month(moment);
}

static DateVerdict
settle_order(Moment *moment, Spelling spelling)
{
	bool day_first;
	bool month_first;

	try_both_orders(moment, &day_first, &month_first);
	if (!day_first && !month_first)
		return DATE_IMPOSSIBLE;
	if (spelling == SPELLING_UNSETTLED)
		return DATE_NEEDS_ORDER;

	if (spelling == SPELLING_DAY_FIRST || spelling == SPELLING_MONTH_FIRST)
	{
		bool fits = spelling == SPELLING_DAY_FIRST ? day_first : month_first;

		if ((spelling == SPELLING_MONTH_FIRST) == fits)
			swap_day_and_month(moment);
		return fits ? DATE_OK : DATE_AGAINST_ORDER;
	}

	bool differ = moment->parts[PART_DAY].value != moment->parts[PART_MONTH].value;

	moment->depends_on_digits = true;
	if (!day_first)
		swap_day_and_month(moment);
	return day_first && month_first && differ ? DATE_UNCLEAR_ORDER : DATE_OK;
}

DateVerdict
temporal_parse_everyday(const TemporalReader *reader, TextCursor text, Spelling spelling,
						Moment *moment, int64 *result)
{
	DateDoubts doubts;
	int64 time;

	if (!date_everyday_read(text, reader->names, moment, &doubts))
		return DATE_UNREADABLE;

	DateVerdict verdict = doubts.order ? settle_order(moment, spelling) : DATE_OK;

	if (verdict == DATE_OK)
		verdict = evaluate(reader, moment, result);
	if (verdict != DATE_OK)
		return doubts.century && verdict == DATE_UNCLEAR_ORDER ? DATE_UNCLEAR_CENTURY : verdict;

	if (!moment_has(moment, PART_DAY))
		return DATE_LACKS_DAY;
	if (doubts.century)
		return DATE_UNCLEAR_CENTURY;
	if (doubts.abbreviation)
		return DATE_UNCLEAR_ABBREVIATION;
	if (doubts.offset_sign)
		return DATE_UNCLEAR_OFFSET;
	if (reader->target.type != DATEOID)
		return DATE_OK;
	if (moment_time(moment, &time) && time != 0)
		return DATE_LOSES_TIME;
	return moment->region || moment_offset(moment) != 0 ? DATE_LOSES_ZONE : DATE_OK;
}

static bool
read_infinity(const TemporalReader *reader, TextCursor text, int64 *result)
{
	bool is_negative = cursor_peek(&text) == '-';

	text.at += cursor_at_sign(&text);
	if (!cursor_take_text(&text, "infinity") || !cursor_done(&text))
		return false;
	if (reader->target.type == DATEOID)
		*result = is_negative ? DATEVAL_NOBEGIN : DATEVAL_NOEND;
	else
		*result = is_negative ? DT_NOBEGIN : DT_NOEND;
	return true;
}

static DateVerdict
parse_freely(const TemporalReader *reader, TextCursor text, Spelling spelling, Moment *moment,
			 int64 *result)
{
	if (reader->java_spellings)
		return parse_as_spark(reader, text, moment, result);
	if (read_infinity(reader, text, result))
	{
		moment_init(moment);
		moment->depends_on_digits = true;
		return DATE_OK;
	}
	if (reader->pattern == NULL || reader->pattern->order == SPELLING_UNSETTLED)
		return temporal_parse_everyday(reader, text, spelling, moment, result);

	/* The pattern has settled the order, so a value against it is merely malformed. */
	DateVerdict verdict =
		temporal_parse_everyday(reader, text, reader->pattern->order, moment, result);

	return verdict == DATE_AGAINST_ORDER ? DATE_IMPOSSIBLE : verdict;
}

DateVerdict
temporal_parse(const TemporalReader *reader, CsvField field, Spelling spelling, Moment *moment,
			   int64 *result)
{
	TextCursor text = cursor_over(reader->java_spellings ? field : text_trim(field));
	DateVerdict verdict = DATE_UNREADABLE;
	bool depends_on_digits = false;

	if (reader->epoch && epoch_read(reader->epoch, text_trim(field), &reader->target, result))
	{
		moment_init(moment);
		moment->depends_on_digits = true;
		return DATE_OK;
	}
	if (reader->pattern)
	{
		if (date_pattern_match(reader->pattern, text, moment))
		{
			if (reader->z_means_utc && !moment_has_zone(moment))
				moment->parts[PART_ZONE] = (Piece){text.end - 1, 1, 0};
			verdict = evaluate(reader, moment, result);
		}
		depends_on_digits = moment->depends_on_digits || verdict != DATE_UNREADABLE;
	}
	if (verdict == DATE_OK || !reader->reads_freely)
		return verdict;

	verdict = parse_freely(reader, text, spelling, moment, result);
	moment->depends_on_digits |= depends_on_digits;
	return verdict;
}

static pg_noinline ConvertStatus
parse_and_learn(TemporalReader *reader, CsvField field, int64 *result)
{
	Moment moment;

	switch (temporal_parse(reader, field, reader->spelling, &moment, result))
	{
		case DATE_OK:
			date_shapes_learn(&reader->shapes, field.text, field.len, &moment, &reader->target);
			return CONVERT_OK;
		case DATE_NEEDS_ORDER:
			return CONVERT_NEEDS_SPELLING;
		case DATE_UNCLEAR_ORDER:
		case DATE_UNCLEAR_CENTURY:
			return CONVERT_AMBIGUOUS;
		case DATE_AGAINST_ORDER:
			return CONVERT_CONTRADICTS;
		default:
			return CONVERT_MALFORMED;
	}
}

static pg_noinline ConvertStatus
read_any_shape(TemporalReader *reader, CsvField field, int64 *result)
{
	const DateShape *shape = date_shapes_find(&reader->shapes, field.text, field.len);

	if (shape && date_shape_read(shape, field.text, &reader->target, result))
		return CONVERT_OK;
	return parse_and_learn(reader, field, result);
}

static void
use_spelling(TemporalReader *reader, Spelling spelling)
{
	if (reader->spelling != spelling)
		date_shapes_forget(&reader->shapes);
	reader->spelling = spelling;
}

ConvertStatus
temporal_read(TemporalReader *reader, const char *text, uint32 len, Spelling spelling,
			  int64 *result)
{
	use_spelling(reader, spelling);
	return read_any_shape(reader, (CsvField){text, len}, result);
}

bool
temporal_read_rows(TemporalReader *reader, const ConvertInput *input, int64 *results,
				   bool *declined)
{
	const CsvField *fields = input->fields;
	ShapeRows batch = {fields, input->selection->rows, input->selection->count, results, declined};
	uint16 left[MAX_BATCH_ROWS];
	bool all = true;

	if (reader->epoch)
		return epoch_read_rows(reader->epoch, input, &reader->target, results, declined);
	use_spelling(reader, input->spelling);

	/* With no shape yet, a whole batch would go the long way round. */
	for (int i = 0; i < Min(batch.count, FIRST_ROWS_TO_LEARN) && reader->shapes.count == 0; i++)
		if (fields[batch.rows[i]].len > 0)
			parse_and_learn(reader, fields[batch.rows[i]], &results[batch.rows[i]]);

	int left_count =
		date_shapes_read_rows(&reader->shapes, &reader->target, batch, input->simd, left);

	for (int i = 0; i < left_count; i++)
	{
		int row = left[i];

		declined[row] = fields[row].len == 0 ||
						read_any_shape(reader, fields[row], &results[row]) != CONVERT_OK;
		all &= !declined[row];
	}
	return all;
}

Spelling
temporal_evidence(TemporalReader *reader, CsvField field)
{
	Moment moment;
	int64 value;
	bool day_first;
	bool month_first;

	if (temporal_parse(reader, field, SPELLING_UNSETTLED, &moment, &value) != DATE_NEEDS_ORDER)
		return SPELLING_NO_EVIDENCE;
	try_both_orders(&moment, &day_first, &month_first);
	if (day_first == month_first)
		return SPELLING_NO_EVIDENCE;
	return day_first ? SPELLING_DAY_FIRST : SPELLING_MONTH_FIRST;
}

char *
temporal_pattern_of(CsvField field, Spelling spelling)
{
	TextCursor text = cursor_over(text_trim(field));
	DateNames *names = date_names_for(NULL);
	Moment moment;
	DateDoubts doubts;

	if (!date_everyday_read(text, names, &moment, &doubts) || !doubts.order)
		return NULL;
	if (spelling == SPELLING_MONTH_FIRST)
		swap_day_and_month(&moment);
	return date_pattern_of(text, &moment, names);
}

bool
temporal_has_time(CsvField field)
{
	Moment moment;
	DateDoubts doubts;

	return date_everyday_read(cursor_over(text_trim(field)), date_names_for(NULL), &moment,
							  &doubts) &&
		   moment_has(&moment, PART_HOUR);
}
