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
	InferredKind kind;
	int precision; /* of the whole numbers */
} ValueType;

/* Returns the number of failures. */
static int
convert_rows(TypeInference *inference, InferredKind kind, const Sample *sample,
			 const Selection *rows)
{
	Converter *converter = type_inference_converter(inference, kind);
	ConvertInput input = sample->input;

	input.selection = rows;
	return convert_fields(converter, &input, inference->vectors[kind], inference->failures);
}

/* The digits of a value just read as numeric, if Java would give it a scale of 0; otherwise 0. */
static int
whole_precision(const TypeInference *inference, const Sample *sample, int row)
{
	const ValueVector *vector = inference->vectors[INFERRED_WHOLE];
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
	if (number.commas > 0 && locale_is_java_default(inference->settings.locale))
		return 0;
	if (number.has_exponent && number.precision != digits)
		return 0;
	return digits <= MAX_WHOLE_PRECISION ? digits : 0;
}

static bool
is_candidate(const TypeInference *inference, InferredKind kind)
{
	if (kind == INFERRED_DATE)
		return inference->for_folders || inference->settings.prefer_date;
	if (kind == INFERRED_BOOLEAN)
		return !inference->for_folders;
	return kind != INFERRED_NUMERIC && kind != INFERRED_TIMESTAMP && kind < INFERRED_TIME;
}

static ValueType
type_of_value(TypeInference *inference, InferredKind first, const Sample *sample, int row)
{
	Selection one;

	one.count = 1;
	one.rows[0] = row;
	for (InferredKind kind = first; kind < INFERRED_TEXT; kind++)
	{
		int precision = kind == INFERRED_INTEGER ? INTEGER_PRECISION : BIGINT_PRECISION;

		if (!is_candidate(inference, kind) || convert_rows(inference, kind, sample, &one) > 0)
			continue;
		if (kind == INFERRED_WHOLE)
			precision = whole_precision(inference, sample, row);
		if (precision > 0)
			return (ValueType){kind, precision};
	}
	return (ValueType){INFERRED_TEXT, 0};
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

static InferredKind
common_kind(const TypeInference *inference, InferredKind a, InferredKind b)
{
	InferredKind narrow = Min(a, b);
	InferredKind wide = Max(a, b);

	if (narrow == wide)
		return wide;
	if (inference->for_folders && wide == INFERRED_DOUBLE && narrow != INFERRED_INTEGER)
		return INFERRED_TEXT;
	if (wide <= INFERRED_DOUBLE)
		return wide;
	if (narrow == INFERRED_DATE && wide == INFERRED_TIMESTAMPTZ &&
		dates_read_as_timestamps(&inference->settings))
		return wide;
	return INFERRED_TEXT;
}

static void
merge_value(TypeInference *inference, InferredType *inferred, const Sample *sample, int row)
{
	InferredKind first = inference->for_folders ? INFERRED_INTEGER : inferred->kind;
	ValueType type = type_of_value(inference, first, sample, row);
	InferredKind kind =
		inferred->has_values ? common_kind(inference, inferred->kind, type.kind) : type.kind;

	if (!inferred->has_values || kind != inferred->kind ||
		(kind == INFERRED_WHOLE && type.precision > inferred->precision))
		inferred->reason = type_inference_cite(inference, sample, row);
	inferred->kind = kind;
	inferred->precision = Max(inferred->precision, type.precision);
	inferred->has_values = true;
}

/* Does this value, which the column's converter has read, still change the type? */
static bool
changes_type(const TypeInference *inference, const InferredType *inferred, const Sample *sample,
			 int row)
{
	int precision;

	if (!inferred->has_values)
		return true;
	precision = whole_precision(inference, sample, row);
	return precision == 0 || precision > inferred->precision;
}

/* The first row whose value is not simply one more of the column's type; -1 if there is none. */
static int
first_surprise(TypeInference *inference, const InferredType *inferred, const Sample *sample,
			   const Selection *rows)
{
	int failure_count = convert_rows(inference, inferred->kind, sample, rows);
	const bool *nulls = inference->vectors[inferred->kind]->nulls;
	int failed = -1;

	/* An empty string does not count, even where it is not NULL. */
	for (int i = 0; i < failure_count && failed < 0; i++)
		if (sample->input.fields[inference->failures[i].row].len > 0 ||
			inference->settings.empty_value != NULL)
			failed = inference->failures[i].row;

	if (inferred->has_values && inferred->kind != INFERRED_WHOLE)
		return failed;
	for (int i = 0; i < rows->count && rows->rows[i] != failed; i++)
		if (!nulls[rows->rows[i]] && changes_type(inference, inferred, sample, rows->rows[i]))
			return rows->rows[i];
	return failed;
}

void
inferred_type_add_spark(TypeInference *inference, InferredType *inferred, const Sample *sample)
{
	const Selection *rows = sample->input.selection;
	Selection rest;

	if (inference->for_folders)
	{
		merge_value(inference, inferred, sample, rows->rows[0]);
		return;
	}

	while (inferred->kind != INFERRED_TEXT && rows->count > 0)
	{
		int row = first_surprise(inference, inferred, sample, rows);
		int kept = 0;

		if (row < 0)
			break;
		merge_value(inference, inferred, sample, row);

		for (int i = 0; i < rows->count; i++)
			if (rows->rows[i] > row)
				rest.rows[kept++] = rows->rows[i];
		rest.count = kept;
		rows = &rest;
	}
}
