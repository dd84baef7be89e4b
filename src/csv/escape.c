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
is_sound(const Source *source, const Reading *reading)
{
	return is_well_formed(reading) &&
		   csv_is_usual_width(&source->syntax->shape, reading->field_count);
}

static Reading
read_strictly(const Source *source, CsvEscape convention)
{
	Quoting quoting =
		csv_strict_quoting(csv_convention_quoting(&source->syntax->shape.dialect, convention));
	Source unstored = *source;

	unstored.store = NULL;
	return csv_read_record(&unstored, &quoting);
}

/* Rules out a reading that runs far beyond the other.  False if it is too early to tell. */
static bool
weigh_rival(const Source *source, Reading *rival, const Reading *other)
{
	if (is_sound(source, other) && !is_well_formed(rival) &&
		(rival->is_cut ? source->limit : rival->reached) - other->next > RIVAL_REACH)
	{
		rival->is_cut = false;
		rival->oddity = CSV_UNCLOSED_QUOTE;
	}
	return !rival->is_cut;
}

static CsvStop
find_evidence(const Source *source, const Readings *readings)
{
	bool doubled = is_sound(source, &readings->doubled);
	bool backslash = is_sound(source, &readings->backslash);

	/* A writer that escapes with backslashes doubles every one inside quotes. */
	if (doubled && (!backslash || readings->backslash.lone_escape))
		return CSV_STOP_SAW_DOUBLED;
	if (backslash && !doubled)
		return CSV_STOP_SAW_BACKSLASH;
	if (source->syntax->shape.escape == CSV_ESCAPE_UNSETTLED &&
		is_well_formed(&readings->doubled) && is_well_formed(&readings->backslash) &&
		readings->backslash.first_unescaped >= 0)
		return CSV_STOP_TWO_READINGS;
	return CSV_STOP_DONE;
}

/* The convention for a record that the file's own does not make sound. */
static CsvEscape
choose_convention(const Source *source, const Readings *readings)
{
	const Reading *doubled = &readings->doubled;
	const Reading *backslash = &readings->backslash;
	bool prefers_backslash;

	if (is_sound(source, doubled) != is_sound(source, backslash))
		prefers_backslash = is_sound(source, backslash);
	else if (is_well_formed(doubled) != is_well_formed(backslash))
		prefers_backslash = is_well_formed(backslash);
	else if (is_well_formed(doubled))
		prefers_backslash = source->syntax->shape.escape == CSV_ESCAPE_BACKSLASH;
	else
		prefers_backslash = backslash->field_count > doubled->field_count;
	return prefers_backslash ? CSV_ESCAPE_BACKSLASH : CSV_ESCAPE_DOUBLED;
}

/* Of a record that is broken at the same field either way, keeps only the fields not in doubt. */
static void
drop_doubtful_fields(const Source *source, const Readings *readings, Reading *reading)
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

static CsvStop
read_both_ways(const Source *source, bool is_settled, Reading *reading)
{
	const CsvShape *shape = &source->syntax->shape;
	Readings readings = {read_strictly(source, CSV_ESCAPE_DOUBLED),
						 read_strictly(source, CSV_ESCAPE_BACKSLASH)};
	Reading *own = shape->escape == CSV_ESCAPE_BACKSLASH ? &readings.backslash : &readings.doubled;
	CsvEscape convention;
	CsvStop evidence;
	Quoting quoting;

	if (!weigh_rival(source, &readings.doubled, &readings.backslash) ||
		!weigh_rival(source, &readings.backslash, &readings.doubled))
		return CSV_STOP_NEED_MORE;
	evidence = find_evidence(source, &readings);
	if (!is_settled && evidence != CSV_STOP_DONE)
		return evidence;

	convention = choose_convention(source, &readings);
	quoting = csv_convention_quoting(&shape->dialect, convention);
	*reading = csv_read_record(source, &quoting);
	if (evidence != CSV_STOP_DONE && !is_sound(source, own))
	{
		reading->oddity = CSV_OTHER_ESCAPE;
		reading->faulty_field = own->faulty_field;
	}
	drop_doubtful_fields(source, &readings, reading);
	reading->reached =
		furthest(reading->reached, furthest(readings.doubled.reached, readings.backslash.reached));
	return reading->is_cut ? CSV_STOP_NEED_MORE : CSV_STOP_DONE;
}

CsvStop
csv_read_recognizing(const Source *source, Reading *reading)
{
	const Syntax *syntax = source->syntax;
	FieldStore *store = source->store;
	uint32_t span_count = store->span_count;
	uint32_t copies_end = store->copies_end;
	bool is_settled =
		syntax->shape.escape == CSV_ESCAPE_DOUBLED || syntax->shape.escape == CSV_ESCAPE_BACKSLASH;

	*reading = csv_read_record(source, &syntax->quoting);
	if (!reading->met_escape || (is_settled && reading->is_cut))
		return reading->is_cut ? CSV_STOP_NEED_MORE : CSV_STOP_DONE;

	/* Only under the strict rule does a sound record show that its quoting was. */
	if (is_settled && is_sound(source, reading) &&
		syntax->quoting.stray_quotes == STRAY_IS_MALFORMED)
		return CSV_STOP_DONE;

	store->span_count = span_count;
	store->copies_end = copies_end;
	return read_both_ways(source, is_settled, reading);
}
