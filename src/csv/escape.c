/*
 * escape.c
 *		Weighs a record's readings under doubled quotes and under backslash.
 *
 * Workers meet a file's records with its convention settled or not, as chance has it.  So a record
 * that does not stop an unsettled split must read the same under any state of the recognition.
 */
#include "csv/escape.h"

/*
 * A reading that is still inside quotes this far beyond the end of a sound one is not the writer's.
 * Without a bound, one path that ends in a backslash could cost the whole of maxRecordSize.
 */
#define RIVAL_REACH (1024 * 1024)

typedef struct Readings
{
	Reading doubled;
	Reading backslash;
} Readings;

static bool
is_well_formed(const Reading *reading)
{
	return !reading->is_cut && reading->oddity == CSV_OTHER_WIDTH;
}

static bool
is_sound(const RecordText *source, const Reading *reading)
{
	return is_well_formed(reading) &&
		   csv_is_usual_width(&source->syntax->shape, reading->field_count);
}

static Reading
read_strictly(const RecordText *source, CsvEscape convention)
{
	Quoting quoting =
		csv_strict_quoting(csv_convention_quoting(&source->syntax->shape.dialect, convention));
	RecordText unstored = *source;

	unstored.store = NULL;
	return csv_read_record(&unstored, &quoting);
}

/* Rules out a reading that runs far beyond the other.  False if it is too early to tell. */
static bool
weigh_rival(const RecordText *source, Reading *rival, const Reading *other)
{
	if (is_sound(source, other) && !is_well_formed(rival) &&
		(rival->is_cut ? source->limit : rival->reached) - other->next > RIVAL_REACH)
	{
		rival->is_cut = false;
		rival->oddity = CSV_UNCLOSED_QUOTE;
	}
	return !rival->is_cut;
}

/* The only convention that can have written the record; unsettled if both or neither can. */
static CsvEscape
find_writer(const RecordText *source, const Readings *readings)
{
	bool doubled = is_sound(source, &readings->doubled);
	bool backslash = is_sound(source, &readings->backslash);

	/* A writer that escapes with backslashes doubles every one inside quotes. */
	if (doubled && (!backslash || readings->backslash.lone_escape))
		return CSV_ESCAPE_DOUBLED;
	return backslash && !doubled ? CSV_ESCAPE_BACKSLASH : CSV_ESCAPE_UNSETTLED;
}

/* Whether the other convention, and one quote or separator too many or too few, may explain it. */
static bool
may_be_damage(const RecordText *source, const Readings *readings, CsvEscape writer)
{
	const CsvShape *shape = &source->syntax->shape;
	const char *end =
		writer == CSV_ESCAPE_DOUBLED ? readings->doubled.end : readings->backslash.end;
	size_t quotes = 0;
	size_t before_quote = 0; /* odd backslashes, by what follows them */
	size_t before_sep = 0;
	size_t before_text = 0;

	for (const char *at = source->start; at < end; at++)
	{
		quotes += starts_with_mark(at, end, shape->dialect.quote);
		if (*at != '\\')
			continue;
		if (starts_with_mark(at + 1, end, CSV_MARK("\\")))
			at++;
		else if (starts_with_mark(at + 1, end, shape->dialect.quote))
			before_quote++;
		else if (starts_with_mark(at + 1, end, shape->dialect.sep))
			before_sep++;
		else
			before_text++;
	}
	if (writer == CSV_ESCAPE_BACKSLASH)
		return before_quote == 1 || quotes % 2 == 1;
	return before_quote + before_sep > 0 || before_text == 1 || quotes % 2 == 1;
}

/* Whether an unsettled or seeking split stops before the record. */
static CsvStop
weigh_unsettled(const RecordText *source, const Readings *readings, CsvEscape writer,
				CsvHints *hints)
{
	const CsvShape *shape = &source->syntax->shape;
	int hint = writer == CSV_ESCAPE_DOUBLED ? 1 : -1;
	bool is_seeking = shape->escape == CSV_ESCAPE_SEEKING;

	if (writer == CSV_ESCAPE_UNSETTLED)
	{
		bool differs = is_well_formed(&readings->doubled) && is_well_formed(&readings->backslash) &&
					   readings->backslash.first_unescaped >= 0;

		hints->has_forked |= is_seeking && is_sound(source, &readings->backslash) &&
							 readings->backslash.next != readings->doubled.next;
		return differs && !is_seeking ? CSV_STOP_TWO_READINGS : CSV_STOP_DONE;
	}
	if (hints->has_forked && (writer == CSV_ESCAPE_BACKSLASH) == hints->follows_backslash)
		return CSV_STOP_DONE;
	if (hints->lead == hint || !may_be_damage(source, readings, writer))
		return writer == CSV_ESCAPE_DOUBLED ? CSV_STOP_SAW_DOUBLED : CSV_STOP_SAW_BACKSLASH;
	if (!is_seeking)
		return CSV_STOP_TWO_READINGS;
	hints->lead += hint;
	return CSV_STOP_DONE;
}

