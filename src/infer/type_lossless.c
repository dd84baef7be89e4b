/*
 * type_lossless.c
 *		Our own rules for a column's type: the first that reads every value and loses nothing.
 *
 * A batch that does not fit moves the column on to the next type.  Unless that is known to read
 * all that the last one did, the type becomes unproven, and is shown every value again.  So the
 * order of the values does not matter.
 */
#include "postgres.h"

#include "infer/null_markers.h"
#include "infer/value_loss.h"
#include "values/datetime/temporal.h"
#include "values/number/number_syntax.h"
#include "values/text.h"

#define FIRST_ROWS 8

/* Converters serve all columns, so each is told what amounts this one has had. */
static int
convert_sample(Fitting *fitting, Converter *converter)
{
	TypeInference *inference = fitting->inference;
	InferredType *inferred = fitting->inferred;
	ConvertInput input = fitting->sample->input;
	int count;

	if (fitting->sample->scan != NULL)
		input.spelling = inferred->spelling;
	*converter_amounts(converter) = inferred->amounts;
	count =
		convert_fields(converter, &input, inference->vectors[inferred->kind], inference->failures);
	inferred->amounts = *converter_amounts(converter);
	fitting->vector = inference->vectors[inferred->kind];
	return count;
}

/* Converts the sample, settling the file's spelling if that is needed. */
static int
first_failure(Fitting *fitting)
{
	TypeInference *inference = fitting->inference;
	InferredType *inferred = fitting->inferred;
	const Sample *sample = fitting->sample;
	Converter *converter = type_inference_converter(inference, inferred->kind);
	int count =
		convert_sample(fitting, inferred->pin.option != NULL ? inferred->pin.converter : converter);

	for (int i = 0; i < count; i++)
	{
		ConvertFailure failure = inference->failures[i];

		if (null_markers_learn(inference, inferred, sample, failure.row))
			continue;

		/* A number with a mark is no whole number, whichever mark it is. */
		if (inferred->kind <= INFERRED_WHOLE)
			return failure.row;
		if (failure.status == CONVERT_NEEDS_SPELLING)
		{
			inferred->spelling = records_settle_spelling(sample->scan, sample->field, converter,
														 inferred->rows_seen, NULL);
			return first_failure(fitting);
		}
		if (failure.status != CONVERT_AMBIGUOUS ||
			(inferred->kind >= INFERRED_DATE && !has_full_year(sample->input.fields[failure.row])))
			return failure.row;

		/* Another file may yet settle it. */
		if (inferred->ambiguity == NULL)
			inferred->ambiguity = type_inference_cite(inference, sample, failure.row);
	}
	return ALL_FIT;
}

static const char *
settled_pattern(const Fitting *fitting)
{
	const Selection *rows = fitting->sample->input.selection;
	const char *pattern = NULL;

	for (int i = 0; i < rows->count && pattern == NULL; i++)
		if (!fitting->vector->nulls[rows->rows[i]])
			pattern = temporal_pattern_of(fitting->sample->input.fields[rows->rows[i]],
										  fitting->inferred->spelling);
	return pattern;
}

/* The format that this file has settled, if a file without such evidence would need it. */
static const char *
settled_format(const Fitting *fitting)
{
	switch (fitting->inferred->spelling)
	{
		case SPELLING_DECIMAL_COMMA:
			return COMMA_LOCALE;
		case SPELLING_DECIMAL_POINT:
			return fitting->sample->separator == ';' || fitting->inferred->grouping ? POINT_LOCALE
																					: NULL;
		case SPELLING_DAY_FIRST:
		case SPELLING_MONTH_FIRST:
			return settled_pattern(fitting);
		default:
			return NULL;
	}
}

