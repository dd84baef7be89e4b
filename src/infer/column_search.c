/*
 * column_search.c
 *		Reads files to find which columns they have: the parts that all rules share.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "layout/names.h"
#include "scan/reader.h"
#include "infer/column_search.h"
#include "values/text.h"

FoundColumn *
found_table_add_column(FoundTable *table, const char *header, int position)
{
	MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(table));
	FoundColumn *column = palloc0(sizeof(FoundColumn));

	if (list_length(table->columns) == MaxHeapAttributeNumber)
		ereport(ERROR,
				(errcode(ERRCODE_TOO_MANY_COLUMNS),
				 errmsg("\"%s\" has more columns than the %d that a table can have",
						store_display_path(table->settings->path), MaxHeapAttributeNumber),
				 errhint("Declare the columns that you need.  They are found by name, or by the "
						 "column option \"position\".")));

	if (header != NULL)
	{
		column->header = pstrdup(header);
		column->key = name_loose_key(header);
	}
	column->position = position;
	table->columns = lappend(table->columns, column);
	MemoryContextSwitchTo(caller);
	return column;
}

void
column_search_start(ColumnSearch *search, Choice header)
{
	if (search->scan != NULL)
		records_close(search->scan);
	search->settings.header = header;
	search->scan = records_create_untyped(&search->source);
	search->prefetched = 0;
}

static const SourceFile *
searched_file(const void *search, int index)
{
	return ((const ColumnSearch *) search)->files[index];
}

bool
column_search_open(ColumnSearch *search, int index)
{
	CHECK_FOR_INTERRUPTS();
	source_files_prefetch(&search->source, searched_file, search, index + 1, search->file_count,
						  &search->prefetched);
	search->file = search->files[index];
	search->layout = records_open(search->scan, search->file);
	search->sample_credit = 1;
	if (search->layout == NULL || search->layout->is_empty)
		return false;

	/* An unnamed field at the end is a column even if its first value lies beyond the head. */
	if (search->layout->has_header && search->layout->field_count < search->filled_width)
	{
		search->widened = *search->layout;
		search->widened.field_count =
			Max(search->layout->field_count, Min(search->filled_width, search->layout->max_fields));
		search->layout = &search->widened;
	}
	return true;
}

/* A sample is each file's first batch, and an even share of the rest. */
static bool
is_batch_in_sample(ColumnSearch *search)
{
	bool chosen = search->sample_credit >= 1;

	search->sample_credit += search->settings.sampling_ratio - chosen;
	return chosen;
}

bool
column_search_show(ColumnSearch *search, const RecordBatch *batch, const Selection *rows,
				   List *columns)
{
	Mark separator = search->layout->shape.dialect.sep;
	Sample sample = {
		.input = {.fields = search->fields,
				  .simd = scan_simd,
				  .selection = rows,
				  .spelling = SPELLING_UNSETTLED,
				  .is_ascii = batch->is_ascii,
				  .may_be_invalid = batch->may_be_invalid},
		.file = search->file,
		.scan = search->scan,
		.separator = (char) (separator.len == 1 ? separator.text[0] : 0),
	};
	bool undecided = false;
	MemoryContext caller;
	ListCell *cell;

	if (rows->count == 0 || !is_batch_in_sample(search))
		return true;

	caller = MemoryContextSwitchTo(search->scratch);
	foreach (cell, columns)
	{
		FoundColumn *column = lfirst(cell);

		if (column == NULL || column->inferred.kind == INFERRED_TEXT)
			continue;
		CHECK_FOR_INTERRUPTS();
		sample.field = foreach_current_index(cell);
		records_fetch(search->scan, sample.field, rows, search->fields);
		inferred_type_add(search->inference, &column->inferred, &sample);
		undecided |= column->inferred.kind != INFERRED_TEXT;
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(search->scratch);
	return undecided;
}

/* The column that this folder key fills: one of the header's, or else a new one. */
static FoundColumn *
partition_column(FoundTable *table, const char *key)
{
	char *(*normalize)(const char *) =
		table->settings->lossless_inference ? name_loose_key : name_fold_case;
	char *wanted = normalize(key);
	ListCell *cell;

	foreach (cell, table->columns)
	{
		FoundColumn *column = lfirst(cell);

		if (column->header != NULL && !column->is_partition &&
			strcmp(normalize(column->header), wanted) == 0)
			return column;
	}
	return found_table_add_column(table, key, 0);
}

static void
show_folder_value(TypeInference *inference, InferredType *inferred, const SourceFile *file,
				  const char *value)
{
	CsvField field = padded_field(value, strlen(value));
	Sample sample = {
		.input = {.fields = &field,
				  .selection = &first_row_only,
				  .spelling = SPELLING_POINT_ASSUMED,
				  .may_be_invalid = true},
		.file = file,
	};

	inferred_type_add(inference, inferred, &sample);
}

static void
search_partition(ColumnSearch *search, TypeInference *inference, int level)
{
	const char *key = search->files[0]->partitions[level].key;
	FoundColumn *column = partition_column(search->table, key);
	MemoryContext caller = MemoryContextSwitchTo(search->scratch);

	column->is_partition = true;
	if (search->settings.lossless_inference)
		column->header = key;
	column->inferred = (InferredType){0};
	do
	{
		column->inferred.unproven = false;
		for (int i = 0; i < search->file_count && column->inferred.kind != INFERRED_TEXT; i++)
		{
			const SourceFile *file = search->files[i];

			CHECK_FOR_INTERRUPTS();
			if (file->partitions[level].value != NULL)
				show_folder_value(inference, &column->inferred, file,
								  file->partitions[level].value);
			MemoryContextReset(search->scratch);
		}
	} while (column->inferred.unproven);
	MemoryContextSwitchTo(caller);
}

FoundTable *
find_columns(FileSource *source, const FileList *listing)
{
	ColumnSearch *search = palloc0(sizeof(ColumnSearch));
	FoundTable *table = palloc0(sizeof(FoundTable));
	TypeInference *folder_inference = type_inference_create(source->settings, true);

	table->settings = source->settings;
	search->table = table;
	search->settings = *source->settings;
	search->source = *source;
	search->source.settings = &search->settings;
	search->inference = type_inference_create(source->settings, false);
	search->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "csv_spark_fdw sample", ALLOCSET_DEFAULT_SIZES);
	search->file_count = listing->count;
	search->files = palloc(listing->count * sizeof(SourceFile *));
	for (int i = 0; i < listing->count; i++)
		search->files[i] = &listing->files[i];

	if (source->settings->lossless_inference)
		find_columns_lossless(search);
	else
		find_columns_as_spark(search);
	records_close(search->scan);

	for (int level = 0; level < listing->partition_count && listing->count > 0; level++)
		search_partition(search, folder_inference, level);
	return table;
}
