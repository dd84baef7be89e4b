/*
 * type_lossless.c
 *		Our own rules for a column's type: the first that reads every value and loses nothing.
 *
 * A batch that does not fit moves the guess on to the next type.  Unless that type is known to read
 * all that the last one did, the guess becomes unproven, and is shown every value again.  So the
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

/* One attempt to read a sample as the guess has it. */
typedef struct Trial
{
	Guesser *guesser;
	Guess *guess;
	const Sample *sample;
	const ValueVector *vector;
} Trial;

static bool
is_pinned_to(const Guess *guess, const char *value)
{
	return guess->pin.option != NULL && strcmp(guess->pin.value, value) == 0;
}

/* Would the number lose a part that its reader needs? */
static bool
is_code(const NumberText *number)
{
	return number->has_leading_zero || (number->has_plus && number->points + number->commas == 0 &&
										number->precision >= MIN_TELEPHONE_DIGITS);
}

static bool
whole_number_fits(const Trial *trial, int row)
{
	Guess *guess = trial->guess;
	NumberText number = number_text(trial->sample->input.fields[row]);

	if (is_code(&number) || number.has_exponent || number.precision > MAX_WHOLE_PRECISION)
		return false;

	/* Only a locale makes marks certain, and 12.0 stands for a number that may have a fraction. */
	if (number.points + number.commas + number.other_marks > 0 &&
		(guess->kind == GUESS_WHOLE || trial->guesser->settings.locale == NULL ||
		 number.precision != integer_digits(trial->vector->integers[row])))
		return false;

	if (guess->kind == GUESS_WHOLE)
	{
		bool is_bigint =
			number.precision > INTEGER_PRECISION && number.precision <= MAX_DECIMAL_SCALE;

		guess->precision = Max(guess->precision, is_bigint ? BIGINT_PRECISION : number.precision);
		guess->exceeds_double |= number.significant > DBL_DIG;
	}
	else if (!guess->exceeds_double)
		guess->exceeds_double = !number_round_trips(&number, (double) trial->vector->integers[row]);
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
fraction_fits(const Trial *trial, int row)
{
	Guess *guess = trial->guess;
	const ValueSettings *settings = &trial->guesser->settings;
	CsvField field = trial->sample->input.fields[row];
	NumberText number = number_text(field);
	bool by_comma = guess->spelling == SPELLING_DECIMAL_COMMA || is_pinned_to(guess, COMMA_LOCALE);
	int decimal_marks = by_comma ? number.commas : number.points;

	if (!number.has_digits)
		return names_special_number(settings, field);
	if (is_code(&number))
		return false;

	/* Between commas, "1,5" is as likely to be a list. */
	if (by_comma && decimal_marks > 0 && trial->sample->separator == ',')
		return false;

	guess->has_fraction |= decimal_marks > 0 || settings->locale != NULL;
	if (guess->grouping == NULL &&
		number.points + number.commas + number.other_marks > decimal_marks)
		guess->grouping = guesser_cite(trial->guesser, trial->sample, row);
	return guess->kind == GUESS_NUMERIC || number_round_trips(&number, trial->vector->floats[row]);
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

/* Would the guess's type lose anything of a value that its converter has read? */
static bool
value_fits(const Trial *trial, int row)
{
	CsvField field = trial->sample->input.fields[row];
	GuessKind kind = trial->guess->kind;

	if (kind <= GUESS_WHOLE)
		return whole_number_fits(trial, row);
	if (kind <= GUESS_NUMERIC)
		return fraction_fits(trial, row);

	/* The other spellings of a boolean, such as 1, y and no, are too often something else. */
	if (kind == GUESS_BOOLEAN)
		return text_trim(field).len >= strlen("true");

	/* A date may be spelled with midnight, but the next value of such a column need not be. */
	return has_full_year(field) && (kind != GUESS_DATE || !temporal_has_time(field));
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
is_plain(GuessKind kind, CsvField field, const ValueVector *vector, int row)
{
	const char *text = field.text;
	uint32 len = field.len;

	if (kind == GUESS_INTEGER)
	{
		int64 value = vector->integers[row];
		uint32 last = len - 1 - (value < 0);

		/* The value has as many digits as the text has room for. */
		return len == 1 ||
			   (last < SHORT_NUMBER_LEN &&
				((value < 0 ? -(uint64) value : (uint64) value) >= powers_of_ten[last]));
	}
	if (kind == GUESS_DOUBLE)
	{
		if (len > SHORT_NUMBER_LEN)
			return vector->kind == VECTOR_FLOAT && is_shortest_spelling(field, vector->floats[row]);

		/* No branch on the first digit, which in many columns is 0 at random. */
		text += text[0] == '-';
		return is_ascii_digit(text[0]) && !((int) (text[0] == '0') & (int) is_ascii_digit(text[1]));
	}
	if (kind == GUESS_BOOLEAN)
		return len >= 4 && (((text[2] | 0x20) == 'u') || ((text[2] | 0x20) == 'l')) &&
			   (((text[0] | 0x20) == 't') || ((text[0] | 0x20) == 'f'));

	/* A year first, as in ISO 8601, or last in a date of that length. */
	return (kind != GUESS_DATE || len == ISO_DATE_LEN) && len >= ISO_DATE_LEN &&
		   (is_year(text, text[4]) || (is_year(text + 6, text[5]) && !is_ascii_digit(text[2])));
}

static pg_attribute_always_inline int
select_unusual(GuessKind kind, const Trial *trial, uint16 *unusual)
{
	const Selection *rows = trial->sample->input.selection;
	const CsvField *fields = trial->sample->input.fields;
	const ValueVector vector = *trial->vector;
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
are_marks_known(const Trial *trial)
{
	const Guess *guess = trial->guess;

	return guess->has_values && guess->has_fraction &&
		   (guess->spelling != SPELLING_DECIMAL_COMMA || trial->sample->separator != ',');
}

/* The first row whose value was read, but with a loss; else ALL_FIT. */
static int
first_loss(const Trial *trial)
{
	const Guess *guess = trial->guess;
	GuessKind kind = guess->kind;
	uint16 unusual[MAX_BATCH_ROWS];
	const uint16 *rows = unusual;
	int count;

	if (temporal_given_pattern(guess_type(kind), &trial->guesser->settings) != NULL)
		return ALL_FIT;

	if (kind <= GUESS_BIGINT)
		count = select_unusual(GUESS_INTEGER, trial, unusual);
	else if (kind == GUESS_DATE)
		count = select_unusual(GUESS_DATE, trial, unusual);
	else if (kind == GUESS_TIMESTAMPTZ)
		count = select_unusual(GUESS_TIMESTAMPTZ, trial, unusual);
	else if (kind == GUESS_BOOLEAN)
		count = select_unusual(GUESS_BOOLEAN, trial, unusual);
	else if (kind != GUESS_WHOLE && are_marks_known(trial))
		count = select_unusual(GUESS_DOUBLE, trial, unusual);
	else
	{
		rows = trial->sample->input.selection->rows;
		count = trial->sample->input.selection->count;
	}

	for (int i = 0; i < count; i++)
		if (!trial->vector->nulls[rows[i]] && !value_fits(trial, rows[i]))
			return rows[i];
	return ALL_FIT;
}

/* Converts the sample, settling the file's spelling if that is needed. */
static int
first_failure(Trial *trial)
{
	Guesser *guesser = trial->guesser;
	Guess *guess = trial->guess;
	const Sample *sample = trial->sample;
	Converter *converter = guesser_converter(guesser, guess->kind);
	ConvertInput input = sample->input;
	int count;

	trial->vector = guesser->vectors[guess->kind];
	if (sample->scan != NULL)
		input.spelling = guess->spelling;
	count = convert_fields(guess->pin.option != NULL ? guess->pin.converter : converter, &input,
						   guesser->vectors[guess->kind], guesser->failures);

	for (int i = 0; i < count; i++)
	{
		ConvertFailure failure = guesser->failures[i];

		/* A number with a mark is no whole number, whichever mark it is. */
		if (guess->kind <= GUESS_WHOLE)
			return failure.row;
		if (failure.status == CONVERT_NEEDS_SPELLING)
		{
			guess->spelling =
				records_settle_spelling(sample->scan, sample->field, converter, guess->rows_seen);
			return first_failure(trial);
		}
		if (failure.status != CONVERT_AMBIGUOUS)
			return failure.row;

		/* Another file may yet settle it. */
		if (guess->ambiguity == NULL)
			guess->ambiguity = guesser_cite(guesser, sample, failure.row);
	}
	return ALL_FIT;
}

static const char *
settled_pattern(const Trial *trial)
{
	const Selection *rows = trial->sample->input.selection;
	const char *pattern = NULL;

	for (int i = 0; i < rows->count && pattern == NULL; i++)
		if (!trial->vector->nulls[rows->rows[i]])
			pattern = temporal_pattern_of(trial->sample->input.fields[rows->rows[i]],
										  trial->guess->spelling);
	return pattern;
}

/* The format that this file has settled, if a file without such evidence would need it. */
static const char *
settled_format(const Trial *trial)
{
	switch (trial->guess->spelling)
	{
		case SPELLING_DECIMAL_COMMA:
			return COMMA_LOCALE;
		case SPELLING_DECIMAL_POINT:
			return trial->sample->separator == ';' || trial->guess->grouping ? POINT_LOCALE : NULL;
		case SPELLING_DAY_FIRST:
		case SPELLING_MONTH_FIRST:
			return settled_pattern(trial);
		default:
			return NULL;
	}
}

static void
pin_format(Guesser *guesser, Guess *guess, const char *format)
{
	MemoryContext caller = MemoryContextSwitchTo(guesser->context);
	ValueSettings *settings = palloc(sizeof(ValueSettings));
	Pin *pin = &guess->pin;

	*settings = guesser->settings;
	settings->datetime_fallback = CHOICE_TRUE;
	pin->value = pstrdup(format);
	if (guess->kind == GUESS_DATE)
	{
		pin->option = "dateFormat";
		settings->date_format = pin->value;
	}
	else if (guess->kind == GUESS_TIMESTAMPTZ)
	{
		pin->option = "timestampFormat";
		settings->timestamp_format = pin->value;
	}
	else
	{
		pin->option = "locale";
		settings->locale = pin->value;
	}
	pin->converter = converter_create(guess_type(guess->kind), -1, settings);
	MemoryContextSwitchTo(caller);
}

static void
drop_pin(Guess *guess)
{
	guess->pin = (Pin){.refused = true};
	guess->unproven |= guess->has_values;
}

/* The first row that the guess's type does not take, with its pin or without; else ALL_FIT. */
static int
first_misfit(Trial *trial)
{
	Guess *guess = trial->guess;
	const char *format;
	int row;

	/* The decimal comma of other files must not turn 1.250 into 1250 in this one. */
	if (is_pinned_to(guess, COMMA_LOCALE) && trial->sample->separator == ',')
		drop_pin(guess);

	row = first_failure(trial);
	if (row != ALL_FIT && guess->pin.option != NULL)
	{
		drop_pin(guess);
		row = first_failure(trial);
	}
	if (row == ALL_FIT)
		row = first_loss(trial);
	if (row != ALL_FIT || guess->pin.option != NULL || guess->pin.refused ||
		(format = settled_format(trial)) == NULL)
		return row;

	pin_format(trial->guesser, guess, format);
	guess->unproven |= guess->has_values || guess->ambiguity != NULL;
	return first_misfit(trial);
}

static bool
is_candidate(const Guesser *guesser, const Guess *guess, GuessKind kind)
{
	bool has_pattern = temporal_given_pattern(guess_type(kind), &guesser->settings) != NULL;

	if ((kind == GUESS_DOUBLE && guess->exceeds_double) ||
		(kind == GUESS_DATE && !guesser->settings.prefer_date) ||
		(kind == GUESS_TIMESTAMP && !has_pattern))
		return false;
	if (kind == GUESS_BOOLEAN)
		return !guess->has_values && !guesser->for_folders;

	/* The numbers already seen are no dates, unless a pattern says so. */
	return !guess->has_values || guess->kind > GUESS_NUMERIC || kind <= GUESS_NUMERIC ||
		   has_pattern || kind == GUESS_TEXT;
}

static void
try_next_kind(const Guesser *guesser, Guess *guess)
{
	GuessKind kind = guess->kind + 1;

	while (!is_candidate(guesser, guess, kind))
		kind++;

	if (guess->has_values && guess->kind <= GUESS_BIGINT)
		guess->precision =
			Max(guess->precision, guess->kind == GUESS_BIGINT ? BIGINT_PRECISION : 0);
	if (kind == GUESS_TEXT)
		guess->unproven = false;
	else if (guess->kind > GUESS_WHOLE || kind > GUESS_NUMERIC)
		guess->unproven |= guess->has_values || guess->ambiguity != NULL;

	if (guess->kind > GUESS_WHOLE || kind > GUESS_NUMERIC)
		guess->rows_seen = 0;
	guess->kind = kind;
	guess->spelling = SPELLING_UNSETTLED;
	guess->pin = (Pin){0};
	guess->ambiguity = NULL;
}

static int
first_value(const Trial *trial)
{
	const Selection *rows = trial->sample->input.selection;

	for (int i = 0; i < rows->count; i++)
		if (!trial->vector->nulls[rows->rows[i]])
			return rows->rows[i];
	return -1;
}

/* Returns the row to blame: the one that stopped the type that got furthest, or else culprit. */
static int
widen_to_fit(Trial *trial, int culprit)
{
	int row;

	while (trial->guess->kind != GUESS_TEXT && (row = first_misfit(trial)) != ALL_FIT)
	{
		culprit = Max(culprit, row);
		try_next_kind(trial->guesser, trial->guess);
	}
	return culprit;
}

/* A value that fails is slow to convert, so a new column is first tried on a few rows. */
static int
widen_to_fit_first_rows(Trial trial)
{
	Sample sample = *trial.sample;
	Selection rows;

	rows.count = Min(sample.input.selection->count, FIRST_ROWS);
	memcpy(rows.rows, sample.input.selection->rows, rows.count * sizeof(uint16));
	sample.input.selection = &rows;
	trial.sample = &sample;
	return widen_to_fit(&trial, -1);
}

void
guess_add_lossless(Guesser *guesser, Guess *guess, const Sample *sample)
{
	Trial trial = {guesser, guess, sample, NULL};
	int culprit;

	if (guess->file != sample->file)
	{
		guess->file = sample->file;
		guess->rows_seen = 0;
		guess->spelling = SPELLING_UNSETTLED;
	}

	culprit = widen_to_fit(&trial, guess->has_values ? -1 : widen_to_fit_first_rows(trial));
	if (!guess->has_values)
	{
		int row = guess->kind == GUESS_TEXT ? culprit : first_value(&trial);

		guess->has_values = row >= 0;
		culprit = Max(culprit, row);
	}
	if (guess->pin.option == NULL)
		guess->rows_seen += sample->input.selection->count;
	if (culprit >= 0)
		guess->reason = guesser_cite(guesser, sample, culprit);
}
