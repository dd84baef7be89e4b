/*
 * type_lossless.c
 *		Our own rules for a column's type: the first that reads every value and loses nothing.
 *
 * A batch that does not fit moves the column on to the next type.  Unless that is known to read
 * all that the last one did, the type becomes unproven, and is shown every value again.  So the
 * order of the values does not matter.
 */
#include "postgres.h"

#include <float.h>

#include "infer/type.h"
#include "infer/number_text.h"
#include "values/number/powers.h"
#include "values/number/number_syntax.h"
#include "values/datetime/temporal.h"
#include "values/text.h"

#define ALL_FIT (-1)
#define FIRST_ROWS 8

/* With this many digits, what follows a plus is taken for a telephone number. */
#define MIN_TELEPHONE_DIGITS 7

/* Up to this length, a number has too few digits to be rounded by a double. */
#define SHORT_NUMBER_LEN DBL_DIG

#define ISO_DATE_LEN 10

/* A sample, read as the type inferred so far. */
typedef struct Fitting
{
	TypeInference *inference;
	InferredType *inferred;
	const Sample *sample;
	const ValueVector *vector;
} Fitting;

static bool
is_pinned_to(const InferredType *inferred, const char *value)
{
	return inferred->pin.option != NULL && strcmp(inferred->pin.value, value) == 0;
}

/* Would the number lose a part that its reader needs? */
static bool
is_code(const NumberText *number)
{
	return number->has_leading_zero || (number->has_plus && number->points + number->commas == 0 &&
										number->precision >= MIN_TELEPHONE_DIGITS);
}

static bool
whole_number_fits(const Fitting *fitting, int row)
{
	InferredType *inferred = fitting->inferred;
	NumberText number = number_text(fitting->sample->input.fields[row]);

	if (is_code(&number) || number.has_exponent || number.precision > MAX_WHOLE_PRECISION)
		return false;

	/* Only a locale makes marks certain, and 12.0 stands for a number that may have a fraction. */
	if (number.points + number.commas + number.other_marks > 0 &&
		(inferred->kind == INFERRED_WHOLE || fitting->inference->settings.locale == NULL ||
		 number.precision != integer_digits(fitting->vector->integers[row])))
		return false;

	if (inferred->kind == INFERRED_WHOLE)
	{
		bool is_bigint =
			number.precision > INTEGER_PRECISION && number.precision <= MAX_DECIMAL_SCALE;

		inferred->precision =
			Max(inferred->precision, is_bigint ? BIGINT_PRECISION : number.precision);
		inferred->exceeds_double |= number.significant > DBL_DIG;
	}
	else if (!inferred->exceeds_double)
		inferred->exceeds_double =
			!number_round_trips(&number, (double) fitting->vector->integers[row]);
	return true;
}

/* Converters take any letter case, but Nan is a name and INF an abbreviation. */
static bool
names_special_number(const ValueSettings *settings, CsvField field)
{
	static const char *const names[] = {"NaN", "nan", "Inf", "inf", "Infinity"};

	if (settings->nan_value || settings->positive_inf || settings->negative_inf)
		return true;
	field = text_trim(field);
	for (size_t i = 0; i < lengthof(names); i++)
	{
		size_t len = strlen(names[i]);

		if (field.len >= len && memcmp(field.text + field.len - len, names[i], len) == 0)
			return true;
	}
	return false;
}

static bool
fraction_fits(const Fitting *fitting, int row)
{
	InferredType *inferred = fitting->inferred;
	const ValueSettings *settings = &fitting->inference->settings;
	CsvField field = fitting->sample->input.fields[row];
	NumberText number = number_text(field);
	bool by_comma =
		inferred->spelling == SPELLING_DECIMAL_COMMA || is_pinned_to(inferred, COMMA_LOCALE);
	int decimal_marks = by_comma ? number.commas : number.points;

	if (!number.has_digits)
		return names_special_number(settings, field);
	if (is_code(&number))
		return false;

	/* Between commas, "1,5" is as likely to be a list. */
	if (by_comma && decimal_marks > 0 && fitting->sample->separator == ',')
		return false;

	inferred->has_fraction |= decimal_marks > 0 || settings->locale != NULL;
	if (inferred->grouping == NULL &&
		number.points + number.commas + number.other_marks > decimal_marks)
		inferred->grouping = type_inference_cite(fitting->inference, fitting->sample, row);
	return inferred->kind == INFERRED_NUMERIC ||
		   number_round_trips(&number, fitting->vector->floats[row]);
}

