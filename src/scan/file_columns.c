/*
 * file_columns.c
 *		The values of partition columns, of the _file_* columns, and of those generated from them.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "files/pattern.h"
#include "scan/file_columns.h"
#include "scan/row_expression.h"
#include "layout/messages.h"
#include "layout/names.h"
#include "values/text.h"

struct FileColumn
{
	const TableColumn *column;
	Converter *converter; /* for a folder's value; else NULL */
	ValueVector *vector;
	RowExpression *generator; /* for a generated column; else NULL */
	FileColumn **inputs;      /* of that, by column */
};

int
file_column_partition(const TableColumn *column, const PartitionValue *partitions, int count)
{
	const ColumnSettings *settings = column->settings;
	const char *name;

	if (count == 0 || column->role != COLUMN_DATA || settings->position > 0)
		return -1;

	name = settings->header_name ? settings->header_name : name_to_utf8(column->name);
	for (int i = 0; i < count; i++)
	{
		if (is_among_names(partitions[i].key, name, settings->header_names))
			return i;
	}
	return -1;
}

static bool
is_metadata(const TableColumn *column)
{
	return column->role == COLUMN_FILE_PATH || column->role == COLUMN_FILE_NAME ||
		   column->role == COLUMN_FILE_SIZE || column->role == COLUMN_FILE_MODIFICATION_TIME;
}

bool
file_column_is_known(const Table *table, int column, const SourceFile *file, int partition_count)
{
	const TableColumn *described = &table->columns[column];

	if (is_metadata(described))
		return !file->entry.is_folder;
	if (described->role != COLUMN_GENERATED)
		return file_column_partition(described, file->partitions, partition_count) >= 0;
	for (int input = -1; (input = bms_next_member(described->inputs, input)) >= 0;)
	{
		if (!file_column_is_known(table, input, file, partition_count))
			return false;
	}
	return true;
}

/* Programs name folders, so the options about how people spell values do not apply. */
ValueSettings
partition_value_settings(const ValueSettings *values)
{
	return (ValueSettings){.java_spellings = values->java_spellings,
						   .time_zone = values->time_zone,
						   .prefer_date = true};
}

FileColumn *
file_column_create(const Table *table, int column)
{
	FileColumn *result = palloc0(sizeof(FileColumn));
	const TableColumn *described = &table->columns[column];

	result->column = described;
	if (described->role == COLUMN_DATA)
	{
		ValueSettings *settings = palloc(sizeof(ValueSettings));

		*settings = partition_value_settings(&described->settings->values);
		result->converter = converter_create(described->type, described->typmod, settings);
		result->vector = vector_create(getBaseType(described->type), 1);
	}
	else if (described->role == COLUMN_GENERATED)
	{
		result->generator = row_expression_create(table, described->generator);
		result->inputs = palloc(table->column_count * sizeof(FileColumn *));
		for (int input = -1; (input = bms_next_member(described->inputs, input)) >= 0;)
			result->inputs[input] = file_column_create(table, input);
	}
	return result;
}

static CsvField
field_of_partition(const PartitionValue *partition)
{
	return partition->value ? padded_field(partition->value, strlen(partition->value))
							: empty_field();
}

static Datum
value_of_partition(FileColumn *column, const PartitionValue *partition, bool *isnull)
{
	CsvField field = field_of_partition(partition);

	if (convert_one(column->converter, field, SPELLING_POINT_ASSUMED, column->vector) != CONVERT_OK)
	{
		ConvertProblem problem =
			converter_explain(column->converter, field, SPELLING_POINT_ASSUMED);

		ereport(ERROR, errcode(problem.sqlstate),
				errmsg("invalid value for partition column \"%s\" in folder \"%s=%s\"",
					   column->column->name, clip_name(partition->key),
					   clip_text(field.text, field.len)),
				errdetail("The value is %s.", problem.reason),
				errhint("Rename the folder, or give the column another type."));
	}

	*isnull = column->vector->nulls[0];
	return *isnull ? (Datum) 0 : vector_datum(column->vector, 0);
}

bool
file_column_takes_folders(const Table *table, int column, const FileList *listing)
{
	int level = listing->count == 0
					? -1
					: file_column_partition(&table->columns[column], listing->files[0].partitions,
											listing->partition_count);
	FileColumn *reader = level >= 0 ? file_column_create(table, column) : NULL;

	for (int i = 0; reader != NULL && i < listing->count; i++)
	{
		const PartitionValue *partitions = listing->files[i].partitions;

		if ((i == 0 || partitions != listing->files[i - 1].partitions) &&
			convert_one(reader->converter, field_of_partition(&partitions[level]),
						SPELLING_POINT_ASSUMED, reader->vector) != CONVERT_OK)
			return false;
	}
	return true;
}

Datum
file_column_count(const TableColumn *column, int64 count)
{
	if (column->type == INT8OID)
		return Int64GetDatum(count);
	return DirectFunctionCall1(int84, Int64GetDatum(count));
}

static Datum
value_of_entry(FileColumn *column, const StoreEntry *entry, bool *isnull)
{
	*isnull = false;
	switch (column->column->role)
	{
		case COLUMN_FILE_PATH:
			return CStringGetTextDatum(store_display_path(entry->path));
		case COLUMN_FILE_NAME:
			return CStringGetTextDatum(path_last_segment(store_display_path(entry->path)));
		case COLUMN_FILE_SIZE:
			*isnull = entry->size == SIZE_UNKNOWN;
			return file_column_count(column->column, entry->size);
		default:
			Assert(column->column->role == COLUMN_FILE_MODIFICATION_TIME);
			*isnull = TIMESTAMP_IS_NOBEGIN(entry->modified);
			return TimestampTzGetDatum(entry->modified);
	}
}

Datum
file_column_value(FileColumn *column, const SourceFile *file, int partition_count, bool *isnull)
{
	const TableColumn *described = column->column;

	if (is_metadata(described))
		return value_of_entry(column, &file->entry, isnull);
	if (described->role == COLUMN_DATA)
		return value_of_partition(
			column,
			&file->partitions[file_column_partition(described, file->partitions, partition_count)],
			isnull);

	for (int input = -1; (input = bms_next_member(described->inputs, input)) >= 0;)
	{
		Datum value = file_column_value(column->inputs[input], file, partition_count, isnull);

		row_expression_set(column->generator, input, value, *isnull);
	}
	return row_expression_run(column->generator, isnull);
}
