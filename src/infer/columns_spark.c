/*
 * columns_spark.c
 *		Spark's way to find the columns: by the first record of the largest file.
 */
#include "postgres.h"

#include "infer/column_search.h"

static int
compare_largest_first(const void *a, const void *b)
{
	const SourceFile *left = *(const SourceFile *const *) a;
	const SourceFile *right = *(const SourceFile *const *) b;

	/* An archive's members keep their order, in which they cost one pass. */
	int64 left_size = stored_file_of(left)->entry.size;
	int64 right_size = stored_file_of(right)->entry.size;

	if (left_size != right_size)
		return left_size > right_size ? -1 : 1;
	return (left > right) - (left < right);
}

static char *
header_name(ColumnSearch *search, int row, int field)
{
	const ValueSettings *values = &search->settings.values;
	Selection one;
	CsvField name;

	one.count = 1;
	one.rows[0] = row;
	records_fetch(search->scan, field, &one, search->fields);
	name = search->fields[row];
	if (name.len == 0 && (name.flags & CSV_FIELD_QUOTED) && values->empty_value != NULL)
		return pstrdup(values->empty_value);
	return pnstrdup(name.text, name.len);
}

/* Makes the columns from the first record, and returns a copy of its text. */
static CsvField
add_columns(ColumnSearch *search, int row)
{
	FoundTable *table = search->table;
	CsvField line = records_text(search->scan, row);

	line.text = memcpy(palloc(line.len + 1), line.text, line.len);
	for (int field = 0; field < search->layout->field_count; field++)
		found_table_add_column(table, table->has_header ? header_name(search, row, field) : NULL,
							   field + 1);
	return line;
}

/*
 * With multiLine, Spark leaves out the first record of each file.  Without, it leaves out the lines
 * that equal the header wherever they stand, so that a header that differs counts as data.
 */
static void
leave_out_headers(ColumnSearch *search, const Selection *rows, bool starts_file, CsvField header,
				  Selection *kept)
{
	bool by_text = search->settings.dialect.lines == LINES_CUT_IN_QUOTES;

	kept->count = 0;
	for (int i = starts_file && !by_text; i < rows->count; i++)
	{
		if (by_text)
		{
			CsvField line = records_text(search->scan, rows->rows[i]);

			if (line.len == header.len && memcmp(line.text, header.text, line.len) == 0)
				continue;
		}
		kept->rows[kept->count++] = rows->rows[i];
	}
}

/* Returns false once there is nothing more to learn from any file. */
static bool
search_file(ColumnSearch *search, CsvField *first_record)
{
	FoundTable *table = search->table;
	const RecordBatch *batch;
	bool starts_file = true;
	Selection kept;

	while ((batch = records_next(search->scan)) != NULL)
	{
		if (batch->rows.count == 0)
			continue;
		if (table->columns == NIL)
			*first_record = add_columns(search, batch->rows.rows[0]);
		if (!search->settings.infer_schema)
			return false;

		if (table->has_header)
			leave_out_headers(search, &batch->rows, starts_file, *first_record, &kept);
		starts_file = false;
		if (!column_search_show(search, batch, table->has_header ? &kept : &batch->rows,
								table->columns))
			return false;
	}
	return true;
}

void
find_columns_as_spark(ColumnSearch *search)
{
	CsvField first_record = {"", 0, 0};

	search->table->has_header = search->settings.header == CHOICE_TRUE;
	column_search_start(search, CHOICE_FALSE);
	qsort(search->files, search->file_count, sizeof(SourceFile *), compare_largest_first);

	for (int i = 0; i < search->file_count; i++)
		if (column_search_open(search, i) && !search_file(search, &first_record))
			break;
}