/* Without a year in full, 10-11-12 could be anything; nor is 20250304 more than a number. */
static bool
has_full_year(CsvField field)
{
	uint32 run = 0;

	for (uint32 i = 0; i < field.len; i++)
	{
		if (is_ascii_digit(field.text[i]))
			run++;
		else if (run == 4 || (run > 4 && field.text[i] == 'T'))
			return true;
		else
			run = 0;
	}
	return run == 4 && field.len > 4;
}

/* Would the inferred type lose anything of a value that its converter has read? */
static bool
value_fits(const Fitting *fitting, int row)
{
	CsvField field = fitting->sample->input.fields[row];
	InferredKind kind = fitting->inferred->kind;

	if (kind <= INFERRED_WHOLE)
		return whole_number_fits(fitting, row);
	if (kind <= INFERRED_NUMERIC)
		return fraction_fits(fitting, row);

	/* The other spellings of a boolean, such as 1, y and no, are too often something else. */
	if (kind == INFERRED_BOOLEAN)
		return text_trim(field).len >= strlen("true");

	/* A date may be spelled with midnight, but the next value of such a column need not be. */
	return has_full_year(field) && (kind != INFERRED_DATE || !temporal_has_time(field));
}

static inline bool
is_year(const char *text, char neighbor)
{
	return is_ascii_digit(text[0]) && is_ascii_digit(text[1]) && is_ascii_digit(text[2]) &&
		   is_ascii_digit(text[3]) && !is_ascii_digit(neighbor);
}

/*
 * A quick test that most values pass, and that none passes unless it fits.  It may read
 * into the field's padding.
 */
static pg_attribute_always_inline bool
is_plain(InferredKind kind, CsvField field, const ValueVector *vector, int row)
{
	const char *text = field.text;
	uint32 len = field.len;

	if (kind == INFERRED_INTEGER)
	{
		int64 value = vector->integers[row];
		uint32 last = len - 1 - (value < 0);

		/* The value has as many digits as the text has room for. */
		return len == 1 ||
			   (last < SHORT_NUMBER_LEN &&
				((value < 0 ? -(uint64) value : (uint64) value) >= powers_of_ten[last]));
	}
	if (kind == INFERRED_DOUBLE)
	{
		if (len > SHORT_NUMBER_LEN)
			return vector->kind == VECTOR_FLOAT && is_shortest_spelling(field, vector->floats[row]);

		/* No branch on the first digit, which in many columns is 0 at random. */
		text += text[0] == '-';
		return is_ascii_digit(text[0]) && !((int) (text[0] == '0') & (int) is_ascii_digit(text[1]));
	}
	if (kind == INFERRED_BOOLEAN)
		return len >= 4 && (((text[2] | 0x20) == 'u') || ((text[2] | 0x20) == 'l')) &&
			   (((text[0] | 0x20) == 't') || ((text[0] | 0x20) == 'f'));

	/* A year first, as in ISO 8601, or last in a date of that length. */
	return (kind != INFERRED_DATE || len == ISO_DATE_LEN) && len >= ISO_DATE_LEN &&
		   (is_year(text, text[4]) || (is_year(text + 6, text[5]) && !is_ascii_digit(text[2])));
}

static pg_attribute_always_inline int
select_unusual(InferredKind kind, const Fitting *fitting, uint16 *unusual)
{
	const Selection *rows = fitting->sample->input.selection;
	const CsvField *fields = fitting->sample->input.fields;
	const ValueVector vector = *fitting->vector;
	int row_count = rows->count;
	int count = 0;

	for (int i = 0; i < row_count; i++)
	{
		int row = rows->rows[i];

		if (unlikely(!is_plain(kind, fields[row], &vector, row)))
			unusual[count++] = row;
	}
	return count;
}

/* Is there nothing more to learn from the points and commas of this column's numbers? */
static bool
are_marks_known(const Fitting *fitting)
{
	const InferredType *inferred = fitting->inferred;

	return inferred->has_values && inferred->has_fraction &&
		   (inferred->spelling != SPELLING_DECIMAL_COMMA || fitting->sample->separator != ',');
}