/* The convention for a record that the file's own does not make sound. */
static CsvEscape
choose_convention(const RecordText *source, const Readings *readings)
{
	const CsvShape *shape = &source->syntax->shape;
	const Reading *doubled = &readings->doubled;
	const Reading *backslash = &readings->backslash;
	bool prefers_backslash;

	if (is_sound(source, doubled) != is_sound(source, backslash))
		prefers_backslash = is_sound(source, backslash);
	else if (is_well_formed(doubled) != is_well_formed(backslash))
		prefers_backslash = is_well_formed(backslash);
	else if (is_well_formed(doubled))
		prefers_backslash = shape->escape == CSV_ESCAPE_BACKSLASH ||
							(shape->escape == CSV_ESCAPE_SEEKING && shape->hints.follows_backslash);
	else
		prefers_backslash = backslash->field_count > doubled->field_count;
	return prefers_backslash ? CSV_ESCAPE_BACKSLASH : CSV_ESCAPE_DOUBLED;
}

/* Of a record that is broken at the same field either way, keeps only the fields not in doubt. */
static void
drop_doubtful_fields(const RecordText *source, const Readings *readings, Reading *reading)
{
	int first_doubtful = readings->backslash.first_unescaped;

	if ((reading->oddity == CSV_STRAY_QUOTE || reading->oddity == CSV_UNCLOSED_QUOTE) &&
		readings->doubled.field_count == readings->backslash.field_count && first_doubtful >= 0 &&
		first_doubtful < reading->field_count)
	{
		source->store->span_count -= reading->field_count - first_doubtful;
		reading->field_count = first_doubtful;
	}
}

static const char *
furthest(const char *a, const char *b)
{
	return a > b ? a : b;
}

/* Reads the record for good, once both of its readings are known. */
static Reading
read_weighed(const RecordText *source, const Readings *readings, CsvEscape writer)
{
	const Syntax *syntax = source->syntax;
	const Reading *own =
		syntax->shape.escape == CSV_ESCAPE_BACKSLASH ? &readings->backslash : &readings->doubled;
	Quoting quoting =
		csv_convention_quoting(&syntax->shape.dialect, choose_convention(source, readings));
	bool contradicts =
		syntax->is_settled && writer != CSV_ESCAPE_UNSETTLED && !is_sound(source, own);
	Reading reading;

	/* A rule that forgives stray quotes would garble a hint rather than call it malformed. */
	if (contradicts && syntax->quoting.stray_quotes == STRAY_IS_MALFORMED &&
		may_be_damage(source, readings, writer))
		return csv_read_record(source, &syntax->quoting);

	reading = csv_read_record(source, &quoting);
	if (contradicts)
	{
		reading.oddity = CSV_OTHER_ESCAPE;
		reading.faulty_field = own->faulty_field;
	}
	drop_doubtful_fields(source, readings, &reading);
	return reading;
}

static CsvStop
read_both_ways(const RecordText *source, Reading *reading, CsvHints *hints)
{
	Readings readings = {read_strictly(source, CSV_ESCAPE_DOUBLED),
						 read_strictly(source, CSV_ESCAPE_BACKSLASH)};
	CsvStop stop = CSV_STOP_DONE;
	CsvEscape writer;

	if (!weigh_rival(source, &readings.doubled, &readings.backslash) ||
		!weigh_rival(source, &readings.backslash, &readings.doubled))
		return CSV_STOP_NEED_MORE;
	writer = find_writer(source, &readings);
	if (!source->syntax->is_settled)
		stop = weigh_unsettled(source, &readings, writer, hints);
	if (stop != CSV_STOP_DONE)
		return stop;

	*reading = read_weighed(source, &readings, writer);
	reading->reached =
		furthest(reading->reached, furthest(readings.doubled.reached, readings.backslash.reached));
	return reading->is_cut ? CSV_STOP_NEED_MORE : CSV_STOP_DONE;
}

CsvStop
csv_read_recognizing(const RecordText *source, Reading *reading, CsvHints *hints)
{
	const Syntax *syntax = source->syntax;
	FieldStore *store = source->store;
	uint32_t span_count = store->span_count;
	uint32_t copies_end = store->copies_end;

	*reading = csv_read_record(source, &syntax->quoting);
	if (!reading->met_escape || (syntax->is_settled && reading->is_cut))
		return reading->is_cut ? CSV_STOP_NEED_MORE : CSV_STOP_DONE;

	/* Only under the strict rule does a sound record show that its quoting was. */
	if (syntax->is_settled)
	{
		Reading strict = syntax->quoting.stray_quotes == STRAY_IS_MALFORMED
							 ? *reading
							 : read_strictly(source, syntax->shape.escape);

		if (is_sound(source, &strict))
			return CSV_STOP_DONE;
	}

	store->span_count = span_count;
	store->copies_end = copies_end;
	return read_both_ways(source, reading, hints);
}
