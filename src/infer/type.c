/*
 * type.c
 *		What Spark's rules of inference and the lossless ones have in common.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "scan/file_columns.h"
#include "layout/messages.h"
#include "infer/type.h"

Oid
guess_type(GuessKind kind)
{
	static const Oid types[] = {
		[GUESS_INTEGER] = INT4OID,        [GUESS_BIGINT] = INT8OID,
		[GUESS_WHOLE] = NUMERICOID,       [GUESS_DOUBLE] = FLOAT8OID,
		[GUESS_NUMERIC] = NUMERICOID,     [GUESS_DATE] = DATEOID,
		[GUESS_TIMESTAMP] = TIMESTAMPOID, [GUESS_TIMESTAMPTZ] = TIMESTAMPTZOID,
		[GUESS_BOOLEAN] = BOOLOID,        [GUESS_TEXT] = TEXTOID,
	};

	return types[kind];
}

Guesser *
guesser_create(const Settings *settings, bool for_folders)
{
	Guesser *guesser = palloc0(sizeof(Guesser));

	guesser->context = CurrentMemoryContext;
	guesser->settings =
		for_folders ? partition_value_settings(&settings->values) : settings->values;
	guesser->lossless = settings->lossless_inference;
	guesser->for_folders = for_folders;
	return guesser;
}

/* Spark infers dates and times more strictly than it then reads them. */
static void
tighten_as_spark(ValueSettings *settings, GuessKind kind, bool for_folders)
{
	settings->datetime_fallback = CHOICE_FALSE;
	if (kind == GUESS_DATE)
		settings->prefer_date = true;
	else if (kind == GUESS_TIMESTAMPTZ && for_folders)
		settings->timestamp_format = "yyyy-MM-dd HH:mm:ss[.S]";
}

Converter *
guesser_converter(Guesser *guesser, GuessKind kind)
{
	if (guesser->converters[kind] == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(guesser->context);
		ValueSettings *settings = palloc(sizeof(ValueSettings));

		*settings = guesser->settings;
		if (!guesser->lossless)
			tighten_as_spark(settings, kind, guesser->for_folders);
		guesser->converters[kind] = converter_create(guess_type(kind), -1, settings);
		guesser->vectors[kind] = vector_create(guess_type(kind), MAX_BATCH_ROWS);
		MemoryContextSwitchTo(caller);
	}
	return guesser->converters[kind];
}

/* The value and its place, in memory that lasts. */
char *
guesser_cite(Guesser *guesser, const Sample *sample, int row)
{
	CsvField field = sample->input.fields[row];
	char *value = psprintf("\"%s\"", clip_text(field.text, field.len));
	char *path = file_name(sample->file);
	char *citation = sample->scan == NULL ? psprintf("%s in the path %s", value, path)
										  : psprintf("%s at line " INT64_FORMAT " of %s", value,
													 records_line(sample->scan, row), path);

	return MemoryContextStrdup(guesser->context, citation);
}

void
guess_add(Guesser *guesser, Guess *guess, const Sample *sample)
{
	if (guesser->lossless)
		guess_add_lossless(guesser, guess, sample);
	else
		guess_add_spark(guesser, guess, sample);
}

/* Why a column that a converter would read is better left as text; NULL if it is not. */
static char *
reason_for_text(const Guess *guess)
{
	if (guess->ambiguity != NULL && guess->pin.option == NULL)
		return psprintf("%s has two readings", guess->ambiguity);
	if (!guess->has_values)
		return pstrdup("the column has no values");

	/* 100,200,300 is as likely to be a list, and 192.168.100.200 an address. */
	if (guess->grouping != NULL && !guess->has_fraction && guess->kind <= GUESS_NUMERIC)
		return psprintf("%s need not be a number", guess->grouping);
	return NULL;
}

char *
guess_finish(Guess *guess)
{
	char *reason = guess->kind == GUESS_TEXT ? NULL : reason_for_text(guess);

	if (reason != NULL)
	{
		guess->kind = GUESS_TEXT;
		guess->reason = reason;
		guess->pin.option = NULL;
	}
	if (guess->kind == GUESS_WHOLE)
		return psprintf("numeric(%d,0)", guess->precision);
	return format_type_be(guess_type(guess->kind));
}