static void
pin_format(TypeInference *inference, InferredType *inferred, const char *format)
{
	MemoryContext caller = MemoryContextSwitchTo(inference->context);
	ValueSettings *settings = palloc(sizeof(ValueSettings));
	Pin *pin = &inferred->pin;

	*settings = inference->settings;
	settings->datetime_fallback = CHOICE_TRUE;
	pin->value = pstrdup(format);
	pin->option = inferred->kind >= INFERRED_DATE
					  ? temporal_pattern_option(type_of_kind(inferred->kind))
					  : "locale";
	if (inferred->kind == INFERRED_DATE)
		settings->date_format = pin->value;
	else if (inferred->kind == INFERRED_TIMESTAMP)
		settings->timestamp_ntz_format = pin->value;
	else if (inferred->kind == INFERRED_TIMESTAMPTZ)
		settings->timestamp_format = pin->value;
	else
		settings->locale = pin->value;
	pin->converter = converter_create(type_of_kind(inferred->kind), -1, settings);
	MemoryContextSwitchTo(caller);
}

static void
drop_pin(InferredType *inferred)
{
	inferred->pin = (Pin){.refused = true};
	inferred->unproven |= inferred->has_values;
}

/* The first row that the inferred type does not take, with its pin or without; else ALL_FIT. */
static int
first_misfit(Fitting *fitting)
{
	InferredType *inferred = fitting->inferred;
	const char *format;
	int row;

	/* The decimal comma of other files must not turn 1.250 into 1250 in this one. */
	if (inferred_type_is_pinned_to(inferred, COMMA_LOCALE) && fitting->sample->separator == ',')
		drop_pin(inferred);

	row = first_failure(fitting);
	if (row != ALL_FIT && inferred->pin.option != NULL)
	{
		drop_pin(inferred);
		row = first_failure(fitting);
	}
	if (row == ALL_FIT)
		row = first_loss(fitting);
	if (row != ALL_FIT || inferred->pin.option != NULL || inferred->pin.refused ||
		(format = settled_format(fitting)) == NULL)
		return row;

	pin_format(fitting->inference, inferred, format);
	inferred->unproven |= inferred->has_values || inferred->ambiguity != NULL;
	return first_misfit(fitting);
}

static bool
is_candidate(const TypeInference *inference, const InferredType *inferred, InferredKind kind)
{
	const ValueSettings *settings = &inference->settings;
	bool has_pattern = temporal_given_pattern(type_of_kind(kind), settings) != NULL;

	/* Either option says that the file's times are instants. */
	bool is_zone_meant = settings->time_zone != NULL || settings->timestamp_format != NULL;

	if ((kind == INFERRED_DOUBLE && inferred->exceeds_double) ||
		(kind == INFERRED_DATE && !settings->prefer_date) ||
		(kind == INFERRED_TIMESTAMP && !has_pattern && is_zone_meant))
		return false;
	if (kind >= INFERRED_BOOLEAN && kind < INFERRED_TEXT)
		return !inferred->has_values && !inference->for_folders;

	/* The numbers already seen are no dates, unless a pattern says so. */
	return !inferred->has_values || inferred->kind > INFERRED_NUMERIC || kind <= INFERRED_NUMERIC ||
		   has_pattern || kind == INFERRED_TEXT;
}

static void
try_next_kind(const TypeInference *inference, InferredType *inferred)
{
	InferredKind kind = inferred->kind + 1;

	while (!is_candidate(inference, inferred, kind))
		kind++;

	if (inferred->has_values && inferred->kind <= INFERRED_BIGINT)
		inferred->precision =
			Max(inferred->precision, inferred->kind == INFERRED_BIGINT ? BIGINT_PRECISION : 0);
	if (inferred->has_values && inferred->kind <= INFERRED_WHOLE)
		inferred->has_unbracketed = inferred->lacks_cents = true;
	if (kind == INFERRED_TEXT)
		inferred->unproven = false;
	else if (inferred->kind > INFERRED_WHOLE || kind > INFERRED_NUMERIC)
		inferred->unproven |= inferred->has_values || inferred->ambiguity != NULL;

	if (inferred->kind > INFERRED_WHOLE || kind > INFERRED_NUMERIC)
		inferred->rows_seen = 0;
	inferred->kind = kind;
	inferred->spelling = SPELLING_UNSETTLED;
	inferred->pin = (Pin){0};
	inferred->ambiguity = NULL;
}

