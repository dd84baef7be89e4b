/*
 * type_spark.c
 *		Spark's rules for a column's type.
 *
 * Each value is tried as the column's type so far, then as the later ones, and the first that fits
 * is merged with the column's.  So the order of the values can matter.
 */
#include "postgres.h"

#include "utils/fmgrprotos.h"

#include "infer/type.h"
#include "infer/number_text.h"
#include "values/number/number_syntax.h"

typedef struct ValueType
{
	GuessKind kind;
	int precision; /* of the whole numbers */
} ValueType;

/* Returns the number of failures. */
static int
convert_rows(Guesser *guesser, GuessKind kind, const Sample *sample, const Selection *rows)
{
	Converter *converter = guesser_converter(guesser, kind);
	ConvertInput input = sample->input;

	input.selection = rows;
	return convert_fields(converter, &input, guesser->vectors[kind], guesser->failures);
}

/* The digits of a value just read as numeric, if Java would give it a scale of 0; otherwise 0. */
static int
whole_precision(const Guesser *guesser, const Sample *sample, int row)
{
	const ValueVector *vector = guesser->vectors[GUESS_WHOLE];
	NumberText number = number_text(sample->input.fields[row]);
	int digits = 0;

	if (vector->scales[row] == SCALE_BOXED)
	{
		char *text = DatumGetCString(DirectFunctionCall1(numeric_out, vector->datums[row]));

		if (strchr(text, '.') == NULL)
			digits = (int) strlen(text) - (text[0] == '-');
	}
	else if (vector->scales[row] == 0)
		digits = integer_digits(vector->integers[row]);

	/* In its default locale Spark reads commas in a decimal, but infers none from them. */
	if (number.commas > 0 && locale_is_java_default(guesser->settings.locale))
		return 0;
	if (number.has_exponent && number.precision != digits)
		return 0;
	return digits <= MAX_WHOLE_PRECISION ? digits : 0;
}

static bool
is_candidate(const Guesser *guesser, GuessKind kind)
{
	if (kind == GUESS_DATE)
		return guesser->for_folders || guesser->settings.prefer_date;
	if (kind == GUESS_BOOLEAN)
		return !guesser->for_folders;
	return kind != GUESS_NUMERIC && kind != GUESS_TIMESTAMP;
}

static ValueType
type_of_value(Guesser *guesser, GuessKind first, const Sample *sample, int row)
{
	Selection one;

	one.count = 1;
	one.rows[0] = row;
	for (GuessKind kind = first; kind < GUESS_TEXT; kind++)
	{
		int precision = kind == GUESS_INTEGER ? INTEGER_PRECISION : BIGINT_PRECISION;

		if (!is_candidate(guesser, kind) || convert_rows(guesser, kind, sample, &one) > 0)
			continue;
		if (kind == GUESS_WHOLE)
			precision = whole_precision(guesser, sample, row);
		if (precision > 0)
			return (ValueType){kind, precision};
	}
	return (ValueType){GUESS_TEXT, 0};
}

static bool
dates_read_as_timestamps(const ValueSettings *settings)
{
	static const char *const loose[] = {"yyyy-MM-dd", "yyyy-M-d", "yyyy-M-dd", "yyyy-MM-d",
										"yyyy-MM",    "yyyy-M",   "yyyy"};

	if (settings->timestamp_format != NULL)
		return false;
	for (size_t i = 0; i < lengthof(loose); i++)
		if (settings->date_format == NULL || strcmp(settings->date_format, loose[i]) == 0)
			return true;
	return false;
}

static GuessKind
common_kind(const Guesser *guesser, GuessKind a, GuessKind b)
{
	GuessKind narrow = Min(a, b);
	GuessKind wide = Max(a, b);

	if (narrow == wide)
		return wide;
	if (guesser->for_folders && wide == GUESS_DOUBLE && narrow != GUESS_INTEGER)
		return GUESS_TEXT;
	if (wide <= GUESS_DOUBLE)
		return wide;
	if (narrow == GUESS_DATE && wide == GUESS_TIMESTAMPTZ &&
		dates_read_as_timestamps(&guesser->settings))
		return wide;
	return GUESS_TEXT;
}

static void
merge_value(Guesser *guesser, Guess *guess, const Sample *sample, int row)
{
	GuessKind first = guesser->for_folders ? GUESS_INTEGER : guess->kind;
	ValueType type = type_of_value(guesser, first, sample, row);
	GuessKind kind = guess->has_values ? common_kind(guesser, guess->kind, type.kind) : type.kind;

	if (!guess->has_values || kind != guess->kind ||
		(kind == GUESS_WHOLE && type.precision > guess->precision))
		guess->reason = guesser_cite(guesser, sample, row);
	guess->kind = kind;
	guess->precision = Max(guess->precision, type.precision);
	guess->has_values = true;
}

/* Does this value, which the column's converter has read, still change the guess? */
static bool
changes_guess(const Guesser *guesser, const Guess *guess, const Sample *sample, int row)
{
	int precision;

	if (!guess->has_values)
		return true;
	precision = whole_precision(guesser, sample, row);
	return precision == 0 || precision > guess->precision;
}

/* The first row whose value is not simply one more of the column's type; -1 if there is none. */
static int
first_surprise(Guesser *guesser, const Guess *guess, const Sample *sample, const Selection *rows)
{
	int failure_count = convert_rows(guesser, guess->kind, sample, rows);
	const bool *nulls = guesser->vectors[guess->kind]->nulls;
	int failed = -1;

	/* An empty string does not count, even where it is not NULL. */
	for (int i = 0; i < failure_count && failed < 0; i++)
		if (sample->input.fields[guesser->failures[i].row].len > 0 ||
			guesser->settings.empty_value != NULL)
			failed = guesser->failures[i].row;

	if (guess->has_values && guess->kind != GUESS_WHOLE)
		return failed;
	for (int i = 0; i < rows->count && rows->rows[i] != failed; i++)
		if (!nulls[rows->rows[i]] && changes_guess(guesser, guess, sample, rows->rows[i]))
			return rows->rows[i];
	return failed;
}

void
guess_add_spark(Guesser *guesser, Guess *guess, const Sample *sample)
{
	const Selection *rows = sample->input.selection;
	Selection rest;

	if (guesser->for_folders)
	{
		merge_value(guesser, guess, sample, rows->rows[0]);
		return;
	}

	while (guess->kind != GUESS_TEXT && rows->count > 0)
	{
		int row = first_surprise(guesser, guess, sample, rows);
		int kept = 0;

		if (row < 0)
			break;
		merge_value(guesser, guess, sample, row);

		for (int i = 0; i < rows->count; i++)
			if (rows->rows[i] > row)
				rest.rows[kept++] = rows->rows[i];
		rest.count = kept;
		rows = &rest;
	}
}
