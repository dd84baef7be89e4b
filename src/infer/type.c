/*
 * type.c
 *		What Spark's rules of inference and the lossless ones have in common.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "scan/file_columns.h"
#include "layout/messages.h"
#include "infer/type.h"

Oid
type_of_kind(InferredKind kind)
{
	static const Oid types[] = {
		[INFERRED_INTEGER] = INT4OID,        [INFERRED_BIGINT] = INT8OID,
		[INFERRED_WHOLE] = NUMERICOID,       [INFERRED_DOUBLE] = FLOAT8OID,
		[INFERRED_NUMERIC] = NUMERICOID,     [INFERRED_DATE] = DATEOID,
		[INFERRED_TIMESTAMP] = TIMESTAMPOID, [INFERRED_TIMESTAMPTZ] = TIMESTAMPTZOID,
		[INFERRED_BOOLEAN] = BOOLOID,        [INFERRED_TIME] = TIMEOID,
		[INFERRED_UUID] = UUIDOID,           [INFERRED_TEXT] = TEXTOID,
	};

	return types[kind];
}

TypeInference *
type_inference_create(const Settings *settings, bool for_folders)
{
	TypeInference *inference = palloc0(sizeof(TypeInference));

	inference->context = CurrentMemoryContext;
	inference->settings =
		for_folders ? partition_value_settings(&settings->values) : settings->values;
	inference->lossless = settings->lossless_inference;
	inference->for_folders = for_folders;
	return inference;
}

/* Spark infers dates and times more strictly than it then reads them. */
static void
tighten_as_spark(ValueSettings *settings, InferredKind kind, bool for_folders)
{
	settings->datetime_fallback = CHOICE_FALSE;
	if (kind == INFERRED_DATE)
		settings->prefer_date = true;
	else if (kind == INFERRED_TIMESTAMPTZ && for_folders)
		settings->timestamp_format = "yyyy-MM-dd HH:mm:ss[.S]";
}

Converter *
type_inference_converter(TypeInference *inference, InferredKind kind)
{
	if (inference->converters[kind] == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(inference->context);
		ValueSettings *settings = palloc(sizeof(ValueSettings));

		*settings = inference->settings;
		if (!inference->lossless)
			tighten_as_spark(settings, kind, inference->for_folders);
		inference->converters[kind] = converter_create(type_of_kind(kind), -1, settings);
		inference->vectors[kind] = vector_create(type_of_kind(kind), MAX_BATCH_ROWS);
		MemoryContextSwitchTo(caller);
	}
	return inference->converters[kind];
}

/* The value and its place, in memory that lasts. */
char *
type_inference_cite(TypeInference *inference, const Sample *sample, int row)
{
	CsvField field = sample->input.fields[row];
	char *value = psprintf("\"%s\"", clip_text(field.text, field.len));
	char *path = file_name(sample->file);
	char *citation = sample->scan == NULL ? psprintf("%s in the path %s", value, path)
										  : psprintf("%s at line " INT64_FORMAT " of %s", value,
													 records_line(sample->scan, row), path);

	return MemoryContextStrdup(inference->context, citation);
}

void
inferred_type_add(TypeInference *inference, InferredType *inferred, const Sample *sample)
{
	if (inference->lossless)
		inferred_type_add_lossless(inference, inferred, sample);
	else
		inferred_type_add_spark(inference, inferred, sample);
}

bool
inferred_type_is_pinned_to(const InferredType *inferred, const char *value)
{
	return inferred->pin.option != NULL && strcmp(inferred->pin.value, value) == 0;
}
