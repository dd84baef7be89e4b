/*
 * columns_survey.c
 *		Reads files to find which columns they have: the parts that all rules share.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "layout/names.h"
#include "scan/reader.h"
#include "infer/columns_survey.h"
#include "values/text.h"

FoundColumn *
survey_add_column(Survey *survey, const char *header, int position)
{
	MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(survey));
	FoundColumn *column = palloc0(sizeof(FoundColumn));

	if (list_length(survey->columns) == MaxHeapAttributeNumber)
		ereport(ERROR,
				(errcode(ERRCODE_TOO_MANY_COLUMNS),
				 errmsg("\"%s\" has more columns than the %d that a table can have",
						store_display_path(survey->settings->path), MaxHeapAttributeNumber),
				 errhint("Declare the columns that you need.  They are found by name, or by the "
						 "column option \"position\".")));

	if (header != NULL)
	{
		column->header = pstrdup(header);
		column->key = name_loose_key(header);
	}
	column->position = position;
	survey->columns = lappend(survey->columns, column);
	MemoryContextSwitchTo(caller);
	return column;
}

void
surveyor_start(Surveyor *surveyor, Choice header)
{
	if (surveyor->scan != NULL)
		records_close(surveyor->scan);
	surveyor->settings.header = header;
	surveyor->scan = records_create_untyped(&surveyor->source);
	surveyor->prefetched = 0;
}

bool
surveyor_open(Surveyor *surveyor, int index)
{
	CHECK_FOR_INTERRUPTS();
	surveyor->prefetched = Max(surveyor->prefetched, index + 1);
	while (surveyor->prefetched < surveyor->file_count &&
		   store_prefetch(surveyor->source.store, &surveyor->files[surveyor->prefetched]->entry))
		surveyor->prefetched++;

	surveyor->file = surveyor->files[index];
	surveyor->layout = records_open(surveyor->scan, surveyor->file);
	surveyor->sample_credit = 1;
	return surveyor->layout != NULL && !surveyor->layout->is_empty;
}

/* A sample is each file's first batch, and an even share of the rest. */
static bool
is_batch_in_sample(Surveyor *surveyor)
{
	bool chosen = surveyor->sample_credit >= 1;

	surveyor->sample_credit += surveyor->settings.sampling_ratio - chosen;
	return chosen;
}

bool
surveyor_show(Surveyor *surveyor, const RecordBatch *batch, const Selection *rows, List *columns)
{
	Mark separator = surveyor->layout->shape.dialect.sep;
	Sample sample = {
		.input = {.fields = surveyor->fields,
				  .simd = scan_simd,
				  .selection = rows,
				  .spelling = SPELLING_UNSETTLED,
				  .is_ascii = batch->is_ascii,
				  .may_be_invalid = batch->may_be_invalid},
		.file = surveyor->file,
		.scan = surveyor->scan,
		.separator = (char) (separator.len == 1 ? separator.text[0] : 0),
	};
	bool undecided = false;
	MemoryContext caller;
	ListCell *cell;

	if (rows->count == 0 || !is_batch_in_sample(surveyor))
		return true;

	caller = MemoryContextSwitchTo(surveyor->scratch);
	foreach (cell, columns)
	{
		FoundColumn *column = lfirst(cell);

		if (column == NULL || column->guess.kind == GUESS_TEXT)
			continue;
		CHECK_FOR_INTERRUPTS();
		sample.field = foreach_current_index(cell);
		records_fetch(surveyor->scan, sample.field, rows, surveyor->fields);
		guess_add(surveyor->guesser, &column->guess, &sample);
		undecided |= column->guess.kind != GUESS_TEXT;
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(surveyor->scratch);
	return undecided;
}

/* The column that this folder key fills: one of the header's, or else a new one. */
static FoundColumn *
partition_column(Survey *survey, const char *key)
{
	char *(*normalize)(const char *) =
		survey->settings->lossless_inference ? name_loose_key : name_fold_case;
	char *wanted = normalize(key);
	ListCell *cell;

	foreach (cell, survey->columns)
	{
		FoundColumn *column = lfirst(cell);

		if (column->header != NULL && !column->is_partition &&
			strcmp(normalize(column->header), wanted) == 0)
			return column;
	}
	return survey_add_column(survey, key, 0);
}

static void
show_folder_value(Guesser *guesser, Guess *guess, const SourceFile *file, const char *value)
{
	CsvField field = padded_field(value, strlen(value));
	Sample sample = {
		.input = {.fields = &field,
				  .selection = &first_row_only,
				  .spelling = SPELLING_POINT_ASSUMED,
				  .may_be_invalid = true},
		.file = file,
	};

	guess_add(guesser, guess, &sample);
}

static void
survey_partition(Surveyor *surveyor, Guesser *guesser, int level)
{
	const char *key = surveyor->files[0]->partitions[level].key;
	FoundColumn *column = partition_column(surveyor->survey, key);
	MemoryContext caller = MemoryContextSwitchTo(surveyor->scratch);

	column->is_partition = true;
	if (surveyor->settings.lossless_inference)
		column->header = key;
	column->guess = (Guess){0};
	do
	{
		column->guess.unproven = false;
		for (int i = 0; i < surveyor->file_count && column->guess.kind != GUESS_TEXT; i++)
		{
			const SourceFile *file = surveyor->files[i];

			CHECK_FOR_INTERRUPTS();
			if (file->partitions[level].value != NULL)
				show_folder_value(guesser, &column->guess, file, file->partitions[level].value);
			MemoryContextReset(surveyor->scratch);
		}
	} while (column->guess.unproven);
	MemoryContextSwitchTo(caller);
}

Survey *
survey_files(FileSource *source, const FileList *listing)
{
	Surveyor *surveyor = palloc0(sizeof(Surveyor));
	Survey *survey = palloc0(sizeof(Survey));
	Guesser *folder_guesser = guesser_create(source->settings, true);

	survey->settings = source->settings;
	surveyor->survey = survey;
	surveyor->settings = *source->settings;
	surveyor->source = *source;
	surveyor->source.settings = &surveyor->settings;
	surveyor->guesser = guesser_create(source->settings, false);
	surveyor->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "csv_spark_fdw sample", ALLOCSET_DEFAULT_SIZES);
	surveyor->file_count = listing->count;
	surveyor->files = palloc(listing->count * sizeof(SourceFile *));
	for (int i = 0; i < listing->count; i++)
		surveyor->files[i] = &listing->files[i];

	if (source->settings->lossless_inference)
		survey_lossless(surveyor);
	else
		survey_as_spark(surveyor);
	records_close(surveyor->scan);

	for (int level = 0; level < listing->partition_count && listing->count > 0; level++)
		survey_partition(surveyor, folder_guesser, level);
	return survey;
}