static int
first_value(const Fitting *fitting)
{
	const Selection *rows = fitting->sample->input.selection;

	for (int i = 0; i < rows->count; i++)
		if (!fitting->vector->nulls[rows->rows[i]])
			return rows->rows[i];
	return -1;
}

static bool
has_value_without_plus(const Fitting *fitting)
{
	const Selection *rows = fitting->sample->input.selection;

	for (int i = 0; i < rows->count; i++)
		if (!fitting->vector->nulls[rows->rows[i]] &&
			text_trim(fitting->sample->input.fields[rows->rows[i]]).text[0] != '+')
			return true;
	return false;
}

/* Beside 643, a writer of 2.354 and never of 2.35 is more likely to mean 2354. */
static void
note_hundreds(const Fitting *fitting)
{
	const Selection *rows = fitting->sample->input.selection;

	for (int i = 0; i < rows->count && fitting->inferred->hundreds == NULL; i++)
	{
		CsvField field = text_trim(fitting->sample->input.fields[rows->rows[i]]);

		if (field.len == GROUP_DIGITS && is_ascii_digit(field.text[0]) &&
			is_ascii_digit(field.text[1]) && is_ascii_digit(field.text[2]))
			fitting->inferred->hundreds =
				type_inference_cite(fitting->inference, fitting->sample, rows->rows[i]);
	}
}

/* Returns the row to blame: the one that stopped the type that got furthest, or else culprit. */
static int
widen_to_fit(Fitting *fitting, int culprit)
{
	int row;

	while (fitting->inferred->kind != INFERRED_TEXT && (row = first_misfit(fitting)) != ALL_FIT)
	{
		culprit = Max(culprit, row);
		do
			try_next_kind(fitting->inference, fitting->inferred);
		while (!spelling_suits(fitting->inference, fitting->inferred->kind,
							   fitting->sample->input.fields[row]));
	}
	return culprit;
}

/* A value that fails is slow to convert, so a new column is first tried on a few rows. */
static int
widen_to_fit_first_rows(Fitting fitting)
{
	Sample sample = *fitting.sample;
	Selection rows;

	rows.count = Min(sample.input.selection->count, FIRST_ROWS);
	memcpy(rows.rows, sample.input.selection->rows, rows.count * sizeof(uint16));
	sample.input.selection = &rows;
	fitting.sample = &sample;
	return widen_to_fit(&fitting, -1);
}

void
inferred_type_add_lossless(TypeInference *inference, InferredType *inferred, const Sample *sample)
{
	Sample unmarked = *sample;
	Fitting fitting = {inference, inferred, &unmarked, NULL};
	Selection rows;
	int culprit;

	if (inferred->file != sample->file)
	{
		inferred->file = sample->file;
		inferred->rows_seen = 0;
		inferred->spelling = SPELLING_UNSETTLED;
	}

	/* Only a pin can rescue the column now, and that has all the values shown again. */
	if (inferred->ambiguity != NULL && inferred->pin.option == NULL &&
		(inferred->spelling == SPELLING_NO_EVIDENCE ||
		 inferred->spelling == SPELLING_POINT_ASSUMED))
		return;

	culprit = inferred->has_values ? -1 : widen_to_fit_first_rows(fitting);
	if (inferred->markers != NIL && inferred->kind != INFERRED_TEXT)
	{
		null_markers_drop(inferred, sample, &rows);
		unmarked.input.selection = &rows;
	}
	culprit = widen_to_fit(&fitting, culprit);
	if (!inferred->has_values)
	{
		int row = inferred->kind == INFERRED_TEXT ? culprit : first_value(&fitting);

		inferred->has_values = row >= 0;
		culprit = Max(culprit, row);
	}
	if (inferred->kind <= INFERRED_WHOLE && !inferred->lacks_plus)
		inferred->lacks_plus = has_value_without_plus(&fitting);
	if (inferred->spelling == SPELLING_POINT_ASSUMED)
		note_hundreds(&fitting);
	if (inferred->pin.option == NULL)
		inferred->rows_seen += sample->input.selection->count;
	if (culprit >= 0)
		inferred->reason = type_inference_cite(inference, sample, culprit);
}