/* The first row whose value was read, but with a loss; else ALL_FIT. */
static int
first_loss(const Fitting *fitting)
{
	const InferredType *inferred = fitting->inferred;
	InferredKind kind = inferred->kind;
	uint16 unusual[MAX_BATCH_ROWS];
	const uint16 *rows = unusual;
	int count;

	if (temporal_given_pattern(type_of_kind(kind), &fitting->inference->settings) != NULL)
		return ALL_FIT;

	if (kind <= INFERRED_BIGINT)
		count = select_unusual(INFERRED_INTEGER, fitting, unusual);
	else if (kind == INFERRED_DATE)
		count = select_unusual(INFERRED_DATE, fitting, unusual);
	else if (kind == INFERRED_TIMESTAMPTZ)
		count = select_unusual(INFERRED_TIMESTAMPTZ, fitting, unusual);
	else if (kind == INFERRED_BOOLEAN)
		count = select_unusual(INFERRED_BOOLEAN, fitting, unusual);
	else if (kind != INFERRED_WHOLE && are_marks_known(fitting))
		count = select_unusual(INFERRED_DOUBLE, fitting, unusual);
	else
	{
		rows = fitting->sample->input.selection->rows;
		count = fitting->sample->input.selection->count;
	}

	for (int i = 0; i < count; i++)
		if (!fitting->vector->nulls[rows[i]] && !value_fits(fitting, rows[i]))
			return rows[i];
	return ALL_FIT;
}

/* Converts the sample, settling the file's spelling if that is needed. */
static int
first_failure(Fitting *fitting)
{
	TypeInference *inference = fitting->inference;
	InferredType *inferred = fitting->inferred;
	const Sample *sample = fitting->sample;
	Converter *converter = type_inference_converter(inference, inferred->kind);
	ConvertInput input = sample->input;
	int count;

	fitting->vector = inference->vectors[inferred->kind];
	if (sample->scan != NULL)
		input.spelling = inferred->spelling;
	count = convert_fields(inferred->pin.option != NULL ? inferred->pin.converter : converter,
						   &input, inference->vectors[inferred->kind], inference->failures);

	for (int i = 0; i < count; i++)
	{
		ConvertFailure failure = inference->failures[i];

		/* A number with a mark is no whole number, whichever mark it is. */
		if (inferred->kind <= INFERRED_WHOLE)
			return failure.row;
		if (failure.status == CONVERT_NEEDS_SPELLING)
		{
			inferred->spelling = records_settle_spelling(sample->scan, sample->field, converter,
														 inferred->rows_seen, NULL);
			return first_failure(fitting);
		}
		if (failure.status != CONVERT_AMBIGUOUS)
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
	if (inferred->kind == INFERRED_DATE)
	{
		pin->option = "dateFormat";
		settings->date_format = pin->value;
	}
	else if (inferred->kind == INFERRED_TIMESTAMPTZ)
	{
		pin->option = "timestampFormat";
		settings->timestamp_format = pin->value;
	}
	else
	{
		pin->option = "locale";
		settings->locale = pin->value;
	}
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
	if (is_pinned_to(inferred, COMMA_LOCALE) && fitting->sample->separator == ',')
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
	bool has_pattern = temporal_given_pattern(type_of_kind(kind), &inference->settings) != NULL;

	if ((kind == INFERRED_DOUBLE && inferred->exceeds_double) ||
		(kind == INFERRED_DATE && !inference->settings.prefer_date) ||
		(kind == INFERRED_TIMESTAMP && !has_pattern))
		return false;
	if (kind == INFERRED_BOOLEAN)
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

/* Returns the row to blame: the one that stopped the type that got furthest, or else culprit. */
static int
widen_to_fit(Fitting *fitting, int culprit)
{
	int row;

	while (fitting->inferred->kind != INFERRED_TEXT && (row = first_misfit(fitting)) != ALL_FIT)
	{
		culprit = Max(culprit, row);
		try_next_kind(fitting->inference, fitting->inferred);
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
	Fitting fitting = {inference, inferred, sample, NULL};
	int culprit;

	if (inferred->file != sample->file)
	{
		inferred->file = sample->file;
		inferred->rows_seen = 0;
		inferred->spelling = SPELLING_UNSETTLED;
	}

	culprit = widen_to_fit(&fitting, inferred->has_values ? -1 : widen_to_fit_first_rows(fitting));
	if (!inferred->has_values)
	{
		int row = inferred->kind == INFERRED_TEXT ? culprit : first_value(&fitting);

		inferred->has_values = row >= 0;
		culprit = Max(culprit, row);
	}
	if (inferred->pin.option == NULL)
		inferred->rows_seen += sample->input.selection->count;
	if (culprit >= 0)
		inferred->reason = type_inference_cite(inference, sample, culprit);
}
